// MakeHint and HintBitPack (FIPS 204, algorithms 39 and 20).
//
// A hint marks where two polynomials' HighBits differ. They differ by at most one, modulo an even
// number, so their lowest bits tell. The first polynomial's are kept in a bit plane, and the
// second's are compared with them. Positions and running totals collect in the signature's layout.
module kyanite_hint_encoder #(
  parameter int unsigned Words = 2
) (
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic [7:0]       sweep_i,   // counts while clear_i is set
  input  logic             start_i,   // of a polynomial, or of the read-out
  input  logic             second_i,  // compare with the plane
  input  logic             reading_i,
  input  logic [2:0]       index_i,   // the polynomial's place in the vector
  input  logic [6:0]       limit_i,   // omega
  input  logic             valid_i,
  output logic             ready_o,
  input  logic [Words-1:0] parity_i,
  output logic             done_o,
  output logic             reject_o,  // more than omega hints
  input  logic             byte_taken_i,
  output logic [7:0]       byte_o
);

  localparam int unsigned WordBits = $clog2(Words);

  logic [Words-1:0] plane[256/Words];

  logic [7:0] next_q, base_q;  // the first coefficient of the next beat, and of the pending one
  logic [Words-1:0] pending_q, rest;
  logic [6:0] total_q, read_d, read_q, write_at;
  logic [7:0] position, plane_at, stored;
  logic ended_q, take, found, full, close, writes;

  assign rest     = pending_q & (pending_q - 1'b1);
  assign found    = pending_q != '0;
  assign ready_o  = rest == '0;
  assign take     = valid_i && ready_o;
  assign full     = total_q == limit_i;
  assign close    = ended_q && !found;
  assign plane_at = clear_i ? sweep_i << WordBits : next_q;
  assign write_at = clear_i ? sweep_i[6:0] : found ? total_q : limit_i + 7'(index_i);
  assign writes   = clear_i || (found && !full) || (close && second_i);
  assign read_d   = reading_i ? read_q + 1'b1 : '0;
  // An earlier attempt may have left positions where this one has padding.
  assign byte_o   = read_q >= total_q && read_q < limit_i ? '0 : stored;

  // Until the read-out it keeps reading the first byte, in a wipe too, which clears its latch.
  kyanite_ram #(.Width(8), .Depth(128)) u_bytes (
    .clk_i,
    .we_i   (writes),
    .waddr_i(write_at),
    .wdata_i(found ? position : 8'(total_q)),
    .re_i   (clear_i ? sweep_i[0] && !reading_i : reading_i ? byte_taken_i : !writes),
    .raddr_i(read_d),
    .rdata_o(stored)
  );

  always_comb begin
    position = base_q;
    for (int w = Words - 1; w >= 0; w--) if (pending_q[w]) position = base_q | 8'(w);
  end

  always_ff @(posedge clk_i) begin
    if (clear_i || take) plane[plane_at[7:WordBits]] <= clear_i ? '0 : parity_i;

    pending_q <= take && second_i ? parity_i ^ plane[next_q[7:WordBits]] : rest;
    if (take) begin
      {ended_q, next_q} <= 9'(next_q) + 9'(Words);
      base_q <= next_q;
    end
    if (found && !full) total_q <= total_q + 1'b1;
    if (start_i && second_i && index_i == '0) total_q <= '0;
    if (close) ended_q <= 1'b0;
    if (byte_taken_i || !reading_i) read_q <= read_d;
    done_o   <= close;
    reject_o <= found && full;
    if (clear_i) {next_q, base_q, pending_q, total_q, read_q, ended_q, done_o, reject_o} <= '0;
  end

  logic unused;
  assign unused = ^plane_at;

endmodule
