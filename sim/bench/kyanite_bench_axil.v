// Makes the script's accesses as an AXI4-Lite manager.
`timescale 1ns / 1ps
module kyanite_bench_axil #(
  parameter AddressBits = 12
) (
  input  wire        clk_i,
  input  wire        bus_request,
  input  wire        writing,
  input  wire [15:0] address,
  input  wire [31:0] write_data,
  output wire        bus_done,
  output wire        bus_error,
  output wire [31:0] bus_data,

  output wire [AddressBits-1:0] s_axil_awaddr, s_axil_araddr,
  output wire [2:0]  s_axil_awprot, s_axil_arprot,
  output reg         s_axil_awvalid, s_axil_wvalid, s_axil_arvalid,
  input  wire        s_axil_awready, s_axil_wready, s_axil_arready,
  output wire [31:0] s_axil_wdata,
  output wire [3:0]  s_axil_wstrb,
  input  wire [31:0] s_axil_rdata,
  input  wire [1:0]  s_axil_bresp, s_axil_rresp,
  input  wire        s_axil_bvalid, s_axil_rvalid,
  output wire        s_axil_bready, s_axil_rready
);

  assign {s_axil_awaddr, s_axil_araddr} = {2{address[AddressBits-1:0]}};
  assign {s_axil_awprot, s_axil_arprot} = 0;
  assign {s_axil_wdata, s_axil_wstrb} = {write_data, 4'hF};
  assign {s_axil_bready, s_axil_rready} = 2'b11;

  assign bus_done = writing ? s_axil_bvalid : s_axil_rvalid;
  assign bus_error = (writing ? s_axil_bresp : s_axil_rresp) != 0;
  assign bus_data = s_axil_rdata;

  initial {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 0;

  always @(posedge clk_i) begin
    s_axil_awvalid <= bus_request && writing || s_axil_awvalid && !s_axil_awready;
    s_axil_wvalid <= bus_request && writing || s_axil_wvalid && !s_axil_wready;
    s_axil_arvalid <= bus_request && !writing || s_axil_arvalid && !s_axil_arready;
  end

endmodule
