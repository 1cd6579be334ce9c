// Holds the policy's decision for as long as a command runs well. Without a grant every route is
// closed, and no slot changes.
//
// A slot holds a seed. To use it, the sequencer first runs key generation with the private key
// routed into the stash, and then the command's own program, which reads it from there. The target
// slot becomes valid only when the last program has ended well.
module kyanite_grant
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        zeroize_i,
  input  logic        clear_i,

  input  logic        start_i,
  input  command_t    command_i,
  input  slot_state_t source_i,
  input  slot_state_t target_i,
  input  logic        sideload_full_i,
  input  logic        root_only_i,
  input  logic        alert_i,

  input  logic        program_end_i,
  input  logic        again_i,      // start the command's programs once more
  input  logic        error_i,
  input  logic        done_i,

  output logic        granted_o,    // the command is allowed, and nothing has gone wrong since
  output logic        denied_o,
  output routes_t     routes_o,
  output logic        loaded_o,
  output pc_t         entry_o,
  output logic        expanding_o,  // another program follows this one
  output logic        resume_o,     // and starts now
  output logic        wipes_all_o,
  output logic        updating_o,
  output slot_state_t update_o
);

  slot_state_t update;
  routes_t routes;
  logic allowed, updates, expanded_q, takes_back;

  kyanite_policy u_policy (
    .command_i,
    .source_i,
    .target_i,
    .sideload_full_i,
    .root_only_i,
    .expanded_i(expanded_q),
    .allowed_o (allowed),
    .loaded_o,
    .expanding_o,
    .entry_o,
    .wipes_all_o,
    .routes_o  (routes),
    .updates_o (updates),
    .update_o  (update)
  );

  // A write's late error comes after the program's end, and takes the new secret back.
  assign takes_back = granted_o && error_i && routes_o.secret == SPACE_SLOT;

  always_ff @(posedge clk_i) begin
    denied_o <= start_i && !allowed && !alert_i;
    if (start_i) granted_o <= allowed && !alert_i;
    if (error_i || done_i || zeroize_i || !rst_ni) granted_o <= 1'b0;
    routes_o <= granted_o ? routes : '0;

    resume_o <= granted_o && ((program_end_i && expanding_o) || again_i);
    if (program_end_i) expanded_q <= 1'b1;
    if (clear_i || again_i) expanded_q <= 1'b0;

    updating_o <= (granted_o && program_end_i && !expanding_o && updates) || takes_back;
    update_o   <= takes_back ? '0 : update;

    if (zeroize_i) updating_o <= 1'b0;
    if (!rst_ni) {denied_o, resume_o, updating_o} <= '0;
  end

endmodule
