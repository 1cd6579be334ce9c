// Who may use the window's RAMs, and their wipe.
//
// Every wipe ends the host's claim, and the core reaches the RAMs only under a claim. So a command
// whose inputs a zeroize has erased fails, and never runs on zeros.
module kyanite_window_state
  import kyanite_window_pkg::*;
#(
  parameter int unsigned RowBits = 10
) (
  input  logic               clk_i,
  input  logic               rst_ni,
  input  window_events_t     events_i,
  input  logic               fills_i,    // a stream has written the last row, and has more
  input  logic               offers_i,   // the host writes to the input RAM
  input  logic               reading_i,  // the core reads it
  output window_status_t     status_o,
  output logic               running_o,
  output logic               writable_o,
  output logic               wipe_o,
  output logic [RowBits-1:0] wipe_row_o
);

  typedef enum logic [2:0] {
    WIPE,
    FREE,
    CLAIMED,  // the host writes the inputs
    RUN,
    FULL,     // the core waits while the host reads part of a stream
    DONE      // the host reads the outputs, and may write the next command's inputs
  } state_e;

  state_e state_d, state_q;
  logic in_command, refused_q;

  always_comb begin
    state_d = state_q;
    case (state_q)
      WIPE:          if (wipe_row_o == '1) state_d = FREE;
      FREE:          if (events_i.claims) state_d = CLAIMED;
      CLAIMED, DONE: if (events_i.starts) state_d = RUN;
      RUN:           if (events_i.succeeds) state_d = DONE;
                     else if (fills_i) state_d = FULL;
      FULL:          if (events_i.drained) state_d = RUN;
      default:       state_d = WIPE;
    endcase
    // Nothing is written during a wipe, so nothing needs to begin it again.
    if (!wipe_o && (events_i.fails || events_i.releases)) state_d = WIPE;
  end

  always_ff @(posedge clk_i) begin
    state_q    <= rst_ni ? state_d : WIPE;
    wipe_row_o <= rst_ni && wipe_o ? wipe_row_o + 1'b1 : '0;
    refused_q  <= rst_ni && in_command && offers_i && !writable_o;
  end

  assign wipe_o     = state_q == WIPE;
  assign running_o  = state_q == RUN;
  assign in_command = state_q inside {RUN, FULL};
  assign writable_o = state_q inside {CLAIMED, DONE} || (running_o && events_i.hungry && !reading_i);

  assign status_o = '{
    claimed: state_q inside {CLAIMED, RUN, FULL, DONE},
    readable: state_q inside {FULL, DONE},
    full: state_q == FULL,
    wiping: wipe_o,
    in_use: in_command,
    refused: refused_q
  };

  logic unused;
  assign unused = events_i.streams;

endmodule
