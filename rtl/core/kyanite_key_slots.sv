// The key slots: their states, and their contents, which only the load unit can read.
//
// Every wipe overwrites the slots that are empty. So erasing a slot is marking it empty, and what a
// failed command left in its target does not last. Each share has its own arrays, or a glitch on
// the read address could put one share of a word after the other.
module kyanite_key_slots
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
#(
  parameter int unsigned Bytes = 8,
  localparam int unsigned BeatBits = $clog2(SlotBytes / Bytes),
  localparam int unsigned RowBits = $clog2(KeySlots) + BeatBits
) (
  input  logic                  clk_i,
  input  logic                  erase_all_i,
  input  logic                  sweep_i,
  input  logic [RowBits-1:0]    sweep_row_i,

  input  slot_index_t           source_i,
  input  slot_index_t           target_i,
  output slot_state_t           source_o,
  output slot_state_t           target_o,
  input  logic                  update_i,
  input  slot_state_t           state_i,

  input  logic [BeatBits-1:0]   read_beat_i,
  output logic [Shares*Bytes-1:0][7:0] read_data_o,  // combinational: that place in each share
  input  logic                  write_i,
  input  logic [BeatBits-1:0]   write_beat_i,
  input  logic [Bytes-1:0][7:0] write_data_i   // follows write_i by a cycle; zero in a wipe
);

  slot_state_t [KeySlots-1:0] states_q;
  logic [RowBits-1:0] row_q;
  logic write_q;

  always_ff @(posedge clk_i) begin
    for (int s = 0; s < KeySlots; s++) begin
      if (erase_all_i) states_q[s] <= '0;
      else if (update_i && target_i == slot_index_t'(s)) states_q[s] <= state_i;
    end
    source_o <= states_q[source_i];
    target_o <= states_q[target_i];
    write_q  <= sweep_i ? states_q[sweep_row_i[RowBits-1:BeatBits]].kind == SLOT_KIND_EMPTY : write_i;
    row_q    <= sweep_i ? sweep_row_i : {target_i, write_beat_i};
  end

  // An array for each byte is small enough to stay out of block RAM, whose output latch no wipe
  // could reach while the slots are full.
  for (genvar b = 0; b < Shares * Bytes; b++) begin : gen_byte
    logic [7:0] contents[2**RowBits/Shares];

    always_ff @(posedge clk_i) begin
      if (write_q && share_of(32'(row_q), Bytes) == b / Bytes) begin
        contents[place_in_share(32'(row_q), Bytes)] <= write_data_i[b%Bytes];
      end
    end
    assign read_data_o[b] = contents[place_in_share(32'({source_i, read_beat_i}), Bytes)];
  end

endmodule
