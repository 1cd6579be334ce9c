// Runs the X25519 unit's field on operands that are given limb by limb, in cases.hex.
module field_bench;
  import kyanite_x25519_pkg::*;

  logic clk_i = 1'b0, clear_i = 1'b1, start_i = 1'b0;
  step_t step_i = '0;
  logic [FieldBits-1:0] result_o;

  kyanite_x25519_field u_field (.sweep_i(1'b0), .sweep_addr_i('0), .swap_i(1'b0), .u_i('0), .*);

  task automatic tick();
    #1 clk_i = 1'b1;
    #1 clk_i = 1'b0;
  endtask

  // It waits no longer than the package says is needed.
  task automatic run(step_t step);
    {start_i, step_i} = {1'b1, step};
    repeat (Digits + Latency) begin
      tick();
      start_i = 1'b0;
    end
  endtask

  task automatic reduce(register_e register);
    run('{STEP_ESTIMATE, T, '0, '{register, 1'b0, ZERO}});
    run('{STEP_QUOTIENT, T, '0, '{register, 1'b0, ZERO}});
    run('{STEP_OUTPUT, T, '0, '{register, 1'b0, ZERO}});
    $write(" %x", result_o);
  endtask

  // A case is a, b, c, d and two signs. Its answer is (a ± b)(c ± d), that reduced, and a reduced.
  initial begin
    int cases;
    element_t a, b, c, d;
    logic [1:0] subtracts;
    cases = $fopen("cases.hex", "r");
    repeat (2) tick();
    clear_i = 1'b0;
    while ($fscanf(cases, "%x %x %x %x %x", a, b, c, d, subtracts) == 5) begin
      {u_field.registers[X_2], u_field.registers[Z_2]} = {a, b};
      {u_field.registers[X_3], u_field.registers[Z_3], u_field.registers[ZERO]} = {c, d, element_t'(0)};
      run('{STEP_PRODUCT, T, '{X_2, subtracts[0], Z_2}, '{X_3, subtracts[1], Z_3}});
      $write("answer %x", u_field.registers[T]);
      reduce(T);
      reduce(X_2);
      $display;
    end
    $finish;
  end

endmodule
