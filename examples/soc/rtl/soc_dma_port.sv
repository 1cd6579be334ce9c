// Serves the coprocessor's AXI4 manager from one port of the RAM: a burst at a time in each
// direction, and a beat a cycle. It takes only what that manager sends, full-width INCR bursts that
// stay inside a page. An address outside the RAM gets DECERR.
module soc_dma_port
  import soc_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,

  input  logic [29:0]  read_word_i,
  input  logic [7:0]   m_axi_arlen,
  input  logic         m_axi_arvalid,
  output logic         m_axi_arready,
  output logic [1:0]   m_axi_rresp,
  output logic         m_axi_rlast,
  output logic         m_axi_rvalid,
  input  logic         m_axi_rready,

  input  logic [29:0]  write_word_i,
  input  logic         m_axi_awvalid,
  output logic         m_axi_awready,
  input  logic [3:0]   m_axi_wstrb,
  input  logic         m_axi_wlast,
  input  logic         m_axi_wvalid,
  output logic         m_axi_wready,
  output logic [1:0]   m_axi_bresp,
  output logic         m_axi_bvalid,
  input  logic         m_axi_bready,

  output logic         read_o,
  output logic [3:0]   strobes_o,
  output ram_address_t address_o
);

  localparam logic [1:0] Okay = 2'b00, DecodeError = 2'b11;

  logic reading_q, writing_q, write;
  logic [29:0] read_word_q, write_word_q;
  logic [7:0] beats_left_q;

  assign m_axi_arready = !reading_q;
  assign m_axi_awready = !writing_q && !m_axi_bvalid;
  assign m_axi_wready = writing_q;

  assign write = m_axi_wvalid && m_axi_wready;
  assign read_o = reading_q && !write && (!m_axi_rvalid || m_axi_rready);
  assign strobes_o = write && in_ram(write_word_q) ? m_axi_wstrb : '0;
  assign address_o = ram_address_t'(write ? write_word_q : read_word_q);

  always_ff @(posedge clk_i) begin
    if (m_axi_arvalid && m_axi_arready) begin
      reading_q    <= 1'b1;
      read_word_q  <= read_word_i;
      beats_left_q <= m_axi_arlen;
    end
    if (m_axi_rready) m_axi_rvalid <= 1'b0;
    if (read_o) begin
      m_axi_rvalid <= 1'b1;
      m_axi_rlast  <= beats_left_q == 0;
      m_axi_rresp  <= in_ram(read_word_q) ? Okay : DecodeError;
      reading_q    <= beats_left_q != 0;
      read_word_q  <= read_word_q + 1;
      beats_left_q <= beats_left_q - 1;
    end
    if (!rst_ni) {reading_q, m_axi_rvalid} <= '0;
  end

  always_ff @(posedge clk_i) begin
    if (m_axi_awvalid && m_axi_awready) begin
      writing_q    <= 1'b1;
      write_word_q <= write_word_i;
    end
    if (m_axi_bready) m_axi_bvalid <= 1'b0;
    if (write) begin
      m_axi_bvalid <= m_axi_wlast;
      m_axi_bresp  <= in_ram(write_word_q) ? Okay : DecodeError;
      writing_q    <= !m_axi_wlast;
      write_word_q <= write_word_q + 1;
    end
    if (!rst_ni) {writing_q, m_axi_bvalid} <= '0;
  end

endmodule
