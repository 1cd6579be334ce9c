// Runs the X25519 unit's field on operands that are given limb by limb, in cases.hex. A case is a, b,
// c, d and two signs. Its answer is (a ± b)(c ± d), that reduced, and a reduced.
module field_bench
  import kyanite_x25519_pkg::*;
(
  input logic clk_i
);

  // It waits no longer for a step than the package says is needed.
  localparam int unsigned StepCycles = Digits + Latency;
  localparam int unsigned Steps = 7;
  localparam step_kind_e Reduction[3] = '{STEP_ESTIMATE, STEP_QUOTIENT, STEP_OUTPUT};

  int cases = $fopen("cases.hex", "r");
  int unsigned now = 0, number;
  element_t a, b, c, d;
  logic [1:0] subtracts;
  logic clear_i, start_i;
  step_t step_i;
  logic [FieldBits-1:0] result_o;

  kyanite_x25519_field u_field (.sweep_i(1'b0), .sweep_addr_i('0), .swap_i(1'b0), .u_i('0), .*);

  assign number  = now / StepCycles % (Steps + 1);  // step 0 of a case only sets the registers
  assign clear_i = number == 0;
  assign start_i = now % StepCycles == 0;
  assign step_i  = number <= 1 ? '{STEP_PRODUCT, T, '{X_2, subtracts[0], Z_2}, '{X_3, subtracts[1], Z_3}}
      : '{Reduction[(number-2)%3], T, '{ZERO, 1'b0, ZERO}, '{number <= 4 ? T : X_2, 1'b0, ZERO}};

  always @(posedge clk_i) begin
    now <= now + 1;
    if (start_i && number == 2) $write("answer %x", u_field.registers[T]);
    if (start_i && number == 5) $write(" %x", result_o);
    if (start_i && number == 0) begin
      if (now > 0) $display(" %x", result_o);
      if ($fscanf(cases, "%x %x %x %x %x", a, b, c, d, subtracts) != 5) $finish;
      {u_field.registers[X_2], u_field.registers[Z_2]} <= {a, b};
      {u_field.registers[X_3], u_field.registers[Z_3], u_field.registers[ZERO]} <= {c, d, element_t'(0)};
    end
  end

endmodule
