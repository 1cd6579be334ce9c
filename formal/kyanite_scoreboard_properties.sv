// A wait for a unit ends when, and only when, all but the latest n of its instructions have retired.
// An issuer that heeds full_o never has more outstanding than a queue holds.
module kyanite_scoreboard_properties
  import kyanite_isa_pkg::*;
#(
  parameter int unsigned Units = 5
) (
  input logic             clk_i,
  input logic             clear_i,
  input logic [Units-1:0] issue_i,
  input logic [Units-1:0] retire_i,
  input unit_e            wait_unit_i,
  input logic [1:0]       wait_count_i
);

  logic [Units-1:0] full_o, idle_o, satisfied;
  logic wait_over_o;

  kyanite_scoreboard #(.Units(Units)) u_dut (.*);

  logic clear_seen_q = 1'b0;
  always_ff @(posedge clk_i) clear_seen_q <= 1'b1;

  for (genvar u = 0; u < Units; u++) begin : gen_unit
    // Instructions are numbered as they issue, and a unit retires them in order.
    queue_pos_t issued_q, retired_q, outstanding;

    assign outstanding  = issued_q - retired_q;
    assign satisfied[u] = wait_unit_i == UNIT_ALL ? outstanding == '0
        : wait_unit_i != unit_e'(u) || outstanding <= queue_pos_t'(wait_count_i);

    always_ff @(posedge clk_i) begin
      issued_q  <= clear_i ? '0 : issued_q + queue_pos_t'(issue_i[u]);
      retired_q <= clear_i ? '0 : retired_q + queue_pos_t'(retire_i[u]);
    end

    always_comb begin
      if (issue_i[u]) assume (!full_o[u]);
      if (retire_i[u]) assume (outstanding != '0);

      if (clear_seen_q) begin
        assert (outstanding <= QueueDepth);
        assert (full_o[u] == (outstanding == QueueDepth));
        assert (idle_o[u] == (outstanding == '0));
      end
    end
  end

  always_comb begin
    if (!clear_seen_q) assume (clear_i);

    if (clear_seen_q) begin
      assert (wait_over_o == &satisfied);

      cover (&full_o);
      cover (wait_unit_i == UNIT_STORE && wait_over_o && !idle_o[UNIT_STORE]);
      cover (wait_count_i == '1 && wait_unit_i != UNIT_ALL && !wait_over_o);
      cover ((issue_i & retire_i) != '0);
    end
  end

endmodule
