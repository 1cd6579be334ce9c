// Puts the core's beats into the output RAM, a cycle after they are taken. A beat outside the RAM,
// or without a claim, gives an error. But a stream goes round: it stops after the last row, and
// continues at the first once the host has drained the RAM.
module kyanite_window_write
  import kyanite_profile_pkg::OutputBase;
#(
  parameter int unsigned Bytes = 8,
  parameter int unsigned RowBits = 10,
  localparam int unsigned LaneBits = $clog2(Bytes)
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  cancel_i,
  input  logic                  running_i,
  input  logic                  streams_i,
  input  logic                  full_i,
  output logic                  fills_o,

  input  logic                  valid_i,
  output logic                  ready_o,
  input  logic [31:LaneBits]    beat_i,
  input  logic [31:LaneBits]    last_beat_i,
  input  logic [Bytes-1:0][7:0] data_i,
  input  logic [Bytes-1:0]      strobe_i,
  output logic                  idle_o,
  output logic                  error_o,

  output logic [Bytes-1:0]      strobe_o,
  output logic [RowBits-1:0]    row_o,
  output logic [Bytes-1:0][7:0] data_o
);

  localparam int unsigned Reach = LaneBits + RowBits;

  logic [Bytes-1:0] strobe_q;
  logic take, valid_q, allowed_q, at_end_q, more_q, gone_round_q;

  // The pause after the last row gives full_i time to rise.
  assign ready_o  = !at_end_q && !full_i;
  assign take     = valid_i && ready_o && !cancel_i;
  assign fills_o  = allowed_q && at_end_q && more_q && streams_i;
  assign strobe_o = allowed_q ? strobe_q : '0;
  assign idle_o   = !valid_q;

  always_ff @(posedge clk_i) begin
    // A byte that is not written is zero, so that nothing of the core's stays here.
    for (int b = 0; b < Bytes; b++) {strobe_q[b], data_o[b]} <= take && strobe_i[b] ? {1'b1, data_i[b]} : '0;
    valid_q      <= rst_ni && take;
    row_o        <= beat_i[Reach-1:LaneBits];
    allowed_q    <= running_i && (beat_i[31:Reach] == OutputBase[31:Reach] || gone_round_q);
    at_end_q     <= take && beat_i[Reach-1:LaneBits] == '1;
    more_q       <= beat_i != last_beat_i;
    error_o      <= valid_q && !allowed_q;
    gone_round_q <= full_i || (gone_round_q && running_i);
  end

endmodule
