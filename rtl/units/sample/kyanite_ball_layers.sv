// The first two layers of a challenge's transform, for one word, with no multiplier.
//
// They reduce c modulo X^64 - r, for r = w, -w, w^3 and -w^3 with w an eighth root of unity. So a
// word of a quarter is c0 + c1 r + c2 r^2 + c3 r^3, for the coefficients c0 to c3 at the same place
// in each quarter. They are 0 or +-1, so the last three terms are a table of six bits.
module kyanite_ball_layers
  import kyanite_pkg::*;
(
  input  logic            clk_i,
  input  logic            clear_i,
  input  logic            enable_i,   // loads the outputs
  input  logic [1:0]      quarter_i,
  input  logic [3:1][1:0] cells_i,    // {nonzero, negative} for c1 to c3
  output logic            nonzero_o,  // the three terms' sum is
  output logic [22:0]     sum_o       // that sum plus 2, from which the map takes 2 - c0
);

  localparam longint unsigned Q = 64'(DsaQ);
  localparam longint unsigned Zeta = 1753;  // FIPS 204's root of order 512

  function automatic logic [63:0][31:0] sums();
    logic [63:0][31:0] entries;
    longint unsigned root, power, sum;
    root = Zeta;
    for (int squaring = 0; squaring < 6; squaring++) root = root * root % Q;
    for (int cells = 0; cells < 64; cells++) begin
      power = 1;
      sum   = 2;
      for (int n = 0; n < 3; n++) begin
        power = power * root % Q;
        if (cells[2*n+1]) sum += cells[2*n] ? Q - power : power;
      end
      entries[cells] = 32'(sum % Q);
    end
    return entries;
  endfunction

  localparam logic [63:0][31:0] Sums = sums();

  logic [3:1][1:0] terms;  // the multiples of w, w^2 and w^3
  assign terms = (quarter_i[1] ? {cells_i[1], cells_i[2], cells_i[3]} : cells_i)
      ^ {1'b0, quarter_i[0], 1'b0, quarter_i[1], 1'b0, quarter_i[0]};

  always_ff @(posedge clk_i) begin
    if (clear_i) {nonzero_o, sum_o} <= '0;
    else if (enable_i) {nonzero_o, sum_o} <= {cells_i[1][1] || cells_i[2][1] || cells_i[3][1], Sums[terms][22:0]};
  end

endmodule
