// The command queue. A command passes through four stages, each of which holds one: its entry is
// fetched, its inputs are planned, it runs, and its completion is written.
//
// Its inputs are asked for once the program before it has ended, so they arrive during that one's
// wipe, and never lie in the staging RAM while another command's program runs.
module kyanite_ring
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::completion_t;
  import kyanite_pkg::descriptor_t;
  import kyanite_queue_pkg::*;
#(
  parameter int unsigned EntryBeats = 8  // 15 with the upper halves of the addresses
) (
  input  logic          clk_i,
  input  logic          rst_ni,
  input  queue_setup_t  setup_i,
  output queue_status_t status_o,
  output logic          busy_o,
  input  logic          abort_i,

  output logic          wants_entry_o,
  output ring_index_t   entry_index_o,
  input  logic          entry_asked_i,
  input  logic          entry_refused_i,
  input  logic          beat_i,
  input  logic [63:0]   beat_data_i,
  input  logic          beat_fault_i,
  output queue_write_t  write_o,

  input  logic          may_plan_i,
  output logic          plans_o,
  output outline_t      outline_o,
  output logic          planned_bank_o,

  input  logic          core_busy_i,
  output logic          start_o,
  output logic          running_bank_o,
  input  completion_t   completion_i,

  input  descriptor_t   completions_i,   // their ring, from the end of a program
  output logic          completes_o,     // the write master is idle, and takes any beat at once
  output logic          completion_valid_o,
  output logic [31:3]   completion_beat_o,
  output logic [63:0]   completion_data_o,
  input  logic          answered_i,
  input  logic          answer_fault_i,
  output logic          owes_o           // the next answer is the completion's
);

  localparam logic [3:0] EntryVersion = 4'd1;

  typedef enum logic [1:0] {NO_ENTRY, AWAITED, JUDGED, FETCHED} entry_e;

  entry_e entry_q;
  header_t fetched_q, planned_q;
  stops_t stops_q;
  count_t fetch_q, started_q, completed_q;
  logic [3:0] beat_q;
  logic rung_q, active_q, is_planned_q, presented_q, running_q, faulty_q, stopped, has_more, quiet;
  logic interrupts_q, owed_interrupt_q, notifies_q, presents, malformed, restarts;

  assign stopped  = stops_q != '0;
  assign has_more = fetch_q != setup_i.tail && !stopped;
  assign busy_o   = rung_q || active_q;
  assign restarts = setup_i.restart || !rst_ni;

  // Fetching. Two banks of buffer registers take turns: the one that is written is that of a command
  // whose program has ended.
  assign entry_index_o = ring_index_t'(fetch_q) & setup_i.mask;
  assign malformed     = fetched_q.version != EntryVersion || fetched_q.more;
  assign write_o = '{
    valid: beat_i && !beat_q[3],
    valid_high: beat_i && beat_q[3],
    place: queued_place(fetch_q[0], beat_q[2:0]),
    descriptor: '{address: beat_data_i[31:0], length: beat_data_i[63:32]}
  };

  // Planning.
  assign plans_o   = entry_q == FETCHED && !stopped && may_plan_i && !is_planned_q && !(fetched_q.waits && running_q);
  assign outline_o = '{
    op: fetched_q.op,
    set: fetched_q.set,
    format: fetched_q.format,
    more: 1'b0,
    from_slot: fetched_q.from_slot,
    seed_in_memory: fetched_q.seed_from == SEED_SOURCE_MEMORY
  };
  assign planned_bank_o = !fetch_q[0];

  // Running. The core wants its command a cycle before the start.
  assign presents       = is_planned_q && !core_busy_i;
  assign running_bank_o = !started_q[0];

  // Completing.
  errors_t errors_q;
  ring_index_t slot;
  logic [32:3] beat;
  logic ended_q, fits_q, finishes, lands;

  assign slot     = ring_index_t'(completed_q) & setup_i.mask;
  assign beat     = 30'(completions_i.address[31:3]) + 30'(slot);
  assign finishes = running_q && completion_i.done;
  assign lands    = owes_o && answered_i && !answer_fault_i;
  assign quiet    = entry_q == NO_ENTRY && !has_more && !wants_entry_o && !is_planned_q && !start_o
      && !running_q && !ended_q && !owes_o && may_plan_i;

  assign completes_o        = ended_q;
  assign completion_valid_o = ended_q && fits_q && !stops_q.ring_write;
  assign completion_data_o  = {completion_i.cycles, 1'b1, completion_i.valid, 30'(errors_q)};

  always_ff @(posedge clk_i) begin
    rung_q <= setup_i.doorbell || (rung_q && !active_q);
    if (active_q ? quiet : rung_q && !core_busy_i) active_q <= !active_q;
    notifies_q <= (active_q && quiet) || (lands && owed_interrupt_q);
    if (abort_i && busy_o) stops_q.aborted <= 1'b1;

    wants_entry_o <= active_q && entry_q == NO_ENTRY && has_more && !entry_asked_i && !entry_refused_i;
    if (entry_refused_i) stops_q.ring_read <= 1'b1;
    if (beat_i) {beat_q, faulty_q} <= {beat_q + 1'b1, faulty_q || beat_fault_i};
    if (beat_i && beat_q == 4'd7) fetched_q <= beat_data_i;
    case (entry_q)
      NO_ENTRY: begin
        {beat_q, faulty_q} <= '0;
        if (entry_asked_i) entry_q <= AWAITED;
      end
      AWAITED: if (beat_i && beat_q == 4'(EntryBeats - 1)) entry_q <= JUDGED;
      JUDGED: begin
        entry_q <= FETCHED;
        if (faulty_q) stops_q.ring_read <= 1'b1;
        else if (malformed) stops_q.malformed <= 1'b1;
      end
      default: if (plans_o || stopped) entry_q <= NO_ENTRY;
    endcase

    if (plans_o) {is_planned_q, planned_q, fetch_q} <= {1'b1, fetched_q, fetch_q + 1'b1};
    if (start_o || stops_q.aborted) is_planned_q <= 1'b0;

    presented_q <= presents;
    start_o     <= presented_q && presents;
    errors_q    <= (presented_q ? '0 : errors_q) | completion_i.errors;
    if (start_o) {running_q, interrupts_q, started_q} <= {1'b1, planned_q.interrupts, started_q + 1'b1};
    if (finishes) running_q <= 1'b0;

    completion_beat_o <= beat[31:3];
    fits_q <= !beat[32] && completions_i.address[2:0] == '0
        && (completions_i.length[31:10] != '0 || completions_i.length[9:3] > slot);
    ended_q <= finishes;
    if (answered_i) owes_o <= 1'b0;
    if (completion_valid_o) {owes_o, owed_interrupt_q} <= {1'b1, interrupts_q};
    if (lands) completed_q <= completed_q + 1'b1;
    if ((ended_q && !fits_q) || (owes_o && answer_fault_i)) stops_q.ring_write <= 1'b1;

    if (restarts) {stops_q, fetch_q, started_q, completed_q} <= '0;
    if (!rst_ni) begin
      {rung_q, active_q, notifies_q, wants_entry_o, is_planned_q, presented_q, start_o} <= '0;
      {running_q, ended_q, owes_o} <= '0;
      entry_q <= NO_ENTRY;
    end
  end

  assign status_o = '{
    active: active_q,
    notifies: notifies_q,
    presents: presents,
    header: planned_q,
    completed: completed_q,
    started: started_q,
    stops: stops_q
  };

  logic unused;
  assign unused = ^{completion_i.wipe_cycles, completions_i.length[2:0]};

endmodule
