// The plan of the loaded program: its loads from the host, noted as its words are appended.
//
// The notes end where the path stops being certain, or when they are full. A branch for a fragment
// does not end them, so they hold only for a message in one piece.
module kyanite_plan_recorder
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::loading_t;
  import kyanite_queue_pkg::step_t;
(
  input  logic     clk_i,
  input  loading_t loading_i,
  input  logic     rewind_i,
  input  logic     next_i,
  output logic     valid_o,
  output step_t    step_o
);

  instruction_t word_q;
  load_t load;
  branch_t branch;
  logic [$bits(load.offset)+$bits(load.length)+2:0] notes[32];
  logic [4:0] count_q, position_q;
  logic appended_q, closed_q, notes_it, forks;

  assign load     = word_q.payload;
  assign branch   = word_q.payload;
  assign forks    = word_q.opcode == OP_CALL || (word_q.opcode == OP_BRANCH && branch.condition != CONDITION_FRAGMENT);
  assign notes_it = appended_q && !closed_q && count_q != '1
      && is_for_load(word_q.opcode) && word_q.opcode != OP_LITERAL && HostBuffers[load.buffer];

  always_ff @(posedge clk_i) begin
    word_q     <= loading_i.instruction;
    appended_q <= loading_i.append;
    if (notes_it) notes[count_q] <= {load.buffer[2:0], load.offset, load.length};
    if (notes_it) count_q <= count_q + 1'b1;
    if (appended_q && forks) closed_q <= 1'b1;
    if (loading_i.length == '0) {count_q, closed_q} <= '0;

    if (next_i) position_q <= position_q + 1'b1;
    if (rewind_i) position_q <= '0;
  end

  assign valid_o = position_q != count_q;
  assign step_o  = {4'hF, 2'b00, notes[position_q]};

  logic unused;
  assign unused = ^{word_q, load, branch};

endmodule
