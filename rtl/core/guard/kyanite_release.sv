// Turns the hold's entries back into writes: to the host's memory, a slot or the sideload output.
module kyanite_release
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic       clk_i,
  input  logic       clear_i,
  input  space_e     secret_i,  // where OUTPUT goes
  input  logic       valid_i,
  output logic       pop_o,
  input  entry_t     entry_i,
  output logic       idle_o,
  output logic       wraps_o,   // the transfer would cross a multiple of 4 GiB

  output write_t     write_o,
  input  logic       ready_i,
  output inner_req_t inner_o,
  output beat_data_t inner_data_o
);

  place_e place_q;
  buffer_e buffer_q, buffer;
  beat_address_t beat_q, last_beat_q;
  beat_data_t earlier_q, word, shifted;
  logic [7:0] strobes;
  logic [3:0] rest_q;  // the strobes of the bytes that the word before leaves for this beat
  logic [1:0] lane_q;
  logic is_inside_q, has_data, spills, offers, free, step;
  write_t write;

  assign buffer   = buffer_e'({entry_i.tag, entry_i.word[1:0]});
  assign has_data = valid_i && place_q == PLACE_DATA;
  assign spills   = place_q == PLACE_SPILL;
  assign offers   = has_data || (spills && beat_q != '0);
  assign free     = !write_o.valid || ready_i;
  assign step     = offers && (is_inside_q || free);
  assign pop_o    = valid_i && (place_q inside {PLACE_OPENING, PLACE_CLOSING} || (has_data && step));
  assign word     = has_data ? entry_i.word : '0;
  assign strobes  = has_data ? {4'b0, 4'hF >> ~entry_i.tag} << lane_q : '0;
  assign idle_o   = place_q == PLACE_OPENING && !write_o.valid;

  kyanite_funnel #(.Bytes(4)) u_funnel (.earlier_i(earlier_q), .later_i(word), .skip_i(~lane_q), .word_o(shifted));

  // What spills past the last beat is a transfer of its own.
  assign write        = '{offers && !is_inside_q, buffer_q, beat_q, last_beat_q, shifted, strobes[3:0] | rest_q};
  assign inner_o      = '{has_data && is_inside_q, secret_i, $bits(inner_o.beat)'(beat_q)};
  assign inner_data_o = is_inside_q ? word : '0;

  always_ff @(posedge clk_i) begin
    if (free) write_o <= write.valid ? write : '0;
    wraps_o <= spills && beat_q == '0;
    if (valid_i && place_q == PLACE_OPENING) begin
      {beat_q, lane_q} <= entry_i.word;
      place_q          <= PLACE_CLOSING;
    end
    if (valid_i && place_q == PLACE_CLOSING) begin
      last_beat_q <= entry_i.word[31:2];
      buffer_q    <= buffer;
      is_inside_q <= buffer == BUFFER_OUTPUT && secret_i != SPACE_HOST;
      place_q     <= PLACE_DATA;
    end
    if (step) {beat_q, earlier_q, rest_q} <= {beat_q + 1'b1, word, strobes[7:4]};
    if (step && beat_q == last_beat_q) begin
      last_beat_q <= beat_q + 1'b1;
      place_q     <= strobes[7:4] != '0 ? PLACE_SPILL : PLACE_OPENING;
    end
    if (place_q == PLACE_OPENING) earlier_q <= '0;
    if (clear_i) begin
      {beat_q, last_beat_q, earlier_q, rest_q, lane_q, is_inside_q, wraps_o, write_o} <= '0;
      buffer_q <= BUFFER_PUBLIC_KEY;
      place_q  <= PLACE_OPENING;
    end
  end

endmodule
