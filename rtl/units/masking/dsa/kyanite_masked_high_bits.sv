// Unmasks HighBits (FIPS 204, algorithm 37), and nothing else, from kyanite_masked_round's terms.
//
// Their carry depends on LowBits, so it first becomes two shares modulo Steps, whose fresh mask also
// hides the whole parts. The result follows HighCycles enabled cycles later.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_masked_high_bits
  import kyanite_masking_pkg::*;
  import kyanite_masked_dsa_pkg::*;
#(
  parameter int unsigned Steps = 44  // (q - 1) / (2 gamma2)
) (
  input  logic                                  clk_i,
  input  logic                                  clear_i,   // with enable_i
  input  logic                                  enable_i,  // only for terms that are meant for it
  input  whole_t [1:0]                          wholes_i,  // at most Steps
  input  logic [1:0]                            carry_i,
  input  logic [uniform_random_bits(Steps)-1:0] random_i,
  output whole_t                                high_o
);

  typedef logic [$clog2(Steps)-1:0] residue_t;

  function automatic residue_t add(residue_t a, whole_t b);
    logic [WholeBits:0] sum = (WholeBits + 1)'(a) + (WholeBits + 1)'(b);
    return residue_t'(32'(sum) >= Steps ? 32'(sum) - Steps : 32'(sum));
  endfunction

  residue_t mask, revealed_q;
  residue_t [1:0] carried, shares_q;
  whole_t [1:0][3:0] wholes_q;
  logic [1:0] carry_q;

  kyanite_uniform #(.Modulus(Steps)) u_mask (.clk_i, .enable_i, .random_i, .mask_o(mask));

  kyanite_masked_b2a #(.Modulus(Steps), .Bits(1)) u_carry (
    .clk_i,
    .enable_i,
    .bits_i   (carry_q),
    .weights_i(residue_t'(1)),
    .offset_i ('0),
    .mask_i   (mask),
    .sum_o    (carried)
  );

  // A wipe runs other jobs' terms past the inputs, and those must not be joined.
  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {carry_q, wholes_q, shares_q, revealed_q} <= '0;
    end else if (enable_i) begin
      carry_q <= carry_i;
      for (int s = 0; s < 2; s++) begin
        wholes_q[s] <= {wholes_q[s][2:0], wholes_i[s]};
        shares_q[s] <= add(carried[s], wholes_q[s][3]);
      end
      revealed_q <= add(shares_q[0], whole_t'(shares_q[1]));
    end
  end

  assign high_o = whole_t'(revealed_q);

endmodule
