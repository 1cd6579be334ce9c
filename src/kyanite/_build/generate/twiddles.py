"""The constants that the lanes multiply by, as rows in the order in which they are used.

The transforms are the standards', but the inverse spends no pass on its factor 1/n. A word takes
that factor with the first twiddle that it meets, which is at the start of a block. Only word 0
meets none: it gets a step of its own in the last layer, or else a pass with "Untwist". ML-DSA's
constants carry the Montgomery factor, and its 1/n also takes off the one that a product leaves.
"""

from __future__ import annotations

from dataclasses import dataclass

from kyanite._spec.formats import DSA_Q, KEM_Q
from kyanite._spec.instructions import DIGIT_BITS
from kyanite._spec.profiles import Profile

Row = list[int]


@dataclass(frozen=True)
class Ring:
    """A transform over `size` words, with a root ψ of order 2·size."""

    q: int
    size: int
    psi: int
    montgomery: int

    def power(self, exponent: int) -> int:
        return pow(self.psi, exponent, self.q) * self.montgomery % self.q

    @property
    def scale(self) -> int:
        return pow(self.size, -1, self.q) * self.montgomery

    def reverse(self, index: int) -> int:
        return int(f"{index:0{self.size.bit_length() - 1}b}"[::-1], 2)


KEM = Ring(KEM_Q, 128, 17, 1)
DSA = Ring(DSA_Q, 256, 1753, 1 << 23)


def _forward(ring: Ring, lanes: int) -> list[Row]:
    rows = []
    order = list(range(ring.size))  # which word is where
    length = ring.size // 2
    while length:
        first = ring.size // (2 * length)
        for start in range(0, ring.size, 2 * max(length, lanes)):
            tops = order[start : start + lanes]
            rows.append([ring.power(ring.reverse(first + top // (2 * length))) for top in tops])
            if length <= lanes:
                bottoms = order[start + lanes : start + 2 * lanes]
                order[start : start + 2 * lanes : 2] = tops
                order[start + 1 : start + 2 * lanes : 2] = bottoms
        length //= 2
    return rows


def _inverse(ring: Ring, lanes: int, word_0: list[Row]) -> list[Row]:
    rows = []
    order = list(range(ring.size))
    length = 1
    while length < ring.size:
        first = ring.size // (2 * length)
        rows += word_0 if first == 1 else []
        for start in range(0, ring.size, 2 * max(length, lanes)):
            if length <= lanes:
                both = order[start : start + 2 * lanes]
                order[start : start + 2 * lanes] = both[0::2] + both[1::2]
            # Every step of a block but its first has the same twiddles.
            for row in range(start, start + lanes * (1 + (length > lanes)), lanes):
                rows.append([
                    ring.power(-ring.reverse(first + top // (2 * length)))
                    * (1 if top % length else ring.scale) % ring.q
                    for top in order[row : row + lanes]
                ])  # fmt: skip
        length *= 2
    return rows


def _rows(values: list[int], lanes: int) -> list[Row]:
    return [values[start : start + lanes] for start in range(0, len(values), lanes)]


def sections(ring: Ring, profile: Profile) -> dict[str, list[Row]]:
    """Each kind of constant, by name."""
    lanes, one = profile.lanes, ring.power(0)
    word_0 = [[one * ring.scale % ring.q, *[one] * (lanes - 1)]]
    completes = profile.completes_inverse
    rows = {
        "Forward": _forward(ring, lanes),
        "Inverse": _inverse(ring, lanes, word_0 if completes else []),
        "Untwist": [[one] * lanes] if completes else word_0,
        "One": [[one] * lanes],  # also for every row of "Untwist" but the first
    }
    if ring is KEM:
        rows["X"] = _rows([ring.power(2 * ring.reverse(i) + 1) for i in range(ring.size)], lanes)
    else:
        rows["Digit"] = [[(one << DIGIT_BITS) % ring.q] * lanes]
    return rows


def layout(ring: Ring, profile: Profile) -> tuple[list[Row], dict[str, int]]:
    """All the rows, and the first row of each kind."""
    rows: list[Row] = []
    starts = {}
    for name, section in sections(ring, profile).items():
        starts[name] = len(rows)
        rows += section
    return rows, starts


def address_bits(profile: Profile) -> int:
    """The width of a row's address, for either ring."""
    return max(len(layout(ring, profile)[0]) for ring in (KEM, DSA)).bit_length()
