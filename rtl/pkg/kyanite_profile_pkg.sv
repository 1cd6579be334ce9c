// Generated from src/kyanite/_spec by `make generate`. Do not edit.
// The `mid` profile. The microcode ROM is scheduled for these parameters.
package kyanite_profile_pkg;

  localparam kyanite_pkg::config_t Profile = '{
    arithmetic: kyanite_pkg::ARITHMETIC_LANES,
    sponges: 1,
    sponge_0: kyanite_pkg::SPONGE_PLAIN,
    sampler_0: kyanite_pkg::SAMPLER_MODULAR,
    sponge_1: kyanite_pkg::SPONGE_PLAIN,
    sampler_1: kyanite_pkg::SAMPLER_MODULAR,
    packer: kyanite_pkg::PACKER_MODULAR,
    curve: kyanite_pkg::CURVE_NONE,
    guard: kyanite_pkg::GUARD_NONE,
    hints: 1,
    stash: 1,
    key_slots: 8,
    slot_ram: 0,
    program_ram: 1,
    shares: 1,
    evaluation: 0,
    kem: 1,
    dsa: 1,
    fused_passes: 1,
    trailing_loads: 1,
    chained_packs: 1,
    lanes: 4,
    bus_bytes: 8,
    codec_words: 4,
    work_rows: 1024,
    shared_rows: 1024,
    memory_banks: 2,
    memory_ports: 2,
    staging_rows: 256,
    keccak_rounds: 1,
    keccak_fold: 1,
    multiplier_width: 256,
    pipeline_stages: 0
  };
  localparam int unsigned ProfileShares = 1;  // for packages' types
  localparam int unsigned AllRows = 1024;

  // The window of a build without DMA, and the operation whose output may outgrow it.
  localparam logic [31:0] InputBase = 32'h4000;
  localparam logic [31:0] OutputBase = 32'h8000;
  localparam int unsigned WindowBytes = 8192;
  localparam int unsigned StreamingOperation = 12;

  // The first row of each kind of twiddle, for ML-KEM and ML-DSA.
  typedef logic [8:0] twiddle_addr_t;
  localparam twiddle_addr_t TwiddleInverse[2] = '{63, 127};
  localparam twiddle_addr_t TwiddleUntwist[2] = '{142, 286};
  localparam twiddle_addr_t TwiddleOne[2] = '{143, 287};
  localparam twiddle_addr_t TwiddleX = 144;
  localparam twiddle_addr_t TwiddleDigit = 288;

endpackage
