// The K-163 processor behind AXI4-Lite registers and an interrupt, on one clock. The bus ports are the
// coprocessor's, so that one harness and one socket serve both; the AXI4 master stays idle.
// rst_ni is synchronous; hold it low for at least two cycles.
module kyanite_top
  import kyanite_k163_isa_pkg::*;
  import kyanite_k163_pkg::*;
  import kyanite_k163_regs_pkg::*;
#(
  // Take three cycles for a word product, on a multiplier of half the width.
  parameter bit Serial = kyanite_k163_profile_pkg::Serial
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  output logic        irq_o,

  input  logic [11:0] s_axil_awaddr,
  input  logic [2:0]  s_axil_awprot,
  input  logic        s_axil_awvalid,
  output logic        s_axil_awready,
  input  logic [31:0] s_axil_wdata,
  input  logic [3:0]  s_axil_wstrb,
  input  logic        s_axil_wvalid,
  output logic        s_axil_wready,
  output logic [1:0]  s_axil_bresp,
  output logic        s_axil_bvalid,
  input  logic        s_axil_bready,
  input  logic [11:0] s_axil_araddr,
  input  logic [2:0]  s_axil_arprot,
  input  logic        s_axil_arvalid,
  output logic        s_axil_arready,
  output logic [31:0] s_axil_rdata,
  output logic [1:0]  s_axil_rresp,
  output logic        s_axil_rvalid,
  input  logic        s_axil_rready,

  output logic        m_axi_awid,
  output logic [31:0] m_axi_awaddr,
  output logic [7:0]  m_axi_awlen,
  output logic [2:0]  m_axi_awsize,
  output logic [1:0]  m_axi_awburst,
  output logic        m_axi_awlock,
  output logic [3:0]  m_axi_awcache,
  output logic [2:0]  m_axi_awprot,
  output logic        m_axi_awvalid,
  input  logic        m_axi_awready,
  output logic [31:0] m_axi_wdata,
  output logic [3:0]  m_axi_wstrb,
  output logic        m_axi_wlast,
  output logic        m_axi_wvalid,
  input  logic        m_axi_wready,
  input  logic        m_axi_bid,
  input  logic [1:0]  m_axi_bresp,
  input  logic        m_axi_bvalid,
  output logic        m_axi_bready,
  output logic        m_axi_arid,
  output logic [31:0] m_axi_araddr,
  output logic [7:0]  m_axi_arlen,
  output logic [2:0]  m_axi_arsize,
  output logic [1:0]  m_axi_arburst,
  output logic        m_axi_arlock,
  output logic [3:0]  m_axi_arcache,
  output logic [2:0]  m_axi_arprot,
  output logic        m_axi_arvalid,
  input  logic        m_axi_arready,
  input  logic        m_axi_rid,
  input  logic [31:0] m_axi_rdata,
  input  logic [1:0]  m_axi_rresp,
  input  logic        m_axi_rlast,
  input  logic        m_axi_rvalid,
  output logic        m_axi_rready
);

  logic unused_master;

  assign {
    m_axi_awid, m_axi_awaddr, m_axi_awlen, m_axi_awsize, m_axi_awburst, m_axi_awlock,
    m_axi_awcache, m_axi_awprot, m_axi_awvalid, m_axi_wdata, m_axi_wstrb, m_axi_wlast,
    m_axi_wvalid, m_axi_bready, m_axi_arid, m_axi_araddr, m_axi_arlen, m_axi_arsize,
    m_axi_arburst, m_axi_arlock, m_axi_arcache, m_axi_arprot, m_axi_arvalid, m_axi_rready
  } = '0;
  assign unused_master = ^{
    m_axi_awready, m_axi_wready, m_axi_bid, m_axi_bresp, m_axi_bvalid, m_axi_arready, m_axi_rid,
    m_axi_rdata, m_axi_rresp, m_axi_rlast, m_axi_rvalid
  };

  kyanite_k163_regs__in_t regs_in;
  kyanite_k163_regs__out_t regs_out;

  kyanite_k163_regs u_regs (
    .clk     (clk_i),
    .rst_n   (rst_ni),
    .hwif_in (regs_in),
    .hwif_out(regs_out),
    .*
  );

  logic [$bits(regs_in.cycles.count.next)-1:0] cycles_q;
  logic [VerdictBits-1:0] verdict;
  logic zeroize, start_q, commanded_q, running, busy, halt;
  logic limb_write, limb_whole, limb_done, limb_write_q;
  half_t limb;

  assign zeroize    = regs_out.control.zeroize.value;
  assign busy       = running || start_q || zeroize;
  assign irq_o      = regs_out.status.done.value && regs_out.irq.enable.value;
  assign limb_write = regs_out.operand.req && regs_out.operand.req_is_wr;
  assign limb_whole = regs_out.operand.wr_biten[HalfBits-1:0] == '1;

  always_ff @(posedge clk_i) begin
    // COMMAND holds its new value the cycle after the write.
    start_q     <= rst_ni && regs_out.command.op.swmod && !busy;
    commanded_q <= rst_ni && (start_q || (commanded_q && running));
    if (regs_out.operand.req) limb_write_q <= regs_out.operand.req_is_wr;
    if (!rst_ni || start_q || zeroize) cycles_q <= '0;
    else if (running) cycles_q <= cycles_q + 1'b1;
  end

  assign regs_in.command.op.swwel     = busy;
  assign regs_in.status.busy.next     = busy;
  assign regs_in.status.done.hwset    = halt && commanded_q && !zeroize;
  assign regs_in.status.done.hwclr    = start_q || zeroize;
  assign regs_in.status.verdict.next  = verdict;
  assign regs_in.status.ignored.hwset =
      (regs_out.command.op.swmod && busy) || (limb_write && (busy || !limb_whole));
  assign regs_in.cycles.count.next    = cycles_q;
  assign regs_in.operand.wr_ack       = limb_done && limb_write_q;
  assign regs_in.operand.rd_ack       = limb_done && !limb_write_q;
  assign regs_in.operand.rd_data      = 32'(limb);

  kyanite_k163_core #(.Serial(Serial)) u_core (
    .clk_i,
    .rst_ni        (rst_ni && !zeroize),
    .start_i       (start_q),
    .entry_i       (TargetBits'(EntryTable) | TargetBits'(regs_out.command.op.value)),
    .busy_o        (running),
    .halt_o        (halt),
    .verdict_o     (verdict),
    .limb_request_i(regs_out.operand.req),
    .limb_write_i  (limb_write && limb_whole),
    .limb_operand_i(regs_out.operand.addr[6:5]),
    .limb_index_i  (regs_out.operand.addr[4:2]),
    .limb_i        (regs_out.operand.wr_data[HalfBits-1:0]),
    .limb_done_o   (limb_done),
    .limb_o        (limb)
  );

endmodule
