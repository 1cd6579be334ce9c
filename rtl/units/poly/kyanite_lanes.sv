// The lanes of one share, with the multiplexers between them and the four banks.
module kyanite_lanes
  import kyanite_pkg::*;
  import kyanite_poly_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  parameter bit Completes = 1'b1,
  localparam int unsigned Lanes = Cfg.lanes
) (
  input  logic                   clk_i,
  input  logic                   clear_i,
  input  mode_t [8:0]            mode_i,
  input  logic                   takes_u_i,  // or else u and y are zero
  input  operands_t              pick_i,
  input  operands_t              arrange_i,
  input  results_t               results_i,
  input  word_t [Lanes-1:0]      twiddles_i,
  input  word_t [3:0][Lanes-1:0] rdata_i,
  output word_t [1:0][Lanes-1:0] wdata_o
);

  typedef word_t [Lanes-1:0] row_t;

  row_t u_row_q, v_row_q, w_row_q, y_row_q, sums, differences;
  word_t [2*Lanes-1:0] both_rows, interleaved;

  always_ff @(posedge clk_i) begin
    u_row_q <= takes_u_i && pick_i.has_u ? rdata_i[pick_i.u_bank] : '0;
    y_row_q <= takes_u_i && pick_i.has_y ? rdata_i[pick_i.y_bank] : '0;
    v_row_q <= clear_i ? '0 : rdata_i[pick_i.v_bank];
    w_row_q <= clear_i ? '0 : rdata_i[pick_i.w_bank];
  end

  assign both_rows = {v_row_q, u_row_q};

  for (genvar l = 0; l < Lanes; l++) begin : gen_lane
    word_t u, v, w;

    always_comb begin
      u = arrange_i.unshuffle ? both_rows[2*l] : u_row_q[l];
      v = arrange_i.unshuffle ? both_rows[2*l+1] : v_row_q[l];
      if (Cfg.kem && arrange_i.swap_v) v = {v_row_q[l][11:0], v_row_q[l][23:12]};
      if (Cfg.kem && arrange_i.transpose) {v[23:12], u[11:0]} = {u_row_q[l][11:0], v_row_q[l][23:12]};
      w = w_row_q[l];
      if (Cfg.kem && arrange_i.w_source == W_EVEN) w[23:12] = w_row_q[l][11:0];
      if (Cfg.kem && arrange_i.w_source == W_ODD) w[11:0] = w_row_q[l][23:12];
      if (arrange_i.w_source == W_TWIDDLE) w = twiddles_i[l];
    end

    kyanite_lane #(.Addends(Cfg.fused_passes), .Gathers(Completes && l == 0)) u_lane (
      .clk_i,
      .clear_i,
      .mode_i,
      .u_i         (u),
      .v_i         (v),
      .w_i         (w),
      .e_i         (w_row_q[l]),
      .y_i         (y_row_q[l]),
      .sum_o       (sums[l]),
      .difference_o(differences[l])
    );

    assign interleaved[2*l+:2] = {differences[l], sums[l]};
  end

  row_t [1:0] result_rows;
  assign result_rows = results_i.shuffle ? interleaved : {differences, sums};

  always_ff @(posedge clk_i) begin
    if (clear_i) wdata_o <= '0;
    else wdata_o <= results_i.swap ? {result_rows[0], result_rows[1]} : result_rows;
  end

  logic unused;
  assign unused = ^{pick_i, arrange_i, results_i};

endmodule
