// The entries in which the guard holds a run's outputs. A transfer is two entries of addresses, and
// then one for each beat. Its bytes start at the bottom of a word, wherever its buffer lies.
package kyanite_guard_pkg;
  import kyanite_pkg::*;

  localparam int unsigned HoldEntries = 4096;

  //           word                       tag
  // opening   the first byte's address   the layout
  // closing   {last beat, buffer[1:0]}   buffer[3:2]
  // data      the bytes                  the last byte's lane
  typedef struct packed {
    logic [1:0]  tag;
    logic [31:0] word;
  } entry_t;

  typedef enum logic [1:0] {PLACE_OPENING, PLACE_CLOSING, PLACE_DATA, PLACE_SPILL} place_e;

  // In the RAM. The parity is odd, so that a word of zeros is not an entry.
  typedef struct packed {
    logic   parity;
    entry_t entry;
  } stored_t;

  typedef logic [$clog2(HoldEntries)-1:0] hold_row_t;

  typedef struct packed {
    logic      write;
    hold_row_t write_row;
    logic      read;
    hold_row_t read_row;
  } hold_req_t;

  // The part of a command that is under way.
  typedef enum logic [2:0] {
    PHASE_FIRST,       // the first run fills the hold
    PHASE_FIRST_OVER,  // and its last entries arrive
    PHASE_WIPE,        // the work forgets it
    PHASE_SECOND,      // the second run is compared with the hold
    PHASE_SECOND_OVER,
    PHASE_RELEASE,
    PHASE_DONE
  } phase_e;

endpackage
