// Reports what the sequencer and the units do in each cycle, for `kyanite trace`. It is bound into
// a separate simulation model, and drives nothing.
module kyanite_probe
  import kyanite_isa_pkg::*;
(
  input logic         clk_i,
  input logic         rom_read_i,
  input pc_t          rom_addr_i,
  input instruction_t instruction_i,
  input logic         fetched_i,  // instruction_i is the next to issue
  input logic         issue_i,
  input logic [7:0]   push_i,
  input logic [7:0]   retire_i,
  input logic         reading_i,
  input logic         writing_i,
  input logic         irq_i
);

  import "DPI-C" function void kyanite_probe_cycle(
    input longint unsigned instruction, input int unsigned address,
    input byte unsigned push, input byte unsigned retire, input byte unsigned permuting,
    input bit fetched, input bit issue,
    input bit reading, input bit writing, input bit irq);

  localparam kyanite_pkg::config_t Cfg = kyanite_profile_pkg::Profile;
  localparam int unsigned Sponges = Cfg.sponges;

  logic [Sponges-1:0] permuting;

  for (genvar s = 0; s < Sponges; s++) begin : gen_permuting
    if (Cfg.sponge_1 == kyanite_pkg::SPONGE_MASKED && s == 1) begin : gen_masked
`ifdef MASKED  // the name is looked up even in a build that lacks the module
      assign permuting[s] = u_engine.u_core.u_datapath.gen_masked.u_masked.u_sponge.running_q;
`endif
    end else begin : gen_unmasked
`ifdef FOLDED
      assign permuting[s] = u_engine.u_core.u_datapath.gen_sponge[s].u_channel.gen_folded.u_sponge.state_q.chi;
`else
      assign permuting[s] = u_engine.u_core.u_datapath.gen_sponge[s].u_channel.gen_plain.u_sponge.running_q;
`endif
    end
  end

  // The core forgets where a word came from, so its address follows it here, two reads behind.
  pc_t word_address_q, address_q;

  always_ff @(posedge clk_i) begin
    if (rom_read_i) {address_q, word_address_q} <= {word_address_q, rom_addr_i};
    kyanite_probe_cycle(64'(instruction_i), 32'(address_q), push_i, retire_i, 8'(permuting),
                        fetched_i, issue_i, reading_i, writing_i, irq_i);
  end

endmodule

bind kyanite_top kyanite_probe u_probe (
  .clk_i,
  .rom_read_i   (u_engine.u_core.u_sequencer.u_fetch.u_rom.read_i),
  .rom_addr_i   (u_engine.u_core.u_sequencer.u_fetch.u_rom.addr_i),
  .instruction_i(u_engine.u_core.u_sequencer.u_fetch.instruction_o),
  .fetched_i    (u_engine.u_core.u_sequencer.u_fetch.valid_o && !u_engine.u_core.u_sequencer.u_fetch.jump_i),
  .issue_i      (u_engine.u_core.u_sequencer.u_fetch.next_i),
  .push_i       (8'(u_engine.u_core.u_sequencer.push_o)),
  .retire_i     (8'(u_engine.u_core.u_sequencer.retire_i)),
  .reading_i    (m_axi_rvalid && m_axi_rready),
  .writing_i    (m_axi_wvalid && m_axi_wready),
  .irq_i        (irq_o)
);
