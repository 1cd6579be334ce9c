// A random order for the lanes' steps that lets ML-DSA's passes follow each other without a drain.
//
// A halved pass takes one half of the rows and then the other, each in a fresh order. A coin picks
// the first half, and is tossed only in a pass that is not halved, before and after which the pipeline
// is empty. So a halved pass never reads a row that the one before still has in flight.
module kyanite_halved_order
  import kyanite_units_pkg::*;
#(
  parameter int unsigned Lanes = 4
) (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic [7:0] random_i,
  input  pass_t      pass_i,
  output logic [7:0] position_o
);

  localparam int unsigned Bits = 7 - $clog2(Lanes);  // of a step's number in a layer

  logic [Bits:0] coming;
  logic [Bits-1:0] number, shuffled, place;
  logic coin_q, half_q, ends_half;

  assign coming    = pass_i.number[Bits:0] + (Bits + 1)'(pass_i.step);
  assign number    = pass_i.layered ? coming[Bits-1:0] : coming[Bits:1];
  assign ends_half = pass_i.halved && pass_i.step && number == '1 >> 1 && (pass_i.layered || coming[0]);

  // The last layer of an inverse transform must begin with step 0, which it takes twice.
  kyanite_shuffle #(.Bits(Bits)) u_shuffle (
    .clk_i,
    .clear_i,
    .random_i,
    .rekey_i   (pass_i.between || ends_half),
    .which_i   (!pass_i.layered && coming[0]),
    .narrow_i  (!pass_i.dsa || pass_i.halved),
    .anchored_i(pass_i.completing),
    .number_i  (number),
    .number_o  (shuffled)
  );

  always_ff @(posedge clk_i) begin
    if (clear_i || (pass_i.step && !pass_i.halved)) coin_q <= random_i[0] && !clear_i;
    half_q <= pass_i.halved && (number[Bits-1] ^ coin_q);
  end

  // A pointwise pass still alternates between the banks, so that the order shows in no unit's time.
  assign place      = shuffled | {half_q, (Bits - 1)'(0)};
  assign position_o = pass_i.ascending ? pass_i.number
      : pass_i.layered ? 8'(place) : 8'({place, pass_i.number[0] ^ (^place)});

  logic unused;
  assign unused = ^pass_i;

endmodule
