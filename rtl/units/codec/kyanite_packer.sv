// The packer for ML-KEM and ML-DSA: encodes or checks a polynomial at Cfg.codec_words words a cycle,
// and reads out the hints. Every format shares one pipeline and one gearbox.
//
// A check always runs to its end, so its time does not show which coefficient failed.
module kyanite_packer
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_units_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned StreamBits = 8 * Cfg.bus_bytes
) (
  input  logic                  clk_i,
  input  logic                  clear_i,
  input  logic [7:0]            sweep_i,
  input  pack_job_t             job_i,
  input  hint_byte_t            hint_i,
  output logic                  checked_o,  // a format that gives no bytes has ended
  output logic                  reject_o,
  output row_req_t              drain_o,
  input  logic                  drain_grant_i,
  input  word_t [Cfg.lanes-1:0] drain_data_i,
  output logic                  valid_o,
  input  logic                  ready_i,
  output logic [StreamBits-1:0] data_o
);

  localparam int unsigned Words = Cfg.codec_words;
  // With no odd size, the gearbox needs one step less.
  localparam int unsigned Even = 32'(Words == 1 && !(Cfg.dsa && has_odd(DsaEncodeWidths)));
  // Where a row lasts several beats, a few more outlast a pass that takes both banks.
  localparam int unsigned AheadBits = Cfg.lanes > Words ? 4 : 2;
  localparam bit Encoder = Cfg.hints && makes_hint(ENCODE_DSA_HINT_MAKE);

  encoding_t format;
  logic dsa, uses_hints, makes_hints, advance, words_valid, words_last, gearbox_ready;
  logic hints_valid, encoder_ready, encoder_done, encoder_reject, decoder_reject;
  logic [Words-1:0] hints, hints_q, out_of_bounds, parities, parities_q;
  logic [7:0] hint_byte;
  word_t [Words-1:0] words, words_q;
  logic [3:0] valid_q, last_q;  // for words_q, the two stages of rounding, and chunk_q

  assign format      = job_i.format;
  assign dsa         = scheme_is_dsa(Cfg.kem, Cfg.dsa, encodes_dsa(format.kind));
  assign uses_hints  = Cfg.hints && format.kind == ENCODE_DSA_USE_HINT;
  assign makes_hints = Encoder && (format.kind == ENCODE_DSA_HINT_BASE || makes_hint(format.kind));
  assign advance     = gearbox_ready && encoder_ready;

  logic [4:0] tile;
  logic reads, words_ready, empties;

  assign words_ready = advance && (!uses_hints || hints_valid);

  // A polynomial's bytes fill whole words. So the next one of the same format can follow it through
  // the pipeline, and wait at its end for the store unit.
  if (Cfg.chained_packs) begin : gen_chained
    logic read_q, chained_q, chains;

    assign chains  = job_i.follows && read_q && !chained_q && !job_i.stop;
    assign reads   = chains || (job_i.start && !job_i.read_hints && !chained_q);
    assign empties = job_i.stop && !chained_q;

    always_ff @(posedge clk_i) begin
      if (words_valid && words_ready && words_last) read_q <= 1'b1;
      if (job_i.start) chained_q <= 1'b0;
      if (reads) {read_q, chained_q, tile} <= {1'b0, chains, chains ? job_i.next_tile : job_i.tile};
      if (clear_i) {read_q, chained_q, tile} <= '0;
    end
  end else begin : gen_unchained
    logic unused_next;
    assign {reads, empties, tile} = {job_i.start && !job_i.read_hints, job_i.stop, job_i.tile};
    assign unused_next = ^{job_i.follows, job_i.next_tile};
  end

  kyanite_row_reader #(.Cfg(Cfg), .AheadBits(AheadBits)) u_reader (
    .clk_i,
    .clear_i,
    .sweep_i      (sweep_i[AheadBits-1:0]),
    .start_i      (reads),
    .whole_words_i(dsa),
    .tile_i       (tile),
    .drain_o,
    .drain_grant_i,
    .drain_data_i,
    .valid_o      (words_valid),
    .ready_i      (words_ready),
    .words_o      (words),
    .last_o       (words_last)
  );

  logic [2*Words-1:0][11:0] kem_fields;
  logic [Words-1:0][19:0] dsa_fields;

  for (genvar i = 0; i < 2 * Words; i++) begin : gen_compress
    kyanite_compress u_compress (
      .clk_i,
      .clear_i,
      .enable_i(advance),
      .plain_i (format.kind == ENCODE_KEM_PLAIN),
      .half_i  (format.half),
      .x_i     (words_q[i/2][12*(i%2)+:12]),
      .y_o     (kem_fields[i])
    );
  end

  for (genvar w = 0; w < Words; w++) begin : gen_round
    kyanite_round u_round (
      .clk_i,
      .clear_i,
      .enable_i(advance),
      .format_i(format),
      .x_i     (words_q[w][22:0]),
      .hint_i  (hints_q[w]),
      .field_o (dsa_fields[w]),
      .reject_o(out_of_bounds[w])
    );
    assign parities[w] = dsa_fields[w][0];
  end

  typedef logic [24*Words-1:0] chunk_t;

  chunk_t chunk, chunk_q;
  logic [4:0] size_q;

  always_comb begin
    chunk = job_i.read_hints ? chunk_t'(hint_byte) : '0;
    for (int width = 1; width <= 20; width++) begin
      if (Cfg.kem && KemEncodeWidths[width] && !dsa && format.width_bit[width]) begin
        for (int i = 0; i < 2 * Words; i++) chunk |= chunk_t'(12'(kem_fields[i] >> 12 - width)) << i * width;
      end
      if (DsaEncodeWidths[width] && dsa && format.width_bit[width]) begin
        for (int w = 0; w < Words; w++) chunk |= chunk_t'(20'(dsa_fields[w] & ~('1 << width))) << w * width;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (advance) begin
      valid_q <= {valid_q[2] || job_i.read_hints, valid_q[1:0], words_valid && (!uses_hints || hints_valid)};
      last_q  <= {last_q[2:0], words_last};
      {words_q, hints_q, chunk_q, parities_q} <= {words, hints, chunk, parities};
    end
    size_q    <= job_i.read_hints ? 5'(8 / Words) : dsa ? format.width : format.width << 1;
    checked_o <= makes_hints ? encoder_done : valid_q[2] && last_q[2];
    reject_o  <= (Cfg.dsa && valid_q[2] && out_of_bounds != '0) || encoder_reject || decoder_reject;
    if (clear_i || empties) valid_q <= '0;
    if (clear_i) {last_q, words_q, hints_q, chunk_q, parities_q, size_q, checked_o, reject_o} <= '0;
  end

  logic [StreamBits-1:0] word;
  logic word_valid, word_ready;

  kyanite_gearbox_out #(.WordBits(StreamBits), .ChunkBits(24 * Words), .Granule(Words << Even)) u_gearbox (
    .clk_i,
    .clear_i      (clear_i || empties),
    .size_i       (size_q[4:Even]),
    .chunk_valid_i(valid_q[3]),
    .chunk_ready_o(gearbox_ready),
    .chunk_i      (chunk_q),
    .word_valid_o (word_valid),
    .word_ready_i (word_ready),
    .word_o       (word)
  );

  kyanite_skid #(.Width(StreamBits)) u_skid (
    .clk_i,
    .clear_i(clear_i || empties),
    .valid_i(word_valid),
    .ready_o(word_ready),
    .data_i (word),
    .valid_o,
    .ready_i,
    .data_o
  );

  if (Encoder) begin : gen_encoder
    kyanite_hint_encoder #(.Words(Words)) u_encoder (
      .clk_i,
      .clear_i,
      .sweep_i,
      .start_i     (job_i.start),
      .second_i    (makes_hint(format.kind)),
      .reading_i   (job_i.read_hints),
      .index_i     (job_i.index),
      .limit_i     (hint_i.limit),
      .valid_i     (makes_hints && valid_q[3]),
      .ready_o     (encoder_ready),
      .parity_i    (parities_q),
      .done_o      (encoder_done),
      .reject_o    (encoder_reject),
      .byte_taken_i(advance),
      .byte_o      (hint_byte)
    );
  end else begin : gen_no_encoder
    logic unused_encoder;
    assign {encoder_done, encoder_reject, hint_byte} = '0;
    assign encoder_ready  = 1'b1;
    assign unused_encoder = ^{sweep_i, parities_q};
  end

  if (Cfg.hints) begin : gen_hints
    kyanite_hint_decoder #(.Words(Words)) u_decoder (
      .clk_i,
      .clear_i,
      .limit_i     (hint_i.limit),
      .byte_valid_i(hint_i.valid),
      .byte_index_i(hint_i.index),
      .byte_i      (hint_i.value),
      .start_i     (job_i.start && uses_hints),
      .index_i     (job_i.index),
      .valid_o     (hints_valid),
      .ready_i     (advance && words_valid),
      .hints_o     (hints),
      .reject_o    (decoder_reject)
    );
  end else begin : gen_no_hints
    logic unused_hints;
    assign {decoder_reject, hints_valid, hints} = '0;
    assign unused_hints = ^{job_i.index, hint_i};
  end

  logic unused;
  assign unused = ^{last_q[3], size_q[0]};

endmodule
