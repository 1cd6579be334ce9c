// Each arithmetic unit behind the same few ports, with its format decoded as the core does it. The
// inputs are registered, so that the simulator evaluates the unit only once a cycle.
module round_wrapper
  import kyanite_isa_pkg::*;
(
  input  logic        clk_i, enable_i,
  input  logic [4:0]  format_i,
  input  logic [23:0] a_i, b_i, c_i,  // the coefficient, the hint, nothing
  output logic [23:0] first_o, second_o  // the field, the rejection
);
  encoding_t format;
  logic [23:0] a, b;
  logic [19:0] field;
  logic enable, reject;
  always_ff @(posedge clk_i) begin
    {enable, a, b} <= {enable_i, a_i, b_i};
    format <= encoding(encode_format_e'(format_i));
  end
  kyanite_round u_unit (
    .clk_i, .clear_i(1'b0), .enable_i(enable), .format_i(format),
    .x_i(a[22:0]), .hint_i(b[0]), .field_o(field), .reject_o(reject)
  );
  assign {first_o, second_o} = {24'(field), 24'(reject)};
endmodule

module compress_wrapper
  import kyanite_isa_pkg::*;
(
  input  logic        clk_i, enable_i,
  input  logic [4:0]  format_i,
  input  logic [23:0] a_i, b_i, c_i,  // the coefficient, nothing, nothing
  output logic [23:0] first_o, second_o  // the field aligned to the top of 12 bits, nothing
);
  encoding_t format;
  logic [11:0] a, y;
  logic enable;
  always_ff @(posedge clk_i) begin
    {enable, a} <= {enable_i, a_i[11:0]};
    format <= encoding(encode_format_e'(format_i));
  end
  kyanite_compress u_unit (
    .clk_i, .clear_i(1'b0), .enable_i(enable),
    .plain_i(format.kind == ENCODE_KEM_PLAIN), .half_i(format.half), .x_i(a), .y_o(y)
  );
  assign {first_o, second_o} = {24'(y), 24'b0};
endmodule

module map_wrapper
  import kyanite_isa_pkg::*;
(
  input  logic        clk_i, enable_i,
  input  logic [4:0]  format_i,
  input  logic [23:0] a_i, b_i, c_i,  // the items, the half-byte, the challenge's code
  output logic [23:0] first_o, second_o  // the word, nothing
);
  decoding_t format;
  logic [23:0] a, b, c;
  logic enable;
  always_ff @(posedge clk_i) begin
    {enable, a, b, c} <= {enable_i, a_i, b_i, c_i};
    format <= decoding(decode_format_e'(format_i));
  end
  kyanite_sample_map u_unit (
    .clk_i, .clear_i(1'b0), .enable_i(enable), .format_i(format),
    .items_i(a), .nibble_i(b[3:0]), .ball_i(c[1:0]), .word_o(first_o)
  );
  assign second_o = '0;
endmodule

module lane_wrapper
  import kyanite_poly_pkg::*;
(
  input  logic        clk_i, enable_i,  // a lane never stalls
  input  logic [4:0]  format_i,  // from bit 0: ML-DSA, inverse, gathers, the digit or the half
  input  logic [23:0] a_i, b_i, c_i,  // u, v, w. e is w, and y is v where it is not u
  output logic [23:0] first_o, second_o  // the sum, the difference
);
  logic [23:0] a, b, c;
  mode_t mode;
  mode_t [8:0] modes;
  always_comb begin
    mode = '0;
    {mode.gathers, mode.inverse, mode.dsa} = format_i[2:0];
    {mode.digit, mode.spread} = mode.dsa ? {format_i[4:3], 2'b0} : {2'b0, format_i[4:3]};
    mode.adds = mode.inverse;
  end
  always_ff @(posedge clk_i) {a, b, c, modes} <= {a_i, b_i, c_i, modes[7:0], mode};
  kyanite_lane u_unit (
    .clk_i, .clear_i(1'b0), .mode_i(modes), .u_i(a), .v_i(b), .w_i(c), .e_i(c),
    .y_i(modes[0].inverse || modes[0].spread != '0 ? b : a), .sum_o(first_o), .difference_o(second_o)
  );
endmodule
