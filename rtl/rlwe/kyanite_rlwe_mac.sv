// Two neighbouring columns of a half product, on one multiplier. Each cycle, column 0 gains a times
// b, and column 1 a times the b of the cycle before. A term reaches columns_o in three cycles.
//
// Karatsuba's middle b reaches ±62, so two signed products would need 26 bits of a DSP's 25-bit
// port. With a centred and the signs kept apart, the magnitudes need 24.
module kyanite_rlwe_mac
  import kyanite_rlwe_pkg::*;
(
  input  logic         clk_i,
  input  logic         clear_i,
  input  coefficient_t a_i,
  input  logic         a_negated_i,
  input  small_t       b_i,
  input  logic         b_negated_i,
  input  logic         restart_i,  // columns_o is complete, and the next term starts new sums
  output column_t      columns_o[2]
);

  localparam int ProductBits = WideMagnitudeBits + SmallMagnitudeBits;

  logic [WideMagnitudeBits-1:0] a_q;
  logic [1:0][SmallMagnitudeBits-1:0] b_q;
  logic [1:0][ProductBits-1:0] products_q;
  logic a_upper, a_negative_q;
  logic [1:0] b_negative_q, subtract_q;

  assign a_upper = a_i > coefficient_t'(Q / 2);

  always_ff @(posedge clk_i) begin
    a_q          <= WideMagnitudeBits'(a_upper ? coefficient_t'(Q) - a_i : a_i);
    a_negative_q <= a_upper ^ a_negated_i;
    b_q          <= {b_q[0], SmallMagnitudeBits'(b_i < 0 ? -b_i : b_i)};
    b_negative_q <= {b_negative_q[0], (b_i < 0) ^ b_negated_i};

    products_q   <= $bits(products_q)'(a_q) * $bits(products_q)'({b_q[1], ProductBits'(b_q[0])});
    subtract_q   <= b_negative_q ^ {2{a_negative_q}};

    for (int i = 0; i < 2; i++) begin
      columns_o[i] <= (restart_i ? '0 : columns_o[i]) +
          (ColumnBits'(products_q[i]) ^ {ColumnBits{subtract_q[i]}}) + ColumnBits'(subtract_q[i]);
    end

    if (clear_i) begin
      {a_q, a_negative_q, b_q, b_negative_q, products_q, subtract_q} <= '0;
      columns_o <= '{default: '0};
    end
  end

endmodule
