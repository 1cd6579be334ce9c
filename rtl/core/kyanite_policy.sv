// Decides from an operation's row and the slots' rights whether a command may run, where its buffers
// are routed, and what it leaves in the target slot. It names no operation. It is combinational, and
// sees the slots' states but never their contents.
module kyanite_policy
  import kyanite_isa_pkg::*;
  import kyanite_operations_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
(
  input  command_t    command_i,
  input  slot_state_t source_i,
  input  slot_state_t target_i,
  input  logic        sideload_full_i,
  input  logic        root_only_i,     // the sideload input gives no seeds
  input  logic        expanded_i,      // the source slot's private key is in the stash
  output logic        allowed_o,
  output logic        loaded_o,        // the program is the loaded one
  output logic        expanding_o,     // key generation must run first, to put that key there
  output pc_t         entry_o,         // of the program to run now
  output logic        wipes_all_o,     // the program's own count of the rows to wipe will not do
  output routes_t     routes_o,
  output logic        updates_o,       // a good end gives the target slot a new state
  output slot_state_t update_o
);

  rules_t rules;
  secret_sink_e sink;
  slot_state_t born;
  logic from_slot, seed_in_slot, may_export, may_sideload, rights_ok;

  assign rules        = rules_of(command_i.op);
  assign from_slot    = command_i.from_slot;
  assign sink         = rules.only_to_slot ? SECRET_SINK_SLOT : command_i.secret_to;
  assign seed_in_slot = from_slot && !rules.source_is_key;
  assign may_export   = !from_slot || source_i.rights.may_export;
  assign may_sideload = !from_slot || source_i.rights.may_sideload;

  kyanite_birth u_birth (
    .command_i,
    .rules_i  (rules),
    .source_i,
    .born_o   (born),
    .allowed_o(rights_ok)
  );

  logic source_ok, seed_ok, sink_ok, target_ok, may_be_wrapped;

  // The host may know any wrapping key that is not rooted.
  assign may_be_wrapped = target_i.rights.may_backup || (target_i.rights.may_wrap && source_i.rights.rooted);

  always_comb begin
    source_ok = rules.source_kinds[source_i.kind]
        && (!has_set(source_i.kind) || source_i.set == command_i.set)
        && (rules.needs_no_right || source_i.rights.may_use);

    case (command_i.seed_from)
      SEED_SOURCE_MEMORY:   seed_ok = !rules.seed_not_from_memory || seed_in_slot;
      SEED_SOURCE_ENTROPY:  seed_ok = rules.seed_from_entropy && !seed_in_slot;
      SEED_SOURCE_SIDELOAD: seed_ok = rules.seed_from_sideload && !seed_in_slot && (rules.fixed || !root_only_i);
      default:              seed_ok = 1'b0;
    endcase

    case (sink)
      SECRET_SINK_MEMORY:   sink_ok = rules.exports_nothing || may_export;
      SECRET_SINK_SLOT:     sink_ok = rights_ok && target_i.kind == SLOT_KIND_EMPTY;
      SECRET_SINK_SIDELOAD: sink_ok = rules.to_sideload && may_sideload && !sideload_full_i;
      default:              sink_ok = 1'b0;
    endcase

    target_ok = !(rules.erases && target_i.rights.locked)
        && !(rules.restricts && target_i.kind == SLOT_KIND_EMPTY)
        && !(rules.wraps && !may_be_wrapped);
  end

  // A guard's second run cannot read fragments again.
  logic message_ok;
  assign message_ok = !(HasGuard && command_i.more) || rules.streams || rules.keeps_mu;

  // An operation that this build lacks is allowed only with no route, and the ROM then refuses it.
  assign allowed_o   = (!from_slot || source_ok) && seed_ok && sink_ok && target_ok && message_ok;
  assign loaded_o    = rules.loaded;
  assign expanding_o = from_slot && rules.source_is_key && !expanded_i;
  assign entry_o     = expanding_o ? entry_point(rules.key_maker, command_i.set)
                                   : entry_point(command_i.op, command_i.set);
  // That count leaves out a slot's expanded key and the slots themselves, and a loaded program's is
  // not trusted.
  assign wipes_all_o = from_slot || rules.erases || rules.loaded;

  always_comb begin
    routes_o.readable         = rules.loaded ? command_i.readable : rules.readable;
    routes_o.writable         = rules.loaded ? command_i.writable : rules.writable;
    routes_o.drops_public_key = expanding_o;
    routes_o.key              = rules.wraps ? SPACE_TARGET : from_slot ? SPACE_KEY : SPACE_HOST;
    routes_o.message          = SPACE_HOST;
    routes_o.attributes       = attributes_of(rules.wraps ? target_i : born);
    case (command_i.seed_from)
      SEED_SOURCE_ENTROPY:  routes_o.seed = SPACE_ENTROPY;
      SEED_SOURCE_SIDELOAD: routes_o.seed = SPACE_SIDELOAD;
      default:              routes_o.seed = SPACE_HOST;
    endcase
    if (expanding_o || seed_in_slot) routes_o.seed = SPACE_SLOT;
    case (sink)
      SECRET_SINK_SLOT:     routes_o.secret = SPACE_SLOT;
      SECRET_SINK_SIDELOAD: routes_o.secret = SPACE_SIDELOAD;
      default:              routes_o.secret = SPACE_HOST;
    endcase
  end

  assign updates_o = sink == SECRET_SINK_SLOT || rules.erases || rules.restricts;

  always_comb begin
    update_o = born;
    if (rules.erases) update_o = '0;
    if (rules.restricts) begin
      update_o               = target_i;
      update_o.rights        = target_i.rights & command_i.rights;
      update_o.rights.locked = target_i.rights.locked || command_i.rights.locked;
      update_o.rights.rooted = target_i.rights.rooted;
    end
  end

  logic unused;
  assign unused = ^{command_i, source_i};

endmodule
