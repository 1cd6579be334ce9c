// Second copies of the registers and the descriptors, which take the same accesses as the first and
// must tell the core the same. Synthesis must not look across this boundary.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_shadow_host
  import kyanite_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_queue_pkg::*;
  import kyanite_window_pkg::window_events_t, kyanite_window_pkg::window_status_t;
#(
  parameter bit RootOnly = 1'b0,
  parameter bit HighAddresses = 1'b0,
  parameter bit HasWindow = 1'b0
) (
  input  logic              clk_i,
  input  logic              rst_ni,
  input  logic [11:0]       s_axil_awaddr,
  input  logic [2:0]        s_axil_awprot,
  input  logic              s_axil_awvalid,
  input  logic [31:0]       s_axil_wdata,
  input  logic [3:0]        s_axil_wstrb,
  input  logic              s_axil_wvalid,
  input  logic              s_axil_bready,
  input  logic [11:0]       s_axil_araddr,
  input  logic [2:0]        s_axil_arprot,
  input  logic              s_axil_arvalid,
  input  logic              s_axil_rready,
  input  window_status_t    window_i,
  input  logic              busy_i,
  input  logic              hungry_i,
  input  place_t [2:0]      place_i,
  input  place_t [1:0]      moved_place_i,

  // The first copies' outputs.
  input  logic [4:0]        pulses_i,  // start, feed, feed_more, abort and erase
  input  command_t          command_i,
  input  settings_t         settings_i,
  input  descriptor_t [1:0] descriptor_i,
  input  logic [1:0][31:0]  address_high_i,
  output logic              differs_o
);

  kyanite_regs_pkg::kyanite_regs__in_t regs_in;
  kyanite_regs_pkg::kyanite_regs__out_t regs_out;
  logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic [31:0] s_axil_rdata;

  kyanite_regs u_regs (.clk(clk_i), .rst_n(rst_ni), .hwif_in(regs_in), .hwif_out(regs_out), .*);

  window_events_t window_o;
  queue_setup_t queue_o;
  descriptor_t [2:0] descriptor_o;
  command_t command_o;
  settings_t settings_o;
  loading_t loading_o;
  logic [1:0][31:0] address_high_o;
  logic irq_o, start_o, feed_o, feed_more_o, abort_o, erase_o;

  // Nobody reads these registers, so they get no status.
  kyanite_host #(.Loadable(1'b0), .RootOnly(RootOnly), .HighAddresses(HighAddresses), .HasWindow(HasWindow)) u_host (
    .regs_i        (regs_out),
    .regs_o        (regs_in),
    .zeroize_i     (1'b0),
    .queue_i       ('0),
    .queue_write_i ('0),
    .completion_i  ('0),
    .confirmed_i   (1'b0),
    .source_state_i('0),
    .alert_i       (1'b0),
    .*
  );

  // A reset leaves the descriptors as they were, so a word counts only once it is written whole.
  logic [15:0][1:0] known_q;
  logic [4:0] word_q;
  logic [3:0] words_differ;
  logic writes_q, differs_q;

  assign differs_o = differs_q;

  for (genvar u = 0; u < 2; u++) begin : gen_unit
    assign words_differ[2*u+:2] = known_q[place_i[u][3:0]]
        & {descriptor_i[u].length != descriptor_o[u].length, descriptor_i[u].address != descriptor_o[u].address};
  end

  always_ff @(posedge clk_i) begin
    word_q   <= regs_out.descriptors.addr[6:2];
    writes_q <= regs_out.descriptors.req && regs_out.descriptors.req_is_wr && regs_out.descriptors.wr_biten == '1;
    if (writes_q && !busy_i) known_q[word_q[4:1]][word_q[0]] <= 1'b1;
    differs_q <= words_differ != '0 || pulses_i != {start_o, feed_o, feed_more_o, abort_o, erase_o}
        || {command_i, settings_i, address_high_i} != {command_o, settings_o, address_high_o};
    if (!rst_ni) {known_q, writes_q, differs_q} <= '0;
  end

  logic unused;
  assign unused = ^{s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid, s_axil_bresp,
                    s_axil_rresp, s_axil_rdata, window_o, queue_o, descriptor_o[2], loading_o, irq_o};

endmodule
