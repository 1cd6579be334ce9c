// Says when the clock may stop. idle_o is for the enable of a latch-based clock gate: it falls in the
// very cycle of a request, so that no edge that matters is lost.
//
// The zeroize pin sets a flip-flop without the clock, so a pulse also outlasts a clock whose source
// is switched off. It is then synchronised, and reaches the core two cycles later.
module kyanite_idle (
  input  logic clk_i,
  input  logic rst_ni,
  input  logic active_i,
  input  logic zeroize_i,
  output logic zeroize_o,
  output logic idle_o
);

  // Seven cycles carry a write from the bus to STATUS.busy, and let the last pulses die out.
  logic [2:0] linger_q;
  logic caught_q, sampled_q, wakes;

  always_ff @(posedge clk_i or posedge zeroize_i) begin
    if (zeroize_i) caught_q <= 1'b1;
    else if (zeroize_o || !rst_ni) caught_q <= 1'b0;
  end

  assign wakes  = active_i || caught_q || !rst_ni;
  assign idle_o = !wakes && linger_q == '0;

  always_ff @(posedge clk_i) begin
    {zeroize_o, sampled_q} <= rst_ni ? {sampled_q, caught_q} : '0;
    linger_q               <= wakes ? '1 : linger_q - 3'(linger_q != '0);
  end

endmodule
