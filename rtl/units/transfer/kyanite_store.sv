// The store unit: takes bytes from the packer, a sponge, the load unit or the XOR of those two. It
// writes them to a host's buffer or a space inside the core, compares them with the load unit's
// bytes, or feeds the hint decoder.
//
// A comparison always runs to its end. Comparisons and writes inside the core cover whole words.
module kyanite_store
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned Bytes = Cfg.bus_bytes,
  localparam int unsigned LaneBits = $clog2(Bytes),
  localparam int unsigned StashBits = $clog2(StashBytes / Bytes),
  // A register that holds one share of a word must not see the other at its input. So where there
  // are shares, this unit takes in no word that is meant for another, and keeps none after a job.
  localparam bit Forgets = Cfg.shares > 1
) (
  input  logic                                clk_i,
  input  logic                                clear_i,
  input  logic                                push_i,
  input  job_t                                job_i,
  output logic                                retire_o,
  output logic                                length_error_o,
  output logic                                reject_o,
  output logic                                secret_reject_o,
  input  routes_t                             routes_i,
  output buffer_e                             buffer_o,
  input  descriptor_t                         descriptor_i,

  output logic                                pack_start_o,
  output logic                                read_hints_o,
  output encoding_t                           format_o,
  output logic [4:0]                          tile_o,
  output logic [2:0]                          index_o,
  output logic                                follows_o,
  output logic [4:0]                          next_tile_o,
  output sharing_e                            sharing_o,
  input  logic                                checked_i,
  input  logic                                pack_valid_i,
  output logic                                pack_ready_o,
  input  logic [8*Bytes-1:0]                  pack_data_i,
  output logic [8*Bytes-1:0]                  expected_o,  // what pack_data_i is compared with
  output logic                                hint_valid_o,
  output logic [6:0]                          hint_index_o,
  output logic [7:0]                          hint_byte_o,

  input  logic [Cfg.sponges-1:0]              squeeze_valid_i,
  output logic [Cfg.sponges-1:0]              squeeze_ready_o,
  input  logic [Cfg.sponges-1:0][8*Bytes-1:0] squeeze_data_i,
  output logic [Cfg.sponges-1:0]              release_o,
  output logic                                reveals_o,
  output logic                                reveals_all_o,

  input  logic                                load_valid_i,
  output logic                                load_ready_o,
  input  logic [8*Bytes-1:0]                  load_data_i,

  // One beat, for a space inside the core or for the DMA.
  output inner_req_t                          inner_o,
  output logic                                dma_valid_o,
  input  logic                                dma_ready_i,
  output buffer_e                             dma_buffer_o,
  output layout_e                             layout_o,
  output logic [31:LaneBits]                  beat_o,
  output logic [31:LaneBits]                  last_beat_o,
  output logic [8*Bytes-1:0]                  inner_data_o,
  output logic [8*Bytes-1:0]                  dma_data_o,
  output logic [Bytes-1:0]                    strobe_o
);

  queue_pos_t tail, next_q;
  job_t next_job;
  store_t next_store;
  pack_t next_pack;
  encoding_t next_format;

  kyanite_queue u_queue (
    .clk_i,
    .clear_i,
    .push_i,
    .job_i,
    .tail_o    (tail),
    .position_i(next_q),
    .job_o     (next_job)
  );

  logic active_q, from_packer_q, from_load_q, to_bus_q, to_inner_q, to_hints_q, compares_q, secret_q;
  logic mixes_q, next_mixes;
  logic [StashBits-1:0] inner_beat_q;
  space_e next_space, space_q;
  layout_e next_layout;
  logic [Cfg.sponges-1:0] from_sponge_q;
  logic start, next_packs, next_only_checks, next_mirrors, next_writes, next_to_bus;
  logic only_checks_q, measures, span_ready, begins, empty, reaches_last, spills;
  logic [4:0] next_width;
  logic [31:0] span_first, span_last, last, unused_size;
  logic [LaneBits-1:0] first_lane;

  // ahead_q runs one beat in front of beat_o, so that last_q comes from a register.
  logic [31:LaneBits] ahead_q;
  logic moving_q, first_q, last_q, spill_q;

  assign next_store       = next_job.payload;
  assign next_pack        = next_job.payload;
  assign next_format      = encoding(next_pack.format);
  assign next_packs       = next_job.opcode == OP_PACK;
  assign next_width       = next_format.width << (Shares > 1 && next_pack.sharing == SHARING_KEPT);
  assign next_only_checks = Cfg.dsa && next_packs && next_format.width == '0;
  assign next_mirrors     = next_packs && next_pack.sink == PACK_SINK_MIRROR;
  assign next_mixes       = !Forgets && !next_packs && next_store.source == SOURCE_MIXED;
  assign next_writes      = next_mirrors || next_store.sink == SINK_WRITE;
  assign next_space       = next_writes ? space_of(routes_i, next_store.buffer, 1'b1) : SPACE_NOWHERE;
  assign next_layout      = !(next_packs ? next_pack.sharing == SHARING_KEPT : next_store.shares) ? LAYOUT_PUBLIC
      : next_packs && next_pack.format == ENCODE_FORMAT_PLAIN12 ? LAYOUT_MOD_Q : LAYOUT_XOR;
  assign next_to_bus      = next_space == SPACE_HOST;
  assign buffer_o         = next_store.buffer;
  assign start            = (!active_q || (retire_o && !Forgets)) && next_q != tail;

  kyanite_span u_span (
    .clk_i,
    .clear_i,
    .start_i   (measures),
    .internal_i(!next_to_bus),
    .descriptor_i,
    .offset_i  (next_store.offset),
    .length_i  (next_packs ? {3'b100, next_width} : next_store.length),
    .one_more_i(1'b0),
    .size_o    (unused_size),
    .ready_o   (span_ready),
    .first_o   (span_first),
    .last_o    (span_last),
    .empty_o   (empty),
    .fault_o   (length_error_o)
  );

  // While one job moves, the next has its span worked out. A PACK of the same format enters the packer.
  if (Cfg.chained_packs) begin : gen_chained
    encode_format_e format_q;
    logic leads_q;  // the present job only packs: it needs no hints, and gives bytes
    logic early, early_q, waiting_q, measured_q;

    assign early        = moving_q && next_q != tail && !early_q;
    assign measures     = (moving_q || start) && next_q != tail && !next_only_checks && !early_q;
    assign begins       = waiting_q ? span_ready || measured_q : retire_o && measured_q;
    assign reaches_last = moving_q ? ahead_q == last_beat_o : ahead_q == span_last[31:LaneBits];
    assign spills       = moving_q ? last[LaneBits-1:0] < first_lane : span_last[LaneBits-1:0] < span_first[LaneBits-1:0];

    always_ff @(posedge clk_i) begin
      if (!moving_q) {first_lane, last} <= {span_first[LaneBits-1:0], span_last};
      early_q    <= early || (early_q && !start);
      waiting_q  <= (start ? !next_only_checks : waiting_q) && !begins;
      measured_q <= (span_ready || measured_q) && !begins;
      if (retire_o) leads_q <= 1'b0;
      if (start) begin
        leads_q  <= next_packs && !next_only_checks && next_format.kind != ENCODE_DSA_USE_HINT;
        format_q <= next_pack.format;
      end
      follows_o   <= leads_q && !retire_o && next_q != tail && next_packs && next_pack.format == format_q;
      next_tile_o <= next_pack.src;
      if (clear_i) begin
        {leads_q, early_q, waiting_q, measured_q, follows_o, next_tile_o} <= '0;
        format_q <= ENCODE_FORMAT_PLAIN12;
      end
    end
  end else begin : gen_unchained
    assign {follows_o, next_tile_o} = '0;
    assign {measures, begins}       = {start && !next_only_checks, span_ready};
    assign {first_lane, last}       = {span_first[LaneBits-1:0], span_last};
    assign reaches_last             = ahead_q == last_beat_o;
    assign spills                   = last[LaneBits-1:0] < first_lane;
  end

  // The two units' handshakes are long, so registers part them in both directions.
  logic [8*Bytes-1:0] offered, loaded_q;
  logic offered_valid, loaded_valid_q, loaded_ready, refill;

  assign refill = !loaded_valid_q || loaded_ready;

  kyanite_skid #(.Width(8 * Bytes)) u_skid (
    .clk_i,
    .clear_i,
    .valid_i(load_valid_i),
    .ready_o(load_ready_o),
    .data_i (load_data_i),
    .valid_o(offered_valid),
    .ready_i(refill),
    .data_o (offered)
  );

  always_ff @(posedge clk_i) begin
    if (clear_i || (Forgets && refill && !offered_valid)) {loaded_valid_q, loaded_q} <= '0;
    else if (refill) {loaded_valid_q, loaded_q} <= {offered_valid, offered};
  end

  logic [8*Bytes-1:0] word, earlier_q;
  logic [LaneBits-1:0] lane_q;  // the next byte for the hint decoder
  logic word_valid, sink_ready, step, may_take, take, last_hint;

  always_comb begin
    word       = from_load_q ? loaded_q : pack_data_i;
    word_valid = from_load_q ? loaded_valid_q : from_packer_q && pack_valid_i;
    for (int s = 0; s < Cfg.sponges; s++) begin
      if (from_sponge_q[s]) {word_valid, word} = {squeeze_valid_i[s], squeeze_data_i[s]};
    end
    if (mixes_q) {word_valid, word} = {word_valid && loaded_valid_q, word ^ loaded_q};
  end

  // An unaligned write may end with a beat that only holds the rest of the word before.
  assign last_hint       = last_q && lane_q == last[LaneBits-1:0];
  assign sink_ready      = to_bus_q ? dma_ready_i : !to_hints_q || lane_q == '1 || last_hint;
  assign may_take        = moving_q && !spill_q && (!(compares_q || mixes_q) || loaded_valid_q);
  assign take            = may_take && sink_ready;
  assign step            = spill_q ? dma_ready_i : take && word_valid;
  assign pack_ready_o    = take && from_packer_q;
  assign loaded_ready    = moving_q && !spill_q && (compares_q || mixes_q ? word_valid : from_load_q) && sink_ready;

  // A sponge lies far away, and no digest is a hint, so this leaves the hints' terms out.
  assign squeeze_ready_o = may_take && (!to_bus_q || dma_ready_i) ? from_sponge_q : '0;
  assign release_o       = retire_o ? from_sponge_q : '0;

  assign dma_valid_o  = to_bus_q && (spill_q || (moving_q && word_valid));
  assign inner_o      = '{to_inner_q && step && !spill_q, space_q, $bits(inner_o.beat)'(inner_beat_q)};
  assign inner_data_o = word;
  assign expected_o   = loaded_q;
  assign last_beat_o  = last[31:LaneBits];

  kyanite_funnel #(.Bytes(Bytes)) u_funnel (
    .earlier_i(earlier_q),
    .later_i  (word),
    .skip_i   (~first_lane),
    .word_o   (dma_data_o)
  );

  assign strobe_o = (first_q ? '1 << first_lane : '1) & (last_q ? '1 >> ~last[LaneBits-1:0] : '1);

  logic [8*Bytes-1:0] expected_q;
  logic compared_q, ends, ending_q;

  assign ends = only_checks_q ? checked_i : (step && last_q) || (begins && empty);

  always_ff @(posedge clk_i) begin
    if (!moving_q || step) ahead_q <= (moving_q && !(Cfg.chained_packs && last_q)) || begins ? ahead_q + 1'b1 : span_first[31:LaneBits];
    if (begins || step) begin
      beat_o   <= ahead_q;
      first_q  <= !moving_q;
      last_q   <= reaches_last;
      spill_q  <= reaches_last && spills;
      moving_q <= 1'b1;
    end
    if (ends) {moving_q, spill_q} <= '0;
    if (step) inner_beat_q <= inner_beat_q + 1'b1;
    if (step) {earlier_q, expected_q} <= {word, loaded_q};
    if (Forgets && retire_o) {earlier_q, expected_q} <= '0;

    hint_valid_o <= to_hints_q && moving_q && word_valid;
    hint_index_o <= 7'({beat_o, lane_q});
    hint_byte_o  <= loaded_q[8*lane_q+:8];
    if (to_hints_q && moving_q && word_valid) lane_q <= lane_q + 1'b1;

    compared_q      <= compares_q && step;
    reject_o        <= compared_q && !secret_q && earlier_q != expected_q;
    secret_reject_o <= compared_q && secret_q && earlier_q != expected_q;

    // A comparison's flag takes one more cycle to settle.
    ending_q     <= ends && compares_q;
    retire_o     <= (ends && !compares_q) || ending_q;
    pack_start_o <= start && (next_packs || next_store.source == SOURCE_HINTS);
    if (retire_o) {active_q, read_hints_o, only_checks_q, lane_q} <= '0;
    if (start) begin
      next_q        <= next_q + 1'b1;
      active_q      <= 1'b1;
      only_checks_q <= next_only_checks;
      read_hints_o  <= Cfg.dsa && !next_packs && next_store.source == SOURCE_HINTS;
      from_packer_q <= next_packs || next_store.source == SOURCE_HINTS;
      from_load_q   <= !next_packs && next_store.source == SOURCE_LOAD;
      for (int s = 0; s < Cfg.sponges; s++) begin
        from_sponge_q[s] <= (next_mixes || (!next_packs && next_store.source == SOURCE_SPONGE))
            && next_store.sampler == 1'(s);
      end
      mixes_q      <= next_mixes;
      to_bus_q     <= next_to_bus && !next_only_checks;
      dma_buffer_o <= buffer_o;
      layout_o     <= next_layout;
      to_inner_q   <= next_mirrors || (next_store.sink == SINK_WRITE && !next_to_bus);
      space_q      <= next_mirrors && next_space != SPACE_DENIED ? SPACE_STASH : next_space;
      if (next_only_checks) space_q <= SPACE_NOWHERE;  // late, to keep the format off the span's path
      inner_beat_q <= StashBits'(next_store.offset * (OffsetUnit / Bytes));
      to_hints_q   <= Cfg.dsa && !next_packs && next_store.sink == SINK_HINTS;
      compares_q   <= next_store.sink inside {SINK_COMPARE, SINK_COMPARE_SECRET};
      secret_q     <= next_store.sink == SINK_COMPARE_SECRET;
      format_o     <= next_packs ? next_format : '0;
      tile_o       <= next_pack.src;
      index_o      <= next_pack.index;
      sharing_o    <= next_pack.sharing;
      {reveals_o, reveals_all_o} <= {!next_packs && next_store.reveal, next_store.length == '0};
    end
    if (clear_i) begin
      {next_q, active_q, only_checks_q, from_packer_q, from_load_q, from_sponge_q, read_hints_o} <= '0;
      {to_bus_q, to_inner_q, to_hints_q, compares_q, secret_q, format_o, tile_o, index_o} <= '0;
      {moving_q, first_q, last_q, spill_q, lane_q, beat_o, earlier_q, expected_q, compared_q} <= '0;
      {hint_valid_o, reject_o, secret_reject_o, ending_q, retire_o, pack_start_o, inner_beat_q} <= '0;
      mixes_q      <= 1'b0;
      {reveals_o, reveals_all_o} <= '0;
      dma_buffer_o <= BUFFER_PUBLIC_KEY;
      layout_o     <= LAYOUT_PUBLIC;
      space_q      <= SPACE_HOST;
      sharing_o    <= SHARING_PUBLIC;
    end
  end

  logic unused;
  assign unused = ^{next_store, next_pack};

endmodule
