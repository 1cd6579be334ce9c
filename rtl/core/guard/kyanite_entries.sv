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
  write_t beat;
  logic [$bits(layout_e)-1:0] layout;
  logic offered;

  // A masked sponge offers nothing until it could be taken, so a beat waits here for its addresses.
  kyanite_skid #(.Width($bits(write_t) + $bits(layout_e))) u_skid (
    .clk_i,
    .clear_i,
    .valid_i(stored_i.valid),
    .ready_o(store_ready_o),
    .data_i (stored_i.valid ? {stored_i, layout_i} : '0),
    .valid_o(offered),
    .ready_i(free && place_q == PLACE_DATA),
    .data_o ({beat, layout})
  );

  assign is_inside     = stays_inside_i && buffer_i == BUFFER_OUTPUT;
  assign descriptor_o  = is_inside ? '{'0, SlotBytes} : '{descriptor_i.address & ~32'd3, descriptor_i.length};
  assign free          = !valid_o || ready_i;
  assign last_lane     = beat.strobe[3] ? 2'd3 : beat.strobe[2] ? 2'd2 : 2'(beat.strobe[1]);

  always_comb begin
    case (place_q)
      PLACE_OPENING: entry = '{layout, {beat.beat, lanes_q[beat.buffer[2:0]]}};
      PLACE_CLOSING: entry = '{beat.buffer[3:2], {beat.last_beat, beat.buffer[1:0]}};
      default:       entry = '{last_lane, beat.data};
    endcase
    // Whatever lies beyond a transfer's end may differ between the runs.
    for (int b = 1; b < 4; b++) if (place_q == PLACE_DATA && !beat.strobe[b]) entry.word[8*b+:8] = '0;
  end

  always_ff @(posedge clk_i) begin
    if (!buffer_i[3]) lanes_q[buffer_i[2:0]] <= is_inside ? '0 : descriptor_i.address[1:0];
    if (free) begin
      valid_o  <= offered;
      entry_o  <= offered ? entry : '0;
      layout_o <= place_q == PLACE_DATA ? layout_e'(layout) : LAYOUT_PUBLIC;
    end
    if (free && offered) begin
      if (place_q != PLACE_DATA) place_q <= place_q == PLACE_OPENING ? PLACE_CLOSING : PLACE_DATA;
      else if (beat.beat == beat.last_beat) place_q <= PLACE_OPENING;
    end
    if (clear_i) begin
      {lanes_q, valid_o, entry_o} <= '0;
      place_q  <= PLACE_OPENING;
      layout_o <= LAYOUT_PUBLIC;
    end
  end

  logic unused;
  assign unused = ^{beat.valid, beat.strobe[0]};

endmodule
