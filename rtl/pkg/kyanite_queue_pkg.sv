// What the units that fetch ahead and run queued commands share with the registers.
package kyanite_queue_pkg;
  import kyanite_pkg::descriptor_t;
  import kyanite_isa_pkg::*;

  // One of the host's 16 buffers, or one of the 8 in either of two queued commands.
  typedef logic [4:0] place_t;

  function automatic place_t queued_place(logic bank, logic [2:0] buffer);
    return {1'b1, bank, buffer};
  endfunction

  // Commands are counted modulo 256, so that a full ring of 128 differs from an empty one.
  typedef logic [7:0] count_t;
  typedef logic [6:0] ring_index_t;

  // The eighth word of an entry in the command ring: SLOT, and COMMAND with the queue's own bits.
  typedef struct packed {
    logic [1:0] spare6;
    logic [1:0] key_set;
    logic [3:0] key_kind;
    logic       spare5;
    logic [6:0] rights;
    logic [4:0] spare4;
    logic [2:0] target;
    logic [4:0] spare3;
    logic [2:0] source;

    logic [3:0] version;
    logic [1:0] spare2;
    logic       interrupts;
    logic       waits;
    logic [1:0] secret_to;
    logic [1:0] seed_from;
    logic       spare1;
    logic       test;
    logic       from_slot;
    logic       more;
    logic [1:0] format_room;
    logic [1:0] format;
    logic [1:0] set_room;
    logic [1:0] set;
    logic       spare0;
    logic [6:0] op;
  } header_t;

  // What decides which inputs a command will ask for.
  typedef struct packed {
    logic [6:0] op;
    logic [1:0] set;
    logic [1:0] format;
    logic       more;
    logic       from_slot;
    logic       seed_in_memory;
  } outline_t;

  // One load of a program, and when it happens.
  typedef struct packed {
    logic [3:0] formats;      // a bit for each message format
    logic       unless_slot;  // from_slot takes it off the bus
    logic       repeats;      // for each fragment
    logic [2:0] buffer;
    offset_t    offset;
    logic [7:0] length;
  } step_t;

  typedef struct packed {
    logic        restart;  // pulses, a cycle before the registers' new values
    logic        doorbell;
    ring_index_t mask;
    count_t      tail;
  } queue_setup_t;

  typedef struct packed {
    logic aborted;
    logic ring_write;
    logic ring_read;
    logic malformed;
  } stops_t;

  typedef struct packed {
    logic    active;    // the core's commands are the queue's
    logic    notifies;  // a pulse
    logic    presents;  // COMMAND and SLOT take the header
    header_t header;
    count_t  completed;
    count_t  started;
    stops_t  stops;
  } queue_status_t;

  // A word of an entry, on its way to the buffer registers.
  typedef struct packed {
    logic        valid;
    logic        valid_high;  // the word's lower half is the upper half of the address
    place_t      place;
    descriptor_t descriptor;
  } queue_write_t;

endpackage
