// Types and constants that all units share.
package kyanite_pkg;

  // A profile. The microcode is scheduled for these values, so both are generated together.
  typedef struct packed {
    int unsigned lanes;        // words in a row, and butterflies a cycle: 1, 2, 4 or 8; Saber has 4 or 16
    int unsigned sponges;      // each has its own sampler: 1 or 2
    int unsigned bus_bytes;    // width of the DMA bus and of every byte stream: 4 or 8
    int unsigned codec_words;  // words a cycle through a sampler or the packer
    int unsigned keccak_rounds;  // in a cycle: 1 or 2
    int unsigned work_rows;    // depth of a bank of the lanes' own memory
    int unsigned shared_rows;  // depth of a bank of the memory that all units reach
    bit          kem;
    bit          dsa;
    bit          poly_only;    // ML-KEM's arithmetic alone: no sponge, codec, stash or keys
    bit          saber;        // a power-of-two multiplier takes the place of the lanes
    bit          masked;       // every secret is in two shares; the second sponge and sampler are theirs
    bit          evaluation;   // the host can switch masks and shuffling off

    // For Saber only.
    bit          karatsuba;         // or else schoolbook
    int unsigned multiplier_width;  // products a cycle, in each base multiplier: 16 to 256
    int unsigned memory_ports;      // 1 or 2
    int unsigned memory_banks;      // 1, 2 or 4
    int unsigned pipeline_stages;   // extra ones: after the memory, then inside the multiplier
  } config_t;

  function automatic int unsigned shares(bit masked);
    return masked ? 2 : 1;
  endfunction

  localparam int unsigned KemQ = 3329;
  localparam int unsigned DsaQ = 8380417;

  // One ML-DSA or Saber coefficient, or an ML-KEM pair with the even coefficient in the low half.
  typedef logic [23:0] word_t;

  // A polynomial's rows alternate between two banks by the parity of their number, so that any
  // two rows that meet in a butterfly lie apart. Odd slots use the banks the other way round, so
  // that the same row of an odd and an even slot can be read together.
  function automatic logic bank_of(logic odd_slot, logic [7:0] row);
    return odd_slot ^ (^row);
  endfunction

  // An address in a bank. ML-KEM slots are half the size of ML-DSA's.
  typedef logic [11:0] bank_addr_t;

  function automatic bank_addr_t bank_addr(int unsigned lanes, logic dsa, logic [4:0] slot,
                                           logic [6:0] row_pair);
    return (dsa ? {slot, 7'b0} : {1'b0, slot, 6'b0}) >> $clog2(lanes) | 12'(row_pair);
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
