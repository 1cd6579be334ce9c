// AXI's rule for a channel that the core drives: what is presented stays until it is taken.
module kyanite_channel_rules #(
  parameter int unsigned Width = 1
) (
  input  logic             clk_i,
  input  logic             rst_ni,
  input  logic             valid_i,
  input  logic             ready_i,
  input  logic [Width-1:0] payload_i,
  output logic             fresh_o,  // a transfer is presented for the first time
  output logic             taken_o
);

  logic stalled_q = 1'b0, resetting_q = 1'b0;
  logic [Width-1:0] payload_q;

  assign fresh_o = valid_i && !stalled_q;
  assign taken_o = valid_i && ready_i;

  always_ff @(posedge clk_i) begin
    {stalled_q, resetting_q, payload_q} <= {rst_ni && valid_i && !ready_i, !rst_ni, payload_i};
  end

  always_comb begin
    if (stalled_q) assert (valid_i && payload_i == payload_q);
    if (resetting_q) assert (!valid_i);
    cover (stalled_q && taken_o);
  end

endmodule
