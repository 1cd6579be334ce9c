// What every top shares: the registers, on AXI4-Lite, and the core behind them. A front end adds the
// memory that holds the buffers: a DMA, or the window.
module kyanite_engine
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_queue_pkg::*;
  import kyanite_window_pkg::window_events_t, kyanite_window_pkg::window_status_t;
#(
  parameter bit LoadablePrograms = 1'b1,
  parameter bit RootOnly = 1'b0,
  parameter int unsigned AddressBits = 32,
  parameter bit HasWindow = 1'b0,
  parameter bit IdleOutput = 1'b0,
  localparam config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned BusBytes = Cfg.bus_bytes,
  localparam int unsigned LaneBits = $clog2(BusBytes)
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  output logic                  irq_o,
  input  logic                  zeroize_i,  // wipes on rising, and refuses commands while high
  output logic                  alert_o,

  input  logic                  entropy_valid_i,
  output logic                  entropy_ready_o,
  input  logic [31:0]           entropy_data_i,
  input  logic                  sideload_in_valid_i,
  output logic                  sideload_in_ready_o,
  input  logic [512*Shares-1:0] sideload_in_data_i,   // a seed, with its first byte lowest
  output logic                  sideload_out_valid_o,
  input  logic                  sideload_out_ready_i,
  output logic [256*Shares-1:0] sideload_out_data_o,

  input  logic [11:0]           s_axil_awaddr,
  input  logic [2:0]            s_axil_awprot,
  input  logic                  s_axil_awvalid,
  output logic                  s_axil_awready,
  input  logic [31:0]           s_axil_wdata,
  input  logic [3:0]            s_axil_wstrb,
  input  logic                  s_axil_wvalid,
  output logic                  s_axil_wready,
  output logic [1:0]            s_axil_bresp,
  output logic                  s_axil_bvalid,
  input  logic                  s_axil_bready,
  input  logic [11:0]           s_axil_araddr,
  input  logic [2:0]            s_axil_arprot,
  input  logic                  s_axil_arvalid,
  output logic                  s_axil_arready,
  output logic [31:0]           s_axil_rdata,
  output logic [1:0]            s_axil_rresp,
  output logic                  s_axil_rvalid,
  input  logic                  s_axil_rready,

  input  logic                  addressed_i,    // the host's bus has an access for this core
  output logic                  idle_o,
  output window_events_t        window_o,
  input  window_status_t        window_i,

  // These are the core's ports of the same names, but for the upper halves of the addresses. With
  // a staging RAM, a read is one burst, which is offered until read_ready_i, and an error comes with
  // its beat. memory_idle_i is then about the writes alone.
  output logic                  cancel_o,
  input  logic                  memory_idle_i,
  output logic                  read_start_o,
  input  logic                  read_ready_i,
  output logic [31:0]           read_high_o,
  output logic [31:LaneBits]    read_first_o,
  output logic [31:LaneBits]    read_last_o,
  output logic                  read_room_o,
  input  logic                  read_push_i,
  input  logic [8*BusBytes-1:0] read_data_i,
  input  logic                  read_last_i,
  input  logic                  read_error_i,
  output logic                  write_valid_o,
  input  logic                  write_ready_i,
  output logic [31:0]           write_high_o,
  output logic [31:LaneBits]    write_beat_o,
  output logic [31:LaneBits]    write_last_beat_o,
  output logic [8*BusBytes-1:0] write_data_o,
  output logic [BusBytes-1:0]   write_strobe_o,
  input  logic                  write_answered_i,
  input  logic                  write_error_i,
  input  logic                  fault_i
);

  localparam bit Loadable = LoadablePrograms && Cfg.program_ram;
  localparam bit HasQueue = Cfg.staging_rows > 0 && !HasWindow;

  kyanite_regs_pkg::kyanite_regs__in_t regs_in;
  kyanite_regs_pkg::kyanite_regs__out_t regs_out;

  kyanite_regs u_regs (
    .clk     (clk_i),
    .rst_n   (rst_ni),
    .hwif_in (regs_in),
    .hwif_out(regs_out),
    .*
  );

  command_t command;
  completion_t completion;
  settings_t settings;
  loading_t loading;
  slot_state_t source_state;
  buffer_e [1:0] buffer, moved_buffer;
  place_t [2:0] place;
  place_t [1:0] moved_place;
  descriptor_t [2:0] descriptor;
  queue_setup_t queue_setup;
  queue_status_t queue_status;
  queue_write_t queue_write;
  logic [31:0] read_high;
  logic start, busy, hungry, feed, feed_more, abort, erase, dispatcher_busy, zeroize, confirmed, hosts_differ;

  logic [31:LaneBits] core_read_first, core_read_last, core_write_beat, core_write_last_beat;
  logic [8*BusBytes-1:0] core_read_data, core_write_data;
  logic [BusBytes-1:0] core_write_strobe;
  logic core_start, core_busy, core_cancel, core_memory_idle, core_write_valid, core_write_error;
  logic core_read_start, core_read_room, core_read_push, core_read_ends, core_read_error;

  assign busy = core_busy || dispatcher_busy || window_i.wiping;

  kyanite_host #(
    .Loadable     (Loadable),
    .RootOnly     (RootOnly),
    .HighAddresses(AddressBits > 32),
    .HasWindow    (HasWindow),
    .HasQueue     (HasQueue)
  ) u_host (
    .clk_i,
    .rst_ni,
    .regs_i        (regs_out),
    .regs_o        (regs_in),
    .irq_o,
    .zeroize_i     (zeroize),
    .window_o,
    .window_i,
    .queue_o       (queue_setup),
    .queue_i       (queue_status),
    .queue_write_i (queue_write),
    .place_i       (place),
    .descriptor_o  (descriptor),
    .moved_place_i (moved_place),
    .address_high_o({write_high_o, read_high}),
    .start_o       (start),
    .command_o     (command),
    .busy_i        (busy),
    .completion_i  (completion),
    .confirmed_i   (confirmed),
    .hungry_i      (hungry),
    .feed_o        (feed),
    .feed_more_o   (feed_more),
    .abort_o       (abort),
    .erase_o       (erase),
    .settings_o    (settings),
    .loading_o     (loading),
    .source_state_i(source_state),
    .alert_i       (alert_o)
  );

  if (HasGuard) begin : gen_shadow
    kyanite_shadow_host #(.RootOnly(RootOnly), .HighAddresses(AddressBits > 32), .HasWindow(HasWindow)) u_shadow_host (
      .busy_i        (busy),
      .hungry_i      (hungry),
      .place_i       (place),
      .moved_place_i (moved_place),
      .pulses_i      ({start, feed, feed_more, abort, erase}),
      .command_i     (command),
      .settings_i    (settings),
      .descriptor_i  (descriptor[1:0]),
      .address_high_i({write_high_o, read_high}),
      .differs_o     (hosts_differ),
      .*
    );
  end else begin : gen_no_shadow
    assign hosts_differ = 1'b0;
  end

  kyanite_core #(.Loadable(Loadable)) u_core (
    .start_i          (core_start),
    .command_i        (command),
    .busy_o           (core_busy),
    .completion_o     (completion),
    .confirmed_o      (confirmed),
    .fault_i          (fault_i || hosts_differ),
    .hungry_o         (hungry),
    .feed_i           (feed),
    .feed_more_i      (feed_more),
    .abort_i          (abort),
    .erase_i          (erase),
    .settings_i       (settings),
    .loading_i        (loading),
    .source_state_o   (source_state),
    .buffer_o         (buffer),
    .descriptor_i     (descriptor[1:0]),
    .read_buffer_o    (moved_buffer[0]),
    .write_buffer_o   (moved_buffer[1]),
    .zeroize_i        (zeroize),
    .cancel_o         (core_cancel),
    .memory_idle_i    (core_memory_idle),
    .read_start_o     (core_read_start),
    .read_first_o     (core_read_first),
    .read_last_o      (core_read_last),
    .read_room_o      (core_read_room),
    .read_push_i      (core_read_push),
    .read_data_i      (core_read_data),
    .read_last_i      (core_read_ends),
    .read_error_i     (core_read_error),
    .write_valid_o    (core_write_valid),
    .write_beat_o     (core_write_beat),
    .write_last_beat_o(core_write_last_beat),
    .write_data_o     (core_write_data),
    .write_strobe_o   (core_write_strobe),
    .write_error_i    (core_write_error),
    .*
  );

  if (HasQueue) begin : gen_queue
    kyanite_dispatcher #(.Loadable(Loadable), .HighAddresses(AddressBits > 32), .Rows(Cfg.staging_rows)) u_dispatcher (
      .busy_o                (dispatcher_busy),
      .setup_i               (queue_setup),
      .status_o              (queue_status),
      .start_i               (start),
      .command_i             (command),
      .loading_i             (loading),
      .feed_i                (feed && hungry),
      .feed_more_i           (feed_more),
      .abort_i               (abort || erase || zeroize),
      .write_o               (queue_write),
      .place_o               (place),
      .descriptor_i          (descriptor[2:1]),
      .moved_place_o         (moved_place),
      .high_i                (read_high),
      .core_start_o          (core_start),
      .core_busy_i           (core_busy),
      .core_completion_i     (completion),
      .core_buffer_i         (buffer),
      .core_read_buffer_i    (moved_buffer[0]),
      .core_write_buffer_i   (moved_buffer[1]),
      .core_cancel_i         (core_cancel),
      .core_memory_idle_o    (core_memory_idle),
      .core_read_start_i     (core_read_start),
      .core_read_first_i     (core_read_first),
      .core_read_last_i      (core_read_last),
      .core_read_room_i      (core_read_room),
      .core_read_push_o      (core_read_push),
      .core_read_data_o      (core_read_data),
      .core_read_last_o      (core_read_ends),
      .core_read_error_o     (core_read_error),
      .core_write_valid_i    (core_write_valid),
      .core_write_beat_i     (core_write_beat),
      .core_write_last_beat_i(core_write_last_beat),
      .core_write_data_i     (core_write_data),
      .core_write_strobe_i   (core_write_strobe),
      .core_write_error_o    (core_write_error),
      .*
    );
    assign read_room_o = 1'b1;
  end else begin : gen_no_queue
    assign {dispatcher_busy, queue_status, queue_write} = '0;
    assign place       = {place_t'(0), place_t'(buffer[1]), place_t'(buffer[0])};
    assign moved_place = {place_t'(moved_buffer[1]), place_t'(moved_buffer[0])};
    assign {core_start, core_memory_idle, cancel_o} = {start, memory_idle_i, core_cancel};
    assign {read_start_o, read_room_o, read_high_o} = {core_read_start, core_read_room, read_high};
    assign {read_first_o, read_last_o}              = {core_read_first, core_read_last};
    assign {core_read_push, core_read_data}         = {read_push_i, read_data_i};
    assign {core_read_ends, core_read_error}        = {read_last_i, read_error_i};
    assign {write_valid_o, core_write_error}        = {core_write_valid, write_error_i};
    assign {write_beat_o, write_last_beat_o}        = {core_write_beat, core_write_last_beat};
    assign {write_data_o, write_strobe_o}           = {core_write_data, core_write_strobe};

    logic unused;
    assign unused = ^{queue_setup, descriptor[2], read_ready_i, write_answered_i};
  end

  if (IdleOutput) begin : gen_idle
    kyanite_idle u_idle (
      .clk_i,
      .rst_ni,
      .active_i (busy || addressed_i || (sideload_out_valid_o && sideload_out_ready_i)),
      .zeroize_i,
      .zeroize_o(zeroize),
      .idle_o
    );
  end else begin : gen_no_idle
    logic unused;
    assign {idle_o, zeroize, unused} = {1'b0, zeroize_i, addressed_i};
  end

endmodule
