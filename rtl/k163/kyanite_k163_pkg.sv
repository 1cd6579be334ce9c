// The field, and the steps into which the sequencer splits an instruction.
package kyanite_k163_pkg;
  import kyanite_k163_isa_pkg::*;

  // GF(2^163) is GF(2)[z] modulo z^Degree + Tail.
  localparam int unsigned Degree = 163;
  localparam int unsigned TailDegree = 7;
  localparam logic [TailDegree:0] Tail = 1 << 7 | 1 << 6 | 1 << 3 | 1;

  localparam int unsigned HalfBits = WordBits / 2;
  localparam int unsigned TopWord = Words - 1;
  localparam int unsigned TopWordBits = Degree - TopWord * WordBits;

  typedef logic [HalfBits-1:0] half_t;
  typedef logic [WordBits-1:0] word_t;
  typedef logic [$clog2(Words)-1:0] index_t;

  typedef struct packed {
    logic [RegisterBits-1:0] number;
    index_t                  index;
  } address_t;

  // Karatsuba's three products: of the low halves, of the sums of the halves, of the high halves.
  typedef enum logic [1:0] {
    PhaseLow,
    PhaseMiddle,
    PhaseHigh
  } phase_e;

  // How the first operand is made from the words read, a and b.
  typedef enum logic [2:0] {
    MixCopy,
    MixXor,
    MixAnd,
    MixSelect,
    MixShift,
    MixSpreadLow,
    MixSpreadHigh
  } mix_e;

  // One cycle of work for the datapath.
  typedef struct packed {
    address_t a;
    address_t b;
    address_t destination;
    logic     constant;    // b addresses the constants
    mix_e     mix;
    logic     use_b;       // b is the second operand, which is otherwise zero
    logic     add;         // the carry and the sign matter
    logic     multiply;
    logic     new_column;  // the first step of a Comba column
    phase_e   phase;
    logic     reduce;      // the step completes a word of an unreduced field element
    logic     write;
    logic     first;
    logic     last;
    logic     load_low;    // the host's limb replaces this half of a
    logic     load_high;
  } step_t;

endpackage
