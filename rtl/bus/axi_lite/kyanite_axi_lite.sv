// An AXI4-Lite subordinate for the window, with one access at a time. A read and a write that wait
// together take turns. Every output comes from a register.
module kyanite_axi_lite
  import kyanite_window_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  output access_t     access_o,
  input  reply_t      reply_i,
  output logic        reply_taken_o,
  output logic        addressed_o,

  input  logic [15:0] s_axil_awaddr,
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
  input  logic [15:0] s_axil_araddr,
  input  logic [2:0]  s_axil_arprot,
  input  logic        s_axil_arvalid,
  output logic        s_axil_arready,
  output logic [31:0] s_axil_rdata,
  output logic [1:0]  s_axil_rresp,
  output logic        s_axil_rvalid,
  input  logic        s_axil_rready
);

  typedef enum logic [2:0] {IDLE, TAKE_WRITE, WRITING, TAKE_READ, READING} state_e;

  state_e state_d, state_q;
  logic wrote_last_q;

  always_comb begin
    state_d = state_q;
    case (state_q)
      IDLE:       if (s_axil_awvalid && s_axil_wvalid && !(s_axil_arvalid && wrote_last_q)) state_d = TAKE_WRITE;
                  else if (s_axil_arvalid) state_d = TAKE_READ;
      TAKE_WRITE: state_d = WRITING;
      TAKE_READ:  state_d = READING;
      default:    if (reply_taken_o) state_d = IDLE;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q <= state_d;
    if (access_o.valid) wrote_last_q <= access_o.write;
    if (!rst_ni) {state_q, wrote_last_q} <= {IDLE, 1'b0};
  end

  assign access_o = '{
    valid: state_q inside {TAKE_WRITE, TAKE_READ},
    write: state_q == TAKE_WRITE,
    malformed: 1'b0,
    address: state_q == TAKE_WRITE ? s_axil_awaddr[15:2] : s_axil_araddr[15:2],
    strobe: s_axil_wstrb,
    data: s_axil_wdata
  };

  assign {s_axil_awready, s_axil_wready} = {2{state_q == TAKE_WRITE}};
  assign {s_axil_bresp, s_axil_rresp}    = {2{reply_i.error, 1'b0}};

  assign s_axil_arready = state_q == TAKE_READ;
  assign s_axil_bvalid  = state_q == WRITING && reply_i.valid;
  assign s_axil_rvalid  = state_q == READING && reply_i.valid;
  assign s_axil_rdata   = reply_i.data;
  assign reply_taken_o  = (s_axil_bvalid && s_axil_bready) || (s_axil_rvalid && s_axil_rready);
  assign addressed_o    = state_d != IDLE || state_q != IDLE;

  logic unused;
  assign unused = ^{s_axil_awprot, s_axil_arprot, s_axil_awaddr[1:0], s_axil_araddr[1:0]};

endmodule
