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
  import kyanite_work_pkg::*;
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
  output logic                     confirmed_o,    // a guard's second copy of the verdict
  input  logic                     fault_i,        // the front end has found one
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

  events_t events;
  standing_t standing;
  orders_t control_orders, orders;
  report_t control_report, report;
  access_t control_access, access;
  slot_masks_t slot_masks;
  beat_data_t control_data, secret_data;
  logic alarm, inner_ready;

  assign events = '{
    start: start_i,
    aborts: abort_i,
    erases: erase_i,
    zeroize: zeroize_i,
    memory_idle: memory_idle_i,
    read_error: read_error_i,
    write_error: write_error_i,
    entropy_valid: entropy_valid_i,
    entropy_data: entropy_data_i,
    sideload_in_valid: sideload_in_valid_i,
    sideload_out_ready: sideload_out_ready_i
  };

  kyanite_control u_control (
    .events_i    (events),
    .alarm_i     (alarm),
    .standing_o  (standing),
    .orders_o    (control_orders),
    .report_i    (control_report),
    .slot_masks_i(slot_masks),
    .access_i    (control_access),
    .read_ready_o(inner_ready),
    .read_data_o (control_data),
    .*
  );

  assign {busy_o, alert_o, completion_o}        = {standing.busy, standing.alert, standing.completion};
  assign cancel_o                               = control_orders.clear;
  assign {entropy_ready_o, sideload_in_ready_o} = {standing.entropy_ready, standing.sideload_in_ready};

  write_t stored, write;
  layout_e layout;
  descriptor_t store_descriptor;
  logic store_ready, masks_fail;

  if (Cfg.guard == GUARD_TWICE) begin : gen_guard
    kyanite_guard u_guard (
      .events_i        (events),
      .fault_i         (fault_i || masks_fail),
      .alarm_o         (alarm),
      .standing_i      (standing),
      .sideload_data_i (sideload_out_data_o),
      .sideload_valid_o(sideload_out_valid_o),
      .slot_masks_i    (slot_masks),
      .orders_i        (control_orders),
      .orders_o        (orders),
      .report_i        (report),
      .report_o        (control_report),
      .access_i        (access),
      .access_o        (control_access),
      .read_ready_i    (inner_ready),
      .read_data_i     (control_data),
      .read_data_o     (secret_data),
      .buffer_i        (buffer_o[1]),
      .descriptor_i    (descriptor_i[1]),
      .descriptor_o    (store_descriptor),
      .stored_i        (stored),
      .layout_i        (layout),
      .store_ready_o   (store_ready),
      .write_o         (write),
      .*
    );
  end else begin : gen_no_guard
    logic unused;

    assign {orders, secret_data}            = {control_orders, control_data};
    assign {control_report, control_access} = {report, access};
    assign {write, store_ready}             = {stored, write_ready_i};
    assign {store_descriptor, alarm}        = {descriptor_i[1], 1'b0};
    assign sideload_out_valid_o             = standing.sideload_out_valid;
    assign source_state_o                   = standing.source_state;
    assign {confirmed_o, unused}            = {1'b0, ^{fault_i, masks_fail, layout}};
  end

  assign write_valid_o                     = write.valid;
  assign write_buffer_o                    = write.buffer;
  assign {write_beat_o, write_last_beat_o} = {write.beat, write.last_beat};
  assign {write_data_o, write_strobe_o}    = {write.data, write.strobe};

  job_t job;
  errors_t program_errors;
  logic [Units-1:0] push, retire;
  logic [15:0] counter;
  logic [6:0] hint_limit;
  logic reject, secret_reject, secret_flag, length_error;

  assign report.errors = program_errors | errors_t'{length: length_error, default: 1'b0};
  assign report.again  = 1'b0;

  kyanite_sequencer #(.Cfg(Cfg), .Loadable(Loadable)) u_sequencer (
    .clk_i,
    .clear_i        (orders.clear),
    .start_i        (orders.start),
    .entry_i        (orders.entry),
    .loaded_i       (orders.loaded),
    .format_i       (orders.format),
    .more_i         (orders.more),
    .counter_i      (orders.counter),
    .loading_i,
    .feed_i,
    .feed_more_i,
    .hungry_o,
    .end_o          (report.ended),
    .wipe_rows_o    (report.wipe_rows),
    .errors_o       (program_errors),
    .retry_o        (report.retried),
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
    .clear_i          (orders.clear),
    .sweep_i          (orders.sweep),
    .sweep_addr_i     (orders.sweep_addr),
    .masks_off_i      (Cfg.evaluation && settings_i.masks_off),
    .shuffling_off_i  (Cfg.evaluation && settings_i.shuffling_off),
    .masks_fail_o     (masks_fail),
    .push_i           (push),
    .job_i            (job),
    .retire_o         (retire),
    .reject_o         (reject),
    .secret_reject_o  (secret_reject),
    .length_error_o   (length_error),
    .secret_flag_i    (secret_flag),
    .prehash_i        (orders.format == MESSAGE_FORMAT_PREHASH),
    .counter_i        (counter),
    .hint_limit_i     (hint_limit),
    .descriptor_i     ({store_descriptor, descriptor_i[0]}),
    .routes_i         (orders.routes),
    .slot_masks_o     (slot_masks),
    .inner_read_o     (access.read),
    .inner_waits_o    (access.read_waits),
    .inner_ready_i    (inner_ready),
    .secret_data_i    (secret_data),
    .inner_write_o    (access.write),
    .inner_data_o     (access.data),
    .write_valid_o    (stored.valid),
    .write_ready_i    (store_ready),
    .write_buffer_o   (stored.buffer),
    .write_layout_o   (layout),
    .write_beat_o     (stored.beat),
    .write_last_beat_o(stored.last_beat),
    .write_data_o     (stored.data),
    .write_strobe_o   (stored.strobe),
    .*
  );

  logic unused_order;
  assign unused_order = orders.expanding;

endmodule
