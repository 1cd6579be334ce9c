"""The ceilings on each profile's area and cycles. docs/evidence/figures.md has their methods."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

#: Of a command's budget, what the wipe after its interrupt may take besides.
WIPE_SHARE = 1 / 4

#: The cycles after which slow memory answers.
SLOW_LATENCY = 100

#: Ceilings on the mean, by parameter set and operation.
Cycles = Mapping[tuple[str, str], int]


class Chip(NamedTuple):
    """Ceilings on what `kyanite synth` reports for SkyWater's 130 nm cells."""

    area: float
    memory_bits: int


class Area(NamedTuple):
    """Ceilings on what `kyanite synth` reports for Xilinx 7-series cells."""

    lut: float
    dsp: float
    bram36: float
    logic_ns: float


class Margins(NamedTuple):
    """Ceilings on what slow memory adds to a command's cycles on ideal memory."""

    alone: int
    queued: int  # besides its wipe


@dataclass(frozen=True)
class Budget:
    """One profile's ceilings."""

    area: Area | None = None
    cycles: Cycles = field(default_factory=dict)
    chip: Chip | None = field(default=None, kw_only=True)
    least_mhz: float = field(default=0, kw_only=True)  # routed on the ECP5
    margins: Margins | None = None

    def on_slow_memory(self, ideal: float) -> int | None:
        """The ceiling for a command that takes `ideal` cycles on ideal memory."""
        return int(ideal) + self.margins.alone if self.margins else None

    def queued(self, ideal: float, wipe_cycles: int) -> int | None:
        """The same from one completion to the next."""
        return int(ideal) + wipe_cycles + self.margins.queued if self.margins else None

    @property
    def area_by_figure(self) -> dict[str, float]:
        """The ceilings under the names of their figures. A profile may have none."""
        return {name: float(x) for name, x in self.area._asdict().items()} if self.area else {}

    def exceeded(self, area: Mapping[str, float]) -> list[str]:
        """The names of the figures that are over their ceilings."""
        return [name for name, ceiling in self.area_by_figure.items() if area[name] > ceiling]


def fits(cycles: float, wipe_cycles: int, ceiling: int) -> bool:
    """Whether both a command and its wipe are within the command's budget."""
    return cycles <= ceiling and wipe_cycles <= ceiling * WIPE_SHARE


def _kem(name: str, keygen: int, encaps: int, decaps: int) -> Cycles:
    return {(name, "keygen"): keygen, (name, "encaps"): encaps, (name, "decaps"): decaps}


def _dsa(name: str, keygen: int, sign: int, verify: int) -> Cycles:
    return {(name, "keygen"): keygen, (name, "sign"): sign, (name, "verify"): verify}


_TINY = {
    **_kem("ML-KEM-512", 9_000, 12_800, 18_000),
    **_kem("ML-KEM-768", 14_800, 19_700, 26_500),
    **_kem("ML-KEM-1024", 21_800, 28_000, 36_300),
    **_dsa("ML-DSA-44", 35_400, 290_000, 49_800),
    **_dsa("ML-DSA-65", 53_500, 461_000, 74_100),
    **_dsa("ML-DSA-87", 81_500, 542_000, 109_000),
}
_LIGHT = {
    **_kem("ML-KEM-512", 3_600, 4_850, 6_850),
    **_kem("ML-KEM-768", 5_900, 7_500, 10_100),
    **_kem("ML-KEM-1024", 8_750, 10_700, 13_800),
    **_dsa("ML-DSA-44", 13_500, 99_700, 19_000),
    **_dsa("ML-DSA-65", 20_300, 159_000, 28_200),
    **_dsa("ML-DSA-87", 31_000, 187_000, 41_300),
}
_MID = {
    **_kem("ML-KEM-512", 1_050, 1_420, 1_830),
    **_kem("ML-KEM-768", 1_600, 2_090, 2_630),
    **_kem("ML-KEM-1024", 2_280, 2_900, 3_550),
    **_dsa("ML-DSA-44", 3_500, 25_000, 4_900),
    **_dsa("ML-DSA-65", 5_200, 39_500, 7_150),
    **_dsa("ML-DSA-87", 8_950, 47_700, 10_500),
}
_FAST = {
    **_kem("ML-KEM-512", 700, 940, 1_230),
    **_kem("ML-KEM-768", 960, 1_350, 1_700),
    **_kem("ML-KEM-1024", 1_250, 1_780, 2_230),
    **_dsa("ML-DSA-44", 1_910, 13_900, 2_650),
    **_dsa("ML-DSA-65", 2_810, 21_400, 3_750),
    **_dsa("ML-DSA-87", 4_450, 26_100, 5_600),
}
_HYBRID = {**_MID, ("X25519", "shared"): 45_000, **_kem("X-Wing", 47_000, 92_000, 94_000)}
_MASKED = {
    **_kem("ML-KEM-512", 3_300, 4_500, 6_400),
    **_kem("ML-KEM-768", 4_900, 6_500, 8_750),
    **_kem("ML-KEM-1024", 6_900, 8_850, 11_700),
}
_HARDENED = {
    **_kem("ML-KEM-512", 7_000, 9_000, 12_000),
    **_kem("ML-KEM-768", 10_000, 12_500, 16_000),
    **_kem("ML-KEM-1024", 14_000, 17_000, 21_000),
    **_dsa("ML-DSA-44", 18_000, 70_000, 11_000),
    **_dsa("ML-DSA-65", 26_000, 110_000, 16_000),
    **_dsa("ML-DSA-87", 40_000, 130_000, 23_000),
}

