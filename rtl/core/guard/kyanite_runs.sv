// Runs a command twice, and lets it end only once the two runs have agreed and the hold is released.
//
// Signing's second run is of the accepted attempt alone. Its counter comes from a count that is kept
// here, so a fault in the sequencer's shows as a difference.
module kyanite_runs
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_operations_pkg::*;
  import kyanite_command_pkg::*;
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
  import kyanite_guard_pkg::*;
(
  input  logic     clk_i,
  input  command_t command_i,
  input  orders_t  orders_i,
  output orders_t  orders_o,
  input  report_t  report_i,
  output report_t  report_o,
  input  logic     seeded_i,     // the masks are running, so the work has secrets to forget

  output phase_e   phase_o,
  output logic     releases_o,
  input  logic     arrived_i,    // no entry is on its way to the hold or through the comparison
  input  logic     empty_i,      // the hold has been read to its end
  input  logic     released_i,
  input  logic     wraps_i,
  input  pc_t      hold_rows_i,
  output logic     rewind_o,
  output logic     fault_o
);

  rules_t rules;
  bank_addr_t sweep_addr_q;
  pc_t wipe_rows_q, last_rows_q;
  logic [15:0] counter_q;
  logic once_q, had_secrets_q, wiping_q, sweep_q, again_q, ended_q, last_ends, second, swept;
  logic seeded_q, may_seed_q;

  assign rules      = rules_of(command_i.op);
  assign last_ends  = report_i.ended && !orders_i.expanding;
  assign second     = phase_o inside {PHASE_SECOND, PHASE_SECOND_OVER};
  assign swept      = sweep_q && sweep_addr_q == {had_secrets_q ? 8'(wipe_rows_q - 1'b1) : 8'd0, 4'hF};
  assign releases_o = once_q || phase_o == PHASE_RELEASE;
  assign rewind_o   = phase_o == PHASE_SECOND_OVER && arrived_i && empty_i;

  always_ff @(posedge clk_i) begin
    once_q <= rules.streams;
    {again_q, ended_q} <= '0;
    case (phase_o)
      PHASE_FIRST: begin
        if (seeded_i) had_secrets_q <= 1'b1;
        if (report_i.retried) counter_q <= counter_q + attempt_step(command_i.set);
        if (last_ends) begin
          wipe_rows_q <= report_i.wipe_rows;
          phase_o     <= PHASE_FIRST_OVER;
        end
      end
      PHASE_FIRST_OVER: if (arrived_i) begin
        wiping_q <= !once_q;
        phase_o  <= once_q ? PHASE_RELEASE : PHASE_WIPE;
      end
      PHASE_WIPE: if (swept) begin
        again_q <= 1'b1;
        phase_o <= PHASE_SECOND;
      end
      PHASE_SECOND: begin
        wiping_q <= 1'b0;
        if (last_ends) phase_o <= PHASE_SECOND_OVER;
      end
      PHASE_SECOND_OVER: if (rewind_o) phase_o <= PHASE_RELEASE;
      PHASE_RELEASE: if (empty_i && released_i) begin
        ended_q <= 1'b1;
        phase_o <= PHASE_DONE;
      end
      default: ;
    endcase
    sweep_q      <= phase_o == PHASE_WIPE && !swept;
    sweep_addr_q <= sweep_q && !swept ? sweep_addr_q + 1'b1 : '0;
    last_rows_q  <= hold_rows_i > wipe_rows_q ? hold_rows_i : wipe_rows_q;

    // A seed stops the masks for a while, which is safe only as a program begins.
    seeded_q   <= seeded_i && !wiping_q;
    may_seed_q <= orders_i.start || (may_seed_q && (seeded_q || !seeded_i));

    // The first run met no error and no rejection there, and wrote no more than this.
    fault_o <= (second && (report_i.errors != '0 || report_i.retried))
        || (phase_o == PHASE_SECOND_OVER && arrived_i && !empty_i) || (seeded_q && !seeded_i && !may_seed_q);
    if (orders_i.clear) begin
      {once_q, had_secrets_q, wiping_q, sweep_q, again_q, ended_q, seeded_q, may_seed_q, fault_o} <= '0;
      {sweep_addr_q, wipe_rows_q, last_rows_q, counter_q} <= '0;
      phase_o <= PHASE_FIRST;
    end
  end

  always_comb begin
    report_o                = report_i;
    report_o.ended          = (report_i.ended && orders_i.expanding) || ended_q;
    report_o.wipe_rows      = last_rows_q;
    report_o.again          = again_q;
    report_o.errors.length |= wraps_i;
  end

  always_comb begin
    orders_o             = orders_i;
    orders_o.clear      |= wiping_q;
    orders_o.sweep      |= sweep_q;
    orders_o.sweep_addr |= sweep_addr_q;
    orders_o.counter     = counter_q;
    if (orders_i.routes.secret != SPACE_HOST) begin
      orders_o.routes.secret                  = SPACE_HOST;
      orders_o.routes.writable[BUFFER_OUTPUT] = 1'b1;
    end
    // Entropy cannot be drawn twice, nor fragments read twice.
    if (second && orders_i.routes.seed == SPACE_ENTROPY) orders_o.routes.seed = SPACE_KEPT_SEED;
    if (second && orders_i.more) begin
      orders_o.more           = 1'b0;
      orders_o.format         = MESSAGE_FORMAT_MU;
      orders_o.routes.message = SPACE_KEPT_MU;
    end
  end

  logic unused;
  assign unused = ^{command_i, rules};

endmodule
