// Gathers words from the entropy port into beats, and only while the load unit waits for one.
//
// A word equal to the one before is refused: that is a stuck source, but for one time in 2^32. This
// does not replace the health tests that the source itself must run.
module kyanite_entropy #(
  parameter int unsigned Bytes = 8
) (
  input  logic               clk_i,
  input  logic               clear_i,
  input  logic               valid_i,
  output logic               ready_o,
  input  logic [31:0]        data_i,
  input  logic               wanted_i,
  output logic               full_o,
  input  logic               take_i,
  output logic [8*Bytes-1:0] beat_o,
  output logic               stuck_o
);

  localparam int unsigned Words = Bytes / 4;

  logic [Words-1:0] filled_q;

  assign full_o  = filled_q[0];
  assign ready_o = wanted_i && !full_o;

  // stuck_o ends the command in fewer cycles than any use of the beat takes.
  always_ff @(posedge clk_i) begin
    stuck_o <= valid_i && ready_o && data_i == beat_o[8*Bytes-1-:32];
    if (valid_i && ready_o) begin
      beat_o   <= (8 * Bytes)'({data_i, beat_o} >> 32);
      filled_q <= Words'({1'b1, filled_q} >> 1);
    end
    if (take_i) filled_q <= '0;
    if (clear_i) {beat_o, filled_q, stuck_o} <= '0;
  end

endmodule
