// The arithmetic unit: one controller and its twiddles, and a set of lanes for each share.
//
// It has first call on every bank and never stalls. The assembler puts an instruction's operands
// in different banks. Counting from a step's read request in cycle 0: operands are picked in cycle
// 1 and arranged in cycle 2, results are arranged in cycle 11 and written in cycle 12.
module kyanite_poly
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_units_pkg::*;
  import kyanite_poly_pkg::*;
  import kyanite_profile_pkg::*;
#(
  parameter config_t Cfg = Profile,
  parameter bit Ascending = 1'b1,  // order_i takes each pass's rows from first to last
  parameter bit Halves = 1'b0,     // or else, as each pass asks
  localparam int unsigned Lanes = Cfg.lanes,
  localparam int unsigned Shares = Cfg.shares
) (
  input  logic                                   clk_i,
  input  logic                                   clear_i,
  input  logic                                   push_i,
  input  job_t                                   job_i,
  output logic                                   retire_o,
  output pass_t                                  pass_o,
  input  order_t                                 order_i,
  output bank_req_t [3:0]                        read_o,
  input  word_t     [Shares-1:0][3:0][Lanes-1:0] rdata_i,
  output bank_req_t [3:0]                        write_o,
  output word_t     [Shares-1:0][1:0][Lanes-1:0] wdata_o    // for either memory's even and odd bank
);

  typedef word_t [Lanes-1:0] row_t;

  twiddle_addr_t twiddle_addr;
  operands_t operands, pick_q, arrange_q;
  results_t results, results_q[1:Latency-1];
  mode_t [Latency-3:1] mode_q;
  mode_t [Latency-3:2] mode;

  kyanite_poly_control #(.Cfg(Cfg), .Ascending(Ascending), .Halves(Halves)) u_control (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .pass_o,
    .order_i,
    .read_o,
    .twiddle_o (twiddle_addr),
    .operands_o(operands),
    .results_o (results)
  );

  logic [Lanes-1:0][22:0] dsa_twiddles;
  logic [Lanes-1:0][11:0] kem_twiddles;

  kyanite_twiddle_rom u_twiddles (
    .clk_i,
    .addr_i(twiddle_addr),
    .dsa_o (dsa_twiddles),
    .kem_o (kem_twiddles)
  );

  always_ff @(posedge clk_i) begin
    {pick_q, arrange_q, mode_q} <= clear_i ? '0 : {operands, pick_q, mode_q[Latency-4:1], operands.mode};
    results_q[1] <= clear_i ? '0 : results;
    for (int stage = 2; stage < Latency; stage++) results_q[stage] <= clear_i ? '0 : results_q[stage-1];
  end

  always_comb begin
    mode = mode_q[Latency-3:2];
    for (int stage = 2; stage <= Latency - 3; stage++) begin
      mode[stage].dsa = scheme_is_dsa(Cfg.kem, Cfg.dsa, mode_q[stage].dsa);
    end
  end

  row_t twiddles_q;

  always_ff @(posedge clk_i) begin
    for (int l = 0; l < Lanes; l++) begin
      if (scheme_is_dsa(Cfg.kem, Cfg.dsa, pick_q.mode.dsa)) twiddles_q[l] <= word_t'(dsa_twiddles[l]);
      else twiddles_q[l] <= {pick_q.times_x ? 12'd1 : kem_twiddles[l], kem_twiddles[l]};
    end
  end

  // Every share's memory holds a copy of a public polynomial, which only the first may add.
  for (genvar s = 0; s < Shares; s++) begin : gen_share
    kyanite_lanes #(.Cfg(Cfg), .Completes(Cfg.fused_passes && (Ascending || Halves))) u_lanes (
      .clk_i,
      .clear_i,
      .mode_i    (mode),
      .takes_u_i (s == 0 || !pick_q.public_u),
      .pick_i    (pick_q),
      .arrange_i (arrange_q),
      .results_i (results_q[Latency-2]),
      .twiddles_i(twiddles_q),
      .rdata_i   (rdata_i[s]),
      .wdata_o   (wdata_o[s])
    );
  end

  assign write_o  = results_q[Latency-1].write;
  // Another unit needs longer than this from the retirement to its first access.
  assign retire_o = results_q[Latency-3].retire;

endmodule
