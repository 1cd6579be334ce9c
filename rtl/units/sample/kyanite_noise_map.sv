// Turns one item of noise into a whole word: two binomial coefficients for ML-KEM, or a bounded one
// for ML-DSA. The item lies at the top of its 12 bits. word_o is loaded in an enabled cycle.
module kyanite_noise_map
  import kyanite_pkg::*;
  import kyanite_sample_pkg::*;
(
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        enable_i,
  input  logic        dsa_i,
  input  logic        larger_i,  // eta is 3 for ML-KEM or 4 for ML-DSA, and not 2
  input  logic [11:0] item_i,
  output word_t       word_o
);

  // FIPS 204, algorithm 15, for each half-byte with eta = 2 and then with eta = 4.
  function automatic logic [31:0][31:0] bounded();
    logic [31:0][31:0] entries;
    for (int n = 0; n < 16; n++) begin
      entries[n]    = (DsaQ + 2 - n % 5) % DsaQ;
      entries[16+n] = (DsaQ + 4 - n) % DsaQ;
    end
    return entries;
  endfunction

  localparam logic [31:0][31:0] Bounded = bounded();

  word_t pair;
  assign pair = {binomial(larger_i, item_i[11:6]), binomial(larger_i, larger_i ? item_i[5:0] : item_i[7:2])};

  always_ff @(posedge clk_i) begin
    if (clear_i) word_o <= '0;
    else if (enable_i) word_o <= dsa_i ? word_t'(Bounded[{larger_i, item_i[11:8]}]) : pair;
  end

endmodule
