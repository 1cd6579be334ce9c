// Turns the lanes' instructions into one step a cycle.
//
// A pass is one layer of a transform, at two rows a step, or a pointwise operation, at one. Passes
// follow each other without draining the pipeline: the controller waits only as long as a row
// that the next pass reads could still be in flight. Up to three transforms form a group, whose
// layers alternate and so fill each other's waits.
//
// A transform retires with its last write. A pointwise pass retires with its first: it never
// stalls, and no other unit moves faster than a row a cycle, so they can follow it down the rows.
// The last layer of a complete inverse transform does the same.
//
// All of that overlap needs rows in ascending order. The order comes from outside: if it may be any
// other, a pass retires with its last write, and drains the pipeline. With Halves there are two
// exceptions: a `prompt` instruction ascends, and one halved pass follows another at once.
module kyanite_poly_control
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_units_pkg::*;
  import kyanite_poly_pkg::*;
  import kyanite_profile_pkg::*;
#(
  parameter config_t Cfg = Profile,
  parameter bit Ascending = 1'b1,
  parameter bit Halves = 1'b0
) (
  input  logic            clk_i,
  input  logic            clear_i,
  input  logic            push_i,
  input  job_t            job_i,
  output pass_t           pass_o,
  input  order_t          order_i,
  output bank_req_t [3:0] read_o,
  output twiddle_addr_t   twiddle_o,
  output operands_t       operands_o,
  output results_t        results_o
);

  localparam int unsigned LaneBits = $clog2(Cfg.lanes);
  localparam int unsigned RowBits = 8 - LaneBits;
  typedef logic [RowBits-1:0] row_t;
  // An inverse transform takes its last layer's first step twice, to give word 0 its factor.
  localparam bit Completes = Cfg.fused_passes && (Ascending || Halves);
  localparam logic [3:0] Drain = 4'(Latency - 1);
  localparam logic [3:0] Rekey = 4'd1;  // the order takes this long to change

  queue_pos_t tail, fetch_q;
  job_t next_job, job_q;

  kyanite_queue u_queue (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .tail_o    (tail),
    .position_i(fetch_q),
    .job_o     (next_job)
  );

  transform_t transform, next_transform;
  scale_t scale, next_scale;
  assign transform      = job_q.payload;
  assign scale          = job_q.payload;
  assign next_scale     = next_job.payload;
  assign next_transform = next_job.payload;

  logic active_q, layered_q, dsa_q, dsa;
  logic [1:0] member_q;  // how many transforms of its group come before this one
  logic resume_q;        // the next job is a transform of a group that is under way
  logic [2:0] layer_q;
  row_t step_q;
  logic last_step_q;
  row_t span_mask_q;  // the distance between a butterfly's rows, less one
  logic [3:0] pause_q;
  twiddle_addr_t twiddle_q, layer_twiddle_q;

  logic step, last_layer, pass_done, leads, next_layer, fetch;
  logic follows, resumes, completing, gathers, gathered_q, retire, next_layered, next_dsa, next_begun;
  logic ascending, halved, next_halved;
  row_t kem_mask, pass_mask, next_span_mask;

  assign dsa          = scheme_is_dsa(Cfg.kem, Cfg.dsa, dsa_q);
  assign ascending    = Ascending || (Halves && scale.prompt);
  assign halved       = Halves && dsa && !ascending && !(layered_q && span_mask_q[RowBits-2]);
  assign next_halved  = next_dsa && !next_scale.prompt && (!next_layered || next_transform.inverse || next_begun);
  assign kem_mask     = '1 >> 1;
  assign pass_mask    = (dsa ? '1 : kem_mask) >> layered_q;
  assign last_layer   = layer_q == (dsa ? 3'd7 : 3'd6);
  assign step         = active_q && pause_q == '0;
  assign pass_done    = step && last_step_q;
  assign follows      = member_q != '0;
  assign leads        = Cfg.lanes > 2 && Ascending && layered_q && transform.paired;
  assign next_layer   = pass_done && layered_q && !last_layer && !leads;
  assign next_layered = next_job.opcode == OP_TRANSFORM;
  assign next_dsa     = scheme_is_dsa(Cfg.kem, Cfg.dsa, next_job.opcode == OP_MAC
      || (next_job.opcode inside {OP_TRANSFORM, OP_SCALE} && next_transform.dsa));
  assign next_begun   = Completes && Cfg.dsa && next_layered && next_transform.begun;
  assign resumes      = active_q ? leads || (follows && !last_layer) : resume_q;
  assign completing   = Completes && layered_q && last_layer && transform.inverse;
  assign gathers      = completing && !gathered_q;
  assign retire       = ascending && (completing || !layered_q) ? step_q == '0 && !gathers
                                                                : last_step_q && (last_layer || !layered_q);
  assign fetch = fetch_q != tail
      && (!active_q || (pass_done && (!layered_q || last_layer || leads || follows)));

  always_comb begin
    if (!transform.inverse) next_span_mask = span_mask_q >> 1;
    else if (32'(layer_q) + 1 > LaneBits) next_span_mask = {span_mask_q[RowBits-2:0], 1'b1};
    else next_span_mask = '0;
  end

  // How long to wait after this pass. A layer reads a row at most `lag` steps earlier in its pass
  // than the layer before wrote it, where lag is the shorter of two differing spans.
  function automatic logic [3:0] pause_for(int unsigned elapsed, int unsigned lag);
    return elapsed >= Latency + lag ? '0 : 4'(Latency + lag - elapsed);
  endfunction

  logic [3:0] pause;
  always_comb begin
    row_t wider_mask;
    wider_mask = span_mask_q | next_span_mask;
    pause = '0;
    for (int scheme = 0; scheme < 2; scheme++) begin
      if (dsa == 1'(scheme)) begin
        pause = pause_for((64 << scheme) / Cfg.lanes << follows, 0);
        for (int b = 0; b < RowBits - 2 + scheme; b++) begin
          if (layered_q && !last_layer && wider_mask[b]) begin
            pause = follows ? pause_for((128 << scheme) / Cfg.lanes, 1 << b)
                            : pause_for((64 << scheme) / Cfg.lanes, 1 << b);
          end
        end
        if (!layered_q || last_layer) pause = pause_for((64 << scheme) / Cfg.lanes, 0);
      end
    end
    if (leads) pause = '0;
    if (!ascending || (Halves && (!layered_q || last_layer))) pause = Drain;
    if (halved && layered_q && !last_layer && !next_span_mask[RowBits-2]) pause = Rekey;
  end

  // Twiddles are stored in the order of use. A layer moves on after each block of butterflies, and
  // an inverse one after a block's first step too.
  logic next_twiddle;
  assign next_twiddle = layered_q
      ? (step_q & span_mask_q) == span_mask_q || (transform.inverse && (step_q & span_mask_q) == '0)
      : scale.factor == FACTOR_X || (scale.factor == FACTOR_UNTWIST && step_q == '0);

  twiddle_addr_t first_twiddle;
  always_comb begin
    case (next_scale.factor)
      FACTOR_UNTWIST: first_twiddle = TwiddleUntwist[next_dsa];
      FACTOR_X:       first_twiddle = TwiddleX;
      FACTOR_DIGIT:   first_twiddle = TwiddleDigit;
      default:        first_twiddle = TwiddleOne[next_dsa];
    endcase
    if (next_layered) first_twiddle = next_transform.inverse ? TwiddleInverse[next_dsa] : '0;
  end

  always_ff @(posedge clk_i) begin
    if (pause_q != '0) pause_q <= pause_q - 1'b1;
    if (step) begin
      if (!gathers) step_q <= step_q + 1'b1;
      gathered_q  <= !last_step_q;
      last_step_q <= step_q == (pass_mask & ~row_t'(1));
      if (next_twiddle) twiddle_q <= twiddle_q + 1'b1;
      if (Halves && gathers) layer_twiddle_q <= twiddle_q + 1'b1;
    end
    if (pass_done) begin
      step_q   <= '0;
      pause_q  <= pause;
      active_q <= next_layer && !follows;
      member_q <= leads ? member_q + 1'b1 : '0;
      resume_q <= leads || (follows && !last_layer);
      if (leads) twiddle_q <= layer_twiddle_q;
    end
    if (next_layer) begin
      layer_q         <= layer_q + 1'b1;
      span_mask_q     <= next_span_mask;
      layer_twiddle_q <= twiddle_q + 1'b1;
    end
    if (fetch) begin
      active_q  <= 1'b1;
      job_q     <= next_job;
      layered_q <= next_layered;
      dsa_q     <= next_dsa;
      fetch_q   <= fetch_q + 1'b1;
      // One pointwise pass trails another by a whole pass, which is longer than the pipeline.
      if (Ascending && !next_layered && !layered_q) pause_q <= '0;
      if (Halves && (halved && next_halved || (!active_q && pause_q <= Rekey))) pause_q <= Rekey;
      if (Completes && ascending && next_scale.prompt && !resumes) pause_q <= '0;
      if (!resumes && next_begun) begin
        layer_q         <= 3'(BegunLayers);
        span_mask_q     <= '1 >> 1 + BegunLayers;
        twiddle_q       <= (1 << BegunLayers) - 1;
        layer_twiddle_q <= (1 << BegunLayers) - 1;
      end else if (!resumes) begin
        layer_q         <= '0;
        span_mask_q     <= next_transform.inverse ? '0 : (next_dsa ? '1 : kem_mask) >> 1;
        twiddle_q       <= first_twiddle;
        layer_twiddle_q <= first_twiddle;
      end
    end
    // Go back to the group's first transform for its next layer.
    if (step && step_q == '0 && follows && !leads && !last_layer) fetch_q <= fetch_q + ~queue_pos_t'(member_q);
    if (clear_i) begin
      {active_q, layered_q, dsa_q, member_q, resume_q, layer_q, step_q, last_step_q, span_mask_q} <= '0;
      {pause_q, twiddle_q, layer_twiddle_q, fetch_q, job_q, gathered_q} <= '0;
    end
  end

  assign pass_o = '{
    between: pass_done || !(active_q || fetch),
    step: step && !gathers,
    number: 8'(step_q),
    dsa: dsa,
    ascending: ascending,
    halved: halved,
    completing: completing,
    layered: layered_q,
    inverse: transform.inverse,
    factor: scale.factor,
    span_mask: 8'(span_mask_q),
    first_twiddle: 12'(layer_twiddle_q),
    twiddle: 12'(twiddle_q)
  };

  bank_req_t [3:0] read;
  operands_t operands;
  results_t results;

  kyanite_poly_step #(.Cfg(Cfg), .Completes(Completes)) u_step (
    .step_i     (step),
    .job_i      (job_q),
    .dsa_i      (dsa),
    .layered_i  (layered_q),
    .layer_i    (layer_q),
    .span_mask_i(span_mask_q),
    .position_i (row_t'(order_i.position)),
    .gathers_i  (gathers),
    .retire_i   (retire),
    .read_o     (read),
    .operands_o (operands),
    .results_o  (results)
  );

  always_ff @(posedge clk_i) begin
    {read_o, operands_o, results_o} <= clear_i ? '0 : {read, operands, results};
    twiddle_o <= clear_i ? '0 : twiddle_addr_t'(order_i.twiddle);
  end

  logic unused;
  assign unused = ^{transform, next_transform, scale, next_scale, order_i};

endmodule
