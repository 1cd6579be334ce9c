// The field's registers and arithmetic. It runs a step in a fixed number of cycles, and checks no
// dependency between steps:
//
//   cycle 0   read the right operand      cycles 3 to 13   a digit meets the limbs
//   cycle 1   read the left operand       cycle 16         write the product
//
// step_i and swap_i stay steady for the first two. The next step may start after one cycle for each
// digit. A wipe must sweep all 32 registers, and has to come before the first step.
module kyanite_x25519_field
  import kyanite_x25519_pkg::*;
(
  input  logic                 clk_i,
  input  logic                 clear_i,
  input  logic                 sweep_i,
  input  logic [4:0]           sweep_addr_i,

  input  logic                 start_i,
  input  step_t                step_i,
  input  logic                 swap_i,
  input  logic [FieldBits-1:0] u_i,
  output logic [FieldBits-1:0] result_o  // of the last STEP_OUTPUT, below p
);

  localparam int unsigned CurveA = 486662;

  // Goes along with each digit. Stage n of the first digit is the step's cycle n.
  typedef struct packed {
    logic       valid;
    logic       first;
    logic       last;
    step_kind_e kind;
    register_e  target;
  } tag_t;

  tag_t [Latency:1] tags_q;
  digit_index_t index_q;

  always_ff @(posedge clk_i) begin
    tags_q[Latency:2] <= tags_q[Latency-1:1];
    tags_q[1].valid   <= tags_q[1].valid && !tags_q[1].last;
    tags_q[1].first   <= 1'b0;
    tags_q[1].last    <= tags_q[1].valid && index_q + 1'b1 == last_digit(tags_q[1].kind);
    if (tags_q[1].valid && !tags_q[1].last) index_q <= index_q + 1'b1;
    if (start_i) {tags_q[1], index_q} <= {3'b110, step_i.kind, step_i.target, digit_index_t'(0)};
    if (clear_i) {tags_q, index_q} <= '0;
  end

  logic [$bits(element_t)-1:0] registers[32];
  element_t product, written;
  logic writes;

  assign writes = tags_q[Latency].last && tags_q[Latency].kind inside {STEP_PRODUCT, STEP_SMALL, STEP_INPUT};

  // The product is zero during a wipe.
  always_comb begin
    written = product;
    if (sweep_i && sweep_addr_i == ONE) written[0] |= limb_t'(1);
    if (sweep_i && sweep_addr_i == A24) written[0] |= limb_t'((CurveA - 2) / 4);
  end

  always_ff @(posedge clk_i) begin
    if (sweep_i || writes) registers[sweep_i ? sweep_addr_i : tags_q[Latency].target] <= written;
  end

  function automatic logic [4:0] swapped(register_e register, logic swap);
    return register ^ 5'(swap && register inside {X_2, X_3, Z_2, Z_3});
  endfunction

  operand_t operand;
  element_t first, second;
  sum_t sum, left_q;

  assign operand = start_i ? step_i.right : step_i.left;
  assign first   = registers[swapped(operand.first, swap_i)];
  assign second  = registers[swapped(operand.second, swap_i)];

  for (genvar i = 0; i < Limbs; i++) begin : gen_sum
    sum_limb_t addend;
    assign addend = sum_limb_t'(second[i]) ^ {$bits(addend){operand.subtract}};
    assign sum[i] = sum_limb_t'(first[i]) + addend + sum_limb_t'(operand.subtract);
  end

  always_ff @(posedge clk_i) begin
    if (clear_i) left_q <= '0;
    else if (tags_q[1].first) left_q <= sum;
  end

  logic [Limbs-1:0][LimbBits:0] limbs;
  digit_t digit;

  kyanite_x25519_digits u_digits (
    .clk_i,
    .clear_i,
    .take_i   (start_i),
    .operand_i(sum),
    .u_i,
    .valid_i  (tags_q[1].valid),
    .kind_i   (tags_q[1].kind),
    .index_i  (index_q),
    .digit_o  (digit)
  );

  kyanite_x25519_multiplicand u_multiplicand (
    .clk_i,
    .clear_i,
    .enable_i (tags_q[2].valid),
    .take_i   (tags_q[2].first),
    .operand_i(left_q),
    .limbs_o  (limbs)
  );

  kyanite_x25519_multiplier u_multiplier (
    .clk_i,
    .clear_i,
    .valid_i  (tags_q[3].valid),
    .first_i  (tags_q[3].first),
    .last_i   (tags_q[3].last),
    .limbs_i  (limbs),
    .digit_i  (digit),
    .product_o(product)
  );

  logic [Digits-1:0][DigitBits-1:0] digits_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) digits_q <= '0;
    else if (tags_q[3].valid && tags_q[3].kind == STEP_OUTPUT) digits_q <= {digit[DigitBits-1:0], digits_q[Digits-1:1]};
  end

  assign result_o = FieldBits'(digits_q);

endmodule
