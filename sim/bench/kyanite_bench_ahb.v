// Makes the script's accesses as an AHB-Lite manager, whose only subordinate is the core.
`timescale 1ns / 1ps
module kyanite_bench_ahb (
  input  wire        clk_i,
  input  wire        bus_request,
  input  wire        writing,
  input  wire [15:0] address,
  input  wire [31:0] write_data,
  output wire        bus_done,
  output wire        bus_error,
  output wire [31:0] bus_data,

  output wire        s_ahb_hsel, s_ahb_hwrite, s_ahb_hmastlock, s_ahb_hready,
  output wire [15:0] s_ahb_haddr,
  output wire [1:0]  s_ahb_htrans,
  output wire [2:0]  s_ahb_hsize, s_ahb_hburst,
  output wire [3:0]  s_ahb_hprot,
  output wire [31:0] s_ahb_hwdata,
  input  wire        s_ahb_hreadyout, s_ahb_hresp,
  input  wire [31:0] s_ahb_hrdata
);

  localparam [1:0] Idle = 0, NonSequential = 2;
  localparam [2:0] Word = 2, Single = 0;
  localparam [3:0] PrivilegedData = 4'b0011;

  reg address_phase = 0, data_phase = 0;

  assign {s_ahb_hsel, s_ahb_hmastlock, s_ahb_hready} = {2'b10, s_ahb_hreadyout};
  assign {s_ahb_hsize, s_ahb_hburst, s_ahb_hprot} = {Word, Single, PrivilegedData};
  assign s_ahb_htrans = address_phase ? NonSequential : Idle;
  assign {s_ahb_hwrite, s_ahb_haddr} = {writing, address};
  assign s_ahb_hwdata = data_phase ? write_data : 0;

  assign bus_done = data_phase && s_ahb_hready;
  assign {bus_error, bus_data} = {s_ahb_hresp, s_ahb_hrdata};

  always @(posedge clk_i) begin
    address_phase <= bus_request || address_phase && !s_ahb_hready;
    data_phase <= address_phase && s_ahb_hready || data_phase && !s_ahb_hready;
  end

endmodule
