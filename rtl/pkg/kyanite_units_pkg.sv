// The ports that every unit of one kind has, so that a profile can list any of them.
package kyanite_units_pkg;
  import kyanite_isa_pkg::*;

  // From a sampler to its sponge.
  typedef struct packed {
    logic        launch;       // hash the seed with this nonce; taken when launch_ready is set
    logic [15:0] nonce;
    logic [1:0]  nonce_bytes;
    logic [2:0]  blocks;       // to squeeze; 0 is open-ended
    logic        ready;        // for a word of output
    logic        releases;     // the output is no longer needed
    logic        flush;        // drop every launch
  } to_sponge_t;

  typedef struct packed {
    logic launch_ready;
    logic valid;  // a word of output
    logic dry;    // the stated blocks have been read
  } from_sponge_t;

  // From the store unit to a packer. The job's fields stay steady from start to stop.
  typedef struct packed {
    logic       start;
    logic       stop;
    logic       read_hints;  // give out the hints, and no polynomial
    encoding_t  format;
    logic [4:0] tile;
    logic [2:0] index;       // the polynomial's place in its vector
    logic       follows;     // the next job is waiting, and packs `next_tile` in the same format
    logic [4:0] next_tile;
  } pack_job_t;

  // A cycle's random bits for whichever masked packer has the job.
  typedef logic [125:0] pack_random_t;

  // ML-DSA's hints, on their way into a packer.
  typedef struct packed {
    logic [6:0] limit;  // omega
    logic       valid;
    logic [6:0] index;
    logic [7:0] value;
  } hint_byte_t;

  // The lanes' progress through a pass, for the unit that orders its steps.
  typedef struct packed {
    logic        between;        // this cycle ends a pass, or there is none
    logic        step;           // one is taken in this cycle, and not again in the next
    logic [7:0]  number;         // of the steps taken before it
    logic        dsa;
    logic        ascending;      // its rows must go from first to last
    logic        halved;         // or else, one half of them before the other
    logic        completing;     // or else, step 0 first
    logic        layered;        // the pass is a layer of a transform
    logic        inverse;
    kyanite_isa_pkg::factor_e factor;  // of a pointwise pass
    logic [7:0]  span_mask;      // the distance between a butterfly's rows, less one
    logic [11:0] first_twiddle;  // of the pass
    logic [11:0] twiddle;        // of this step, if the order is ascending
  } pass_t;

  // Which of the pass's steps is taken now, and the address of its twiddle.
  typedef struct packed {
    logic [7:0]  position;
    logic [11:0] twiddle;
  } order_t;

endpackage
