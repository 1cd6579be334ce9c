"""Faults of masking to plant in the lab's copy of the core, to show that it finds them."""

from __future__ import annotations

from collections.abc import Collection

from kyanite._spec.profiles import Profile

_PACKER = "rtl/units/masking/kyanite_masked_packer.sv"
_SPONGE = "rtl/units/masking/kyanite_masked_sponge.sv"
_COEFFICIENTS = "rtl/units/masking/dsa/kyanite_masked_coefficients.sv"
_DSA_PACKER = "rtl/units/masking/dsa/kyanite_masked_dsa_packer.sv"

# Each adds to a file a register that nothing reads, so every result stays right.
_REGISTERS = {
    "shared-register": (
        _PACKER,
        """
  word_t waiting_q, both_shares_q;
  logic turn_q;

  always_ff @(posedge clk_i) begin
    turn_q        <= !turn_q && !clear_i;
    waiting_q     <= words_q[1];
    both_shares_q <= turn_q ? waiting_q : words_q[0];
  end
""",
    ),
    "unmasked-verdict": (
        _PACKER,
        """
  logic verdict_q;

  always_ff @(posedge clk_i) if (settled_o) verdict_q <= equal_o[0] ^ equal_o[1];
""",
    ),
    # One bit of the command's first digest shows for one cycle, among bits that change at random.
    "one-bit": (
        _SPONGE,
        """
  logic [63:0] wide_q;
  logic shown_q;

  always_ff @(posedge clk_i) begin
    shown_q    <= (shown_q || valid_o) && !clear_i;
    wide_q     <= random_i[63:0];
    wide_q[40] <= valid_o && !shown_q && shares_o[0][0] != shares_o[1][0];
  end
""",
    ),
    # The lowest bit alone, of each coefficient of y.
    "unmasked-y": (
        _COEFFICIENTS,
        """
  logic y_bit_q;

  always_ff @(posedge clk_i) y_bit_q <= in_field_q[17] && field_q[0][0] != field_q[1][0];
""",
    ),
    # Whether each coefficient passes its check.
    "unmasked-norm": (
        _DSA_PACKER,
        """
  logic outcome_q;

  always_ff @(posedge clk_i) outcome_q <= tested && in_interval[0] != in_interval[1];
""",
    ),
}

_STALE_SHARES = "stale-shares"
FLAWS = (*_REGISTERS, _STALE_SHARES)
#: Those that only a profile with ML-DSA has a place for.
DSA_FLAWS = tuple(flaw for flaw, (path, _) in _REGISTERS.items() if "/dsa/" in path)


def keeps_microcode(flaws: Collection[str]) -> bool:
    return _STALE_SHARES not in flaws


def planted_rtl(profile: Profile, flaws: Collection[str]) -> dict[str, str]:
    """The profile's RTL with those of `FLAWS` in it."""
    # Imported here, so that the command can list the flaws without loading the assembler.
    from kyanite._build import manifest
    from kyanite._lab.leakage import stale_shares

    rtl = manifest.sources(profile, None if keeps_microcode(flaws) else stale_shares.rom(profile))
    for path, text in (_REGISTERS[flaw] for flaw in flaws if flaw in _REGISTERS):
        body, end, rest = rtl[path].rpartition("endmodule")
        rtl[path] = body + text + end + rest
    return rtl
