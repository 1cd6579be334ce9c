// The read master keeps AXI's rules, asks for exactly the beats from first_i to last_i, passes on
// each good one, and after an abort or an error asks for no more and takes all that is still due.
module kyanite_dma_read_properties #(
  parameter int unsigned BusBytes = 8,
  localparam int unsigned LaneBits = $clog2(BusBytes)
) (
  input logic               clk_i,
  input logic               rst_ni,
  input logic               abort_i,
  input logic               start_i,
  input logic [31:LaneBits] first_i,
  input logic [31:LaneBits] last_i,
  input logic               room_i,
  input logic               arready_i,
  input logic               rfault_i,
  input logic               rlast_i,
  input logic               rvalid_i
);

  logic [31:0] araddr_o;
  logic [7:0] arlen_o;
  logic idle_o, error_o, push_o, last_o, arvalid_o, rready_o, fresh, asked;

  kyanite_dma_read #(.BusBytes(BusBytes)) u_dut (.*);

  kyanite_channel_rules #(.Width(40)) u_ar (
    .clk_i,
    .rst_ni,
    .valid_i  (arvalid_o),
    .ready_i  (arready_i),
    .payload_i({araddr_o, arlen_o}),
    .fresh_o  (fresh),
    .taken_o  (asked)
  );

  logic reset_seen_q = 1'b0;
  logic [31:LaneBits] next_q, last_q, burst_first, burst_last;
  logic [2:0] open_q;     // bursts that have not ended
  logic [1:0] stopped_q;  // the transfer was stopped at least one, and two, cycles ago
  logic unasked_q, faulted_q, beat, live;

  assign burst_first = araddr_o[31:LaneBits];
  assign burst_last  = burst_first + arlen_o;
  assign beat        = rvalid_i && rready_o;
  assign live        = !stopped_q[0] && !faulted_q;

  always_ff @(posedge clk_i) begin
    open_q    <= open_q + 3'(asked) - 3'(beat && rlast_i);
    faulted_q <= beat && rfault_i && live;
    stopped_q <= {stopped_q[0], stopped_q[0] || abort_i || faulted_q};
    if (asked) {next_q, unasked_q} <= {burst_last + 1'b1, burst_last != last_q};
    if (start_i && !abort_i) {next_q, last_q, unasked_q, stopped_q} <= {first_i, last_i, 3'b100};
    if (!rst_ni) {reset_seen_q, open_q, faulted_q, unasked_q, stopped_q} <= {1'b1, 7'b0};
  end

  always_comb begin
    if (!reset_seen_q) assume (!rst_ni);
    if (start_i) assume (idle_o && !error_o && first_i <= last_i);
    // The subordinate may end a burst at any beat, which includes the right one.
    if (rvalid_i) assume (open_q != '0);

    if (reset_seen_q) begin
      if (arvalid_o) begin
        assert (unasked_q && araddr_o == {next_q, LaneBits'(0)});
        assert (burst_first[31:12] == burst_last[31:12] && burst_last <= last_q);
      end
      assert (open_q != '1);
      assert (idle_o == (open_q == '0 && !arvalid_o));
      if (live && unasked_q && open_q == '0) assert (arvalid_o);
      assert (push_o == (beat && live && !rfault_i));
      if (push_o) assert (room_i && last_o == (rlast_i && open_q == 3'd1 && !unasked_q));
      if (faulted_q) assert (error_o);
      if (error_o) assert (faulted_q || stopped_q[0]);
      if (stopped_q[1]) assert (!fresh);
      if (stopped_q[0] && open_q != '0) assert (rready_o);

      // Induction needs to know what the master holds while its ports show nothing.
      assert (u_dut.open_q == open_q);
      if (u_dut.asking_q) assert (unasked_q && burst_first == next_q && next_q <= last_q);
      if (u_dut.asking_q) assert (u_dut.last_q == last_q);
      if (live) assert (u_dut.asking_q == unasked_q);
      if (!idle_o) assert (u_dut.discarding_q == stopped_q[0]);

      cover (push_o && last_o);
      cover (open_q == 3'd3);
      cover (error_o && arvalid_o);
      cover (stopped_q[1] && asked);
      cover (stopped_q[1] && beat && !room_i);
    end
  end

endmodule
