// The gadgets that share a bench. Those of `rounding` and `coefficients` are the probing check's.
module small_gadgets
  import kyanite_isa_pkg::*;
(
  input  logic             clk_i, clear_i, enable_i,
  input  logic [1:0][22:0] shares_i,
  input  multiplier_e      multiplier_i,
  input  logic [1:0]       takes_i, passed_i, random_i,
  input  logic             valid_i, unmask_i,
  output logic [39:0]      scaled_o,
  output logic [23:0]      word_o,
  output logic             done_o, failed_o
);
  kyanite_masked_scale u_scale (.share_i(shares_i[0]), .*);
  kyanite_share_joiner u_joiner (.*);
  kyanite_masked_verdict u_verdict (.*);
endmodule
