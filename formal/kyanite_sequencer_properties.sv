// No instruction takes effect before those that it waits for have retired, and none is pushed into a
// full queue. The ROM and the program RAM are cut out, so this holds for any program.
module kyanite_sequencer_properties
  import kyanite_isa_pkg::*;
#(
  localparam int unsigned Units = 3 + kyanite_profile_pkg::Profile.sponges
) (
  input logic             clk_i,
  input logic             clear_i,
  input logic             start_i,
  input logic [Units-1:0] retire_i
);

  logic [Units-1:0] push_o;

  // The ports that are left open take any value in any cycle.
  kyanite_sequencer u_dut (.clk_i, .clear_i, .start_i, .push_o, .retire_i);

  instruction_t instruction;
  logic acts;

  assign instruction = u_dut.instruction;
  assign acts        = push_o != '0 || u_dut.issue || u_dut.is_control;

  logic clear_seen_q = 1'b0;
  always_ff @(posedge clk_i) clear_seen_q <= 1'b1;
  always_comb if (!clear_seen_q) assume (clear_i);

  for (genvar u = 0; u < Units; u++) begin : gen_unit
    queue_pos_t queued_q;

    always_ff @(posedge clk_i) begin
      queued_q <= clear_i ? '0 : queued_q + queue_pos_t'(push_o[u]) - queue_pos_t'(retire_i[u]);
    end

    always_comb begin
      if (retire_i[u]) assume (queued_q != '0);

      if (clear_seen_q) begin
        if (push_o[u]) assert (queued_q < QueueDepth && push_o == 1 << u && u_dut.issue);
        if (acts && instruction.wait_unit == unit_e'(u)) assert (queued_q <= instruction.wait_count);
        if (acts && instruction.wait_unit == UNIT_ALL) assert (queued_q == '0);

        cover (acts && instruction.wait_unit == unit_e'(u) && queued_q != '0);
        cover (queued_q == QueueDepth);
      end
    end
  end

endmodule
