// Turns the store unit's beats into the hold's entries.
//
// The store unit is told that every buffer starts on a beat, so that the two runs' shares can be
// compared word by word. The lane at which a buffer really starts goes into the opening entry.
module kyanite_entries
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        stays_inside_i,  // OUTPUT goes to a slot or the sideload output
  input  buffer_e     buffer_i,
  input  descriptor_t descriptor_i,
  output descriptor_t descriptor_o,

  input  write_t      stored_i,
  input  layout_e     layout_i,
  output logic        store_ready_o,

  output logic        valid_o,
  input  logic        ready_i,
  output entry_t      entry_o,
  output layout_e     layout_o         // public, for an entry of addresses
);

  logic [7:0][1:0] lanes_q;  // a program in ROM writes only the first eight buffers
  logic [1:0] last_lane;
  logic is_inside, free;
  place_e place_q;
  entry_t entry;

  assign is_inside     = stays_inside_i && buffer_i == BUFFER_OUTPUT;
  assign descriptor_o  = is_inside ? '{'0, SlotBytes} : '{descriptor_i.address & ~32'd3, descriptor_i.length};
  assign free          = !valid_o || ready_i;
  assign store_ready_o = free && place_q == PLACE_DATA;
  assign last_lane     = stored_i.strobe[3] ? 2'd3 : stored_i.strobe[2] ? 2'd2 : 2'(stored_i.strobe[1]);

  always_comb begin
    case (place_q)
      PLACE_OPENING: entry = '{layout_i, {stored_i.beat, lanes_q[stored_i.buffer[2:0]]}};
      PLACE_CLOSING: entry = '{stored_i.buffer[3:2], {stored_i.last_beat, stored_i.buffer[1:0]}};
      default:       entry = '{last_lane, stored_i.data};
    endcase
    // Whatever lies beyond a transfer's end may differ between the runs.
    for (int b = 1; b < 4; b++) if (place_q == PLACE_DATA && !stored_i.strobe[b]) entry.word[8*b+:8] = '0;
  end

  always_ff @(posedge clk_i) begin
    if (!buffer_i[3]) lanes_q[buffer_i[2:0]] <= is_inside ? '0 : descriptor_i.address[1:0];
    if (free) begin
      valid_o  <= stored_i.valid;
      entry_o  <= stored_i.valid ? entry : '0;
      layout_o <= place_q == PLACE_DATA ? layout_i : LAYOUT_PUBLIC;
    end
    if (free && stored_i.valid) begin
      if (place_q != PLACE_DATA) place_q <= place_q == PLACE_OPENING ? PLACE_CLOSING : PLACE_DATA;
      else if (stored_i.beat == stored_i.last_beat) place_q <= PLACE_OPENING;
    end
    if (clear_i) begin
      {lanes_q, valid_o, entry_o} <= '0;
      place_q  <= PLACE_OPENING;
      layout_o <= LAYOUT_PUBLIC;
    end
  end

  logic unused;
  assign unused = stored_i.strobe[0];

endmodule
