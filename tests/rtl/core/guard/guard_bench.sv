// The control and the guard, joined as in the core. The ports stand in for the work, and for the
// front end. The mask watch is beside them, on ports of its own.
module guard_bench
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,

  input  logic         start_i, more_i, fault_i, write_ready_i,
  input  logic [7:0]   op_i,
  input  logic [1:0]   set_i, seed_from_i, secret_to_i,
  input  logic [31:0]  entropy_i,
  output logic         busy_o, done_o, valid_o, too_long_o, alert_o, alarm_o, confirmed_o,
  output logic         ends_o, unguarded_o,  // the release is under way, and nothing holds it back
  input  logic         fault_is_planted_i,
  output slot_state_t  source_state_o,
  output logic         sideload_valid_o,
  output logic [511:0] sideload_o,
  output logic         write_valid_o,
  output logic [3:0]   write_buffer_o, write_strobe_o,
  output logic [31:0]  write_beat_o, write_last_beat_o, write_data_o,

  output logic         begins_o, clear_o, sweep_o, more_o, output_is_writable_o,
  output logic [15:0]  sweep_row_o, counter_o,
  output logic [3:0]   format_o, seed_space_o, secret_space_o, message_space_o,
  input  logic         ended_i, fails_i, retried_i, seeded_i,
  input  logic [7:0]   wipe_rows_i,

  input  logic         store_valid_i,
  output logic         store_ready_o,
  input  logic [3:0]   buffer_i, strobe_i,
  input  logic [1:0]   layout_i,
  input  logic [31:0]  address_i, length_i, beat_i, last_beat_i, data_i,
  output logic [31:0]  address_o, length_o,

  input  logic         reads_i, read_waits_i, writes_i,
  input  logic [3:0]   read_space_i, write_space_i,
  input  logic [4:0]   read_beat_i, write_beat_i,
  input  logic [31:0]  write_data_i,
  output logic         read_ready_o,
  output logic [31:0]  read_data_o,

  input  logic         watch_clear_i, masks_off_i, seed_valid_i, short_seed_i, masks_ready_i,
  input  kyanite_masking_pkg::random_t random_i,
  output logic         masks_fail_o
);

  events_t events_i;
  command_t command_i;
  standing_t standing;
  orders_t control_orders, orders;
  report_t control_report, report;
  access_t control_access, access;
  beat_data_t control_data;
  write_t write;
  settings_t settings_i;
  slot_masks_t slot_masks_i;
  logic [8*SlotBytes-1:0] sideload_in_data_i;

  assign {sideload_in_data_i, slot_masks_i} = {{8 * SlotBytes{1'b0}}, seeded_i, entropy_i};

  always_comb begin
    {events_i, command_i, settings_i, report} = '0;
    {events_i.start, events_i.memory_idle}    = {start_i, 1'b1};
    {events_i.entropy_valid, events_i.entropy_data} = {1'b1, entropy_i};
    command_i.op        = kyanite_operations_pkg::operation_t'(op_i);
    command_i.seed_from = seed_source_e'(seed_from_i);
    command_i.secret_to = secret_sink_e'(secret_to_i);
    {command_i.set, command_i.more} = {set_i, more_i};
    settings_i.port_timeout         = '1;
    {report.ended, report.retried}  = {ended_i, retried_i};
    report.wipe_rows                = pc_t'(wipe_rows_i);
    report.errors.signature         = fails_i;
    access.read  = '{reads_i, space_e'(read_space_i), $bits(access.read.beat)'(read_beat_i)};
    access.write = '{writes_i, space_e'(write_space_i), $bits(access.read.beat)'(write_beat_i)};
    {access.read_waits, access.data} = {read_waits_i, write_data_i};
  end

  kyanite_control u_control (
    .alarm_i            (alarm_o),
    .standing_o         (standing),
    .sideload_out_data_o(sideload_o),
    .orders_o           (control_orders),
    .report_i           (control_report),
    .access_i           (control_access),
    .read_data_o        (control_data),
    .*
  );

  kyanite_guard u_guard (
    .standing_i     (standing),
    .sideload_data_i(sideload_o),
    .orders_i       (control_orders),
    .orders_o       (orders),
    .report_i       (report),
    .report_o       (control_report),
    .access_i       (access),
    .access_o       (control_access),
    .read_ready_i   (read_ready_o),
    .read_data_i    (control_data),
    .buffer_i       (buffer_e'(buffer_i)),
    .descriptor_i   ({address_i, length_i}),
    .descriptor_o   ({address_o, length_o}),
    .stored_i       ({store_valid_i, buffer_i, beat_i[29:0], last_beat_i[29:0], data_i, strobe_i}),
    .layout_i       (layout_e'(layout_i)),
    .write_o        (write),
    .*
  );

  assign {busy_o, alert_o, too_long_o}     = {standing.busy, standing.alert, standing.completion.errors.length};
  assign {done_o, valid_o}                 = {standing.completion.done, standing.completion.valid};
  assign {write_valid_o, write_buffer_o}   = {write.valid, write.buffer};
  assign {write_data_o, write_strobe_o}    = {write.data, write.strobe};
  assign {write_beat_o, write_last_beat_o} = {32'(write.beat), 32'(write.last_beat)};
  assign {begins_o, clear_o, sweep_o}      = {orders.start, orders.clear, orders.sweep};
  assign {sweep_row_o, counter_o}          = {16'(orders.sweep_addr), orders.counter};
  assign {more_o, format_o}                = {orders.more, 4'(orders.format)};
  assign {seed_space_o, secret_space_o}    = {orders.routes.seed, orders.routes.secret};
  assign message_space_o                   = orders.routes.message;
  assign output_is_writable_o              = orders.routes.writable[BUFFER_OUTPUT];

  // Whatever is not in use is zero, so that no two shares can meet in it.
  logic compared_q;

  always_ff @(posedge clk_i) begin
    compared_q <= u_guard.compares;
    if (rst_ni && !control_orders.clear && !fault_is_planted_i) begin
      if (!compared_q) assert ({u_guard.u_comparison.difference_q, u_guard.u_comparison.operands_q} == '0);
      if (!u_guard.entry_valid) assert (u_guard.entry == '0);
      if (!u_guard.u_repeater.held_valid) assert (u_guard.held == '0);
      if (!u_guard.write.valid) assert (u_guard.write == '0);
      if (!control_access.write.valid) assert (control_access.data == '0);
    end
  end

  assign ends_o      = control_report.ended;
  assign unguarded_o = u_guard.phase == kyanite_guard_pkg::PHASE_RELEASE && !u_guard.suspect;

  kyanite_mask_watch u_watch (.clear_i(watch_clear_i), .ready_i(masks_ready_i), .fail_o(masks_fail_o), .*);

endmodule
