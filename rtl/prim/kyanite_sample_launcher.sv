// Runs ahead of a sampler in its queue and starts the sponge on each SAMPLE, so that the next
// polynomial's first block is ready when the current one is done.
//
// A launch states how many blocks usually suffice. If they do not, the sampler asks for a replay:
// the launcher goes back to that job and launches it again with an open-ended output.
module kyanite_sample_launcher
  import kyanite_isa_pkg::*;
#(
  parameter bit Replays = 1'b1  // without them, RejBoundedPoly's output is open-ended at once
) (
  input  logic        clk_i,
  input  logic        clear_i,
  input  queue_pos_t  tail_i,
  output queue_pos_t  position_o,
  input  job_t        job_i,
  input  logic [15:0] counter_i,
  input  logic        replay_i,
  input  queue_pos_t  replay_position_i,
  output logic        launch_o,
  input  logic        ready_i,
  output logic [15:0] nonce_o,
  output logic [1:0]  nonce_bytes_o,
  output logic [2:0]  blocks_o
);

  sample_t sample;
  decoding_t format;
  logic replaying_q;

  assign sample = job_i.payload;
  assign format = decoding(sample.format);

  always_ff @(posedge clk_i) begin
    if (ready_i) launch_o <= 1'b0;
    if (!launch_o && position_o != tail_i) begin
      position_o    <= position_o + 1'b1;
      launch_o      <= job_i.opcode == OP_SAMPLE;
      nonce_o       <= {2'b0, sample.high, 2'b0, sample.low} + (sample.add_counter ? counter_i : '0);
      nonce_bytes_o <= sample.nonce_bytes;
      blocks_o      <= replaying_q || (!Replays && is_bounded(format.kind)) ? '0 : format.blocks;
      replaying_q   <= 1'b0;
    end
    if (replay_i) {position_o, launch_o, replaying_q} <= {replay_position_i, 2'b01};
    if (clear_i) {position_o, launch_o, nonce_o, nonce_bytes_o, blocks_o, replaying_q} <= '0;
  end

  logic unused;
  assign unused = ^{sample, format};

endmodule
