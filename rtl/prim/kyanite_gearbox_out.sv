// Joins chunks of a chosen number of bits into a stream of words, lowest bits first. It sustains a
// chunk or a word a cycle, whichever is less. Bits of chunk_i above the chosen size may be
// arbitrary: later chunks overwrite them.
//
// Chunks land in a ring of two groups, each large enough for a chunk and for a word.
module kyanite_gearbox_out #(
  parameter int unsigned WordBits  = 64,
  parameter int unsigned ChunkBits = 48,
  parameter int unsigned Granule   = 2,  // every size is a multiple of this power of two
  localparam int unsigned SizeBits = $clog2(ChunkBits / Granule + 1)
) (
  input  logic                 clk_i,
  input  logic                 clear_i,
  input  logic [SizeBits-1:0]  size_i,   // in granules
  input  logic                 chunk_valid_i,
  output logic                 chunk_ready_o,
  input  logic [ChunkBits-1:0] chunk_i,
  output logic                 word_valid_o,
  input  logic                 word_ready_i,
  output logic [WordBits-1:0]  word_o
);

  localparam int unsigned GroupWords = 1 << $clog2((ChunkBits + WordBits - 1) / WordBits);
  localparam int unsigned GroupBits = GroupWords * WordBits;
  localparam int unsigned Group = GroupBits / Granule;
  localparam int unsigned ColumnBits = $clog2(Group);
  localparam int unsigned WordIndexBits = $clog2(2 * GroupWords);

  logic [1:0][Group-1:0][Granule-1:0] ring_q;
  logic [2*GroupWords-1:0][WordBits-1:0] words;
  logic [Group-1:0][Granule-1:0] rotated;
  logic [ColumnBits:0] write_d, write_q;
  logic [WordIndexBits-1:0] read_d, read_q, waiting, waiting_q;  // whole words that are unread
  logic take, pop;

  assign words         = ring_q;
  assign word_o        = words[read_q];
  assign word_valid_o  = waiting_q != '0;
  assign pop           = word_valid_o && word_ready_i;
  assign chunk_ready_o = !waiting_q[WordIndexBits-1] || (waiting_q == WordIndexBits'(GroupWords) && word_ready_i);
  assign take          = chunk_valid_i && chunk_ready_o;
  assign write_d       = take ? write_q + (ColumnBits + 1)'(size_i) : write_q;
  assign read_d        = read_q + WordIndexBits'(pop);
  assign waiting       = write_d[ColumnBits-:WordIndexBits] - read_d;

  always_comb begin
    logic [GroupBits-1:0] bits;
    bits = GroupBits'(chunk_i);
    for (int step = 0; step < ColumnBits; step++) begin
      if (write_q[step]) bits = bits << (Granule << step) | bits >> (GroupBits - (Granule << step));
    end
    rotated = bits;
  end

  always_ff @(posedge clk_i) begin
    {write_q, read_q, waiting_q} <= clear_i ? '0 : {write_d, read_d, waiting};
    for (int g = 0; g < 2; g++) begin
      for (int c = 0; c < Group; c++) begin
        // A chunk that is not valid is junk beyond the write position, like the top of one that is.
        if (clear_i) ring_q[g][c] <= '0;
        else if (chunk_ready_o && (write_q[ColumnBits] ^ (c < int'(write_q[ColumnBits-1:0]))) == 1'(g)) begin
          ring_q[g][c] <= rotated[c];
        end
      end
    end
  end

endmodule
