// One of the window's RAMs. Bytes are written singly. A wipe overrides both ports: it writes zero to
// each row, and reads the first back to clear the output latch.
module kyanite_window_ram #(
  parameter int unsigned Bytes = 8,
  parameter int unsigned RowBits = 10
) (
  input  logic               clk_i,
  input  logic               wipe_i,
  input  logic [RowBits-1:0] wipe_row_i,
  input  logic [Bytes-1:0]   strobe_i,
  input  logic [RowBits-1:0] write_row_i,
  input  logic [8*Bytes-1:0] data_i,
  input  logic               read_i,
  input  logic [RowBits-1:0] read_row_i,
  output logic [8*Bytes-1:0] data_o
);

  kyanite_ram #(.Width(8 * Bytes), .Depth(2 ** RowBits), .Parts(Bytes)) u_ram (
    .clk_i,
    .we_i   (wipe_i ? {Bytes{1'b1}} : strobe_i),
    .waddr_i(wipe_i ? wipe_row_i : write_row_i),
    .wdata_i(wipe_i ? '0 : data_i),
    .re_i   (wipe_i ? wipe_row_i[0] : read_i),
    .raddr_i(wipe_i ? '0 : read_row_i),
    .rdata_o(data_o)
  );

endmodule
