"""Figures that this project does not measure: the floors, and other people's designs."""

from __future__ import annotations

from dataclasses import dataclass

from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, SABER_SETS

Triple = tuple[int, int, int]

#: Each parameter set's operations, in the order of every `Triple`.
OPERATIONS = {
    **{entry.name: ("keygen", "encaps", "decaps") for entry in KEM_SETS},
    **{entry.name: ("keygen", "sign", "verify") for entry in DSA_SETS},
    **{entry.name: ("keygen", "encaps", "decaps") for entry in SABER_SETS},
}
#: The sets at which designs are compared.
KEM, DSA = "ML-KEM-768", "ML-DSA-65"


def _by_set(*triples: Triple) -> dict[str, Triple]:
    return dict(zip((entry.name for entry in KEM_SETS + DSA_SETS), triples, strict=True))


#: By the number of lanes.
FLOORS = {
    1: _by_set(
        *((2912, 3992, 5704), (5064, 6472, 8816), (7752, 9488, 12464)),
        *((12360, 98000, 18456), (19016, 160800, 27672), (29768, 190800, 40984)),
    ),
    4: _by_set(
        *((800, 1160, 1480), (1320, 1816, 2240), (1992, 2624, 3152)),
        *((3144, 24500, 4632), (4808, 40200, 6936), (7776, 47700, 10264)),
    ),
    8: _by_set(
        *((448, 688, 776), (696, 1040, 1144), (1032, 1480, 1600)),
        *((1608, 12250, 2328), (2440, 20100, 3480), (3888, 23850, 5144)),
    ),
}


@dataclass(frozen=True)
class Peer:
    """A design as its authors report it, with the vendor's tools unless its note says otherwise."""

    name: str
    lut: int
    dsp: int
    bram36: float
    clock: str
    cycles: dict[str, Triple]
    note: str = ""


TRUONG = Peer(
    "Truong et al. 2025",
    *(67310, 16, 27.5, "300 MHz, UltraScale+"),
    _by_set(
        *((890, 1470, 2180), (1190, 2000, 2840), (1550, 2440, 3310)),
        *((3180, 29000, 3290), (5020, 45900, 5570), (8240, 50000, 8000)),
    ),
)
CHOWDHURY = Peer(
    "Chowdhury 2022",
    *(22125, 4, 25, "161 MHz, Artix-7"),
    _by_set(
        *((2500, 3400, 4200), (3500, 4300, 5100), (4400, 5300, 6400)),
        *((16112, 32168, 18178), (32102, 56294, 29084), (49102, 80420, 43627)),
    ),
    "Does not say whether signing is a mean or a best case",
)
PEERS = (
    TRUONG,
    CHOWDHURY,
    Peer(
        "KaLi",
        *(23277, 4, 24, "270 MHz, UltraScale+"),
        {KEM: (6290, 7860, 11290), DSA: (23600, 48400, 26100)},
        "Signing is the best case",
    ),
    Peer("Nguyen et al. 2025", 7620, 4, 3, "169 MHz, Artix-7", {KEM: (3100, 3600, 5600)}),
    Peer(
        "Xing and Li",
        *(8796, 2, 3, "161 MHz in Vivado"),
        {KEM: (6316, 7925, 10049)},
        "The server's side. Its area is by Yosys",
    ),
    Peer(
        "Zhao et al. 2022",
        *(29998, 10, 11, "97 MHz, Artix-7"),
        {DSA: (5850, 49500, 6180)},
        "Cycles leave out input and output",
    ),
)
#: The design that each size sets out to beat in every operation.
RIVALS = {"mid": CHOWDHURY, "fast": TRUONG}


#: Published cores for one task, as a heading and rows, beside the page that compares with them.
SPECIALISTS: dict[str, tuple[tuple[str | float, ...], ...]] = {
    "masking": (
        ("Design", "Kyber-512 decaps cycles", "LUT"),
        ("Beckwith et al., masked", 51_000, 18_000),
    ),
    "poly": (("Design", "ML-KEM-768 `dot` cycles"), ("Policarpo et al.", 6_983)),
    "saber": (
        ("Design", "Saber keygen cycles", "encaps", "decaps"),
        ("Imran, at best", 3_836, 4_554, 4_908),
    ),
    "karatsuba": (("Design", "Cycles of one product", "LUT"), ("Wong's multiplier", 82, 77_546)),
    "rlwe": (
        ("Design", "Cycles", "LUT", "Flip-flop", "DSP", "BRAM36"),
        ("Wong 2021", 8_787, 1_125, 1_034, 3, 3),
    ),
    "k163": (
        ("Chowdhury 2022", "Ladder cycles", "τ-NAF cycles", "LUT", "DSP", "BRAM", "MHz"),
        ("One-cycle multiplier", 44_900, 72_600, 2_033, 3, 5, 109.5),
        ("Five-cycle multiplier", 110_500, 126_100, 1_220, 3, 5, 120.25),
    ),
}
