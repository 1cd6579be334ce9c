// An AHB-Lite subordinate for the window, little-endian. Each beat of a burst is a transfer like any
// other. One that is wider than the bus, or not aligned to its size, gets an error.
module kyanite_ahb
  import kyanite_window_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  output access_t     access_o,
  input  reply_t      reply_i,
  output logic        reply_taken_o,
  output logic        addressed_o,

  input  logic        s_ahb_hsel,
  input  logic [15:0] s_ahb_haddr,
  input  logic [1:0]  s_ahb_htrans,
  input  logic        s_ahb_hwrite,
  input  logic [2:0]  s_ahb_hsize,
  input  logic [2:0]  s_ahb_hburst,
  input  logic [3:0]  s_ahb_hprot,
  input  logic        s_ahb_hmastlock,
  input  logic [31:0] s_ahb_hwdata,
  input  logic        s_ahb_hready,
  output logic        s_ahb_hreadyout,
  output logic [31:0] s_ahb_hrdata,
  output logic        s_ahb_hresp
);

  logic [15:0] address_q;
  logic [2:0] size_q;
  logic [1:0] span;  // the address bits that lie within the transfer
  logic accepts, write_q, begins_q, waiting_q, second_error_q;

  assign accepts = s_ahb_hsel && s_ahb_htrans[1] && s_ahb_hready && s_ahb_hreadyout;
  assign span    = {size_q[1], size_q[1] || size_q[0]};

  always_ff @(posedge clk_i) begin
    {address_q, size_q, write_q} <= {s_ahb_haddr, s_ahb_hsize, s_ahb_hwrite};
    begins_q       <= rst_ni && accepts;
    waiting_q      <= rst_ni && (accepts || (waiting_q && !reply_i.valid));
    second_error_q <= rst_ni && reply_i.error;
  end

  // The access is made in the first cycle of the data phase, when a write's data has come.
  assign access_o = '{
    valid: begins_q,
    write: write_q,
    malformed: size_q > 3'd2 || (address_q[1:0] & span) != '0,
    address: address_q[15:2],
    strobe: {span[1], span, 1'b1} << address_q[1:0],
    data: s_ahb_hwdata
  };

  // An error lasts two cycles, and only the second is ready.
  assign s_ahb_hreadyout = !waiting_q || (reply_i.valid && !reply_i.error);
  assign s_ahb_hresp     = reply_i.error || second_error_q;
  assign s_ahb_hrdata    = reply_i.data;
  assign reply_taken_o   = 1'b1;
  assign addressed_o     = (s_ahb_hsel && s_ahb_htrans[1]) || waiting_q;

  logic unused;
  assign unused = ^{s_ahb_htrans[0], s_ahb_hburst, s_ahb_hprot, s_ahb_hmastlock};

endmodule
