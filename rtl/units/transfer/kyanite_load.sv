// The load unit: reads a byte string from a host's buffer, a space inside the core or the
// instruction itself, and sends it to any of a sponge, a sampler and the store unit at once. Sending
// to several is what lets a program read each input byte only once.
module kyanite_load
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned Bytes = Cfg.bus_bytes,
  localparam int unsigned LaneBits = $clog2(Bytes),
  localparam int unsigned StashBits = $clog2(StashBytes / Bytes)
) (
  input  logic                                clk_i,
  input  logic                                clear_i,
  input  logic [1:0]                          sweep_i,
  input  logic                                push_i,
  input  job_t                                job_i,
  output logic                                retire_o,
  output logic                                length_error_o,
  input  logic                                secret_flag_i,
  input  logic                                prehash_i,
  input  routes_t                             routes_i,
  output buffer_e                             buffer_o,
  input  descriptor_t                         descriptor_i,

  output logic                                dma_start_o,
  output buffer_e                             dma_buffer_o,
  output logic [31:LaneBits]                  dma_first_o,
  output logic [31:LaneBits]                  dma_last_o,
  output logic                                dma_room_o,
  input  logic                                dma_push_i,
  input  logic [8*Bytes-1:0]                  dma_data_i,
  input  logic                                dma_last_i,

  output inner_req_t                          inner_o,
  output logic                                inner_waits_o,  // for a beat that was not ready at once
  input  logic                                inner_ready_i,
  output logic                                trails_o,
  input  logic [8*Bytes-1:0]                  stash_data_i,
  input  logic [8*Bytes-1:0]                  secret_data_i,

  // A valid signal is set only in a cycle in which all chosen readers are ready.
  output logic [8*Bytes-1:0]                  data_o,
  output logic [LaneBits:0]                   fill_o,
  output logic                                last_o,
  output absorb_e                             absorb_o,
  output function_e                           hash_o,
  output logic [Cfg.sponges-1:0]              sponge_valid_o,
  input  logic [Cfg.sponges-1:0]              sponge_ready_i,
  input  logic [Cfg.sponges-1:0][LaneBits-1:0] sponge_phase_i,
  output logic [Cfg.sponges-1:0]              sampler_valid_o,
  input  logic [Cfg.sponges-1:0]              sampler_ready_i,
  output logic                                store_valid_o,
  input  logic                                store_ready_i,
  output logic                                selects_o
);

  queue_pos_t tail, next_q;
  job_t next_job;
  load_t next_load, load_q;
  literal_t next_literal, literal;

  kyanite_queue u_queue (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .tail_o    (tail),
    .position_i(next_q),
    .job_o     (next_job)
  );

  logic active_q, literal_q, from_bus_q, from_stash_q, select_q, walking_q, arriving_q, arriving_last_q;
  logic [Cfg.sponges-1:0] to_sponge_q, to_sampler_q;
  logic start, next_is_literal, next_internal, span_ready, span_fault, empty;
  logic [31:0] size, first, last;
  logic [StashBits-1:0] stash_addr_q;
  space_e next_space, space_q;

  assign next_load       = next_job.payload;
  assign next_literal    = next_job.payload;
  assign literal         = load_q;
  assign next_is_literal = next_job.opcode == OP_LITERAL;
  assign next_space      = next_is_literal ? SPACE_NOWHERE : space_of(routes_i, next_load.buffer, 1'b0);
  assign next_internal   = next_space != SPACE_HOST;
  assign buffer_o        = !next_is_literal ? next_load.buffer : next_literal.prefix ? BUFFER_CONTEXT : next_literal.buffer;
  assign start           = !active_q && next_q != tail;

  logic [23:0] literal_bytes;
  logic third_byte, too_long;

  kyanite_literal u_literal (
    .literal_i   (literal),
    .size_i      (size),
    .prehash_i,
    .attributes_i(routes_i.attributes),
    .bytes_o     (literal_bytes),
    .third_byte_o(third_byte),
    .too_long_o  (too_long)
  );

  kyanite_span u_span (
    .clk_i,
    .clear_i,
    .start_i   (start),
    .internal_i(next_internal),
    .descriptor_i,
    .offset_i  (next_is_literal ? '0 : next_load.offset),
    .length_i  (next_is_literal ? 8'(next_literal.count) : next_load.length),
    .one_more_i(literal_q && third_byte),
    .size_o    (size),
    .ready_o   (span_ready),
    .first_o   (first),
    .last_o    (last),
    .empty_o   (empty),
    .fault_o   (span_fault)
  );

  logic room, walks, stash_last, beat_valid, beat_last, pop, valid, others_ready, sent;
  logic [8*Bytes-1:0] source, beat;
  logic [LaneBits-1:0] phase;
  logic [StashBits-1:0] inner_beat;

  assign dma_start_o  = span_ready && from_bus_q && !empty;
  assign dma_buffer_o = load_q.buffer;
  assign dma_first_o  = first[31:LaneBits];
  assign dma_last_o   = last[31:LaneBits];
  assign dma_room_o   = room;
  assign stash_last   = stash_addr_q == last[LaneBits+:StashBits];
  assign walks        = walking_q || (span_ready && !from_bus_q && !empty);

  assign trails_o      = active_q && load_q.trails;
  assign inner_waits_o = walking_q;
  assign inner_beat    = stash_addr_q | (select_q && !secret_flag_i ? StashBits'(32 / Bytes) : '0);
  assign inner_o       = '{walks && room && inner_ready_i, space_q, $bits(inner_o.beat)'(inner_beat)};

  always_comb begin
    source = from_bus_q ? dma_data_i : from_stash_q ? stash_data_i : secret_data_i;
    if (literal_q) source[23:0] = literal_bytes;
    phase = '0;
    for (int s = 0; s < Cfg.sponges; s++) if (to_sponge_q[s]) phase = sponge_phase_i[s];
  end

  kyanite_fifo #(.Width(8 * Bytes + 1)) u_beats (
    .clk_i,
    .clear_i,
    .sweep_i,
    .room_o (room),
    .push_i (dma_push_i || arriving_q),
    .data_i ({from_bus_q ? dma_last_i : arriving_last_q, source}),
    .valid_o(beat_valid),
    .pop_i  (pop),
    .data_o ({beat_last, beat})
  );

  kyanite_aligner #(.Bytes(Bytes)) u_aligner (
    .clk_i,
    .clear_i,
    .start_i     (span_ready),
    .empty_i     (empty),
    .first_lane_i(first[LaneBits-1:0]),
    .last_lane_i (last[LaneBits-1:0]),
    .phase_i     (phase),
    .valid_i     (beat_valid),
    .pop_o       (pop),
    .data_i      (beat),
    .last_i      (beat_last),
    .valid_o     (valid),
    .ready_i     (sent),
    .data_o,
    .fill_o,
    .last_o
  );

  assign others_ready    = (to_sponge_q & ~sponge_ready_i) == '0 && (to_sampler_q & ~sampler_ready_i) == '0;
  assign sent            = valid && others_ready && (!load_q.to_store || store_ready_i);
  assign sponge_valid_o  = sent ? to_sponge_q : '0;
  assign sampler_valid_o = sent ? to_sampler_q : '0;
  assign store_valid_o   = sent && load_q.to_store;
  assign absorb_o        = last_o || load_q.absorb == ABSORB_SHARE ? load_q.absorb : ABSORB_MORE;
  assign hash_o          = load_q.hash;

  always_ff @(posedge clk_i) begin
    arriving_q      <= inner_o.valid;
    arriving_last_q <= stash_last;
    retire_o        <= sent && last_o;
    length_error_o  <= span_fault || (span_ready && literal_q && too_long);
    walking_q       <= walks && !(inner_o.valid && stash_last);
    if (inner_o.valid) stash_addr_q <= stash_addr_q + 1'b1;
    if (sent && last_o) active_q <= 1'b0;
    if (start) begin
      next_q       <= next_q + 1'b1;
      active_q     <= 1'b1;
      load_q       <= next_load;
      literal_q    <= next_is_literal;
      from_bus_q   <= !next_internal;
      from_stash_q <= in_stash(next_space);
      space_q      <= next_space;
      select_q     <= next_job.opcode == OP_LOAD_SELECT;
      selects_o    <= next_job.opcode == OP_LOAD_CHOICES;
      stash_addr_q <= next_is_literal ? '0 : StashBits'(next_load.offset * (OffsetUnit / Bytes));
      for (int s = 0; s < Cfg.sponges; s++) begin
        to_sponge_q[s]  <= next_load.sampler == 1'(s) && next_load.absorb != ABSORB_NONE;
        to_sampler_q[s] <= next_load.sampler == 1'(s) && next_load.to_sampler;
      end
    end
    if (clear_i) begin
      {next_q, active_q, load_q, literal_q, from_bus_q, select_q, to_sponge_q, to_sampler_q} <= '0;
      {walking_q, arriving_q, arriving_last_q, stash_addr_q, retire_o, length_error_o} <= '0;
      {from_stash_q, selects_o} <= '0;
      space_q <= SPACE_HOST;
    end
  end

  logic unused;
  assign unused = ^next_literal;

endmodule
