// Notices masks that have stopped, or whose seed is short. Once the generator is ready, no 64 of its
// bits are zero together, but for one time in 2^64, until the next seed or the wipe.
module kyanite_mask_watch
  import kyanite_masking_pkg::*;
(
  input  logic    clk_i,
  input  logic    clear_i,
  input  logic    masks_off_i,
  input  logic    seed_valid_i,
  input  logic    short_seed_i,
  input  logic    ready_i,
  input  random_t random_i,
  output logic    fail_o
);

  localparam int unsigned Ciphers = ($bits(random_t) + 127) / 128;

  logic [Ciphers-1:0] dark;
  logic [2:0] seeding_q;  // the generator takes this long to show a new seed
  logic lit_q, due;

  assign due = !masks_off_i && (ready_i || (lit_q && seeding_q == '0));

  always_comb for (int c = 0; c < Ciphers; c++) dark[c] = random_i[128*c+:64] == '0;

  always_ff @(posedge clk_i) begin
    seeding_q <= {seeding_q[1:0], seed_valid_i || clear_i};
    lit_q     <= (lit_q || ready_i) && seeding_q == '0;
    fail_o    <= !clear_i && (short_seed_i || (due && dark != '0));
  end

  logic unused;
  assign unused = ^random_i;

endmodule
