// The write master keeps AXI's rules, writes each beat that it takes to that beat's address and
// nothing else, ends an aborted burst with empty beats, and is idle only when all is answered.
module kyanite_dma_write_properties #(
  parameter int unsigned BusBytes = 8,
  parameter bit Ahead = 1'b0,
  localparam int unsigned LaneBits = $clog2(BusBytes)
) (
  input logic                     clk_i,
  input logic                     rst_ni,
  input logic                     abort_i,
  input logic                     valid_i,
  input logic [31:LaneBits]       beat_i,
  input logic [31:LaneBits]       last_beat_i,
  input logic [BusBytes-1:0][7:0] data_i,
  input logic [BusBytes-1:0]      strobe_i,
  input logic                     awready_i,
  input logic                     wready_i,
  input logic                     bfault_i,
  input logic                     bvalid_i
);

  logic [31:0] awaddr_o;
  logic [7:0] awlen_o;
  logic [BusBytes-1:0][7:0] wdata_o;
  logic [BusBytes-1:0] wstrb_o;
  logic idle_o, error_o, ready_o, awvalid_o, wlast_o, wvalid_o, bready_o;
  logic aw_fresh, aw_taken, w_fresh, w_taken;

  kyanite_dma_write #(.BusBytes(BusBytes), .Ahead(Ahead)) u_dut (.*);

  kyanite_channel_rules #(.Width(40)) u_aw (
    .clk_i,
    .rst_ni,
    .valid_i  (awvalid_o),
    .ready_i  (awready_i),
    .payload_i({awaddr_o, awlen_o}),
    .fresh_o  (aw_fresh),
    .taken_o  (aw_taken)
  );

  kyanite_channel_rules #(.Width(9 * BusBytes + 1)) u_w (
    .clk_i,
    .rst_ni,
    .valid_i  (wvalid_o),
    .ready_i  (wready_i),
    .payload_i({wdata_o, wstrb_o, wlast_o}),
    .fresh_o  (w_fresh),
    .taken_o  (w_taken)
  );

  // The producer's side: the beat that it last handed over.
  logic reset_seen_q = 1'b0;
  logic [31:LaneBits] beat_q, last_q;
  logic [4:0] following, following_q;  // how many more its transfer has, counted up to 31
  logic [BusBytes-1:0][7:0] data_q;
  logic [BusBytes-1:0] strobe_q;
  logic take, took_q, aborting_q;

  // The bus's side: the beats that the open burst lacks, and what awaits a response.
  logic [7:0] owed, owed_q;
  logic [3:0] addresses_q, bursts_q;
  logic answered, faulted_q;
  logic early, pending_q, resumes;  // an address that comes ahead of its burst

  assign take       = valid_i && ready_o && !abort_i;
  assign answered   = bvalid_i && bready_o;
  assign following  = last_beat_i - beat_i > 31 ? '1 : 5'(last_beat_i - beat_i);
  assign early      = Ahead && aw_fresh && owed_q != '0;
  assign resumes    = pending_q && w_fresh && owed_q == '0;
  assign owed       = (aw_fresh && !early) || resumes ? awlen_o : owed_q - 8'(w_fresh);

  always_ff @(posedge clk_i) begin
    {took_q, aborting_q, faulted_q, owed_q} <= {take, abort_i, answered && bfault_i, owed};
    {data_q, strobe_q} <= {data_i, strobe_i};
    if (take) {beat_q, following_q} <= {beat_i, following};
    if (take) last_q <= last_beat_i;
    if (abort_i) following_q <= '0;
    pending_q   <= early || (pending_q && !resumes);
    addresses_q <= addresses_q + 4'(aw_taken) - 4'(answered);
    bursts_q    <= bursts_q + 4'(w_taken && wlast_o) - 4'(answered);
    if (!rst_ni) begin
      reset_seen_q <= 1'b1;
      {took_q, aborting_q, faulted_q, following_q, owed_q, pending_q, addresses_q, bursts_q} <= '0;
    end
  end

  always_comb begin
    if (!reset_seen_q) assume (!rst_ni);
    if (valid_i) assume (beat_i <= last_beat_i);
    // A transfer's beats come in order. Assuming only this much of that keeps the proof quick.
    if (valid_i && following_q != '0) assume (following >= following_q - 1'b1);
    if (Ahead && valid_i && following_q != '0) assume (beat_i == beat_q + 1'b1 && last_beat_i == last_q);
    if (aborting_q && !idle_o) assume (abort_i);
    if (bvalid_i) assume (addresses_q != '0 && bursts_q != '0);

    if (reset_seen_q) begin
      // An address comes with its first beat or before it, so neither waits for the other's ready signal.
      if (aw_fresh) begin
        assert (took_q && w_fresh && !pending_q && owed_q == (early ? 2 : 0));
        assert (awaddr_o == {beat_q + (32 - LaneBits)'(owed_q), LaneBits'(0)});
        assert (awaddr_o[11:0] + awlen_o * BusBytes < 4096);
      end
      if (w_fresh) begin
        assert (aw_fresh || owed_q != '0 || pending_q);
        assert (wlast_o == (owed == '0));
        assert (took_q || aborting_q);
        assert (wstrb_o == (took_q ? strobe_q : '0));
        for (int b = 0; b < BusBytes; b++) assert (wdata_o[b] == (wstrb_o[b] ? data_q[b] : '0));
      end
      if (took_q) assert (w_fresh);
      // A burst stays open only within its transfer, so consecutive beats get their own addresses.
      if (!aborting_q) assert (owed <= following_q);
      if (early) assert (9'(awlen_o) + 2 <= 9'(following_q));
      if ((owed != '0 || pending_q) && aborting_q) assert (wvalid_o);
      assert (addresses_q != '1 && bursts_q != '1);
      assert (idle_o == (!awvalid_o && !wvalid_o && addresses_q == '0 && bursts_q == '0));
      if (idle_o) assert (ready_o);
      assert (error_o == faulted_q);

      cover (w_fresh && !took_q && wlast_o);
      cover (aborting_q && w_taken && wstrb_o != '0);
      cover (!Ahead || resumes);
      cover (bursts_q > addresses_q);
      cover (addresses_q > bursts_q);
      cover (addresses_q == 4'd3);
      cover (error_o && idle_o);
    end
  end

endmodule
