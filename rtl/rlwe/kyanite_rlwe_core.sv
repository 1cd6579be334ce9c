// r = a · b mod (x^256 + 1, Q), in a number of cycles that does not depend on a or b.
//
// With z = x^2, each half product is negacyclic in z, of length 128. A pass of 128 steps sums two
// columns of all three. An index that has wrapped negates its coefficient, so any 128 steps in a
// row make a column: b's index just runs down, and a's moves on by two more with each pass.
//
// A reset, or wipe_i, overwrites the memories and every register that has held a coefficient.
// The host's accesses and start_i count only while busy_o is low. A read takes one cycle.
module kyanite_rlwe_core
  import kyanite_rlwe_pkg::*;
(
  input  logic                clk_i,
  input  logic                rst_ni,
  input  logic                wipe_i,
  input  logic                start_i,
  output logic                busy_o,
  output logic                done_o,   // a product ends, or wipe_i cuts it short
  output logic                ended_o,  // the next two outputs and the result are a whole product's
  output logic                a_bad_o,
  output logic                b_bad_o,

  input  logic                write_a_i,
  input  logic                write_b_i,
  input  logic                read_i,
  input  logic [PairBits-1:0] pair_i,
  input  pair_t               wdata_i,
  output pair_t               rdata_o
);

  // From a step's addresses to its term in the columns: the memory, the split and the multiplier.
  localparam int OperandLatency = 1 + 2;
  localparam int Latency = OperandLatency + 3;

  typedef enum logic [1:0] {Idle, Wiping, Running} state_e;

  state_e state_q;
  // It starts at -1, on a step that only fetches the b before the first.
  logic [2*PairBits-1:0] step_q;
  logic [PairBits:0] a_index, b_index;
  logic [OperandLatency-1:0] a_wrapped_q, b_wrapped_q;
  logic primed_q, wiping, running, restart, combined, a_bad, b_bad;

  assign wiping  = state_q == Wiping;
  assign running = state_q == Running;
  assign busy_o  = state_q != Idle;
  assign done_o  = running && (combined || wipe_i);
  assign a_index = step_q[PairBits:0] + {1'b0, step_q[2*PairBits-2:PairBits], 1'b1};
  assign b_index = ~step_q[PairBits:0];
  assign restart = step_q[PairBits-1:0] == PairBits'(Latency - 1);

  always_ff @(posedge clk_i) begin
    a_wrapped_q <= {a_wrapped_q[OperandLatency-2:0], a_index[PairBits]};
    b_wrapped_q <= {b_wrapped_q[OperandLatency-2:0], b_index[PairBits]};
    if (busy_o) step_q <= step_q + 1'b1;
    // The first steps still see what the memories last gave. Every later pass sees every pair.
    if (running && primed_q) begin
      a_bad_o <= a_bad_o || a_bad;
      b_bad_o <= b_bad_o || b_bad;
    end
    primed_q <= running && (primed_q || restart);

    if (!rst_ni || wipe_i) begin
      state_q <= Wiping;
      step_q  <= '0;
      {ended_o, a_bad_o, b_bad_o} <= '0;
    end else if (!busy_o && start_i) begin
      state_q <= Running;
      step_q  <= '1;
      {ended_o, a_bad_o, b_bad_o} <= '0;
    end else if (done_o || (wiping && step_q[PairBits-1:0] == '1)) begin
      state_q <= Idle;
      ended_o <= running;
    end
  end

  // A wipe reads too, so that the memories' outputs end at zero: its last read is of address 0.
  logic [PairBits-1:0] operand_address;
  pair_t operand, a_pair, b_pair;

  assign operand_address = wiping ? step_q[PairBits-1:0] : pair_i;
  assign operand         = wiping ? '0 : wdata_i;

  kyanite_ram #(.Width($bits(pair_t)), .Depth(Pairs)) u_a (
    .clk_i,
    .we_i   (wiping || (write_a_i && !busy_o)),
    .waddr_i(operand_address),
    .wdata_i(operand),
    .re_i   (busy_o),
    .raddr_i(a_index[PairBits-1:0]),
    .rdata_o(a_pair)
  );

  kyanite_ram #(.Width($bits(pair_t)), .Depth(Pairs)) u_b (
    .clk_i,
    .we_i   (wiping || (write_b_i && !busy_o)),
    .waddr_i(operand_address),
    .wdata_i(operand),
    .re_i   (busy_o),
    .raddr_i(b_index[PairBits-1:0]),
    .rdata_o(b_pair)
  );

  coefficient_t a_parts[Parts], coefficient, results[2];
  small_t b_parts[Parts];
  column_t columns[Parts][2];
  logic [PairBits:0] index;
  logic write_result;

  kyanite_rlwe_split u_split (
    .clk_i,
    .clear_i(!running),
    .a_i    (a_pair),
    .b_i    (b_pair),
    .a_o    (a_parts),
    .b_o    (b_parts),
    .a_bad_o(a_bad),
    .b_bad_o(b_bad)
  );

  for (genvar part = 0; part < Parts; part++) begin : g_part
    kyanite_rlwe_mac u_mac (
      .clk_i,
      .clear_i    (!running),
      .a_i        (a_parts[part]),
      .a_negated_i(a_wrapped_q[OperandLatency-1]),
      .b_i        (b_parts[part]),
      .b_negated_i(b_wrapped_q[OperandLatency-1]),
      .restart_i  (restart),
      .columns_o  (columns[part])
    );
  end

  kyanite_rlwe_combine u_combine (
    .clk_i,
    .clear_i      (!running),
    .valid_i      (restart && primed_q),
    .columns_i    (columns),
    .write_o      (write_result),
    .index_o      (index),
    .coefficient_o(coefficient),
    .done_o       (combined)
  );

  for (genvar parity = 0; parity < 2; parity++) begin : g_result
    kyanite_ram #(.Width($bits(coefficient_t)), .Depth(Pairs)) u_r (
      .clk_i,
      .we_i   (wiping || (running && write_result && index[0] == parity)),
      .waddr_i(wiping ? step_q[PairBits-1:0] : index[PairBits:1]),
      .wdata_i(wiping ? '0 : coefficient),
      .re_i   (wiping || (read_i && !busy_o)),
      .raddr_i(wiping ? b_index[PairBits-1:0] : pair_i),
      .rdata_o(results[parity])
    );
  end

  assign rdata_o = '{even: 16'(results[0]), odd: 16'(results[1])};

endmodule
