// The far ends of the side ports. The script writes a seed for the sideload input from address 0,
// whose last word offers it, and reads there the last secret from the sideload output. A write to
// address 100 pulses zeroize_i. The entropy is a fixed sequence, fit only for a bench.
`timescale 1ns / 1ps
module kyanite_bench_side #(
  parameter Shares = 1
) (
  input  wire        clk_i,
  input  wire        rst_ni,
  input  wire        side_request,
  input  wire        writing,
  input  wire [15:0] address,
  input  wire [31:0] write_data,
  output wire [31:0] side_data,

  output wire        zeroize_i,
  input  wire        alert_o,
  output wire        entropy_valid_i,
  input  wire        entropy_ready_o,
  output reg  [31:0] entropy_data_i,
  output reg         sideload_in_valid_i,
  input  wire        sideload_in_ready_o,
  output reg  [512*Shares-1:0] sideload_in_data_i,
  input  wire        sideload_out_valid_o,
  output wire        sideload_out_ready_i,
  input  wire [256*Shares-1:0] sideload_out_data_o
);

  localparam [15:0] Zeroize = 16'h100, LastSeedWord = 64 * Shares - 4;

  reg [256*Shares-1:0] secret = 0;
  wire written = side_request && writing;

  assign side_data = secret[8*address+:32];
  assign zeroize_i = written && address == Zeroize;
  assign {entropy_valid_i, sideload_out_ready_i} = 2'b11;

  initial begin
    entropy_data_i = 1;
    {sideload_in_valid_i, sideload_in_data_i} = 0;
  end

  always @(posedge clk_i) begin
    if (rst_ni) begin
      if (entropy_ready_o) entropy_data_i <= entropy_data_i * 32'd1664525 + 32'd1013904223;
      if (sideload_out_valid_o) secret <= sideload_out_data_o;
      if (sideload_in_ready_o) sideload_in_valid_i <= 0;
      if (written && address <= LastSeedWord) begin
        sideload_in_data_i[8*address+:32] <= write_data;
        sideload_in_valid_i <= address == LastSeedWord;
      end
      if (alert_o) begin
        $display("FAIL: alert_o is high");
        $finish;
      end
    end
  end

endmodule
