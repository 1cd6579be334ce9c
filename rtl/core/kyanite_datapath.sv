// The units and the memories between them. The profile says which kind of each there is.
//
//            ┌─> sponge ──> sampler ──> polynomial memory <──> arithmetic
//   load ────┼────────────────^              │
//    ^       └─> store <── packer <──────────┘
//    ├── stash <───┤  ^── sponge
//    └── curve <───┘
//
// push_i and retire_o have a bit for each unit, as unit_e numbers them.
module kyanite_datapath
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_units_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned Sponges = Cfg.sponges,
  localparam int unsigned Units = unit_count(Cfg.sponges, Cfg.curve),
  localparam int unsigned Bytes = Cfg.bus_bytes,
  localparam int unsigned LaneBits = $clog2(Bytes)
) (
  input  logic               clk_i,
  input  logic               clear_i,
  input  logic               sweep_i,
  input  bank_addr_t         sweep_addr_i,
  input  logic               masks_off_i,
  input  logic               shuffling_off_i,
  output logic               masks_fail_o,

  input  logic [Units-1:0]   push_i,
  input  job_t               job_i,
  output logic [Units-1:0]   retire_o,
  output logic               reject_o,
  output logic               secret_reject_o,
  output logic               length_error_o,
  input  logic               secret_flag_i,
  input  logic               prehash_i,
  input  logic [15:0]        counter_i,
  input  logic [6:0]         hint_limit_i,
  output buffer_e [1:0]      buffer_o,
  input  descriptor_t [1:0]  descriptor_i,

  input  routes_t            routes_i,
  output slot_masks_t        slot_masks_o,
  output inner_req_t         inner_read_o,
  output logic               inner_waits_o,
  input  logic               inner_ready_i,
  input  logic [8*Bytes-1:0] secret_data_i,
  output inner_req_t         inner_write_o,
  output logic [8*Bytes-1:0] inner_data_o,

  output logic               read_start_o,
  output buffer_e            read_buffer_o,
  output logic [31:LaneBits] read_first_o,
  output logic [31:LaneBits] read_last_o,
  output logic               read_room_o,
  input  logic               read_push_i,
  input  logic [8*Bytes-1:0] read_data_i,
  input  logic               read_last_i,

  output logic               write_valid_o,
  input  logic               write_ready_i,
  output buffer_e            write_buffer_o,
  output layout_e            write_layout_o,
  output logic [31:LaneBits] write_beat_o,
  output logic [31:LaneBits] write_last_beat_o,
  output logic [8*Bytes-1:0] write_data_o,
  output logic [Bytes-1:0]   write_strobe_o
);

  typedef word_t [Cfg.lanes-1:0] row_t;
  typedef logic [8*Bytes-1:0] stream_t;

  row_req_t [Sponges-1:0] fill;
  row_t [Sponges-1:0][Shares-1:0] fill_data;
  logic [Sponges-1:0][Shares-1:0] fill_shares;
  logic [Sponges-1:0] fill_grant;
  row_req_t drain;
  row_t [Shares-1:0] drain_data;
  logic [7:0] shuffle_random;
  logic drain_grant;

  kyanite_profile_check #(.Cfg(Cfg)) u_check ();

  kyanite_arithmetic #(.Cfg(Cfg)) u_arithmetic (
    .wipe_i       (sweep_i),
    .wipe_addr_i  (sweep_addr_i),
    .push_i       (push_i[0]),
    .retire_o     (retire_o[0]),
    .random_i     (shuffle_random),
    .fill_i       (fill),
    .fill_shares_i(fill_shares),
    .fill_data_i  (fill_data),
    .fill_grant_o (fill_grant),
    .drain_i      (drain),
    .drain_grant_o(drain_grant),
    .drain_data_o (drain_data),
    .*
  );

  stream_t load_data, stash_data, curve_data;
  logic [LaneBits:0] load_fill;
  logic load_last, load_valid, load_taken, load_selects, load_fault, store_fault;
  absorb_e load_absorb;
  function_e load_hash;
  logic [Sponges-1:0] absorb_valid, absorb_ready, unpack_valid, unpack_ready, unreduced;
  logic [Sponges-1:0][LaneBits-1:0] phase;

  logic load_trails, load_held;

  if (Cfg.trailing_loads) begin : gen_trail
    kyanite_trail u_trail (
      .clk_i,
      .clear_i,
      .load_push_i   (push_i[1]),
      .job_i,
      .store_push_i  (push_i[2]),
      .store_retire_i(retire_o[2]),
      .write_i       (inner_write_o),
      .read_i        (inner_read_o),
      .trails_i      (load_trails),
      .hold_o        (load_held)
    );
  end else begin : gen_no_trail
    logic unused_trails;
    assign {load_held, unused_trails} = {1'b0, load_trails};
  end

  kyanite_load #(.Cfg(Cfg)) u_load (
    .clk_i,
    .clear_i,
    .sweep_i        (sweep_addr_i[1:0]),
    .push_i         (push_i[1]),
    .job_i,
    .retire_o       (retire_o[1]),
    .length_error_o (load_fault),
    .secret_flag_i,
    .prehash_i,
    .routes_i,
    .buffer_o       (buffer_o[0]),
    .descriptor_i   (descriptor_i[0]),
    .dma_start_o    (read_start_o),
    .dma_buffer_o   (read_buffer_o),
    .dma_first_o    (read_first_o),
    .dma_last_o     (read_last_o),
    .dma_room_o     (read_room_o),
    .dma_push_i     (read_push_i),
    .dma_data_i     (read_data_i),
    .dma_last_i     (read_last_i),
    .inner_o        (inner_read_o),
    .inner_waits_o,
    .inner_ready_i  (inner_ready_i && !load_held),
    .trails_o       (load_trails),
    .stash_data_i   (stash_data),
    .secret_data_i  (secret_data_i | curve_data),
    .data_o         (load_data),
    .fill_o         (load_fill),
    .last_o         (load_last),
    .absorb_o       (load_absorb),
    .hash_o         (load_hash),
    .sponge_valid_o (absorb_valid),
    .sponge_ready_i (absorb_ready),
    .sponge_phase_i (phase),
    .sampler_valid_o(unpack_valid),
    .sampler_ready_i(unpack_ready),
    .store_valid_o  (load_valid),
    .store_ready_i  (load_taken),
    .selects_o      (load_selects)
  );

  stream_t [Sponges-1:0] squeeze_data;
  logic [Sponges-1:0] squeeze_valid, store_squeezes, store_releases;

  // A masked channel is the last, and lies among the other masked units.
  for (genvar s = 0; s < Sponges - 32'(Cfg.sponge_1 == SPONGE_MASKED); s++) begin : gen_sponge
    row_t row;

    kyanite_channel #(
      .Cfg    (Cfg),
      .Sponge (s == 0 ? Cfg.sponge_0 : Cfg.sponge_1),
      .Sampler(s == 0 ? Cfg.sampler_0 : Cfg.sampler_1)
    ) u_channel (
      .sweep_i       (sweep_addr_i[7:0]),
      .push_i        (push_i[3+s]),
      .retire_o      (retire_o[3+s]),
      .reject_o      (unreduced[s]),
      .load_data_i   (load_data),
      .load_fill_i   (load_fill),
      .load_last_i   (load_last),
      .load_absorb_i (load_absorb),
      .load_hash_i   (load_hash),
      .absorb_valid_i(absorb_valid[s]),
      .absorb_ready_o(absorb_ready[s]),
      .phase_o       (phase[s]),
      .load_valid_i  (unpack_valid[s]),
      .load_ready_o  (unpack_ready[s]),
      .digest_valid_o(squeeze_valid[s]),
      .digest_ready_i(store_squeezes[s]),
      .digest_o      (squeeze_data[s]),
      .release_i     (store_releases[s]),
      .fill_o        (fill[s]),
      .fill_data_o   (row),
      .fill_grant_i  (fill_grant[s]),
      .*
    );

    assign {fill_shares[s], fill_data[s]} = {{Shares{1'b1}}, {Shares{row}}};
  end

  pack_job_t pack;
  hint_byte_t hint;
  sharing_e sharing;
  stream_t pack_data, expected, chosen_data;
  logic checked, pack_valid, pack_ready, mismatch, out_of_bounds, chosen_valid, chosen_taken;
  logic reveals, reveals_all;

  assign {pack.stop, hint.limit} = {retire_o[2], hint_limit_i};

  kyanite_store #(.Cfg(Cfg)) u_store (
    .clk_i,
    .clear_i,
    .push_i         (push_i[2]),
    .job_i,
    .retire_o       (retire_o[2]),
    .length_error_o (store_fault),
    .reject_o       (mismatch),
    .secret_reject_o,
    .routes_i,
    .buffer_o       (buffer_o[1]),
    .descriptor_i   (descriptor_i[1]),
    .pack_start_o   (pack.start),
    .read_hints_o   (pack.read_hints),
    .format_o       (pack.format),
    .tile_o         (pack.tile),
    .index_o        (pack.index),
    .follows_o      (pack.follows),
    .next_tile_o    (pack.next_tile),
    .sharing_o      (sharing),
    .checked_i      (checked),
    .pack_valid_i   (pack_valid),
    .pack_ready_o   (pack_ready),
    .pack_data_i    (pack_data),
    .expected_o     (expected),
    .hint_valid_o   (hint.valid),
    .hint_index_o   (hint.index),
    .hint_byte_o    (hint.value),
    .squeeze_valid_i(squeeze_valid),
    .squeeze_ready_o(store_squeezes),
    .squeeze_data_i (squeeze_data),
    .release_o      (store_releases),
    .reveals_o      (reveals),
    .reveals_all_o  (reveals_all),
    .load_valid_i   (chosen_valid),
    .load_ready_o   (chosen_taken),
    .load_data_i    (chosen_data),
    .inner_o        (inner_write_o),
    .inner_data_o,
    .dma_valid_o    (write_valid_o),
    .dma_ready_i    (write_ready_i),
    .dma_buffer_o   (write_buffer_o),
    .layout_o       (write_layout_o),
    .beat_o         (write_beat_o),
    .last_beat_o    (write_last_beat_o),
    .dma_data_o     (write_data_o),
    .strobe_o       (write_strobe_o)
  );

  if (Cfg.stash) begin : gen_bytes
    kyanite_stash #(.Bytes(Bytes)) u_stash (
      .clk_i,
      .sweep_i,
      .sweep_addr_i,
      .write_i(inner_write_o),
      .data_i (inner_data_o),
      .read_i (inner_read_o),
      .data_o (stash_data)
    );
  end else begin : gen_no_bytes
    assign stash_data = '0;
  end

  logic low_order;

  if (Cfg.curve == CURVE_X25519) begin : gen_x25519
    kyanite_x25519 #(.Bytes(Bytes)) u_x25519 (
      .clk_i,
      .clear_i,
      .sweep_i,
      .sweep_addr_i(sweep_addr_i[4:0]),
      .push_i      (push_i[int'(UNIT_CURVE)]),
      .job_i,
      .retire_o    (retire_o[int'(UNIT_CURVE)]),
      .reject_o    (low_order),
      .write_i     (inner_write_o),
      .write_data_i(inner_data_o),
      .read_i      (inner_read_o),
      .read_data_o (curve_data)
    );

    if (Sponges == 1) begin : gen_one_sampler
      logic unused;
      assign {retire_o[int'(UNIT_SAMPLER1)], unused} = {1'b0, push_i[int'(UNIT_SAMPLER1)]};
    end
  end else begin : gen_no_curve
    assign {curve_data, low_order} = '0;
  end

  if (Cfg.packer == PACKER_MASKED) begin : gen_masked
    logic [7:0] random;
    pack_random_t pack_random;
    row_req_t kem_drain, dsa_drain;
    stream_t kem_data, dsa_data;
    logic for_dsa, kem_valid, dsa_valid;

    assign for_dsa = Cfg.dsa && (pack.read_hints || encodes_dsa(pack.format.kind));
    assign {drain, pack_valid, pack_data} = for_dsa ? {dsa_drain, dsa_valid, dsa_data} : {kem_drain, kem_valid, kem_data};

    kyanite_masked_units #(.Cfg(Cfg)) u_masked (
      .clk_i,
      .clear_i,
      .sweep_i         (sweep_addr_i[1:0]),
      .masks_off_i,
      .masks_fail_o,
      .shuffle_random_o(random),
      .slot_masks_o,
      .push_i          (push_i[4]),
      .job_i,
      .retire_o        (retire_o[4]),
      .counter_i,
      .load_data_i     (load_data),
      .load_fill_i     (load_fill),
      .load_last_i     (load_last),
      .load_absorb_i   (load_absorb),
      .load_hash_i     (load_hash),
      .absorb_valid_i  (absorb_valid[1]),
      .absorb_ready_o  (absorb_ready[1]),
      .phase_o         (phase[1]),
      .unpack_valid_i  (unpack_valid[1]),
      .unpack_ready_o  (unpack_ready[1]),
      .load_selects_i  (load_selects),
      .load_valid_i    (load_valid),
      .load_ready_o    (load_taken),
      .chosen_valid_o  (chosen_valid),
      .chosen_ready_i  (chosen_taken),
      .chosen_o        (chosen_data),
      .digest_valid_o  (squeeze_valid[1]),
      .digest_ready_i  (store_squeezes[1]),
      .digest_o        (squeeze_data[1]),
      .reveals_i       (reveals),
      .reveals_all_i   (reveals_all),
      .release_i       (store_releases[1]),
      .fill_o          (fill[1]),
      .fill_shares_o   (fill_shares[1]),
      .fill_data_o     (fill_data[1]),
      .fill_grant_i    (fill_grant[1]),
      .pack_start_i    (pack.start && !for_dsa),
      .pack_stop_i     (pack.stop),
      .format_i        (pack.format),
      .tile_i          (pack.tile),
      .sharing_i       (sharing),
      .drain_o         (kem_drain),
      .drain_grant_i   (drain_grant && !for_dsa),
      .drain_data_i    (drain_data),
      .pack_valid_o    (kem_valid),
      .pack_ready_i    (pack_ready),
      .pack_data_o     (kem_data),
      .expected_i      (expected),
      .pack_random_o   (pack_random)
    );

    assign shuffle_random = shuffling_off_i ? '0 : random;
    assign unreduced[1]   = 1'b0;

    if (Cfg.dsa) begin : gen_dsa
      kyanite_masked_dsa_packing #(.Cfg(Cfg)) u_packing (
        .sweep_i      (sweep_addr_i[7:0]),
        .chosen_i     (for_dsa),
        .job_i        (pack),
        .sharing_i    (sharing),
        .hint_i       (hint),
        .random_i     (pack_random),
        .checked_o    (checked),
        .reject_o     (out_of_bounds),
        .drain_o      (dsa_drain),
        .drain_grant_i(drain_grant && for_dsa),
        .drain_data_i (drain_data),
        .valid_o      (dsa_valid),
        .ready_i      (pack_ready),
        .data_o       (dsa_data),
        .*
      );
    end else begin : gen_no_dsa
      logic unused;
      assign {checked, out_of_bounds, dsa_drain, dsa_valid, dsa_data} = '0;
      assign unused = ^{pack, hint, pack_random};
    end
  end else begin : gen_unmasked
    logic unused;

    kyanite_packing #(.Cfg(Cfg)) u_packing (
      .sweep_i      (sweep_addr_i[7:0]),
      .job_i        (pack),
      .hint_i       (hint),
      .checked_o    (checked),
      .reject_o     (out_of_bounds),
      .drain_o      (drain),
      .drain_grant_i(drain_grant),
      .drain_data_i (drain_data),
      .valid_o      (pack_valid),
      .ready_i      (pack_ready),
      .data_o       (pack_data),
      .*
    );

    assign {chosen_valid, load_taken, chosen_data} = {load_valid, chosen_taken, load_data};
    assign {shuffle_random, slot_masks_o, masks_fail_o} = '0;
    assign unused = ^{masks_off_i, shuffling_off_i, load_selects, reveals, reveals_all, sharing, expected};
  end

  assign reject_o       = mismatch || out_of_bounds || low_order || unreduced != '0;
  assign length_error_o = load_fault || store_fault;

endmodule
