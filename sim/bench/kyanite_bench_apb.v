// Makes the script's accesses as an APB4 requester.
`timescale 1ns / 1ps
module kyanite_bench_apb (
  input  wire        clk_i,
  input  wire        bus_request,
  input  wire        writing,
  input  wire [15:0] address,
  input  wire [31:0] write_data,
  output wire        bus_done,
  output wire        bus_error,
  output wire [31:0] bus_data,

  output reg         s_apb_psel, s_apb_penable,
  output wire        s_apb_pwrite,
  output wire [15:0] s_apb_paddr,
  output wire [2:0]  s_apb_pprot,
  output wire [31:0] s_apb_pwdata,
  output wire [3:0]  s_apb_pstrb,
  input  wire        s_apb_pready, s_apb_pslverr,
  input  wire [31:0] s_apb_prdata
);

  assign {s_apb_pwrite, s_apb_paddr, s_apb_pwdata} = {writing, address, write_data};
  assign s_apb_pprot = 0;
  assign s_apb_pstrb = {4{writing}};

  assign bus_done = s_apb_penable && s_apb_pready;
  assign {bus_error, bus_data} = {s_apb_pslverr, s_apb_prdata};

  initial {s_apb_psel, s_apb_penable} = 0;

  always @(posedge clk_i) begin
    s_apb_psel <= bus_request || s_apb_psel && !bus_done;
    s_apb_penable <= s_apb_psel && !bus_done;
  end

endmodule
