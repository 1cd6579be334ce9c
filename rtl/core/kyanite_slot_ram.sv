// The contents of the key slots in a RAM, which on a chip is far smaller than registers. A row is
// one beat, and reading one takes two cycles.
//
// No row may be read into the RAM's output latch to wipe it, since every slot may be full. So there
// is one more row, of zeros. The whole sweep after a reset writes it, and every sweep reads it.
module kyanite_slot_ram #(
  parameter int unsigned Bytes = 4,
  parameter int unsigned Rows = 128,
  localparam int unsigned RowBits = $clog2(Rows)
) (
  input  logic                  clk_i,
  input  logic                  sweep_i,
  input  logic                  beyond_i,      // the sweep is past the slots, at a row with this bit set
  input  logic                  wanted_i,      // read_row_i stays until read_i
  input  logic                  read_i,
  output logic                  read_ready_o,
  input  logic [RowBits-1:0]    read_row_i,
  output logic [Bytes-1:0][7:0] read_data_o,
  input  logic                  write_i,       // these three follow the sweep by a cycle
  input  logic [RowBits-1:0]    write_row_i,
  input  logic [Bytes-1:0][7:0] write_data_i
);

  localparam logic [RowBits:0] ZeroRow = (RowBits + 1)'(Rows);

  logic zeroes_q, wipes_q;

  always_ff @(posedge clk_i) begin
    read_ready_o <= wanted_i && !read_i;
    zeroes_q     <= sweep_i && beyond_i;
    wipes_q      <= sweep_i && !beyond_i;
  end

  kyanite_ram #(.Width(8 * Bytes), .Depth(Rows + 1)) u_ram (
    .clk_i,
    .we_i   (write_i || zeroes_q),
    .waddr_i(zeroes_q ? ZeroRow : {1'b0, write_row_i}),
    .wdata_i(write_data_i),
    .re_i   (wipes_q || (wanted_i && !zeroes_q && !read_ready_o)),
    .raddr_i(wipes_q ? ZeroRow : {1'b0, read_row_i}),
    .rdata_o(read_data_o)
  );

endmodule
