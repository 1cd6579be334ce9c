// Stands between the core and a DMA. It fetches a command's inputs ahead of its loads, and starts the
// commands of the queue.
//
// The load unit's requests come in the plan's order, so each is served with the oldest staged range.
// Only a request beyond the plan goes to the bus.
module kyanite_dispatcher
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_queue_pkg::*;
#(
  parameter bit Loadable = 1'b1,
  parameter bit HighAddresses = 1'b0,
  parameter int unsigned Rows = 256
) (
  input  logic              clk_i,
  input  logic              rst_ni,
  output logic              busy_o,

  // The registers.
  input  queue_setup_t      setup_i,
  output queue_status_t     status_o,
  input  logic              start_i,
  input  command_t          command_i,
  input  loading_t          loading_i,
  input  logic              feed_i,         // and the core takes it
  input  logic              feed_more_i,
  input  logic              abort_i,        // of any kind
  output queue_write_t      write_o,
  output place_t [2:0]      place_o,        // for the load unit, the store unit and the planner
  input  descriptor_t [2:1] descriptor_i,
  output place_t [1:0]      moved_place_o,  // whose upper half a read takes, and a write
  input  logic [31:0]       high_i,

  // The core's ports of these names.
  output logic              core_start_o,
  input  logic              core_busy_i,
  input  completion_t       core_completion_i,
  input  buffer_e [1:0]     core_buffer_i,
  input  logic              core_cancel_i,
  output logic              core_memory_idle_o,
  input  logic              core_read_start_i,
  input  buffer_e           core_read_buffer_i,
  input  logic [31:3]       core_read_first_i,
  input  logic [31:3]       core_read_last_i,
  input  logic              core_read_room_i,
  output logic              core_read_push_o,
  output logic [63:0]       core_read_data_o,
  output logic              core_read_last_o,
  output logic              core_read_error_o,
  input  logic              core_write_valid_i,
  input  buffer_e           core_write_buffer_i,
  input  logic [31:3]       core_write_beat_i,
  input  logic [31:3]       core_write_last_beat_i,
  input  logic [63:0]       core_write_data_i,
  input  logic [7:0]        core_write_strobe_i,
  output logic              core_write_error_o,

  // The engine's ports of these names.
  output logic              cancel_o,
  input  logic              memory_idle_i,
  output logic              read_start_o,
  input  logic              read_ready_i,
  output logic [31:0]       read_high_o,
  output logic [31:3]       read_first_o,
  output logic [31:3]       read_last_o,
  input  logic              read_push_i,
  input  logic [63:0]       read_data_i,
  input  logic              read_last_i,
  input  logic              read_error_i,
  output logic              write_valid_o,
  output logic [31:3]       write_beat_o,
  output logic [31:3]       write_last_beat_o,
  output logic [63:0]       write_data_o,
  output logic [7:0]        write_strobe_o,
  input  logic              write_answered_i,
  input  logic              write_error_i
);

  localparam int unsigned EntryBeats = HighAddresses ? 15 : 8;
  localparam place_t CompletionRing = 5'd9;

  // in_program_q: the core has started, and has not begun its wipe. dropping_q: the inputs that were
  // asked for will not be used.
  logic in_program_q, dropping_q, serving_q, unsettled_q, reads_idle, planner_idle;
  logic queue_busy, queue_starts, queue_plans, planned_bank, running_bank, owes;
  logic wants_entry, entry_refused, planned, is_entry, takes_range, completes, completion_valid;
  logic beat, input_beat, entry_beat, beat_last, beat_fault;
  logic [63:0] beat_data, completion_data;
  logic [31:3] planned_first, planned_last, completion_beat;
  outline_t queued_outline, outline;
  ring_index_t entry_index;

  kyanite_ring #(.EntryBeats(EntryBeats)) u_ring (
    .clk_i,
    .rst_ni,
    .setup_i,
    .status_o,
    .busy_o            (queue_busy),
    .abort_i,
    .wants_entry_o     (wants_entry),
    .entry_index_o     (entry_index),
    .entry_asked_i     (planned && is_entry && takes_range),
    .entry_refused_i   (entry_refused),
    .beat_i            (entry_beat),
    .beat_data_i       (beat_data),
    .beat_fault_i      (beat_fault),
    .write_o,
    .may_plan_i        (!in_program_q && !dropping_q && planner_idle),
    .plans_o           (queue_plans),
    .outline_o         (queued_outline),
    .planned_bank_o    (planned_bank),
    .core_busy_i,
    .start_o           (queue_starts),
    .running_bank_o    (running_bank),
    .completion_i      (core_completion_i),
    .completions_i     (descriptor_i[1]),
    .completes_o       (completes),
    .completion_valid_o(completion_valid),
    .completion_beat_o (completion_beat),
    .completion_data_o (completion_data),
    .answered_i        (write_answered_i),
    .answer_fault_i    (write_error_i),
    .owes_o            (owes)
  );

  function automatic place_t place_of(buffer_e buffer, logic queued, logic bank);
    return queued ? queued_place(bank, buffer[2:0]) : place_t'(buffer);
  endfunction

  // Between two programs the store unit's ports are free, and give the ring of completions.
  assign core_start_o     = start_i || queue_starts;
  assign place_o[0]       = place_of(core_buffer_i[0], status_o.active, running_bank);
  assign place_o[1]       = in_program_q ? place_of(core_buffer_i[1], status_o.active, running_bank) : CompletionRing;
  assign moved_place_o[1] = in_program_q ? place_of(core_write_buffer_i, status_o.active, running_bank)
                                         : CompletionRing;
  assign moved_place_o[0] = planner_idle ? place_of(core_read_buffer_i, status_o.active, running_bank) : place_o[2];

  assign outline = status_o.active ? queued_outline : '{
    op: command_i.op,
    set: command_i.set,
    format: command_i.format,
    more: command_i.more,
    from_slot: command_i.from_slot,
    seed_in_memory: command_i.seed_from == SEED_SOURCE_MEMORY
  };

  kyanite_planner #(.Loadable(Loadable), .EntryBytesRead(8 * EntryBeats)) u_planner (
    .clk_i,
    .clear_i      (dropping_q || !rst_ni),
    .start_i      (start_i || queue_plans),
    .outline_i    (outline),
    .bank_i       (status_o.active ? {1'b1, planned_bank} : '0),
    .readable_i   (command_i.readable),
    .loading_i,
    .feed_i,
    .feed_more_i,
    .idle_o       (planner_idle),
    .wants_entry_i(wants_entry),
    .entry_index_i(entry_index),
    .entry_fault_o(entry_refused),
    .place_o      (place_o[2]),
    .descriptor_i (descriptor_i[2]),
    .valid_o      (planned),
    .ready_i      (takes_range),
    .is_entry_o   (is_entry),
    .first_o      (planned_first),
    .last_o       (planned_last)
  );

  logic [4:0] blocks;
  logic staged, staged_fault, empty, clean, unplanned, pops;

  assign unplanned = serving_q && planner_idle && reads_idle && empty;

  kyanite_bursts u_bursts (
    .clk_i,
    .rst_ni,
    .drop_i        (dropping_q),
    .idle_o        (reads_idle),
    .blocks_i      (blocks),
    .valid_i       (planned || unplanned),
    .ready_o       (takes_range),
    .is_entry_i    (is_entry && !planner_idle),
    .high_i,
    .first_i       (planner_idle ? core_read_first_i : planned_first),
    .last_i        (planner_idle ? core_read_last_i : planned_last),
    .ask_o         (read_start_o),
    .asked_i       (read_ready_i),
    .ask_high_o    (read_high_o),
    .ask_first_o   (read_first_o),
    .ask_last_o    (read_last_o),
    .answer_i      (read_push_i),
    .answer_data_i (read_data_i),
    .answer_ends_i (read_last_i),
    .answer_fault_i(read_error_i),
    .beat_o        (beat),
    .input_o       (input_beat),
    .entry_o       (entry_beat),
    .data_o        (beat_data),
    .last_o        (beat_last),
    .fault_o       (beat_fault)
  );

  kyanite_staging #(.Rows(Rows), .Width(66)) u_staging (
    .clk_i,
    .rst_ni,
    .drop_i  (dropping_q),
    .blocks_o(blocks),
    .empty_o (empty),
    .clean_o (clean),
    .push_i  (input_beat),
    .blank_i (!beat),
    .data_i  ({beat_fault, beat_last, beat_data}),
    .valid_o (staged),
    .pop_i   (pops),
    .data_o  ({staged_fault, core_read_last_o, core_read_data_o})
  );

  // A bus error waits in line with its beat, so it ends the command that it belongs to. The two
  // cycles until then are too few for the beat to have any effect.
  assign pops             = (serving_q || core_read_start_i) && staged && core_read_room_i;
  assign core_read_push_o = pops;

  assign busy_o = queue_busy || unsettled_q;

  // The core's end does not wait for the reads of the command after it.
  assign core_memory_idle_o = memory_idle_i
      && ((reads_idle && planner_idle && !serving_q) || !(in_program_q || dropping_q));

  always_ff @(posedge clk_i) begin
    if (core_cancel_i) in_program_q <= 1'b0;
    if (core_start_o) in_program_q <= 1'b1;
    unsettled_q       <= !reads_idle || !clean;
    dropping_q        <= (in_program_q && core_cancel_i) || abort_i || (dropping_q && (in_program_q || !reads_idle));
    serving_q         <= (serving_q || core_read_start_i) && !(pops && core_read_last_o) && !core_cancel_i;
    core_read_error_o <= pops && staged_fault && !core_cancel_i;
    if (!rst_ni) {in_program_q, dropping_q, serving_q, core_read_error_o} <= '0;
  end

  assign cancel_o           = core_cancel_i && !completes;
  assign write_valid_o      = core_write_valid_i || completion_valid;
  assign write_beat_o       = completes ? completion_beat : core_write_beat_i;
  assign write_last_beat_o  = completes ? completion_beat : core_write_last_beat_i;
  assign write_data_o       = completes ? completion_data : core_write_data_i;
  assign write_strobe_o     = completes ? '1 : core_write_strobe_i;
  assign core_write_error_o = write_error_i && !owes;

  logic unused;
  assign unused = ^command_i;

endmodule
