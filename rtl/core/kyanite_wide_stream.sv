// Joins a sponge and a sampler that move two beats at a time to the load and store units, which move
// one. Whatever is unpacked is a whole number of such pairs.
module kyanite_wide_stream #(
  parameter int unsigned Bits = 32
) (
  input  logic                 clk_i,
  input  logic                 clear_i,

  input  logic                 load_valid_i,  // only with load_ready_o
  output logic                 load_ready_o,
  input  logic [Bits-1:0]      load_data_i,
  output logic                 pair_valid_o,
  input  logic                 pair_ready_i,
  output logic [1:0][Bits-1:0] pair_o,

  input  logic                 squeezed_valid_i,
  output logic                 squeezed_ready_o,
  input  logic [1:0][Bits-1:0] squeezed_i,
  input  logic                 digest_ready_i,
  output logic [Bits-1:0]      digest_o,
  input  logic                 release_i
);

  logic [Bits-1:0] first_q;
  logic loaded_q, upper_q;

  assign load_ready_o     = pair_ready_i;
  assign pair_valid_o     = load_valid_i && loaded_q;
  assign pair_o           = {load_data_i, first_q};
  assign squeezed_ready_o = digest_ready_i && upper_q;
  assign digest_o         = squeezed_i[upper_q];

  always_ff @(posedge clk_i) begin
    if (load_valid_i) {loaded_q, first_q} <= {!loaded_q, load_data_i};
    if (squeezed_valid_i && digest_ready_i) upper_q <= !upper_q;
    if (clear_i || release_i) upper_q <= 1'b0;
    if (clear_i) {loaded_q, first_q} <= '0;
  end

endmodule
