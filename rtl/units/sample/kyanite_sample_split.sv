// Splits a chunk of bits into candidates and decides which to accept. It is combinational.
//
// Candidates travel as 12-bit items. An ML-KEM coefficient or an ML-DSA half-byte is one item,
// aligned to the top. Any other ML-DSA field is two items that form a word, aligned to the bottom.
module kyanite_sample_split
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
#(
  parameter int unsigned Words = 2,
  parameter bit          Kem   = 1'b1,
  parameter bit          Dsa   = 1'b1,
  parameter bit          Pairs = 1'b0,  // an item holds two binomial coefficients, in 8 or 12 bits
  localparam int unsigned IndexBits = $clog2(2 * Words)
) (
  input  decoding_t                format_i,
  input  logic                     whole_words_i,
  input  logic [24*Words-1:0]      chunk_i,
  output logic [2*Words-1:0][11:0] items_o,
  output logic [2*Words-1:0][IndexBits-1:0] order_o,  // the indices of the accepted items first
  output logic [IndexBits:0]       accepted_o,
  output logic                     unreduced_o  // a coefficient is beyond what a checked format allows
);

  localparam logic [24:0] ItemWidths = (Kem ? KemDecodeWidths | 25'(Pairs) << 8 : '0)
      | (Dsa && is_bounded(DECODE_DSA_BOUNDED) ? 25'(1 << 4) : '0);

  always_comb begin
    word_t [Words-1:0] words;
    items_o = '0;
    words   = '0;
    for (int width = 1; width <= 12; width++) begin
      if (ItemWidths[width] && !whole_words_i && format_i.width_bit[width]) begin
        for (int i = 0; i < 2 * Words; i++) items_o[i] |= 12'(chunk_i >> i * width) << (12 - width);
      end
    end
    for (int width = 1; width <= 24; width++) begin
      if (Dsa && DsaDecodeWidths[width] && whole_words_i && format_i.width_bit[width]) begin
        for (int i = 0; i < Words; i++) begin
          words[i] |= word_t'(chunk_i >> i * width) & word_t'((1 << width) - 1) & 24'h7FFFFF;
        end
      end
    end
    items_o |= words;
  end

  logic [2*Words-1:0] reduced, accept;

  for (genvar i = 0; i < 2 * Words; i++) begin : gen_item
    assign reduced[i] = kyanite_arith_pkg::below(24'(chunk_i[12*i+:12]), KemQ);
    always_comb begin
      accept[i] = 1'b1;
      if (Kem && format_i.kind == DECODE_KEM_UNIFORM) accept[i] = reduced[i];
      if (Dsa && format_i.kind == DECODE_DSA_UNIFORM) begin
        accept[i] = kyanite_arith_pkg::below(24'(chunk_i[24*(i/2)+:23]), DsaQ);
      end
      if (Dsa && is_bounded(format_i.kind)) begin
        accept[i] = format_i.value[1] ? chunk_i[4*i+:4] != 4'd15
                                        : kyanite_arith_pkg::below(24'(chunk_i[4*i+:4]), 9);
      end
    end
  end

  // rank[n] is set while n items have been accepted: gates, where counting would take adders.
  always_comb begin
    logic [2*Words:0] rank;
    rank       = 1;
    order_o    = '0;
    accepted_o = '0;
    for (int i = 0; i < 2 * Words; i++) begin
      for (int n = 0; n <= i; n++) order_o[n] |= rank[n] && accept[i] ? IndexBits'(i) : '0;
      if (accept[i]) rank = rank << 1;
    end
    for (int n = 0; n <= 2 * Words; n++) accepted_o |= rank[n] ? (IndexBits + 1)'(n) : '0;
  end

  assign unreduced_o = Kem && format_i.kind == DECODE_KEM_PLAIN && format_i.value[0] && !(&reduced);

  logic unused;
  assign unused = ^format_i;

endmodule
