// Comba's multiplication over GF(2): word products are summed a column at a time, from the highest
// column down. After the last step of column k, word_o is word k + 1 of the product. One more
// column, with b_i zero, gives word 0 and leaves nothing behind for the next product.
//
// A word product is one step, or with Serial one step for each of Karatsuba's phases.
module kyanite_k163_comba
  import kyanite_k163_isa_pkg::*;
  import kyanite_k163_pkg::*;
#(
  parameter bit Serial = 1'b0
) (
  input  logic   clk_i,
  input  logic   clear_i,
  input  logic   step_i,
  input  logic   new_column_i,
  input  phase_e phase_i,
  input  word_t  a_i,
  input  word_t  b_i,
  output word_t  word_o
);

  word_t [1:0] term, column_q;

  if (Serial) begin : g_serial
    logic low, high;
    half_t a, b;
    word_t part;

    assign low  = phase_i == PhaseLow;
    assign high = phase_i == PhaseHigh;
    assign a    = (high ? '0 : a_i[0+:HalfBits]) ^ (low ? '0 : a_i[HalfBits+:HalfBits]);
    assign b    = (high ? '0 : b_i[0+:HalfBits]) ^ (low ? '0 : b_i[HalfBits+:HalfBits]);

    kyanite_k163_karatsuba #(
      .Width (HalfBits),
      .Levels(0)
    ) u_karatsuba (
      .a_i      (a),
      .b_i      (b),
      .product_o(part)
    );

    assign term = {high ? part : '0, low ? part : '0} ^ {half_t'(0), part, half_t'(0)};
  end else begin : g_parallel
    logic unused_phase;
    assign unused_phase = ^phase_i;

    kyanite_k163_karatsuba #(
      .Width (WordBits),
      .Levels(2)
    ) u_karatsuba (
      .a_i,
      .b_i,
      .product_o(term)
    );
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) column_q <= '0;
    else if (step_i) column_q <= term ^ (new_column_i ? {column_q[0], word_t'(0)} : column_q);
  end

  assign word_o = column_q[1];

endmodule
