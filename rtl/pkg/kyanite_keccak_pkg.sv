// Keccak's constants, and the sponge functions of FIPS 202, section 6.
package kyanite_keccak_pkg;
  import kyanite_isa_pkg::*;

  localparam int unsigned MaxRateBytes = 168;

  typedef logic [63:0] lane_t;

  // Algorithm 2.
  function automatic logic [24:0][5:0] rho_offsets();
    logic [24:0][5:0] offsets = '0;
    int x = 1, y = 0, next_y;
    for (int t = 0; t < 24; t++) begin
      offsets[x+5*y] = 6'((t + 1) * (t + 2) / 2);
      next_y = (2 * x + 3 * y) % 5;
      x = y;
      y = next_y;
    end
    return offsets;
  endfunction

  // Algorithms 5 and 6: the seven bits of each round constant that can be set.
  function automatic logic [6:0][31:0] iota_bits();
    logic [6:0][31:0] bits = '0;
    logic [7:0] lfsr = 8'h01;
    for (int round = 0; round < 24; round++) begin
      for (int j = 0; j < 7; j++) begin
        bits[j][round] = lfsr[0];
        lfsr = {lfsr[6:0], 1'b0} ^ (lfsr[7] ? 8'h71 : 8'h00);
      end
    end
    return bits;
  endfunction

  function automatic lane_t rotate(lane_t lane, int unsigned amount);
    return lane << amount | lane >> (64 - amount);
  endfunction

  /* verilator lint_off UNUSEDPARAM */  // in a profile with no sponge
  localparam logic [24:0][5:0] Rho = rho_offsets();
  /* verilator lint_on UNUSEDPARAM */
  localparam logic [6:0][31:0] Iota = iota_bits();

  function automatic lane_t round_constant(logic [4:0] round);
    lane_t constant = '0;
    for (int j = 0; j < 7; j++) constant[2**j-1] = Iota[j][round];
    return constant;
  endfunction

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

  // The domain bits and the first bit of the padding, for a string that ends as `absorb` says.
  function automatic logic [7:0] suffix(function_e hash, absorb_e absorb);
    if (absorb == ABSORB_BLOCK) return 8'h00;
    if (absorb == ABSORB_CSHAKE) return 8'h04;
    return hash inside {FUNCTION_SHAKE128, FUNCTION_SHAKE256} ? 8'h1F : 8'h06;
  endfunction

endpackage
