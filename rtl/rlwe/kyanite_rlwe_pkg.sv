// The ring Z_q[x] / (x^256 + 1), and the widths that follow from it.
package kyanite_rlwe_pkg;
  localparam int Q = 7681;
  localparam int SmallBound = 31;
  // An operand is split into its even and its odd coefficients, which are stored in pairs.
  localparam int Pairs = 128;
  localparam int PairBits = $clog2(Pairs);

  // One Karatsuba layer has three products: of the even halves, the odd halves, and their sums.
  localparam int Even = 0, Odd = 1, Both = 2, Parts = 3;

  localparam int WideMagnitudeBits = $clog2(Q / 2 + 1);
  localparam int SmallMagnitudeBits = $clog2(2 * SmallBound + 1);
  localparam int ColumnBits = PairBits + WideMagnitudeBits + SmallMagnitudeBits + 1;

  typedef logic [$clog2(Q)-1:0] coefficient_t;  // in [0, Q)
  typedef logic signed [SmallMagnitudeBits:0] small_t;
  typedef logic signed [ColumnBits-1:0] column_t;  // a coefficient of a half product, unreduced

  typedef struct packed {logic [15:0] odd, even;} pair_t;
endpackage
