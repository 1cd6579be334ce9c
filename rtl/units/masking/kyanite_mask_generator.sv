// Fresh random bits for every gadget in every cycle, from a few Trivium ciphers. They share a seed
// of five words, and differ in their IVs. The bits are zero until a seed has been warmed up,
// and no unit may take a secret before ready_o says that they are not.
module kyanite_mask_generator
  import kyanite_masking_pkg::*;
(
  input  logic    clk_i,
  input  logic    clear_i,
  input  logic    masks_off_i,
  input  logic    seed_valid_i,
  input  beat_t   seed_i,
  output logic    ready_o,
  output random_t random_o,
  output logic    short_o   // the seed that is being loaded lacks words, which only a fault can cause
);

  localparam int unsigned Ciphers = ($bits(random_t) + 127) / 128;
  localparam int unsigned SeedWords = 5;
  localparam int unsigned Warm = SeedWords + 1 + 4 * 288 / 128;

  logic [SeedWords-1:0][31:0] seed_q;
  logic [Ciphers-1:0][127:0] streams;
  logic [3:0] step_q;  // words of the seed, then the load, then the warm-up
  logic collects, loads, warm;

  assign collects = step_q < 4'(SeedWords);
  assign loads    = step_q == 4'(SeedWords);
  assign warm     = step_q == 4'(Warm);
  assign short_o  = loads && (seed_q[1:0] == '0 || seed_q[4:3] == '0);  // the port never repeats a word

  for (genvar c = 0; c < Ciphers; c++) begin : gen_cipher
    kyanite_trivium u_cipher (
      .clk_i,
      .clear_i (collects),
      .load_i  (loads),
      .key_iv_i(seed_q ^ (loads ? 160'(c) << 80 : '0)),
      .stream_o(streams[c])
    );
  end

  always_ff @(posedge clk_i) begin
    if (seed_valid_i) {seed_q, step_q} <= {seed_i, seed_q[SeedWords-1:1], warm ? 4'd1 : step_q + 1'b1};
    else if (!collects && !warm) step_q <= step_q + 1'b1;
    if (loads || clear_i) seed_q <= '0;
    if (clear_i) step_q <= '0;
    ready_o  <= warm;
    random_o <= warm && !masks_off_i ? $bits(random_t)'(streams) : '0;
  end

  logic unused;
  assign unused = ^streams;

endmodule
