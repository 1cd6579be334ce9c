// Runs the program's lines. Only counters decide when a step starts, so the time is the same for
// every input. The scalar reaches nothing but the lowest address bit of x_2, x_3, z_2 and z_3 as
// they are read, which is the RFC's cswap.
module kyanite_x25519_control
  import kyanite_x25519_pkg::*;
  import kyanite_x25519_program_pkg::*;
(
  input  logic         clk_i,
  input  logic         clear_i,
  input  logic         start_i,   // only while busy_o is low
  input  logic [255:0] scalar_i,  // clamped, and steady while busy_o is set
  output logic         busy_o,
  output logic         done_o,    // a pulse, in the last cycle of busy_o

  output logic         step_start_o,
  output step_t        step_o,
  output logic         swap_o
);

  line_t line_q;
  line_number_t next_q;
  logic [4:0] cycle_q;
  logic [7:0] t_q;  // the scalar's next bit. After bit 0 comes bit 255, which is zero
  logic step_ends, advances, k_t_q, previous_k_t_q;

  assign step_o    = line_q.step;
  assign step_ends = busy_o && cycle_q == 5'(last_digit(step_o.kind)) + (line_q.awaited ? 5'(Latency) : '0);
  assign done_o    = step_ends && next_q == LastLine + 1'b1;
  assign advances  = start_i || (step_ends && line_q.squarings == '0 && !done_o);

  always_ff @(posedge clk_i) begin
    step_start_o <= start_i || (step_ends && !done_o);
    cycle_q      <= busy_o && !step_ends ? cycle_q + 1'b1 : '0;
    k_t_q        <= scalar_i[t_q];

    if (advances) begin
      line_q <= line_at(next_q);
      next_q <= next_q == LadderLast && t_q != '1 ? LadderFirst : next_q + 1'b1;
      if (next_q inside {LadderFirst, LadderLast + 1'b1}) begin
        swap_o         <= previous_k_t_q ^ k_t_q;
        previous_k_t_q <= k_t_q;
        t_q            <= t_q - 1'b1;
      end
    end else if (step_ends) begin
      line_q.step.left.first  <= step_o.target;
      line_q.step.right.first <= step_o.target;
      line_q.squarings        <= line_q.squarings - 1'b1;
    end

    if (start_i) {busy_o, t_q} <= {1'b1, 8'(FieldBits - 1)};
    if (done_o) {busy_o, next_q} <= '0;
    if (clear_i) {busy_o, step_start_o, cycle_q, line_q, next_q, t_q, k_t_q, previous_k_t_q, swap_o} <= '0;
  end

endmodule
