// Reads a polynomial of ML-DSA at a coefficient a cycle. PACK's `sharing` says what becomes of it:
//
//   a norm, SHARING_COMPARED     its outcome joins the shared verdict
//   a norm, SHARING_REVEALED     the same, and then that verdict alone is unmasked
//   HIGH, SHARING_REVEALED       only HighBits are unmasked
//   ETA2 or ETA4, SHARING_KEPT   its bytes, as two Boolean shares
//   else, SHARING_REVEALED       it is unmasked, and goes on to an ordinary packer
//   SHARING_PUBLIC               it is no secret, and goes there too
//
// No job's time depends on the polynomial. Its inputs stay steady from start_i to stop_i.
module kyanite_masked_dsa_packer
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_masking_pkg::*;
  import kyanite_masked_dsa_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic                                      clk_i,
  input  logic                                      clear_i,
  input  logic [1:0]                                sweep_i,
  input  logic                                      start_i,
  input  logic                                      stop_i,
  input  encoding_t                                 format_i,
  input  logic [4:0]                                tile_i,
  input  sharing_e                                  sharing_i,
  input  logic [RoundRandomBits+HighRandomBits+1:0] random_i,

  output row_req_t                                  drain_o,
  input  logic                                      drain_grant_i,
  input  word_t [1:0][Cfg.lanes-1:0]                drain_data_i,

  output logic                                      passes_on_o,  // this job is the ordinary packer's
  input  logic                                      word_wanted_i,
  output logic                                      word_grant_o,
  output word_t                                     word_o,       // a cycle later

  output logic                                      checked_o,
  output logic                                      reject_o,
  output logic                                      valid_o,
  input  logic                                      ready_i,
  output beat_t                                     data_o
);

  localparam int unsigned Stages = RoundCycles + HighCycles;

  logic is_norm, is_high;
  logic rounds_q, tests_q, decides_q, keeps_q, advance, sender_ready, field_valid_q;
  logic [1:0] passes_q, highs_q, words_valid, words_last, gearbox_ready, beats_valid, in_interval, carry;
  logic [Stages:0] valid_q;
  logic [7:0] tested_q;
  row_req_t [1:0] drain;
  logic [1:0][22:0] shares, shares_q;
  logic [1:0][3:0] top;
  whole_t [1:0] wholes, high, fields_q;
  beat_t [1:0] beats;

  assign is_norm      = format_i.kind inside {ENCODE_DSA_NORM, ENCODE_DSA_LOW_NORM};
  assign is_high      = format_i.kind == ENCODE_DSA_HIGH;
  assign passes_on_o  = sharing_i == SHARING_PUBLIC || (sharing_i == SHARING_REVEALED && !is_norm && !is_high);
  assign word_grant_o = passes_q[0] && valid_q[2] && word_wanted_i;
  assign advance      = passes_q[0] ? !valid_q[2] || word_wanted_i : gearbox_ready[0];
  assign drain_o      = drain[0];

  for (genvar s = 0; s < 2; s++) begin : gen_share
    word_t word;

    kyanite_row_reader #(.Cfg(one_word_at_a_time(Cfg))) u_reader (
      .clk_i,
      .clear_i,
      .sweep_i,
      .start_i,
      .whole_words_i(1'b1),
      .tile_i,
      .drain_o      (drain[s]),
      .drain_grant_i,
      .drain_data_i (drain_data_i[s]),
      .valid_o      (words_valid[s]),
      .ready_i      (advance),
      .words_o      (word),
      .last_o       (words_last[s])
    );

    assign shares[s] = word[22:0];

    // The offset leaves x - eta - 1 in the top bits, whose complement is the field.
    always_ff @(posedge clk_i) begin
      if (advance) begin
        shares_q[s] <= words_valid[0] && rounds_q ? shares[s] : '0;
        fields_q[s] <= keeps_q ? whole_t'(4'(top[s] ^ {4{s == 0}})) : s == 0 ? high[format_i.gamma2] : '0;
      end
      if (clear_i) {shares_q[s], fields_q[s]} <= '0;
    end

    kyanite_gearbox_out #(.WordBits($bits(beat_t)), .ChunkBits(WholeBits), .Granule(1)) u_gearbox (
      .clk_i,
      .clear_i      (!rounds_q),
      .size_i       (format_i.width[2:0]),
      .chunk_valid_i(field_valid_q),
      .chunk_ready_o(gearbox_ready[s]),
      .chunk_i      (fields_q[s]),
      .word_valid_o (beats_valid[s]),
      .word_ready_i (sender_ready),
      .word_o       (beats[s])
    );

    logic unused;
    assign unused = word[23];
  end

  word_t joined;

  kyanite_share_joiner u_joiner (
    .clk_i,
    .clear_i,
    .enable_i(advance),
    .takes_i (words_valid[0] ? passes_q : '0),
    .shares_i(shares),
    .word_o  (joined)
  );

  kyanite_masked_round u_round (
    .clk_i,
    .clear_i,
    .enable_i  ((advance && rounds_q) || clear_i),
    .rounding_i(format_i.rounding),
    .shares_i  (shares_q),
    .random_i  (random_i[RoundRandomBits-1:0]),
    .within_o  (in_interval),
    .top_o     (top),
    .wholes_o  (wholes),
    .carry_o   (carry)
  );

  for (genvar g = 0; g < 2; g++) begin : gen_gamma2
    localparam int unsigned Steps = (DsaQ - 1) / (2 * Gamma2[g]);

    kyanite_masked_high_bits #(.Steps(Steps)) u_high (
      .clk_i,
      .clear_i,
      .enable_i((advance && highs_q[g]) || clear_i),
      .wholes_i(wholes),
      .carry_i (carry),
      .random_i(random_i[RoundRandomBits+:uniform_random_bits(Steps)]),
      .high_o  (high[g])
    );
  end

  logic tested, all_tested_q, decided;

  assign tested    = tests_q && valid_q[RoundCycles];
  assign checked_o = decides_q ? decided : all_tested_q;

  // LOW_NORM's interval is that of the coefficients that fail.
  kyanite_masked_verdict u_verdict (
    .clk_i,
    .clear_i,
    .valid_i (tested),
    .passed_i(in_interval ^ {1'b0, format_i.kind == ENCODE_DSA_LOW_NORM}),
    .unmask_i(all_tested_q && decides_q),
    .random_i(random_i[RoundRandomBits+HighRandomBits+:2]),
    .done_o  (decided),
    .failed_o(reject_o)
  );

  kyanite_share_sender u_sender (
    .clk_i,
    .clear_i (clear_i || !rounds_q),
    .valid_i (beats_valid[0]),
    .ready_o (sender_ready),
    .shares_i(beats),
    .send_i  (keeps_q ? SEND_BOTH : SEND_FIRST),
    .valid_o,
    .ready_i,
    .data_o
  );

  always_ff @(posedge clk_i) begin
    if (advance) begin
      valid_q       <= {valid_q[Stages-1:0], words_valid[0]};
      field_valid_q <= keeps_q ? valid_q[RoundCycles] : highs_q != '0 && valid_q[Stages];
    end
    if (word_grant_o) word_o <= joined;
    if (tested) tested_q <= tested_q + 1'b1;
    all_tested_q <= tested && tested_q == '1;

    if (start_i) begin
      rounds_q  <= !passes_on_o;
      passes_q  <= passes_on_o ? {sharing_i == SHARING_REVEALED, 1'b1} : '0;
      highs_q   <= is_high && sharing_i == SHARING_REVEALED ? 2'b01 << format_i.gamma2 : '0;
      keeps_q   <= sharing_i == SHARING_KEPT;
      tests_q   <= is_norm && !passes_on_o;
      decides_q <= is_norm && sharing_i == SHARING_REVEALED;
    end
    if (clear_i || stop_i) {rounds_q, passes_q, highs_q, keeps_q, tests_q, decides_q, valid_q, field_valid_q} <= '0;
    if (clear_i) {word_o, tested_q, all_tested_q} <= '0;
  end

  logic unused;
  assign unused = ^{format_i, drain[1], words_valid[1], words_last, gearbox_ready[1], beats_valid[1]};

endmodule
