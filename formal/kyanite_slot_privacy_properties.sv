// Non-interference: two cores get the same inputs, and their register ports, interrupts and alerts
// agree in every cycle, whatever their slots hold. The slots' memories are cut out, so that a read
// gives any value, and not the same one in the two cores.
//
// The sequencer and the datapath are cut out too. They may do anything, but it is assumed that
// their control outputs are the same in both cores. In return it is proved that their inputs are
// the same, but for secret_data in the cycle after the datapath has asked for a slot or the
// sideload input. So a slot can reach a register only through the time or the verdict of a command
// that reads it. Both cores power up with all state zero.
module kyanite_slot_privacy_properties
  import kyanite_keys_pkg::*;
#(
  parameter bit Covers = 1'b0  // asserts only that the covers at the end are not both reached
) (
  input logic        clk_i,
  input logic        rst_ni,
  input logic        zeroize_i,
  input logic        entropy_valid_i,
  input logic [31:0] entropy_data_i,
  input logic        sideload_in_valid_i,
  input logic        sideload_out_ready_i,
  input logic [11:0] s_axil_awaddr,
  input logic        s_axil_awvalid,
  input logic [31:0] s_axil_wdata,
  input logic [3:0]  s_axil_wstrb,
  input logic        s_axil_wvalid,
  input logic        s_axil_bready,
  input logic [11:0] s_axil_araddr,
  input logic        s_axil_arvalid,
  input logic        s_axil_rready,
  input logic        m_axi_awready,
  input logic        m_axi_wready,
  input logic [1:0]  m_axi_bresp,
  input logic        m_axi_bvalid,
  input logic        m_axi_arready,
  input logic [63:0] m_axi_rdata,  // the queue's commands come this way
  input logic [1:0]  m_axi_rresp,
  input logic        m_axi_rlast,
  input logic        m_axi_rvalid,
  input logic [511:0] control_i  // what the units that are cut out do, in both cores
);

  for (genvar c = 0; c < 2; c++) begin : gen_core
    logic [31:0] s_axil_rdata;
    logic [1:0] s_axil_bresp, s_axil_rresp;
    logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid, irq_o, alert_o;

    // The inputs that are left open, sideload_in_data_i among them, differ freely between the cores.
    kyanite_top u (
      .clk_i, .rst_ni, .irq_o, .zeroize_i, .alert_o,
      .entropy_valid_i, .entropy_data_i, .sideload_in_valid_i, .sideload_out_ready_i,
      .s_axil_awaddr, .s_axil_awvalid, .s_axil_awready,
      .s_axil_wdata, .s_axil_wstrb, .s_axil_wvalid, .s_axil_wready,
      .s_axil_bresp, .s_axil_bvalid, .s_axil_bready,
      .s_axil_araddr, .s_axil_arvalid, .s_axil_arready,
      .s_axil_rdata, .s_axil_rresp, .s_axil_rvalid, .s_axil_rready,
      .m_axi_awready, .m_axi_wready, .m_axi_bresp, .m_axi_bvalid,
      .m_axi_arready, .m_axi_rdata, .m_axi_rresp, .m_axi_rlast, .m_axi_rvalid
    );

    logic [511:0] given;
    logic [42:0] seen;

    assign seen = {s_axil_rdata, s_axil_bresp, s_axil_rresp, s_axil_awready, s_axil_wready, s_axil_bvalid,
                   s_axil_arready, s_axil_rvalid, irq_o, alert_o};
    // Left out, and so free to differ: the data of a write, inside the core or to the bus.
    assign {u.u_engine.u_core.hungry_o, u.u_engine.u_core.report.ended, u.u_engine.u_core.report.wipe_rows,
            u.u_engine.u_core.report.retried, u.u_engine.u_core.program_errors, u.u_engine.u_core.length_error,
            u.u_engine.u_core.buffer_o, u.u_engine.u_core.access.read, u.u_engine.u_core.access.read_waits,
            u.u_engine.u_core.access.write, u.u_engine.u_core.read_start_o, u.u_engine.u_core.read_first_o,
            u.u_engine.u_core.read_last_o, u.u_engine.u_core.read_room_o, u.u_engine.u_core.stored.valid,
            u.u_engine.u_core.stored.beat, u.u_engine.u_core.stored.last_beat, u.u_engine.u_core.stored.strobe,
            u.u_engine.u_core.stored.buffer, u.u_engine.u_core.read_buffer_o} = control_i;
    assign given = {u.u_engine.u_core.orders, u.u_engine.u_core.inner_ready, u.u_engine.command, u.u_engine.loading,
                    u.u_engine.feed, u.u_engine.feed_more, u.u_engine.descriptor, u.read_push, u.read_ends, u.write_ready};
  end

  space_e asked_q;

  always_ff @(posedge clk_i) asked_q <= gen_core[0].u.u_engine.u_core.access.read.space;

  always_comb if (!Covers) begin
    assert (gen_core[0].seen == gen_core[1].seen);
    assert (gen_core[0].given == gen_core[1].given);
    if (!(asked_q inside {SPACE_SLOT, SPACE_TARGET, SPACE_SIDELOAD})) begin
      assert (gen_core[0].u.u_engine.u_core.secret_data == gen_core[1].u.u_engine.u_core.secret_data);
    end
    // A key that is made from a slot's seed is never routed to the bus.
    if (gen_core[0].u.u_engine.u_core.orders.routes.seed == SPACE_SLOT) begin
      assert (gen_core[0].u.u_engine.u_core.orders.routes.key != SPACE_HOST);
    end
  end

  // The slots really differ while the registers are read, and a command can fill one.
  logic differed_q, filled_q;

  always_ff @(posedge clk_i) begin
    differed_q <= differed_q || (asked_q == SPACE_SLOT && gen_core[0].s_axil_rvalid
        && gen_core[0].u.u_engine.u_core.secret_data != gen_core[1].u.u_engine.u_core.secret_data);
    filled_q <= filled_q || gen_core[0].u.u_engine.source_state.kind != '0;
  end

  always_comb if (Covers) assert (!(differed_q && filled_q));

endmodule
