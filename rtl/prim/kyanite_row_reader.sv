// Reads a polynomial from the shared memory in ascending order, in the cycles that the arithmetic
// leaves free, and gives it out at Cfg.codec_words words a cycle.
module kyanite_row_reader
  import kyanite_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  parameter int unsigned AheadBits = 2,  // count the rows that it reads ahead
  localparam int unsigned Words = Cfg.codec_words
) (
  input  logic                  clk_i,
  input  logic                  clear_i,
  input  logic [AheadBits-1:0]  sweep_i,
  input  logic                  start_i,
  input  logic                  whole_words_i,  // it has one coefficient in a word
  input  logic [4:0]            tile_i,
  output row_req_t              drain_o,
  input  logic                  drain_grant_i,
  input  word_t [Cfg.lanes-1:0] drain_data_i,
  output logic                  valid_o,
  input  logic                  ready_i,
  output word_t [Words-1:0]     words_o,
  output logic                  last_o
);

  localparam int unsigned Parts = Cfg.lanes / Words;

  logic [7:0] row_q, beat_q;
  logic reading_q, arriving_q, room, take;
  word_t [Parts-1:0][Words-1:0] row;

  assign drain_o = '{
    valid: reading_q && room,
    bank: bank_of(tile_i[0], row_q),
    addr: bank_addr(Cfg.lanes, whole_words_i, tile_i, row_q[7:1])
  };
  assign take    = valid_o && ready_i;
  assign words_o = row[32'(beat_q)%Parts];
  assign last_o  = beat_q == 8'((whole_words_i ? 256 : 128) / Words - 1);

  kyanite_fifo #(.Width(24 * Cfg.lanes), .IndexBits(AheadBits)) u_rows (
    .clk_i,
    .clear_i,
    .sweep_i,
    .room_o(room),
    .push_i(arriving_q),
    .data_i(drain_data_i),
    .valid_o,
    .pop_i (take && 32'(beat_q) % Parts == Parts - 1),
    .data_o(row)
  );

  always_ff @(posedge clk_i) begin
    arriving_q <= drain_grant_i;
    if (drain_grant_i) begin
      row_q <= (row_q + 1'b1) & 8'(256 / Cfg.lanes - 1);
      if (row_q == 8'((whole_words_i ? 256 : 128) / Cfg.lanes - 1)) reading_q <= 1'b0;
    end
    if (take) beat_q <= beat_q + 1'b1;
    if (start_i) {reading_q, row_q, beat_q} <= {1'b1, 16'b0};
    if (clear_i) {reading_q, arriving_q, row_q, beat_q} <= '0;
  end

endmodule
