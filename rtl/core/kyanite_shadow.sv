// Second copies of the control and the repeater, in lockstep with the first. Synthesis must not
// look across this boundary, or it would merge the two.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_shadow
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  events_t                  events_i,
  input  command_t                 command_i,
  input  settings_t                settings_i,
  input  logic                     alarm_i,
  input  logic [8*SlotBytes-1:0]   sideload_in_data_i,
  input  report_t                  report_i,
  input  access_t                  access_i,
  input  slot_masks_t              slot_masks_i,
  input  logic                     entry_valid_i,
  input  stored_t                  stored_i,
  input  logic                     compared_i,
  input  logic                     comparison_idle_i,
  input  logic                     write_ready_i,

  output standing_t                standing_o,
  output logic [8*SecretBytes-1:0] sideload_out_data_o,
  output orders_t                  orders_o,
  output logic                     read_ready_o,
  output beat_data_t               read_data_o,
  output phase_e                   phase_o,
  output hold_req_t                request_o,
  output write_t                   write_o
);

  orders_t orders;
  report_t report;
  access_t access;
  entry_t unused_entry;
  logic [2:0] unused;

  kyanite_control u_control (.orders_o(orders), .report_i(report), .access_i(access), .*);

  kyanite_repeater u_repeater (
    .orders_i     (orders),
    .report_o     (report),
    .access_o     (access),
    .seeded_i     (slot_masks_i.valid),
    .fault_o      (unused[0]),
    .entry_ready_o(unused[1]),
    .compares_o   (unused[2]),
    .held_o       (unused_entry),
    .*
  );

endmodule
