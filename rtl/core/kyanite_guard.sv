// Stands between the control and the work, and lets out only what the work has made twice.
//
//   store unit ──> entries ──┬── first run ──> hold ──┬──> release ──> memory, slot, sideload
//                            └── second run ──> comparison <──┘
//
// What both runs share, the control and the repeater, has a shadow. Any difference raises the alarm.
module kyanite_guard
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  logic                     fault_i,  // found elsewhere
  output logic                     alarm_o,  // one pulse, after which nothing leaves until a reset
  output logic                     confirmed_o,
  output slot_state_t              source_state_o,

  // The control's ports.
  input  events_t                  events_i,
  input  command_t                 command_i,
  input  settings_t                settings_i,
  input  standing_t                standing_i,
  input  logic [8*SlotBytes-1:0]   sideload_in_data_i,
  input  logic [8*SecretBytes-1:0] sideload_data_i,
  output logic                     sideload_valid_o,
  input  slot_masks_t              slot_masks_i,
  input  logic                     read_ready_i,

  // These pass through.
  input  orders_t                  orders_i,
  output orders_t                  orders_o,
  input  report_t                  report_i,
  output report_t                  report_o,
  input  access_t                  access_i,
  output access_t                  access_o,
  input  beat_data_t               read_data_i,
  output beat_data_t               read_data_o,
  input  buffer_e                  buffer_i,
  input  descriptor_t              descriptor_i,
  output descriptor_t              descriptor_o,
  input  write_t                   stored_i,
  input  layout_e                  layout_i,
  output logic                     store_ready_o,
  output write_t                   write_o,
  input  logic                     write_ready_i
);

  entry_t entry, held;
  layout_e layout;
  hold_req_t request, shadow_request;
  stored_t stored;
  phase_e phase, shadow_phase;
  write_t write, shadow_write;
  logic entry_valid, entry_ready, compares, compared, comparison_idle, runs_differ, astray, undrawn;

  kyanite_entries u_entries (
    .clear_i       (orders_o.clear),
    .stays_inside_i(orders_i.routes.secret != SPACE_HOST),
    .valid_o       (entry_valid),
    .ready_i       (entry_ready),
    .entry_o       (entry),
    .layout_o      (layout),
    .*
  );

  // In a wipe the entry is zero, and so is the address of a read.
  kyanite_ram #(.Width($bits(stored_t)), .Depth(HoldEntries)) u_ram (
    .clk_i,
    .we_i   (orders_i.sweep || request.write),
    .waddr_i(orders_i.sweep ? orders_i.sweep_addr : request.write_row),
    .wdata_i({!(^entry), entry}),
    .re_i   (orders_i.sweep ? orders_i.sweep_addr[0] : request.read),
    .raddr_i(request.read_row),
    .rdata_o(stored)
  );

  kyanite_comparison u_comparison (
    .clk_i,
    .clear_i    (orders_i.clear),
    .sweep_i    (orders_i.sweep),
    .sweep_row_i(orders_i.sweep_addr[5:0]),
    .valid_i    (compares),
    .ready_o    (compared),
    .first_i    (held),
    .second_i   (entry),
    .layout_i   (layout),
    .idle_o     (comparison_idle),
    .differs_o  (runs_differ)
  );

  kyanite_kept u_kept (
    .sweep_i    (orders_i.sweep),
    .sweep_row_i(orders_i.sweep_addr[4:0]),
    .first_run_i(phase == PHASE_FIRST),
    .undrawn_o  (undrawn),
    .*
  );

  kyanite_repeater u_repeater (
    .seeded_i         (slot_masks_i.valid),
    .phase_o          (phase),
    .fault_o          (astray),
    .entry_valid_i    (entry_valid),
    .entry_ready_o    (entry_ready),
    .request_o        (request),
    .stored_i         (stored),
    .compares_o       (compares),
    .held_o           (held),
    .compared_i       (compared),
    .comparison_idle_i(comparison_idle),
    .write_o          (write),
    .*
  );

  standing_t shadow_standing;
  orders_t shadow_orders;
  beat_data_t shadow_data;
  logic [Shares-1:0][255:0] sideload, shadow_sideload;
  logic shadow_ready;

  kyanite_shadow u_shadow (
    .alarm_i            (alarm_o),
    .entry_valid_i      (entry_valid),
    .stored_i           (stored),
    .compared_i         (compared),
    .comparison_idle_i  (comparison_idle),
    .standing_o         (shadow_standing),
    .sideload_out_data_o(shadow_sideload),
    .orders_o           (shadow_orders),
    .read_ready_o       (shadow_ready),
    .read_data_o        (shadow_data),
    .phase_o            (shadow_phase),
    .request_o          (shadow_request),
    .write_o            (shadow_write),
    .*
  );

  logic [Shares-1:0] sideload_differs;
  logic [7:0] differs_q;
  logic [3:0] awake_q;  // the copies start apart, and agree a few cycles after a reset
  logic tripped_q, announced_q, suspect, writes_differ;

  assign sideload      = sideload_data_i;
  assign writes_differ = write != shadow_write;
  always_comb for (int s = 0; s < Shares; s++) sideload_differs[s] = sideload[s] != shadow_sideload[s];

  always_ff @(posedge clk_i) begin
    differs_q <= {
      sideload_differs,
      writes_differ,
      standing_i != shadow_standing,
      orders_o != shadow_orders,
      {read_ready_i, read_data_i} != {shadow_ready, shadow_data},
      {phase, request} != {shadow_phase, shadow_request},
      fault_i || runs_differ || astray || (undrawn && !orders_i.clear)
    };
    awake_q     <= {awake_q[2:0], 1'b1};
    tripped_q   <= suspect;
    announced_q <= suspect && awake_q[3];  // apart, so that a fault in tripped_q is announced too
    alarm_o     <= suspect && !announced_q;
    if (!rst_ni) {awake_q, tripped_q, announced_q, alarm_o} <= '0;
  end

  assign suspect          = tripped_q || (awake_q[3] && differs_q != '0);
  assign source_state_o   = standing_i.source_state == shadow_standing.source_state && !suspect ? standing_i.source_state : '0;
  assign confirmed_o      = shadow_standing.completion.valid && !suspect;
  assign sideload_valid_o = standing_i.sideload_out_valid && shadow_standing.sideload_out_valid
      && sideload_differs == '0 && !suspect;

  always_comb begin
    write_o       = write;
    write_o.valid = write.valid && !writes_differ && !suspect;
  end

endmodule
