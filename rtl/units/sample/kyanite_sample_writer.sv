// The back half of a sampler: closes up accepted items, maps them to coefficients, and writes them
// to the shared memory a row at a time, in ascending order. It holds its own copy of the job, so
// that the front half can start on the next.
module kyanite_sample_writer
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned Words = Cfg.codec_words,
  localparam int unsigned Items = 2 * Words
) (
  input  logic                    clk_i,
  input  logic                    clear_i,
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

  output row_req_t                fill_o,
  output word_t [Cfg.lanes-1:0]   fill_data_o,
  input  logic                    fill_grant_i
);

  decoding_t format_q;
  logic [4:0] tile_q;
  logic active_q, second_half_q, mapped_q;
  logic bounded, advance, group_valid, last;
  logic [Items-1:0][11:0] group;
  word_t [Words-1:0] words;

  assign bounded      = Cfg.dsa && is_bounded(format_q.kind);
  assign idle_o       = !active_q;
  assign ball_ready_o = advance;

  // A group of half-bytes makes two beats of words.
  kyanite_compactor #(.Items(Items)) u_compactor (
    .clk_i,
    .clear_i(restart_i || !active_q),
    .valid_i(items_valid_i),
    .ready_o(items_ready_o),
    .items_i,
    .order_i,
    .accepted_i,
    .valid_o(group_valid),
    .ready_i(advance && (!bounded || second_half_q)),
    .items_o(group)
  );

  for (genvar w = 0; w < Words; w++) begin : gen_word
    kyanite_sample_map #(.Kem(Cfg.kem), .Dsa(Cfg.dsa)) u_map (
      .clk_i,
      .clear_i,
      .enable_i(advance),
      .format_i(format_q),
      .items_i (group[2*w+:2]),
      .nibble_i(second_half_q ? group[Words+w][11:8] : group[w][11:8]),
      .ball_i  (ball_i[w]),
      .word_o  (words[w])
    );
  end

  kyanite_row_writer #(.Cfg(Cfg)) u_rows (
    .restart_i    (restart_i || !active_q),
    .whole_words_i(scheme_is_dsa(Cfg.kem, Cfg.dsa, decodes_dsa(format_q.kind))),
    .tile_i       (tile_q),
    .valid_i      (mapped_q),
    .ready_o      (advance),
    .words_i      (words),
    .last_o       (last),
    .*
  );

  always_ff @(posedge clk_i) begin
    if (start_i && idle_o) {active_q, format_q, tile_q} <= {1'b1, format_i, tile_i};
    if (retire_o) active_q <= 1'b0;
    if (advance) mapped_q <= group_valid || ball_valid_i;
    if (advance && group_valid) second_half_q <= !second_half_q;
    if (clear_i || restart_i || !active_q) {second_half_q, mapped_q} <= '0;
    if (clear_i) {active_q, format_q, tile_q} <= '0;
  end

  logic unused;
  assign unused = last;

endmodule
