// The X25519 unit (RFC 7748). LADDER computes X25519(scalar, u), in the same time for every input.
//
// Its operands and its result are the three 32-byte parts of the buffer CURVE. The store unit writes
// the first two, and the load unit reads the third. Neither may do so while a LADDER runs.
module kyanite_x25519
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_x25519_pkg::FieldBits, kyanite_x25519_pkg::step_t;
#(
  parameter int unsigned Bytes = 8
) (
  input  logic               clk_i,
  input  logic               clear_i,
  input  logic               sweep_i,
  input  logic [4:0]         sweep_addr_i,
  input  logic               push_i,
  input  job_t               job_i,
  output logic               retire_o,
  output logic               reject_o,     // with `checks`, the result is zero

  input  inner_req_t         write_i,
  input  logic [8*Bytes-1:0] write_data_i,
  input  inner_req_t         read_i,
  output logic [8*Bytes-1:0] read_data_o   // a cycle after read_i, and otherwise zero
);

  localparam int unsigned Beats = 32 / Bytes;
  localparam int unsigned BeatBits = $clog2(Beats);
  localparam int unsigned BasePoint = 9;

  typedef logic [Beats-1:0][8*Bytes-1:0] string_t;

  queue_pos_t tail, next_q;
  job_t next_job;
  ladder_t ladder;
  logic start, busy, done, checks_q;

  kyanite_queue u_queue (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .tail_o    (tail),
    .position_i(next_q),
    .job_o     (next_job)
  );

  assign ladder = next_job.payload;
  assign start  = !busy && next_q != tail;

  string_t scalar_q, u_q, result_beats;
  logic [FieldBits-1:0] result;
  logic [8*Bytes-1:0] written_q;
  logic [BeatBits:0] written_beat_q;
  logic writes_q;

  assign result_beats = 256'(result);

  always_ff @(posedge clk_i) begin
    {writes_q, written_beat_q} <= {write_i.valid && write_i.space == SPACE_CURVE, write_i.beat[BeatBits:0]};
    if (write_i.space == SPACE_CURVE) written_q <= write_data_i;
    for (int beat = 0; beat < Beats; beat++) begin
      if (writes_q && 32'(written_beat_q) == beat) scalar_q[beat] <= written_q;
      if (writes_q && 32'(written_beat_q) == Beats + beat) u_q[beat] <= written_q;
    end
    if (clear_i || (start && ladder.base)) u_q <= 256'(BasePoint);

    read_data_o <= result_beats[read_i.beat[BeatBits-1:0]];
    if (clear_i || read_i.space != SPACE_CURVE) read_data_o <= '0;

    retire_o <= done;
    reject_o <= done && checks_q && result == '0;
    if (start) {next_q, checks_q} <= {next_q + 1'b1, ladder.checks};
    if (clear_i) {next_q, checks_q, retire_o, reject_o, scalar_q, writes_q, written_beat_q, written_q} <= '0;
  end

  logic [255:0] scalar, u;
  step_t step;
  logic step_start, swap;

  assign {scalar, u} = {scalar_q, u_q};

  kyanite_x25519_control u_control (
    .clk_i,
    .clear_i,
    .start_i     (start),
    .scalar_i    ({2'b01, scalar[253:3], 3'b000}),  // decodeScalar25519
    .busy_o      (busy),
    .done_o      (done),
    .step_start_o(step_start),
    .step_o      (step),
    .swap_o      (swap)
  );

  kyanite_x25519_field u_field (
    .clk_i,
    .clear_i,
    .sweep_i,
    .sweep_addr_i,
    .start_i (step_start),
    .step_i  (step),
    .swap_i  (swap),
    .u_i     (u[FieldBits-1:0]),  // decodeUCoordinate
    .result_o(result)
  );

  logic unused;
  assign unused = ^{next_job, ladder, write_i, read_i, scalar, u};

endmodule
