// The sponge functions of FIPS 202, section 6.
package kyanite_keccak_pkg;
  import kyanite_isa_pkg::*;

  localparam int unsigned MaxRateBytes = 168;

  function automatic int unsigned rate_bytes(function_e hash);
    case (hash)
      FUNCTION_SHA3_512: return 200 - 2 * 64;
      FUNCTION_SHAKE128: return 200 - 2 * 16;
      default:           return 200 - 2 * 32;
    endcase
  endfunction

  // Whether a block ends that many words after this one.
  function automatic logic ends_block(function_e hash, int unsigned word_bytes, logic [5:0] word,
                                      int unsigned ahead);
    logic last = 1'b0;
    for (int f = 0; f < 4; f++) begin
      if (hash == function_e'(f)) last = word == 6'(rate_bytes(function_e'(f)) / word_bytes - 1 - ahead);
    end
    return last;
  endfunction

  // The domain bits and the first bit of the padding.
  function automatic logic [7:0] suffix(function_e hash);
    return hash inside {FUNCTION_SHAKE128, FUNCTION_SHAKE256} ? 8'h1F : 8'h06;
  endfunction

endpackage
