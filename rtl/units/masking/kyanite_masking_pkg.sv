// What the masked units share.
//
// A secret is two shares, and index s of an array is share s. Logic that reads only one index is
// that share's domain. A wire crosses to the other domain only from a register, and only blinded by
// a fresh random bit or mask.
//
// A gadget is a module in which the two domains meet. Each is marked with `keep_hierarchy` (Yosys,
// Vivado) and `syn_hier` (Synplify), so that synthesis moves no logic or register across its ports.
package kyanite_masking_pkg;

  // A byte stream carries a 32-byte secret as the words of one share, then those of the other. So
  // the two shares of a word are eight beats apart, which is more than any queue on the way holds.
  localparam int unsigned ShareWords = 8;
  // What the masked sponge takes of a first share for one block, and what it gives of one.
  localparam int unsigned MaskedWords = 34;
  typedef logic [31:0] beat_t;

  // Fraction bits that make the compression of two separately scaled shares exact.
  function automatic int unsigned fraction_bits(int unsigned modulus);
    return $clog2(9 * modulus / 4 + 1);
  endfunction

  // The random bits that each gadget takes in a cycle.
  function automatic int unsigned a2b_random_bits(int unsigned width);
    return 2 * width - 1;
  endfunction

  function automatic int unsigned compress_random_bits(int unsigned modulus, int unsigned bits);
    return a2b_random_bits(bits + fraction_bits(modulus));
  endfunction

  // A mask made from this many is within 2^-18 of uniform.
  function automatic int unsigned uniform_random_bits(int unsigned modulus);
    return $clog2(modulus) + 16;
  endfunction

  // The masked packers read their rows at that pace.
  function automatic kyanite_pkg::config_t one_word_at_a_time(kyanite_pkg::config_t profile);
    kyanite_pkg::config_t narrow = profile;
    narrow.codec_words = 1;
    return narrow;
  endfunction

  localparam logic [2:0] OpenEnded = '1;  // blocks of output, until the sponge is released

  localparam int unsigned KeccakSlices = 16;  // of 64, in each cycle
  localparam int unsigned CompressBits = 11;  // the widest field of a ciphertext
  localparam int unsigned ShuffleRandomBits = 8;

  // One cycle's random bits. No bit has two readers: the key selection, which shares the
  // comparison's, waits until that has settled. ML-DSA's gadgets take the bits of ML-KEM's in the
  // same unit, which stand still meanwhile.
  typedef struct packed {
    logic [ShuffleRandomBits-1:0]                                         shuffle;
    beat_t                                                                slots;
    beat_t                                                                compare;
    logic [1:0][compress_random_bits(kyanite_pkg::KemQ, CompressBits)-1:0] compress;
    logic [1:0][uniform_random_bits(kyanite_pkg::KemQ)-1:0]               sample;
    logic [25*KeccakSlices-1:0]                                           keccak;
  } random_t;

  // How a pair of shares goes into a byte stream.
  typedef enum logic [1:0] {
    SEND_FIRST,
    SEND_SECOND,
    SEND_BOTH,    // ShareWords words of the first, then those of the second
    SEND_JOINED   // unmasked
  } send_e;

endpackage
