// Generated from src/kyanite/_spec by `make generate`. Do not edit.
// What each operation of the `mid` profile may do, and where it starts.
package kyanite_operations_pkg;
  import kyanite_isa_pkg::*;

  typedef logic [6:0] operation_t;

  // What the build tells of itself.
  localparam int unsigned CapsKem = 1;
  localparam int unsigned CapsDsa = 1;
  localparam int unsigned CapsHash = 1;
  localparam int unsigned CapsPoly = 0;
  localparam int unsigned CapsPrograms = 1;
  localparam int unsigned CapsMasked = 0;
  localparam int unsigned CapsSaber = 0;
  localparam int unsigned CapsEvaluation = 0;
  localparam int unsigned CapsKeySlots = 8;
  localparam int unsigned CapsLanes = 4;
  localparam int unsigned CapsSponges = 1;
  localparam int unsigned CapsBusBytes = 8;
  localparam int unsigned Machine = 1;
  // What an attempt at signing adds to κ.
  function automatic logic [15:0] attempt_step(logic [1:0] set);
    return set == 2'd0 ? 16'd4 : set == 2'd1 ? 16'd5 : set == 2'd2 ? 16'd7 : 16'd0;
  endfunction
  localparam logic [127:0] OperationsInRom = 128'hFE003FFFE;
  localparam logic [127:0] OperationsLoaded = 128'h40000;

  typedef logic [15:0] kind_set_t;

  // All zero allows nothing.
  typedef struct packed {
    logic        loaded;            // it runs the loaded program
    buffer_set_t readable;          // in the host's memory
    buffer_set_t writable;
    kind_set_t   source_kinds;      // what from_slot lets the source slot hold
    logic        source_is_key;     // that stands for PRIVATE_KEY, which key_maker expands first
    operation_t  key_maker;
    logic        needs_no_right;
    logic        seed_not_from_memory;
    logic        seed_from_entropy;
    logic        seed_from_sideload;
    logic        exports_nothing;   // no secret goes to memory
    logic        only_to_slot;
    logic        to_sideload;
    slot_kind_e  target_kind;       // what OUTPUT becomes in a slot
    kind_set_t   chosen_kinds;      // or what the command may choose for it
    logic        descends;          // at most one of these three says where its rights come from
    logic        restored;
    logic        fixed;
    logic        wraps;             // PRIVATE_KEY is the target slot's key
    logic        erases;
    logic        restricts;
    logic        streams;           // an output may have any length, so no guard can hold it
    logic        keeps_mu;          // a second run can do without the message
  } rules_t;

  function automatic rules_t rules_of(operation_t op);
    rules_t rules;
    rules = '0;
    case (op)
      7'd12: begin  // hash
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.streams = 1'b1;
        rules.readable = 'h20;
        rules.writable = 'h10;
      end
      7'd15: begin  // hash_check
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h28;
        rules.writable = 'h00;
      end
      7'd14: begin  // derive
        rules.seed_from_entropy = 1'b1;
        rules.to_sideload = 1'b1;
        rules.readable = 'h24;
        rules.writable = 'h10;
        rules.source_kinds = 'h08;
        rules.target_kind = SLOT_KIND_SECRET;
      end
      7'd16: begin  // slot_erase
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.erases = 1'b1;
        rules.readable = 'h00;
        rules.writable = 'h00;
      end
      7'd17: begin  // slot_restrict
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.restricts = 1'b1;
        rules.readable = 'h00;
        rules.writable = 'h00;
      end
      7'd1: begin  // kem_keygen
        rules.needs_no_right = 1'b1;
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h04;
        rules.writable = 'h03;
        rules.source_kinds = 'h02;
      end
      7'd2: begin  // kem_encaps
        rules.seed_from_entropy = 1'b1;
        rules.to_sideload = 1'b1;
        rules.readable = 'h05;
        rules.writable = 'h18;
        rules.target_kind = SLOT_KIND_SECRET;
      end
      7'd3: begin  // kem_decaps
        rules.source_is_key = 1'b1;
        rules.seed_from_entropy = 1'b1;
        rules.to_sideload = 1'b1;
        rules.readable = 'h0A;
        rules.writable = 'h10;
        rules.source_kinds = 'h02;
        rules.key_maker = 1;
        rules.target_kind = SLOT_KIND_SECRET;
      end
      7'd4: begin  // kem_check_ek
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h01;
        rules.writable = 'h00;
      end
      7'd5: begin  // kem_check_dk
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h02;
        rules.writable = 'h00;
      end
      7'd6: begin  // kem_pairwise
        rules.source_is_key = 1'b1;
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h06;
        rules.writable = 'h00;
        rules.source_kinds = 'h02;
        rules.key_maker = 1;
      end
      7'd7: begin  // kem_store
        rules.seed_from_entropy = 1'b1;
        rules.seed_from_sideload = 1'b1;
        rules.only_to_slot = 1'b1;
        rules.readable = 'h04;
        rules.writable = 'h00;
        rules.target_kind = SLOT_KIND_KEM_SEED;
      end
      7'd8: begin  // dsa_keygen
        rules.needs_no_right = 1'b1;
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h04;
        rules.writable = 'h03;
        rules.source_kinds = 'h04;
      end
      7'd9: begin  // dsa_sign
        rules.source_is_key = 1'b1;
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.keeps_mu = 1'b1;
        rules.readable = 'h66;
        rules.writable = 'h08;
        rules.source_kinds = 'h04;
        rules.key_maker = 8;
      end
      7'd10: begin  // dsa_verify
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.keeps_mu = 1'b1;
        rules.readable = 'h69;
        rules.writable = 'h00;
      end
      7'd11: begin  // dsa_check_sk
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h02;
        rules.writable = 'h01;
      end
      7'd13: begin  // dsa_store
        rules.seed_from_entropy = 1'b1;
        rules.seed_from_sideload = 1'b1;
        rules.only_to_slot = 1'b1;
        rules.readable = 'h04;
        rules.writable = 'h00;
        rules.target_kind = SLOT_KIND_DSA_SEED;
      end
      7'd18: begin  // run_program
        rules.loaded = 1'b1;
        rules.seed_from_entropy = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.readable = 'h04;
        rules.writable = 'h00;
      end
      7'd29: begin  // secret_store
        rules.seed_from_entropy = 1'b1;
        rules.only_to_slot = 1'b1;
        rules.readable = 'h04;
        rules.writable = 'h00;
        rules.target_kind = SLOT_KIND_SECRET;
      end
      7'd30: begin  // root_store
        rules.seed_not_from_memory = 1'b1;
        rules.seed_from_sideload = 1'b1;
        rules.only_to_slot = 1'b1;
        rules.fixed = 1'b1;
        rules.readable = 'h00;
        rules.writable = 'h00;
        rules.target_kind = SLOT_KIND_ROOT;
      end
      7'd31: begin  // kmac
        rules.readable = 'h2C;
        rules.writable = 'h10;
        rules.source_kinds = 'h08;
      end
      7'd32: begin  // kdf
        rules.seed_not_from_memory = 1'b1;
        rules.only_to_slot = 1'b1;
        rules.descends = 1'b1;
        rules.readable = 'h20;
        rules.writable = 'h00;
        rules.source_kinds = 'h28;
        rules.chosen_kinds = 'h1E;
      end
      7'd33: begin  // wrap
        rules.seed_not_from_memory = 1'b1;
        rules.exports_nothing = 1'b1;
        rules.wraps = 1'b1;
        rules.readable = 'h20;
        rules.writable = 'h08;
        rules.source_kinds = 'h10;
      end
      7'd34: begin  // unwrap
        rules.seed_not_from_memory = 1'b1;
        rules.only_to_slot = 1'b1;
        rules.restored = 1'b1;
        rules.readable = 'h28;
        rules.writable = 'h00;
        rules.source_kinds = 'h10;
        rules.chosen_kinds = 'h1E;
      end
      7'd35: begin  // kmac_any_key
        rules.exports_nothing = 1'b1;
        rules.readable = 'h2C;
        rules.writable = 'h10;
      end
      default: ;
    endcase
    return rules;
  endfunction

  // Address 0 refuses the command, and is where the loaded program starts.
  function automatic pc_t entry_point(operation_t op, logic [1:0] set);
    case ({op, set})
      {7'd12, 2'd0}: return 1;
      {7'd12, 2'd1}: return 6;
      {7'd12, 2'd2}: return 11;
      {7'd12, 2'd3}: return 16;
      {7'd15, 2'd0}: return 21;
      {7'd14, 2'd0}: return 28;
      {7'd16, 2'd0}: return 34;
      {7'd17, 2'd0}: return 35;
      {7'd1, 2'd0}: return 36;
      {7'd1, 2'd1}: return 82;
      {7'd1, 2'd2}: return 151;
      {7'd2, 2'd0}: return 239;
      {7'd2, 2'd1}: return 290;
      {7'd2, 2'd2}: return 351;
      {7'd3, 2'd0}: return 441;
      {7'd3, 2'd1}: return 523;
      {7'd3, 2'd2}: return 627;
      {7'd4, 2'd0}: return 769;
      {7'd4, 2'd1}: return 775;
      {7'd4, 2'd2}: return 783;
      {7'd5, 2'd0}: return 792;
      {7'd5, 2'd1}: return 797;
      {7'd5, 2'd2}: return 802;
      {7'd6, 2'd0}: return 807;
      {7'd6, 2'd1}: return 883;
      {7'd6, 2'd2}: return 979;
      {7'd7, 2'd0}: return 1110;
      {7'd7, 2'd1}: return 1115;
      {7'd7, 2'd2}: return 1120;
      {7'd8, 2'd0}: return 1125;
      {7'd8, 2'd1}: return 1206;
      {7'd8, 2'd2}: return 1329;
      {7'd9, 2'd0}: return 1501;
      {7'd9, 2'd1}: return 1706;
      {7'd9, 2'd2}: return 1969;
      {7'd10, 2'd0}: return 2336;
      {7'd10, 2'd1}: return 2435;
      {7'd10, 2'd2}: return 2580;
      {7'd11, 2'd0}: return 2791;
      {7'd11, 2'd1}: return 2862;
      {7'd11, 2'd2}: return 2993;
      {7'd13, 2'd0}: return 3142;
      {7'd13, 2'd1}: return 3147;
      {7'd13, 2'd2}: return 3152;
      {7'd29, 2'd0}: return 3157;
      {7'd30, 2'd0}: return 3162;
      {7'd31, 2'd0}: return 3167;
      {7'd31, 2'd1}: return 3183;
      {7'd32, 2'd0}: return 3198;
      {7'd33, 2'd0}: return 3224;
      {7'd34, 2'd0}: return 3260;
      {7'd35, 2'd0}: return 3292;
      {7'd35, 2'd1}: return 3307;
      default: return 0;
    endcase
  endfunction

endpackage
