// A keyed permutation of Bits-bit numbers, two for each key: three Feistel rounds whose round
// functions are random tables. Each number is equally likely to go anywhere. With a key of zeros
// it is the identity.
module kyanite_shuffle
  import kyanite_masking_pkg::*;
#(
  parameter int unsigned Bits = 5
) (
  input  logic                         clk_i,
  input  logic                         clear_i,
  input  logic [ShuffleRandomBits-1:0] random_i,
  input  logic                         rekey_i,
  input  logic                         which_i,
  input  logic                         narrow_i,    // the numbers have one bit less
  input  logic                         anchored_i,  // zero stays in its place
  input  logic [Bits-1:0]              number_i,
  output logic [Bits-1:0]              number_o     // a cycle later
);

  localparam int unsigned High = Bits - 3;

  typedef struct packed {
    logic [2:0][2**(High+1)-1:0] first;
    logic [High-1:0][7:0]        second;
    logic [2:0][2**(High+1)-1:0] third;
  } tables_t;

  tables_t pool_q, key_q, key;
  logic [High-1:0] high;
  logic [2:0] low;

  always_comb begin
    key = key_q;
    for (int b = 0; b < 3; b++) if (anchored_i) {key.first[b][0], key.third[b][0]} = '0;
    for (int b = 0; b < High; b++) if (anchored_i) key.second[b][0] = 1'b0;
    {high, low} = number_i;
    if (narrow_i) high[High-1] = 1'b0;
    for (int b = 0; b < 3; b++) low[b] ^= key.first[b][{which_i, high}];
    for (int b = 0; b < High; b++) high[b] ^= key.second[b][low];
    if (narrow_i) high[High-1] = 1'b0;
    for (int b = 0; b < 3; b++) low[b] ^= key.third[b][{which_i, high}];
  end

  always_ff @(posedge clk_i) begin
    pool_q <= clear_i ? '0 : $bits(tables_t)'({pool_q, random_i});
    if (rekey_i) key_q <= pool_q;
    number_o <= {high, low};
  end

endmodule
