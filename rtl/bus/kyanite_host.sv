// Joins the generated register block to the core, and guards what the host may change while a
// command runs.
module kyanite_host
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_operations_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_window_pkg::*;
  import kyanite_queue_pkg::*;
  import kyanite_profile_pkg::InputBase, kyanite_profile_pkg::OutputBase;
  import kyanite_profile_pkg::WindowBytes, kyanite_profile_pkg::StreamingOperation;
  import kyanite_regs_pkg::kyanite_regs__in_t, kyanite_regs_pkg::kyanite_regs__out_t;
#(
  parameter bit Loadable = 1'b1,
  parameter bit RootOnly = 1'b0,
  parameter bit HighAddresses = 1'b0,
  parameter bit HasWindow = 1'b0,
  parameter bit HasQueue = 1'b0
) (
  input  logic               clk_i,
  input  logic               rst_ni,
  input  kyanite_regs__out_t regs_i,
  output kyanite_regs__in_t  regs_o,
  output logic               irq_o,
  input  logic               zeroize_i,
  output window_events_t     window_o,
  input  window_status_t     window_i,
  output queue_setup_t       queue_o,
  input  queue_status_t      queue_i,
  input  queue_write_t       queue_write_i,
  input  place_t [2:0]       place_i,
  output descriptor_t [2:0]  descriptor_o,
  input  place_t [1:0]       moved_place_i,  // the buffer being read, and the one being written
  output logic [1:0][31:0]   address_high_o,

  // These meet the core's ports of the same names.
  output logic               start_o,
  output command_t           command_o,
  input  logic               busy_i,
  input  completion_t        completion_i,
  input  logic               confirmed_i,
  input  logic               hungry_i,
  output logic               feed_o,
  output logic               feed_more_o,
  output logic               abort_o,
  output logic               erase_o,
  output settings_t          settings_o,
  output loading_t           loading_o,
  input  slot_state_t        source_state_i,
  input  logic               alert_i
);

  localparam logic [3:0][31:0] Operations = OperationsInRom | (Loadable ? OperationsLoaded : '0);

  // An access to a descriptor is registered, and answered in the next cycle.
  logic [$bits(buffer_e)-1:0] buffer_q;
  logic [3:0] strobe_q;
  logic [31:0] data_q;
  logic [1:0][31:0] read_data;
  logic read_q, write_q, length_q, locked, hungry, refused_q;

  function automatic logic is_locked(logic [$bits(buffer_e)-1:0] buffer, logic is_busy, logic is_hungry);
    return is_busy && !(is_hungry && buffer == BUFFER_MESSAGE);
  endfunction

  assign hungry = hungry_i && !feed_o;
  assign locked = is_locked(buffer_q, busy_i, hungry);

  always_ff @(posedge clk_i) begin
    {buffer_q, length_q} <= regs_i.descriptors.addr[6:2];
    data_q   <= regs_i.descriptors.wr_data;
    for (int b = 0; b < 4; b++) strobe_q[b] <= regs_i.descriptors.wr_biten[8*b];
    read_q    <= rst_ni && regs_i.descriptors.req && !regs_i.descriptors.req_is_wr;
    write_q   <= rst_ni && regs_i.descriptors.req && regs_i.descriptors.req_is_wr;
    start_o   <= rst_ni && regs_i.command.op.swmod && !busy_i;
    refused_q <= rst_ni && busy_i
        && (regs_i.command.op.swmod || regs_i.slot.source.swmod || regs_i.program_buffers.readable.swmod
            || (HasQueue && regs_i.queue_size.mask.swmod));
  end

  logic program_changes, load_denied, load_too_early;

  kyanite_loader #(.Loadable(Loadable)) u_loader (
    .clk_i,
    .rst_ni,
    .busy_i,
    .locked_i     (regs_i.program_control.lock.value),
    .clear_i      (regs_i.program_control.clear.value),
    .writes_wide_i(regs_i.program_wide.bits.swmod),
    .writes_high_i(regs_i.program_high.bits.swmod),
    .low_i        (regs_i.program_low.bits.value),
    .wide_i       (regs_i.program_wide.bits.value),
    .high_i       (regs_i.program_high.bits.value),
    .loading_o,
    .changes_o    (program_changes),
    .denied_o     (load_denied),
    .too_early_o  (load_too_early)
  );

  logic [1:0][3:0] host_strobe;
  logic [1:0][31:0] queue_data;

  assign host_strobe = !write_q || locked ? '0 : length_q ? {strobe_q, 4'b0} : {4'b0, strobe_q};
  assign queue_data  = {queue_write_i.descriptor.length, queue_write_i.descriptor.address};

  // A running queue has the host's port to itself.
  kyanite_descriptors #(.Places(HasQueue ? 32 : 16)) u_descriptors (
    .clk_i,
    .place_i     (queue_i.active ? queue_write_i.place : place_t'(buffer_q)),
    .strobe_i    (queue_write_i.valid ? '1 : host_strobe),
    .data_i      (queue_i.active ? queue_data : {2{data_q}}),
    .data_o      (read_data),
    .unit_place_i(place_i),
    .descriptor_o
  );

  // Without 64-bit addresses these registers are never written, so synthesis leaves nothing of them.
  logic [2**$bits(buffer_e)-1:0][31:0] high;
  logic [2**$bits(buffer_e)-1:0] high_locked, high_written;
  logic high_refused_q;

  for (genvar i = 0; i < $size(high); i++) begin : gen_high
    assign high[i]         = regs_i.address_high[i].value.value;
    assign high_written[i] = regs_i.address_high[i].value.swmod;
    assign high_locked[i]  = !HighAddresses || is_locked($bits(buffer_e)'(i), busy_i, hungry);
  end

  logic [31:0] queued_high[16];

  always_ff @(posedge clk_i) if (queue_write_i.valid_high) queued_high[queue_write_i.place[3:0]] <= queue_data[0];

  for (genvar i = 0; i < 2; i++) begin : gen_address_high
    assign address_high_o[i] = !HighAddresses ? '0
        : HasQueue && moved_place_i[i][4] ? queued_high[moved_place_i[i][3:0]] : high[moved_place_i[i][3:0]];
  end

  assign queue_o = '{
    restart: regs_i.queue_size.mask.swmod && !busy_i,
    doorbell: regs_i.queue_tail.submitted.swmod,
    mask: regs_i.queue_size.mask.value,
    tail: regs_i.queue_tail.submitted.value
  };

  always_ff @(posedge clk_i) high_refused_q <= HighAddresses && rst_ni && (high_written & high_locked) != '0;

  assign command_o = '{
    op: {regs_i.command.op_high.value, regs_i.command.op.value},
    set: regs_i.command.set.value,
    format: message_format_e'(regs_i.command.format.value),
    more: regs_i.command.more.value,
    test: regs_i.command.test.value,
    from_slot: regs_i.command.from_slot.value,
    seed_from: seed_source_e'(regs_i.command.seed_from.value),
    secret_to: secret_sink_e'(regs_i.command.secret_to.value),
    source: regs_i.slot.source.value,
    target: regs_i.slot.target.value,
    rights: '{
      rooted: regs_i.slot.rooted.value,
      may_backup: regs_i.slot.may_backup.value,
      may_wrap: regs_i.slot.may_wrap.value,
      locked: regs_i.slot.locked.value,
      may_sideload: regs_i.slot.may_sideload.value,
      may_export: regs_i.slot.may_export.value,
      may_use: regs_i.slot.may_use.value
    },
    key_kind: slot_kind_e'(regs_i.slot.kind.value),
    key_set: regs_i.slot.set.value,
    readable: regs_i.program_buffers.readable.value,
    writable: regs_i.program_buffers.writable.value
  };

  assign settings_o = '{
    port_timeout: regs_i.port_timeout.cycles.value,
    root_only: regs_i.sideload.root_only.value,
    masks_off: regs_i.evaluation.masks_off.value,
    shuffling_off: regs_i.evaluation.shuffling_off.value
  };

  errors_t errors;

  always_comb begin
    errors         = completion_i.errors;
    errors.denied |= load_denied;
    errors.busy   |= refused_q || (write_q && locked) || high_refused_q || load_too_early || window_i.refused;
  end

  assign abort_o     = regs_i.control.abort.value || (regs_i.control.release_window.value && window_i.in_use);
  assign feed_o      = regs_i.feed.go.value;
  assign feed_more_o = regs_i.feed.more.value;
  assign erase_o     = regs_i.control.zeroize.value;
  assign irq_o       = regs_i.irq.enable.value && (regs_i.status.done.value || hungry || window_i.full);

  logic pin_q;
  always_ff @(posedge clk_i) pin_q <= zeroize_i;

  assign window_o = '{
    claims: regs_i.control.claim_window.value,
    releases: regs_i.control.release_window.value,
    drained: regs_i.control.drained.value,
    starts: start_o,
    streams: command_o.op == operation_t'(StreamingOperation),
    hungry: hungry,
    succeeds: completion_i.done && completion_i.valid,
    fails: (completion_i.done && !completion_i.valid) || regs_i.control.abort.value || erase_o || pin_q
  };

  header_t header;
  logic presents, stands;
  assign stands = HasGuard && regs_i.status.done.value && !alert_i && !command_o.more;
  assign {header, presents} = {queue_i.header, queue_i.presents};

  always_comb begin
    regs_o.caps.kem.next        = 1'(CapsKem);
    regs_o.caps.dsa.next        = 1'(CapsDsa);
    regs_o.caps.hash.next       = 1'(CapsHash);
    regs_o.caps.poly.next       = 1'(CapsPoly);
    regs_o.caps.programs.next   = Loadable && CapsPrograms != 0;
    regs_o.caps.masked.next     = 1'(CapsMasked);
    regs_o.caps.saber.next      = 1'(CapsSaber);
    regs_o.caps.evaluation.next = 1'(CapsEvaluation);
    regs_o.caps.key_slots.next  = 8'(CapsKeySlots);
    regs_o.caps.lanes.next      = 4'(CapsLanes);
    regs_o.caps.sponges.next    = 4'(CapsSponges);
    regs_o.caps.bus_bytes.next  = 8'(CapsBusBytes);

    regs_o.features.machine.next   = 8'(Machine);
    regs_o.features.address64.next = HighAddresses;
    regs_o.features.queue.next     = HasQueue;
    regs_o.features.guard.next     = HasGuard;
    for (int i = 0; i < 4; i++) regs_o.operations[i].codes.next = Operations[i];

    regs_o.window.input_bytes.next       = HasWindow ? 16'(WindowBytes) : '0;
    regs_o.window.output_bytes.next      = HasWindow ? 16'(WindowBytes) : '0;
    regs_o.window_bases.input_base.next  = HasWindow ? 16'(InputBase) : '0;
    regs_o.window_bases.output_base.next = HasWindow ? 16'(OutputBase) : '0;
    for (int i = 0; i < $size(high); i++) regs_o.address_high[i].value.swwel = high_locked[i];

    // The queue starts a command through the same two registers.
    regs_o.command.op        = '{swwel: busy_i, we: presents, next: header.op[4:0]};
    regs_o.command.op_high   = '{swwel: busy_i, we: presents, next: header.op[6:5]};
    regs_o.command.set       = '{swwel: busy_i, we: presents, next: header.set};
    regs_o.command.format    = '{swwel: busy_i, we: presents, next: header.format};
    regs_o.command.more      = '{swwel: busy_i, we: presents, next: header.more};
    regs_o.command.from_slot = '{swwel: busy_i, we: presents, next: header.from_slot};
    regs_o.command.test      = '{swwel: busy_i, we: presents, next: header.test};
    regs_o.command.seed_from = '{swwel: busy_i, we: presents, next: header.seed_from};
    regs_o.command.secret_to = '{swwel: busy_i, we: presents, next: header.secret_to};
    regs_o.slot.source       = '{swwel: busy_i, we: presents, next: header.source};
    regs_o.slot.target       = '{swwel: busy_i, we: presents, next: header.target};
    regs_o.slot.may_use      = '{swwel: busy_i, we: presents, next: header.rights[0]};
    regs_o.slot.may_export   = '{swwel: busy_i, we: presents, next: header.rights[1]};
    regs_o.slot.may_sideload = '{swwel: busy_i, we: presents, next: header.rights[2]};
    regs_o.slot.locked       = '{swwel: busy_i, we: presents, next: header.rights[3]};
    regs_o.slot.may_wrap     = '{swwel: busy_i, we: presents, next: header.rights[4]};
    regs_o.slot.may_backup   = '{swwel: busy_i, we: presents, next: header.rights[5]};
    regs_o.slot.rooted       = '{swwel: busy_i, we: presents, next: header.rights[6]};
    regs_o.slot.kind         = '{swwel: busy_i, we: presents, next: header.key_kind};
    regs_o.slot.set          = '{swwel: busy_i, we: presents, next: header.key_set};
    regs_o.sideload.root_only.hwset = RootOnly;

    regs_o.status.busy.next     = busy_i;
    regs_o.status.done.hwset    = (completion_i.done && !queue_i.active) || queue_i.notifies;
    regs_o.status.done.hwclr    = start_o;
    regs_o.status.valid.next    = completion_i.valid && !start_o;
    regs_o.status.hungry.next   = hungry;
    regs_o.status.alert.next    = alert_i;
    regs_o.status.claimed.next  = window_i.claimed;
    regs_o.status.readable.next = window_i.readable;
    regs_o.status.full.next     = window_i.full;

    regs_o.verdict.first.next  = stands && completion_i.valid ? 16'hA5C3 ^ 16'({command_o.set, 1'b0, command_o.op}) : '0;
    regs_o.verdict.second.next = stands && confirmed_i ? 16'h3C5A ^ 16'({command_o.set, 1'b0, command_o.op}) : '0;

    regs_o.slot_state.kind.next         = source_state_i.kind[1:0];
    regs_o.slot_state.kind_high.next    = source_state_i.kind[3:2];
    regs_o.slot_state.set.next          = source_state_i.set;
    regs_o.slot_state.may_use.next      = source_state_i.rights.may_use;
    regs_o.slot_state.may_export.next   = source_state_i.rights.may_export;
    regs_o.slot_state.may_sideload.next = source_state_i.rights.may_sideload;
    regs_o.slot_state.locked.next       = source_state_i.rights.locked;
    regs_o.slot_state.may_wrap.next     = source_state_i.rights.may_wrap;
    regs_o.slot_state.may_backup.next   = source_state_i.rights.may_backup;
    regs_o.slot_state.rooted.next       = source_state_i.rights.rooted;

    regs_o.program_control.length.next    = 10'(loading_o.length);
    regs_o.program_buffers.readable.swwel = busy_i || !Loadable;
    regs_o.program_buffers.writable.swwel = busy_i || !Loadable;
    regs_o.program_tag.value.swwel        = !Loadable || regs_i.program_control.lock.value;
    regs_o.program_tag.value.hwclr        = program_changes;

    regs_o.error.unsupported.hwset  = errors.unsupported;
    regs_o.error.length.hwset       = errors.length;
    regs_o.error.modulus.hwset      = errors.modulus;
    regs_o.error.key_hash.hwset     = errors.key_hash;
    regs_o.error.key_range.hwset    = errors.key_range;
    regs_o.error.key_mismatch.hwset = errors.key_mismatch;
    regs_o.error.signature.hwset    = errors.signature;
    regs_o.error.attempts.hwset     = errors.attempts;
    regs_o.error.bus_read.hwset     = errors.bus_read;
    regs_o.error.bus_write.hwset    = errors.bus_write;
    regs_o.error.aborted.hwset      = errors.aborted;
    regs_o.error.microcode.hwset    = errors.microcode;
    regs_o.error.low_order.hwset    = errors.low_order;
    regs_o.error.digest.hwset       = errors.digest;
    regs_o.error.starved.hwset      = errors.starved;
    regs_o.error.entropy.hwset      = errors.entropy;
    regs_o.error.alert.hwset        = errors.alert;
    regs_o.error.denied.hwset       = errors.denied;
    regs_o.error.busy.hwset         = errors.busy;

    regs_o.queue_size.mask.swwel        = !HasQueue || busy_i;
    regs_o.queue_tail.submitted.swwel   = !HasQueue;
    regs_o.queue_tail.submitted.hwclr   = queue_o.restart;
    regs_o.queue_status.completed.next  = queue_i.completed;
    regs_o.queue_status.started.next    = queue_i.started;
    regs_o.queue_status.malformed.next  = queue_i.stops.malformed;
    regs_o.queue_status.ring_read.next  = queue_i.stops.ring_read;
    regs_o.queue_status.ring_write.next = queue_i.stops.ring_write;
    regs_o.queue_status.aborted.next    = queue_i.stops.aborted;
    regs_o.queue_status.running.next    = queue_i.active;

    regs_o.cycles.count.next      = completion_i.cycles;
    regs_o.wipe_cycles.count.next = completion_i.wipe_cycles;

    regs_o.descriptors = '{rd_ack: read_q, rd_data: queue_i.active ? '0 : read_data[length_q], wr_ack: write_q};
  end

  logic unused;
  assign unused = ^{window_i.wiping, header};

endmodule
