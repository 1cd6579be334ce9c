// Generated from src/kyanite/_spec by `make generate`. Do not edit.
/* verilator lint_off UNUSEDPARAM */  // a single-scheme build needs only some
package kyanite_isa_pkg;

  localparam int unsigned QueueDepth = 4;
  localparam int unsigned DigitBits = 9;
  localparam int unsigned OffsetUnit = 16;
  localparam int unsigned LongUnit = 32;
  localparam int unsigned StashBytes = 8192;
  localparam int unsigned ProgramWords = 512;
  typedef logic [$clog2(QueueDepth):0] queue_pos_t;
  typedef logic [11:0] offset_t;
  typedef logic [15:0] buffer_set_t;
  localparam buffer_set_t HostBuffers = 'h7F;
  typedef logic [12:0] pc_t;

  typedef enum logic [5:0] {
    OP_TRANSFORM = 6'd1,
    OP_MAC = 6'd2,
    OP_MAC_EVEN = 6'd3,
    OP_MAC_ODD = 6'd4,
    OP_SCALE = 6'd5,
    OP_SAMPLE = 6'd6,
    OP_UNPACK = 6'd7,
    OP_LOAD = 6'd8,
    OP_LOAD_SELECT = 6'd9,
    OP_LITERAL = 6'd10,
    OP_STORE = 6'd11,
    OP_PACK = 6'd12,
    OP_BRANCH = 6'd13,
    OP_CALL = 6'd14,
    OP_CONTROL = 6'd15,
    OP_LOAD_CHOICES = 6'd16,
    OP_MAC_PAIR = 6'd17,
    OP_MAC_CROSS = 6'd18,
    OP_LADDER = 6'd24
  } opcode_e;

  typedef enum logic [3:0] {
    UNIT_LANES = 4'd0,
    UNIT_LOAD = 4'd1,
    UNIT_STORE = 4'd2,
    UNIT_SAMPLER0 = 4'd3,
    UNIT_SAMPLER1 = 4'd4,
    UNIT_CURVE = 4'd5,
    UNIT_ALL = 4'd14,
    UNIT_NONE = 4'd15
  } unit_e;

  typedef enum logic [3:0] {
    BUFFER_PUBLIC_KEY = 4'd0,
    BUFFER_PRIVATE_KEY = 4'd1,
    BUFFER_SEED = 4'd2,
    BUFFER_DATA = 4'd3,
    BUFFER_OUTPUT = 4'd4,
    BUFFER_MESSAGE = 4'd5,
    BUFFER_CONTEXT = 4'd6,
    BUFFER_STASH = 4'd7,
    BUFFER_CURVE = 4'd14,
    BUFFER_MASK_SEED = 4'd15
  } buffer_e;

  typedef enum logic [1:0] {
    FUNCTION_SHA3_256 = 2'd0,
    FUNCTION_SHA3_512 = 2'd1,
    FUNCTION_SHAKE128 = 2'd2,
    FUNCTION_SHAKE256 = 2'd3
  } function_e;

  typedef enum logic [2:0] {
    ABSORB_NONE = 3'd0,
    ABSORB_MORE = 3'd1,
    ABSORB_LAST = 3'd2,
    ABSORB_SEED = 3'd3,
    ABSORB_BLOCK = 3'd4,
    ABSORB_CSHAKE = 3'd5,
    ABSORB_PUBLIC = 3'd6,
    ABSORB_SHARE = 3'd7
  } absorb_e;

  typedef enum logic [1:0] {
    FORM_CONSTANT = 2'd0,
    FORM_LEFT_LENGTH = 2'd1,
    FORM_RIGHT_LENGTH = 2'd2,
    FORM_ATTRIBUTES = 2'd3
  } form_e;

  typedef enum logic [1:0] {
    FACTOR_ONE = 2'd0,
    FACTOR_UNTWIST = 2'd1,
    FACTOR_X = 2'd2,
    FACTOR_DIGIT = 2'd3
  } factor_e;

  typedef enum logic [1:0] {
    DIGIT_NONE = 2'd0,
    DIGIT_LOW = 2'd1,
    DIGIT_HIGH = 2'd2
  } digit_e;

  typedef enum logic [1:0] {
    HALF_NONE = 2'd0,
    HALF_LOW = 2'd1,
    HALF_HIGH = 2'd2
  } half_e;

  typedef enum logic [1:0] {
    SOURCE_SPONGE = 2'd0,
    SOURCE_LOAD = 2'd1,
    SOURCE_HINTS = 2'd2,
    SOURCE_MIXED = 2'd3
  } source_e;

  typedef enum logic [1:0] {
    SINK_WRITE = 2'd0,
    SINK_COMPARE = 2'd1,
    SINK_COMPARE_SECRET = 2'd2,
    SINK_HINTS = 2'd3
  } sink_e;

  typedef enum logic [1:0] {
    PACK_SINK_WRITE = 2'd0,
    PACK_SINK_COMPARE = 2'd1,
    PACK_SINK_COMPARE_SECRET = 2'd2,
    PACK_SINK_MIRROR = 2'd3
  } pack_sink_e;

  typedef enum logic [1:0] {
    SHARING_PUBLIC = 2'd0,
    SHARING_KEPT = 2'd1,
    SHARING_REVEALED = 2'd2,
    SHARING_COMPARED = 2'd3
  } sharing_e;

  typedef enum logic [3:0] {
    CONDITION_ALWAYS = 4'd0,
    CONDITION_REJECT = 4'd1,
    CONDITION_NO_PREFIX = 4'd2,
    CONDITION_MU = 4'd3,
    CONDITION_NOT_MU = 4'd4,
    CONDITION_FRAGMENT = 4'd5
  } condition_e;

  typedef enum logic [3:0] {
    ACTION_WAIT = 4'd0,
    ACTION_RETRY = 4'd1,
    ACTION_HINT_LIMIT = 4'd2,
    ACTION_REQUIRE = 4'd3,
    ACTION_FAIL = 4'd4,
    ACTION_END = 4'd5
  } action_e;

  typedef enum logic [4:0] {
    DECODE_FORMAT_KEM_UNIFORM = 5'd0,
    DECODE_FORMAT_CBD2 = 5'd1,
    DECODE_FORMAT_CBD3 = 5'd2,
    DECODE_FORMAT_PLAIN12 = 5'd3,
    DECODE_FORMAT_CHECKED12 = 5'd4,
    DECODE_FORMAT_DECOMPRESS1 = 5'd5,
    DECODE_FORMAT_DECOMPRESS4 = 5'd6,
    DECODE_FORMAT_DECOMPRESS5 = 5'd7,
    DECODE_FORMAT_DECOMPRESS10 = 5'd8,
    DECODE_FORMAT_DECOMPRESS11 = 5'd9,
    DECODE_FORMAT_WORDS16 = 5'd10,
    DECODE_FORMAT_DSA_UNIFORM = 5'd16,
    DECODE_FORMAT_BOUNDED2 = 5'd17,
    DECODE_FORMAT_BOUNDED4 = 5'd18,
    DECODE_FORMAT_ETA2 = 5'd19,
    DECODE_FORMAT_ETA4 = 5'd20,
    DECODE_FORMAT_T0 = 5'd21,
    DECODE_FORMAT_T1 = 5'd22,
    DECODE_FORMAT_GAMMA17 = 5'd23,
    DECODE_FORMAT_GAMMA19 = 5'd24,
    DECODE_FORMAT_BALL39 = 5'd25,
    DECODE_FORMAT_BALL49 = 5'd26,
    DECODE_FORMAT_BALL60 = 5'd27
  } decode_format_e;

  typedef enum logic [4:0] {
    ENCODE_FORMAT_PLAIN12 = 5'd0,
    ENCODE_FORMAT_COMPRESS1 = 5'd1,
    ENCODE_FORMAT_COMPRESS4 = 5'd2,
    ENCODE_FORMAT_COMPRESS5 = 5'd3,
    ENCODE_FORMAT_COMPRESS10 = 5'd4,
    ENCODE_FORMAT_COMPRESS11 = 5'd5,
    ENCODE_FORMAT_ETA2 = 5'd6,
    ENCODE_FORMAT_ETA4 = 5'd7,
    ENCODE_FORMAT_GAMMA17 = 5'd8,
    ENCODE_FORMAT_GAMMA19 = 5'd9,
    ENCODE_FORMAT_T0 = 5'd10,
    ENCODE_FORMAT_T1 = 5'd11,
    ENCODE_FORMAT_NORM_ETA2 = 5'd12,
    ENCODE_FORMAT_NORM_ETA4 = 5'd13,
    ENCODE_FORMAT_NORM_Z44 = 5'd14,
    ENCODE_FORMAT_NORM_Z65 = 5'd15,
    ENCODE_FORMAT_NORM_Z87 = 5'd16,
    ENCODE_FORMAT_NORM_GAMMA88 = 5'd17,
    ENCODE_FORMAT_LOW_NORM44 = 5'd18,
    ENCODE_FORMAT_LOW_NORM65 = 5'd19,
    ENCODE_FORMAT_LOW_NORM87 = 5'd20,
    ENCODE_FORMAT_HIGH88 = 5'd21,
    ENCODE_FORMAT_HIGH32 = 5'd22,
    ENCODE_FORMAT_USE_HINT88 = 5'd23,
    ENCODE_FORMAT_USE_HINT32 = 5'd24,
    ENCODE_FORMAT_HINT_BASE88 = 5'd25,
    ENCODE_FORMAT_HINT_BASE32 = 5'd26,
    ENCODE_FORMAT_HINT_MAKE88 = 5'd27,
    ENCODE_FORMAT_HINT_MAKE32 = 5'd28,
    ENCODE_FORMAT_WORDS16 = 5'd29
  } encode_format_e;

  typedef enum logic [1:0] {
    MESSAGE_FORMAT_PURE = 2'd0,
    MESSAGE_FORMAT_PREHASH = 2'd1,
    MESSAGE_FORMAT_INTERNAL_MSG = 2'd2,
    MESSAGE_FORMAT_MU = 2'd3
  } message_format_e;

  typedef enum logic [1:0] {
    SEED_SOURCE_MEMORY = 2'd0,
    SEED_SOURCE_ENTROPY = 2'd1,
    SEED_SOURCE_SIDELOAD = 2'd2
  } seed_source_e;

  typedef enum logic [1:0] {
    SECRET_SINK_MEMORY = 2'd0,
    SECRET_SINK_SLOT = 2'd1,
    SECRET_SINK_SIDELOAD = 2'd2
  } secret_sink_e;

  typedef enum logic [3:0] {
    SLOT_KIND_EMPTY = 4'd0,
    SLOT_KIND_KEM_SEED = 4'd1,
    SLOT_KIND_DSA_SEED = 4'd2,
    SLOT_KIND_SECRET = 4'd3,
    SLOT_KIND_WRAPPING_KEY = 4'd4,
    SLOT_KIND_ROOT = 4'd5,
    SLOT_KIND_X25519_KEY = 4'd6,
    SLOT_KIND_XWING_SEED = 4'd7
  } slot_kind_e;

  typedef struct packed {
    opcode_e opcode;
    unit_e wait_unit;
    logic [1:0] wait_count;
    logic [35:0] payload;
  } instruction_t;

  typedef struct packed {
    opcode_e opcode;
    logic [35:0] payload;
  } job_t;

  typedef struct packed {
    logic prompt;
    logic [4:0] unused;
    logic begun;
    logic [5:0] addend;
    logic has_addend;
    logic dsa;
    logic paired;
    logic inverse;
    logic has_copy;
    logic [5:0] copy;
    logic [5:0] v;
    logic [5:0] dst;
  } transform_t;

  typedef struct packed {
    logic prompt;
    half_e half;
    logic [5:0] y;
    logic has_y;
    logic subtract;
    logic has_u;
    logic [5:0] w;
    logic [5:0] u;
    logic [5:0] v;
    logic [5:0] dst;
  } mac_t;

  typedef struct packed {
    logic prompt;
    logic [7:0] spare;
    digit_e digit;
    logic has_u;
    logic [1:0] unused;
    logic dsa;
    logic public_u;
    factor_e factor;
    logic [5:0] u;
    logic [5:0] v;
    logic [5:0] dst;
  } scale_t;

  typedef struct packed {
    logic [5:0] padding;
    logic begun;
    logic more;
    logic [5:0] high;
    logic [5:0] low;
    logic add_counter;
    logic [1:0] nonce_bytes;
    logic sampler_room;
    logic sampler;
    logic format_room;
    decode_format_e format;
    logic [4:0] dst;
  } sample_t;

  typedef struct packed {
    logic [20:0] padding;
    logic zero;
    logic reseed;
    logic sampler_room;
    logic sampler;
    logic format_room;
    decode_format_e format;
    logic [4:0] dst;
  } unpack_t;

  typedef struct packed {
    logic trails;
    logic to_store;
    logic to_sampler;
    logic sampler_room;
    logic sampler;
    logic hash_room;
    function_e hash;
    absorb_e absorb;
    logic length_room;
    logic [7:0] length;
    logic [11:0] offset;
    buffer_e buffer;
  } load_t;

  typedef struct packed {
    logic [2:0] padding;
    logic sampler_room;
    logic sampler;
    logic hash_room;
    function_e hash;
    absorb_e absorb;
    buffer_e buffer;
    form_e form;
    logic prefix;
    logic [1:0] count;
    logic [7:0] high;
    logic [7:0] low;
  } literal_t;

  typedef struct packed {
    logic padding;
    logic shares;
    logic reveal;
    logic sampler_room;
    logic sampler;
    logic source_room;
    source_e source;
    logic length_room;
    logic [7:0] length;
    logic sink_room;
    sink_e sink;
    logic [11:0] offset;
    buffer_e buffer;
  } store_t;

  typedef struct packed {
    logic sharing_room;
    sharing_e sharing;
    logic [2:0] index;
    logic format_room;
    encode_format_e format;
    logic [4:0] src;
    logic sink_room;
    pack_sink_e sink;
    logic [11:0] offset;
    buffer_e buffer;
  } pack_t;

  typedef struct packed {
    logic [16:0] padding;
    condition_e condition;
    logic [1:0] target_room;
    logic [12:0] target;
  } branch_t;

  typedef struct packed {
    logic [12:0] padding;
    logic [7:0] words;
    logic [1:0] target_room;
    logic [12:0] target;
  } call_t;

  typedef struct packed {
    logic [16:0] padding;
    action_e action;
    logic [1:0] value_room;
    logic [12:0] value;
  } control_t;

  typedef struct packed {
    logic [33:0] padding;
    logic checks;
    logic base;
  } ladder_t;

  function automatic logic is_for_lanes(opcode_e opcode);
    return opcode inside {OP_TRANSFORM, OP_MAC, OP_MAC_EVEN, OP_MAC_ODD, OP_SCALE, OP_MAC_PAIR, OP_MAC_CROSS};
  endfunction

  function automatic logic is_for_sampler(opcode_e opcode);
    return opcode inside {OP_SAMPLE, OP_UNPACK};
  endfunction

  function automatic logic is_for_load(opcode_e opcode);
    return opcode inside {OP_LOAD, OP_LOAD_SELECT, OP_LITERAL, OP_LOAD_CHOICES};
  endfunction

  function automatic logic is_for_store(opcode_e opcode);
    return opcode inside {OP_STORE, OP_PACK};
  endfunction

  function automatic logic is_for_sequencer(opcode_e opcode);
    return opcode inside {OP_BRANCH, OP_CALL, OP_CONTROL};
  endfunction

  function automatic logic is_for_curve(opcode_e opcode);
    return opcode inside {OP_LADDER};
  endfunction

  typedef struct packed {
    logic low_order;
    logic alert;
    logic entropy;
    logic starved;
    logic denied;
    logic digest;
    logic microcode;
    logic aborted;
    logic busy;
    logic bus_write;
    logic bus_read;
    logic attempts;
    logic signature;
    logic key_mismatch;
    logic key_range;
    logic key_hash;
    logic modulus;
    logic length;
    logic unsupported;
  } errors_t;

  typedef enum logic [3:0] {
    DECODE_KEM_UNIFORM = 4'd0,
    DECODE_KEM_BINOMIAL = 4'd1,
    DECODE_KEM_PLAIN = 4'd2,
    DECODE_KEM_DECOMPRESS = 4'd3,
    DECODE_KEM_WORDS = 4'd4,
    DECODE_SABER_PLAIN = 4'd5,
    DECODE_SABER_SECRET = 4'd6,
    DECODE_SABER_BINOMIAL = 4'd7,
    DECODE_DSA_UNIFORM = 4'd8,
    DECODE_DSA_BOUNDED = 4'd9,
    DECODE_DSA_OFFSET = 4'd10,
    DECODE_DSA_SHIFTED = 4'd11,
    DECODE_DSA_BALL = 4'd12,
    DECODE_SABER_OFFSET = 4'd13
  } decode_kind_e;

  typedef enum logic [3:0] {
    ENCODE_KEM_PLAIN = 4'd0,
    ENCODE_KEM_COMPRESS = 4'd1,
    ENCODE_KEM_WORDS = 4'd2,
    ENCODE_SABER_ROUND = 4'd3,
    ENCODE_DSA_OFFSET = 4'd4,
    ENCODE_DSA_POWER2 = 4'd5,
    ENCODE_DSA_NORM = 4'd6,
    ENCODE_DSA_HIGH = 4'd8,
    ENCODE_DSA_USE_HINT = 4'd9,
    ENCODE_DSA_LOW_NORM = 4'd10,
    ENCODE_DSA_HINT_BASE = 4'd11,
    ENCODE_DSA_HINT_MAKE = 4'd12
  } encode_kind_e;

  typedef enum logic [1:0] {
    MULTIPLIER_ONE = 2'd0,
    MULTIPLIER_SIXTEEN = 2'd1,
    MULTIPLIER_FORTY_FOUR = 2'd2,
    MULTIPLIER_SIXTEENTH = 2'd3
  } multiplier_e;

  typedef struct packed {
    multiplier_e multiplier;
    logic [27:0] first;
    logic [27:0] second;
  } rounding_t;

  typedef struct packed {
    decode_kind_e kind;
    logic [4:0] width;
    logic [24:0] width_bit;
    logic [19:0] value;
    logic [22:0] value_plus_q;
    logic [2:0] blocks;
    logic [5:0] weight;
  } decoding_t;

  typedef struct packed {
    encode_kind_e kind;
    logic [4:0] width;
    logic [24:0] width_bit;
    logic [11:0] half;
    logic gamma2;
    logic [23:0] origin;
    logic [23:0] upper_origin;
    logic [23:0] low;
    logic [23:0] high;
    rounding_t rounding;
  } encoding_t;

  function automatic decoding_t decoding(decode_format_e format);
    case (5'(format))
      DECODE_FORMAT_KEM_UNIFORM: return '{DECODE_KEM_UNIFORM, 12, 1 << 12, 0, 8380417, 3, 0};
      DECODE_FORMAT_CBD2: return '{DECODE_KEM_BINOMIAL, 4, 1 << 4, 0, 8380417, 1, 0};
      DECODE_FORMAT_CBD3: return '{DECODE_KEM_BINOMIAL, 6, 1 << 6, 0, 8380417, 2, 0};
      DECODE_FORMAT_PLAIN12: return '{DECODE_KEM_PLAIN, 12, 1 << 12, 0, 8380417, 0, 0};
      DECODE_FORMAT_CHECKED12: return '{DECODE_KEM_PLAIN, 12, 1 << 12, 1, 8380418, 0, 0};
      DECODE_FORMAT_DECOMPRESS1: return '{DECODE_KEM_DECOMPRESS, 1, 1 << 1, 0, 8380417, 0, 0};
      DECODE_FORMAT_DECOMPRESS4: return '{DECODE_KEM_DECOMPRESS, 4, 1 << 4, 0, 8380417, 0, 0};
      DECODE_FORMAT_DECOMPRESS5: return '{DECODE_KEM_DECOMPRESS, 5, 1 << 5, 0, 8380417, 0, 0};
      DECODE_FORMAT_DECOMPRESS10: return '{DECODE_KEM_DECOMPRESS, 10, 1 << 10, 0, 8380417, 0, 0};
      DECODE_FORMAT_DECOMPRESS11: return '{DECODE_KEM_DECOMPRESS, 11, 1 << 11, 0, 8380417, 0, 0};
      DECODE_FORMAT_WORDS16: return '{DECODE_KEM_WORDS, 16, 1 << 16, 0, 8380417, 0, 0};
      DECODE_FORMAT_DSA_UNIFORM: return '{DECODE_DSA_UNIFORM, 24, 1 << 24, 0, 8380417, 5, 0};
      DECODE_FORMAT_BOUNDED2: return '{DECODE_DSA_BOUNDED, 4, 1 << 4, 2, 8380419, 2, 0};
      DECODE_FORMAT_BOUNDED4: return '{DECODE_DSA_BOUNDED, 4, 1 << 4, 4, 8380421, 2, 0};
      DECODE_FORMAT_ETA2: return '{DECODE_DSA_OFFSET, 3, 1 << 3, 2, 8380419, 0, 0};
      DECODE_FORMAT_ETA4: return '{DECODE_DSA_OFFSET, 4, 1 << 4, 4, 8380421, 0, 0};
      DECODE_FORMAT_T0: return '{DECODE_DSA_OFFSET, 13, 1 << 13, 4096, 8384513, 0, 0};
      DECODE_FORMAT_T1: return '{DECODE_DSA_SHIFTED, 10, 1 << 10, 0, 8380417, 0, 0};
      DECODE_FORMAT_GAMMA17: return '{DECODE_DSA_OFFSET, 18, 1 << 18, 131072, 122881, 5, 0};
      DECODE_FORMAT_GAMMA19: return '{DECODE_DSA_OFFSET, 20, 1 << 20, 524288, 516097, 5, 0};
      DECODE_FORMAT_BALL39: return '{DECODE_DSA_BALL, 8, 1 << 8, 2, 8380419, 0, 39};
      DECODE_FORMAT_BALL49: return '{DECODE_DSA_BALL, 8, 1 << 8, 2, 8380419, 0, 49};
      DECODE_FORMAT_BALL60: return '{DECODE_DSA_BALL, 8, 1 << 8, 2, 8380419, 0, 60};
      default: return '0;
    endcase
  endfunction

  function automatic encoding_t encoding(encode_format_e format);
    case (5'(format))
      ENCODE_FORMAT_PLAIN12: return '{ENCODE_KEM_PLAIN, 12, 1 << 12, 0, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_COMPRESS1: return '{ENCODE_KEM_COMPRESS, 1, 1 << 1, 1024, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_COMPRESS4: return '{ENCODE_KEM_COMPRESS, 4, 1 << 4, 128, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_COMPRESS5: return '{ENCODE_KEM_COMPRESS, 5, 1 << 5, 64, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_COMPRESS10: return '{ENCODE_KEM_COMPRESS, 10, 1 << 10, 2, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_COMPRESS11: return '{ENCODE_KEM_COMPRESS, 11, 1 << 11, 1, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_ETA2: return '{ENCODE_DSA_OFFSET, 3, 1 << 3, 0, 0, 24'h000003, 24'h7FE004, 24'h000000, 24'h000000, '{MULTIPLIER_SIXTEENTH, 226492424, 0}};
      ENCODE_FORMAT_ETA4: return '{ENCODE_DSA_OFFSET, 4, 1 << 4, 0, 0, 24'h000005, 24'h7FE006, 24'h000000, 24'h000000, '{MULTIPLIER_SIXTEENTH, 192937992, 0}};
      ENCODE_FORMAT_GAMMA17: return '{ENCODE_DSA_OFFSET, 18, 1 << 18, 0, 0, 24'h020001, 24'h81E002, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_GAMMA19: return '{ENCODE_DSA_OFFSET, 20, 1 << 20, 0, 0, 24'h080001, 24'h87E002, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_T0: return '{ENCODE_DSA_OFFSET, 13, 1 << 13, 0, 0, 24'hFFF001, 24'hFFF001, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_T1: return '{ENCODE_DSA_POWER2, 10, 1 << 10, 0, 0, 24'hFFF001, 24'hFFF001, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_NORM_ETA2: return '{ENCODE_DSA_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h7FE001, 24'hFFFFFE, 24'h000003, '{MULTIPLIER_ONE, 88, 268435384}};
      ENCODE_FORMAT_NORM_ETA4: return '{ENCODE_DSA_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h7FE001, 24'hFFFFFC, 24'h000005, '{MULTIPLIER_ONE, 152, 268435320}};
      ENCODE_FORMAT_NORM_Z44: return '{ENCODE_DSA_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h7FE001, 24'hFE004F, 24'h01FFB2, '{MULTIPLIER_ONE, 4195897, 264239575}};
      ENCODE_FORMAT_NORM_Z65: return '{ENCODE_DSA_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h7FE001, 24'hF800C5, 24'h07FF3C, '{MULTIPLIER_ONE, 16787328, 251648144}};
      ENCODE_FORMAT_NORM_Z87: return '{ENCODE_DSA_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h7FE001, 24'hF80079, 24'h07FF88, '{MULTIPLIER_ONE, 16789762, 251645710}};
      ENCODE_FORMAT_NORM_GAMMA88: return '{ENCODE_DSA_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h7FE001, 24'hFE8C01, 24'h017400, '{MULTIPLIER_ONE, 3050395, 265385077}};
      ENCODE_FORMAT_LOW_NORM44: return '{ENCODE_DSA_LOW_NORM, 0, 1 << 0, 0, 0, 24'h000000, 24'h000000, 24'hFFFFB1, 24'h00004E, '{MULTIPLIER_FORTY_FOUR, 134329077, 134107773}};
      ENCODE_FORMAT_LOW_NORM65: return '{ENCODE_DSA_LOW_NORM, 0, 1 << 0, 0, 1, 24'h000000, 24'h000000, 24'hFFFF3B, 24'h0000C4, '{MULTIPLIER_SIXTEEN, 134318699, 134117254}};
      ENCODE_FORMAT_LOW_NORM87: return '{ENCODE_DSA_LOW_NORM, 0, 1 << 0, 0, 1, 24'h000000, 24'h000000, 24'hFFFF87, 24'h000078, '{MULTIPLIER_SIXTEEN, 134279749, 134156204}};
      ENCODE_FORMAT_HIGH88: return '{ENCODE_DSA_HIGH, 6, 1 << 6, 0, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_FORTY_FOUR, 134217736, 0}};
      ENCODE_FORMAT_USE_HINT88: return '{ENCODE_DSA_USE_HINT, 6, 1 << 6, 0, 0, 24'h000000, 24'h000000, 24'hFE8C00, 24'h017400, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_HINT_BASE88: return '{ENCODE_DSA_HINT_BASE, 0, 1 << 0, 0, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_HINT_MAKE88: return '{ENCODE_DSA_HINT_MAKE, 0, 1 << 0, 0, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_HIGH32: return '{ENCODE_DSA_HIGH, 4, 1 << 4, 0, 1, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_SIXTEEN, 134217736, 0}};
      ENCODE_FORMAT_USE_HINT32: return '{ENCODE_DSA_USE_HINT, 4, 1 << 4, 0, 1, 24'h000000, 24'h000000, 24'hFC0100, 24'h03FF00, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_HINT_BASE32: return '{ENCODE_DSA_HINT_BASE, 0, 1 << 0, 0, 1, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_HINT_MAKE32: return '{ENCODE_DSA_HINT_MAKE, 0, 1 << 0, 0, 1, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      ENCODE_FORMAT_WORDS16: return '{ENCODE_KEM_WORDS, 16, 1 << 16, 0, 0, 24'h000000, 24'h000000, 24'h000000, 24'h000000, '{MULTIPLIER_ONE, 0, 0}};
      default: return '0;
    endcase
  endfunction

  // Bit n is set if a format has fields of n bits.
  localparam logic [24:0] KemDecodeWidths = 25'h1C72;  // [1, 4, 5, 6, 10, 11, 12]
  localparam logic [24:0] DsaDecodeWidths = 25'h1142518;  // [3, 4, 8, 10, 13, 18, 20, 24]
  localparam logic [24:0] KemEncodeWidths = 25'h1C32;  // [1, 4, 5, 10, 11, 12]
  localparam logic [24:0] DsaEncodeWidths = 25'h142458;  // [3, 4, 6, 10, 13, 18, 20]
  localparam logic [24:0] SaberDecodeWidths = 25'h255A;  // [1, 3, 4, 6, 8, 10, 13]
  localparam logic [24:0] SaberEncodeWidths = 25'h245A;  // [1, 3, 4, 6, 10, 13]
  localparam int unsigned Gamma2[2] = '{95232, 261888};

  function automatic logic decodes_dsa(decode_kind_e kind);
    return (kind >> 3) != '0;  // from DECODE_DSA_UNIFORM on
  endfunction

  function automatic logic encodes_dsa(encode_kind_e kind);
    return (kind >> 2) != '0;  // from ENCODE_DSA_OFFSET on
  endfunction

  function automatic logic decomposes(encode_kind_e kind);
    return (kind >> 3) != '0;  // from ENCODE_DSA_HIGH on
  endfunction

  function automatic logic is_bounded(decode_kind_e kind);
    return 1'b1 && kind == DECODE_DSA_BOUNDED;
  endfunction

  function automatic logic makes_hint(encode_kind_e kind);
    return 1'b1 && kind == ENCODE_DSA_HINT_MAKE;
  endfunction

  function automatic bit has_odd(logic [24:0] widths);
    return (widths & 25'hAAAAAA) != '0;
  endfunction

endpackage
/* verilator lint_on UNUSEDPARAM */
