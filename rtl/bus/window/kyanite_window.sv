// The coprocessor without DMA, for any bus: the engine, and two RAMs that hold the buffers. Only the
// host writes the input RAM, and only the core reads it. The output RAM is the other way round.
module kyanite_window
  import kyanite_window_pkg::*;
  import kyanite_keys_pkg::Shares;
#(
  parameter bit LoadablePrograms = 1'b1,
  parameter bit RootOnly = 1'b0,
  parameter bit IdleOutput = 1'b0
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

  input  access_t               access_i,
  output reply_t                reply_o,
  input  logic                  reply_taken_i,
  input  logic                  addressed_i,  // from the first cycle of an access on the bus to its last
  output logic                  idle_o
);

  localparam int unsigned Bytes = kyanite_profile_pkg::Profile.bus_bytes;
  localparam int unsigned LaneBits = $clog2(Bytes);
  localparam int unsigned RowBits = $clog2(kyanite_profile_pkg::WindowBytes / Bytes);

  window_events_t events;
  window_status_t status;
  logic [11:0] offset;
  logic [31:0] word, register_data, unused_read_high, unused_write_high;
  logic [3:0] word_strobe, unused_responses;
  logic [2:0] unused_ready;
  logic register_read, register_write, register_read_ends, register_write_ends;

  logic [31:LaneBits] read_first, read_last, write_beat, write_last_beat;
  logic [8*Bytes-1:0] read_data, write_data;
  logic [Bytes-1:0] write_strobe;
  logic cancel, read_start, read_room, read_push, read_ends, read_error;
  logic write_valid, write_ready, write_idle, write_error;

  // With one access at a time the register block is always ready, and it never answers with an error.
  kyanite_engine #(
    .LoadablePrograms(LoadablePrograms),
    .RootOnly        (RootOnly),
    .HasWindow       (1'b1),
    .IdleOutput      (IdleOutput)
  ) u_engine (
    .s_axil_awaddr    (offset),
    .s_axil_awprot    ('0),
    .s_axil_awvalid   (register_write),
    .s_axil_awready   (unused_ready[0]),
    .s_axil_wdata     (word),
    .s_axil_wstrb     (word_strobe),
    .s_axil_wvalid    (register_write),
    .s_axil_wready    (unused_ready[1]),
    .s_axil_bresp     (unused_responses[1:0]),
    .s_axil_bvalid    (register_write_ends),
    .s_axil_bready    (1'b1),
    .s_axil_araddr    (offset),
    .s_axil_arprot    ('0),
    .s_axil_arvalid   (register_read),
    .s_axil_arready   (unused_ready[2]),
    .s_axil_rdata     (register_data),
    .s_axil_rresp     (unused_responses[3:2]),
    .s_axil_rvalid    (register_read_ends),
    .s_axil_rready    (1'b1),
    .fault_i          (1'b0),
    .window_o         (events),
    .window_i         (status),
    .cancel_o         (cancel),
    .memory_idle_i    (write_idle),
    .read_start_o     (read_start),
    .read_ready_i     (1'b1),
    .read_high_o      (unused_read_high),
    .read_first_o     (read_first),
    .read_last_o      (read_last),
    .read_room_o      (read_room),
    .read_push_i      (read_push),
    .read_data_i      (read_data),
    .read_last_i      (read_ends),
    .read_error_i     (read_error),
    .write_valid_o    (write_valid),
    .write_ready_i    (write_ready),
    .write_high_o     (unused_write_high),
    .write_beat_o     (write_beat),
    .write_last_beat_o(write_last_beat),
    .write_data_o     (write_data),
    .write_strobe_o   (write_strobe),
    .write_answered_i (1'b0),
    .write_error_i    (write_error),
    .*
  );

  logic [RowBits-1:0] host_row, input_row, output_row, wipe_row;
  logic [8*Bytes-1:0] result, output_data;
  logic [Bytes-1:0] input_strobe, output_strobe;
  logic offers, writable, running, reading, fills, input_read, output_read, wipes;

  kyanite_window_state #(.RowBits(RowBits)) u_state (
    .clk_i,
    .rst_ni,
    .events_i  (events),
    .fills_i   (fills),
    .offers_i  (offers),
    .reading_i (reading),
    .status_o  (status),
    .running_o (running),
    .writable_o(writable),
    .wipe_o    (wipes),
    .wipe_row_o(wipe_row)
  );

  kyanite_window_access #(.Bytes(Bytes), .RowBits(RowBits)) u_access (
    .clk_i,
    .rst_ni,
    .access_i,
    .reply_o,
    .reply_taken_i,
    .offset_o             (offset),
    .word_strobe_o        (word_strobe),
    .word_o               (word),
    .register_read_o      (register_read),
    .register_write_o     (register_write),
    .register_read_ends_i (register_read_ends),
    .register_write_ends_i(register_write_ends),
    .register_data_i      (register_data),
    .row_o                (host_row),
    .offers_o             (offers),
    .writable_i           (writable),
    .input_strobe_o       (input_strobe),
    .readable_i           (status.readable),
    .output_read_o        (output_read),
    .output_data_i        (output_data)
  );

  kyanite_window_ram #(.Bytes(Bytes), .RowBits(RowBits)) u_input (
    .clk_i,
    .wipe_i     (wipes),
    .wipe_row_i (wipe_row),
    .strobe_i   (input_strobe),
    .write_row_i(host_row),
    .data_i     ({(Bytes / 4) {word}}),
    .read_i     (input_read),
    .read_row_i (input_row),
    .data_o     (read_data)
  );

  kyanite_window_read #(.LaneBits(LaneBits), .RowBits(RowBits)) u_read (
    .clk_i,
    .cancel_i (cancel),
    .running_i(running),
    .start_i  (read_start),
    .first_i  (read_first),
    .last_i   (read_last),
    .room_i   (read_room),
    .push_o   (read_push),
    .last_o   (read_ends),
    .error_o  (read_error),
    .reading_o(reading),
    .read_o   (input_read),
    .row_o    (input_row)
  );

  kyanite_window_write #(.Bytes(Bytes), .RowBits(RowBits)) u_write (
    .clk_i,
    .rst_ni,
    .cancel_i   (cancel),
    .running_i  (running),
    .streams_i  (events.streams),
    .full_i     (status.full),
    .fills_o    (fills),
    .valid_i    (write_valid),
    .ready_o    (write_ready),
    .beat_i     (write_beat),
    .last_beat_i(write_last_beat),
    .data_i     (write_data),
    .strobe_i   (write_strobe),
    .idle_o     (write_idle),
    .error_o    (write_error),
    .strobe_o   (output_strobe),
    .row_o      (output_row),
    .data_o     (result)
  );

  kyanite_window_ram #(.Bytes(Bytes), .RowBits(RowBits)) u_output (
    .clk_i,
    .wipe_i     (wipes),
    .wipe_row_i (wipe_row),
    .strobe_i   (output_strobe),
    .write_row_i(output_row),
    .data_i     (result),
    .read_i     (output_read),
    .read_row_i (host_row),
    .data_o     (output_data)
  );

endmodule
