// Cuts a sponge's input into blocks, and says what to write where in the block's memory. It adds
// the first byte of the padding, and the sponge the last bit.
//
// A beat carries bytes phase_o to fill_i - 1 of a word, so strings of any length can follow each
// other. A string that ends with ABSORB_SEED stays in the block, and each launch then hashes it
// with a nonce appended. A seed fills whole words and is shorter than a block.
module kyanite_sponge_padder
  import kyanite_isa_pkg::*;
  import kyanite_keccak_pkg::*;
#(
  parameter int unsigned WordBytes = 8,
  localparam int unsigned PhaseBits = $clog2(WordBytes)
) (
  input  logic                      clk_i,
  input  logic                      clear_i,
  input  logic                      flush_i,          // drops a launch, but keeps the seed

  input  logic                      valid_i,
  output logic                      ready_o,
  input  logic [WordBytes-1:0][7:0] data_i,
  input  logic [PhaseBits:0]        fill_i,
  input  absorb_e                   absorb_i,         // ABSORB_MORE on all but a string's last beat
  input  function_e                 hash_i,
  output logic [5:0]                word_o,           // where the next byte goes
  output logic [PhaseBits-1:0]      phase_o,

  input  logic                      launch_i,         // taken when ready_o is set
  input  logic [15:0]               nonce_i,
  input  logic [1:0]                nonce_bytes_i,
  input  logic [2:0]                blocks_i,

  output logic                      write_o,          // the bytes from phase_o on
  output logic [5:0]                target_o,
  output logic [WordBytes-1:0][7:0] bytes_o,

  output logic                      block_valid_o,
  input  logic                      block_taken_i,
  output logic [5:0]                block_last_word_o,  // the words after it are stale
  output logic                      block_final_o,
  output function_e                 block_hash_o,
  output logic [2:0]                block_outputs_o   // blocks to squeeze; 0 is open-ended
);

  logic [WordBytes-1:0][7:0] padding;
  logic [5:0] word_q, seed_end_q;
  logic pad_due_q, full_q;
  logic beat, launch, pad, word_done, block_done;
  logic [PhaseBits-1:0] suffix_at;
  absorb_e ending_q;

  assign ready_o       = !full_q && !pad_due_q;
  assign beat          = valid_i && ready_o;
  assign launch        = launch_i && ready_o;
  assign pad           = pad_due_q && !full_q;
  assign write_o       = beat || launch || pad;
  assign word_done     = beat && fill_i[PhaseBits];
  assign block_done    = word_done && ends_block(hash_i, WordBytes, word_q, 0);
  assign target_o      = launch_i && !pad_due_q ? seed_end_q : word_q;
  assign block_valid_o = full_q;
  assign bytes_o       = pad_due_q || launch_i ? padding : data_i;
  assign word_o        = word_q;

  // A launch finds the phase at zero, and padding starts at the phase.
  assign suffix_at = pad_due_q ? phase_o : PhaseBits'(nonce_bytes_i);
  always_comb begin
    padding = '0;
    for (int b = 0; b < 2; b++) if (!pad_due_q && nonce_bytes_i > 2'(b)) padding[b] = nonce_i[8*b+:8];
    for (int b = 0; b < WordBytes; b++) begin
      if (suffix_at == PhaseBits'(b)) padding[b] = suffix(block_hash_o, ending_q);
    end
  end

  always_ff @(posedge clk_i) begin
    if (!full_q) block_last_word_o <= target_o;
    if (block_taken_i) full_q <= 1'b0;
    if (beat) begin
      phase_o       <= fill_i[PhaseBits-1:0];
      block_hash_o  <= hash_i;
      block_final_o <= 1'b0;
      ending_q      <= absorb_i;
      pad_due_q     <= absorb_i inside {ABSORB_LAST, ABSORB_BLOCK, ABSORB_CSHAKE};
      full_q        <= block_done;
      seed_end_q    <= word_q + 1'b1;
      if (block_done || absorb_i == ABSORB_SEED) word_q <= '0;
      else if (word_done) word_q <= word_q + 1'b1;
    end
    if (pad || launch) begin
      {word_q, phase_o, pad_due_q} <= '0;
      {full_q, block_final_o}      <= '1;
      block_outputs_o              <= pad ? '0 : blocks_i;
    end
    // Zeros fill up a block that has been begun, and the message goes on.
    if (pad && ending_q == ABSORB_BLOCK) {full_q, block_final_o} <= {word_q != '0 || phase_o != '0, 1'b0};
    if (flush_i) full_q <= 1'b0;
    if (clear_i) begin
      {word_q, block_last_word_o, seed_end_q, phase_o, pad_due_q, full_q} <= '0;
      {block_final_o, block_outputs_o} <= '0;
      block_hash_o <= FUNCTION_SHA3_256;
      ending_q     <= ABSORB_NONE;
    end
  end

endmodule
