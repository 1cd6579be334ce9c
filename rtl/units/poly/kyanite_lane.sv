// One arithmetic lane. It takes new operands every cycle, never stalls, and gives both results
// nine cycles later. All arithmetic is modulo q.
//
//   mode       sum_o                  difference_o
//   (none)     u + v w                y - v w           Cooley-Tukey and pointwise, with y = u
//   inverse    u + v + e              y + (u - v) w     Gentleman-Sande, with addends e and y
//   gathers    (u + v) w + e                            in place of the inverse sum, if Gathers
//   digit      u + a digit of v                         see digit_e
//   spread     u + v w + (-m, m)                        where m is the low or the high half of y
module kyanite_lane
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_arith_pkg::*;
  import kyanite_poly_pkg::*;
#(
  parameter bit Addends = 1'b1,  // without them e is zero, and y is u, or zero if inverse
  parameter bit Gathers = 1'b1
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

  word_t subtrahend, correction, factor, product, w_q;
  sum_t factor_q;

  always_comb begin
    subtrahend = mode_i[0].inverse ? u_i : '0;
    if (mode_i[0].digit != DIGIT_NONE) subtrahend = word_t'(DsaQ - Biases);
  end

  logic [8:0] gathers;
  logic [1:0] wraps;
  always_comb for (int stage = 0; stage <= 8; stage++) gathers[stage] = Gathers && mode_i[stage].gathers;

  // The factor is v, v - u or v + u, and then gets its one correction.
  always_ff @(posedge clk_i) begin
    factor_q <= add_or_subtract(mode_i[0].dsa, v_i, subtrahend, !gathers[0]);
    w_q      <= w_i;
  end

  assign wraps      = gathers[1] ? reaches_q(mode_i[1].dsa, factor_q) : ~factor_q.carry;
  assign correction = q_where(mode_i[1].dsa, wraps);
  assign factor     = word_t'(add_or_subtract(mode_i[1].dsa, factor_q.sum, correction, gathers[1]));

  logic [6:1] dsa;
  always_comb for (int stage = 1; stage <= 6; stage++) dsa[stage] = mode_i[stage].dsa;

  kyanite_modmul u_modmul (.clk_i, .dsa_i(dsa), .v_i(factor), .w_i(w_q), .product_o(product));

  logic [DigitBits-1:0] digit;
  assign digit = mode_i[1].digit == DIGIT_LOW ? factor[0+:DigitBits] : factor[DigitBits+:DigitBits];

  // The other operands wait for the product. Clearing keeps these delay lines in flip-flops, and
  // the other stages empty as zeros flow through.
  word_t [6:1] u_q;
  word_t [7:1] v_q;
  word_t x_minus_q, y;  // taking q off early leaves the sum, like the difference, one correction

  always_ff @(posedge clk_i) begin
    u_q <= clear_i ? '0 : {u_q[5:1], u_i};
    v_q <= clear_i ? '0 : {v_q[6:1], v_i};
    if (gathers[0]) u_q[1] <= '0;
    if (!clear_i && mode_i[1].digit != DIGIT_NONE) v_q[2] <= word_t'(digit);
  end

  if (Addends) begin : gen_addends
    word_t [7:1] y_q;
    word_t [4:1] e_q;
    word_t e, x_q, spread_q;
    logic [11:0] m_q;
    sum_t unreduced_q;
    logic [1:0] wraps_q;

    assign e = e_q[4] | spread_q | (mode_i[4].digit != DIGIT_NONE ? word_t'(DsaQ - Bias) : '0);
    assign y = y_q[7];

    always_ff @(posedge clk_i) begin
      y_q <= clear_i ? '0 : {y_q[6:1], y_i};
      e_q <= clear_i ? '0 : {e_q[3:1], e_i};
      if (!mode_i[0].adds) e_q[1] <= '0;
      m_q      <= mode_i[2].spread == HALF_HIGH ? y_q[2][23:12] : y_q[2][11:0];
      spread_q <= mode_i[3].spread == HALF_NONE ? '0 : {m_q, 12'(KemQ) - m_q};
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

  word_t added;
  sum_t sum_q, difference_q;

  assign added = (mode_i[7].inverse && !gathers[7]) || mode_i[7].digit != DIGIT_NONE ? v_q[7] : product;

  always_ff @(posedge clk_i) begin
    sum_q        <= add(mode_i[7].dsa, x_minus_q, added, 1'b0);
    difference_q <= add(mode_i[7].dsa, y, product, 1'b1);
    sum_o        <= add_q_where(mode_i[8].dsa, ~sum_q.carry, sum_q.sum);
    difference_o <= add_q_where(mode_i[8].dsa, ~difference_q.carry, difference_q.sum);
  end

  logic unused_modes;
  assign unused_modes = ^{mode_i, gathers};

endmodule
