// A command and its outcome, as the registers of kyanite.rdl hold them.
package kyanite_command_pkg;
  import kyanite_isa_pkg::*;

  typedef struct packed {
    secret_sink_e    secret_to;
    seed_source_e    seed_from;
    logic            test;
    logic            from_slot;
    logic            more;
    message_format_e format;
    logic [1:0]      set;
    operation_e      op;
  } command_t;

  typedef struct packed {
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

  // A change to the loaded program, and its length before that change.
  typedef struct packed {
    logic         append;
    instruction_t instruction;
    pc_t          length;
  } loading_t;

endpackage
