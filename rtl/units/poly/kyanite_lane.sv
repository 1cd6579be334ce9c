// One arithmetic lane. It takes new operands every cycle, never stalls, and gives both results
// nine cycles later. All arithmetic is modulo q.
//
//   mode       sum_o                  difference_o
//   (none)     u + v w                y - v w           Cooley-Tukey and pointwise, with y = u
//   inverse    u + v + e              y + (u - v) w     Gentleman-Sande, with addends e and y
//   crossed    u + low half of v w    y - high half     both products land in the low halves
//   digit      u + a digit of v                         see digit_e
module kyanite_lane
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_arith_pkg::*;
  import kyanite_poly_pkg::*;
#(
  parameter bit Addends = 1'b1  // without them e is zero, and y is u, or zero if inverse
) (
  input  logic        clk_i,
  input  logic        clear_i,
  input  mode_t [8:0] mode_i,  // of the operands, then of each later stage
  input  word_t       u_i,
  input  word_t       v_i,
  input  word_t       w_i,
  input  word_t       e_i,
  input  word_t       y_i,
  output word_t       sum_o,
  output word_t       difference_o
);

  // A digit is a field of v + Biases, less Bias: each field is then free of its neighbour's borrow.
  localparam int unsigned Bias = 1 << (DigitBits - 1);
  localparam int unsigned Biases = Bias + (Bias << DigitBits);

  word_t subtrahend, factor, product, w_q;
  sum_t factor_q;

  always_comb begin
    subtrahend = mode_i[0].inverse ? u_i : '0;
    if (mode_i[0].digit != DIGIT_NONE) subtrahend = word_t'(DsaQ - Biases);
  end

  always_ff @(posedge clk_i) {factor_q, w_q} <= {add(mode_i[0].dsa, v_i, subtrahend, 1'b1), w_i};
  assign factor = add_q_where(mode_i[1].dsa, ~factor_q.carry, factor_q.sum);

  logic [6:1] dsa;
  always_comb for (int stage = 1; stage <= 6; stage++) dsa[stage] = mode_i[stage].dsa;

  kyanite_modmul u_modmul (.clk_i, .dsa_i(dsa), .v_i(factor), .w_i(w_q), .product_o(product));

  // The other operands wait for the product. Clearing keeps these delay lines in flip-flops, and
  // the other stages empty as zeros flow through.
  word_t [6:1] u_q;
  word_t [7:1] v_q;
  word_t x_minus_q, y;  // taking q off early leaves the sum, like the difference, one correction

  always_ff @(posedge clk_i) begin
    u_q <= clear_i ? '0 : {u_q[5:1], u_i};
    v_q <= clear_i ? '0 : {v_q[6:1], v_i};
    if (!clear_i && mode_i[1].digit != DIGIT_NONE) begin
      v_q[2] <= mode_i[1].digit == DIGIT_LOW ? word_t'(factor[0+:DigitBits]) : word_t'(factor[DigitBits+:DigitBits]);
    end
  end

  if (Addends) begin : gen_addends
    word_t [7:1] y_q;
    word_t [4:1] e_q;
    word_t e, x_q;
    sum_t unreduced_q;
    logic [1:0] wraps_q;

    assign e = e_q[4] | (mode_i[4].digit != DIGIT_NONE ? word_t'(DsaQ - Bias) : '0);
    assign y = y_q[7];

    always_ff @(posedge clk_i) begin
      y_q <= clear_i ? '0 : {y_q[6:1], y_i};
      e_q <= clear_i ? '0 : {e_q[3:1], e_i};
      if (!mode_i[0].adds) e_q[1] <= '0;
      unreduced_q    <= add(mode_i[4].dsa, u_q[4], e, 1'b0);
      {wraps_q, x_q} <= {reaches_q(mode_i[5].dsa, unreduced_q), unreduced_q.sum};
      x_minus_q      <= word_t'(add(mode_i[6].dsa, x_q, once_or_twice_q(mode_i[6].dsa, wraps_q), 1'b1));
    end

    logic unused;
    assign unused = ^u_q[6];
  end else begin : gen_no_addends
    always_ff @(posedge clk_i) begin
      x_minus_q <= word_t'(add(mode_i[6].dsa, u_q[6], modulus(mode_i[6].dsa), 1'b1));
      y         <= mode_i[6].inverse ? '0 : u_q[6];
    end

    logic unused;
    assign unused = ^{e_i, y_i};
  end

  word_t added, subtracted;
  sum_t sum_q, difference_q;

  always_comb begin
    added      = mode_i[7].crossed ? word_t'(product[11:0]) : product;
    subtracted = mode_i[7].crossed ? word_t'(product[23:12]) : product;
    if (mode_i[7].inverse || mode_i[7].digit != DIGIT_NONE) added = v_q[7];
  end

  always_ff @(posedge clk_i) begin
    sum_q        <= add(mode_i[7].dsa, x_minus_q, added, 1'b0);
    difference_q <= add(mode_i[7].dsa, y, subtracted, 1'b1);
    sum_o        <= add_q_where(mode_i[8].dsa, ~sum_q.carry, sum_q.sum);
    difference_o <= add_q_where(mode_i[8].dsa, ~difference_q.carry, difference_q.sum);
  end

  logic unused_modes;
  assign unused_modes = ^mode_i;

endmodule
