// Encodes a shared polynomial at a word a cycle. PACK's `index` says what becomes of the shares:
//
//   SHARING_PUBLIC    PLAIN12 of a polynomial that is no secret
//   SHARING_KEPT      PLAIN12 of each arithmetic share, or COMPRESS1 as two Boolean shares
//   SHARING_REVEALED  any format, unmasked after the rounding
//   SHARING_COMPARED  compressed, and compared with expected_i without a word or a bit unmasked
//
// The job's inputs stay steady from start_i to stop_i.
module kyanite_masked_packer
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_masking_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic                                                     clk_i,
  input  logic                                                     clear_i,
  input  logic [1:0]                                               sweep_i,
  input  logic                                                     start_i,
  input  logic                                                     stop_i,
  input  encoding_t                                                format_i,
  input  logic [4:0]                                               tile_i,
  input  sharing_e                                                 sharing_i,
  input  logic [1:0][compress_random_bits(KemQ, CompressBits)-1:0] compress_random_i,
  input  beat_t                                                    compare_random_i,

  output row_req_t                                                 drain_o,
  input  logic                                                     drain_grant_i,
  input  word_t [1:0][Cfg.lanes-1:0]                               drain_data_i,

  output logic                                                     valid_o,
  input  logic                                                     ready_i,
  output beat_t                                                    data_o,
  input  beat_t                                                    expected_i,
  output logic                                                     settled_o,
  output logic [1:0]                                               equal_o  // in every comparison so far
);

  // Stages behind words_q.
  localparam int unsigned SumStages = 2;
  localparam int unsigned CompressStages = CompressBits + fraction_bits(KemQ) + 3;
  localparam int unsigned PlainWords = 256 * 12 / $bits(beat_t);

  logic active_q, compresses_q, adds_q, compares_q, again_q, rereads_q, second_q, rest_q;
  logic advance, word_ready, sender_ready, sender_valid, chunk_valid_q;
  logic [1:0] words_valid, words_last, gearbox_ready, beats_valid;
  logic [CompressStages:0] valid_q;
  logic [6:0] sent_q;
  row_req_t [1:0] drain;
  word_t [1:0] words, words_q, addends_q, compressed, chunks_q;
  word_t revealed_q;
  beat_t [1:0] beats;
  send_e send_q;

  assign drain_o = drain[0];
  assign advance = gearbox_ready[0];

  for (genvar s = 0; s < 2; s++) begin : gen_share
    logic [1:0][11:0] fields;
    word_t chunk;

    kyanite_row_reader #(.Cfg(one_word_at_a_time(Cfg))) u_reader (
      .clk_i,
      .clear_i,
      .sweep_i,
      .start_i     (start_i || rereads_q),
      .whole_words_i(1'b0),
      .tile_i,
      .drain_o     (drain[s]),
      .drain_grant_i,
      .drain_data_i(drain_data_i[s]),
      .valid_o     (words_valid[s]),
      .ready_i     (advance),
      .words_o     (words[s]),
      .last_o      (words_last[s])
    );

    assign fields = compresses_q ? compressed[s] : s == 0 && adds_q ? revealed_q : words_q[s];

    always_comb begin
      chunk = '0;
      for (int width = 1; width <= 12; width++) begin
        if (KemEncodeWidths[width] && format_i.width_bit[width]) begin
          chunk |= word_t'(fields[0]) >> (12 - width) | word_t'(fields[1]) >> (12 - width) << width;
        end
      end
    end

    always_ff @(posedge clk_i) begin
      if (advance) begin
        words_q[s]   <= words_valid[0] ? words[s] : '0;
        addends_q[s] <= adds_q ? words_q[s] : '0;
        chunks_q[s]  <= chunk;
      end
    end

    kyanite_gearbox_out #(.WordBits($bits(beat_t)), .ChunkBits(24), .Granule(2)) u_gearbox (
      .clk_i,
      .clear_i      (!active_q),
      .size_i       (format_i.width[3:0]),
      .chunk_valid_i(chunk_valid_q),
      .chunk_ready_o(gearbox_ready[s]),
      .chunk_i      (chunks_q[s]),
      .word_valid_o (beats_valid[s]),
      .word_ready_i (word_ready),
      .word_o       (beats[s])
    );
  end

  for (genvar h = 0; h < 2; h++) begin : gen_half
    logic [1:0][CompressBits-1:0] result;
    logic [12:0] sum;

    kyanite_masked_compress #(.Modulus(KemQ), .Bits(CompressBits)) u_compress (
      .clk_i,
      .clear_i,
      .enable_i((advance && compresses_q) || clear_i),
      .shares_i({words_q[1][12*h+:12], words_q[0][12*h+:12]}),
      .half_i  (format_i.half),
      .random_i(compress_random_i[h]),
      .result_o(result)
    );

    assign {compressed[1][12*h+:12], compressed[0][12*h+:12]} = {result[1], 1'b0, result[0], 1'b0};
    assign sum = 13'(addends_q[0][12*h+:12]) + 13'(addends_q[1][12*h+:12]);

    always_ff @(posedge clk_i) if (advance) revealed_q[12*h+:12] <= 12'(sum >= 13'(KemQ) ? sum - 13'(KemQ) : sum);
  end

  logic compared, plain;

  assign plain      = format_i.kind == ENCODE_KEM_PLAIN;
  assign compared   = compares_q && !rest_q && beats_valid[0] && ready_i;
  assign word_ready = compares_q ? !rest_q && ready_i : sender_ready;
  assign valid_o    = compares_q ? !rest_q && beats_valid[0] : sender_valid;

  always_ff @(posedge clk_i) begin
    if (advance) begin
      valid_q       <= {valid_q[CompressStages-1:0], words_valid[0]};
      chunk_valid_q <= compresses_q ? valid_q[CompressStages] : adds_q ? valid_q[SumStages] : valid_q[0];
    end
    rest_q <= compared;

    // Arithmetic shares are long, so the polynomial is read once for each.
    rereads_q <= again_q && advance && words_valid[0] && words_last[0];
    if (rereads_q) again_q <= 1'b0;
    if (beats_valid[0] && word_ready) begin
      sent_q <= sent_q + 1'b1;
      if (second_q && sent_q == 7'(PlainWords - 1)) send_q <= SEND_SECOND;
    end

    if (start_i) begin
      active_q     <= 1'b1;
      compresses_q <= !plain;
      adds_q       <= plain && sharing_i == SHARING_REVEALED;
      compares_q   <= sharing_i == SHARING_COMPARED;
      {again_q, second_q} <= {2{plain && sharing_i == SHARING_KEPT}};
      send_q <= plain ? SEND_FIRST : sharing_i == SHARING_REVEALED ? SEND_JOINED : SEND_BOTH;
    end
    if (clear_i || stop_i) begin
      {active_q, compresses_q, adds_q, compares_q, again_q, second_q} <= '0;
      {valid_q, chunk_valid_q, sent_q} <= '0;
      send_q <= SEND_FIRST;
    end
  end

  kyanite_share_sender u_sender (
    .clk_i,
    .clear_i (clear_i || !active_q),
    .valid_i (beats_valid[0] && !compares_q),
    .ready_o (sender_ready),
    .shares_i(beats),
    .send_i  (send_q),
    .valid_o (sender_valid),
    .ready_i,
    .data_o
  );

  beat_t [1:0] matches_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) matches_q <= '0;
    else if (compared) matches_q <= {beats[1], ~beats[0] ^ expected_i};
  end

  kyanite_masked_all #(.Width($bits(beat_t))) u_all (
    .clk_i,
    .clear_i,
    .valid_i (rest_q),
    .bits_i  (matches_q),
    .random_i(compare_random_i),
    .settled_o,
    .all_o   (equal_o)
  );

  logic unused;
  assign unused = ^{format_i, drain[1], words_valid[1], words_last[1], gearbox_ready[1], beats_valid[1]};

endmodule
