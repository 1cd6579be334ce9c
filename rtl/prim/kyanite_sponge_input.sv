// Collects one block of a sponge's input in registers, while the permutation works on the one
// before. kyanite_sponge_padder describes the beats and the launches.
module kyanite_sponge_input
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

  output logic                      block_valid_o,    // block_o is complete from the next cycle
  input  logic                      block_taken_i,
  output logic [8*MaxRateBytes-1:0] block_o,
  output logic [4:0]                block_last_lane_o,  // the lanes after it are stale
  output logic                      block_final_o,
  output function_e                 block_hash_o,
  output logic [2:0]                block_outputs_o   // blocks to squeeze; 0 is open-ended
);

  localparam int unsigned Lanes = MaxRateBytes / 8;
  localparam int unsigned LaneWords = 8 / WordBytes;

  logic [Lanes-1:0][63:0] block_q;
  logic [LaneWords-1:0][WordBytes-1:0][7:0] stage_q;
  logic [WordBytes-1:0][7:0] bytes;
  logic [5:0] target, last_word;
  logic stages, stage_valid_q, wiping_q;

  kyanite_sponge_padder #(.WordBytes(WordBytes)) u_padder (
    .write_o          (stages),
    .target_o         (target),
    .bytes_o          (bytes),
    .block_last_word_o(last_word),
    .*
  );

  assign block_o           = block_q;
  assign block_last_lane_o = 5'(last_word / LaneWords);

  // The stage holds the lane being filled, and is copied whole into the block after every beat.
  always_ff @(posedge clk_i) begin
    for (int w = 0; w < LaneWords; w++) begin
      for (int b = 0; b < WordBytes; b++) begin
        if (clear_i || (stages && w > 32'(target) % LaneWords)) begin
          stage_q[w][b] <= '0;
        end else if (stages && w == 32'(target) % LaneWords && PhaseBits'(b) >= phase_o) begin
          stage_q[w][b] <= bytes[b];
        end
      end
    end
    stage_valid_q <= stages && !clear_i;
    wiping_q      <= clear_i;
    for (int l = 0; l < Lanes; l++) begin
      if (wiping_q || (stage_valid_q && block_last_lane_o == 5'(l))) block_q[l] <= stage_q;
    end
  end

endmodule
