// Picks a word that straddles two neighbours in a byte stream: it starts skip_i + 1 bytes into the
// earlier one. It is combinational.
module kyanite_funnel #(
  parameter int unsigned Bytes = 8
) (
  input  logic [Bytes-1:0][7:0]    earlier_i,
  input  logic [Bytes-1:0][7:0]    later_i,
  input  logic [$clog2(Bytes)-1:0] skip_i,
  output logic [Bytes-1:0][7:0]    word_o
);

  always_comb begin
    logic [16*Bytes-1:0] both;
    both = {later_i, earlier_i} >> 8;
    for (int step = $clog2(Bytes) - 1; step >= 0; step--) if (skip_i[step]) both = both >> (8 << step);
    word_o = both[8*Bytes-1:0];
  end

endmodule
