// Collects one block of a folded sponge's input in a RAM, while the permutation works on the one
// before. Once the sponge is idle, it gives the block's lanes out, a piece in every cycle.
// kyanite_sponge_padder describes the beats and the launches.
//
// A wipe writes data_i, which is zero by then, and reads row 0 to clear the output latch.
module kyanite_folded_input
  import kyanite_isa_pkg::*;
#(
  parameter int unsigned WordBytes = 4,
  parameter int unsigned Fold = 4,
  localparam int unsigned PhaseBits = $clog2(WordBytes),
  localparam int unsigned Width = 64 / Fold
) (
  input  logic                      clk_i,
  input  logic                      clear_i,
  input  logic [5:0]                sweep_i,  // counts while clear_i is set

  input  logic                      valid_i,
  output logic                      ready_o,
  input  logic [WordBytes-1:0][7:0] data_i,
  input  logic [PhaseBits:0]        fill_i,
  input  absorb_e                   absorb_i,
  input  function_e                 hash_i,
  output logic [PhaseBits-1:0]      phase_o,

  input  logic                      launch_i,
  input  logic [15:0]               nonce_i,
  input  logic [1:0]                nonce_bytes_i,

  input  logic                      idle_i,
  output logic                      piece_valid_o,
  output logic [Width-1:0]          piece_o,  // zero unless it is valid
  output logic                      piece_last_o,
  output logic                      block_final_o,
  output function_e                 block_hash_o
);

  localparam int unsigned RowBits = 8 - PhaseBits;
  localparam int unsigned GroupBits = $clog2(Fold);
  localparam int unsigned WordPieces = 8 * WordBytes / Width;

  logic [WordBytes-1:0][7:0] bytes;
  logic [WordPieces-1:0][Width-1:0] word;
  logic [5:0] target, last_word, unused_word;
  logic [2:0] unused_outputs;
  logic write, full;

  kyanite_sponge_padder #(.WordBytes(WordBytes)) u_padder (
    .flush_i          (1'b0),
    .word_o           (unused_word),
    .blocks_i         ('0),
    .write_o          (write),
    .target_o         (target),
    .bytes_o          (bytes),
    .block_valid_o    (full),
    .block_taken_i    (piece_last_o),
    .block_last_word_o(last_word),
    .block_outputs_o  (unused_outputs),
    .*
  );

  logic [4+GroupBits:0] piece_q;  // the one being read
  logic [RowBits-1:0] row;
  logic [WordPieces-1:0] pick_q;  // of the word that was read, unless it is stale
  logic reading_q, arriving_q, arriving_last_q, ends;

  assign row  = RowBits'(piece_q / WordPieces);
  assign ends = piece_q == {5'(last_word / (8 / WordBytes)), {GroupBits{1'b1}}};

  kyanite_ram #(.Width(8 * WordBytes), .Depth(2 ** RowBits), .Parts(WordBytes)) u_ram (
    .clk_i,
    .we_i   (write || clear_i ? '1 << phase_o : '0),
    .waddr_i(RowBits'(clear_i ? sweep_i : target)),
    .wdata_i(bytes),
    .re_i   (clear_i ? sweep_i[0] && !reading_q : reading_q),
    .raddr_i(row),
    .rdata_o(word)
  );

  logic [Width-1:0] piece;

  always_comb begin
    piece = '0;
    for (int p = 0; p < WordPieces; p++) if (pick_q[p]) piece |= word[p];
  end

  always_ff @(posedge clk_i) begin
    reading_q <= reading_q ? !ends : full && idle_i && !arriving_q && !piece_valid_o;
    piece_q   <= reading_q && !ends ? piece_q + 1'b1 : '0;
    pick_q    <= reading_q && 6'(row) <= last_word ? WordPieces'(1) << 32'(piece_q) % WordPieces : '0;
    {arriving_q, arriving_last_q}          <= {reading_q, reading_q && ends};
    {piece_valid_o, piece_last_o, piece_o} <= {arriving_q, arriving_last_q, piece};
    if (clear_i) {reading_q, piece_q, pick_q, arriving_q, arriving_last_q} <= '0;
  end

endmodule
