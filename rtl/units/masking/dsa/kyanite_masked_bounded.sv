// CoeffFromHalfByte (FIPS 204, algorithm 15) on the Boolean shares of a half-byte b.
//
// It unmasks whether b is rejected, which says nothing of the half-bytes that are kept. For eta = 2
// it also gives b >= 5 and b >= 10, since b mod 5 is b less five for each. Every function here is a
// product of one of b's low two bits and one of its high two, so two layers of DOM gates suffice.
// The results follow four enabled cycles later. Each bit must be shared independently.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_masked_bounded (
  input  logic            clk_i,
  input  logic            clear_i,
  input  logic            enable_i,
  input  logic            eta_4_i,   // public and steady; eta is 2 without it
  input  logic [1:0][3:0] bits_i,
  input  logic [4:0]      random_i,
  output logic [1:0][5:0] bits_o,    // b >= 10, b >= 5, and b
  output logic            rejected_o
);

  logic [1:0][1:0] even, odd, both;
  logic [1:0][2:0] of_low, of_high, addends, tests, tests_q;
  logic revealed_q;

  for (genvar s = 0; s < 2; s++) begin : gen_share
    logic [2:0][3:0] bits_q;
    logic [3:0] b;
    logic either_low;

    assign even[s]    = {bits_i[s][2], bits_i[s][0]};
    assign odd[s]     = {bits_i[s][3], bits_i[s][1]};
    assign b          = bits_q[0];
    assign either_low = b[0] ^ b[1] ^ both[s][0];

    // The columns are the rejection (b >= 9 or b == 15), b >= 10 and b >= 5.
    assign of_low[s]  = {eta_4_i ? either_low : both[s][0], b[1], either_low};
    assign of_high[s] = {eta_4_i && b[3], b[3], b[2]} ^ {3{both[s][1]}};
    assign addends[s] = {eta_4_i && both[s][1], both[s][1], b[3]};

    always_ff @(posedge clk_i) begin
      if (enable_i) begin
        bits_q     <= {bits_q[1:0], bits_i[s]};
        tests_q[s] <= tests[s];
        bits_o[s]  <= {eta_4_i ? 2'b0 : tests_q[s][1:0], bits_q[2]};
      end
      if (clear_i) {bits_q, tests_q[s], bits_o[s]} <= '0;
    end
  end

  kyanite_dom_and #(.Width(2)) u_pairs (
    .clk_i,
    .clear_i,
    .enable_i,
    .a_i     (even),
    .b_i     (odd),
    .addend_i('0),
    .random_i(random_i[1:0]),
    .result_o(both)
  );

  kyanite_dom_and #(.Width(3)) u_tests (
    .clk_i,
    .clear_i,
    .enable_i,
    .a_i     (of_low),
    .b_i     (of_high),
    .addend_i(addends),
    .random_i(random_i[4:2]),
    .result_o(tests)
  );

  always_ff @(posedge clk_i) begin
    if (clear_i) revealed_q <= 1'b0;
    else if (enable_i) revealed_q <= tests_q[0][2] ^ tests_q[1][2];
  end

  assign rejected_o = revealed_q;

endmodule
