// The arithmetic unit: the lanes, with the multiplexers between them and the four banks.
//
// It has first call on every bank and never stalls. The assembler puts an instruction's operands
// in different banks. Counting from a step's read request in cycle 0: operands are picked in cycle
// 1 and arranged in cycle 2, results are arranged in cycle 10 and written in cycle 11.
module kyanite_poly
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_poly_pkg::*;
  import kyanite_profile_pkg::*;
#(
  parameter config_t Cfg = Profile,
  localparam int unsigned Lanes = Cfg.lanes
) (
  input  logic                       clk_i,
  input  logic                       clear_i,
  input  logic                       push_i,
  input  job_t                       job_i,
  output logic                       retire_o,
  output bank_req_t [3:0]            read_o,
  input  word_t     [3:0][Lanes-1:0] rdata_i,
  output bank_req_t [3:0]            write_o,
  output word_t     [1:0][Lanes-1:0] wdata_o   // for the even and the odd bank of either memory
);

  typedef word_t [Lanes-1:0] row_t;

  twiddle_addr_t twiddle_addr;
  operands_t operands, pick_q, arrange_q;
  results_t results, results_q[1:Latency-1];
  logic [Latency-3:1] dsa_q;
  logic [Latency-3:2] dsa;

  kyanite_poly_control #(.Cfg(Cfg)) u_control (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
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
    {pick_q, arrange_q, dsa_q} <= clear_i ? '0 : {operands, pick_q, dsa_q[Latency-4:1], operands.dsa};
    results_q[1] <= clear_i ? '0 : results;
    for (int stage = 2; stage < Latency; stage++) results_q[stage] <= clear_i ? '0 : results_q[stage-1];
  end

  for (genvar stage = 2; stage <= Latency - 3; stage++) begin : gen_scheme
    assign dsa[stage] = scheme_is_dsa(Cfg.kem, Cfg.dsa, dsa_q[stage]);
  end

  row_t u_row_q, v_row_q, w_row_q, twiddles_q, sums, differences;
  word_t [2*Lanes-1:0] both_rows, interleaved;

  always_ff @(posedge clk_i) begin
    u_row_q <= pick_q.has_u ? rdata_i[pick_q.u_bank] : '0;
    v_row_q <= clear_i ? '0 : rdata_i[pick_q.v_bank];
    w_row_q <= clear_i ? '0 : rdata_i[pick_q.w_bank];
    for (int l = 0; l < Lanes; l++) begin
      if (scheme_is_dsa(Cfg.kem, Cfg.dsa, pick_q.dsa)) twiddles_q[l] <= word_t'(dsa_twiddles[l]);
      else twiddles_q[l] <= {pick_q.times_x ? 12'd1 : kem_twiddles[l], kem_twiddles[l]};
    end
  end

  assign both_rows = {v_row_q, u_row_q};

  for (genvar l = 0; l < Lanes; l++) begin : gen_lane
    word_t u, v, w;

    always_comb begin
      u = arrange_q.unshuffle ? both_rows[2*l] : u_row_q[l];
      v = arrange_q.unshuffle ? both_rows[2*l+1] : v_row_q[l];
      if (Cfg.kem && arrange_q.times_x) v = {v_row_q[l][11:0], v_row_q[l][23:12]};
      w = w_row_q[l];
      if (Cfg.kem && arrange_q.w_source == W_EVEN) w[23:12] = w_row_q[l][11:0];
      if (Cfg.kem && arrange_q.w_source == W_ODD) w[11:0] = w_row_q[l][23:12];
      if (arrange_q.w_source == W_TWIDDLE) w = twiddles_q[l];
    end

    kyanite_lane u_lane (
      .clk_i,
      .clear_i,
      .dsa_i       (dsa),
      .u_i         (u),
      .v_i         (v),
      .w_i         (w),
      .sum_o       (sums[l]),
      .difference_o(differences[l])
    );

    assign interleaved[2*l+:2] = {differences[l], sums[l]};
  end

  row_t [1:0] result_rows;
  assign result_rows = results_q[Latency-2].shuffle ? interleaved : {differences, sums};

  always_ff @(posedge clk_i) begin
    if (clear_i) wdata_o <= '0;
    else wdata_o <= results_q[Latency-2].swap ? {result_rows[0], result_rows[1]} : result_rows;
  end

  assign write_o  = results_q[Latency-1].write;
  // Another unit needs longer than this from the retirement to its first access.
  assign retire_o = results_q[Latency-3].retire;

  logic unused;
  assign unused = ^arrange_q;

endmodule
