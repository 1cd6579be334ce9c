// What a masked build adds to the datapath: a sponge, a sampler and a packer behind the ports of
// unmasked ones, the key selection, and the generator that gives them all their random bits.
//
// Until the generator is seeded, the sponge, the sampler and the key selection take nothing, and the
// slots give nothing. So no secret meets a mask of zeros, and none can have reached the packer.
module kyanite_masked_units
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::slot_masks_t;
  import kyanite_units_pkg::pack_random_t;
  import kyanite_masking_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic                       clk_i,
  input  logic                       clear_i,
  input  logic [1:0]                 sweep_i,
  input  logic                       masks_off_i,
  output logic                       masks_fail_o,
  output logic [7:0]                 shuffle_random_o,
  output slot_masks_t                slot_masks_o,
  input  logic                       push_i,
  input  job_t                       job_i,
  output logic                       retire_o,
  input  logic [15:0]                counter_i,

  input  beat_t                      load_data_i,
  input  logic [2:0]                 load_fill_i,
  input  logic                       load_last_i,
  input  absorb_e                    load_absorb_i,
  input  function_e                  load_hash_i,
  input  logic                       absorb_valid_i,
  output logic                       absorb_ready_o,
  output logic [1:0]                 phase_o,
  input  logic                       unpack_valid_i,
  output logic                       unpack_ready_o,
  input  logic                       load_selects_i,
  input  logic                       load_valid_i,    // on its way to the store unit
  output logic                       load_ready_o,
  output logic                       chosen_valid_o,
  input  logic                       chosen_ready_i,
  output beat_t                      chosen_o,

  output logic                       digest_valid_o,
  input  logic                       digest_ready_i,  // set only while the store unit is the reader
  output beat_t                      digest_o,
  input  logic                       reveals_i,       // the digest's first 32 bytes are unmasked
  input  logic                       reveals_all_i,   // and then the rest too
  input  logic                       release_i,

  output row_req_t                   fill_o,
  output logic [1:0]                 fill_shares_o,
  output word_t [1:0][Cfg.lanes-1:0] fill_data_o,
  input  logic                       fill_grant_i,

  input  logic                       pack_start_i,
  input  logic                       pack_stop_i,
  input  encoding_t                  format_i,
  input  logic [4:0]                 tile_i,
  input  sharing_e                   sharing_i,
  output row_req_t                   drain_o,
  input  logic                       drain_grant_i,
  input  word_t [1:0][Cfg.lanes-1:0] drain_data_i,
  output logic                       pack_valid_o,
  input  logic                       pack_ready_i,
  output beat_t                      pack_data_o,
  input  beat_t                      expected_i,
  output pack_random_t               pack_random_o    // for a packer that works in this one's stead
);

  random_t random;
  beat_t [1:0] squeezed;
  logic [15:0] nonce;
  logic [2:0] blocks;
  logic [1:0] nonce_bytes;
  logic seed_valid, seeded, launch, squeeze_valid, opening, sampler_ready, sampler_releases, sender_ready;
  logic sponge_ready, short_seed;

  assign absorb_ready_o = sponge_ready && seeded;

  kyanite_mask_generator u_masks (
    .clk_i,
    .clear_i,
    .masks_off_i,
    .seed_valid_i(seed_valid),
    .seed_i      (load_data_i),
    .ready_o     (seeded),
    .random_o    (random),
    .short_o     (short_seed)
  );

  if (Cfg.guard != GUARD_NONE) begin : gen_watch
    kyanite_mask_watch u_watch (
      .seed_valid_i(seed_valid), .short_seed_i(short_seed), .ready_i(seeded), .random_i(random), .fail_o(masks_fail_o), .*
    );
  end else begin : gen_no_watch
    logic unused_seed;
    assign {masks_fail_o, unused_seed} = {1'b0, short_seed};
  end

  kyanite_masked_sponge u_sponge (
    .clk_i,
    .clear_i,
    .random_i     (random.keccak),
    .valid_i      (absorb_valid_i),
    .ready_o      (sponge_ready),
    .data_i       (load_data_i),
    .fill_i       (load_fill_i),
    .absorb_i     (load_absorb_i),
    .hash_i       (load_hash_i),
    .phase_o,
    .launch_i     (launch),
    .nonce_i      (nonce),
    .nonce_bytes_i(nonce_bytes),
    .blocks_i     (blocks),
    .valid_o      (squeeze_valid),
    .ready_i      (sampler_ready || (digest_ready_i && sender_ready)),
    .shares_o     (squeezed),
    .opening_o    (opening),
    .release_i    (sampler_releases || release_i)
  );

  kyanite_masked_sampler #(.Cfg(Cfg)) u_sampler (
    .random_i        (random.sample),
    .launch_o        (launch),
    .launch_ready_i  (absorb_ready_o),
    .nonce_o         (nonce),
    .nonce_bytes_o   (nonce_bytes),
    .blocks_o        (blocks),
    .squeeze_valid_i (squeeze_valid),
    .squeeze_ready_o (sampler_ready),
    .squeeze_shares_i(squeezed),
    .release_o       (sampler_releases),
    .load_valid_i    (unpack_valid_i),
    .load_ready_o    (unpack_ready_o),
    .seed_valid_o    (seed_valid),
    .seeded_i        (seeded),
    .*
  );

  kyanite_share_sender u_sender (
    .clk_i,
    .clear_i (clear_i || release_i),
    .valid_i (squeeze_valid && digest_ready_i),
    .ready_o (sender_ready),
    .shares_i(squeezed),
    .send_i  (reveals_i && (opening || reveals_all_i) ? SEND_JOINED : SEND_BOTH),
    .valid_o (digest_valid_o),
    .ready_i (digest_ready_i),
    .data_o  (digest_o)
  );

  logic [1:0] equal;
  logic settled;

  kyanite_masked_packer #(.Cfg(Cfg)) u_packer (
    .start_i          (pack_start_i),
    .stop_i           (pack_stop_i),
    .compress_random_i(random.compress),
    .compare_random_i (random.compare),
    .valid_o          (pack_valid_o),
    .ready_i          (pack_ready_i),
    .data_o           (pack_data_o),
    .settled_o        (settled),
    .equal_o          (equal),
    .*
  );

  kyanite_masked_select u_select (
    .clk_i,
    .clear_i,
    .random_i (random.compare),
    .flag_i   (equal),
    .settled_i(settled && seeded),
    .selects_i(load_selects_i),
    .valid_i  (load_valid_i),
    .ready_o  (load_ready_o),
    .data_i   (load_data_i),
    .valid_o  (chosen_valid_o),
    .ready_i  (chosen_ready_i),
    .data_o   (chosen_o)
  );

  assign pack_random_o    = {random.compare, random.compress};
  assign shuffle_random_o = random.shuffle;
  assign slot_masks_o     = '{valid: seeded, bits: random.slots};

endmodule
