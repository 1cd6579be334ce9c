// A command and its outcome, as the registers of kyanite.rdl hold them.
package kyanite_command_pkg;

  typedef enum logic [1:0] {
    FORMAT_PURE,
    FORMAT_PREHASH,
    FORMAT_INTERNAL,
    FORMAT_MU
  } format_e;

  typedef struct packed {
    logic       more;
    format_e    format;
    logic [1:0] set;
    logic [4:0] op;
  } command_t;

  typedef struct packed {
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

endpackage
