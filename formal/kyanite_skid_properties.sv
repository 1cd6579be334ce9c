// The skid buffer gives out each word that it takes once, in order and with no added latency.
module kyanite_skid_properties #(
  parameter int unsigned Width = 2  // it treats all bits alike
) (
  input logic             clk_i,
  input logic             clear_i,
  input logic             valid_i,
  input logic [Width-1:0] data_i,
  input logic             ready_i
);

  logic [Width-1:0] data_o, oldest_q;
  logic ready_o, valid_o, taken, given;

  kyanite_skid #(.Width(Width)) u_dut (.*);

  logic clear_seen_q = 1'b0;
  logic [1:0] level_q;
  logic clearing_q;

  assign taken = valid_i && ready_o;
  assign given = valid_o && ready_i;

  always_ff @(posedge clk_i) begin
    {clear_seen_q, clearing_q} <= {1'b1, clear_i};
    level_q <= clear_i ? '0 : level_q + 2'(taken) - 2'(given);
    if (taken) oldest_q <= data_i;
  end

  always_comb begin
    if (!clear_seen_q) assume (clear_i);

    if (clear_seen_q) begin
      assert (level_q <= 2'd1);
      assert (ready_o == (level_q == '0));
      assert (valid_o == (level_q != '0 || valid_i));
      if (valid_o) assert (data_o == (level_q != '0 ? oldest_q : data_i));
      if (clearing_q) assert (u_dut.held_q == '0);

      cover (taken && given);
      cover (level_q != '0 && given && valid_i && data_i != data_o);
    end
  end

endmodule
