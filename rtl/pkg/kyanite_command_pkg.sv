// What a front end gives the core, and what it gets back. Nothing here belongs to a bus.
package kyanite_command_pkg;
  import kyanite_isa_pkg::*;
  import kyanite_operations_pkg::operation_t;
  import kyanite_keys_pkg::rights_t, kyanite_keys_pkg::slot_index_t;

  typedef struct packed {
    operation_t      op;
    logic [1:0]      set;
    message_format_e format;
    logic            more;       // fragments of MESSAGE follow
    logic            test;       // a failed check raises the alert
    logic            from_slot;
    seed_source_e    seed_from;
    secret_sink_e    secret_to;
    slot_index_t     source;
    slot_index_t     target;
    rights_t         rights;     // of what goes into the target slot
    slot_kind_e      key_kind;   // and these two, where the operation leaves the choice
    logic [1:0]      key_set;
    buffer_set_t     readable;   // by a loaded program; the table gives these for the others
    buffer_set_t     writable;
  } command_t;

  typedef struct packed {
    logic        done;         // a pulse: the command has ended, and its outputs are in memory
    logic        valid;        // from then on: it ran to its end, and nothing went wrong
    errors_t     errors;       // each bit pulses when that goes wrong, which may be before done
    logic [31:0] cycles;
    logic [15:0] wipe_cycles;
  } completion_t;

  typedef struct packed {
    logic [19:0] port_timeout;
    logic        root_only;      // the sideload input gives no seeds
    logic        masks_off;      // only an evaluation build heeds these two
    logic        shuffling_off;
  } settings_t;

  // A change to the loaded program, and its length before that change.
  typedef struct packed {
    logic         append;
    instruction_t instruction;
    pc_t          length;
  } loading_t;

endpackage
