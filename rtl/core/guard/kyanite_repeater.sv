// The part of the guard whose own faults two runs would not show: the order of the runs, the hold's
// counts and the release. So it has a shadow, as the control has.
module kyanite_repeater
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic      clk_i,
  input  command_t  command_i,
  input  orders_t   orders_i,
  output orders_t   orders_o,
  input  report_t   report_i,
  output report_t   report_o,
  input  access_t   access_i,
  output access_t   access_o,
  input  logic      seeded_i,
  output phase_e    phase_o,
  output logic      fault_o,

  input  logic      entry_valid_i,  // from the store unit
  output logic      entry_ready_o,
  output hold_req_t request_o,
  input  stored_t   stored_i,
  output logic      compares_o,     // that entry with held_o
  output entry_t    held_o,
  input  logic      compared_i,
  input  logic      comparison_idle_i,

  output write_t    write_o,
  input  logic      write_ready_i
);

  inner_req_t inner;
  beat_data_t inner_data;
  pc_t rows;
  logic first, second, releases, rewind, room, empty, held_valid, released, pop, wraps, broken, astray, surplus_q;

  assign first         = phase_o inside {PHASE_FIRST, PHASE_FIRST_OVER};
  assign second        = phase_o inside {PHASE_SECOND, PHASE_SECOND_OVER};
  assign compares_o    = second && entry_valid_i && held_valid;
  assign entry_ready_o = first ? room : compares_o && compared_i;
  assign fault_o       = astray || broken || surplus_q;

  always_ff @(posedge clk_i) surplus_q <= second && entry_valid_i && empty;

  kyanite_runs u_runs (
    .releases_o (releases),
    .arrived_i  (!entry_valid_i && comparison_idle_i),
    .empty_i    (empty),
    .released_i (released),
    .wraps_i    (wraps),
    .hold_rows_i(rows),
    .rewind_o   (rewind),
    .fault_o    (astray),
    .*
  );

  kyanite_hold u_hold (
    .clear_i (orders_i.clear),
    .used_o  (rows),
    .push_i  (first && entry_valid_i && room),
    .room_o  (room),
    .reads_i (second || releases),
    .rewind_i(rewind),
    .empty_o (empty),
    .valid_o (held_valid),
    .pop_i   (pop || (compares_o && compared_i)),
    .entry_o (held_o),
    .broken_o(broken),
    .*
  );

  kyanite_release u_release (
    .clk_i,
    .clear_i     (orders_i.clear),
    .secret_i    (orders_i.routes.secret),
    .valid_i     (held_valid && releases),
    .pop_o       (pop),
    .entry_i     (held_o),
    .idle_o      (released),
    .wraps_o     (wraps),
    .write_o,
    .ready_i     (write_ready_i),
    .inner_o     (inner),
    .inner_data_o(inner_data)
  );

  // Only the release writes to the control's spaces. It must still learn of a forbidden write.
  always_comb begin
    access_o = '{read: access_i.read, read_waits: access_i.read_waits, write: inner, data: inner_data};
    if (access_i.write.space == SPACE_DENIED) access_o.write.space = SPACE_DENIED;
  end

  logic unused;
  assign unused = ^access_i;

endmodule
