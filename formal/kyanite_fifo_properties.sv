// The FIFO gives back what was pushed, in order, to a producer that may act on room_o a cycle late.
module kyanite_fifo_properties #(
  parameter int unsigned Width = 2,  // the FIFO treats all bits alike
  parameter int unsigned IndexBits = 2
) (
  input logic             clk_i,
  input logic             clear_i,
  input logic [IndexBits-1:0] sweep_i,
  input logic             push_i,
  input logic [Width-1:0] data_i,
  input logic             pop_i,
  input logic             follow_i  // picks the push to follow, which is thus any push
);

  localparam int unsigned Depth = 1 << IndexBits;
  typedef logic [IndexBits:0] level_t;

  logic [Width-1:0] data_o, followed_q;
  logic room_o, valid_o;

  kyanite_fifo #(.Width(Width), .IndexBits(IndexBits)) u_dut (.*);

  logic clear_seen_q = 1'b0;
  level_t level_q, ahead_q;
  logic had_room_q, following_q, clearing_q;

  always_ff @(posedge clk_i) begin
    {clear_seen_q, clearing_q, had_room_q} <= {1'b1, clear_i, room_o};
    level_q <= level_q + level_t'(push_i) - level_t'(pop_i);
    if (following_q && pop_i) {following_q, ahead_q} <= {ahead_q != '0, ahead_q - 1'b1};
    if (!following_q && push_i && follow_i) begin
      {following_q, ahead_q, followed_q} <= {1'b1, level_q - level_t'(pop_i), data_i};
    end
    if (clear_i) {level_q, had_room_q, following_q} <= '0;
  end

  always_comb begin
    if (!clear_seen_q) assume (clear_i);
    if (push_i) assume (room_o || had_room_q);
    if (pop_i) assume (valid_o);

    if (clear_seen_q) begin
      assert (level_q <= Depth);
      assert (valid_o == (level_q != '0));
      if (level_q <= Depth - 2 && !clearing_q) assert (room_o);
      if (following_q && ahead_q == '0) assert (data_o == followed_q);

      cover (level_q == Depth && following_q && ahead_q == '0 && pop_i);
      cover (following_q && ahead_q == Depth - 1);
      cover (push_i && pop_i && !room_o);
    end
  end

endmodule
