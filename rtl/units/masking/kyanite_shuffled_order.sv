// Gives the lanes each pass's steps in a fresh random order, with the twiddle of each.
module kyanite_shuffled_order
  import kyanite_units_pkg::*;
#(
  parameter int unsigned Lanes = 2,
  parameter bit Dsa = 1'b0
) (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic [7:0] random_i,
  input  pass_t      pass_i,
  output order_t     order_o
);

  localparam int unsigned Bits = 6 + 32'(Dsa) - $clog2(Lanes);  // of a step's number in the longest layer

  logic [Bits:0] coming;
  logic [Bits-1:0] shuffled;
  logic [7:0] position, block, distance;

  assign coming = pass_i.number[Bits:0] + (Bits + 1)'(pass_i.step);

  kyanite_shuffle #(.Bits(Bits)) u_shuffle (
    .clk_i,
    .clear_i,
    .random_i,
    .rekey_i (pass_i.between),
    .which_i (!pass_i.layered && coming[0]),
    .narrow_i(Dsa && !pass_i.dsa),
    .number_i(pass_i.layered ? coming[Bits-1:0] : coming[Bits:1]),
    .number_o(shuffled)
  );

  // A pointwise pass still alternates between the banks, so that the order shows in no unit's time.
  assign position = pass_i.layered ? 8'(shuffled) : 8'({shuffled, pass_i.number[0] ^ (^shuffled)});
  assign order_o  = '{position: position, twiddle: pass_i.first_twiddle + 12'(distance)};

  // As kyanite_poly_control counts them, for the steps in order.
  always_comb begin
    block = position;
    for (int b = 0; b < Bits; b++) if (pass_i.span_mask[b]) block = position >> (b + 1);
    if (!pass_i.layered) begin
      distance = pass_i.factor == kyanite_isa_pkg::FACTOR_X ? position
          : 8'(pass_i.factor == kyanite_isa_pkg::FACTOR_UNTWIST && position != '0);
    end else if (pass_i.inverse && pass_i.span_mask != '0) begin
      distance = block << 1 | 8'((position & pass_i.span_mask) != '0);
    end else begin
      distance = block;
    end
  end

  logic unused;
  assign unused = ^pass_i;

endmodule
