// The memory behind the DMA: 64 KiB at Base. It takes one read burst and one write burst at a time,
// stalls at random, and fails a burst that is not as the export promises.
`timescale 1ns / 1ps
module kyanite_bench_memory #(
  parameter AddressBits = 32,
  parameter Bytes = 4,
  parameter [AddressBits-1:0] Base = 0,
  parameter [2:0] Prot = 0,
  parameter [3:0] Cache = 2
) (
  input  wire        clk_i,
  input  wire        rst_ni,
  input  wire        memory_request,
  input  wire        writing,
  input  wire [15:0] address,
  input  wire [31:0] write_data,
  output wire [31:0] memory_data,

  input  wire [AddressBits-1:0] m_axi_awaddr, m_axi_araddr,
  input  wire [7:0]  m_axi_awlen, m_axi_arlen,
  input  wire [2:0]  m_axi_awsize, m_axi_arsize, m_axi_awprot, m_axi_arprot,
  input  wire [1:0]  m_axi_awburst, m_axi_arburst,
  input  wire [3:0]  m_axi_awcache, m_axi_arcache,
  input  wire        m_axi_awvalid, m_axi_wvalid, m_axi_arvalid, m_axi_bready, m_axi_rready,
  output wire        m_axi_awready, m_axi_wready, m_axi_arready,
  output reg         m_axi_bvalid, m_axi_rvalid,
  input  wire [8*Bytes-1:0] m_axi_wdata,
  input  wire [Bytes-1:0]   m_axi_wstrb,
  input  wire        m_axi_wlast,
  output reg  [8*Bytes-1:0] m_axi_rdata,
  output reg         m_axi_rlast,
  output wire        m_axi_bid, m_axi_rid,
  output wire [1:0]  m_axi_bresp, m_axi_rresp
);

  localparam [7:0] Junk = 8'hA5;
  localparam [1:0] Incrementing = 1;

  reg [7:0] bytes[0:65535];
  reg [15:0] read_at = 0, write_at = 0, noise = 1;
  reg [8:0] reads_left = 0, writes_left = 0;
  integer i;

  wire stall = noise[1:0] == 0;

  assign memory_data = {bytes[address+3], bytes[address+2], bytes[address+1], bytes[address]};
  assign m_axi_arready = reads_left == 0 && !stall;
  assign m_axi_awready = writes_left == 0 && !m_axi_bvalid && !stall;
  assign m_axi_wready = writes_left != 0 && !stall;
  assign {m_axi_bid, m_axi_rid, m_axi_bresp, m_axi_rresp} = 0;

  initial begin
    {m_axi_bvalid, m_axi_rvalid, m_axi_rlast, m_axi_rdata} = 0;
    for (i = 0; i < 65536; i = i + 1) bytes[i] = Junk;
  end

  task require(input holds, input [8*40-1:0] fault);
    if (holds !== 1'b1) begin
      $display("FAIL: a DMA burst has %0s", fault);
      $finish;
    end
  endtask

  task check_burst(input [AddressBits-1:0] start, input [2:0] size, input [1:0] burst,
                   input [2:0] prot, input [3:0] cache);
    begin
      require(start >> 16 == Base >> 16, "an address outside the memory");
      require(1 << size == Bytes && burst == Incrementing, "the wrong AxSIZE or AxBURST");
      require(prot == Prot && cache == Cache, "the wrong AxPROT or AxCACHE");
    end
  endtask

  always @(posedge clk_i) begin
    if (rst_ni) begin
      noise <= {noise[14:0], ^(noise & 16'hB400)};

      // The script's reads spoil what they read, so that no result can pass for a later one.
      if (memory_request) begin
        for (i = 0; i < 4; i = i + 1) bytes[address+i[15:0]] <= writing ? write_data[8*i+:8] : Junk;
      end

      if (m_axi_arvalid && m_axi_arready) begin
        check_burst(m_axi_araddr, m_axi_arsize, m_axi_arburst, m_axi_arprot, m_axi_arcache);
        {read_at, reads_left} <= {m_axi_araddr[15:0], m_axi_arlen + 9'd1};
      end
      if (m_axi_rready) m_axi_rvalid <= 0;
      if (reads_left != 0 && !stall && (m_axi_rready || !m_axi_rvalid)) begin
        for (i = 0; i < Bytes; i = i + 1) m_axi_rdata[8*i+:8] <= bytes[read_at+i[15:0]];
        {m_axi_rvalid, m_axi_rlast} <= {1'b1, reads_left == 1};
        {read_at, reads_left} <= {read_at + Bytes[15:0], reads_left - 9'd1};
      end

      if (m_axi_awvalid && m_axi_awready) begin
        check_burst(m_axi_awaddr, m_axi_awsize, m_axi_awburst, m_axi_awprot, m_axi_awcache);
        {write_at, writes_left} <= {m_axi_awaddr[15:0], m_axi_awlen + 9'd1};
      end
      if (m_axi_bready) m_axi_bvalid <= 0;
      if (m_axi_wvalid && m_axi_wready) begin
        require(m_axi_wlast == (writes_left == 1), "WLAST on the wrong beat");
        for (i = 0; i < Bytes; i = i + 1) begin
          if (m_axi_wstrb[i]) bytes[write_at+i[15:0]] <= m_axi_wdata[8*i+:8];
        end
        {write_at, writes_left} <= {write_at + Bytes[15:0], writes_left - 9'd1};
        m_axi_bvalid <= m_axi_wlast;
      end
    end
  end

endmodule
