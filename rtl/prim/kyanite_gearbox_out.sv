// Joins chunks of a chosen number of bits into a stream of words, lowest bits first. Bits of
// chunk_i above the chosen size may be arbitrary: later chunks overwrite them.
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

  localparam int unsigned Word = WordBits / Granule;
  localparam int unsigned PosBits = $clog2(Word);

  logic [Word-1:0][Granule-1:0] partial_q, rotated;
  logic [PosBits-1:0] fill_d, fill_q;
  logic take, complete;

  assign chunk_ready_o = !word_valid_o || word_ready_i;
  assign take = chunk_valid_i && chunk_ready_o;
  assign {complete, fill_d} = {1'b0, fill_q} + (PosBits + 1)'(size_i);

  always_comb begin
    logic [WordBits-1:0] bits;
    bits = WordBits'(chunk_i);
    for (int step = 0; step < PosBits; step++) begin
      if (fill_q[step]) bits = bits << (Granule << step) | bits >> (WordBits - (Granule << step));
    end
    rotated = bits;
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {partial_q, fill_q, word_valid_o, word_o} <= '0;
    end else begin
      if (chunk_ready_o) word_valid_o <= chunk_valid_i && complete;
      if (take) begin
        fill_q <= fill_d;
        for (int g = 0; g < Word; g++) begin
          word_o[g*Granule+:Granule] <= PosBits'(g) < fill_q ? partial_q[g] : rotated[g];
          // What wraps round starts the next word.
          if (complete || PosBits'(g) >= fill_q) partial_q[g] <= rotated[g];
        end
      end
    end
  end

endmodule
