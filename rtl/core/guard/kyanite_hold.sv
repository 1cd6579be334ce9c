// Keeps the count of the entries in the hold's RAM, and reads them in order. The RAM is a ring, so a
// command that runs only once can be released as it goes.
module kyanite_hold
  import kyanite_isa_pkg::pc_t;
  import kyanite_guard_pkg::*;
(
  input  logic      clk_i,
  input  logic      clear_i,
  output hold_req_t request_o,
  input  stored_t   stored_i,
  output pc_t       used_o,    // rows that need a wipe, in units of 16

  input  logic      push_i,    // only while room_o is set
  output logic      room_o,

  input  logic      reads_i,
  input  logic      rewind_i,  // only while empty_o is set
  output logic      empty_o,
  output logic      valid_o,
  input  logic      pop_i,
  output entry_t    entry_o,
  output logic      broken_o   // in place of valid_o
);

  localparam int unsigned RowBits = $bits(hold_row_t);

  logic [RowBits:0] written_q, read_q;
  logic lapped_q, fetched_q, advance, fetch;

  assign room_o    = written_q != {!read_q[RowBits], read_q[RowBits-1:0]};
  assign advance   = !valid_o || pop_i;
  assign fetch     = reads_i && read_q != written_q && (!fetched_q || advance);
  assign empty_o   = read_q == written_q && !fetched_q && !valid_o;
  assign request_o = '{push_i, hold_row_t'(written_q), fetch, hold_row_t'(read_q)};
  assign used_o    = lapped_q || written_q[RowBits] ? pc_t'(HoldEntries / 16) : pc_t'(written_q[RowBits-1:4]) + 1'b1;

  always_ff @(posedge clk_i) begin
    if (push_i) written_q <= written_q + 1'b1;
    if (written_q[RowBits]) lapped_q <= 1'b1;
    if (fetch) read_q <= read_q + 1'b1;
    if (rewind_i) read_q <= '0;
    if (!fetched_q || advance) fetched_q <= fetch;
    if (advance) {valid_o, entry_o} <= fetched_q ? {^stored_i, stored_i.entry} : '0;
    broken_o <= fetched_q && !(^stored_i);
    if (clear_i) {written_q, read_q, lapped_q, fetched_q, valid_o, entry_o, broken_o} <= '0;
  end

endmodule
