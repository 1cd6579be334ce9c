// Compares the second run's entries with the first's, without joining any shares.
//
// The runs have their own masks, so a secret's shares differ. But the secret is the same if the
// first shares differ by just as much as the second, and neither difference depends on it.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_comparison
  import kyanite_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       sweep_i,
  input  logic [5:0] sweep_row_i,
  input  logic       valid_i,
  output logic       ready_o,
  input  entry_t     first_i,
  input  entry_t     second_i,
  input  layout_e    layout_i,
  output logic       idle_o,
  output logic       differs_o
);

  // Words: a secret is 8 of one share, and then 8 of the other.
  logic [7:0][31:0] earlier_q;
  logic [31:0] difference_q;
  logic [3:0] word_q;
  logic is_public_q, is_xor_q, tags_differ_q, words_differ;

  assign words_differ = is_public_q ? difference_q != '0 : is_xor_q && word_q[3] && difference_q != earlier_q[0];

  always_ff @(posedge clk_i) begin
    is_public_q   <= valid_i && !(layout_i inside {LAYOUT_XOR, LAYOUT_MOD_Q});
    is_xor_q      <= valid_i && layout_i == LAYOUT_XOR;
    tags_differ_q <= valid_i && first_i.tag != second_i.tag;
    difference_q  <= valid_i ? first_i.word ^ second_i.word : '0;
    if (is_xor_q) {word_q, earlier_q} <= {word_q + 1'b1, difference_q, earlier_q[7:1]};
    if (clear_i) {earlier_q, difference_q, word_q, is_public_q, is_xor_q, tags_differ_q} <= '0;
  end

  // Coefficients, one a cycle: a polynomial is 256 of one share, and then 256 of the other.
  logic [1:0][7:0] carried_q;  // the top of each run's word before
  logic [1:0][39:0] windows;
  logic [1:0][11:0] operands_q;
  logic [1:0][8:0] places_q;
  logic [12:0] signed_gap;
  logic [11:0] gap_q;
  logic [3:0][11:0] earlier_gaps;
  logic [8:0] count_q;
  logic [4:0] offset;
  logic [1:0] stages_q;
  logic takes, gaps_differ;

  assign takes       = valid_i && layout_i == LAYOUT_MOD_Q;
  assign windows     = {second_i.word, carried_q[1], first_i.word, carried_q[0]};
  assign offset      = 5'(12 * count_q[2:0] + 8);
  assign ready_o     = layout_i != LAYOUT_MOD_Q || offset >= 5'd20;
  assign signed_gap  = 13'(operands_q[0]) - 13'(operands_q[1]);
  assign gaps_differ = stages_q[1] && places_q[1][8] && gap_q != earlier_gaps[places_q[1][7:6]];

  always_ff @(posedge clk_i) begin
    // The second shares' difference has the other sign.
    for (int run = 0; run < 2; run++) begin
      operands_q[run] <= takes ? windows[1'(run)^count_q[8]][6'(offset)+:12] : '0;
      if (takes && ready_o) carried_q[run] <= windows[run][39:32];
    end
    if (takes) count_q <= count_q + 1'b1;
    {stages_q, places_q} <= {stages_q[0], takes, places_q[0], count_q};
    gap_q <= signed_gap[11:0] + (signed_gap[12] ? 12'(KemQ) : '0);
    if (clear_i) {carried_q, operands_q, places_q, gap_q, count_q, stages_q} <= '0;
  end

  // Wide and shallow, so that it takes no block RAM.
  kyanite_ram #(.Width(4 * 12), .Depth(64), .Parts(4)) u_gaps (
    .clk_i,
    .we_i   ({4{sweep_i}} | 4'(stages_q[1] && !places_q[1][8]) << places_q[1][7:6]),
    .waddr_i(sweep_i ? sweep_row_i : places_q[1][5:0]),
    .wdata_i({4{gap_q}}),
    .re_i   (sweep_i ? sweep_row_i[0] : stages_q[0] && places_q[0][8]),
    .raddr_i(places_q[0][5:0]),
    .rdata_o(earlier_gaps)
  );

  assign idle_o = !is_public_q && !is_xor_q && stages_q == '0 && !differs_o;

  always_ff @(posedge clk_i) differs_o <= !clear_i && (tags_differ_q || words_differ || gaps_differ);

endmodule
