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
  logic [OpenBits-1:0] unanswered_q;
  logic [BeatBits-1:4] next_block_q;
  logic in_burst_q, continues_q, announced_q, free, may_address, ends_here, take, opens, announces, pads;

  assign ends_here    = beat_i[BeatBits-1:4] == last_beat_i[BeatBits-1:4];
  assign burst_length = (ends_here ? last_beat_i[3:0] : 4'hF) - beat_i[3:0];
  assign may_address  = !awvalid_o && unanswered_q != '1;
  assign free         = !wvalid_o || wready_i;
  assign ready_o      = free && (in_burst_q || announced_q || may_address);
  assign take         = valid_i && ready_o && !abort_i;
  assign opens        = take && !in_burst_q && !announced_q;
  assign announces    = Ahead && take && in_burst_q && left_q == 4'd2 && continues_q && may_address;
  assign pads         = abort_i && free && (in_burst_q || announced_q);
  assign wlast_o      = !in_burst_q;
  assign bready_o     = 1'b1;
  assign idle_o       = unanswered_q == '0;

  always_ff @(posedge clk_i) begin
    for (int b = 0; b < BusBytes; b++) begin
      if (free && !(take && strobe_i[b])) {wstrb_o[b], wdata_o[b]} <= '0;
      else if (free) {wstrb_o[b], wdata_o[b]} <= {1'b1, data_i[b]};
    end
    if (free) wvalid_o <= take || pads;
    if (awready_i) awvalid_o <= 1'b0;
    if (opens) begin
      awvalid_o  <= 1'b1;
      awaddr_o   <= {beat_i, {(32 - BeatBits) {1'b0}}};
      awlen_o    <= 8'(burst_length);
      left_q     <= burst_length;
      in_burst_q <= beat_i != last_beat_i && beat_i[3:0] != '1;
    end else if (Ahead && !in_burst_q && (take || pads)) begin
      left_q      <= awlen_o[3:0];
      in_burst_q  <= awlen_o[3:0] != '0;
      announced_q <= 1'b0;
    end else if (take || pads) begin
      left_q     <= left_q - 1'b1;
      in_burst_q <= left_q != 4'd1;
    end
    if (!in_burst_q) {continues_q, next_block_q} <= {!ends_here, beat_i[BeatBits-1:4] + 1'b1};
    if (announces) begin
      {awvalid_o, announced_q} <= '1;
      awaddr_o <= {next_block_q, {(36 - BeatBits) {1'b0}}};
      awlen_o  <= next_block_q == last_beat_i[BeatBits-1:4] ? 8'(last_beat_i[3:0]) : 8'hF;
    end
    unanswered_q <= unanswered_q + OpenBits'(opens || announces) - OpenBits'(bvalid_i);
    error_o      <= bvalid_i && bfault_i;
    if (!rst_ni) {wvalid_o, awvalid_o, in_burst_q, announced_q, unanswered_q, error_o, awaddr_o, awlen_o} <= '0;
  end

endmodule
