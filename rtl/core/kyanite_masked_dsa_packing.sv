// ML-DSA's packers in a masked build: the gadgets, and behind them an ordinary packer for whatever is
// public or has been unmasked. That one sees the first as a memory whose rows are single words.
module kyanite_masked_dsa_packing
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_units_pkg::*;
  import kyanite_masked_dsa_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) (
  input  logic                       clk_i,
  input  logic                       clear_i,
  input  logic [7:0]                 sweep_i,
  input  logic                       chosen_i,  // the job is ML-DSA's
  input  pack_job_t                  job_i,
  input  sharing_e                   sharing_i,
  input  hint_byte_t                 hint_i,
  input  pack_random_t               random_i,
  output logic                       checked_o,
  output logic                       reject_o,
  output row_req_t                   drain_o,
  input  logic                       drain_grant_i,
  input  word_t [1:0][Cfg.lanes-1:0] drain_data_i,
  output logic                       valid_o,
  input  logic                       ready_i,
  output logic [31:0]                data_o
);

  localparam int unsigned RandomBits = RoundRandomBits + HighRandomBits + 2;

  function automatic config_t in_the_clear();
    config_t plain = Cfg;
    {plain.kem, plain.lanes, plain.codec_words} = {1'b0, 32'd1, 32'd1};
    return plain;
  endfunction

  pack_job_t clear_job;
  row_req_t request;
  word_t word;
  logic passes_on, is_clear, word_grant;
  logic [1:0] checked, reject, valid;
  logic [1:0][31:0] data;

  assign is_clear = passes_on || job_i.read_hints;

  always_comb begin
    clear_job       = job_i;
    clear_job.start = job_i.start && chosen_i && is_clear;
  end

  kyanite_masked_dsa_packer #(.Cfg(Cfg)) u_gadgets (
    .sweep_i      (sweep_i[1:0]),
    .start_i      (job_i.start && chosen_i && !job_i.read_hints),
    .stop_i       (job_i.stop),
    .format_i     (job_i.format),
    .tile_i       (job_i.tile),
    .random_i     (random_i[RandomBits-1:0]),
    .passes_on_o  (passes_on),
    .word_wanted_i(request.valid),
    .word_grant_o (word_grant),
    .word_o       (word),
    .checked_o    (checked[0]),
    .reject_o     (reject[0]),
    .valid_o      (valid[0]),
    .data_o       (data[0]),
    .*
  );

  kyanite_packer #(.Cfg(in_the_clear())) u_clear (
    .job_i        (clear_job),
    .checked_o    (checked[1]),
    .reject_o     (reject[1]),
    .drain_o      (request),
    .drain_grant_i(word_grant),
    .drain_data_i (word),
    .valid_o      (valid[1]),
    .data_o       (data[1]),
    .*
  );

  assign {checked_o, reject_o} = {checked != '0, reject != '0};
  assign {valid_o, data_o}     = {valid[is_clear], data[is_clear]};

  logic unused;
  assign unused = ^{request, random_i};

endmodule
