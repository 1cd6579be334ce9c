// Holds the beats that have been fetched ahead, first in and first out, and erases each row that has
// been read or dropped. Erasing uses the write port when the bus leaves it free, so it ends at most
// Rows cycles after the last beat. A reset erases every row.
module kyanite_staging #(
  parameter int unsigned Rows = 256,
  parameter int unsigned Width = 66
) (
  input  logic             clk_i,
  input  logic             rst_ni,
  input  logic             drop_i,
  output logic [4:0]       blocks_o,  // of 16 rows: at least this many are free, but for a beat that has just come
  output logic             empty_o,
  output logic             clean_o,   // and every row is zero

  input  logic             push_i,
  input  logic             blank_i,   // data_i is zero, and push_i is not set
  input  logic [Width-1:0] data_i,

  output logic             valid_o,
  input  logic             pop_i,
  output logic [Width-1:0] data_o
);

  localparam int unsigned RowBits = $clog2(Rows);

  // In the order of a row's life. The top bit counts laps.
  logic [RowBits:0] write_q, read_q, erase_q, held;
  logic holds, erases, overtakes, writes, advances;

  assign held      = write_q - read_q;
  assign holds     = write_q != read_q;
  assign erases    = blank_i && erase_q != read_q;
  assign overtakes = push_i && write_q == {~erase_q[RowBits], erase_q[RowBits-1:0]};
  assign writes    = push_i || erases;
  assign advances  = !valid_o || pop_i;
  assign empty_o   = !holds && !valid_o;

  // With nothing to give, it reads the next row all the same, which in the end clears data_o.
  kyanite_ram #(.Width(Width), .Depth(Rows)) u_ram (
    .clk_i,
    .we_i   (writes),
    .waddr_i(blank_i ? erase_q[RowBits-1:0] : write_q[RowBits-1:0]),
    .wdata_i(data_i),
    .re_i   (advances && (holds || !writes)),
    .raddr_i(read_q[RowBits-1:0]),
    .rdata_o(data_o)
  );

  logic settled;
  assign settled = erase_q == write_q && !valid_o && !push_i;

  always_ff @(posedge clk_i) begin
    if (push_i) write_q <= write_q + 1'b1;
    if (advances && holds) read_q <= read_q + 1'b1;
    if (advances) valid_o <= holds;
    if (erases || overtakes) erase_q <= erase_q + 1'b1;
    if (drop_i) {read_q, valid_o} <= {write_q, 1'b0};
    // So that no trace is left of how far a command got.
    if (settled || !rst_ni) {write_q, read_q, erase_q, valid_o} <= '0;
    if (!rst_ni) erase_q[RowBits] <= 1'b1;

    blocks_o <= 5'(Rows / 16 - 1) - 5'(held[RowBits-1:4]);
    clean_o  <= settled && rst_ni;
  end

  if (!(Rows inside {64, 128, 256, 512})) begin : gen_bad_rows
    $error("illegal profile: the staging RAM has 64, 128, 256 or 512 rows");
  end

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (rst_ni && push_i) assert (32'(held) < Rows - 1)
    else $error("%m: a beat arrives with no room");
  end
`endif

endmodule
