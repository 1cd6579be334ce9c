"""Modules that hold a part of the core, and give it what its neighbours there would."""

# Synthesis may find more to merge where every gate has the same first operand.
SELECT = """\
module select #(parameter int unsigned Width = 1) (
  input  logic                  clk_i, clear_i, enable_i,
  input  logic [1:0]            flag_i,
  input  logic [1:0][Width-1:0] first_i, second_i,
  input  logic [Width-1:0]      random_i,
  output logic [1:0][Width-1:0] result_o
);
  kyanite_dom_and #(.Width(Width)) u_and (
    .a_i({{Width{flag_i[1]}}, {Width{flag_i[0]}}}), .b_i(first_i ^ second_i), .addend_i(first_i), .*
  );
endmodule
"""

# As in the sponge, only four lanes take a secret. More would bring masks that the core lacks.
KECCAK = """\
module keccak import kyanite_masking_pkg::*; (
  input  logic                               clk_i, clear_i, enable_i, zero_i, adds_i,
  input  logic [2:0]                         phase_i,
  input  logic [4:0]                         round_i,
  input  logic [25*KeccakSlices-1:0]         random_i,
  input  logic [1:0][3:0][KeccakSlices-1:0]  secret_i,
  output logic [1:0][24:0][KeccakSlices-1:0] part_o
);
  logic [1:0][25*KeccakSlices-1:0] added_i;
  for (genvar s = 0; s < 2; s++) assign added_i[s] = adds_i ? secret_i[s] : '0;
  kyanite_masked_keccak u_keccak (.*);
endmodule
"""

SLOTS = """\
module slots import kyanite_keys_pkg::*; (
  input  logic             clk_i, read_i, write_i,
  input  logic [3:0]       row_i,
  input  logic [31:0]      random_i, write_data_i,
  output logic [1:0][31:0] read_data_o
);
  kyanite_masked_slot_memory #(.Rows(16)) u_memory (
    .masks_i('{1'b1, random_i}), .read_ready_o(), .read_row_i(row_i), .write_row_i(row_i), .*
  );
endmodule
"""

# A beat comes from the sponge while `squeezes_i` is set, and otherwise on the load unit's bus,
# which every unit sees. The job and the address come from ports, or synthesis would drop what only
# other jobs need. With one share, the unit is that of a core that is not masked.
STORE = """\
module store import kyanite_pkg::*, kyanite_isa_pkg::*, kyanite_keys_pkg::routes_t; #(
  parameter int unsigned Shares = 2
) (
  input  logic        clk_i, clear_i, push_i, squeezes_i, copies_i, dma_ready_i,
  input  store_t      fields_i,
  input  routes_t     routes_i,
  input  descriptor_t descriptor_i,
  input  logic [31:0] data_i,
  output logic [31:0] inner_data_o, dma_data_o, expected_o,
  output logic        secret_reject_o
);
  function automatic config_t with_shares();
    config_t changed = kyanite_profile_pkg::Profile;
    changed.shares = Shares;
    return changed;
  endfunction

  store_t fields;
  logic [31:0] squeezed_q, loaded_q;
  logic squeezes_q, copies_q;

  always_comb begin
    fields        = fields_i;
    fields.length = 64;
    fields.source = copies_i ? SOURCE_LOAD : SOURCE_SPONGE;
  end

  always_ff @(posedge clk_i) begin
    {squeezes_q, copies_q} <= {squeezes_i, copies_i && !push_i};
    {squeezed_q, loaded_q} <= squeezes_i ? {data_i, 32'b0} : {32'b0, data_i};
  end

  kyanite_store #(.Cfg(with_shares())) u_store (
    .clk_i, .clear_i, .push_i, .inner_data_o, .dma_data_o, .expected_o, .secret_reject_o,
    .job_i('{OP_STORE, fields}), .routes_i, .descriptor_i, .dma_ready_i,
    .checked_i(1'b0), .pack_valid_i(1'b0), .pack_data_i('0),
    .squeeze_valid_i({1'b0, squeezes_q}), .squeeze_data_i({32'b0, squeezed_q}),
    .load_valid_i(copies_q), .load_data_i(loaded_q)
  );
endmodule
"""

# ML-DSA's packer from its input registers on. Only a job of HighBits enables one of those gadgets.
ROUNDING = """\
module rounding import kyanite_isa_pkg::*, kyanite_masking_pkg::*, kyanite_masked_dsa_pkg::*; (
  input  logic                                      clk_i, clear_i, enable_i,
  input  encode_format_e                            format_i,
  input  logic [1:0][22:0]                          shares_i,
  input  logic [RoundRandomBits+HighRandomBits-1:0] random_i,
  output logic [1:0]                                within_o,
  output logic [1:0][3:0]                           top_o,
  output whole_t [1:0]                              high_o
);
  encoding_t format;
  whole_t [1:0] wholes;
  logic [1:0] carry;

  assign format = encoding(format_i);

  kyanite_masked_round u_round (
    .rounding_i(format.rounding), .random_i(random_i[RoundRandomBits-1:0]),
    .wholes_o(wholes), .carry_o(carry), .*
  );

  for (genvar g = 0; g < 2; g++) begin : gen_gamma2
    localparam int unsigned Steps = (kyanite_pkg::DsaQ - 1) / (2 * Gamma2[g]);
    kyanite_masked_high_bits #(.Steps(Steps)) u_high (
      .clk_i, .clear_i, .wholes_i(wholes), .carry_i(carry), .high_o(high_o[g]),
      .enable_i(enable_i && format.kind == ENCODE_DSA_HIGH && format.gamma2 == 1'(g)),
      .random_i(random_i[RoundRandomBits+:uniform_random_bits(Steps)])
    );
  end
endmodule
"""

COEFFICIENTS = """\
module coefficients import kyanite_pkg::*, kyanite_isa_pkg::*, kyanite_masking_pkg::*; (
  input  logic                                 clk_i, clear_i, start_i, enable_i, valid_i,
  input  decode_format_e                       format_i,
  input  logic [1:0][19:0]                     bits_i,
  input  logic [uniform_random_bits(DsaQ)+4:0] random_i,
  output logic                                 enough_o, valid_o,
  output word_t [1:0]                          words_o
);
  kyanite_masked_coefficients u_coefficients (.format_i(decoding(format_i)), .*);
endmodule
"""

# The outcomes of six tests are one secret, so that they can be limited to those with a failure.
VERDICT = """\
module verdict (
  input  logic            clk_i, clear_i, valid_i, unmask_i,
  input  logic [2:0]      test_i,
  input  logic [1:0][5:0] outcomes_i,
  input  logic [1:0]      random_i,
  output logic [1:0]      verdict_o
);
  kyanite_masked_verdict u_verdict (
    .passed_i({outcomes_i[1][test_i], outcomes_i[0][test_i]}),
    .done_o(verdict_o[0]), .failed_o(verdict_o[1]), .*
  );
endmodule
"""
