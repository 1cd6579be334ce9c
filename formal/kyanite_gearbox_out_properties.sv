// Every bit of the chunks comes out once, in its place in a word, and no word is held back.
module kyanite_gearbox_out_properties #(
  parameter int unsigned WordBits  = 64,
  parameter int unsigned ChunkBits = 48,
  parameter int unsigned Granule   = 2,
  localparam int unsigned SizeBits = $clog2(ChunkBits / Granule + 1)
) (
  input logic                         clk_i,
  input logic                         clear_i,
  input logic [SizeBits-1:0]          size_i,
  input logic                         chunk_valid_i,
  input logic [ChunkBits-1:0]         chunk_i,
  input logic                         word_ready_i,
  input logic                         follow_i,  // these pick the bit to follow, which is thus any bit
  input logic [$clog2(ChunkBits)-1:0] index_i
);

  localparam int unsigned Capacity = 3 * WordBits + ChunkBits;  // a bound, for the counters' sake
  typedef logic [$clog2(Capacity+WordBits+ChunkBits)-1:0] bits_t;

  logic [WordBits-1:0] word_o;
  logic chunk_ready_o, word_valid_o;

  kyanite_gearbox_out #(.WordBits(WordBits), .ChunkBits(ChunkBits), .Granule(Granule)) u_dut (.*);

  logic clear_seen_q = 1'b0;
  bits_t size, kept, held_q, ahead_q;
  logic word_taken, chunk_taken, following_q, followed_q, due;

  assign size        = bits_t'(size_i * Granule);
  assign word_taken  = word_valid_o && word_ready_i;
  assign chunk_taken = chunk_valid_i && chunk_ready_o;
  assign kept        = held_q - (word_taken ? bits_t'(WordBits) : '0);
  assign due         = following_q && ahead_q < WordBits;

  always_ff @(posedge clk_i) begin
    clear_seen_q <= 1'b1;
    held_q       <= kept + (chunk_taken ? size : '0);
    if (following_q && word_taken) {following_q, ahead_q} <= {!due, ahead_q - bits_t'(WordBits)};
    if (!following_q && chunk_taken && follow_i && index_i < size) begin
      {following_q, ahead_q, followed_q} <= {1'b1, kept + bits_t'(index_i), chunk_i[index_i]};
    end
    if (clear_i) {held_q, following_q} <= '0;
  end

  always_comb begin
    if (!clear_seen_q) assume (clear_i);
    assume (size_i <= ChunkBits / Granule);

    if (clear_seen_q) begin
      assert (held_q <= Capacity);
      assert (word_valid_o == (held_q >= WordBits));
      if (kept < WordBits) assert (chunk_ready_o);
      if (word_valid_o && due) assert (word_o[ahead_q] == followed_q);

      cover (word_taken && due && chunk_taken);
      cover (following_q && !due);
      cover (chunk_valid_i && !chunk_ready_o);
    end
  end

endmodule