_STAGED = Margins(alone=300, queued=40)

#: A build with one scheme has the cycle budgets of its size.
BUDGETS = {
    "light": Budget(Area(13_000, 2, 16, 4.5), _LIGHT, least_mhz=95),
    "light-kem": Budget(Area(10_500, 2, 9, 4.5), _LIGHT),
    "light-dsa": Budget(None, _LIGHT),
    "mid": Budget(Area(19_000, 8, 24, 4.5), _MID, _STAGED, least_mhz=95),
    "mid-kem": Budget(None, _MID, _STAGED),
    "mid-dsa": Budget(None, _MID, _STAGED),
    "fast": Budget(Area(31_000, 16, 28, 4.5), _FAST, _STAGED, least_mhz=95),
    "fast-kem": Budget(None, _FAST, _STAGED),
    "fast-dsa": Budget(None, _FAST, _STAGED),
    "hybrid": Budget(Area(23_000, 24, 26, 4.5), _HYBRID, _STAGED),
    "masked": Budget(Area(28_000, 8, 14, 4.5), _MASKED),
    "hardened": Budget(Area(50_000, 24, 40, 4.5), _HARDENED),
    # On a chip, 65% of the cells of `light` in release 0.1.0, and no more RAM.
    "tiny": Budget(Area(7_500, 2, 16, 4.5), _TINY, chip=Chip(529_666, 378_880), least_mhz=95),
    "tiny-kem": Budget(Area(6_000, 2, 8, 4.5), _TINY),
    "tiny-dsa": Budget(None, _TINY),
    "tiny-verify": Budget(Area(5_000, 2, 8, 4.5), _TINY),
    # A fifth of the cycles that Policarpo et al. report.
    "poly": Budget(Area(5_000, 2, 5, 4.5), {("ML-KEM-768", "dot"): 1_400}),
    # From here on, the cycles are below those of the published design that each one follows.
    "saber": Budget(Area(26_000, 0, 8, 4.5), _kem("Saber", 3_800, 4_500, 4_900)),
    "saber-karatsuba": Budget(Area(90_000, 0, 8, 4.5), _kem("Saber", 2_200, 2_700, 3_000)),
    "rlwe": Budget(Area(1_350, 3, 4, 4.5), {("R-LWE", "poly_mul"): 8_700}),
    "k163": Budget(
        Area(2_440, 3, 5, 6.0), {("K-163", "ladder"): 44_000, ("K-163", "tnaf"): 60_000}
    ),
    "k163-small": Budget(
        Area(1_460, 3, 5, 6.0), {("K-163", "ladder"): 110_000, ("K-163", "tnaf"): 120_000}
    ),
}


def budget_of(profile: str) -> Budget:
    """The profile's row, or no ceilings for a build that has no row."""
    return BUDGETS.get(profile, Budget())
