// Karatsuba's recombination, the negacyclic fold and the reduction mod Q, straight into the result.
//
// With E, O and B the half products of the even halves, the odd halves and their sums:
//   r[2k] = E[k] + O[k - 1],   r[2k + 1] = B[k] - E[k] - O[k],   and O[-1] = -O[127].
// So r[0] is written again at the end, from the one column that is kept until then.
//
// Each valid_i brings the next two columns. A coefficient takes 16 cycles, so they must come at
// least 64 cycles apart. done_o marks the last write.
module kyanite_rlwe_combine
  import kyanite_rlwe_pkg::*;
(
  input  logic              clk_i,
  input  logic              clear_i,
  input  logic              valid_i,
  input  column_t           columns_i[Parts][2],
  output logic              write_o,
  output logic [PairBits:0] index_o,
  output coefficient_t      coefficient_o,
  output logic              done_o
);

  // |B - E - O| is at most 128 · 3840 · 124, which is below Bias. So the biased sum is positive
  // and below Q · 2^QuotientBits, and long division reduces it.
  localparam int QuotientBits = 14;
  localparam int Bias = Q << (QuotientBits - 1);
  localparam int SumBits = $bits(coefficient_t) + QuotientBits;

  typedef logic signed [SumBits-1:0] sum_t;

  column_t now_q[Parts], next_q[Parts], last_odd_q, first_even_q;
  logic [PairBits+1:0] index_q;
  logic [$clog2(QuotientBits+2)-1:0] step_q;
  logic active_q, odd, folding;
  column_t added;
  sum_t taken, sum, rest_q;
  logic [$bits(coefficient_t):0] difference;

  assign odd     = index_q[0];
  assign folding = index_q[PairBits+1];
  assign added   = folding ? first_even_q : odd ? now_q[Both] : now_q[Even];
  assign taken   = odd ? SumBits'(now_q[Even]) + SumBits'(now_q[Odd])
                       : folding ? SumBits'(last_odd_q) : -SumBits'(last_odd_q);
  assign sum     = SumBits'(added) - taken + SumBits'(Bias);

  assign difference    = rest_q[SumBits-1:QuotientBits-1] - $bits(difference)'(Q);
  assign write_o       = 32'(step_q) == QuotientBits + 1;
  assign index_o       = index_q[PairBits:0];
  assign coefficient_o = rest_q[SumBits-1:QuotientBits];
  assign done_o        = write_o && folding;

  always_ff @(posedge clk_i) begin
    if (active_q) step_q <= write_o ? '0 : step_q + 1'b1;

    if (step_q == '0) rest_q <= sum;
    else if (difference[$bits(coefficient_t)]) rest_q <= rest_q << 1;
    else rest_q <= {coefficient_t'(difference), rest_q[QuotientBits-2:0], 1'b0};

    if (write_o) begin
      index_q  <= folding ? '0 : index_q + 1'b1;
      active_q <= !folding && (index_q[1:0] != '1 || index_o == '1);
      if (index_q == '0) first_even_q <= now_q[Even];
      if (odd) begin
        last_odd_q <= now_q[Odd];
        now_q      <= next_q;
      end
    end

    if (valid_i) begin
      active_q <= 1'b1;
      for (int part = 0; part < Parts; part++) begin
        now_q[part]  <= columns_i[part][0];
        next_q[part] <= columns_i[part][1];
      end
    end

    if (clear_i) begin
      {active_q, step_q, index_q, rest_q, last_odd_q, first_even_q} <= '0;
      now_q  <= '{default: '0};
      next_q <= '{default: '0};
    end
  end

endmodule
