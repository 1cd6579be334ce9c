// A second copy of the write master, for its handshakes and addresses. Synthesis must not look
// across this boundary.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_shadow_write (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        abort_i,
  input  logic        valid_i,
  input  logic [29:0] beat_i,
  input  logic [29:0] last_beat_i,
  input  logic        awready_i,
  input  logic        wready_i,
  input  logic        bvalid_i,

  input  logic [4:0]  flags_i,    // the first copy's idle_o, awvalid_o, wvalid_o, wlast_o and ready_o
  input  logic [39:0] address_i,  // and its awaddr_o and awlen_o
  output logic        astray_o,   // at once: it must take no further beat
  output logic        differs_o
);

  logic [31:0] awaddr_o, wdata_o;
  logic [7:0] awlen_o;
  logic [3:0] wstrb_o;
  logic idle_o, error_o, ready_o, awvalid_o, wlast_o, wvalid_o, bready_o;

  kyanite_dma_write #(.BusBytes(4)) u_dma_write (.data_i('0), .strobe_i('0), .bfault_i(1'b0), .*);

  assign astray_o = flags_i != {idle_o, awvalid_o, wvalid_o, wlast_o, ready_o};

  always_ff @(posedge clk_i) differs_o <= rst_ni && (astray_o || address_i != {awaddr_o, awlen_o});

  logic unused;
  assign unused = ^{wdata_o, wstrb_o, error_o, bready_o};

endmodule
