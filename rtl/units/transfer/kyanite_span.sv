// Works out which bytes a transfer covers, and whether they lie inside their buffer. The results
// are valid from the cycle in which ready_o pulses, three cycles after start_i, until the next start.
module kyanite_span
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
(
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        start_i,
  input  logic        internal_i,    // offsets count from zero, and there is no descriptor
  input  descriptor_t descriptor_i,
  input  offset_t     offset_i,
  input  logic [7:0]  length_i,      // zero is the whole of a host's buffer
  input  logic        one_more_i,    // than an even length_i says, from the cycle after start_i
  output logic [31:0] size_o,        // of the buffer, from the cycle after start_i
  output logic        ready_o,
  output logic [31:0] first_o,       // valid a cycle before the rest
  output logic [31:0] last_o,
  output logic        empty_o,
  output logic        fault_o        // pulses in place of ready_o
);

  localparam int unsigned Reach = $bits(offset_t) + $clog2(OffsetUnit);

  logic [31:0] base_q, count_less_one_q;
  logic [Reach-1:0] offset_q;
  logic [11:0] length_q;
  logic [1:0] stage_q;
  logic internal_q, whole_q, overrun_q, wraps_q;
  logic [32:0] first, last, size_less_one;
  logic [12:0] length_less_one;
  logic [Reach:0] needed;
  logic fault;

  assign first           = 33'(base_q) + 33'(offset_q);
  assign needed          = (Reach + 1)'(offset_q) + (Reach + 1)'(length_q);
  assign size_less_one   = 33'(size_o) - 1'b1;
  assign length_less_one = 13'({length_q[11:1], length_q[0] || one_more_i}) - 1'b1;
  assign last            = 33'(first_o) + 33'(count_less_one_q);
  assign fault           = overrun_q || wraps_q || (last[32] && !empty_o);

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      base_q     <= descriptor_i.address;
      size_o     <= descriptor_i.length;
      offset_q   <= Reach'(offset_i * OffsetUnit);
      length_q   <= length_i[7] ? 12'(length_i[6:0] * LongUnit) : 12'(length_i[6:0]);
      internal_q <= internal_i;
      whole_q    <= !internal_i && length_i == '0 && offset_i == '0;
    end
    // Both choices of zero are written so that they become a register's reset, which takes no logic.
    if (start_i && internal_i) base_q <= '0;
    {empty_o, count_less_one_q} <= whole_q ? size_less_one : {length_less_one[12], 20'b0, length_less_one[11:0]};
    {wraps_q, first_o}          <= first;
    overrun_q <= internal_q ? 32'(needed) > StashBytes : size_o[31:Reach+1] == '0 && size_o[Reach:0] < needed;
    last_o    <= last[31:0];
    stage_q   <= {stage_q[0], start_i};
    ready_o   <= stage_q[1] && !fault;
    fault_o   <= stage_q[1] && fault;
    if (clear_i) {base_q, size_o, offset_q, length_q, internal_q, whole_q, stage_q, ready_o, fault_o} <= '0;
  end

endmodule
