// Seeds the mask generator, and lets the shuffled controller run a transform and a pointwise pass.
// It prints every cycle's random bits and read requests. ORDER names the module that shuffles.
module order_bench
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_profile_pkg::Profile;
#(
  parameter logic [159:0] Seed = '0,
  parameter bit MasksOff = 1'b0,
  parameter bit Dsa = 1'b0  // the ring of the two instructions
) (
  input logic clk_i
);

  int unsigned cycle = 0;
  kyanite_masking_pkg::random_t random;
  bank_req_t [3:0] read;
  job_t job;
  transform_t ring;
  logic clear, ready;

  assign clear = cycle < 4;
  assign ring  = '{dsa: Dsa, default: '0};
  assign job   = '{cycle == 40 ? OP_TRANSFORM : OP_SCALE, ring};

  kyanite_mask_generator u_masks (
    .clk_i,
    .clear_i     (clear),
    .masks_off_i (MasksOff),
    .seed_valid_i(cycle >= 5 && cycle < 10),
    .seed_i      (32'(Seed >> 32 * (cycle - 5))),
    .ready_o     (ready),
    .random_o    (random),
    .short_o     ()
  );

  kyanite_units_pkg::pass_t pass;
  kyanite_units_pkg::order_t order;

  `ORDER #(.Lanes(Profile.lanes)) u_order (
    .clk_i,
    .clear_i   (clear),
    .random_i  (random.shuffle),
    .pass_i    (pass),
    .position_o(order.position)
  );

  assign order.twiddle = '0;

  kyanite_poly_control #(.Ascending(1'b0), .Halves(Profile.arithmetic == ARITHMETIC_HALVED_LANES)) u_control (
    .clk_i,
    .clear_i   (clear),
    .push_i    (cycle inside {40, 41}),
    .job_i     (job),
    .pass_o    (pass),
    .order_i   (order),
    .read_o    (read),
    .twiddle_o (),
    .operands_o(),
    .results_o ()
  );

  always_ff @(posedge clk_i) begin
    cycle <= cycle + 1;
    if (!clear) $display("cycle %0d %h %0d %0d %0d %0d", ready, random,
                         read[0].valid, read[0].addr, read[1].valid, read[1].addr);
  end

endmodule
