// Fetches one instruction a cycle from the microcode ROM. A jump or a call costs three cycles. A
// call names how many words to run, and returns at no cost once they have been fetched.
module kyanite_fetch
  import kyanite_isa_pkg::*;
(
  input  logic         clk_i,
  input  logic         clear_i,
  input  logic         jump_i,
  input  pc_t          target_i,
  input  logic [7:0]   call_words_i,  // zero for a plain jump
  input  logic         next_i,
  output logic         valid_o,
  output instruction_t instruction_o,
  output logic         advance_o,     // instruction_o is about to become upcoming_o
  output instruction_t upcoming_o
);

  pc_t pc_q, return_q;
  logic [7:0] call_left_q;
  logic fetching_q, fetched_q;

  assign advance_o = !valid_o || next_i;

  kyanite_microcode_rom u_rom (
    .clk_i,
    .read_i(advance_o),
    .addr_i(pc_q),
    .word_o(upcoming_o)
  );

  always_ff @(posedge clk_i) begin
    if (advance_o && fetching_q) begin
      pc_q <= call_left_q == 8'd1 ? return_q : pc_q + 1'b1;
      call_left_q <= call_left_q - 8'(call_left_q != '0);
      {fetched_q, valid_o, instruction_o} <= {1'b1, fetched_q, upcoming_o};
    end
    if (jump_i) begin
      {pc_q, call_left_q} <= {target_i, call_words_i};
      {fetching_q, fetched_q, valid_o} <= 3'b100;
      return_q <= pc_q - pc_t'(2);  // by now, the fetch is three words past the call
    end
    if (clear_i) {pc_q, return_q, call_left_q, fetching_q, fetched_q, valid_o, instruction_o} <= '0;
  end

endmodule
