// Makes the script's accesses as classic Wishbone cycles.
`timescale 1ns / 1ps
module kyanite_bench_wb (
  input  wire        clk_i,
  input  wire        bus_request,
  input  wire        writing,
  input  wire [15:0] address,
  input  wire [31:0] write_data,
  output wire        bus_done,
  output wire        bus_error,
  output wire [31:0] bus_data,

  output reg         s_wb_cyc,
  output wire        s_wb_stb, s_wb_we,
  output wire [13:0] s_wb_adr,
  output wire [3:0]  s_wb_sel,
  output wire [31:0] s_wb_dat_w,
  input  wire [31:0] s_wb_dat_r,
  input  wire        s_wb_ack, s_wb_err
);

  assign {s_wb_stb, s_wb_we, s_wb_adr} = {s_wb_cyc, writing, address[15:2]};
  assign {s_wb_dat_w, s_wb_sel} = {write_data, 4'hF};

  assign bus_done = s_wb_cyc && (s_wb_ack || s_wb_err);
  assign {bus_error, bus_data} = {s_wb_err, s_wb_dat_r};

  initial s_wb_cyc = 0;

  always @(posedge clk_i) s_wb_cyc <= bus_request || s_wb_cyc && !bus_done;

endmodule
