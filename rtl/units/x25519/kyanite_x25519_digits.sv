// Turns a step's right operand into plain digits of 24 bits, lowest first and one a cycle, by adding
// up the limbs that start in each digit. A digit comes two cycles after its index.
//
// The same adder makes the final reduction of a value v, which lies between -p and 3p. With
// e = floor(v / 2^255), the quotient q = floor(v / p) is floor((v + 19(e + 1)) / 2^255), and the
// remainder is the low 255 bits of v + 19q. Each of those three is one pass over the digits.
module kyanite_x25519_digits
  import kyanite_x25519_pkg::*;
(
  input  logic                 clk_i,
  input  logic                 clear_i,
  input  logic                 take_i,  // operand_i, in the cycle before index 0
  input  sum_t                 operand_i,
  input  logic [FieldBits-1:0] u_i,

  input  logic                 valid_i,
  input  step_kind_e           kind_i,
  input  digit_index_t         index_i,
  output digit_t               digit_o
);

  // At most two limbs start in a digit: one even, one odd.
  typedef logic signed [$bits(sum_limb_t)+DigitBits-2:0] term_t;
  typedef logic signed [$bits(sum_limb_t):0] carry_t;

  function automatic term_t term(sum_t operand, digit_index_t index, int unsigned parity);
    term_t chosen;
    chosen = '0;
    for (int unsigned i = parity; i < Limbs; i += 2) begin
      if (index == digit_index_t'(LimbBits * i / DigitBits)) begin
        chosen |= term_t'(operand[i]) <<< LimbBits * i % DigitBits;
      end
    end
    return chosen;
  endfunction

  logic [Digits-1:0][DigitBits-1:0] input_digits;
  sum_t operand_q;
  term_t even_q, odd_q;
  carry_t carry_q;
  wide_t total;
  logic signed [2:0] top;  // of the last pass: its bits from 255 up
  logic adding_q, last_q;

  assign input_digits = (Digits * DigitBits)'(u_i);
  assign total    = wide_t'(even_q) + wide_t'(odd_q) + wide_t'(carry_q);
  assign top      = digit_o[FieldBits%DigitBits+:3];

  always_ff @(posedge clk_i) begin
    adding_q <= valid_i;
    last_q   <= index_i == digit_index_t'(Digits - 1);
    if (take_i) operand_q <= operand_i;
    if (valid_i) begin
      even_q <= term(operand_q, index_i, 0) | (kind_i == STEP_INPUT ? term_t'(input_digits[index_i]) : '0);
      odd_q  <= term(operand_q, index_i, 1);
    end
    if (adding_q) begin
      digit_o <= {last_q && total[DigitBits], total[DigitBits-1:0]};
      carry_q <= carry_t'(total >>> DigitBits);
    end
    if (valid_i && index_i == '0) begin
      case (kind_i)
        STEP_QUOTIENT: carry_q <= carry_t'(times_19(wide_t'(top) + 1));
        STEP_OUTPUT:   carry_q <= carry_t'(times_19(wide_t'(top)));
        default:       carry_q <= '0;
      endcase
    end
    if (clear_i) {adding_q, last_q, operand_q, even_q, odd_q, carry_q, digit_o} <= '0;
  end

  logic unused;
  assign unused = ^total;

endmodule
