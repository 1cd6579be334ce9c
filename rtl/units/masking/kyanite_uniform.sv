// Makes a mask below Modulus from random bits, two enabled cycles later: the whole part of Modulus
// times a random fraction. Rejecting would be exact, but would make the time depend on the masks.
module kyanite_uniform #(
  parameter int unsigned Modulus = 3329,
  localparam int unsigned ShareBits = $clog2(Modulus),
  localparam int unsigned RandomBits = kyanite_masking_pkg::uniform_random_bits(Modulus)
) (
  input  logic                  clk_i,
  input  logic                  enable_i,
  input  logic [RandomBits-1:0] random_i,
  output logic [ShareBits-1:0]  mask_o
);

  typedef logic [RandomBits+ShareBits-1:0] product_t;

  // Shifts and adds, where a product would take a DSP. Modulus is Added - Taken, in the form with the
  // fewest bits set.
  localparam int unsigned Tripled = Modulus + Modulus / 2;
  localparam int unsigned Added = Tripled & ~(Modulus / 2), Taken = Modulus / 2 & ~Tripled;

  product_t [1:0] parts, parts_q;

  always_comb begin
    parts = '0;
    for (int b = 0; b <= ShareBits; b++) begin
      if (Added[b]) parts[0] += product_t'(random_i) << b;
      if (Taken[b]) parts[1] += product_t'(random_i) << b;
    end
  end

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      parts_q <= parts;
      mask_o  <= ShareBits'((parts_q[0] - parts_q[1]) >> RandomBits);
    end
  end

endmodule
