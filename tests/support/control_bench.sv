// The lifecycle and the sequencer without the core. Each line of standard input has one cycle's
// inputs for one of them, and each line printed has its outputs in that cycle.
module control_bench
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
#(
  parameter int unsigned AllRows = 48
) (
  input logic clk
);

  localparam int Stdin = 32'h8000_0000;

  logic [63:0] in[13];

  kyanite_lifecycle #(.AllRows(AllRows)) u_lifecycle (
    .clk_i      (clk),
    .rst_ni     (!in[0][0]),
    .start_i    (in[1][0]),
    .end_i      (in[2][0]),
    .wipe_rows_i(pc_t'(in[3])),
    .wipe_all_i (in[4][0]),
    .error_i    (in[5][0]),
    .abort_i    (in[6][0]),
    .bus_idle_i (!in[7][0])
  );

  kyanite_sequencer u_sequencer (
    .clk_i          (clk),
    .clear_i        (in[0][0]),
    .start_i        (in[1][0]),
    .entry_i        (pc_t'(in[2])),
    .loaded_i       (1'b1),
    .format_i       (message_format_e'(in[3])),
    .more_i         (in[4][0]),
    .counter_i      ('0),
    .loading_i      ('{append: in[5][0], instruction: instruction_t'(in[6]), length: pc_t'(in[7])}),
    .feed_i         (in[8][0]),
    .feed_more_i    (in[9][0]),
    .retire_i       (in[10][3:0]),
    .reject_i       (in[11][0]),
    .secret_reject_i(in[12][0])
  );

  bit lifecycle;
  initial lifecycle = $test$plusargs("lifecycle");

  always @(negedge clk) begin
    automatic logic [63:0] value;
    for (int column = 0; column < (lifecycle ? 8 : 13); column++) begin
      if ($fscanf(Stdin, "%d", value) != 1) begin
        $finish;
        break;
      end
      in[column] <= value;
    end
  end

  always @(posedge clk) begin
    if (lifecycle) begin
      $display("%0d %0d %0d %0d %0d %0d %0d %0d %0d %0d", u_lifecycle.busy_o, u_lifecycle.running_o,
               u_lifecycle.done_o, u_lifecycle.valid_o, u_lifecycle.clear_o, u_lifecycle.sweep_o,
               u_lifecycle.sweep_addr_o, u_lifecycle.cycles_o, u_lifecycle.wipe_cycles_o,
               u_lifecycle.last_group_q);
    end else begin
      $display("%0d %0d %0d %0d %0d %0d %0d %0d %0d", u_sequencer.push_o, u_sequencer.job_o,
               u_sequencer.hungry_o, u_sequencer.end_o, u_sequencer.wipe_rows_o, u_sequencer.errors_o,
               u_sequencer.secret_flag_o, u_sequencer.counter_o, u_sequencer.hint_limit_o);
    end
  end

endmodule
