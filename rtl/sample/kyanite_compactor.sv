// Closes the gaps that rejected items leave, and gives out full groups. Items land in a ring of
// two groups, so that one can fill while the other is read.
module kyanite_compactor #(
  parameter int unsigned Items = 4,  // a power of two
  localparam int unsigned IndexBits = $clog2(Items)
) (
  input  logic                   clk_i,
  input  logic                   clear_i,
  input  logic                   valid_i,
  output logic                   ready_o,
  input  logic [Items-1:0][11:0] items_i,
  input  logic [Items-1:0]       accept_i,
  output logic [IndexBits:0]     accepted_o,
  output logic                   valid_o,
  input  logic                   ready_i,
  output logic [Items-1:0][11:0] items_o
);

  logic [1:0][Items-1:0][11:0] ring_q;
  logic [IndexBits:0] write_q;
  logic read_group_q, take;

  assign valid_o = write_q[IndexBits] != read_group_q;
  assign ready_o = !valid_o || ready_i;
  assign take    = valid_i && ready_o;
  assign items_o = ring_q[read_group_q];

  logic [Items-1:0][IndexBits-1:0] column;  // where each item would land within a group
  always_comb begin
    accepted_o = '0;
    for (int i = 0; i < Items; i++) begin
      column[i] = write_q[IndexBits-1:0] + accepted_o[IndexBits-1:0];
      accepted_o += (IndexBits + 1)'(accept_i[i]);
    end
  end

  for (genvar c = 0; c < Items; c++) begin : gen_column
    logic [IndexBits-1:0] source;
    logic group;

    // A column that no accepted item is aimed at takes junk, which lies beyond the write position
    // and is overwritten later.
    always_comb begin
      source = '0;
      for (int i = 0; i < Items; i++) if (accept_i[i] && column[i] == IndexBits'(c)) source = IndexBits'(i);
    end
    assign group = write_q[IndexBits] ^ (c < int'(write_q[IndexBits-1:0]));

    always_ff @(posedge clk_i) begin
      for (int g = 0; g < 2; g++) begin
        if (clear_i) ring_q[g][c] <= '0;
        else if (take && group == 1'(g)) ring_q[g][c] <= items_i[source];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (take) write_q <= write_q + accepted_o;
    if (valid_o && ready_i) read_group_q <= !read_group_q;
    if (clear_i) {write_q, read_group_q} <= '0;
  end

endmodule
