// What the lanes' controller tells their datapath for each step.
package kyanite_poly_pkg;
  import kyanite_pkg::*;

  // Cycles from a step's read to the first read that sees its result.
  localparam int unsigned Latency = 13;

  // The layers that a sampler has done of a transform that is `begun`.
  localparam int unsigned BegunLayers = 2;

  // Banks 0 and 1 are the work memory, and banks 2 and 3 the shared memory.
  typedef logic [1:0] bank_t;

  typedef enum logic [1:0] {
    W_TWIDDLE,
    W_WORD,
    W_EVEN,  // the even ML-KEM coefficient, in both halves
    W_ODD
  } w_source_e;

  // What a lane computes. kyanite_lane has the table.
  typedef struct packed {
    logic                    dsa;
    logic                    inverse;
    logic                    adds;  // e counts
    logic                    gathers;
    kyanite_isa_pkg::digit_e digit;
    kyanite_isa_pkg::half_e  spread;
  } mode_t;

  typedef struct packed {
    mode_t    mode;
    logic     has_u;
    logic     has_y;
    logic     public_u;
    bank_t    u_bank;
    bank_t    v_bank;
    bank_t    w_bank;     // also e's
    bank_t    y_bank;
    w_source_e w_source;
    logic     unshuffle;  // deal the two rows out as u, v, u, v, ...
    logic     swap_v;     // exchange its halves
    logic     transpose;  // v takes the low halves of the two rows, and u the high ones
    logic     times_x;    // the odd half's twiddle is one
  } operands_t;

  typedef struct packed {
    bank_req_t [3:0] write;
    logic            shuffle;  // interleave sums and differences over the two rows
    logic            swap;     // the sums, or the first row, go to the odd bank
    logic            retire;
  } results_t;

endpackage
