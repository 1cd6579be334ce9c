// The AXI4 write master. It groups consecutive beats into bursts that stay inside an aligned block
// of 16 beats, and so never cross 4 KiB. Bytes without a strobe are zero.
//
// With Ahead, a transfer's next burst is announced two beats early, so that a memory which takes
// that long over an address leaves no gap in the data.
//
// After abort_i it holds what it has presented, and ends each announced burst with empty beats.
module kyanite_dma_write #(
  parameter int unsigned BusBytes = 8,
  parameter int unsigned OpenBits = 3,  // count the bursts that await their answers
  parameter bit Ahead = 1'b0,
  localparam int unsigned BeatBits = 32 - $clog2(BusBytes)
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  logic                     abort_i,
  output logic                     idle_o,
  output logic                     error_o,

  input  logic                     valid_i,
  output logic                     ready_o,
  input  logic [BeatBits-1:0]      beat_i,
  input  logic [BeatBits-1:0]      last_beat_i,  // of the whole transfer
  input  logic [BusBytes-1:0][7:0] data_i,
  input  logic [BusBytes-1:0]      strobe_i,

  output logic [31:0]              awaddr_o,
  output logic [7:0]               awlen_o,
  output logic                     awvalid_o,
  input  logic                     awready_i,
  output logic [BusBytes-1:0][7:0] wdata_o,
  output logic [BusBytes-1:0]      wstrb_o,
  output logic                     wlast_o,
  output logic                     wvalid_o,
  input  logic                     wready_i,
  input  logic                     bfault_i,
  input  logic                     bvalid_i,
  output logic                     bready_o
);

  logic [3:0] left_q, burst_length;  // beats of the open burst that are still to be presented
  logic [OpenBits-1:0] unanswered_d, unanswered_q;
  logic [BeatBits-1:4] next_block_q;
  logic in_burst_d, in_burst_q, announced_d, announced_q, awvalid_d, continues_q;
  logic has_burst_q;  // one is open or announced, or can be opened
  logic free, may_address, ends_here, take, opens, announces, pads, resumes;

  assign ends_here    = beat_i[BeatBits-1:4] == last_beat_i[BeatBits-1:4];
  assign burst_length = (ends_here ? last_beat_i[3:0] : 4'hF) - beat_i[3:0];
  assign may_address  = !awvalid_o && unanswered_q != '1;
  assign free         = !wvalid_o || wready_i;
  assign ready_o      = free && has_burst_q;
  assign take         = valid_i && ready_o && !abort_i;
  assign opens        = take && !in_burst_q && !announced_q;
  assign announces    = Ahead && take && in_burst_q && left_q == 4'd2 && continues_q && may_address;
  assign pads         = abort_i && free && (in_burst_q || announced_q);
  assign resumes      = announced_q && !in_burst_q && (take || pads);
  assign wlast_o      = !in_burst_q;
  assign bready_o     = 1'b1;
  assign idle_o       = unanswered_q == '0;

  assign awvalid_d    = opens || announces || (awvalid_o && !awready_i);
  assign announced_d  = Ahead && (announces || (announced_q && !resumes));
  assign unanswered_d = unanswered_q + OpenBits'(opens || announces) - OpenBits'(bvalid_i);

  always_comb begin
    in_burst_d = in_burst_q;
    if (opens) in_burst_d = beat_i != last_beat_i && beat_i[3:0] != '1;
    else if (resumes) in_burst_d = awlen_o[3:0] != '0;
    else if (take || pads) in_burst_d = left_q != 4'd1;
  end

  always_ff @(posedge clk_i) begin
    for (int b = 0; b < BusBytes; b++) begin
      if (free && !(take && strobe_i[b])) {wstrb_o[b], wdata_o[b]} <= '0;
      else if (free) {wstrb_o[b], wdata_o[b]} <= {1'b1, data_i[b]};
    end
    if (free) wvalid_o <= take || pads;
    {awvalid_o, in_burst_q, announced_q, unanswered_q} <= {awvalid_d, in_burst_d, announced_d, unanswered_d};
    // ready_o has a long way to go, to the sponges, so it is worked out a cycle early.
    has_burst_q <= in_burst_d || announced_d || (!awvalid_d && (unanswered_q != '1 || bvalid_i));
    if (take || pads) left_q <= opens ? burst_length : resumes ? awlen_o[3:0] : left_q - 1'b1;
    if (!in_burst_q) {continues_q, next_block_q} <= {!ends_here, beat_i[BeatBits-1:4] + 1'b1};
    if (opens) {awaddr_o, awlen_o} <= {beat_i, {(32 - BeatBits) {1'b0}}, 8'(burst_length)};
    if (announces) begin
      awaddr_o <= {next_block_q, {(36 - BeatBits) {1'b0}}};
      awlen_o  <= next_block_q == last_beat_i[BeatBits-1:4] ? 8'(last_beat_i[3:0]) : 8'hF;
    end
    error_o <= bvalid_i && bfault_i;
    if (!rst_ni) begin
      {wvalid_o, awvalid_o, in_burst_q, announced_q, unanswered_q, error_o, awaddr_o, awlen_o} <= '0;
      has_burst_q <= 1'b1;
    end
  end

endmodule
