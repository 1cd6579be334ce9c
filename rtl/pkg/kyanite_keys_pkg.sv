// Key slots, and the routes that take a command's buffers away from the bus.
package kyanite_keys_pkg;
  import kyanite_isa_pkg::*;

  localparam int unsigned Shares = kyanite_profile_pkg::ProfileShares;
  localparam bit HasCurve = kyanite_profile_pkg::Profile.curve != kyanite_pkg::CURVE_NONE;
  localparam bit HasGuard = kyanite_profile_pkg::Profile.guard != kyanite_pkg::GUARD_NONE;
  localparam int unsigned KeySlots = 8;
  localparam int unsigned SlotBytes = 64 * Shares;
  localparam int unsigned SecretBytes = 32 * Shares;

  // Shares take turns every 32 bytes. These give a beat's share, and its place among that share's.
  function automatic int unsigned share_of(int unsigned beat, int unsigned bytes);
    return beat / (32 / bytes) % Shares;
  endfunction

  function automatic int unsigned place_in_share(int unsigned beat, int unsigned bytes);
    return Shares == 1 ? beat : beat / (Shares * 32 / bytes) * (32 / bytes) + beat % (32 / bytes);
  endfunction

  typedef logic [$clog2(KeySlots)-1:0] slot_index_t;

  // Random bits for the slots of a masked build. While valid, they are new in every cycle.
  typedef struct packed {
    logic        valid;
    logic [31:0] bits;
  } slot_masks_t;

  typedef struct packed {
    logic rooted;  // no right, but a fact: it came from the root by the KDF alone
    logic may_backup;
    logic may_wrap;
    logic locked;
    logic may_sideload;
    logic may_export;
    logic may_use;
  } rights_t;

  typedef struct packed {
    rights_t    rights;
    logic [1:0] set;
    slot_kind_e kind;
  } slot_state_t;

  // A key's seed serves one parameter set.
  function automatic logic has_set(slot_kind_e kind);
    return kind inside {SLOT_KIND_KEM_SEED, SLOT_KIND_DSA_SEED};
  endfunction

  // What the KDF and the wrap bind to a key, in the bits of SLOT's upper half. A lock is the slot's.
  function automatic logic [15:0] attributes_of(slot_state_t state);
    rights_t rights;
    rights        = state.rights;
    rights.locked = 1'b0;
    return {2'b0, state.set, state.kind, 1'b0, rights};
  endfunction

  // Where a buffer's bytes really are.
  typedef enum logic [3:0] {
    SPACE_HOST,
    SPACE_STASH,
    SPACE_KEY,      // the stash from its top downwards, which a program in ROM reuses only once read
    SPACE_NOWHERE,
    SPACE_SLOT,
    SPACE_ENTROPY,
    SPACE_SIDELOAD,
    SPACE_DENIED,   // asking for it ends the command
    SPACE_TARGET,   // the target slot, where SPACE_SLOT reads the source
    SPACE_CURVE,    // the X25519 unit's operands and result
    SPACE_KEPT_SEED,  // these two are a guard's, for a command's second run
    SPACE_KEPT_MU
  } space_e;

  // Microcode names only buffers. The routes are set from the command, where it cannot reach them.
  typedef struct packed {
    buffer_set_t readable;  // in the host's memory
    buffer_set_t writable;
    logic        drops_public_key;
    space_e      key;
    space_e      seed;
    space_e      secret;
    space_e      message;
    logic [15:0] attributes;
  } routes_t;

  function automatic logic in_stash(space_e space);
    return space inside {SPACE_STASH, SPACE_KEY};
  endfunction

  /* verilator lint_off UNUSEDSIGNAL */  // the attributes route nothing
  function automatic space_e space_of(routes_t routes, buffer_e buffer, bit writing);
  /* verilator lint_on UNUSEDSIGNAL */
    space_e space;
    case (buffer)
      BUFFER_STASH:       space = SPACE_STASH;
      BUFFER_CURVE:       space = HasCurve ? SPACE_CURVE : SPACE_DENIED;
      BUFFER_MASK_SEED:   space = Shares > 1 && !writing ? SPACE_ENTROPY : SPACE_DENIED;
      BUFFER_PRIVATE_KEY: space = routes.key;
      BUFFER_PUBLIC_KEY:  space = writing && routes.drops_public_key ? SPACE_NOWHERE : SPACE_HOST;
      BUFFER_SEED:        space = writing ? SPACE_HOST : routes.seed;
      BUFFER_OUTPUT:      space = writing ? routes.secret : SPACE_HOST;
      BUFFER_MESSAGE:     space = !HasGuard ? SPACE_HOST : writing ? SPACE_KEPT_MU : routes.message;
      default:            space = HostBuffers[buffer] ? SPACE_HOST : SPACE_DENIED;
    endcase
    if (space == SPACE_HOST && !(writing ? routes.writable[buffer] : routes.readable[buffer])) begin
      space = SPACE_DENIED;
    end
    return space;
  endfunction

  // One beat's access to a space inside the core. A read's data follows a cycle later.
  typedef struct packed {
    logic                          valid;
    space_e                        space;
    logic [$clog2(StashBytes)-3:0] beat;
  } inner_req_t;

endpackage
