// Joins the generated register block to the core, and guards what the host may change while a
// command runs.
module kyanite_host
  import kyanite_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_regs_pkg::kyanite_regs__in_t, kyanite_regs_pkg::kyanite_regs__out_t;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic               clk_i,
  input  logic               rst_ni,
  input  kyanite_regs__out_t regs_i,
  output kyanite_regs__in_t  regs_o,
  output logic               irq_o,

  output logic               start_o,
  output command_t           command_o,
  output logic               feed_o,
  output logic               feed_more_o,
  output logic               zeroize_o,
  input  logic               busy_i,
  input  logic               hungry_i,
  input  logic               done_i,
  input  logic               valid_i,
  input  errors_t            errors_i,
  input  logic [31:0]        cycles_i,
  input  logic [15:0]        wipe_cycles_i,

  input  logic [1:0][2:0]    buffer_i,
  output descriptor_t [1:0]  descriptor_o
);

  // An access to a descriptor is registered, and answered in the next cycle.
  logic [2:0] buffer_q;
  logic [3:0] strobe_q;
  logic [31:0] data_q, read_data;
  logic read_q, write_q, length_q, locked, hungry, refused_q;

  assign hungry   = hungry_i && !feed_o;
  assign locked   = busy_i && !(hungry && buffer_q == kyanite_isa_pkg::BUFFER_MESSAGE);

  always_ff @(posedge clk_i) begin
    {buffer_q, length_q} <= regs_i.descriptors.addr[5:2];
    data_q   <= regs_i.descriptors.wr_data;
    for (int b = 0; b < 4; b++) strobe_q[b] <= regs_i.descriptors.wr_biten[8*b];
    read_q  <= rst_ni && regs_i.descriptors.req && !regs_i.descriptors.req_is_wr;
    write_q <= rst_ni && regs_i.descriptors.req && regs_i.descriptors.req_is_wr;
    start_o <= rst_ni && regs_i.command.op.swmod && !busy_i;
    refused_q <= rst_ni && regs_i.command.op.swmod && busy_i;
  end

  kyanite_descriptors u_descriptors (
    .clk_i,
    .host_buffer_i(buffer_q),
    .host_length_i(length_q),
    .host_strobe_i(write_q && !locked ? strobe_q : '0),
    .host_data_i  (data_q),
    .host_data_o  (read_data),
    .buffer_i,
    .descriptor_o
  );

  assign command_o = '{
    more: regs_i.command.more.value,
    format: format_e'(regs_i.command.format.value),
    set: regs_i.command.set.value,
    op: regs_i.command.op.value
  };
  assign feed_o      = regs_i.feed.go.value;
  assign feed_more_o = regs_i.feed.more.value;
  assign zeroize_o   = regs_i.control.zeroize.value;
  assign irq_o       = regs_i.irq.enable.value && (regs_i.status.done.value || hungry);

  always_comb begin
    regs_o.caps.kem.next       = Cfg.kem;
    regs_o.caps.dsa.next       = Cfg.dsa;
    regs_o.caps.hash.next      = 1'b1;
    regs_o.caps.lanes.next     = 4'(Cfg.lanes);
    regs_o.caps.sponges.next   = 4'(Cfg.sponges);
    regs_o.caps.bus_bytes.next = 8'(Cfg.bus_bytes);

    regs_o.command.op.swwel     = busy_i;
    regs_o.command.set.swwel    = busy_i;
    regs_o.command.format.swwel = busy_i;
    regs_o.command.more.swwel   = busy_i;

    regs_o.status.busy.next   = busy_i;
    regs_o.status.done.hwset  = done_i;
    regs_o.status.done.hwclr  = start_o;
    regs_o.status.valid.next  = valid_i && !start_o;
    regs_o.status.hungry.next = hungry;

    regs_o.error.unsupported.hwset  = errors_i.unsupported;
    regs_o.error.length.hwset       = errors_i.length;
    regs_o.error.modulus.hwset      = errors_i.modulus;
    regs_o.error.key_hash.hwset     = errors_i.key_hash;
    regs_o.error.key_range.hwset    = errors_i.key_range;
    regs_o.error.key_mismatch.hwset = errors_i.key_mismatch;
    regs_o.error.signature.hwset    = errors_i.signature;
    regs_o.error.attempts.hwset     = errors_i.attempts;
    regs_o.error.bus_read.hwset     = errors_i.bus_read;
    regs_o.error.bus_write.hwset    = errors_i.bus_write;
    regs_o.error.aborted.hwset      = errors_i.aborted;
    regs_o.error.microcode.hwset    = errors_i.microcode;
    regs_o.error.busy.hwset = errors_i.busy || refused_q || (write_q && locked);

    regs_o.cycles.count.next      = cycles_i;
    regs_o.wipe_cycles.count.next = wipe_cycles_i;

    regs_o.descriptors = '{rd_ack: read_q, rd_data: read_data, wr_ack: write_q};
  end

endmodule
