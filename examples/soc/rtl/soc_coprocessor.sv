// Kyanite, with its registers on the processor's bus and its DMA on a port of the RAM. It fits the
// profiles with a 32-bit data bus.
module soc_coprocessor
  import soc_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         enable_i,  // of its clock, which may stop only while it is not busy
  output logic         irq_o,
  output logic         alert_o,

  input  logic         select_i,
  /* verilator lint_off UNUSEDSIGNAL */  // select_i stands for the upper address bits
  input  request_t     request_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output response_t    response_o,

  input  logic         entropy_valid_i,
  output logic         entropy_ready_o,
  input  logic [31:0]  entropy_data_i,

  output logic         ram_read_o,
  output logic [3:0]   ram_strobes_o,
  output ram_address_t ram_address_o,
  output logic [31:0]  ram_data_o,
  input  logic [31:0]  ram_data_i
);

  // Stands for the technology's clock-gating cell.
  logic enabled_q, gated_clk;

  always_ff @(negedge clk_i) enabled_q <= enable_i;
  assign gated_clk = clk_i && enabled_q;

  // Wishbone to AXI4-Lite: each channel sends once, and the response acknowledges.
  logic s_axil_awvalid, s_axil_awready, s_axil_wvalid, s_axil_wready, s_axil_bvalid;
  logic s_axil_arvalid, s_axil_arready, s_axil_rvalid;
  logic [11:0] offset;
  logic [31:0] s_axil_rdata;
  logic open_q;

  assign offset = {request_i.word[9:0], 2'b00};
  assign response_o = '{ack: s_axil_bvalid || s_axil_rvalid, data: s_axil_rdata};

  always_ff @(posedge clk_i) begin
    if (s_axil_awready) s_axil_awvalid <= 1'b0;
    if (s_axil_wready) s_axil_wvalid <= 1'b0;
    if (s_axil_arready) s_axil_arvalid <= 1'b0;
    if (select_i && !open_q) begin
      open_q         <= 1'b1;
      s_axil_awvalid <= request_i.write;
      s_axil_wvalid  <= request_i.write;
      s_axil_arvalid <= !request_i.write;
    end
    if (response_o.ack) open_q <= 1'b0;
    if (!rst_ni) {open_q, s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} <= '0;
  end

  /* verilator lint_off UNUSEDSIGNAL */  // bursts are aligned
  logic [31:0] m_axi_araddr, m_axi_awaddr;
  /* verilator lint_on UNUSEDSIGNAL */
  logic [7:0] m_axi_arlen;
  logic [3:0] m_axi_wstrb;
  logic [1:0] m_axi_rresp, m_axi_bresp;
  logic m_axi_arvalid, m_axi_arready, m_axi_rvalid, m_axi_rready, m_axi_rlast;
  logic m_axi_awvalid, m_axi_awready, m_axi_wvalid, m_axi_wready, m_axi_wlast;
  logic m_axi_bvalid, m_axi_bready;

  soc_dma_port u_dma_port (
    .read_word_i (m_axi_araddr[31:2]),
    .write_word_i(m_axi_awaddr[31:2]),
    .read_o      (ram_read_o),
    .strobes_o   (ram_strobes_o),
    .address_o   (ram_address_o),
    .*
  );

  /* verilator lint_off PINCONNECTEMPTY */  // constant attributes, and the sideload ports
  kyanite_top u_kyanite (
    .clk_i               (gated_clk),
    .zeroize_i           (1'b0),
    .sideload_in_valid_i (1'b0),
    .sideload_in_ready_o (),
    .sideload_in_data_i  ('0),
    .sideload_out_valid_o(),
    .sideload_out_ready_i(1'b0),
    .sideload_out_data_o (),

    .s_axil_awaddr(offset),
    .s_axil_awprot('0),
    .s_axil_wdata (request_i.data),
    .s_axil_wstrb (request_i.strobes),
    .s_axil_bresp (),
    .s_axil_bready(1'b1),
    .s_axil_araddr(offset),
    .s_axil_arprot('0),
    .s_axil_rresp (),
    .s_axil_rready(1'b1),

    .m_axi_awid   (),
    .m_axi_awlen  (),
    .m_axi_awsize (),
    .m_axi_awburst(),
    .m_axi_awlock (),
    .m_axi_awcache(),
    .m_axi_awprot (),
    .m_axi_wdata  (ram_data_o),
    .m_axi_bid    (1'b0),
    .m_axi_arid   (),
    .m_axi_arsize (),
    .m_axi_arburst(),
    .m_axi_arlock (),
    .m_axi_arcache(),
    .m_axi_arprot (),
    .m_axi_rid    (1'b0),
    .m_axi_rdata  (ram_data_i),
    .*
  );
  /* verilator lint_on PINCONNECTEMPTY */

endmodule
