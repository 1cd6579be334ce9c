// The Kyanite coprocessor on AXI: AXI4-Lite registers, an AXI4 master and an interrupt, on one clock.
// rst_ni is synchronous; hold it low for at least two cycles. Tie unused inputs to zero.
module kyanite_top
  import kyanite_keys_pkg::Shares;
#(
  parameter bit LoadablePrograms = 1'b1,  // zero leaves the program RAM out
  parameter int unsigned AddressBits = 32,  // of the DMA: 32 or 64
  parameter logic [2:0] AxProt = 3'b000,  // unprivileged, Secure and data, if zero
  parameter logic [3:0] AxCache = 4'b0010,  // with bit 0 clear, memory itself answers a write
  parameter bit RootOnly = 1'b0,  // the sideload input gives only the root key
  localparam int unsigned BusBytes = kyanite_profile_pkg::Profile.bus_bytes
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

  input  logic [11:0]           s_axil_awaddr,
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
  input  logic [11:0]           s_axil_araddr,
  input  logic [2:0]            s_axil_arprot,
  input  logic                  s_axil_arvalid,
  output logic                  s_axil_arready,
  output logic [31:0]           s_axil_rdata,
  output logic [1:0]            s_axil_rresp,
  output logic                  s_axil_rvalid,
  input  logic                  s_axil_rready,

  output logic                  m_axi_awid,
  output logic [AddressBits-1:0] m_axi_awaddr,
  output logic [7:0]            m_axi_awlen,
  output logic [2:0]            m_axi_awsize,
  output logic [1:0]            m_axi_awburst,
  output logic                  m_axi_awlock,
  output logic [3:0]            m_axi_awcache,
  output logic [2:0]            m_axi_awprot,
  output logic                  m_axi_awvalid,
  input  logic                  m_axi_awready,
  output logic [8*BusBytes-1:0] m_axi_wdata,
  output logic [BusBytes-1:0]   m_axi_wstrb,
  output logic                  m_axi_wlast,
  output logic                  m_axi_wvalid,
  input  logic                  m_axi_wready,
  input  logic                  m_axi_bid,
  input  logic [1:0]            m_axi_bresp,
  input  logic                  m_axi_bvalid,
  output logic                  m_axi_bready,
  output logic                  m_axi_arid,
  output logic [AddressBits-1:0] m_axi_araddr,
  output logic [7:0]            m_axi_arlen,
  output logic [2:0]            m_axi_arsize,
  output logic [1:0]            m_axi_arburst,
  output logic                  m_axi_arlock,
  output logic [3:0]            m_axi_arcache,
  output logic [2:0]            m_axi_arprot,
  output logic                  m_axi_arvalid,
  input  logic                  m_axi_arready,
  input  logic                  m_axi_rid,
  input  logic [8*BusBytes-1:0] m_axi_rdata,
  input  logic [1:0]            m_axi_rresp,
  input  logic                  m_axi_rlast,
  input  logic                  m_axi_rvalid,
  output logic                  m_axi_rready
);

  localparam int unsigned LaneBits = $clog2(BusBytes);
  localparam bit Staged = kyanite_profile_pkg::Profile.staging_rows > 0;  // the engine makes the bursts

  if (!(AddressBits inside {32, 64})) begin : gen_bad_address_bits
    $error("AddressBits must be 32 or 64");
  end

  logic [31:0] read_high, write_high, write_low;
  logic [31:LaneBits] read_first, read_last, write_beat, write_last_beat;
  logic [8*BusBytes-1:0] write_data;
  logic [BusBytes-1:0] write_strobe;
  logic cancel, read_start, read_room, read_push, read_ends, read_idle, read_error;
  logic write_valid, write_ready, write_idle, write_error, write_answered_q, unused_idle;
  logic write_astray, writers_differ;
  kyanite_window_pkg::window_events_t unused_window;

  kyanite_engine #(
    .LoadablePrograms(LoadablePrograms),
    .RootOnly        (RootOnly),
    .AddressBits     (AddressBits),
    .IdleOutput      (1'b0)
  ) u_engine (
    .addressed_i      (s_axil_awvalid || s_axil_wvalid || s_axil_bvalid || s_axil_arvalid || s_axil_rvalid),
    .idle_o           (unused_idle),
    .window_o         (unused_window),
    .window_i         ('0),
    .cancel_o         (cancel),
    .memory_idle_i    (read_idle && write_idle),
    .read_start_o     (read_start),
    .read_ready_i     (m_axi_arready),
    .read_high_o      (read_high),
    .read_first_o     (read_first),
    .read_last_o      (read_last),
    .read_room_o      (read_room),
    .read_push_i      (read_push),
    .read_data_i      (m_axi_rdata),
    .read_last_i      (read_ends),
    .read_error_i     (read_error),
    .write_valid_o    (write_valid),
    .write_ready_i    (write_ready),
    .write_high_o     (write_high),
    .write_beat_o     (write_beat),
    .write_last_beat_o(write_last_beat),
    .write_data_o     (write_data),
    .write_strobe_o   (write_strobe),
    .write_answered_i (write_answered_q),
    .write_error_i    (write_error),
    .fault_i          (writers_differ),
    .*
  );

  // No buffer crosses a multiple of 4 GiB, so a transfer has one upper half. It is held, since an
  // address that has been presented outlives a command that is cut short.
  if (Staged) begin : gen_bursts
    assign m_axi_arvalid = read_start;
    assign m_axi_araddr  = AddressBits'({read_high, read_first, LaneBits'(0)});
    assign m_axi_arlen   = {4'b0, read_last[LaneBits+:4] - read_first[LaneBits+:4]};
    assign m_axi_rready  = read_room;
    assign {read_push, read_ends, read_error, read_idle} = {m_axi_rvalid, m_axi_rlast, m_axi_rresp[1], 1'b1};

    logic unused;
    assign unused = ^read_last;
  end else begin : gen_ranges
    logic [31:0] read_low, read_high_q;

    kyanite_dma_read #(.BusBytes(BusBytes)) u_dma_read (
      .clk_i,
      .rst_ni,
      .abort_i  (cancel),
      .start_i  (read_start),
      .first_i  (read_first),
      .last_i   (read_last),
      .idle_o   (read_idle),
      .error_o  (read_error),
      .push_o   (read_push),
      .last_o   (read_ends),
      .room_i   (read_room),
      .araddr_o (read_low),
      .arlen_o  (m_axi_arlen),
      .arvalid_o(m_axi_arvalid),
      .arready_i(m_axi_arready),
      .rfault_i (m_axi_rresp[1]),
      .rlast_i  (m_axi_rlast),
      .rvalid_i (m_axi_rvalid),
      .rready_o (m_axi_rready)
    );

    always_ff @(posedge clk_i) if (read_idle) read_high_q <= read_high;
    assign m_axi_araddr = AddressBits'({read_high_q, read_low});
  end

  kyanite_dma_write #(.BusBytes(BusBytes), .OpenBits(Staged ? 4 : 3), .Ahead(Staged)) u_dma_write (
    .clk_i,
    .rst_ni,
    .abort_i    (cancel),
    .idle_o     (write_idle),
    .error_o    (write_error),
    .valid_i    (write_valid && !write_astray),
    .ready_o    (write_ready),
    .beat_i     (write_beat),
    .last_beat_i(write_last_beat),
    .data_i     (write_data),
    .strobe_i   (write_strobe),
    .awaddr_o   (write_low),
    .awlen_o    (m_axi_awlen),
    .awvalid_o  (m_axi_awvalid),
    .awready_i  (m_axi_awready),
    .wdata_o    (m_axi_wdata),
    .wstrb_o    (m_axi_wstrb),
    .wlast_o    (m_axi_wlast),
    .wvalid_o   (m_axi_wvalid),
    .wready_i   (m_axi_wready),
    .bfault_i   (m_axi_bresp[1]),
    .bvalid_i   (m_axi_bvalid),
    .bready_o   (m_axi_bready)
  );

  if (kyanite_keys_pkg::HasGuard) begin : gen_shadow
    logic astray;

    kyanite_shadow_write u_shadow_write (
      .clk_i,
      .rst_ni,
      .abort_i    (cancel),
      .valid_i    (write_valid),
      .beat_i     (write_beat),
      .last_beat_i(write_last_beat),
      .awready_i  (m_axi_awready),
      .wready_i   (m_axi_wready),
      .bvalid_i   (m_axi_bvalid),
      .flags_i    ({write_idle, m_axi_awvalid, m_axi_wvalid, m_axi_wlast, write_ready}),
      .address_i  ({write_low, m_axi_awlen}),
      .astray_o   (astray),
      .differs_o  (writers_differ)
    );

    assign write_astray = astray || writers_differ;
  end else begin : gen_no_shadow
    assign {write_astray, writers_differ} = '0;
  end

  logic [31:0] write_high_q;

  always_ff @(posedge clk_i) begin
    if (!m_axi_awvalid) write_high_q <= write_high;
    write_answered_q <= m_axi_bvalid;
  end

  assign m_axi_awaddr = AddressBits'({write_high_q, write_low});

  // One ID, and full-width incrementing bursts.
  assign {m_axi_awid, m_axi_awlock, m_axi_arid, m_axi_arlock} = '0;
  assign {m_axi_awsize, m_axi_arsize}   = {2{3'(LaneBits)}};
  assign {m_axi_awburst, m_axi_arburst} = {2{2'b01}};
  assign {m_axi_awcache, m_axi_arcache} = {2{AxCache}};
  assign {m_axi_awprot, m_axi_arprot}   = {2{AxProt}};

  logic unused;
  assign unused = ^{m_axi_bid, m_axi_rid, m_axi_bresp[0], m_axi_rresp[0]};

endmodule
