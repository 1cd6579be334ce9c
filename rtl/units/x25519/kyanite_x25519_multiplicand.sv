// Holds a step's left operand, and multiplies it by 2^24 modulo p in each cycle, to meet the right
// operand's next digit.
//
// A limb must fit the 18 signed bits of a multiplier. So each is cut into a signed low part and the
// rest, which goes to the limb above. That keeps it within 2^16 + 2^13 of zero, however often it is
// done: 2^24 moves a limb's low 10 bits up by one limb and 7 bits, and the rest by two limbs.
module kyanite_x25519_multiplicand
  import kyanite_x25519_pkg::*;
(
  input  logic                              clk_i,
  input  logic                              clear_i,
  input  logic                              enable_i,
  input  logic                              take_i,  // operand_i, and otherwise go on to the next digit
  input  sum_t                              operand_i,
  output logic [Limbs-1:0][LimbBits:0]      limbs_o
);

  localparam int unsigned Shift = DigitBits - LimbBits;
  localparam int unsigned Kept = LimbBits - Shift;

  typedef logic signed [LimbBits:0] factor_t;

  // value = low + (high + round) * 2^bits, where low is signed.
  function automatic factor_t low(wide_t value, int unsigned bits);
    return factor_t'((value <<< $bits(wide_t) - bits) >>> $bits(wide_t) - bits);
  endfunction

  function automatic factor_t high(wide_t value, int unsigned bits);
    return factor_t'(value >>> bits);
  endfunction

  function automatic logic round(wide_t value, int unsigned bits);
    return 1'(value >>> bits - 1);
  endfunction

  // 19 * (high + round), without waiting for the sum in the brackets.
  function automatic wide_t wrapped_rest(wide_t value, int unsigned bits);
    return times_19(wide_t'(high(value, bits))) + (round(value, bits) ? wide_t'(19) : '0);
  endfunction

  // What adds up to a limb. One adder serves a new operand and the next multiple.
  typedef struct packed {
    factor_t low;
    factor_t high;
    logic    carry;
  } addends_t;

  function automatic addends_t taken(sum_t operand, int unsigned i);
    wide_t own, below;
    own   = wide_t'(operand[i]);
    below = wide_t'(operand[(i+Limbs-1)%Limbs]);
    if (i == 0) return '{low(own, LimbBits), factor_t'(wrapped_rest(below, LimbBits)), 1'b0};
    return '{low(own, LimbBits), high(below, LimbBits), round(below, LimbBits)};
  endfunction

  function automatic factor_t moved_up(factor_t limb);
    return low(wide_t'(limb), Kept) <<< Shift;
  endfunction

  function automatic addends_t shifted(factor_t near, factor_t far);
    return '{moved_up(near), high(wide_t'(far), Kept), round(wide_t'(far), Kept)};
  endfunction

  // The next multiple's two lowest limbs, which get what leaves the top. They are one sum, with the
  // rounding in it, since two in a row would be the unit's longest path.
  function automatic logic [1:0][LimbBits:0] wrapped(factor_t bottom, factor_t top, factor_t below_top);
    wide_t half, both;
    half = wide_t'(1) <<< LimbBits - 1;
    both = times_19(wide_t'(top) <<< Shift) + wrapped_rest(wide_t'(below_top), Kept)
        + ((wide_t'(moved_up(bottom)) <<< LimbBits) | half);
    return {high(both, LimbBits), low(both ^ half, LimbBits)};
  endfunction

  function automatic logic [Limbs-1:0][LimbBits:0] next(factor_t [Limbs-1:0] limbs, logic take, sum_t operand);
    factor_t [Limbs-1:0] result;
    addends_t addends;
    for (int unsigned i = 0; i < Limbs; i++) begin
      addends   = take || i < 2 ? taken(operand, i) : shifted(limbs[(i+Limbs-1)%Limbs], limbs[(i+Limbs-2)%Limbs]);
      result[i] = addends.high + addends.low + factor_t'(addends.carry);
    end
    if (!take) result[1:0] = wrapped(limbs[0], limbs[Limbs-1], limbs[Limbs-2]);
    return result;
  endfunction

  always_ff @(posedge clk_i) begin
    if (clear_i) limbs_o <= '0;
    else if (enable_i) limbs_o <= next(limbs_o, take_i, operand_i);
  end

endmodule
