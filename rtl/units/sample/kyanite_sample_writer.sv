// The back half of a sampler: closes up accepted items, maps them to coefficients, and writes them
// to the shared memory a row at a time, in ascending order. It holds its own copy of the job, so
// that the front half can start on the next.
module kyanite_sample_writer
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  parameter bit Doubles = 1'b0,  // an item of noise makes a whole word
  parameter bit Begins = 1'b0,   // a challenge may go through two layers of its transform
  localparam int unsigned Words = Cfg.codec_words,
  localparam int unsigned Items = 2 * Words
) (
  input  logic                    clk_i,
  input  logic                    clear_i,
  input  logic [2:0]              sweep_i,
  input  logic                    restart_i,  // the job begins again
  input  logic                    start_i,    // taken when idle_o is set
  output logic                    idle_o,
  input  decoding_t               format_i,
  input  logic [4:0]              tile_i,
  output logic                    retire_o,

  input  logic                    items_valid_i,
  output logic                    items_ready_o,
  input  logic [Items-1:0][11:0]  items_i,
  input  logic [Items-1:0][$clog2(Items)-1:0] order_i,
  input  logic [$clog2(Items):0]  accepted_i,

  input  logic                    ball_valid_i,
  output logic                    ball_ready_o,
  input  logic [Words-1:0][1:0]   ball_i,
  input  logic [Words-1:0][3:1][1:0] others_i,
  input  logic [1:0]              quarter_i,

  output row_req_t                fill_o,
  output word_t [Cfg.lanes-1:0]   fill_data_o,
  input  logic                    fill_grant_i
);

  function automatic config_t as_written();
    config_t wide = Cfg;
    wide.codec_words = Words << Doubles;
    return wide;
  endfunction

  decoding_t format_q;
  logic [4:0] tile_q;
  logic active_q, second_half_q, mapped_q;
  logic dsa, bounded, advance, group_valid, written_valid, last, row_taken, ends;
  row_req_t row;
  word_t [Cfg.lanes-1:0] row_data;
  logic [Items-1:0][11:0] group;
  word_t [Words-1:0] words;
  word_t [(Words<<Doubles)-1:0] written;

  assign dsa          = scheme_is_dsa(Cfg.kem, Cfg.dsa, decodes_dsa(format_q.kind));
  assign bounded      = Cfg.dsa && is_bounded(format_q.kind);
  assign idle_o       = !active_q;
  assign ball_ready_o = advance;

  // Unless noise is doubled, a group of half-bytes makes two beats of words.
  kyanite_compactor #(.Items(Items)) u_compactor (
    .clk_i,
    .clear_i(restart_i || !active_q),
    .valid_i(items_valid_i),
    .ready_o(items_ready_o),
    .items_i,
    .order_i,
    .accepted_i,
    .valid_o(group_valid),
    .ready_i(advance && (Doubles || !bounded || second_half_q)),
    .items_o(group)
  );

  for (genvar w = 0; w < Words; w++) begin : gen_word
    decoding_t format;

    if (Begins) begin : gen_layers
      logic [22:0] sum;
      logic nonzero;

      kyanite_ball_layers u_layers (
        .clk_i,
        .clear_i,
        .enable_i (advance),
        .quarter_i,
        .cells_i  (others_i[w]),
        .nonzero_o(nonzero),
        .sum_o    (sum)
      );

      // With a `value` of zero for the ball's 2, the map always subtracts from `value_plus_q`.
      always_comb begin
        format = format_q;
        if (nonzero) {format.value[1], format.value_plus_q} = {1'b0, sum};
      end
    end else begin : gen_no_layers
      logic unused_others;
      assign {format, unused_others} = {format_q, ^{others_i[w], quarter_i}};
    end

    kyanite_sample_map #(.Kem(Cfg.kem), .Dsa(Cfg.dsa), .Noise(!Doubles)) u_map (
      .clk_i,
      .clear_i,
      .enable_i(advance),
      .format_i(format),
      .items_i (group[2*w+:2]),
      .nibble_i(second_half_q ? group[Words+w][11:8] : group[w][11:8]),
      .ball_i  (ball_i[w]),
      .word_o  (words[w])
    );
  end

  if (Doubles) begin : gen_doubled
    word_t [Items-1:0] noise;
    word_t [Words-1:0] earlier_q;  // any other format takes two beats for as many words
    logic noise_q, earlier_valid_q;

    for (genvar i = 0; i < Items; i++) begin : gen_item
      kyanite_noise_map u_map (
        .clk_i,
        .clear_i,
        .enable_i(advance),
        .dsa_i   (dsa),
        .larger_i(dsa ? format_q.value[2] : format_q.width[2]),
        .item_i  (group[i]),
        .word_o  (noise[i])
      );
    end

    assign written       = noise_q ? noise : {words, earlier_q};
    assign written_valid = mapped_q && (noise_q || earlier_valid_q);

    always_ff @(posedge clk_i) begin
      noise_q <= bounded || (Cfg.kem && format_q.kind == DECODE_KEM_BINOMIAL);
      if (advance && mapped_q) {earlier_valid_q, earlier_q} <= {!earlier_valid_q, words};
      if (clear_i || restart_i || !active_q) earlier_valid_q <= 1'b0;
      if (clear_i) earlier_q <= '0;
    end
  end else begin : gen_single
    assign {written_valid, written} = {mapped_q, words};
  end

  kyanite_row_writer #(.Cfg(as_written())) u_rows (
    .restart_i    (restart_i || !active_q),
    .whole_words_i(dsa),
    .tile_i       (tile_q),
    .valid_i      (written_valid),
    .ready_o      (advance),
    .words_i      (written),
    .last_o       (last),
    .retire_o     (ends),
    .fill_o       (row),
    .fill_data_o  (row_data),
    .fill_grant_i (row_taken),
    .*
  );

  // A transform's last layer takes both banks. Where rows come slowly, a few of them outlast it,
  // and the sponge need not stop.
  if (Doubles) begin : gen_waiting_rows
    logic room, waiting_last;

    assign row_taken = row.valid && room;
    assign retire_o  = fill_grant_i && waiting_last;

    kyanite_fifo #(.Width($bits(row) + $bits(row_data)), .IndexBits(3)) u_waiting (
      .clk_i,
      .clear_i,
      .sweep_i,
      .room_o (room),
      .push_i (row_taken),
      .data_i ({ends, row.bank, row.addr, row_data}),
      .valid_o(fill_o.valid),
      .pop_i  (fill_grant_i),
      .data_o ({waiting_last, fill_o.bank, fill_o.addr, fill_data_o})
    );
  end else begin : gen_direct_rows
    logic unused_sweep;
    assign {fill_o, fill_data_o, retire_o} = {row, row_data, ends};
    assign {row_taken, unused_sweep}       = {fill_grant_i, ^sweep_i};
  end

  always_ff @(posedge clk_i) begin
    if (start_i && idle_o) {active_q, format_q, tile_q} <= {1'b1, format_i, tile_i};
    if (ends) active_q <= 1'b0;
    if (advance) mapped_q <= group_valid || ball_valid_i;
    if (advance && group_valid) second_half_q <= !second_half_q;
    if (clear_i || restart_i || !active_q) {second_half_q, mapped_q} <= '0;
    if (clear_i) {active_q, format_q, tile_q} <= '0;
  end

  logic unused;
  assign unused = last;

endmodule
