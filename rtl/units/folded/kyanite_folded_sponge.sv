// A Keccak sponge on a folded permutation, which takes 25 * Fold cycles. It absorbs and squeezes in
// the state itself, at 64 / Fold bits a cycle, and has no buffer on its output.
//
// Every job is open-ended: it squeezes until its reader ends it with release_i. That zeroes the
// state for the next one.
module kyanite_folded_sponge
  import kyanite_isa_pkg::*;
  import kyanite_keccak_pkg::*;
#(
  parameter int unsigned WordBytes = 4,
  parameter int unsigned Fold = 4,
  localparam int unsigned Width = 64 / Fold,
  localparam int unsigned GroupBits = $clog2(Fold)
) (
  input  logic                   clk_i,
  input  logic                   clear_i,
  input  logic [GroupBits-1:0]   sweep_i,

  output logic                   idle_o,  // it takes a block, from lane 0 on and without a pause
  input  logic                   piece_valid_i,
  input  logic [Width-1:0]       piece_i,
  input  logic                   piece_last_i,
  input  logic                   block_final_i,
  input  function_e              block_hash_i,

  output logic                   valid_o,
  input  logic                   ready_i,
  output logic [8*WordBytes-1:0] data_o,
  input  logic                   release_i
);

  localparam int unsigned WordPieces = 8 * WordBytes / Width;

  // One bit for each, since they drive the whole width of the permutation.
  typedef struct packed {
    logic zeroing;
    logic absorbing;
    logic theta;
    logic chi;
    logic squeezing;
  } state_t;

  localparam state_t Zero = '{zeroing: 1'b1, default: 1'b0};
  localparam state_t Absorb = '{absorbing: 1'b1, default: 1'b0};
  localparam state_t FirstPass = '{theta: 1'b1, default: 1'b0};
  localparam state_t Round = '{theta: 1'b1, chi: 1'b1, default: 1'b0};
  localparam state_t LastPass = '{chi: 1'b1, default: 1'b0};
  localparam state_t Squeeze = '{squeezing: 1'b1, default: 1'b0};

  state_t state_q;
  function_e hash_q;
  logic [GroupBits-1:0] group_q;
  logic [4:0] lane_q, round_q;
  logic [24:0] ends;
  logic [Width-1:0] piece;
  logic final_q, pads_q, squeezes, writes, step, last_group;

  assign idle_o     = state_q.absorbing;
  assign squeezes   = state_q.squeezing && (!valid_o || ready_i);
  assign writes     = state_q.zeroing || state_q.theta || state_q.chi || piece_valid_i;
  assign step       = writes || squeezes;
  assign last_group = group_q == '1;

  // The padding's last bit ends the rate.
  always_comb begin
    ends = '0;
    for (int f = 0; f < 4; f++) ends[rate_bytes(function_e'(f))/8-1] |= pads_q && hash_q == function_e'(f);
  end

  kyanite_folded_keccak #(.Fold(Fold)) u_keccak (
    .clk_i,
    .clear_i,
    .sweep_i,
    .step_i (step),
    .write_i(writes),
    .group_i(group_q),
    .zero_i (state_q.zeroing),
    .chi_i  (state_q.chi),
    .theta_i(state_q.theta),
    .round_i(round_q),
    .ends_i (ends),
    .lane_i (lane_q),
    .piece_i,
    .piece_o(piece)
  );

  always_ff @(posedge clk_i) begin
    if (step) group_q <= group_q + 1'b1;
    if (step && last_group) lane_q <= lane_q + 1'b1;
    if (!state_q.absorbing && !state_q.squeezing) lane_q <= '0;

    // The reader's ready signal comes late, so only what a squeeze changes may depend on it.
    if (last_group) begin
      round_q <= state_q.chi ? round_q + 1'b1 : '0;
      pads_q  <= 1'b0;
      if (state_q.zeroing) state_q <= Absorb;
      if (state_q.theta) state_q <= state_q.chi && round_q == 5'd22 ? LastPass : Round;
      else if (state_q.chi) state_q <= final_q ? Squeeze : Absorb;
      if (squeezes && ends_block(hash_q, 8, 6'(lane_q), 0)) state_q <= FirstPass;
    end
    if (piece_last_i) begin
      state_q           <= FirstPass;
      {final_q, pads_q} <= {2{block_final_i}};
      hash_q            <= block_hash_i;
    end

    if (ready_i) valid_o <= 1'b0;
    if (squeezes) begin
      data_o  <= (8 * WordBytes)'({piece, data_o} >> Width);
      valid_o <= 32'(group_q) % WordPieces == WordPieces - 1;
    end

    if (clear_i || release_i) {state_q, group_q, valid_o} <= {Zero, GroupBits'(0), 1'b0};
    if (clear_i) begin
      {lane_q, round_q, final_q, pads_q, data_o} <= '0;
      hash_q <= FUNCTION_SHA3_256;
    end
  end

endmodule
