// The R-LWE multiplier behind AXI4-Lite registers and an interrupt, on one clock. The bus ports are
// the coprocessor's, so that one harness and one socket serve both; the AXI4 master stays idle.
// rst_ni is synchronous; hold it low for at least two cycles.
module kyanite_top
  import kyanite_rlwe_pkg::*;
  import kyanite_rlwe_regs_pkg::*;
(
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

  kyanite_rlwe_regs__in_t regs_in;
  kyanite_rlwe_regs__out_t regs_out;

  kyanite_rlwe_regs u_regs (
    .clk     (clk_i),
    .rst_n   (rst_ni),
    .hwif_in (regs_in),
    .hwif_out(regs_out),
    .*
  );

  // The order of the polynomials in the register map.
  typedef enum logic [1:0] {PolyA, PolyB, PolyProduct} poly_e;

  logic [$bits(regs_in.cycles.count.next)-1:0] cycles_q;
  logic [1:0] poly;
  logic start, zeroize, busy, done, ended, a_bad, b_bad;
  logic write, stored, read, read_q, shown_q;
  verdict_e verdict;
  pair_t result;

  assign start   = regs_out.command.multiply.value;
  assign zeroize = regs_out.control.zeroize.value;
  assign irq_o   = regs_out.status.done.value && regs_out.irq.enable.value;
  assign poly    = regs_out.poly.addr[PairBits+2+:2];
  assign write   = regs_out.poly.req && regs_out.poly.req_is_wr;
  assign read    = regs_out.poly.req && !regs_out.poly.req_is_wr;
  assign stored  = write && poly < PolyProduct && regs_out.poly.wr_biten == '1 && !busy && !start;
  assign verdict = !ended ? verdict__none : a_bad ? verdict__a_range
                                          : b_bad ? verdict__b_range : verdict__valid;

  always_ff @(posedge clk_i) begin
    read_q  <= rst_ni && read;
    shown_q <= read && poly == PolyProduct && verdict == verdict__valid;
    if (!rst_ni || zeroize || (start && !busy)) cycles_q <= '0;
    else if (busy) cycles_q <= cycles_q + 1'b1;
  end

  assign regs_in.status.busy.next     = busy || start || zeroize;
  assign regs_in.status.done.hwset    = done;
  assign regs_in.status.done.hwclr    = start && !busy;
  assign regs_in.status.verdict.next  = verdict;
  assign regs_in.status.ignored.hwset = (start && busy) || (write && !stored);
  assign regs_in.cycles.count.next    = cycles_q;
  assign regs_in.poly.wr_ack          = write;
  assign regs_in.poly.rd_ack          = read_q;
  assign regs_in.poly.rd_data         = shown_q ? result : '0;

  kyanite_rlwe_core u_core (
    .clk_i,
    .rst_ni,
    .wipe_i   (zeroize),
    .start_i  (start),
    .busy_o   (busy),
    .done_o   (done),
    .ended_o  (ended),
    .a_bad_o  (a_bad),
    .b_bad_o  (b_bad),
    .write_a_i(stored && poly == PolyA),
    .write_b_i(stored && poly == PolyB),
    .read_i   (read),
    .pair_i   (regs_out.poly.addr[2+:PairBits]),
    .wdata_i  (regs_out.poly.wr_data),
    .rdata_o  (result)
  );

endmodule
