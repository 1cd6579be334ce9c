// The one-instruction processor, with a port through which the host reaches the operand registers
// in limbs of half a word.
//
// An access is a step like any other, so the memories need no second port. While a program runs,
// and for the limbs above an operand's 21 bytes, a write is dropped and a read gives zero. The
// scalar always reads as zero. A new access may follow limb_done_o.
module kyanite_k163_core
  import kyanite_k163_isa_pkg::*;
  import kyanite_k163_pkg::*;
#(
  parameter bit Serial = 1'b0
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   start_i,  // only while busy_o is low and no access is open
  input  logic [TargetBits-1:0]  entry_i,
  output logic                   busy_o,
  output logic                   halt_o,
  output logic [VerdictBits-1:0] verdict_o,
  input  logic                   limb_request_i,
  input  logic                   limb_write_i,
  input  logic [1:0]             limb_operand_i,
  input  logic [2:0]             limb_index_i,
  input  half_t                  limb_i,
  output logic                   limb_done_o,
  output half_t                  limb_o
);

  localparam int unsigned Limbs = (Degree + HalfBits - 1) / HalfBits;

  typedef struct packed {
    logic     write;
    address_t address;
    logic     high;
    half_t    limb;
  } access_t;

  access_t access_q;
  logic allowed, allowed_q, issue_q, open_q;
  logic program_valid, ready, settled, negative;
  step_t program_step, step;
  word_t stored;

  assign allowed = rst_ni && !busy_o && !start_i && 32'(limb_index_i) < Limbs &&
                   (limb_write_i || 32'(limb_operand_i) != ScalarOperand);

  always_ff @(posedge clk_i) begin
    // The limb may be secret, so it is kept no longer than the access lasts.
    if (!rst_ni || limb_done_o) access_q <= '0;
    else if (limb_request_i) begin
      access_q <= {limb_write_i, RegisterBits'(limb_operand_i), limb_index_i, limb_i};
    end
    if (limb_request_i) allowed_q <= allowed;
    issue_q <= limb_request_i && allowed;
    open_q  <= limb_request_i || (rst_ni && open_q && !limb_done_o);
  end

  // The pipeline is empty between accesses, so the step is taken at once.
  assign limb_done_o = open_q && (!allowed_q || (!issue_q && settled));
  assign limb_o = allowed_q && !access_q.write ? stored[HalfBits*access_q.high+:HalfBits] : '0;

  always_comb begin
    step = program_step;
    if (!busy_o) begin
      // The halting instruction is still on show: a sum whose operand b is a constant zero.
      step.a           = access_q.address;
      step.destination = access_q.address;
      step.add         = 1'b0;
      step.write       = access_q.write;
      step.load_low    = access_q.write && !access_q.high;
      step.load_high   = access_q.write && access_q.high;
    end
  end

  kyanite_k163_sequencer #(.Serial(Serial)) u_sequencer (
    .clk_i,
    .rst_ni,
    .start_i,
    .entry_i,
    .busy_o,
    .halt_o,
    .verdict_o,
    .valid_o   (program_valid),
    .ready_i   (ready),
    .step_o    (program_step),
    .settled_i (settled),
    .negative_i(negative)
  );

  kyanite_k163_datapath #(.Serial(Serial)) u_datapath (
    .clk_i,
    .rst_ni,
    .valid_i   (program_valid || issue_q),
    .ready_o   (ready),
    .step_i    (step),
    .limb_i    (access_q.limb),
    .a_o       (stored),
    .settled_o (settled),
    .negative_o(negative)
  );

endmodule
