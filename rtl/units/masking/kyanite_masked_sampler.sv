// The sampler of secrets: it writes polynomials as two shares that add up mod q, at a word a cycle.
//
//   SAMPLE CBD2, CBD3      binomial noise, from the masked sponge
//   SAMPLE GAMMA, BOUNDED  ML-DSA's mask y, and its s1 and s2
//   UNPACK ETA2, ETA4      s1 or s2, from the Boolean shares of its bytes
//   UNPACK DECOMPRESS1     a message, from its Boolean shares
//   the same with `zero`   a fresh sharing of zero, from no bytes
//   UNPACK PLAIN12         one arithmetic share and then the other, each into its own memory
//   UNPACK with `reseed`   no polynomial: the bytes seed the mask generator
//
// No other job starts until the generator is seeded.
module kyanite_masked_sampler
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_masking_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic                                      clk_i,
  input  logic                                      clear_i,
  input  logic                                      push_i,
  input  job_t                                      job_i,
  output logic                                      retire_o,
  input  logic [15:0]                               counter_i,
  input  logic [1:0][uniform_random_bits(KemQ)-1:0] random_i,

  output logic                                      launch_o,
  input  logic                                      launch_ready_i,
  output logic [15:0]                               nonce_o,
  output logic [1:0]                                nonce_bytes_o,
  output logic [2:0]                                blocks_o,
  input  logic                                      squeeze_valid_i,
  output logic                                      squeeze_ready_o,
  input  beat_t [1:0]                               squeeze_shares_i,
  output logic                                      release_o,

  input  logic                                      load_valid_i,
  output logic                                      load_ready_o,
  input  beat_t                                     load_data_i,
  input  logic                                      load_last_i,
  output logic                                      seed_valid_o,
  input  logic                                      seeded_i,

  output row_req_t                                  fill_o,
  output logic [1:0]                                fill_shares_o,
  output word_t [1:0][Cfg.lanes-1:0]                fill_data_o,
  input  logic                                      fill_grant_i
);

  queue_pos_t tail, next_q, launch_position;
  job_t next_job, launch_job;
  unpack_t next_fields;
  decoding_t next_format;

  kyanite_queue #(.Readers(2)) u_queue (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .tail_o    (tail),
    .position_i({launch_position, next_q}),
    .job_o     ({launch_job, next_job})
  );

  kyanite_sample_launcher #(.Replays(1'b0)) u_launcher (
    .clk_i,
    .clear_i,
    .tail_i           (tail),
    .position_o       (launch_position),
    .job_i            (launch_job),
    .counter_i        (Cfg.dsa ? counter_i : '0),
    .replay_i         (1'b0),
    .replay_position_i('0),
    .launch_o,
    .ready_i          (launch_ready_i),
    .nonce_o,
    .nonce_bytes_o,
    .blocks_o
  );

  assign next_fields = next_job.payload;
  assign next_format = decoding(next_fields.format);

  logic active_q, from_sponge_q, from_load_q, from_zeros_q, reseeds_q, plain_q, second_share_q;
  logic dsa_q, bounded_q, pairs_q;
  logic [4:0] tile_q, width_q;
  logic [7:0] words_q;  // taken so far, of each share
  logic start, next_samples, next_reseeds, loaded_valid, loaded_ready, pair_valid, pair_ready, lone_valid_q;
  logic word_valid, takes, last_word, advance, next_dsa, enough, source_ends;
  logic [1:0] word_ready, chunk_valid;
  beat_t loaded;
  beat_t [1:0] pair, lone_q;

  assign next_samples    = next_job.opcode == OP_SAMPLE;
  assign next_reseeds    = !next_samples && next_fields.reseed;
  assign next_dsa        = Cfg.dsa && decodes_dsa(next_format.kind);
  assign start           = !active_q && next_q != tail && (seeded_i || next_reseeds);
  assign seed_valid_o    = load_valid_i && reseeds_q;
  assign loaded_ready    = pairs_q ? pair_ready : word_ready[0] || !lone_valid_q;
  assign squeeze_ready_o = from_sponge_q && word_ready[0];
  assign word_valid      = (from_sponge_q && squeeze_valid_i) || pair_valid || lone_valid_q || from_zeros_q;
  assign takes           = plain_q ? loaded_valid && loaded_ready : word_valid && word_ready[0];
  assign last_word       = words_q == {width_q - 1'b1, 3'd7};
  assign source_ends     = bounded_q ? enough : takes && last_word;

  logic skid_ready;
  assign load_ready_o = from_load_q && skid_ready;

  kyanite_skid #(.Width($bits(beat_t))) u_skid (
    .clk_i,
    .clear_i(!active_q),
    .valid_i(load_valid_i && !reseeds_q),
    .ready_o(skid_ready),
    .data_i (load_data_i),
    .valid_o(loaded_valid),
    .ready_i(loaded_ready),
    .data_o (loaded)
  );

  kyanite_share_pairer u_pairer (
    .clk_i,
    .clear_i (!active_q),
    .valid_i (loaded_valid && pairs_q),
    .ready_o (pair_ready),
    .data_i  (loaded),
    .valid_o (pair_valid),
    .ready_i (word_ready[0]),
    .shares_o(pair)
  );

  localparam int unsigned Granule = Cfg.dsa ? 1 : 2;

  word_t [1:0] chunks, chunks_q, noise, coefficient;
  logic [4:0] size;

  assign size = dsa_q ? width_q : width_q << 1;

  for (genvar s = 0; s < 2; s++) begin : gen_share
    always_ff @(posedge clk_i) begin
      if (loaded_ready) lone_q[s] <= plain_q && loaded_valid && second_share_q == 1'(s) ? loaded : '0;
    end

    kyanite_gearbox_in #(.WordBits($bits(beat_t)), .ChunkBits(24), .Granule(Granule)) u_gearbox (
      .clk_i,
      .clear_i      (!active_q),
      .size_i       (size[4:Granule-1]),
      .word_valid_i (word_valid),
      .word_ready_o (word_ready[s]),
      .word_i       (from_sponge_q ? squeeze_shares_i[s] : pair[s] | lone_q[s]),
      .chunk_valid_o(chunk_valid[s]),
      .chunk_ready_i(advance),
      .chunk_o      (chunks[s])
    );
  end

  logic chunk_valid_q, noise_valid, coefficient_valid, word_due, last_row_q;
  logic [7:0] beat_q, row;  // ML-KEM: beat_q[7] is set during the second of two arithmetic shares

  kyanite_masked_binomial u_binomial (
    .clk_i,
    .clear_i,
    .enable_i(advance && active_q && !plain_q && !dsa_q),
    .width_i (plain_q || dsa_q ? '0 : width_q[2:0]),
    .valid_i (chunk_valid_q),
    .bits_i  ({chunks_q[1][11:0], chunks_q[0][11:0]}),
    .random_i,
    .valid_o (noise_valid),
    .words_o (noise)
  );

  if (Cfg.dsa) begin : gen_dsa
    kyanite_masked_coefficients u_coefficients (
      .clk_i,
      .clear_i,
      .start_i (start),
      .format_i(next_format),
      .enable_i(advance && active_q && dsa_q),
      .valid_i (chunk_valid_q),
      .bits_i  ({chunks_q[1][19:0], chunks_q[0][19:0]}),
      .random_i((uniform_random_bits(DsaQ) + 5)'(random_i)),
      .enough_o(enough),
      .valid_o (coefficient_valid),
      .words_o (coefficient)
    );
  end else begin : gen_no_dsa
    assign {enough, coefficient_valid, coefficient} = '0;
  end

  assign advance  = !fill_o.valid || fill_grant_i;
  assign word_due = plain_q ? chunk_valid_q : dsa_q ? coefficient_valid : noise_valid;
  assign row      = 8'({dsa_q && beat_q[7], beat_q[6:0]} / Cfg.lanes);
  assign retire_o = reseeds_q ? active_q && !from_load_q && seeded_i : fill_grant_i && last_row_q;

  always_ff @(posedge clk_i) begin
    if (loaded_ready) lone_valid_q <= plain_q && loaded_valid;
    if (takes) words_q <= last_word ? '0 : words_q + 1'b1;
    if (source_ends) {from_sponge_q, from_zeros_q, second_share_q} <= 3'b001;
    release_o <= source_ends && from_sponge_q;
    if (load_valid_i && load_last_i) from_load_q <= 1'b0;

    if (advance) begin
      chunk_valid_q <= chunk_valid[0];
      chunks_q      <= chunk_valid[0] ? chunks : '0;
      fill_o.valid  <= word_due && 32'(beat_q) % Cfg.lanes == Cfg.lanes - 1;
      if (word_due) begin
        beat_q        <= beat_q + 1'b1;
        fill_o.bank   <= bank_of(tile_q[0], row);
        fill_o.addr   <= bank_addr(Cfg.lanes, dsa_q, tile_q, row[7:1]);
        fill_shares_o <= plain_q ? 2'b01 << beat_q[7] : 2'b11;
        last_row_q    <= beat_q == {plain_q || dsa_q, 7'h7F};
        for (int s = 0; s < 2; s++) begin
          fill_data_o[s] <= $bits(fill_data_o[s])'(
              {plain_q ? chunks_q[s] : dsa_q ? coefficient[s] : noise[s], fill_data_o[s]} >> 24);
        end
      end
    end

    if (retire_o || clear_i) {active_q, from_sponge_q, from_load_q, from_zeros_q, reseeds_q} <= '0;
    if (!active_q) {second_share_q, words_q, beat_q, last_row_q, chunk_valid_q, lone_valid_q, fill_o} <= '0;
    if (start) begin
      next_q   <= next_q + 1'b1;
      active_q <= 1'b1;
      {from_sponge_q, from_zeros_q, from_load_q} <= next_samples ? 3'b100 : next_fields.zero ? 3'b010 : 3'b001;
      reseeds_q <= next_reseeds;
      plain_q   <= next_format.kind == DECODE_KEM_PLAIN;
      pairs_q   <= next_format.kind == DECODE_KEM_DECOMPRESS || next_dsa;
      dsa_q     <= next_dsa;
      bounded_q <= next_dsa && is_bounded(next_format.kind);
      width_q   <= next_format.width;
      tile_q    <= next_fields.dst;
    end
    if (clear_i) {next_q, active_q, plain_q, pairs_q, dsa_q, bounded_q, width_q, tile_q} <= '0;
    if (clear_i) {release_o, fill_shares_o, fill_data_o} <= '0;
  end

  logic unused;
  assign unused = ^{next_fields, next_format, word_ready[1], chunk_valid[1], size[0]};

endmodule
