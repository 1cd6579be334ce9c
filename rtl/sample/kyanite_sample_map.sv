// Turns one word's items into coefficients in [0, q). The result follows one enabled cycle later.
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

  // FIPS 203, equation 4.8, for y scaled to 11 bits: (3329 y + 2^10) >> 11, with 3329 = 13 * 2^8 + 1.
  function automatic logic [11:0] decompress(logic [10:0] y);
    logic [11:0] quarter_of_5y_plus_4;
    quarter_of_5y_plus_4 = 12'(({1'b0, y, 1'b1} + {3'b0, y[10:2], 1'b1}) >> 1);
    return 12'(({1'b0, quarter_of_5y_plus_4, y[1:0]} + {1'b0, y, y[10:8]}) >> 3);
  endfunction

  // FIPS 203, algorithm 8, for each six bits with eta = 3. Each result bit is one lookup table.
  function automatic logic [11:0][63:0] binomials();
    logic [11:0][63:0] columns;
    logic [11:0] value;
    for (int bits = 0; bits < 64; bits++) begin
      value = 12'((KemQ + $countones(bits % 8) - $countones(bits / 8)) % KemQ);
      for (int b = 0; b < 12; b++) columns[b][bits] = value[b];
    end
    return columns;
  endfunction

  function automatic logic [2:0] modulo_5(logic [3:0] nibble);
    logic [2:0] remainder = '0;
    for (int n = 0; n < 16; n++) if (nibble == 4'(n)) remainder = 3'(n % 5);
    return remainder;
  endfunction

  localparam logic [11:0][63:0] Binomials = binomials();

  logic [1:0][11:0] kem_word;

  for (genvar h = 0; h < 2; h++) begin : gen_half
    logic [11:0] item, binomial;
    logic [5:0] coins;
    assign item  = items_i[12*h+:12];
    assign coins = format_i.width[1] ? item[11:6] : {1'b0, item[11:10], 1'b0, item[9:8]};
    always_comb begin
      for (int b = 0; b < 12; b++) binomial[b] = Binomials[b][coins];
      kem_word[h] = item;
      if (Kem && format_i.kind == DECODE_KEM_BINOMIAL) kem_word[h] = binomial;
      if (Kem && format_i.kind == DECODE_KEM_DECOMPRESS) kem_word[h] = decompress(item[11:1]);
    end
  end

  logic [19:0] field;
  logic [20:0] difference;
  logic subtracts;

  always_comb begin
    field = items_i[19:0];
    // FIPS 204, algorithm 15.
    if (format_i.kind == DECODE_DSA_BOUNDED) field = format_i.value[1] ? 20'(modulo_5(nibble_i)) : 20'(nibble_i);
    if (format_i.kind == DECODE_DSA_BALL) field = 20'(ball_i);
  end
  assign difference = 21'(format_i.value) - 21'(field);
  assign subtracts  = Dsa && format_i.kind inside {DECODE_DSA_BOUNDED, DECODE_DSA_OFFSET, DECODE_DSA_BALL};

  word_t value_q;
  logic negative_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {value_q, negative_q} <= '0;
    end else if (enable_i) begin
      negative_q <= subtracts && difference[20];
      if (subtracts) value_q <= {{3{difference[20]}}, difference};
      else if (Dsa && format_i.kind == DECODE_DSA_SHIFTED) value_q <= word_t'({items_i[9:0], 13'b0});
      else value_q <= kem_word;
    end
  end

  assign word_o = value_q + (negative_q ? word_t'(DsaQ) : '0);

  logic unused;
  assign unused = ^format_i;

endmodule
