// An APB4 completer for the window. The setup phase is the access, and the reply ends the transfer.
module kyanite_apb
  import kyanite_window_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  output access_t     access_o,
  input  reply_t      reply_i,
  output logic        reply_taken_o,
  output logic        addressed_o,

  input  logic        s_apb_psel,
  input  logic        s_apb_penable,
  input  logic        s_apb_pwrite,
  input  logic [15:0] s_apb_paddr,
  input  logic [2:0]  s_apb_pprot,
  input  logic [31:0] s_apb_pwdata,
  input  logic [3:0]  s_apb_pstrb,
  output logic        s_apb_pready,
  output logic [31:0] s_apb_prdata,
  output logic        s_apb_pslverr
);

  assign access_o = '{
    valid: s_apb_psel && !s_apb_penable,
    write: s_apb_pwrite,
    malformed: 1'b0,
    address: s_apb_paddr[15:2],
    strobe: s_apb_pstrb,
    data: s_apb_pwdata
  };

  assign s_apb_pready  = reply_i.valid;
  assign s_apb_prdata  = reply_i.data;
  assign s_apb_pslverr = reply_i.error;
  assign reply_taken_o = 1'b1;
  assign addressed_o   = s_apb_psel;

  logic unused;
  assign unused = ^{clk_i, rst_ni, s_apb_pprot, s_apb_paddr[1:0]};

endmodule
