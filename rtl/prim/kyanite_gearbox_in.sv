// Cuts a stream of words into chunks of a chosen number of bits, lowest bits first. It sustains a
// chunk or a word a cycle, whichever is less.
// Bits of chunk_o above the chosen size are arbitrary.
module kyanite_gearbox_in #(
  parameter int unsigned WordBits  = 64,
  parameter int unsigned ChunkBits = 48,
  parameter int unsigned Granule   = 2,  // every size is a multiple of this power of two
  localparam int unsigned SizeBits = $clog2(ChunkBits / Granule + 1)
) (
  input  logic                 clk_i,
  input  logic                 clear_i,
  input  logic [SizeBits-1:0]  size_i,   // in granules; steady between clears
  input  logic                 word_valid_i,
  output logic                 word_ready_o,
  input  logic [WordBits-1:0]  word_i,
  output logic                 chunk_valid_o,
  input  logic                 chunk_ready_i,
  output logic [ChunkBits-1:0] chunk_o
);

  localparam int unsigned Word = WordBits / Granule;
  localparam int unsigned Words = (ChunkBits + WordBits - 1) / WordBits + 1;  // at most three
  localparam int unsigned PosBits = $clog2(Word) + 2;

  // Words shift in from the top, and position_q marks the first unread granule.
  logic [Words*WordBits-1:0] window_q;
  logic [PosBits-1:0] position_q, position;
  logic [PosBits:0] chunk_end;

  assign chunk_end     = {1'b0, position_q} + (PosBits + 1)'(size_i);
  assign chunk_valid_o = chunk_end <= (PosBits + 1)'(Words * Word);
  assign position      = chunk_valid_o && chunk_ready_i ? chunk_end[PosBits-1:0] : position_q;
  assign word_ready_o  = position[PosBits-1-:2] != '0;

  // The widest shift comes first, so that each later step handles fewer bits.
  always_comb begin
    logic [Words*WordBits-1:0] bits;
    bits = window_q;
    for (int step = $clog2(Words * Word) - 1; step >= 0; step--) begin
      if (position_q[step]) bits = bits >> (Granule << step);
    end
    chunk_o = bits[ChunkBits-1:0];
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      window_q   <= '0;
      position_q <= PosBits'(Words * Word);
    end else begin
      position_q <= position;
      if (word_valid_i && word_ready_o) begin
        window_q <= {word_i, window_q[Words*WordBits-1:WordBits]};
        position_q[PosBits-1-:2] <= position[PosBits-1-:2] - 1'b1;
      end
    end
  end

endmodule
