// All that ML-DSA asks of a shared coefficient x, from the sum of its scaled shares. The results
// are shared too. They follow RoundCycles enabled cycles later, and new operands come in each.
//
//   within_o          m x mod q lies in an interval shorter than q / 2. Each end is the top bit of
//                     one sum, whose offset puts that end at zero.
//   top_o             the top bits of the first sum's fraction
//   wholes_o, carry_o the terms of the first sum's whole part, modulo m
//
// kyanite._spec.masked_rounding gives each format's multiplier m and offsets.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_masked_round
  import kyanite_isa_pkg::*;
  import kyanite_masking_pkg::*;
  import kyanite_masked_dsa_pkg::*;
(
  input  logic                       clk_i,
  input  logic                       clear_i,     // with enable_i, until zeros have run through
  input  logic                       enable_i,
  input  rounding_t                  rounding_i,  // public and steady
  input  logic [1:0][22:0]           shares_i,
  input  logic [RoundRandomBits-1:0] random_i,
  output logic [1:0]                 within_o,
  output logic [1:0][3:0]            top_o,
  output whole_t [1:0]               wholes_o,
  output logic [1:0]                 carry_o
);

  localparam int unsigned Dropped = ScaledBits - AddedBits;
  localparam int unsigned BelowOffset = ScaledBits - $bits(rounding_i.first);
  localparam int unsigned FirstRandomBits = a2b_random_bits(AddedBits + 1);

  logic [1:0][AddedBits:0] first_addends, first_sum;
  logic [1:0][AddedBits-1:0] second_addends_q, second_sum;
  logic [1:0] from_start, before_end_q;

  for (genvar s = 0; s < 2; s++) begin : gen_share
    scaled_t scaled, first, second;
    logic [WholeBits+AddedBits-1:0] first_q;

    kyanite_masked_scale u_scale (
      .clk_i,
      .enable_i,
      .multiplier_i(rounding_i.multiplier),
      .share_i     (shares_i[s]),
      .scaled_o    (scaled)
    );

    assign first            = scaled + (s == 0 ? scaled_t'(rounding_i.first) << BelowOffset : '0);
    assign second           = scaled + (s == 0 ? scaled_t'(rounding_i.second) << BelowOffset : '0);
    assign first_addends[s] = {1'b0, first_q[AddedBits-1:0]};
    assign from_start[s]    = first_sum[s][AddedBits-1] ^ (s == 0);

    always_ff @(posedge clk_i) begin
      if (enable_i) begin
        first_q                <= $bits(first_q)'(first >> Dropped);
        second_addends_q[s]    <= AddedBits'(second >> Dropped);
        before_end_q[s]        <= second_sum[s][AddedBits-1];
        {carry_o[s], top_o[s]} <= first_sum[s][AddedBits-:5];
      end
    end

    kyanite_delay #(.Width(WholeBits), .Cycles(AddedBits + 3)) u_whole (
      .clk_i,
      .enable_i,
      .data_i(first_q[AddedBits+:WholeBits]),
      .data_o(wholes_o[s])
    );
  end

  kyanite_masked_a2b #(.Width(AddedBits + 1)) u_first (
    .clk_i,
    .clear_i,
    .enable_i,
    .addends_i(first_addends),
    .random_i (random_i[FirstRandomBits-1:0]),
    .sum_o    (first_sum)
  );

  kyanite_masked_a2b #(.Width(AddedBits)) u_second (
    .clk_i,
    .clear_i,
    .enable_i,
    .addends_i(second_addends_q),
    .random_i (random_i[RoundRandomBits-2:FirstRandomBits]),
    .sum_o    (second_sum)
  );

  kyanite_dom_and u_both (
    .clk_i,
    .clear_i,
    .enable_i,
    .a_i     (from_start),
    .b_i     (before_end_q),
    .addend_i('0),
    .random_i(random_i[RoundRandomBits-1]),
    .result_o(within_o)
  );

  logic unused;
  assign unused = ^{first_sum, second_sum};

endmodule
