// Unmasks an ML-DSA coefficient, or passes a public one by. It follows three enabled cycles later.
//
// Each domain has its own register in front of the adder, which is zero unless it is taken.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_share_joiner
  import kyanite_pkg::*;
(
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic             enable_i,
  input  logic [1:0]       takes_i,   // which shares: the first alone is a public value
  input  logic [1:0][22:0] shares_i,
  output word_t            word_o
);

  logic [1:0][22:0] addends_q;
  word_t [1:0] revealed_q;  // the sum, and then its remainder

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {addends_q, revealed_q} <= '0;
    end else if (enable_i) begin
      for (int s = 0; s < 2; s++) addends_q[s] <= takes_i[s] ? shares_i[s] : '0;
      revealed_q[0] <= word_t'(addends_q[0]) + word_t'(addends_q[1]);
      revealed_q[1] <= revealed_q[0] >= word_t'(DsaQ) ? revealed_q[0] - word_t'(DsaQ) : revealed_q[0];
    end
  end

  assign word_o = revealed_q[1];

endmodule
