// Every bit of the words comes out once, in its place in a chunk, and no chunk is held back.
module kyanite_gearbox_in_properties #(
  parameter int unsigned WordBits  = 64,
  parameter int unsigned ChunkBits = 48,
  parameter int unsigned Granule   = 2,
  localparam int unsigned SizeBits = $clog2(ChunkBits / Granule + 1)
) (
  input logic                        clk_i,
  input logic                        clear_i,
  input logic [SizeBits-1:0]         size_i,
  input logic                        word_valid_i,
  input logic [WordBits-1:0]         word_i,
  input logic                        chunk_ready_i,
  input logic                        follow_i,  // these pick the bit to follow, which is thus any bit
  input logic [$clog2(WordBits)-1:0] index_i
);

  localparam int unsigned Capacity = 3 * WordBits + ChunkBits;  // a bound, for the counters' sake
  typedef logic [$clog2(Capacity+WordBits+ChunkBits)-1:0] bits_t;

  logic [ChunkBits-1:0] chunk_o;
  logic word_ready_o, chunk_valid_o;

  kyanite_gearbox_in #(.WordBits(WordBits), .ChunkBits(ChunkBits), .Granule(Granule)) u_dut (.*);

  logic clear_seen_q = 1'b0;
  bits_t size, kept, held_q, from_end, ahead;
  logic [$clog2(WordBits)-1:0] index_q;
  logic [2:0] words_q;  // taken since the followed bit, its own included
  logic word_taken, chunk_taken, following_q, followed_q, due;

  // The size is left free in every cycle, which asks more than the gearbox promises.
  assign size        = bits_t'(size_i * Granule);
  assign word_taken  = word_valid_i && word_ready_o;
  assign chunk_taken = chunk_valid_o && chunk_ready_i;
  assign kept        = held_q - (chunk_taken ? size : '0);
  assign from_end    = bits_t'(words_q * WordBits - index_q);
  assign ahead       = held_q - from_end;
  assign due         = following_q && ahead < size;

  always_ff @(posedge clk_i) begin
    clear_seen_q <= 1'b1;
    held_q       <= kept + (word_taken ? bits_t'(WordBits) : '0);
    if (due && chunk_taken) following_q <= 1'b0;
    if (word_taken) words_q <= words_q + 1'b1;
    if (!following_q && word_taken && follow_i) begin
      {following_q, words_q, index_q, followed_q} <= {1'b1, 3'd1, index_i, word_i[index_i]};
    end
    if (clear_i) {held_q, following_q} <= '0;
  end

  always_comb begin
    if (!clear_seen_q) assume (clear_i);
    assume (size_i != '0 && size_i <= ChunkBits / Granule);

    if (clear_seen_q) begin
      assert (held_q <= Capacity);
      assert (chunk_valid_o == (held_q >= size));
      // A word is taken whenever the next chunk needs it, so the gearbox is never the bottleneck.
      if (kept < size) assert (word_ready_o);
      if (chunk_valid_o && due) assert (chunk_o[ahead] == followed_q);

      cover (chunk_taken && due && ahead == ChunkBits - 1 && word_taken);
      cover (word_valid_i && !word_ready_o);
    end
  end

endmodule
