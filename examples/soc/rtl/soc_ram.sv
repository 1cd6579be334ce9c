// A true dual-port RAM, as an FPGA has. A read takes a cycle, and its data stays until the port's
// next read. The simulator's +memory=FILE gives the contents at power-up.
module soc_ram
  import soc_pkg::*;
(
  input  logic               clk_i,
  input  logic [1:0]         read_i,
  input  logic [1:0][3:0]    strobes_i,
  input  ram_address_t [1:0] address_i,
  input  logic [1:0][31:0]   data_i,
  output logic [1:0][31:0]   data_o
);

  logic [31:0] words_q[RamWords];

  initial begin
    string file;
    if ($value$plusargs("memory=%s", file)) $readmemh(file, words_q);
  end

  always_ff @(posedge clk_i) begin
    for (int port = 0; port < 2; port++) begin
      if (read_i[port]) data_o[port] <= words_q[address_i[port]];
      for (int lane = 0; lane < 4; lane++) begin
        if (strobes_i[port][lane]) words_q[address_i[port]][8*lane+:8] <= data_i[port][8*lane+:8];
      end
    end
  end

endmodule
