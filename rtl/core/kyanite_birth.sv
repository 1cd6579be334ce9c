// The kind and the rights of a key that a command puts into a slot, and whether it may have them.
// It is combinational. docs/integrate/hsm.md gives the reason for each rule.
module kyanite_birth
  import kyanite_isa_pkg::*;
  import kyanite_operations_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
(
  input  command_t    command_i,
  input  rules_t      rules_i,
  input  slot_state_t source_i,
  output slot_state_t born_o,
  output logic        allowed_o
);

  // They bound those of its descendants. Without may_backup, the host can learn none of these.
  localparam rights_t RootRights = '{rooted: 1'b1, may_use: 1'b1, may_export: 1'b1, may_sideload: 1'b1, default: 1'b0};

  rights_t asked, most, refused;
  logic chooses, kind_ok;

  assign asked   = command_i.rights;
  assign chooses = rules_i.chosen_kinds != '0;
  assign kind_ok = chooses ? rules_i.chosen_kinds[command_i.key_kind] : rules_i.target_kind != SLOT_KIND_EMPTY;

  always_comb begin
    most = '1;
    if (command_i.from_slot && !rules_i.restored) begin
      most.may_export   = source_i.rights.may_export;
      most.may_sideload = source_i.rights.may_sideload;
      most.may_backup   = source_i.rights.may_backup;
    end
    if (command_i.seed_from == SEED_SOURCE_SIDELOAD) {most.may_wrap, most.may_backup} = '0;
    most.rooted = (rules_i.descends || rules_i.restored) && source_i.rights.rooted;

    // A KDF's key with fewer rights would be another key. Elsewhere these two are only narrowed.
    refused = asked & ~most;
    if (!rules_i.descends) {refused.may_export, refused.may_sideload} = '0;

    born_o.kind   = chooses ? command_i.key_kind : rules_i.target_kind;
    born_o.set    = !has_set(born_o.kind) ? '0 : chooses ? command_i.key_set : command_i.set;
    born_o.rights = rules_i.fixed ? RootRights : asked & most;
    if (rules_i.descends) born_o.rights.rooted = most.rooted;
  end

  assign allowed_o = kind_ok && (rules_i.fixed || refused == '0);

  logic unused;
  assign unused = ^{command_i, rules_i, source_i};

endmodule
