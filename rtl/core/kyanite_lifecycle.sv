// The life of a command: run, wait for the last write's response, signal the end, wipe.
//
// During a wipe, clear_o holds every unit in reset while sweep_addr_o walks the memories. A program
// that ends well says how many rows it used. After an error, an abort or a reset, all are wiped.
// Nothing holds a sweep up: an abort during one only adds another. The wipe takes no notice of the
// bus, but the core stays busy until the bus is quiet.
module kyanite_lifecycle
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
#(
  parameter int unsigned AllRows = 512  // a multiple of 16
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  logic        end_i,
  input  pc_t         wipe_rows_i,  // in units of 16
  input  logic        wipe_all_i,   // whatever wipe_rows_i says
  input  logic        error_i,
  input  logic        abort_i,
  input  logic        bus_idle_i,
  output logic        busy_o,
  output logic        running_o,
  output logic        done_o,       // a pulse
  output logic        valid_o,
  output logic        clear_o,
  output logic        sweep_o,      // follows clear_o by a cycle, when the write data is zero
  output bank_addr_t  sweep_addr_o,
  output logic [31:0] cycles_o,
  output logic [15:0] wipe_cycles_o
);

  logic wiping_q, passed_q, swept_q, whole_q, again_q, ends, abort, finishes, lap_ends, after_done_q;
  logic [7:0] last_group_q;

  assign abort    = abort_i || error_i;
  assign ends     = end_i && !wiping_q;
  assign lap_ends = sweep_o && sweep_addr_o == (whole_q ? bank_addr_t'(AllRows - 1) : {last_group_q, 4'hF});
  assign finishes = running_o && wiping_q && bus_idle_i && !abort;
  assign busy_o   = running_o || wiping_q || start_i || abort_i;

  always_ff @(posedge clk_i) begin
    // It drives thousands of flip-flops, so nothing here reads it.
    clear_o <= ends || abort || !rst_ni || (wiping_q && (!swept_q || running_o));

    // Only a program's own end can make the verdict valid.
    done_o <= finishes;
    if (finishes) {running_o, valid_o} <= {1'b0, passed_q};
    if (ends) passed_q <= 1'b1;
    if (abort || start_i) passed_q <= 1'b0;
    if (start_i) {running_o, valid_o} <= 2'b10;

    sweep_o <= wiping_q && !swept_q;
    if (sweep_o) sweep_addr_o <= sweep_addr_o + 1'b1;
    if (abort && (sweep_o || (passed_q && wiping_q && !swept_q))) again_q <= 1'b1;
    if (lap_ends) {sweep_addr_o, again_q} <= '0;
    if (lap_ends && !again_q && !abort) {swept_q, sweep_o} <= 2'b10;
    if (swept_q && !running_o) {wiping_q, swept_q} <= '0;
    if (ends) last_group_q <= 8'(wipe_rows_i - 1'b1);
    if (ends || abort || !rst_ni) {wiping_q, swept_q, whole_q} <= {2'b10, abort || wipe_all_i || !rst_ni};
    if (whole_q && wiping_q) last_group_q <= '0;
    if (!rst_ni) {sweep_o, sweep_addr_o, again_q} <= '0;

    if (start_i) {cycles_o, wipe_cycles_o} <= '0;
    else if (running_o) cycles_o <= cycles_o + 1'b1;
    else if (after_done_q && wiping_q) wipe_cycles_o <= wipe_cycles_o + 1'b1;
    after_done_q <= running_o || (after_done_q && wiping_q);

    if (!rst_ni) {running_o, done_o, valid_o, passed_q, after_done_q, cycles_o, wipe_cycles_o} <= '0;
  end

endmodule
