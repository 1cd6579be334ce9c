// Decides whether a command may run, where its buffers are routed, and what it leaves in the target
// slot. It is combinational, and sees the slots' states but never their contents.
module kyanite_key_policy
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
(
  input  command_t    command_i,
  input  rights_t     rights_i,
  input  slot_state_t source_i,
  input  slot_state_t target_i,
  input  logic        sideload_full_i,
  input  logic        expanded_i,      // the source slot's private key is in the stash
  output logic        allowed_o,
  output logic        expanding_o,     // key generation must run first, to put it there
  output operation_e  operation_o,     // the program to run now
  output routes_t     routes_o,
  output logic        updates_o,       // a good end gives the target slot a new state
  output slot_state_t update_o
);

  operation_e op;
  secret_sink_e sink;
  logic dsa, generates, needs_key, derives, stores, gives_secret, reads_slot;

  assign op           = command_i.op;
  assign dsa          = op inside {OPERATION_DSA_KEYGEN, OPERATION_DSA_SIGN, OPERATION_DSA_STORE};
  assign generates    = op inside {OPERATION_KEM_KEYGEN, OPERATION_DSA_KEYGEN};
  assign needs_key    = op inside {OPERATION_KEM_DECAPS, OPERATION_KEM_PAIRWISE, OPERATION_DSA_SIGN};
  assign stores       = op inside {OPERATION_KEM_STORE, OPERATION_DSA_STORE};
  assign derives      = op == OPERATION_DERIVE;
  assign gives_secret = op inside {OPERATION_KEM_ENCAPS, OPERATION_KEM_DECAPS} || derives;
  assign sink         = stores ? SECRET_SINK_SLOT : command_i.secret_to;
  assign reads_slot   = command_i.from_slot && (generates || derives);

  slot_kind_e seed_kind;
  logic may_export, may_sideload, source_ok, seed_ok, sink_ok, target_ok;

  assign seed_kind    = dsa ? SLOT_KIND_DSA_SEED : SLOT_KIND_KEM_SEED;
  assign may_export   = !command_i.from_slot || source_i.rights.may_export;
  assign may_sideload = !command_i.from_slot || source_i.rights.may_sideload;

  always_comb begin
    // A seed serves one parameter set. Its public key needs no right.
    if (derives) source_ok = source_i.kind == SLOT_KIND_SECRET;
    else source_ok = (generates || needs_key) && source_i.kind == seed_kind && source_i.set == command_i.set;
    if (!generates && !source_i.rights.may_use) source_ok = 1'b0;

    case (command_i.seed_from)
      SEED_SOURCE_MEMORY:   seed_ok = 1'b1;
      SEED_SOURCE_ENTROPY:  seed_ok = !reads_slot;
      SEED_SOURCE_SIDELOAD: seed_ok = stores;
      default:              seed_ok = 1'b0;
    endcase

    case (sink)
      SECRET_SINK_MEMORY:   sink_ok = !gives_secret || may_export;
      SECRET_SINK_SLOT:     sink_ok = (gives_secret || stores) && target_i.kind == SLOT_KIND_EMPTY;
      SECRET_SINK_SIDELOAD: sink_ok = gives_secret && may_sideload && !sideload_full_i;
      default:              sink_ok = 1'b0;
    endcase

    case (op)
      OPERATION_SLOT_ERASE:    target_ok = !target_i.rights.locked;
      OPERATION_SLOT_RESTRICT: target_ok = target_i.kind != SLOT_KIND_EMPTY;
      default:                 target_ok = 1'b1;
    endcase
  end

  assign allowed_o   = (!command_i.from_slot || source_ok) && seed_ok && sink_ok && target_ok;
  assign expanding_o = command_i.from_slot && needs_key && !expanded_i;
  assign operation_o = !expanding_o ? op : dsa ? OPERATION_DSA_KEYGEN : OPERATION_KEM_KEYGEN;

  always_comb begin
    routes_o.drops_public_key = expanding_o;
    routes_o.key_inside       = command_i.from_slot;
    case (command_i.seed_from)
      SEED_SOURCE_ENTROPY:  routes_o.seed = SPACE_ENTROPY;
      SEED_SOURCE_SIDELOAD: routes_o.seed = SPACE_SIDELOAD;
      default:              routes_o.seed = SPACE_HOST;
    endcase
    if (expanding_o || reads_slot) routes_o.seed = SPACE_SLOT;
    case (sink)
      SECRET_SINK_SLOT:     routes_o.secret = SPACE_SLOT;
      SECRET_SINK_SIDELOAD: routes_o.secret = SPACE_SIDELOAD;
      default:              routes_o.secret = SPACE_HOST;
    endcase
  end

  assign updates_o = sink == SECRET_SINK_SLOT || op inside {OPERATION_SLOT_ERASE, OPERATION_SLOT_RESTRICT};

  always_comb begin
    update_o = '{
      rights: rights_i & rights_t'{may_sideload: may_sideload, may_export: may_export, default: 1'b1},
      set: stores ? command_i.set : '0,
      kind: stores ? seed_kind : SLOT_KIND_SECRET
    };
    if (op == OPERATION_SLOT_ERASE) update_o = '0;
    if (op == OPERATION_SLOT_RESTRICT) begin
      update_o               = target_i;
      update_o.rights        = target_i.rights & rights_i;
      update_o.rights.locked = target_i.rights.locked || rights_i.locked;
    end
  end

  logic unused;
  assign unused = ^{command_i, source_i};

endmodule
