// Counts each unit's outstanding instructions. A unit retires them in order, so "at most n are
// outstanding" means that all but the latest n are done. The assembler works out that n for every
// hazard, whatever the memory or flag, and the hardware compares no addresses.
module kyanite_scoreboard
  import kyanite_isa_pkg::*;
#(
  parameter int unsigned Units = 5
) (
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic [Units-1:0] issue_i,
  input  logic [Units-1:0] retire_i,
  input  unit_e            wait_unit_i,
  input  logic [1:0]       wait_count_i,
  output logic             wait_over_o,
  output logic [Units-1:0] full_o,
  output logic [Units-1:0] idle_o
);

  // A thermometer: bit n is set while more than n are outstanding.
  logic [Units-1:0][QueueDepth-1:0] above_q;

  always_comb begin
    wait_over_o = 1'b1;
    for (int u = 0; u < Units; u++) begin
      full_o[u] = above_q[u][QueueDepth-1];
      idle_o[u] = !above_q[u][0];
      if (wait_unit_i == unit_e'(u) && above_q[u][wait_count_i]) wait_over_o = 1'b0;
      if (wait_unit_i == UNIT_ALL && !idle_o[u]) wait_over_o = 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    for (int u = 0; u < Units; u++) begin
      if (clear_i) above_q[u] <= '0;
      else if (issue_i[u] && !retire_i[u]) above_q[u] <= {above_q[u][QueueDepth-2:0], 1'b1};
      else if (retire_i[u] && !issue_i[u]) above_q[u] <= above_q[u] >> 1;
    end
  end

endmodule
