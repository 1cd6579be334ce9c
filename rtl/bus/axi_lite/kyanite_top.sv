// The Kyanite coprocessor as an AXI4-Lite subordinate, with its buffers in its own RAM, on one clock.
// rst_ni is synchronous; hold it low for at least two cycles. Tie unused inputs to zero.
module kyanite_top
  import kyanite_keys_pkg::Shares;
#(
  parameter bit LoadablePrograms = 1'b1,  // zero leaves the program RAM out
  parameter bit RootOnly = 1'b0           // the sideload input gives only the root key
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  output logic                  irq_o,
  input  logic                  zeroize_i,  // wipes on rising, and refuses commands while high
  output logic                  alert_o,

  input  logic                  entropy_valid_i,
  output logic                  entropy_ready_o,
  input  logic [31:0]           entropy_data_i,
  input  logic                  sideload_in_valid_i,
  output logic                  sideload_in_ready_o,
  input  logic [512*Shares-1:0] sideload_in_data_i,   // a seed, with its first byte lowest
  output logic                  sideload_out_valid_o,
  input  logic                  sideload_out_ready_i,
  output logic [256*Shares-1:0] sideload_out_data_o,

  input  logic [15:0]           s_axil_awaddr,
  input  logic [2:0]            s_axil_awprot,
  input  logic                  s_axil_awvalid,
  output logic                  s_axil_awready,
  input  logic [31:0]           s_axil_wdata,
  input  logic [3:0]            s_axil_wstrb,
  input  logic                  s_axil_wvalid,
  output logic                  s_axil_wready,
  output logic [1:0]            s_axil_bresp,
  output logic                  s_axil_bvalid,
  input  logic                  s_axil_bready,
  input  logic [15:0]           s_axil_araddr,
  input  logic [2:0]            s_axil_arprot,
  input  logic                  s_axil_arvalid,
  output logic                  s_axil_arready,
  output logic [31:0]           s_axil_rdata,
  output logic [1:0]            s_axil_rresp,
  output logic                  s_axil_rvalid,
  input  logic                  s_axil_rready
);

  kyanite_window_pkg::access_t access;
  kyanite_window_pkg::reply_t reply;
  logic reply_taken, addressed, unused_idle;

  kyanite_axi_lite u_port (
    .access_o     (access),
    .reply_i      (reply),
    .reply_taken_o(reply_taken),
    .addressed_o  (addressed),
    .*
  );

  kyanite_window #(.LoadablePrograms(LoadablePrograms), .RootOnly(RootOnly), .IdleOutput(1'b0)) u_window (
    .access_i     (access),
    .reply_o      (reply),
    .reply_taken_i(reply_taken),
    .addressed_i  (addressed),
    .idle_o       (unused_idle),
    .*
  );

endmodule
