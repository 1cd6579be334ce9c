// A RAM outside the top that promises no more than the manual asks of a macro: it powers up
// unknown, and a read of the address that is being written gives unknown bits.
`timescale 1ns / 1ps
module kyanite_bench_ram #(
  parameter Width = 32,
  parameter AddressBits = 9,
  parameter Parts = 1  // of a word, each with its own write enable
) (
  input  wire                   clk_i,
  input  wire                   rst_ni,
  input  wire [Parts-1:0]       we_o,
  input  wire [AddressBits-1:0] waddr_o,
  input  wire [Width-1:0]       wdata_o,
  input  wire                   re_o,
  input  wire [AddressBits-1:0] raddr_o,
  output reg  [Width-1:0]       rdata_i
);

  localparam Part = Width / Parts;

  reg [Width-1:0] words[0:(1<<AddressBits)-1];
  reg settled = 0;  // the enables are arbitrary until three edges after a reset begins
  integer i;

  always @(posedge clk_i) begin
    for (i = 0; i < Parts; i = i + 1) begin
      if (we_o[i]) words[waddr_o][Part*i+:Part] <= wdata_o[Part*i+:Part];
    end
    if (re_o) rdata_i <= |we_o && raddr_o == waddr_o ? {Width{1'bx}} : words[raddr_o];
    settled <= rst_ni;
    if (settled && ^{we_o, re_o, |we_o ? waddr_o : {AddressBits{1'b0}}} === 1'bx) begin
      $display("FAIL: %m has an unknown enable, or is written at an unknown address");
      $finish;
    end
  end

endmodule
