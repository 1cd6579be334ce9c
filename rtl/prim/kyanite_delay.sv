// Delays a value by a number of enabled cycles, which may be none. It has no reset, so that it fits
// a shift-register LUT: a wipe runs zeros through it.
module kyanite_delay #(
  parameter int unsigned Width  = 1,
  parameter int unsigned Cycles = 1
) (
  input  logic             clk_i,
  input  logic             enable_i,
  input  logic [Width-1:0] data_i,
  output logic [Width-1:0] data_o
);

  if (Cycles == 0) begin : gen_wire
    logic unused;
    assign data_o = data_i;
    assign unused = clk_i ^ enable_i;
  end else begin : gen_line
    logic [Cycles-1:0][Width-1:0] line_q;
    always_ff @(posedge clk_i) if (enable_i) line_q <= (Cycles * Width)'({line_q, data_i});
    assign data_o = line_q[Cycles-1];
  end

endmodule
