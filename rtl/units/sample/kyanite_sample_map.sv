// Turns one word's items into coefficients in [0, q). word_o is combinational from a register
// that is loaded in an enabled cycle.
module kyanite_sample_map
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_sample_pkg::*;
#(
  parameter bit Kem = 1'b1,
  parameter bit Dsa = 1'b1,
  parameter bit Noise = 1'b1  // it also maps the binomial and the bounded formats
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

  logic decompresses, subtracts;
  assign decompresses = Kem && format_i.kind == DECODE_KEM_DECOMPRESS;
  assign subtracts    = Dsa && format_i.kind inside {DECODE_DSA_BOUNDED, DECODE_DSA_OFFSET, DECODE_DSA_BALL};

  logic [1:0][11:0] value, value_q, binomial_pair, reduced, decompressed;

  assign binomial_pair = {binomial(format_i.width[1], items_i[23:18]), binomial(format_i.width[1], items_i[11:6])};

  // ByteDecode12 (algorithm 6) reduces modulo q. A field is below 2q, and x - q is below 2^10.
  for (genvar h = 0; h < 2; h++) begin : gen_reduced
    logic [11:0] x;
    logic too_large;
    assign x          = items_i[12*h+:12];
    assign too_large  = Kem && format_i.kind == DECODE_KEM_PLAIN && !kyanite_arith_pkg::below(24'(x), KemQ);
    assign reduced[h] = too_large ? {2'b0, x[9:0] - 10'(KemQ)} : x;
  end

  always_comb begin
    value = Noise && Kem && format_i.kind == DECODE_KEM_BINOMIAL ? binomial_pair : reduced;
    if (Dsa && format_i.kind == DECODE_DSA_SHIFTED) value = word_t'({items_i[9:0], 13'b0});
    if (Dsa && format_i.kind == DECODE_DSA_BALL) value = word_t'(ball_i);
    // FIPS 204, algorithm 15.
    if (Noise && Dsa && is_bounded(format_i.kind)) begin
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
