// Gives ML-KEM's lanes each pass's steps in a fresh random order.
module kyanite_shuffled_order
  import kyanite_units_pkg::*;
#(
  parameter int unsigned Lanes = 2
) (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic [7:0] random_i,
  input  pass_t      pass_i,
  output logic [7:0] position_o
);

  localparam int unsigned Bits = 6 - $clog2(Lanes);  // of a step's number in a layer

  logic [Bits:0] coming;
  logic [Bits-1:0] shuffled;

  assign coming = pass_i.number[Bits:0] + (Bits + 1)'(pass_i.step);

  kyanite_shuffle #(.Bits(Bits)) u_shuffle (
    .clk_i,
    .clear_i,
    .random_i,
    .rekey_i   (pass_i.between),
    .which_i   (!pass_i.layered && coming[0]),
    .narrow_i  (1'b0),
    .anchored_i(1'b0),
    .number_i  (pass_i.layered ? coming[Bits-1:0] : coming[Bits:1]),
    .number_o  (shuffled)
  );

  // A pointwise pass still alternates between the banks, so that the order shows in no unit's time.
  assign position_o = pass_i.layered ? 8'(shuffled) : 8'({shuffled, pass_i.number[0] ^ (^shuffled)});

  logic unused;
  assign unused = ^pass_i;

endmodule
