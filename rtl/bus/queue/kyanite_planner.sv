// Works out a command's reads before its program makes them, and in the same order.
//
// A plan lists a program's first loads from the host, which for a program in ROM is all of them. Each
// goes through the same checks as in the load unit. One that fails them ends the plan, and the load
// unit reports it when it gets there. With no plan to follow, it finds the command ring's next entry.
module kyanite_planner
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::loading_t;
  import kyanite_operations_pkg::OperationsLoaded;
  import kyanite_queue_pkg::*;
#(
  parameter bit Loadable = 1'b1,
  parameter int unsigned EntryBytesRead = 64
) (
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        start_i,
  input  outline_t    outline_i,      // with start_i
  input  logic [1:0]  bank_i,         // the upper bits of its buffers' places, from then on
  input  buffer_set_t readable_i,     // by the loaded program
  input  loading_t    loading_i,
  input  logic        feed_i,
  input  logic        feed_more_i,
  output logic        idle_o,

  input  logic        wants_entry_i,  // until a range or a fault has answered it
  input  ring_index_t entry_index_i,
  output logic        entry_fault_o,

  output place_t      place_o,
  input  descriptor_t descriptor_i,

  output logic        valid_o,
  input  logic        ready_i,
  output logic        is_entry_o,
  output logic [31:3] first_o,
  output logic [31:3] last_o
);

  localparam place_t CommandRing = 5'd8;
  localparam int unsigned EntryBytes = 128;

  typedef enum logic [2:0] {
    IDLE,
    PICK,     // the next step is at the output of its memory
    CHECK,    // it is in step_q, if there is one, and may not apply to this command
    MEASURE,
    OFFER,
    HUNGRY    // the step comes again for the next fragment
  } state_e;

  state_e state_d, state_q;
  step_t in_rom, noted, step_q;
  logic [1:0] format_q;
  logic rom_valid, noted_valid, picked_q, has_step_q, loaded_q, more_q, from_slot_q, seed_in_memory_q;

  kyanite_plan_rom u_rom (
    .clk_i,
    .command_i({outline_i.op, outline_i.set}),
    .first_i  (state_q == IDLE),
    .next_i   (picked_q),
    .valid_o  (rom_valid),
    .step_o   (in_rom)
  );

  kyanite_plan_recorder u_recorder (
    .clk_i,
    .loading_i,
    .rewind_i(state_q == IDLE),
    .next_i  (state_q == PICK),
    .valid_o (noted_valid),
    .step_o  (noted)
  );

  logic [31:0] first, last, size;
  logic applies, measured, empty, fault, misaligned, too_long_q;
  state_e after_step;

  assign applies = is_entry_o || (has_step_q && step_q.formats[format_q] && !(step_q.unless_slot && from_slot_q)
      && (step_q.buffer != 3'(BUFFER_SEED) || seed_in_memory_q)
      && (!loaded_q || readable_i[4'(step_q.buffer)]));
  assign place_o = is_entry_o ? CommandRing : {bank_i, step_q.buffer};

  kyanite_span u_span (
    .clk_i,
    .clear_i,
    .start_i   (state_q == CHECK && applies),
    .internal_i(1'b0),
    .descriptor_i,
    .offset_i  (step_q.offset),
    .length_i  (step_q.length),
    .one_more_i(1'b0),
    .size_o    (size),
    .ready_o   (measured),
    .first_o   (first),
    .last_o    (last),
    .empty_o   (empty),
    .fault_o   (fault)
  );

  assign misaligned    = is_entry_o && first[2:0] != '0;
  assign entry_fault_o = is_entry_o && (fault || (measured && misaligned));
  assign valid_o       = state_q == OFFER || (measured && !empty && !misaligned && !too_long_q);
  assign first_o       = first[31:3];
  assign last_o        = last[31:3];
  assign idle_o        = state_q == IDLE;
  assign after_step    = is_entry_o || too_long_q ? IDLE : step_q.repeats && more_q ? HUNGRY : PICK;

  always_comb begin
    state_d = state_q;
    case (state_q)
      IDLE:    if (start_i) state_d = PICK;
               else if (wants_entry_i) state_d = CHECK;
      PICK:    state_d = CHECK;
      CHECK:   state_d = applies ? MEASURE : has_step_q ? PICK : IDLE;
      MEASURE: if (fault) state_d = IDLE;
               else if (measured) state_d = valid_o && !ready_i ? OFFER : after_step;
      OFFER:   if (ready_i) state_d = after_step;
      HUNGRY:  if (feed_i) state_d = CHECK;
      default: state_d = IDLE;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q  <= clear_i ? IDLE : state_d;
    picked_q <= state_q == PICK && !clear_i;
    if (state_q == PICK) {has_step_q, step_q} <= loaded_q ? {noted_valid && !more_q, noted} : {rom_valid, in_rom};
    if (state_q == IDLE) begin
      is_entry_o       <= !start_i;
      has_step_q       <= 1'b0;
      step_q           <= '0;
      step_q.offset    <= offset_t'(entry_index_i * (EntryBytes / OffsetUnit));
      step_q.length    <= 8'(EntryBytesRead);
      loaded_q         <= Loadable && OperationsLoaded[outline_i.op];
      format_q         <= outline_i.format;
      more_q           <= outline_i.more;
      from_slot_q      <= outline_i.from_slot;
      seed_in_memory_q <= outline_i.seed_in_memory;
    end
    // The program is about to refuse such a context, so none of it is read.
    too_long_q <= step_q.buffer == 3'(BUFFER_CONTEXT) && size[31:8] != '0;
    if (state_q == HUNGRY && feed_i) more_q <= feed_more_i;
  end

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (feed_i && !clear_i) assert (state_q inside {HUNGRY, IDLE})
    else $error("%m: the program is ahead of its plan");
  end
`endif

  logic unused;
  assign unused = ^{last[2:0], size[7:0]};

endmodule
