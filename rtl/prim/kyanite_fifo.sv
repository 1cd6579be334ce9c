// A small FIFO, for a producer that learns of free space two pushes late: it may start
// a push whenever room_o is set, and deliver it up to one cycle later.
//
// While clear_i is set, the FIFO is empty and overwrites one entry a cycle with data_i. The entry
// comes from outside, since a counter that is being cleared cannot sweep.
module kyanite_fifo #(
  parameter int unsigned Width = 8,
  parameter int unsigned IndexBits = 2
) (
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic [IndexBits-1:0] sweep_i,
  output logic             room_o,
  input  logic             push_i,
  input  logic [Width-1:0] data_i,
  output logic             valid_o,
  input  logic             pop_i,
  output logic [Width-1:0] data_o
);

  logic [Width-1:0] entries[1<<IndexBits];
  logic [IndexBits-1:0] head_q, tail_q;
  logic [IndexBits:0] level_d, level_q;

  assign level_d = level_q + (IndexBits + 1)'(push_i) - (IndexBits + 1)'(pop_i);
  assign data_o  = entries[head_q];

  always_ff @(posedge clk_i) begin
    if (push_i || clear_i) entries[clear_i ? sweep_i : tail_q] <= data_i;
    if (clear_i) begin
      {head_q, tail_q, level_q, valid_o, room_o} <= '0;
    end else begin
      if (push_i) tail_q <= tail_q + 1'b1;
      if (pop_i) head_q <= head_q + 1'b1;
      level_q <= level_d;
      valid_o <= level_d != '0;
      room_o  <= level_d < (1 << IndexBits) - 1;
    end
  end

endmodule
