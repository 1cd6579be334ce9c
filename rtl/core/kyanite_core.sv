// The coprocessor without a bus: it takes a command, asks for the beats of its buffers, and gives a
// completion. A front end in rtl/bus supplies the registers and the memory.
//
// start_i is a pulse, in the cycle after one without busy_o. command_i is stable from start_i until
// busy_o falls, and its slots from the cycle before. Descriptors are stable too, but for MESSAGE's
// while hungry_o is set.
module kyanite_core
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
#(
  parameter bit Loadable = 1'b1,
  localparam config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned Bytes = Cfg.bus_bytes,
  localparam int unsigned LaneBits = $clog2(Bytes)
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,

  input  logic                     start_i,
  input  command_t                 command_i,
  output logic                     busy_o,
  output completion_t              completion_o,
  output logic                     hungry_o,       // it waits for the next fragment of MESSAGE
  input  logic                     feed_i,
  input  logic                     feed_more_i,
  input  logic                     abort_i,        // a pulse: end any command, and wipe
  input  logic                     erase_i,        // the same, with the slots and the sideload output
  input  settings_t                settings_i,
  input  loading_t                 loading_i,
  output slot_state_t              source_state_o,

  // Where a buffer is, for the load unit and for the store unit. The answer is combinational.
  output buffer_e [1:0]            buffer_o,
  input  descriptor_t [1:0]        descriptor_i,

  // Memory, in whole beats. After cancel_o, the front end drops what it has not yet delivered.
  output logic                     cancel_o,
  input  logic                     memory_idle_i,  // every read and write has been answered
  output logic                     read_start_o,
  output buffer_e                  read_buffer_o,  // whose beats they are
  output logic [31:LaneBits]       read_first_o,
  output logic [31:LaneBits]       read_last_o,
  output logic                     read_room_o,
  input  logic                     read_push_i,
  input  logic [8*Bytes-1:0]       read_data_i,
  input  logic                     read_last_i,
  input  logic                     read_error_i,
  output logic                     write_valid_o,
  input  logic                     write_ready_i,
  output buffer_e                  write_buffer_o,
  output logic [31:LaneBits]       write_beat_o,
  output logic [31:LaneBits]       write_last_beat_o,
  output logic [8*Bytes-1:0]       write_data_o,
  output logic [Bytes-1:0]         write_strobe_o,
  input  logic                     write_error_i,

  // These are the top's ports of the same names.
  input  logic                     zeroize_i,
  output logic                     alert_o,
  input  logic                     entropy_valid_i,
  output logic                     entropy_ready_o,
  input  logic [31:0]              entropy_data_i,
  input  logic                     sideload_in_valid_i,
  output logic                     sideload_in_ready_o,
  input  logic [8*SlotBytes-1:0]   sideload_in_data_i,
  output logic                     sideload_out_valid_o,
  input  logic                     sideload_out_ready_i,
  output logic [8*SecretBytes-1:0] sideload_out_data_o
);

  localparam int unsigned Units = unit_count(Cfg.sponges, Cfg.curve);

  errors_t errors, faults, program_errors, key_errors;
  logic [1:0] pin_q;
  logic busy, running, zeroize, pin_rises, raises_alert, denied, access_denied, length_error;

  always_ff @(posedge clk_i) pin_q <= {pin_q[0], zeroize_i};
  assign pin_rises = pin_q == 2'b01;
  assign zeroize   = erase_i || pin_rises || raises_alert;
  assign busy_o    = busy || pin_q[0];

  always_comb begin
    faults            = program_errors | key_errors;
    faults.denied    |= denied || access_denied;
    faults.length    |= length_error;
    faults.bus_read  |= read_error_i;
    faults.bus_write |= write_error_i;
    errors            = faults;
    errors.aborted   |= (running || start_i) && (erase_i || abort_i || pin_rises);
  end

  pc_t wipe_rows, entry;
  bank_addr_t sweep_addr;
  logic [31:0] cycles;
  logic [15:0] wipe_cycles;
  logic done, valid, ended, expanding, resume, wipes_all, clear, sweep;

  kyanite_lifecycle #(.AllRows(kyanite_profile_pkg::AllRows)) u_lifecycle (
    .clk_i,
    .rst_ni,
    .start_i,
    .end_i        (ended && !expanding),
    .wipe_rows_i  (wipe_rows),
    .wipe_all_i   (wipes_all),
    .error_i      (faults != '0),
    .abort_i      (zeroize || abort_i),
    .bus_idle_i   (memory_idle_i),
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

  assign completion_o = '{done: done, valid: valid, errors: errors, cycles: cycles, wipe_cycles: wipe_cycles};
  assign cancel_o     = clear;

  routes_t routes;
  slot_state_t target_state, update;
  logic granted, loaded, updating;

  kyanite_grant u_grant (
    .clk_i,
    .rst_ni,
    .zeroize_i      (zeroize),
    .clear_i        (clear),
    .start_i,
    .command_i,
    .source_i       (source_state_o),
    .target_i       (target_state),
    .sideload_full_i(sideload_out_valid_o),
    .root_only_i    (settings_i.root_only),
    .alert_i        (alert_o),
    .program_end_i  (ended),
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

  inner_req_t inner_read, inner_write;
  slot_masks_t slot_masks;
  logic [8*Bytes-1:0] secret_data, inner_data;
  logic inner_waits, inner_ready;

  // An access that the routes forbid goes to a space that holds nothing.
  always_ff @(posedge clk_i) begin
    access_denied <= !clear && (inner_read.space == SPACE_DENIED || inner_write.space == SPACE_DENIED);
  end

  if (Cfg.key_slots > 0) begin : gen_keys
    kyanite_keys #(.Bytes(Bytes), .SlotRam(Cfg.slot_ram)) u_keys (
      .zeroize_i     (zeroize),
      .clear_i       (clear),
      .sweep_i       (sweep),
      .sweep_addr_i  (sweep_addr),
      .timeout_i     (settings_i.port_timeout),
      .target_state_o(target_state),
      .granted_i     (granted),
      .routes_i      (routes),
      .updating_i    (updating),
      .update_i      (update),
      .errors_i      (errors),
      .done_i        (done),
      .errors_o      (key_errors),
      .raises_alert_o(raises_alert),
      .slot_masks_i  (slot_masks),
      .read_i        (inner_read),
      .read_waits_i  (inner_waits),
      .read_ready_o  (inner_ready),
      .read_data_o   (secret_data),
      .write_i       (inner_write),
      .write_data_i  (inner_data),
      .*
    );
  end else begin : gen_no_keys
    logic unused;

    assign {source_state_o, target_state, key_errors, alert_o, raises_alert, secret_data} = '0;
    assign {entropy_ready_o, sideload_in_ready_o, sideload_out_valid_o, sideload_out_data_o} = '0;
    assign inner_ready = 1'b1;
    assign unused = ^{settings_i, granted, updating, update, inner_read, inner_write, inner_data, inner_waits,
                      entropy_valid_i, entropy_data_i, sideload_in_valid_i, sideload_in_data_i,
                      sideload_out_ready_i, slot_masks};
  end

  job_t job;
  logic [Units-1:0] push, retire;
  logic [15:0] counter;
  logic [6:0] hint_limit;
  logic reject, secret_reject, secret_flag;

  kyanite_sequencer #(.Cfg(Cfg), .Loadable(Loadable)) u_sequencer (
    .clk_i,
    .clear_i        (clear),
    .start_i        (start_i || resume),
    .entry_i        (entry),
    .loaded_i       (loaded),
    .format_i       (command_i.format),
    .more_i         (command_i.more),
    .loading_i,
    .feed_i,
    .feed_more_i,
    .hungry_o,
    .end_o          (ended),
    .wipe_rows_o    (wipe_rows),
    .errors_o       (program_errors),
    .push_o         (push),
    .job_o          (job),
    .retire_i       (retire),
    .reject_i       (reject),
    .secret_reject_i(secret_reject),
    .secret_flag_o  (secret_flag),
    .counter_o      (counter),
    .hint_limit_o   (hint_limit)
  );

  kyanite_datapath #(.Cfg(Cfg)) u_datapath (
    .clear_i        (clear),
    .sweep_i        (sweep),
    .sweep_addr_i   (sweep_addr),
    .masks_off_i    (Cfg.evaluation && settings_i.masks_off),
    .shuffling_off_i(Cfg.evaluation && settings_i.shuffling_off),
    .push_i         (push),
    .job_i          (job),
    .retire_o       (retire),
    .reject_o       (reject),
    .secret_reject_o(secret_reject),
    .length_error_o (length_error),
    .secret_flag_i  (secret_flag),
    .prehash_i      (command_i.format == MESSAGE_FORMAT_PREHASH),
    .counter_i      (counter),
    .hint_limit_i   (hint_limit),
    .routes_i       (routes),
    .slot_masks_o   (slot_masks),
    .inner_read_o   (inner_read),
    .inner_waits_o  (inner_waits),
    .inner_ready_i  (inner_ready),
    .secret_data_i  (secret_data),
    .inner_write_o  (inner_write),
    .inner_data_o   (inner_data),
    .*
  );

endmodule
