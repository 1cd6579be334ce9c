// A Keccak sponge at one round a cycle, with a buffer on its output. Hash jobs pass through in
// order, and up to three overlap: one is collected, one permuted, and one read.
//
// A job that states how many blocks it needs gives up the state once the last is in the buffer. An
// open-ended one keeps squeezing. Either way its reader ends it with release_i.
module kyanite_sponge
  import kyanite_isa_pkg::*;
  import kyanite_keccak_pkg::*;
#(
  parameter int unsigned WordBytes = 8
) (
  input  logic                      clk_i,
  input  logic                      clear_i,
  input  logic                      flush_i,    // drops every job

  input  logic                      block_valid_i,
  output logic                      block_taken_o,
  input  logic [8*MaxRateBytes-1:0] block_i,
  input  logic                      block_final_i,
  input  function_e                 block_hash_i,
  input  logic [2:0]                block_outputs_i,

  output logic                      valid_o,
  input  logic                      ready_i,
  output logic [8*WordBytes-1:0]    data_o,
  output logic                      dry_o,      // the job's stated blocks have all been read
  input  logic                      release_i
);

  localparam int unsigned Words = MaxRateBytes / WordBytes;
  localparam int unsigned RateBits = 8 * MaxRateBytes;

  logic [1599:0] state_q, permuted;
  logic [4:0] round_q;
  logic running_q;    // rounds are being applied
  logic squeezing_q;  // the state holds output that its job may still want
  logic [2:0] outputs_q;
  function_e state_hash_q, buffer_hash_q;

  logic [Words-1:0][8*WordBytes-1:0] buffer_q;
  logic [5:0] word_q;
  logic buffer_full_q, buffer_last_q;
  logic copy, pop, last_output;

  kyanite_keccak_round u_round (
    .state_i(state_q),
    .round_i(round_q),
    .state_o(permuted)
  );

  assign block_taken_o = block_valid_i && !running_q && !squeezing_q;
  assign copy          = squeezing_q && !running_q && !buffer_full_q && !buffer_last_q;
  assign last_output   = outputs_q == 3'd1;
  assign pop           = buffer_full_q && (!valid_o || ready_i);
  assign dry_o         = buffer_last_q && !buffer_full_q && !valid_o;

  // Between messages the state is held at zero, so a first block is absorbed like any other.
  always_ff @(posedge clk_i) begin
    if (clear_i || flush_i || (copy && last_output) || (release_i && !buffer_last_q)) begin
      state_q <= '0;
    end else if (running_q) begin
      state_q <= permuted;
    end else if (block_taken_o) begin
      state_q[RateBits-1:0] <= state_q[RateBits-1:0] ^ block_i;
    end

    if (clear_i) buffer_q <= '0;
    else if (copy) buffer_q <= state_q[RateBits-1:0];

    if (clear_i) data_o <= '0;
    else if (pop) data_o <= buffer_q[$clog2(Words)'(word_q)];
  end

  always_ff @(posedge clk_i) begin
    if (running_q) begin
      round_q   <= round_q == 5'd23 ? '0 : round_q + 1'b1;
      running_q <= round_q != 5'd23;
    end
    if (block_taken_o) begin
      running_q    <= 1'b1;
      squeezing_q  <= block_final_i;
      outputs_q    <= block_outputs_i;
      state_hash_q <= block_hash_i;
    end
    if (copy) begin
      {running_q, squeezing_q} <= {2{!last_output}};
      if (outputs_q != '0) outputs_q <= outputs_q - 1'b1;
      buffer_full_q <= 1'b1;
      buffer_last_q <= last_output;
      buffer_hash_q <= state_hash_q;
    end

    if (!valid_o || ready_i) valid_o <= buffer_full_q;
    if (pop) begin
      word_q <= word_q + 1'b1;
      if (ends_block(buffer_hash_q, WordBytes, word_q)) {word_q, buffer_full_q} <= '0;
    end

    if (clear_i || flush_i || release_i) {word_q, buffer_full_q, buffer_last_q, valid_o} <= '0;
    if (clear_i || flush_i || (release_i && !buffer_last_q)) {round_q, running_q, squeezing_q} <= '0;
    if (clear_i) begin
      outputs_q     <= '0;
      state_hash_q  <= FUNCTION_SHA3_256;
      buffer_hash_q <= FUNCTION_SHA3_256;
    end
  end

endmodule
