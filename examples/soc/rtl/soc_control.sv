// Three registers: a timer that counts down and interrupts while it is zero, the switch of the
// coprocessor's clock, and one that halts the system with an exit status. A read gives the timer.
module soc_control
  import soc_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        select_i,
  input  logic        write_i,
  input  logic [1:0]  word_i,
  input  logic [31:0] data_i,
  output response_t   response_o,

  output logic        timer_irq_o,
  output logic        clock_on_o,
  output logic        halted_o,
  output logic [7:0]  status_o
);

  localparam logic [1:0] Timer = 0, Clock = 1, Halt = 2;

  logic [31:0] timer_q;
  logic ack_q;

  assign timer_irq_o = timer_q == 0;
  assign response_o  = '{ack: ack_q, data: timer_q};

  always_ff @(posedge clk_i) begin
    ack_q <= select_i && !ack_q;
    if (timer_q != 0) timer_q <= timer_q - 1;
    if (select_i && write_i) begin
      if (word_i == Timer) timer_q <= data_i;
      if (word_i == Clock) clock_on_o <= data_i[0];
      if (word_i == Halt) {halted_o, status_o} <= {1'b1, data_i[7:0]};
    end
    if (!rst_ni) {ack_q, timer_q, halted_o, status_o} <= '0;
    if (!rst_ni) clock_on_o <= 1'b1;
  end

endmodule
