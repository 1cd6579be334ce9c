// The mask watch, with the reset that a top for cocotb must have.
module watch_bench (
  input  logic                         clk_i,
  input  logic                         rst_ni,
  input  logic                         clear_i,
  input  logic                         masks_off_i,
  input  logic                         seed_valid_i,
  input  logic                         short_seed_i,
  input  logic                         ready_i,
  input  kyanite_masking_pkg::random_t random_i,
  output logic                         fail_o
);

  kyanite_mask_watch u_watch (.clear_i(clear_i || !rst_ni), .*);

endmodule
