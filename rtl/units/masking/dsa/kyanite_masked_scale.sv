// One share x of an ML-DSA coefficient as the fixed-point number m x / q, two enabled cycles later.
//
// The two shares' numbers add up to the coefficient's, or to m more. So their fractions add up to
// its fraction, and their whole parts to its whole part modulo m. Each is within 2^-27 of exact.
module kyanite_masked_scale
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_masked_dsa_pkg::*;
(
  input  logic        clk_i,
  input  logic        enable_i,
  input  multiplier_e multiplier_i,
  input  logic [22:0] share_i,
  output scaled_t     scaled_o
);

  localparam int unsigned Digits = 4;

  // Each bit of a six-bit digit's fraction is one lookup table.
  function automatic logic [ScaledBits-1:0][63:0] fractions(int unsigned digit);
    logic [ScaledBits-1:0][63:0] columns;
    logic [ScaledBits-1:0] entry;
    for (int value = 0; value < 64; value++) begin
      entry = ScaledBits'(((128'(value) << (6 * digit + ScaledBits)) + 128'(DsaQ) / 2) / 128'(DsaQ));
      for (int b = 0; b < ScaledBits; b++) columns[b][value] = entry[b];
    end
    return columns;
  endfunction

  logic [Digits-1:0][5:0] digits;
  logic [Digits-1:0][ScaledBits-1:0] entries;
  logic [ScaledBits-1:0] fraction_q;
  scaled_t once, shifted, twelve_times;

  assign digits = (6 * Digits)'(share_i);

  for (genvar d = 0; d < Digits; d++) begin : gen_digit
    localparam logic [ScaledBits-1:0][63:0] Columns = fractions(d);
    always_comb for (int b = 0; b < ScaledBits; b++) entries[d][b] = Columns[b][digits[d]];
  end

  always_comb begin
    once = scaled_t'(fraction_q);
    case (multiplier_i)
      MULTIPLIER_ONE:        shifted = once;
      MULTIPLIER_SIXTEEN:    shifted = once << 4;
      MULTIPLIER_FORTY_FOUR: shifted = once << 5;
      default:               shifted = once << 19;
    endcase
    twelve_times = multiplier_i == MULTIPLIER_FORTY_FOUR ? (once << 3) + (once << 2) : '0;
  end

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      fraction_q <= (entries[0] + entries[1]) + (entries[2] + entries[3]);
      scaled_o   <= shifted + twelve_times;
    end
  end

endmodule
