// The window holds the buffers in a build without DMA. These are its two sides: a bus, and the engine.
package kyanite_window_pkg;

  // One access to a 32-bit word. valid is a pulse, and there is no other until the reply is taken.
  typedef struct packed {
    logic        valid;
    logic        write;
    logic        malformed;  // by the bus's own rules, so it gets an error and has no effect
    logic [15:2] address;
    logic [3:0]  strobe;
    logic [31:0] data;
  } access_t;

  // It comes from registers, stays until it is taken, and is all zeros at other times.
  typedef struct packed {
    logic        valid;
    logic        error;
    logic [31:0] data;
  } reply_t;

  typedef struct packed {
    logic claims;    // these three are pulses from CONTROL
    logic releases;
    logic drained;
    logic starts;    // a command
    logic streams;   // its output is public, and may be longer than the RAM
    logic hungry;
    logic succeeds;
    logic fails;     // or there is an abort or a zeroize, with or without a command
  } window_events_t;

  typedef struct packed {
    logic claimed;   // these three are bits of STATUS
    logic readable;
    logic full;
    logic wiping;
    logic in_use;    // by a command
    logic refused;   // a pulse: the host wrote to the input RAM while the core might read it
  } window_status_t;

endpackage
