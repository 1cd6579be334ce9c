// What the masked units for ML-DSA share.
package kyanite_masked_dsa_pkg;
  import kyanite_masking_pkg::*;

  // A scaled share has a whole part, which is at most 44, and a fraction.
  localparam int unsigned WholeBits = 6;
  localparam int unsigned ScaledBits = 34;
  typedef logic [WholeBits+ScaledBits-1:0] scaled_t;
  typedef logic [WholeBits-1:0] whole_t;

  // Of the fractions, the masked adders take this many bits.
  localparam int unsigned AddedBits = fraction_bits(kyanite_pkg::DsaQ);
  localparam int unsigned RoundCycles = AddedBits + 6;
  localparam int unsigned RoundRandomBits = a2b_random_bits(AddedBits + 1) + a2b_random_bits(AddedBits) + 1;
  localparam int unsigned HighCycles = 6;
  localparam int unsigned HighRandomBits = uniform_random_bits(44);

endpackage
