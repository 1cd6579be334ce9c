// Everything that keeps a secret off the bus: the key slots, the entropy and sideload ports, and the
// fatal alert. The sideload output becomes valid only when the command has ended well.
module kyanite_keys
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
#(
  parameter int unsigned Bytes = 8,
  parameter bit SlotRam = 1'b0
) (
  input  logic                     clk_i,
  input  logic                     rst_ni,
  input  logic                     zeroize_i,
  input  logic                     clear_i,
  input  logic                     sweep_i,
  input  bank_addr_t               sweep_addr_i,

  input  logic                     start_i,
  input  command_t                 command_i,
  input  logic [19:0]              timeout_i,
  output slot_state_t              source_state_o,
  output slot_state_t              target_state_o,

  input  logic                     granted_i,
  input  routes_t                  routes_i,
  input  logic                     updating_i,
  input  slot_state_t              update_i,
  input  errors_t                  errors_i,      // all that the running command has
  input  logic                     done_i,
  output errors_t                  errors_o,
  input  logic                     alarm_i,       // a pulse, which raises the alert
  output logic                     alert_o,
  output logic                     raises_alert_o,

  input  slot_masks_t              slot_masks_i,
  input  inner_req_t               read_i,
  input  logic                     read_waits_i,
  output logic                     read_ready_o,
  output logic [8*Bytes-1:0]       read_data_o,
  input  inner_req_t               write_i,
  input  logic [8*Bytes-1:0]       write_data_i,

  input  logic                     entropy_valid_i,
  output logic                     entropy_ready_o,
  input  logic [31:0]              entropy_data_i,
  input  logic                     sideload_in_valid_i,
  output logic                     sideload_in_ready_o,
  input  logic [8*SlotBytes-1:0]   sideload_in_data_i,
  output logic                     sideload_out_valid_o,
  input  logic                     sideload_out_ready_i,
  output logic [8*SecretBytes-1:0] sideload_out_data_o
);

  localparam int unsigned BeatBits = $clog2(SlotBytes / Bytes);

  logic erase_all, fails, check_fails, sideload_held_q, refused_q;

  assign erase_all = zeroize_i || !rst_ni;
  assign fails     = granted_i && errors_i != '0;
  // Bus faults and wrong arguments say nothing about the core's health.
  assign check_fails = errors_i.modulus || errors_i.key_hash || errors_i.key_range || errors_i.key_mismatch
      || errors_i.signature || errors_i.attempts || errors_i.microcode || errors_i.digest;

  always_ff @(posedge clk_i) begin
    refused_q      <= start_i && alert_o;
    raises_alert_o <= alarm_i || (command_i.test && check_fails);
    if (raises_alert_o) alert_o <= 1'b1;
    if (!rst_ni) {alert_o, raises_alert_o, refused_q} <= '0;
  end

  logic [Shares-1:0][8*Bytes-1:0] slot_beat, read_data_q;
  logic [8*Bytes-1:0] entropy_beat, write_data_q;
  logic slot_ready, entropy_full, entropy_stuck, starved_q, sideload_write_q;
  logic [19:0] patience_q;

  kyanite_key_slots #(.Bytes(Bytes), .InRam(SlotRam)) u_slots (
    .clk_i,
    .erase_all_i  (erase_all),
    .sweep_i,
    .sweep_row_i  (sweep_addr_i[$clog2(KeySlots)+BeatBits:0]),
    .source_i     (command_i.source),
    .target_i     (command_i.target),
    .source_o     (source_state_o),
    .target_o     (target_state_o),
    .update_i     (updating_i),
    .state_i      (update_i),
    .masks_i      (slot_masks_i),
    .read_wanted_i(read_waits_i && read_i.space inside {SPACE_SLOT, SPACE_TARGET}),
    .read_i       (read_i.valid && read_i.space inside {SPACE_SLOT, SPACE_TARGET}),
    .read_target_i(read_i.space == SPACE_TARGET),
    .read_ready_o (slot_ready),
    .read_beat_i  (read_i.beat[BeatBits-1:0]),
    .read_data_o  (slot_beat),
    .write_i      (write_i.valid && write_i.space == SPACE_SLOT),
    .write_beat_i (write_i.beat[BeatBits-1:0]),
    .write_data_i (write_data_q)
  );

  kyanite_entropy #(.Bytes(Bytes)) u_entropy (
    .clk_i,
    .clear_i,
    .valid_i (entropy_valid_i),
    .ready_o (entropy_ready_o),
    .data_i  (entropy_data_i),
    .wanted_i(read_waits_i && read_i.space == SPACE_ENTROPY),
    .full_o  (entropy_full),
    .take_i  (read_i.valid && read_i.space == SPACE_ENTROPY),
    .beat_o  (entropy_beat),
    .stuck_o (entropy_stuck)
  );

  always_comb begin
    case (read_i.space)
      SPACE_SLOT,
      SPACE_TARGET:   read_ready_o = slot_ready;
      SPACE_ENTROPY:  read_ready_o = entropy_full;
      SPACE_SIDELOAD: read_ready_o = sideload_in_valid_i;
      default:        read_ready_o = 1'b1;
    endcase
  end

  // A register for each share, of which one is in use, keeps the two out of one multiplexer.
  for (genvar s = 0; s < Shares; s++) begin : gen_share
    logic [64/Bytes-1:0][8*Bytes-1:0] sideloaded;

    assign sideloaded = {sideload_in_data_i[256*(Shares+s)+:256], sideload_in_data_i[256*s+:256]};

    always_ff @(posedge clk_i) begin
      case (read_i.space)
        SPACE_SLOT,
        SPACE_TARGET:   read_data_q[s] <= slot_beat[s];
        SPACE_ENTROPY:  read_data_q[s] <= entropy_beat;
        SPACE_SIDELOAD: read_data_q[s] <= sideloaded[place_in_share(32'(read_i.beat[BeatBits-1:0]), Bytes)];
        default:        read_data_q[s] <= '0;
      endcase
      if (share_of(32'(read_i.beat), Bytes) != s) read_data_q[s] <= '0;
    end
  end

  assign read_data_o = read_data_q[0] | read_data_q[Shares-1];

  always_ff @(posedge clk_i) begin
    patience_q          <= read_waits_i && !read_ready_o ? patience_q - 1'b1 : timeout_i;
    starved_q           <= read_waits_i && !read_ready_o && patience_q == '0 && !clear_i;
    sideload_in_ready_o <= done_i && granted_i && routes_i.seed == SPACE_SIDELOAD;
  end

  logic sends, drops_sideload;

  assign sends          = routes_i.secret == SPACE_SIDELOAD;
  assign drops_sideload = erase_all || (fails && sends) || (sideload_out_valid_o && sideload_out_ready_i);

  always_ff @(posedge clk_i) begin
    write_data_q     <= write_data_i;
    sideload_write_q <= write_i.valid && write_i.space == SPACE_SIDELOAD;
    if (granted_i && sends) sideload_held_q <= 1'b1;
    if (done_i && granted_i && sends) sideload_out_valid_o <= 1'b1;
    if (drops_sideload) {sideload_held_q, sideload_out_valid_o} <= '0;
    if (!sideload_held_q) sideload_out_data_o <= '0;
    else if (sideload_write_q) begin
      sideload_out_data_o <= {write_data_q, sideload_out_data_o[8*SecretBytes-1:8*Bytes]};
    end
  end

  assign errors_o = '{
    starved: starved_q,
    entropy: entropy_stuck,
    alert: refused_q || raises_alert_o,
    default: 1'b0
  };

  logic unused;
  assign unused = ^{command_i, routes_i, sweep_addr_i, read_i.beat, write_i.beat};

endmodule
