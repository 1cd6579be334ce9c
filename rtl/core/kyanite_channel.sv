// A sponge and the sampler that it feeds, of the kinds that the profile lists. The load unit sends
// bytes to either, and the store unit may read the sponge in the sampler's place.
module kyanite_channel
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_units_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  parameter sponge_e Sponge = SPONGE_PLAIN,
  parameter sampler_e Sampler = SAMPLER_MODULAR,
  localparam int unsigned Bytes = Cfg.bus_bytes
) (
  input  logic                     clk_i,
  input  logic                     clear_i,
  input  logic [7:0]               sweep_i,
  input  logic                     push_i,
  input  job_t                     job_i,
  output logic                     retire_o,
  input  logic [15:0]              counter_i,
  output logic                     reject_o,

  input  logic [8*Bytes-1:0]       load_data_i,
  input  logic [$clog2(Bytes):0]   load_fill_i,
  input  logic                     load_last_i,
  input  absorb_e                  load_absorb_i,
  input  function_e                load_hash_i,
  input  logic                     absorb_valid_i,  // for the sponge
  output logic                     absorb_ready_o,
  output logic [$clog2(Bytes)-1:0] phase_o,
  input  logic                     load_valid_i,    // for the sampler
  output logic                     load_ready_o,

  output logic                     digest_valid_o,
  input  logic                     digest_ready_i,
  output logic [8*Bytes-1:0]       digest_o,
  input  logic                     release_i,

  output row_req_t                 fill_o,
  output word_t [Cfg.lanes-1:0]    fill_data_o,
  input  logic                     fill_grant_i
);

  // The profile as the sponge's output and the sampler see it.
  function automatic config_t inner();
    inner = Cfg;
    inner.bus_bytes   <<= Sponge == SPONGE_WIDE;
    inner.codec_words <<= Sponge == SPONGE_WIDE;
  endfunction

  localparam config_t Inner = inner();

  to_sponge_t request;
  from_sponge_t reply;
  logic [8*Inner.bus_bytes-1:0] squeezed, loaded;
  logic dry, store_reads, loaded_valid, loaded_ready;

  if (Sponge == SPONGE_WIDE) begin : gen_wide
    kyanite_wide_stream #(.Bits(8 * Bytes)) u_stream (
      .pair_valid_o    (loaded_valid),
      .pair_ready_i    (loaded_ready),
      .pair_o          (loaded),
      .squeezed_valid_i(digest_valid_o),
      .squeezed_ready_o(store_reads),
      .squeezed_i      (squeezed),
      .*
    );
  end else begin : gen_narrow
    assign {loaded_valid, load_ready_o, loaded} = {load_valid_i, loaded_ready, load_data_i};
    assign {store_reads, digest_o}              = {digest_ready_i, squeezed};
  end

  assign reply = '{launch_ready: absorb_ready_o, valid: digest_valid_o, dry: dry};

  if (Sponge == SPONGE_PLAIN || Sponge == SPONGE_WIDE) begin : gen_plain
    logic [8*kyanite_keccak_pkg::MaxRateBytes-1:0] block;
    function_e block_hash;
    logic [4:0] block_last_lane;
    logic [2:0] block_outputs;
    logic [5:0] unused_word;
    logic block_valid, block_taken, block_final;

    kyanite_sponge_input #(.WordBytes(Bytes)) u_input (
      .flush_i          (request.flush),
      .valid_i          (absorb_valid_i),
      .ready_o          (absorb_ready_o),
      .data_i           (load_data_i),
      .fill_i           (load_fill_i),
      .absorb_i         (load_absorb_i),
      .hash_i           (load_hash_i),
      .word_o           (unused_word),
      .launch_i         (request.launch),
      .nonce_i          (request.nonce),
      .nonce_bytes_i    (request.nonce_bytes),
      .blocks_i         (request.blocks),
      .block_valid_o    (block_valid),
      .block_taken_i    (block_taken),
      .block_o          (block),
      .block_last_lane_o(block_last_lane),
      .block_final_o    (block_final),
      .block_hash_o     (block_hash),
      .block_outputs_o  (block_outputs),
      .*
    );

    kyanite_sponge #(.WordBytes(Inner.bus_bytes), .Rounds(Cfg.keccak_rounds)) u_sponge (
      .flush_i          (request.flush),
      .block_valid_i    (block_valid),
      .block_taken_o    (block_taken),
      .block_i          (block),
      .block_last_lane_i(block_last_lane),
      .block_final_i    (block_final),
      .block_hash_i     (block_hash),
      .block_outputs_i  (block_outputs),
      .valid_o          (digest_valid_o),
      .ready_i          (request.ready || store_reads),
      .data_o           (squeezed),
      .dry_o            (dry),
      .release_i        (request.releases || release_i),
      .*
    );
  end else if (Sponge == SPONGE_FOLDED) begin : gen_folded
    logic [64/Cfg.keccak_fold-1:0] piece;
    function_e block_hash;
    logic idle, piece_valid, piece_last, block_final, unused;

    kyanite_folded_input #(.WordBytes(Bytes), .Fold(Cfg.keccak_fold)) u_block (
      .sweep_i      (sweep_i[5:0]),
      .valid_i      (absorb_valid_i),
      .ready_o      (absorb_ready_o),
      .data_i       (load_data_i),
      .fill_i       (load_fill_i),
      .absorb_i     (load_absorb_i),
      .hash_i       (load_hash_i),
      .launch_i     (request.launch),
      .nonce_i      (request.nonce),
      .nonce_bytes_i(request.nonce_bytes),
      .idle_i       (idle),
      .piece_valid_o(piece_valid),
      .piece_o      (piece),
      .piece_last_o (piece_last),
      .block_final_o(block_final),
      .block_hash_o (block_hash),
      .*
    );

    kyanite_folded_sponge #(.WordBytes(Bytes), .Fold(Cfg.keccak_fold)) u_sponge (
      .sweep_i      (sweep_i[$clog2(Cfg.keccak_fold)-1:0]),
      .idle_o       (idle),
      .piece_valid_i(piece_valid),
      .piece_i      (piece),
      .piece_last_i (piece_last),
      .block_final_i(block_final),
      .block_hash_i (block_hash),
      .valid_o      (digest_valid_o),
      .ready_i      (request.ready || store_reads),
      .data_o       (squeezed),
      .release_i    (request.releases || release_i),
      .*
    );

    // It never runs dry, so no sampler asks it to flush.
    assign dry    = 1'b0;
    assign unused = ^{request.blocks, request.flush};
  end else begin : gen_no_sponge
    logic unused;
    assign {absorb_ready_o, phase_o, digest_valid_o, squeezed, dry} = '0;
    assign unused = ^{request, load_fill_i, load_absorb_i, load_hash_i, absorb_valid_i, store_reads, release_i};
  end

  if (Sampler == SAMPLER_MODULAR) begin : gen_modular
    kyanite_sampler #(.Cfg(Inner)) u_sampler (
      .sponge_o(request), .sponge_i(reply), .squeeze_data_i(squeezed),
      .load_valid_i(loaded_valid), .load_ready_o(loaded_ready), .load_data_i(loaded), .*
    );
  end else if (Sampler == SAMPLER_SABER) begin : gen_saber
    kyanite_saber_sampler #(.Cfg(Cfg)) u_sampler (
      .sponge_o(request), .sponge_i(reply), .squeeze_data_i(squeezed),
      .load_valid_i(loaded_valid), .load_ready_o(loaded_ready), .load_data_i(loaded), .*
    );
  end else begin : gen_words
    kyanite_word_sampler #(.Cfg(Cfg)) u_sampler (
      .sponge_o(request), .sponge_i(reply), .squeeze_data_i(squeezed),
      .load_valid_i(loaded_valid), .load_ready_o(loaded_ready), .load_data_i(loaded), .*
    );
  end

endmodule
