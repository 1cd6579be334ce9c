// A DSP block for each limb multiplies it by one digit a cycle and adds up, so that a field product
// is 15 x 11 partial products. Two more cycles cut the sums back to limbs.
//
// product_o is valid in the third cycle after the one with last_i. The next product may follow at once.
module kyanite_x25519_multiplier
  import kyanite_x25519_pkg::*;
(
  input  logic                         clk_i,
  input  logic                         clear_i,
  input  logic                         valid_i,
  input  logic                         first_i,
  input  logic                         last_i,
  input  logic [Limbs-1:0][LimbBits:0] limbs_i,
  input  digit_t                       digit_i,
  output element_t                     product_o
);

  // Eleven products, of a limb within 2^16 + 2^13 of zero and a digit below 2^24.
  typedef logic signed [44:0] column_t;

  column_t columns[Limbs];
  logic adding_q, first_q;
  logic [1:0] ending_q;

  always_ff @(posedge clk_i) begin
    {adding_q, first_q, ending_q} <= {valid_i, first_i, ending_q[0], valid_i && last_i};
    if (clear_i) {adding_q, first_q, ending_q} <= '0;
  end

  for (genvar i = 0; i < Limbs; i++) begin : gen_column
    logic signed [LimbBits+DigitBits+1:0] partial_q;
    column_t column_q;

    always_ff @(posedge clk_i) begin
      if (clear_i) partial_q <= '0;
      else if (valid_i) partial_q <= signed'(limbs_i[i]) * digit_i;
      if (clear_i) column_q <= '0;
      else if (adding_q) column_q <= (first_q ? column_t'(0) : column_q) + column_t'(partial_q);
    end

    assign columns[i] = column_q;
  end

  // A column is three pieces, for its own limb and the next two. Only the last is signed.
  function automatic limb_t piece(column_t column, int unsigned n);
    return n == 2 ? limb_t'(column >>> 2 * LimbBits) : limb_t'(column[n*LimbBits+:LimbBits]);
  endfunction

  element_t carried_q;
  logic signed [$bits(column_t)-LimbBits:0] leaving_q;  // the pieces beyond the top limb
  wide_t bottom;

  always_ff @(posedge clk_i) begin
    if (ending_q[1]) begin
      carried_q[0] <= piece(columns[0], 0);
      carried_q[1] <= piece(columns[1], 0) + piece(columns[0], 1);
      for (int i = 2; i < Limbs; i++) begin
        carried_q[i] <= piece(columns[i], 0) + piece(columns[i-1], 1) + piece(columns[i-2], 2);
      end
      leaving_q <= $bits(leaving_q)'((wide_t'(columns[Limbs-1]) >>> LimbBits) + wide_t'(piece(columns[Limbs-2], 2)));
    end
    if (clear_i) {carried_q, leaving_q} <= '0;
  end

  assign bottom = wide_t'(carried_q[0]) + times_19(wide_t'(leaving_q));

  always_comb begin
    product_o    = carried_q;
    product_o[0] = limb_t'(bottom[LimbBits-1:0]);
    product_o[1] = carried_q[1] + limb_t'(bottom >>> LimbBits);
  end

endmodule
