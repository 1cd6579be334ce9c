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
  logic buffer_full_q, buffer_last_q, last_word_q;

  // What happens to the wide registers is decided a cycle ahead: each of these drives over a
  // thousand flip-flops.
  logic absorb_q, step_q, copy_q, erase_q;
  logic copying_q, absorb, copy, running, drop, last_round, settles, pop, last_output;

  kyanite_keccak_round u_round (
    .state_i(state_q),
    .round_i(round_q),
    .state_o(permuted)
  );

  assign last_round    = round_q == 5'd23;
  assign last_output   = outputs_q == 3'd1;
  assign drop          = clear_i || flush_i || (release_i && !buffer_last_q);
  assign settles       = running_q ? last_round : !block_taken_o && !copying_q;
  assign absorb        = block_valid_i && !drop && (copying_q ? last_output : settles && !squeezing_q);
  assign copy          = squeezing_q && settles && !drop && !buffer_full_q && (!buffer_last_q || release_i);
  assign pop           = buffer_full_q && (!valid_o || ready_i);
  assign dry_o         = buffer_last_q && !buffer_full_q && !valid_o;

  // Between messages the state is held at zero, so a first block is absorbed like any other. A wipe
  // copies that zero into the buffer.
  always_ff @(posedge clk_i) begin
    if (erase_q) begin
      state_q <= '0;
    end else begin
      if (step_q) state_q[RateBits-1:0] <= absorb_q ? state_q[RateBits-1:0] ^ block_i : permuted[RateBits-1:0];
      if (running_q) state_q[1599:RateBits] <= permuted[1599:RateBits];
    end
    if (copy_q) buffer_q <= state_q[RateBits-1:0];
    if (clear_i) data_o <= '0;
    else if (pop) data_o <= buffer_q[$clog2(Words)'(word_q)];
  end

  assign running = !drop && (running_q ? !last_round : block_taken_o || (copying_q && !last_output));

  always_ff @(posedge clk_i) begin
    absorb_q      <= absorb || clear_i;
    step_q        <= absorb || running;
    copy_q        <= copy || clear_i;
    erase_q       <= drop || (copy && last_output);
    block_taken_o <= absorb;
    copying_q     <= copy;
    running_q     <= running;
    round_q       <= running_q && !last_round ? round_q + 1'b1 : '0;

    if (block_taken_o) begin
      squeezing_q  <= block_final_i;
      outputs_q    <= block_outputs_i;
      state_hash_q <= block_hash_i;
    end
    if (copying_q) begin
      squeezing_q <= !last_output;
      if (outputs_q != '0) outputs_q <= outputs_q - 1'b1;
      buffer_full_q <= 1'b1;
      buffer_last_q <= last_output;
      buffer_hash_q <= state_hash_q;
    end
    if (drop) squeezing_q <= 1'b0;

    if (!valid_o || ready_i) valid_o <= buffer_full_q;
    if (pop) begin
      word_q      <= word_q + 1'b1;
      last_word_q <= ends_block(buffer_hash_q, WordBytes, word_q, 1);
      if (last_word_q) {word_q, buffer_full_q} <= '0;
    end

    if (clear_i || flush_i || release_i) {word_q, last_word_q, buffer_full_q, buffer_last_q, valid_o} <= '0;
    if (clear_i) begin
      outputs_q     <= '0;
      state_hash_q  <= FUNCTION_SHA3_256;
      buffer_hash_q <= FUNCTION_SHA3_256;
    end
  end

endmodule
