// A sponge for messages with secrets in them, as kyanite_masked_sponge_input takes them. A hash gives
// one block, and a launch as many as it states, or with none stated as many as are read. Of each
// block it gives what SHAKE256's would hold.
module kyanite_masked_sponge
  import kyanite_isa_pkg::*;
  import kyanite_keccak_pkg::*;
  import kyanite_masking_pkg::*;
(
  input  logic                       clk_i,
  input  logic                       clear_i,
  input  logic [25*KeccakSlices-1:0] random_i,

  input  logic                       valid_i,
  output logic                       ready_o,
  input  beat_t                      data_i,
  input  logic [2:0]                 fill_i,
  input  absorb_e                    absorb_i,
  input  function_e                  hash_i,
  output logic [1:0]                 phase_o,
  input  logic                       launch_i,
  input  logic [15:0]                nonce_i,
  input  logic [1:0]                 nonce_bytes_i,
  input  logic [2:0]                 blocks_i,

  output logic                       valid_o,
  input  logic                       ready_i,
  output beat_t [1:0]                shares_o,
  output logic                       opening_o,  // these are among the block's first 32 bytes
  input  logic                       release_i
);

  localparam int unsigned Parts = 64 / KeccakSlices;
  localparam int unsigned Lanes = MaskedWords / 2;
  localparam int unsigned BlockLanes = MaxRateBytes / 8;
  localparam logic [4:0] NoRound = '1;

  typedef logic [KeccakSlices-1:0] part_t;

  part_t [BlockLanes-1:0][Parts-1:0] block;
  part_t [Lanes-1:0][Parts-1:0] first_share;
  function_e block_hash;
  logic [4:0] block_last_lane;
  logic [2:0] block_outputs;
  logic block_valid, block_final, block_marked, absorbs_q, pass_ends;

  kyanite_masked_sponge_input u_input (
    .block_valid_o    (block_valid),
    .block_taken_i    (absorbs_q && pass_ends),
    .block_o          (block),
    .first_share_o    (first_share),
    .block_marked_o   (block_marked),
    .block_last_lane_o(block_last_lane),
    .block_final_o    (block_final),
    .block_hash_o     (block_hash),
    .block_outputs_o  (block_outputs),
    .*
  );

  // The pass that ends a permutation also begins the next, so it waits for a block or for room.
  logic [$clog2(Parts):0] phase_q;
  logic [$clog2(Parts)-1:0] part;
  logic [BlockLanes-1:0] adds_lane_q, pads_lane_q;
  logic [4:0] round_q;
  logic [2:0] outputs_q;
  logic running_q, squeezes_q, adds_secret_q, final_q, full_q, wants_block, job_ends;
  logic open_ended_q, stops;  // the output that is on offer is of such a launch

  assign part        = $bits(part)'(phase_q - 1'b1);
  assign pass_ends   = phase_q == $bits(phase_q)'(Parts);
  assign wants_block = round_q == NoRound || !final_q;
  assign stops       = release_i && open_ended_q;
  assign job_ends    = stops || (pass_ends && squeezes_q && outputs_q <= 3'd1);

  always_ff @(posedge clk_i) begin
    if (running_q) phase_q <= phase_q + 1'b1;
    else if (!wants_block) {running_q, squeezes_q} <= {2{!full_q}};
    else if (block_valid) begin
      {running_q, absorbs_q, adds_secret_q} <= {2'b11, (round_q == NoRound) != block_marked};
      {final_q, outputs_q} <= {block_final, block_outputs};
      for (int l = 0; l < BlockLanes; l++) begin
        adds_lane_q[l] <= block_last_lane >= 5'(l);
        pads_lane_q[l] <= block_final && l == rate_bytes(block_hash) / 8 - 1;
      end
    end
    if (pass_ends) begin
      running_q <= round_q != 5'd22;
      round_q   <= round_q == 5'd23 ? '0 : round_q + 1'b1;
      if (squeezes_q && outputs_q != OpenEnded) outputs_q <= outputs_q - 1'b1;
    end
    if (pass_ends || stops || clear_i) begin
      {phase_q, absorbs_q, squeezes_q, adds_secret_q, adds_lane_q, pads_lane_q} <= '0;
    end
    if (job_ends || clear_i) {running_q, final_q, outputs_q, round_q} <= {5'b0, NoRound};
  end

  part_t [1:0][24:0] added, state;

  always_comb begin
    added = '0;
    for (int l = 0; l < BlockLanes; l++) begin
      if (adds_lane_q[l]) added[0][l] = block[l][part];
      added[0][l][KeccakSlices-1] ^= pads_lane_q[l] && pass_ends;
    end
    for (int l = 0; l < Lanes; l++) if (adds_secret_q) added[1][l] = first_share[l][part];
  end

  kyanite_masked_keccak u_keccak (
    .clk_i,
    .clear_i,
    .enable_i(running_q),
    .zero_i  (job_ends),
    .phase_i (phase_q),
    .round_i (round_q),
    .random_i,
    .added_i (added),
    .part_o  (state)
  );

  logic [5:0] word_q;
  logic pop;

  assign pop = full_q && (!valid_o || ready_i);

  for (genvar s = 0; s < 2; s++) begin : gen_share
    part_t [Lanes-1:0][Parts-1:0] buffer_q;
    beat_t [2*Lanes-1:0] words;

    assign words = buffer_q;

    always_ff @(posedge clk_i) begin
      for (int l = 0; l < Lanes; l++) begin
        if (squeezes_q || clear_i) buffer_q[l] <= {state[s][l], buffer_q[l][Parts-1:1]};
      end
      if (clear_i) shares_o[s] <= '0;
      else if (pop) shares_o[s] <= words[word_q];
    end
  end

  always_ff @(posedge clk_i) begin
    if (pass_ends && squeezes_q) {full_q, open_ended_q} <= {1'b1, outputs_q == OpenEnded};
    if (!valid_o || ready_i) valid_o <= full_q;
    if (pop) begin
      word_q    <= word_q + 1'b1;
      opening_o <= word_q < 6'(ShareWords);
      if (word_q == 6'(2 * Lanes - 1)) {word_q, full_q} <= '0;
    end
    if (clear_i || release_i) {word_q, full_q, valid_o, opening_o, open_ended_q} <= '0;
  end

  logic unused;
  assign unused = ^{state[0][24:Lanes], state[1][24:Lanes]};

endmodule
