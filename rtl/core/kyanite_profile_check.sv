// Stops the elaboration of a profile whose units do not go together, or lack what they need.
module kyanite_profile_check
  import kyanite_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile
) ();

  function automatic bit one_of(int unsigned value, int unsigned least, int unsigned most);
    return value >= least && value <= most && (value & value - 1) == 0;  // a power of two
  endfunction

  localparam bit Multiplier = Cfg.arithmetic == ARITHMETIC_SCHOOLBOOK || Cfg.arithmetic == ARITHMETIC_KARATSUBA;
  localparam bit Masked = Cfg.shares == 2;
  localparam bit Shuffled = Cfg.arithmetic == ARITHMETIC_SHUFFLED_LANES;
  localparam bit Halved = Cfg.arithmetic == ARITHMETIC_HALVED_LANES;

  localparam bit StreamsFit = one_of(Cfg.bus_bytes, 4, 8) && one_of(Cfg.sponges, 1, 2)
      && one_of(Cfg.keccak_rounds, 1, 2) && one_of(Cfg.codec_words, 1, Cfg.bus_bytes / 2)
      && Cfg.codec_words <= Cfg.lanes && (Cfg.staging_rows == 0 || Cfg.bus_bytes == 8)
      && (Cfg.sponge_0 != SPONGE_WIDE || (Cfg.bus_bytes == 4 && 2 * Cfg.codec_words <= Cfg.lanes));

  localparam bit FoldFits = Cfg.sponge_0 == SPONGE_FOLDED ? one_of(Cfg.keccak_fold, 2, 32) && Cfg.keccak_rounds == 1
      : Cfg.keccak_fold == 1;

  localparam bit LanesFit = one_of(Cfg.lanes, 1, 8) && (Cfg.kem || Cfg.dsa) && Cfg.hints == Cfg.dsa
      && Cfg.memory_banks == 2 && Cfg.memory_ports == 2
      && Cfg.sampler_0 != SAMPLER_SABER && Cfg.sampler_1 != SAMPLER_SABER && Cfg.packer != PACKER_SABER;

  localparam bit MultiplierFits = (Cfg.lanes == 4 || Cfg.lanes == 16) && !(Cfg.kem || Cfg.dsa)
      && one_of(Cfg.multiplier_width, 16, 256) && Cfg.pipeline_stages <= 2
      && one_of(Cfg.memory_banks, 1, 4) && one_of(Cfg.memory_ports, 1, 2)
      && Cfg.sponges == 1 && Cfg.sampler_0 == SAMPLER_SABER && Cfg.packer == PACKER_SABER;

  localparam bit WordsFit = (Cfg.sampler_0 != SAMPLER_WORDS && Cfg.packer != PACKER_WORDS)
      || (Cfg.lanes == 1 && Cfg.sponges == 1 && Cfg.bus_bytes == 4 && !Cfg.dsa);

  localparam bit MaskingFits = one_of(Cfg.shares, 1, 2)
      && Cfg.sponge_0 != SPONGE_MASKED && Cfg.sampler_0 != SAMPLER_MASKED
      && Masked == (Cfg.sponge_1 == SPONGE_MASKED) && Masked == (Cfg.sampler_1 == SAMPLER_MASKED)
      && Masked == (Cfg.packer == PACKER_MASKED) && Masked == (Shuffled || Halved)
      && (!Masked || (Cfg.sponges == 2 && Cfg.bus_bytes == 4 && Cfg.kem))
      && (!Shuffled || (Cfg.lanes <= 2 && !Cfg.dsa)) && (!Halved || (Cfg.lanes == 4 && Cfg.dsa && Cfg.fused_passes));

  if (!StreamsFit) begin : gen_streams
    $error("illegal profile: the bus, the sponges or the words a cycle are out of range");
  end
  if (!FoldFits) begin : gen_fold
    $error("illegal profile: only the folded sponge has a fold, of 2 to 32, and it does one round at a time");
  end
  if (Multiplier ? !MultiplierFits : !LanesFit) begin : gen_arithmetic
    $error("illegal profile: the arithmetic does not take these rings, sizes, samplers or packer");
  end
  if (!WordsFit) begin : gen_words
    $error("illegal profile: the word sampler and packer need ML-KEM's ring, one lane and a 32-bit bus");
  end
  if (Masked && Cfg.curve != CURVE_NONE) begin : gen_curve
    $error("illegal profile: the X25519 unit is not masked");
  end
  if (Masked && Cfg.chained_packs) begin : gen_chained
    $error("illegal profile: a masked store unit forgets between jobs, so it cannot chain them");
  end
  if (!MaskingFits) begin : gen_masking
    $error("illegal profile: two shares need every masked unit, ML-KEM, a 32-bit bus, and at most two lanes, or four with ML-DSA");
  end

endmodule
