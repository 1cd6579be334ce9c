// The small coefficients that a few bits of noise stand for.
package kyanite_sample_pkg;
  import kyanite_pkg::*;

  // FIPS 203, algorithm 8, for each six bits with eta = 3. Each result bit is one lookup table.
  // Entries are padded to a power of two, so that an index needs no multiplication.
  function automatic logic [63:0][15:0] binomials();
    logic [63:0][15:0] entries;
    for (int bits = 0; bits < 64; bits++) begin
      entries[bits] = 16'((KemQ + $countones(bits % 8) - $countones(bits / 8)) % KemQ);
    end
    return entries;
  endfunction

  localparam logic [63:0][15:0] Binomials = binomials();

  // With eta = 2, the four bits are at the top.
  function automatic logic [11:0] binomial(logic eta_3, logic [5:0] bits);
    logic [5:0] coins;
    coins = eta_3 ? bits : {1'b0, bits[5:4], 1'b0, bits[3:2]};
    return Binomials[coins][11:0];
  endfunction

  function automatic logic [2:0] modulo_5(logic [3:0] nibble);
    logic [2:0] remainder = '0;
    for (int n = 0; n < 16; n++) if (nibble == 4'(n)) remainder = 3'(n % 5);
    return remainder;
  endfunction

endpackage
