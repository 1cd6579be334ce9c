// HintBitUnpack (FIPS 204, algorithm 21). It stores the hint bytes, then walks them beside each
// polynomial. Everything here is public, so nothing is wiped.
//
// A position is used only when the walk reaches it, and never twice. Unsorted or repeated
// positions are therefore left over at the end, and the walk takes a bounded time on any input.
module kyanite_hint_decoder #(
  parameter int unsigned Words = 2
) (
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic [6:0]       limit_i,   // omega
  input  logic             byte_valid_i,
  input  logic [6:0]       byte_index_i,
  input  logic [7:0]       byte_i,
  input  logic             start_i,
  input  logic [2:0]       index_i,   // the polynomial's place in the vector
  output logic             valid_o,
  input  logic             ready_i,
  output logic [Words-1:0] hints_o,
  output logic             reject_o
);

  typedef enum logic [2:0] {
    IDLE,
    TOTAL,
    FETCH,
    WALK,
    CHECK
  } state_e;

  state_e state_q;
  logic [6:0] last_byte_q;
  logic [6:0] last_used_q;  // the last nonzero position byte
  logic [6:0] total_at, cursor_q;
  logic [7:0] total_q, position, coefficient_q;
  logic more_q, final_q, match;
  logic [Words-1:0] bit_mask;

  assign total_at = limit_i + 7'(index_i);
  assign bit_mask = Words'(1) << 32'(position) % Words;
  assign match    = more_q && position / 8'(Words) == coefficient_q / 8'(Words) && hints_o < bit_mask;
  assign valid_o  = state_q == WALK && !match;

  // It gives the polynomial's running total first, and then one position after another.
  kyanite_ram #(.Width(8), .Depth(128)) u_bytes (
    .clk_i,
    .we_i   (byte_valid_i),
    .waddr_i(byte_index_i),
    .wdata_i(byte_i),
    .re_i   (start_i || state_q == FETCH),
    .raddr_i(state_q == FETCH ? cursor_q : total_at),
    .rdata_o(position)
  );

  always_ff @(posedge clk_i) begin
    if (byte_valid_i) begin
      last_byte_q <= byte_index_i;
      cursor_q    <= '0;
      if (byte_index_i == '0) last_used_q <= '0;
      if (byte_i != '0 && byte_index_i < limit_i) last_used_q <= byte_index_i + 1'b1;
    end

    reject_o <= 1'b0;
    case (state_q)
      TOTAL: begin
        total_q <= position;
        final_q <= total_at == last_byte_q;
        state_q <= FETCH;
      end
      FETCH: begin
        more_q  <= 8'(cursor_q) != total_q && cursor_q != limit_i;
        state_q <= WALK;
      end
      WALK: begin
        if (match) begin
          hints_o  <= hints_o | bit_mask;
          cursor_q <= cursor_q + 1'b1;
          state_q  <= FETCH;
        end else if (ready_i) begin
          hints_o       <= '0;
          coefficient_q <= coefficient_q + 8'(Words);
          if (coefficient_q == 8'(256 - Words)) state_q <= CHECK;
        end
      end
      CHECK: begin
        reject_o <= 8'(cursor_q) != total_q || (final_q && last_used_q > cursor_q);
        state_q  <= IDLE;
      end
      default: if (start_i) state_q <= TOTAL;
    endcase

    if (clear_i) begin
      {last_byte_q, last_used_q, cursor_q, total_q, coefficient_q} <= '0;
      {more_q, final_q, hints_o, reject_o} <= '0;
      state_q <= IDLE;
    end
  end

endmodule
