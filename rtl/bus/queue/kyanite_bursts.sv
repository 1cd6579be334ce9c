// Cuts ranges of beats into bursts that stay inside an aligned block of 16, and keeps up to 14 of them
// open, across ranges. It asks only for what there is room for, so it never refuses a beat.
//
// A burst that has been presented is held. While drop_i is set it asks for no more of an input, and
// discards the inputs that arrive. An entry of the command ring is always read to its end.
module kyanite_bursts (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        drop_i,      // until idle_o
  output logic        idle_o,
  input  logic [4:0]  blocks_i,    // of 16 beats: the room for inputs, not counting the open bursts

  input  logic        valid_i,
  output logic        ready_o,
  input  logic        is_entry_i,
  input  logic [31:0] high_i,
  input  logic [31:3] first_i,
  input  logic [31:3] last_i,

  output logic        ask_o,
  input  logic        asked_i,
  output logic [31:0] ask_high_o,
  output logic [31:3] ask_first_o,
  output logic [31:3] ask_last_o,
  input  logic        answer_i,
  input  logic [63:0] answer_data_i,
  input  logic        answer_ends_i,
  input  logic        answer_fault_i,

  // A beat, a cycle after the bus. In a cycle with none, the last three are zero.
  output logic        beat_o,
  output logic        input_o,     // it is part of an input, and wanted
  output logic        entry_o,
  output logic [63:0] data_o,
  output logic        last_o,      // of its range
  output logic        fault_o
);

  logic [31:3] last_q;
  logic [3:0] open_q;
  // What each open burst is for. The newest is at 1, so the oldest is at open_q.
  logic [15:0] entries_q, finals_q;
  logic has_range_q, is_entry_q, ends_q, final_burst, asked, room, takes;

  assign final_burst = ask_first_o[31:7] == last_q[31:7];
  assign ask_last_o  = {ask_first_o[31:7], final_burst ? last_q[6:3] : 4'hF};
  assign asked       = ask_o && asked_i;
  assign room        = open_q != '1 && 5'(open_q) + 5'd1 < blocks_i;  // with a block to spare
  assign ready_o     = !has_range_q && !drop_i;
  assign takes       = valid_i && ready_o;
  assign idle_o      = !has_range_q && open_q == '0;

  assign input_o = beat_o && !entries_q[open_q] && !drop_i;
  assign entry_o = beat_o && entries_q[open_q];
  assign last_o  = ends_q && finals_q[open_q];

  always_ff @(posedge clk_i) begin
    if (drop_i && !is_entry_q && !ask_o) has_range_q <= 1'b0;
    if (!ask_o) ask_o <= room && (takes || (has_range_q && (is_entry_q || !drop_i)));
    if (idle_o) {entries_q, finals_q} <= '0;
    if (asked) begin
      ask_o       <= 1'b0;
      ask_first_o <= {ask_first_o[31:7] + 1'b1, 4'b0};
      has_range_q <= !final_burst;
      entries_q   <= {entries_q[14:1], is_entry_q, 1'b0};
      finals_q    <= {finals_q[14:1], final_burst, 1'b0};
    end
    if (takes) {has_range_q, is_entry_q, ask_high_o, ask_first_o, last_q}
        <= {1'b1, is_entry_i, high_i, first_i, last_i};
    open_q <= open_q + 4'(asked) - 4'(ends_q);

    {beat_o, data_o, ends_q, fault_o} <= answer_i ? {1'b1, answer_data_i, answer_ends_i, answer_fault_i} : '0;
    if (!rst_ni) {has_range_q, is_entry_q, ask_o, open_q, beat_o, ends_q, ask_high_o, ask_first_o, last_q} <= '0;
  end

endmodule
