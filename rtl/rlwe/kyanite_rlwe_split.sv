// Karatsuba's three operands from a pair of each polynomial, and the pairs' range checks.
// Every output follows its inputs by two cycles.
module kyanite_rlwe_split
  import kyanite_rlwe_pkg::*;
(
  input  logic         clk_i,
  input  logic         clear_i,
  input  pair_t        a_i,
  input  pair_t        b_i,
  output coefficient_t a_o[Parts],
  output small_t       b_o[Parts],
  output logic         a_bad_o,
  output logic         b_bad_o
);

  function automatic logic is_small(logic signed [15:0] value);
    small_t narrow = small_t'(value);
    return value == 16'(narrow) && narrow >= small_t'(-SmallBound) &&
        narrow <= small_t'(SmallBound);
  endfunction

  localparam int SumBits = $bits(coefficient_t) + 1;
  pair_t a_q, b_q;  // a block RAM's output comes too late for two adders
  logic [SumBits-1:0] sum, excess;

  assign sum    = SumBits'(coefficient_t'(a_q.even)) + SumBits'(coefficient_t'(a_q.odd));
  assign excess = sum - SumBits'(Q);

  always_ff @(posedge clk_i) begin
    a_q       <= a_i;
    b_q       <= b_i;
    a_o[Even] <= coefficient_t'(a_q.even);
    a_o[Odd]  <= coefficient_t'(a_q.odd);
    a_o[Both] <= coefficient_t'(excess[SumBits-1] ? sum : excess);
    b_o[Even] <= small_t'(b_q.even);
    b_o[Odd]  <= small_t'(b_q.odd);
    b_o[Both] <= small_t'(b_q.even) + small_t'(b_q.odd);
    a_bad_o   <= a_q.even >= 16'(Q) || a_q.odd >= 16'(Q);
    b_bad_o   <= !is_small(b_q.even) || !is_small(b_q.odd);
    if (clear_i) begin
      a_o <= '{default: '0};
      b_o <= '{default: '0};
      {a_q, b_q, a_bad_o, b_bad_o} <= '0;
    end
  end

endmodule
