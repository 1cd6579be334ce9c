// Types and constants that all units share.
package kyanite_pkg;

  // The units that a profile can list. `kyanite._spec.units` says what each is.
  typedef enum logic [2:0] {
    ARITHMETIC_LANES, ARITHMETIC_SHUFFLED_LANES, ARITHMETIC_SCHOOLBOOK, ARITHMETIC_KARATSUBA, ARITHMETIC_HALVED_LANES
  } arithmetic_e;
  typedef enum logic [2:0] {SPONGE_NONE, SPONGE_PLAIN, SPONGE_MASKED, SPONGE_FOLDED, SPONGE_WIDE} sponge_e;
  typedef enum logic [1:0] {SAMPLER_MODULAR, SAMPLER_SABER, SAMPLER_WORDS, SAMPLER_MASKED} sampler_e;
  typedef enum logic [1:0] {PACKER_MODULAR, PACKER_SABER, PACKER_WORDS, PACKER_MASKED} packer_e;
  typedef enum logic {CURVE_NONE, CURVE_X25519} curve_e;
  typedef enum logic {GUARD_NONE, GUARD_TWICE} guard_e;

  // A profile. The microcode is scheduled for these values, so both are generated together.
  typedef struct packed {
    // The units. Only rtl/core chooses by these.
    arithmetic_e arithmetic;
    int unsigned sponges;           // channels, each of a sponge and a sampler: 1 or 2
    sponge_e     sponge_0;
    sampler_e    sampler_0;
    sponge_e     sponge_1;
    sampler_e    sampler_1;
    packer_e     packer;
    curve_e      curve;
    guard_e      guard;
    bit          hints;             // ML-DSA's hint encoder and decoder
    bit          stash;
    int unsigned key_slots;         // 0 or 8
    bit          slot_ram;          // their contents lie in a RAM
    bit          program_ram;
    int unsigned shares;            // of every secret: 1 or 2
    bit          evaluation;        // the host can switch masks and shuffling off

    // The resources.
    bit          kem;               // the modular units compute in ML-KEM's ring
    bit          dsa;               // and in ML-DSA's
    bit          fused_passes;      // the lanes can do two passes' work in one
    bit          trailing_loads;    // a LOAD can follow a PACK through the stash
    bit          chained_packs;     // a PACK can begin while the one before it is being stored
    int unsigned lanes;             // words in a row of the polynomial memory
    int unsigned bus_bytes;         // width of the DMA bus and of every byte stream: 4 or 8
    int unsigned codec_words;       // words a cycle through a sampler or the packer
    int unsigned work_rows;         // depth of a bank that only the arithmetic reaches
    int unsigned shared_rows;       // depth of a bank that all units reach
    int unsigned memory_banks;      // of each of those two kinds
    int unsigned memory_ports;      // 1 or 2
    int unsigned staging_rows;      // beats of input that a DMA fetches ahead; 0 also leaves out the queue
    int unsigned keccak_rounds;     // in a cycle: 1 or 2
    int unsigned keccak_fold;       // of a folded sponge, the cycles for a round: 2 to 32
    int unsigned multiplier_width;  // products a cycle, in each base multiplier: 16 to 256
    int unsigned pipeline_stages;   // a multiplier's extra ones: after the memory, then inside it
  } config_t;

  // Up to the last unit that a profile has, in the order of unit_e: the arithmetic, the load unit, the
  // store unit, two samplers and the curve's.
  function automatic int unsigned unit_count(int unsigned sponges, curve_e curve);
    return curve == CURVE_NONE ? 3 + sponges : 6;
  endfunction

  localparam int unsigned KemQ = 3329;
  localparam int unsigned DsaQ = 8380417;

  // One ML-DSA or Saber coefficient, or an ML-KEM pair with the even coefficient in the low half.
  typedef logic [23:0] word_t;

  // A polynomial's rows alternate between two banks by the parity of their number, so that any
  // two rows that meet in a butterfly lie apart. Odd tiles use the banks the other way round, so
  // that the same row of an odd and an even tile can be read together.
  function automatic logic bank_of(logic odd_tile, logic [7:0] row);
    return odd_tile ^ (^row);
  endfunction

  // An address in a bank. A tile of whole words is twice the size of one of ML-KEM's pairs.
  typedef logic [11:0] bank_addr_t;

  function automatic bank_addr_t bank_addr(int unsigned lanes, logic whole_words, logic [4:0] tile,
                                           logic [6:0] row_pair);
    return (whole_words ? {tile, 7'b0} : {1'b0, tile, 6'b0}) >> $clog2(lanes) | 12'(row_pair);
  endfunction

  // A request to one bank.
  typedef struct packed {
    logic       valid;
    bank_addr_t addr;
  } bank_req_t;

  // A request for one row of the shared memory.
  typedef struct packed {
    logic       valid;
    logic       bank;
    bank_addr_t addr;
  } row_req_t;

  // Whether bytes are shares, and if so how those make up their secret.
  typedef enum logic [1:0] {LAYOUT_PUBLIC, LAYOUT_XOR, LAYOUT_MOD_Q} layout_e;

  // Where the host keeps one of a command's buffers.
  typedef struct packed {
    logic [31:0] address;
    logic [31:0] length;
  } descriptor_t;

  // Which scheme's datapath is in use. It is a constant in a single-scheme build.
  function automatic logic scheme_is_dsa(bit has_kem, bit has_dsa, logic wanted);
    return has_dsa && (!has_kem || wanted);
  endfunction

endpackage
