// The sampler for ML-KEM and ML-DSA: makes polynomials from a sponge's output (SAMPLE) or the load
// unit's (UNPACK). Every format shares one gearbox and one pipeline, at Cfg.codec_words words a cycle.
//
// Its time depends on the data only in the formats that reject candidates.
module kyanite_sampler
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
  input  logic                  push_i,
  input  job_t                  job_i,
  output logic                  retire_o,
  input  logic [15:0]           counter_i,
  output logic                  reject_o,  // a coefficient is out of range
  output to_sponge_t            sponge_o,
  input  from_sponge_t          sponge_i,
  input  logic [StreamBits-1:0] squeeze_data_i,
  input  logic                  load_valid_i,
  output logic                  load_ready_o,
  input  logic [StreamBits-1:0] load_data_i,
  input  logic                  load_last_i,
  output row_req_t              fill_o,
  output word_t [Cfg.lanes-1:0] fill_data_o,
  input  logic                  fill_grant_i
);

  localparam int unsigned Words = Cfg.codec_words;
  localparam int unsigned Items = 2 * Words;
  // Noise needs so few bits that one item can make a whole word, which doubles its pace where the
  // memory's rows are wide enough. On shares, noise has a sampler of its own.
  localparam bit Doubles = Cfg.lanes >= Items && Cfg.shares == 1;
  localparam bit Pairs = Cfg.kem && Doubles;  // of binomial coefficients, in one item
  // It can do the first two layers of a challenge's transform.
  localparam bit Begins = Cfg.dsa && Cfg.fused_passes && Cfg.arithmetic != ARITHMETIC_SHUFFLED_LANES;
  // With no odd size, the gearbox needs one step less.
  localparam int unsigned Even = 32'(Words == 1 && !(Cfg.dsa && has_odd(DsaDecodeWidths)));

  queue_pos_t tail, next_q, launch_position;
  job_t next_job, launch_job;
  logic flush_q;  // the stated blocks did not suffice, so the job begins again

  kyanite_queue #(.Readers(2)) u_queue (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .tail_o    (tail),
    .position_i({launch_position, next_q}),
    .job_o     ({launch_job, next_job})
  );

  kyanite_sample_launcher u_launcher (
    .clk_i,
    .clear_i,
    .tail_i           (tail),
    .position_o       (launch_position),
    .job_i            (launch_job),
    .counter_i,
    .replay_i         (flush_q),
    .replay_position_i(next_q - 1'b1),
    .launch_o         (sponge_o.launch),
    .ready_i          (sponge_i.launch_ready),
    .nonce_o          (sponge_o.nonce),
    .nonce_bytes_o    (sponge_o.nonce_bytes),
    .blocks_o         (sponge_o.blocks)
  );

  sample_t next_fields;
  decoding_t next_format, format_q;
  logic next_whole_words, next_pairs;

  assign next_fields      = next_job.payload;
  assign next_whole_words = scheme_is_dsa(Cfg.kem, Cfg.dsa, decodes_dsa(next_format.kind))
      && !is_bounded(next_format.kind);

  always_comb begin
    next_format = decoding(next_fields.format);
    next_pairs  = Pairs && next_format.kind == DECODE_KEM_BINOMIAL;
    if (next_pairs) begin
      next_format.width_bit = next_format.width[1] ? 1 << 12 : 1 << 8;
      next_format.width     = next_format.width << 1;
    end
  end

  logic active_q, from_sponge_q, from_load_q, whole_words_q, pairs_q, begun_q, handed_over_q;
  logic [4:0] tile_q, size_q;
  logic [9:0] count_q;  // items accepted
  logic ball, start, finish, restart, advance;
  logic source_ready, word_valid, word_ready, chunk_valid, chunk_valid_q;
  logic items_valid_q, items_ready, unreduced;
  logic writer_idle, ball_byte_ready, ball_valid, ball_ready;
  logic [StreamBits-1:0] word;
  logic [24*Words-1:0] chunk, chunk_q;
  logic [Items-1:0][11:0] items, items_q;
  logic [Items-1:0][$clog2(Items)-1:0] order, order_q;
  logic [$clog2(Items):0] accepted, accepted_q;
  logic [Words-1:0][1:0] ball_words;
  logic [Words-1:0][3:1][1:0] ball_others;
  logic [1:0] ball_quarter;

  assign ball    = Cfg.dsa && format_q.kind == DECODE_DSA_BALL;
  assign finish  = (whole_words_q ? count_q[9] : pairs_q ? count_q[7] : count_q[8]) || (ball_valid && handed_over_q);
  assign start   = next_q != tail && (!active_q || finish);
  assign restart = finish || flush_q || !active_q;
  assign advance = handed_over_q ? (ball ? ball_byte_ready : items_ready) : !items_valid_q;

  assign load_ready_o      = from_load_q && source_ready;
  assign sponge_o.ready    = from_sponge_q && source_ready;
  assign sponge_o.releases = from_sponge_q && finish;
  assign sponge_o.flush    = flush_q;

  kyanite_skid #(.Width(StreamBits)) u_skid (
    .clk_i,
    .clear_i(restart),
    .valid_i(from_sponge_q ? sponge_i.valid : load_valid_i),
    .ready_o(source_ready),
    .data_i (from_sponge_q ? squeeze_data_i : load_data_i),
    .valid_o(word_valid),
    .ready_i(word_ready),
    .data_o (word)
  );

  kyanite_gearbox_in #(.WordBits(StreamBits), .ChunkBits(24 * Words), .Granule(Words << Even)) u_gearbox (
    .clk_i,
    .clear_i      (restart),
    .size_i       (size_q[4:Even]),
    .word_valid_i (word_valid),
    .word_ready_o (word_ready),
    .word_i       (word),
    .chunk_valid_o(chunk_valid),
    .chunk_ready_i(advance),
    .chunk_o      (chunk)
  );

  kyanite_sample_split #(.Words(Words), .Kem(Cfg.kem), .Dsa(Cfg.dsa), .Pairs(Pairs)) u_split (
    .format_i     (format_q),
    .whole_words_i(whole_words_q),
    .chunk_i      (chunk_q),
    .items_o      (items),
    .order_o      (order),
    .accepted_o   (accepted),
    .unreduced_o  (unreduced)
  );

  always_ff @(posedge clk_i) begin
    if (advance) begin
      {chunk_valid_q, chunk_q} <= {chunk_valid, chunk};
      {items_valid_q, items_q, order_q, accepted_q} <= {chunk_valid_q, items, order, accepted};
      if (items_valid_q && !ball) count_q <= count_q + 10'(accepted_q);
    end
    if (active_q && writer_idle) handed_over_q <= 1'b1;
    // The load unit may already be fetching for the next job.
    if (load_valid_i && load_last_i) from_load_q <= 1'b0;
    reject_o <= chunk_valid_q && unreduced;
    flush_q  <= from_sponge_q && sponge_i.dry && !word_valid && !chunk_valid && !chunk_valid_q
        && !items_valid_q && !restart;

    if (restart) {chunk_valid_q, items_valid_q, count_q} <= '0;
    if (finish) {active_q, from_sponge_q, from_load_q, handed_over_q} <= '0;
    if (start) begin
      next_q        <= next_q + 1'b1;
      active_q      <= 1'b1;
      from_sponge_q <= next_job.opcode == OP_SAMPLE;
      from_load_q   <= next_job.opcode != OP_SAMPLE;
      format_q      <= next_format;
      tile_q        <= next_fields.dst;
      whole_words_q <= next_whole_words;
      pairs_q       <= next_pairs;
      begun_q       <= next_fields.begun;
      if (next_format.kind == DECODE_DSA_BALL) size_q <= 5'(8 / Words);
      else size_q <= next_whole_words ? next_format.width : next_format.width << 1;
    end
    if (clear_i) begin
      {next_q, active_q, from_sponge_q, from_load_q, whole_words_q, pairs_q, begun_q, handed_over_q} <= '0;
      {format_q, tile_q, size_q, chunk_q, items_q, order_q, accepted_q, reject_o, flush_q} <= '0;
    end
  end

  if (Cfg.dsa) begin : gen_ball
    kyanite_ball #(.Words(Words), .Quarters(Begins)) u_ball (
      .clk_i,
      .clear_i,
      .sweep_i,
      .start_i     (ball && active_q && writer_idle),
      .weight_i    (format_q.weight),
      .begun_i     (begun_q),
      .byte_valid_i(items_valid_q),
      .byte_ready_o(ball_byte_ready),
      .byte_i      (items_q[0][7:0]),
      .valid_o     (ball_valid),
      .ready_i     (ball_ready),
      .words_o     (ball_words),
      .others_o    (ball_others),
      .quarter_o   (ball_quarter)
    );
  end else begin : gen_no_ball
    logic unused_ball;
    assign {ball_byte_ready, ball_valid, ball_words, ball_others, ball_quarter} = '0;
    assign unused_ball = ^{sweep_i, ball_ready, begun_q};
  end

  kyanite_sample_writer #(.Cfg(Cfg), .Doubles(Doubles), .Begins(Begins)) u_writer (
    .clk_i,
    .clear_i,
    .sweep_i      (sweep_i[2:0]),
    .restart_i    (flush_q),
    .start_i      (active_q && !handed_over_q),
    .idle_o       (writer_idle),
    .format_i     (format_q),
    .tile_i       (tile_q),
    .retire_o,
    .items_valid_i(items_valid_q && handed_over_q && !ball && !finish),
    .items_ready_o(items_ready),
    .items_i      (items_q),
    .order_i      (order_q),
    .accepted_i   (accepted_q),
    .ball_valid_i (ball_valid),
    .ball_ready_o (ball_ready),
    .ball_i       (ball_words),
    .others_i     (ball_others),
    .quarter_i    (ball_quarter),
    .fill_o,
    .fill_data_o,
    .fill_grant_i
  );

  logic unused;
  assign unused = ^{next_fields, size_q[0]};

endmodule
