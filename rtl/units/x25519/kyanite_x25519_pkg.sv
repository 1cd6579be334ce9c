// The numbers and the steps of the X25519 unit, which computes modulo p = 2^255 - 19.
//
// An element is the sum of 15 signed limbs, of which limb i has the weight 2^(17i). A limb has a few
// bits to spare, so that no carry ever runs through a whole element. What leaves the top limb comes
// back at the bottom 19 times, since 2^255 = 19.
package kyanite_x25519_pkg;

  localparam int unsigned FieldBits = 255;
  localparam int unsigned LimbBits = 17;
  localparam int unsigned Limbs = FieldBits / LimbBits;
  localparam int unsigned DigitBits = 24;
  localparam int unsigned Digits = (FieldBits + DigitBits - 1) / DigitBits;

  typedef logic signed [LimbBits+2:0] limb_t;      // of a product: above -2^15, below 2^18 + 2^15
  typedef logic signed [LimbBits+3:0] sum_limb_t;  // of the sum or the difference of two products
  typedef logic signed [DigitBits:0] digit_t;      // only an operand's last can be negative
  typedef limb_t [Limbs-1:0] element_t;
  typedef sum_limb_t [Limbs-1:0] sum_t;
  typedef logic [$clog2(Digits)-1:0] digit_index_t;

  // Holds every value on the way. Synthesis drops the bits that a use does not need.
  typedef logic signed [47:0] wide_t;

  // With shifts, since a multiplication would take a DSP block and most of a cycle.
  function automatic wide_t times_19(wide_t value);
    return (value <<< 4) + (value <<< 1) + value;
  endfunction

  // The names are those of RFC 7748, section 5. A swap flips the lowest bit of the first four.
  typedef enum logic [4:0] {
    X_2, X_3, Z_2, Z_3, X_1, AA, BB, DA, CB, A24_E, T,
    POWER_2, POWER_9, POWER_11,                   // z_2^n
    ONES_5, ONES_10, ONES_20, ONES_50, ONES_100,  // z_2^(2^n - 1)
    ZERO, ONE, A24                                // constants, which every wipe writes
  } register_e;

  typedef struct packed {
    register_e first;
    logic      subtract;
    register_e second;
  } operand_t;

  typedef enum logic [2:0] {
    STEP_PRODUCT,   // target = left * right
    STEP_SMALL,     // the same, where right has at most SmallDigits digits
    STEP_INPUT,     // target = left * u
    STEP_ESTIMATE,  // these three, in turn, give right modulo p: see kyanite_x25519_digits
    STEP_QUOTIENT,
    STEP_OUTPUT
  } step_kind_e;

  typedef struct packed {
    step_kind_e kind;
    register_e  target;
    operand_t   left;
    operand_t   right;
  } step_t;

  // A step takes a cycle for each digit of its right operand, and two at least, to read both.
  localparam int unsigned SmallDigits = 2;
  // Its result can be read this many cycles after the next step could have started.
  localparam int unsigned Latency = 6;

  function automatic digit_index_t last_digit(step_kind_e kind);
    return digit_index_t'(kind == STEP_SMALL ? SmallDigits - 1 : Digits - 1);
  endfunction

endpackage
