// Turns the Boolean shares of an ML-DSA polynomial's fields into arithmetic shares, one a cycle.
//
//   DECODE_DSA_OFFSET    the format's value less the field: BitUnpack, and so ExpandMask
//   DECODE_DSA_BOUNDED   RejBoundedPoly (FIPS 204, algorithm 31), until it has 256 coefficients
module kyanite_masked_coefficients
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_masking_pkg::*;
(
  input  logic                                 clk_i,
  input  logic                                 clear_i,
  input  logic                                 start_i,   // of a polynomial; it takes the format
  input  decoding_t                            format_i,
  input  logic                                 enable_i,
  input  logic                                 valid_i,
  input  logic [1:0][19:0]                     bits_i,    // those above the field are arbitrary
  input  logic [uniform_random_bits(DsaQ)+4:0] random_i,
  output logic                                 enough_o,  // a pulse: no more half-bytes are needed
  output logic                                 valid_o,
  output word_t [1:0]                          words_o
);

  localparam int unsigned Bits = 20;
  localparam int unsigned MaskBits = uniform_random_bits(DsaQ);

  typedef logic [22:0] residue_t;

  logic [Bits-1:0] in_field_q, value_q;
  logic [2*Bits+1:0] valid_q;
  logic [3:0] tested_q;
  logic [8:0] kept_q;
  logic [1:0][5:0] half_byte;
  logic [1:0][Bits-1:0] field_q;
  logic bounded_q, rejected, keeps;

  kyanite_masked_bounded u_bounded (
    .clk_i,
    .clear_i,
    .enable_i  (enable_i && bounded_q),
    .eta_4_i   (value_q[2]),
    .bits_i    (bounded_q ? {bits_i[1][3:0], bits_i[0][3:0]} : '0),
    .random_i  (random_i[MaskBits+:5]),
    .bits_o    (half_byte),
    .rejected_o(rejected)
  );

  assign keeps   = tested_q[3] && !rejected && !kept_q[8];
  assign valid_o = valid_q[2*Bits+1];

  always_ff @(posedge clk_i) begin
    enough_o <= enable_i && keeps && kept_q[7:0] == '1;
    if (enable_i) begin
      tested_q <= {tested_q[2:0], valid_i && bounded_q};
      valid_q  <= {valid_q[2*Bits:0], bounded_q ? keeps : valid_i};
      kept_q   <= kept_q + 9'(keeps);
      for (int s = 0; s < 2; s++) begin
        field_q[s] <= bounded_q ? (keeps ? Bits'(half_byte[s]) : '0) : bits_i[s] & in_field_q;
      end
    end
    if (start_i) begin
      {kept_q, tested_q} <= '0;
      bounded_q  <= is_bounded(format_i.kind);
      in_field_q <= ~('1 << format_i.width);
      value_q    <= format_i.value;
    end
    if (clear_i) {enough_o, tested_q, valid_q, kept_q, field_q, bounded_q, in_field_q, value_q} <= '0;
  end

  residue_t [Bits-1:0] weights;
  residue_t [1:0] sum;
  residue_t mask;

  always_comb begin
    for (int b = 0; b < Bits; b++) weights[b] = residue_t'(DsaQ - (1 << b));
    if (bounded_q) weights[5:4] = {2{residue_t'(5)}};
  end

  kyanite_uniform #(.Modulus(DsaQ)) u_mask (
    .clk_i,
    .enable_i(enable_i || clear_i),
    .random_i(random_i[MaskBits-1:0]),
    .mask_o  (mask)
  );

  kyanite_masked_b2a #(.Modulus(DsaQ), .Bits(Bits)) u_sum (
    .clk_i,
    .enable_i (enable_i || clear_i),
    .bits_i   (field_q),
    .weights_i(weights),
    .offset_i (residue_t'(value_q)),
    .mask_i   (mask),
    .sum_o    (sum)
  );

  assign words_o = {word_t'(sum[1]), word_t'(sum[0])};

  logic unused;
  assign unused = ^format_i;

endmodule
