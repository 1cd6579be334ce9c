// Collects the masked sponge's input. The share that arrives first waits in a register of its own.
// The other goes with the rest of the message into the same collector as an unmasked sponge has.
//
// A message begins with the two shares of a secret, unless its first bytes are ABSORB_PUBLIC. Any
// other first share is marked ABSORB_SHARE, lies where the second will, and counts for one block
// only: the first, unless the message began in public. It must end within that block, and no two may
// meet in a word.
module kyanite_masked_sponge_input
  import kyanite_isa_pkg::*;
  import kyanite_keccak_pkg::*;
  import kyanite_masking_pkg::*;
(
  input  logic                      clk_i,
  input  logic                      clear_i,

  input  logic                      valid_i,  // only while ready_o is set
  output logic                      ready_o,
  input  beat_t                     data_i,
  input  logic [2:0]                fill_i,
  input  absorb_e                   absorb_i,
  input  function_e                 hash_i,
  output logic [1:0]                phase_o,
  input  logic                      launch_i,
  input  logic [15:0]               nonce_i,
  input  logic [1:0]                nonce_bytes_i,
  input  logic [2:0]                blocks_i,

  output logic                      block_valid_o,
  input  logic                      block_taken_i,
  output logic [8*MaxRateBytes-1:0] block_o,
  output beat_t [MaskedWords-1:0]   first_share_o,
  output logic                      block_marked_o,  // its message began with ABSORB_PUBLIC
  output logic [4:0]                block_last_lane_o,
  output logic                      block_final_o,
  output function_e                 block_hash_o,
  output logic [2:0]                block_outputs_o
);

  beat_t arriving, arriving_q;
  logic [5:0] second_word, word, word_q;
  logic [3:0] kept;
  logic past_first_q, within_q, arrives, arrived_q, begins;

  assign arrives = valid_i && (absorb_i == ABSORB_SHARE || (!past_first_q && absorb_i != ABSORB_PUBLIC));
  assign begins  = valid_i && !past_first_q && !within_q;
  assign word    = within_q ? word_q + 1'b1 : second_word;

  kyanite_sponge_input #(.WordBytes(4)) u_collector (
    .flush_i (1'b0),
    .valid_i (valid_i && !arrives),
    .word_o  (second_word),
    .blocks_i(blocks_i == '0 ? OpenEnded : blocks_i),
    .*
  );

  // Only the string's own bytes, since this share is not overwritten by what follows it.
  assign kept = arrives ? (within_q ? '1 : '1 << phase_o) & ~('1 << fill_i) : '0;
  for (genvar b = 0; b < 4; b++) begin : gen_byte
    assign arriving[8*b+:8] = kept[b] ? data_i[8*b+:8] : '0;
  end

  // A register that holds a word has a multiplexer in front, which shows that word beside the input.
  // So the second share must not reach the input of first_share_o, and arriving_q holds nothing.
  always_ff @(posedge clk_i) begin
    arrived_q  <= arrives;
    arriving_q <= clear_i ? '0 : arriving;
    for (int w = 0; w < MaskedWords; w++) begin
      if (clear_i || begins || (block_taken_i && block_marked_o)) first_share_o[w] <= '0;
      else if (arrived_q && word_q == 6'(w)) first_share_o[w] <= arriving_q;
    end

    if (valid_i) within_q <= arrives;
    if (arrives) word_q <= word;
    if (valid_i && !past_first_q) begin
      block_marked_o <= !arrives;
      past_first_q   <= !arrives || word == 6'(ShareWords - 1);
    end
    if (valid_i && absorb_i inside {ABSORB_LAST, ABSORB_SEED, ABSORB_CSHAKE}) past_first_q <= 1'b0;
    if (clear_i) {arrived_q, word_q, within_q, past_first_q, block_marked_o} <= '0;
  end

endmodule
