// The one memory wrapper: a write port and a read port on one clock. Replace its body to use SRAM
// macros.
//
// Latency: rdata_o is valid the cycle after re_i, and holds while re_i is low.
// Collisions: an address is never read in the cycle that it is written. The simulation model
// poisons such a read and reports it.
module kyanite_ram #(
  parameter int unsigned Width = 32,
  parameter int unsigned Depth = 512,
  parameter int unsigned Parts = 1,  // equal parts of a word, each with its own bit of we_i
  localparam int unsigned AddrBits = $clog2(Depth)
) (
  input  logic                clk_i,
  input  logic [Parts-1:0]    we_i,
  input  logic [AddrBits-1:0] waddr_i,
  input  logic [Width-1:0]    wdata_i,
  input  logic                re_i,
  input  logic [AddrBits-1:0] raddr_i,
  output logic [Width-1:0]    rdata_o
);

  localparam int unsigned PartBits = Width / Parts;

  (* no_rw_check *) logic [Width-1:0] mem[Depth];

  always_ff @(posedge clk_i) begin
    for (int p = 0; p < Parts; p++) begin
      if (we_i[p]) mem[waddr_i][p*PartBits+:PartBits] <= wdata_i[p*PartBits+:PartBits];
    end
    if (re_i) rdata_o <= mem[raddr_i];
`ifndef SYNTHESIS
    if (re_i && we_i != '0 && raddr_i == waddr_i) rdata_o <= ~mem[raddr_i] ^ Width'(raddr_i);
`endif
  end

`ifndef SYNTHESIS
  // Control signals are arbitrary until the first clock edges of a reset have passed.
  logic [1:0] age;
  initial age = '0;

  always @(posedge clk_i) begin
    if (age != '1) age <= age + 1'b1;
    else begin
      if (re_i && we_i != '0) begin
        assert (raddr_i != waddr_i)
        else $error("%m: address %0d is read and written at once", raddr_i);
      end
      assert (we_i == '0 || 32'(waddr_i) < Depth)
      else $error("%m: write past the end, at %0d", waddr_i);
      assert (!re_i || 32'(raddr_i) < Depth)
      else $error("%m: read past the end, at %0d", raddr_i);
    end
  end
`endif

endmodule
