// The key slots: their states, and their contents, which only the load unit can read.
//
// Every wipe overwrites the slots that are empty. So erasing a slot is marking it empty, and what a
// failed command left in its target does not last.
module kyanite_key_slots
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
#(
  parameter int unsigned Bytes = 8,
  parameter bit InRam = 1'b0,
  localparam int unsigned BeatBits = $clog2(SlotBytes / Bytes),
  localparam int unsigned RowBits = $clog2(KeySlots) + BeatBits
) (
  input  logic                  clk_i,
  input  logic                  erase_all_i,
  input  logic                  sweep_i,
  input  logic [RowBits:0]      sweep_row_i,

  input  slot_index_t           source_i,
  input  slot_index_t           target_i,
  output slot_state_t           source_o,
  output slot_state_t           target_o,
  input  logic                  update_i,
  input  slot_state_t           state_i,

  input  slot_masks_t           masks_i,
  input  logic                  read_wanted_i,
  input  logic                  read_i,       // only while read_ready_o is set
  output logic                  read_ready_o,
  input  logic                  read_target_i,  // and not the source
  input  logic [BeatBits-1:0]   read_beat_i,
  output logic [Shares*Bytes-1:0][7:0] read_data_o,  // combinational: that place in each share
  input  logic                  write_i,
  input  logic [BeatBits-1:0]   write_beat_i,
  input  logic [Bytes-1:0][7:0] write_data_i   // follows write_i by a cycle; zero in a wipe
);

  slot_state_t [KeySlots-1:0] states_q;
  logic [RowBits-1:0] row_q;
  logic write_q;
  slot_index_t read_slot;

  assign read_slot = read_target_i ? target_i : source_i;

  always_ff @(posedge clk_i) begin
    for (int s = 0; s < KeySlots; s++) begin
      if (erase_all_i) states_q[s] <= '0;
      else if (update_i && target_i == slot_index_t'(s)) states_q[s] <= state_i;
    end
    source_o <= states_q[source_i];
    target_o <= states_q[target_i];
    write_q  <= sweep_i ? states_q[sweep_row_i[RowBits-1:BeatBits]].kind == SLOT_KIND_EMPTY : write_i;
    row_q    <= sweep_i ? sweep_row_i[RowBits-1:0] : {target_i, write_beat_i};
  end

  if (Shares > 1) begin : gen_masked
    kyanite_masked_slot_memory #(.Rows(2 ** RowBits)) u_memory (
      .read_row_i ({read_slot, read_beat_i}),
      .write_i    (write_q),
      .write_row_i(row_q),
      .*
    );
  end else if (InRam) begin : gen_ram
    kyanite_slot_ram #(.Bytes(Bytes), .Rows(2 ** RowBits)) u_slots (
      .beyond_i   (sweep_row_i[RowBits]),
      .wanted_i   (read_wanted_i),
      .read_row_i ({read_slot, read_beat_i}),
      .write_i    (write_q),
      .write_row_i(row_q),
      .*
    );
  end else begin : gen_plain
    kyanite_slot_memory #(.Bytes(Bytes), .Rows(2 ** RowBits)) u_memory (
      .read_row_i ({read_slot, read_beat_i}),
      .write_i    (write_q),
      .write_row_i(row_q),
      .*
    );
  end

  logic unused;
  assign unused = ^{masks_i, read_wanted_i, sweep_row_i[RowBits]};

endmodule
