// What passes between the two halves of the core. The *control* holds all that outlasts a program:
// the life of the command, its rights and the keys. The *work* is the sequencer and the datapath.
package kyanite_work_pkg;
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;

  localparam int unsigned BeatBytes = kyanite_profile_pkg::Profile.bus_bytes;

  typedef logic [8*BeatBytes-1:0] beat_data_t;
  typedef logic [31:$clog2(BeatBytes)] beat_address_t;

  // The core's inputs, by much the same names.
  typedef struct packed {
    logic        start;
    logic        aborts;
    logic        erases;
    logic        zeroize;
    logic        memory_idle;
    logic        read_error;
    logic        write_error;
    logic        entropy_valid;
    logic [31:0] entropy_data;
    logic        sideload_in_valid;
    logic        sideload_out_ready;
  } events_t;

  // And its outputs.
  typedef struct packed {
    logic        busy;
    logic        alert;
    completion_t completion;
    slot_state_t source_state;
    logic        entropy_ready;
    logic        sideload_in_ready;
    logic        sideload_out_valid;
  } standing_t;

  // From the control to the work.
  typedef struct packed {
    logic            start;
    pc_t             entry;
    logic            loaded;
    logic            expanding;  // another program follows this one
    message_format_e format;
    logic            more;
    logic [15:0]     counter;    // its value at the start
    logic            clear;
    logic            sweep;
    bank_addr_t      sweep_addr;
    routes_t         routes;
  } orders_t;

  // And back.
  typedef struct packed {
    logic    ended;
    pc_t     wipe_rows;  // with `ended`, in units of 16
    errors_t errors;
    logic    retried;    // a new attempt begins
    logic    again;      // start the command's programs once more
  } report_t;

  // The work's use of the spaces that the control holds.
  typedef struct packed {
    inner_req_t read;
    logic       read_waits;
    inner_req_t write;
    beat_data_t data;
  } access_t;

  // One beat for the host's memory.
  typedef struct packed {
    logic                 valid;
    buffer_e              buffer;
    beat_address_t        beat;
    beat_address_t        last_beat;  // of its transfer
    beat_data_t           data;
    logic [BeatBytes-1:0] strobe;
  } write_t;

endpackage
