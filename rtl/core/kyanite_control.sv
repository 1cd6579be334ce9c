// The half of the core that outlasts a program: the life of a command, its rights and the keys. It
// starts the other half's programs, and answers their accesses to the slots and the ports.
module kyanite_control
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
#(
  localparam config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  events_t                  events_i,
  input  command_t                 command_i,
  input  settings_t                settings_i,
  input  logic                     alarm_i,  // a pulse: a fault was found
  output standing_t                standing_o,
  input  logic [8*SlotBytes-1:0]   sideload_in_data_i,
  output logic [8*SecretBytes-1:0] sideload_out_data_o,

  output orders_t                  orders_o,
  input  report_t                  report_i,
  input  slot_masks_t              slot_masks_i,
  input  access_t                  access_i,
  output logic                     read_ready_o,
  output beat_data_t               read_data_o
);

  errors_t errors, faults, key_errors;
  logic [1:0] pin_q;
  logic start, busy, running, zeroize, pin_rises, raises_alert, denied, access_denied;

  always_ff @(posedge clk_i) pin_q <= {pin_q[0], events_i.zeroize};
  assign pin_rises = pin_q == 2'b01;
  assign zeroize   = events_i.erases || pin_rises || raises_alert;
  assign start     = events_i.start;

  always_comb begin
    faults            = report_i.errors | key_errors;
    faults.denied    |= denied || access_denied;
    faults.bus_read  |= events_i.read_error;
    faults.bus_write |= events_i.write_error;
    errors            = faults;
    errors.aborted   |= (running || start) && (events_i.erases || events_i.aborts || pin_rises);
  end

  pc_t entry;
  bank_addr_t sweep_addr;
  logic [31:0] cycles;
  logic [15:0] wipe_cycles;
  logic done, valid, expanding, resume, wipes_all, clear, sweep;

  kyanite_lifecycle #(.AllRows(kyanite_profile_pkg::AllRows)) u_lifecycle (
    .clk_i,
    .rst_ni,
    .start_i      (start),
    .end_i        (report_i.ended && !expanding),
    .wipe_rows_i  (report_i.wipe_rows),
    .wipe_all_i   (wipes_all),
    .error_i      (faults != '0),
    .abort_i      (zeroize || events_i.aborts),
    .bus_idle_i   (events_i.memory_idle),
    .busy_o       (busy),
    .running_o    (running),
    .done_o       (done),
    .valid_o      (valid),
    .clear_o      (clear),
    .sweep_o      (sweep),
    .sweep_addr_o (sweep_addr),
    .cycles_o     (cycles),
    .wipe_cycles_o(wipe_cycles)
  );

  routes_t routes;
  slot_state_t source_state, target_state, update;
  logic granted, loaded, updating, alert, entropy_ready, sideload_in_ready, sideload_out_valid;

  kyanite_grant u_grant (
    .clk_i,
    .rst_ni,
    .zeroize_i      (zeroize),
    .clear_i        (clear),
    .start_i        (start),
    .command_i,
    .source_i       (source_state),
    .target_i       (target_state),
    .sideload_full_i(sideload_out_valid),
    .root_only_i    (settings_i.root_only),
    .alert_i        (alert),
    .program_end_i  (report_i.ended),
    .again_i        (report_i.again),
    .error_i        (errors != '0),
    .done_i         (done),
    .granted_o      (granted),
    .denied_o       (denied),
    .routes_o       (routes),
    .loaded_o       (loaded),
    .entry_o        (entry),
    .expanding_o    (expanding),
    .resume_o       (resume),
    .wipes_all_o    (wipes_all),
    .updating_o     (updating),
    .update_o       (update)
  );

  // An access that the routes forbid goes to a space that holds nothing.
  always_ff @(posedge clk_i) begin
    access_denied <= !clear && (access_i.read.space == SPACE_DENIED || access_i.write.space == SPACE_DENIED);
  end

  if (Cfg.key_slots > 0) begin : gen_keys
    kyanite_keys #(.Bytes(BeatBytes), .SlotRam(Cfg.slot_ram)) u_keys (
      .zeroize_i           (zeroize),
      .clear_i             (clear),
      .sweep_i             (sweep),
      .sweep_addr_i        (sweep_addr),
      .start_i             (start),
      .timeout_i           (settings_i.port_timeout),
      .source_state_o      (source_state),
      .target_state_o      (target_state),
      .granted_i           (granted),
      .routes_i            (routes),
      .updating_i          (updating),
      .update_i            (update),
      .errors_i            (errors),
      .done_i              (done),
      .errors_o            (key_errors),
      .alert_o             (alert),
      .raises_alert_o      (raises_alert),
      .read_i              (access_i.read),
      .read_waits_i        (access_i.read_waits),
      .write_i             (access_i.write),
      .write_data_i        (access_i.data),
      .entropy_valid_i     (events_i.entropy_valid),
      .entropy_ready_o     (entropy_ready),
      .entropy_data_i      (events_i.entropy_data),
      .sideload_in_valid_i (events_i.sideload_in_valid),
      .sideload_in_ready_o (sideload_in_ready),
      .sideload_out_valid_o(sideload_out_valid),
      .sideload_out_ready_i(events_i.sideload_out_ready),
      .*
    );
  end else begin : gen_no_keys
    logic unused;

    assign {source_state, target_state, key_errors, alert, raises_alert, read_data_o} = '0;
    assign {entropy_ready, sideload_in_ready, sideload_out_valid, sideload_out_data_o} = '0;
    assign read_ready_o = 1'b1;
    assign unused = ^{events_i, alarm_i, granted, updating, update, access_i, sideload_in_data_i, slot_masks_i};
  end

  assign standing_o = '{
    busy: busy || pin_q[0],
    alert: alert,
    completion: '{done: done, valid: valid, errors: errors, cycles: cycles, wipe_cycles: wipe_cycles},
    source_state: source_state,
    entropy_ready: entropy_ready,
    sideload_in_ready: sideload_in_ready,
    sideload_out_valid: sideload_out_valid
  };

  assign orders_o = '{
    start: start || resume,
    entry: entry,
    loaded: loaded,
    expanding: expanding,
    format: command_i.format,
    more: command_i.more,
    counter: '0,
    clear: clear,
    sweep: sweep,
    sweep_addr: sweep_addr,
    routes: routes
  };

  logic unused_fields;
  assign unused_fields = ^{settings_i, report_i.retried};

endmodule
