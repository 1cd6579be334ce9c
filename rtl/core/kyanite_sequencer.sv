// Issues instructions in order to the units' queues, and runs branches and control itself. It knows
// no algorithm. The secret flag goes only to LOAD_SELECT: no branch or verdict can see it.
module kyanite_sequencer
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  parameter bit Loadable = 1'b1,
  localparam int unsigned Units = unit_count(Cfg.sponges, Cfg.curve)
) (
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic             start_i,
  input  pc_t              entry_i,      // where start_i starts
  input  logic             loaded_i,     // in the program RAM
  input  message_format_e  format_i,
  input  logic             more_i,
  input  logic [15:0]      counter_i,
  input  loading_t         loading_i,
  input  logic             feed_i,
  input  logic             feed_more_i,
  output logic             hungry_o,
  output logic             end_o,        // the program has ended without an error
  output pc_t              wipe_rows_o,  // with end_o, in units of 16
  output errors_t          errors_o,
  output logic             retry_o,      // a new attempt begins

  output logic [Units-1:0] push_o,
  output job_t             job_o,
  input  logic [Units-1:0] retire_i,
  input  logic             reject_i,
  input  logic             secret_reject_i,
  output logic             secret_flag_o,
  output logic [15:0]      counter_o,
  output logic [6:0]       hint_limit_o
);

  instruction_t instruction, upcoming;
  branch_t branch, upcoming_branch;
  call_t call;
  control_t control;
  sample_t sample;

  assign job_o           = '{instruction.opcode, instruction.payload};
  assign branch          = instruction.payload;
  assign call            = instruction.payload;
  assign control         = instruction.payload;
  assign sample          = upcoming.payload;
  assign upcoming_branch = upcoming.payload;

  logic valid, wild, wait_over, ready, issue, holds, reject_q, more_q, stopped_q;
  logic jump_q, is_branch, is_control, needs_feed, advance, asks_fragment_q;
  logic [Units-1:0] upcoming_target, target_unit_q, full, idle;
  logic [7:0] call_words_q;
  pc_t target_q;

  always_comb begin
    upcoming_target                   = Units'(32'(is_for_curve(upcoming.opcode)) << UNIT_CURVE);
    upcoming_target[int'(UNIT_LANES)] = is_for_lanes(upcoming.opcode);
    upcoming_target[int'(UNIT_LOAD)]  = is_for_load(upcoming.opcode);
    upcoming_target[int'(UNIT_STORE)] = is_for_store(upcoming.opcode);
    for (int s = 0; s < Cfg.sponges; s++) begin
      upcoming_target[int'(UNIT_SAMPLER0)+s] = is_for_sampler(upcoming.opcode) && sample.sampler == 1'(s);
    end

    case (branch.condition)
      CONDITION_ALWAYS:    holds = 1'b1;
      CONDITION_REJECT:    holds = reject_q;
      CONDITION_NO_PREFIX: holds = format_i inside {MESSAGE_FORMAT_INTERNAL_MSG, MESSAGE_FORMAT_MU};
      CONDITION_MU:        holds = format_i == MESSAGE_FORMAT_MU;
      CONDITION_NOT_MU:    holds = format_i != MESSAGE_FORMAT_MU;
      CONDITION_FRAGMENT:  holds = more_q;
      default:             holds = 1'b0;
    endcase
  end

  assign is_branch  = instruction.opcode == OP_BRANCH;
  assign needs_feed = asks_fragment_q && more_q;
  assign ready      = valid && wait_over && !jump_q && !stopped_q;
  assign issue      = ready && (target_unit_q & full) == '0 && (!needs_feed || (hungry_o && feed_i));
  assign push_o     = ready ? target_unit_q & ~full : '0;
  assign is_control = ready && instruction.opcode == OP_CONTROL;
  assign retry_o    = is_control && control.action == ACTION_RETRY;

  kyanite_fetch #(.Loadable(Loadable)) u_fetch (
    .clk_i,
    .clear_i,
    .loading_i,
    .loaded_i,
    .jump_i       (jump_q),
    .target_i     (target_q),
    .call_words_i (call_words_q),
    .next_i       (issue),
    .valid_o      (valid),
    .wild_o       (wild),
    .instruction_o(instruction),
    .advance_o    (advance),
    .upcoming_o   (upcoming)
  );

  kyanite_scoreboard #(.Units(Units)) u_scoreboard (
    .clk_i,
    .clear_i,
    .issue_i     (push_o),
    .retire_i,
    .wait_unit_i (instruction.wait_unit),
    .wait_count_i(instruction.wait_count),
    .wait_over_o (wait_over),
    .full_o      (full),
    .idle_o      (idle)
  );

  // What decides an issue is decoded a stage ahead.
  always_ff @(posedge clk_i) begin
    if (advance) begin
      target_unit_q   <= upcoming_target;
      asks_fragment_q <= upcoming.opcode == OP_BRANCH && upcoming_branch.condition == CONDITION_FRAGMENT;
    end
  end

  logic fails, unknown, malformed;

  assign fails = is_control
      && (control.action == ACTION_FAIL || (control.action == ACTION_REQUIRE && reject_q));
  assign unknown = instruction.opcode == OP_CONTROL ? control.action > ACTION_END
      : target_unit_q == '0 && !is_for_sequencer(instruction.opcode);
  assign malformed = (ready && unknown) || (wild && !jump_q && !stopped_q);

  always_ff @(posedge clk_i) begin
    jump_q       <= start_i || (issue && (instruction.opcode == OP_CALL || (is_branch && holds)));
    target_q     <= start_i ? entry_i : branch.target;
    call_words_q <= instruction.opcode == OP_CALL && !start_i ? call.words : '0;

    // The host may move MESSAGE only once the load unit has finished with it.
    hungry_o <= ready && needs_feed && idle[int'(UNIT_LOAD)] && !issue;
    if (start_i) more_q <= more_i;
    else if (hungry_o && feed_i) more_q <= feed_more_i;

    if (reject_i) reject_q <= 1'b1;
    if (secret_reject_i) secret_flag_o <= 1'b1;
    if (start_i) counter_o <= counter_o | counter_i;
    if (retry_o) begin
      reject_q  <= 1'b0;
      counter_o <= counter_o + 16'(control.value);
    end
    if (is_control && control.action == ACTION_HINT_LIMIT) hint_limit_o <= control.value[6:0];

    end_o       <= is_control && control.action == ACTION_END;
    wipe_rows_o <= control.value;
    errors_o    <= fails ? errors_t'(1) << control.value[4:0] : '0;
    if (counter_o[15]) errors_o.attempts <= 1'b1;
    if (malformed) errors_o.microcode <= 1'b1;
    if (fails || malformed || (is_control && control.action == ACTION_END)) stopped_q <= 1'b1;
    if (start_i) stopped_q <= 1'b0;

    if (clear_i) begin
      {jump_q, target_q, call_words_q, hungry_o, more_q, reject_q, secret_flag_o, stopped_q} <= '0;
      {counter_o, hint_limit_o, end_o, wipe_rows_o, errors_o} <= '0;
    end
  end

  logic unused;
  assign unused = ^{branch, call, control, sample, idle, upcoming, upcoming_branch};

endmodule
