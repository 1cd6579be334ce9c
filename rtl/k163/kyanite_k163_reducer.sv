// Reduces a product or a square modulo the field polynomial as its words go by, highest first.
//
// This is long division. The bits from z^Degree up are the quotient, and each of them adds Tail to
// a word at least three places lower, so a shift register of the last Degree bits is all the state.
// While that register is clear, a word passes unchanged.
module kyanite_k163_reducer
  import kyanite_k163_isa_pkg::*;
  import kyanite_k163_pkg::*;
(
  input  logic  clk_i,
  input  logic  clear_i,   // after the last word
  input  logic  step_i,
  input  logic  top_i,     // word_i holds z^Degree: only the bits below it belong to the result
  input  logic  bottom_i,  // word_i is word 0
  input  word_t word_i,
  output word_t word_o
);

  logic [Degree-1:0] earlier_q;
  logic [WordBits+TailDegree-1:0] quotient;
  word_t sum;

  always_comb begin
    quotient = earlier_q[Degree-1-:WordBits+TailDegree];
    // The bits below the quotient's lowest are the result's highest.
    if (bottom_i) quotient[TailDegree-1:0] = '0;

    sum = word_i;
    for (int unsigned power = 0; power <= TailDegree; power++) begin
      if (Tail[power]) sum ^= quotient[TailDegree-power+:WordBits];
    end

    word_o = sum;
    if (top_i) word_o[WordBits-1:TopWordBits] = '0;
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) earlier_q <= '0;
    else if (step_i) earlier_q <= {earlier_q[Degree-WordBits-1:0], sum};
  end

endmodule
