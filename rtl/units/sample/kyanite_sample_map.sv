// Turns one word's items into coefficients in [0, q). word_o is combinational from a register
// that is loaded in an enabled cycle.
module kyanite_sample_map
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
#(
  parameter bit Kem = 1'b1,
  parameter bit Dsa = 1'b1
) (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       enable_i,
  input  decoding_t  format_i,
  input  word_t      items_i,
  input  logic [3:0] nibble_i,  // the half-byte, for RejBoundedPoly
  input  logic [1:0] ball_i,    // 2 minus the coefficient, for SampleInBall
  output word_t      word_o
);

  // FIPS 203, algorithm 8, for each six bits with eta = 3. Each result bit is one lookup table.
  // Entries are padded to a power of two, so that an index needs no multiplication.
  function automatic logic [63:0][15:0] binomials();
    logic [63:0][15:0] entries;
    for (int bits = 0; bits < 64; bits++) begin
      entries[bits] = 16'((KemQ + $countones(bits % 8) - $countones(bits / 8)) % KemQ);
    end
    return entries;
  endfunction

  function automatic logic [2:0] modulo_5(logic [3:0] nibble);
    logic [2:0] remainder = '0;
    for (int n = 0; n < 16; n++) if (nibble == 4'(n)) remainder = 3'(n % 5);
    return remainder;
  endfunction

  localparam logic [63:0][15:0] Binomials = binomials();

  logic decompresses, subtracts;
  assign decompresses = Kem && format_i.kind == DECODE_KEM_DECOMPRESS;
  assign subtracts    = Dsa && format_i.kind inside {DECODE_DSA_BOUNDED, DECODE_DSA_OFFSET, DECODE_DSA_BALL};

  logic [1:0][11:0] value, value_q, binomial, reduced, decompressed;

  for (genvar h = 0; h < 2; h++) begin : gen_binomial
    logic [5:0] item, coins;
    assign item        = items_i[12*h+6+:6];
    assign coins       = format_i.width[1] ? item : {1'b0, item[5:4], 1'b0, item[3:2]};
    assign binomial[h] = Binomials[coins][11:0];
  end

  // ByteDecode12 (algorithm 6) reduces modulo q. A field is below 2q, and x - q is below 2^10.
  for (genvar h = 0; h < 2; h++) begin : gen_reduced
    logic [11:0] x;
    logic too_large;
    assign x          = items_i[12*h+:12];
    assign too_large  = Kem && format_i.kind == DECODE_KEM_PLAIN && !kyanite_arith_pkg::below(24'(x), KemQ);
    assign reduced[h] = too_large ? {2'b0, x[9:0] - 10'(KemQ)} : x;
  end

  always_comb begin
    value = Kem && format_i.kind == DECODE_KEM_BINOMIAL ? binomial : reduced;
    if (Dsa && format_i.kind == DECODE_DSA_SHIFTED) value = word_t'({items_i[9:0], 13'b0});
    if (Dsa && format_i.kind == DECODE_DSA_BALL) value = word_t'(ball_i);
    // FIPS 204, algorithm 15.
    if (Dsa && is_bounded(format_i.kind)) begin
      value = format_i.value[1] ? word_t'(modulo_5(nibble_i)) : word_t'(nibble_i);
    end
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) value_q <= '0;
    else if (enable_i) value_q <= value;
  end

  // FIPS 203, equation 4.8, for y scaled to 11 bits: (3329 y + 2^10) >> 11. As 3329 = 13 * 2^8 + 1,
  // that is (5 y + 4 + 8 y + (y >> 8)) >> 3.
  for (genvar h = 0; h < 2; h++) begin : gen_half
    logic [10:0] y;
    logic [11:0] quarter;  // of 5 y + 4
    assign y               = value_q[h][11:1];
    assign quarter         = 12'(({1'b0, y, 1'b1} + {3'b0, y[10:2], 1'b1}) >> 1);
    assign decompressed[h] = 12'(({1'b0, quarter, y[1:0]} + {1'b0, y, y[10:8]}) >> 3);
  end

  logic [19:0] field;
  logic [20:0] difference;
  logic [22:0] wrapped;

  assign field      = 20'(value_q);
  assign difference = 21'(format_i.value) - 21'(field);
  assign wrapped    = format_i.value_plus_q - 23'(field);

  always_comb begin
    word_o = decompresses ? decompressed : value_q;
    if (subtracts) word_o = difference[20] ? word_t'(wrapped) : word_t'(difference[19:0]);
  end

  logic unused;
  assign unused = ^format_i;

endmodule
