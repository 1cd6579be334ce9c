// A Wishbone B4 slave for the window, with classic cycles. If the master gives a cycle up, the access
// still takes effect, but its reply is dropped and cannot end the next one.
module kyanite_wishbone
  import kyanite_window_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  output access_t     access_o,
  input  reply_t      reply_i,
  output logic        reply_taken_o,
  output logic        addressed_o,

  input  logic        s_wb_cyc,
  input  logic        s_wb_stb,
  input  logic        s_wb_we,
  input  logic [15:2] s_wb_adr,
  input  logic [3:0]  s_wb_sel,
  input  logic [31:0] s_wb_dat_w,
  output logic [31:0] s_wb_dat_r,
  output logic        s_wb_ack,
  output logic        s_wb_err
);

  logic asks, answers, waiting_q, given_up_q;

  assign asks    = s_wb_cyc && s_wb_stb;
  assign answers = asks && reply_i.valid && !given_up_q;

  always_ff @(posedge clk_i) begin
    waiting_q  <= rst_ni && (access_o.valid || (waiting_q && !reply_i.valid));
    given_up_q <= waiting_q && (given_up_q || !asks);
  end

  assign access_o = '{
    valid: asks && !waiting_q,
    write: s_wb_we,
    malformed: 1'b0,
    address: s_wb_adr,
    strobe: s_wb_sel,
    data: s_wb_dat_w
  };

  assign s_wb_ack      = answers && !reply_i.error;
  assign s_wb_err      = answers && reply_i.error;
  assign s_wb_dat_r    = reply_i.data;
  assign reply_taken_o = 1'b1;
  assign addressed_o   = asks || waiting_q;

endmodule
