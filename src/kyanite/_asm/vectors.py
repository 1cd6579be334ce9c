"""The shipped programs' private operations on vectors of polynomials."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

from kyanite._asm.arithmetic import Arithmetic, addend
from kyanite._asm.ir import Poly
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Digit, Factor, Half


class Multiplicand(NamedTuple):
    """ML-KEM: a transformed polynomial b, and what a whole column of the matrix shares with it."""

    b: Poly
    partner: Poly  # X·b, or with fused passes b + X·b


class Stacked(NamedTuple):
    """The transform of a polynomial a, or of a + 2⁹·b for two."""

    transform: Poly
    polys: int


class Vectors(Arithmetic):
    """Each takes its inputs, and writes its results into the program, only as they are needed."""

    def multiplicands(self, vector: Iterable[Poly]) -> list[Multiplicand]:
        """ML-KEM: prepares a vector for `dots`."""
        fused = self.profile.fused_passes
        return [Multiplicand(b, self.times_x(b, plus=b if fused else None)) for b in vector]

    def dots(
        self,
        rows: Sequence[Iterable[Poly]],
        vector: list[Multiplicand],
        totals: Iterable[Poly] | None = None,
    ) -> Iterator[Poly]:
        """ML-KEM: total + Σ aⱼ ∘ bⱼ for each row a (FIPS 203, algorithms 11 and 12)."""
        # The lanes make these while the first rows are sampled. The last one parts the last two
        # results, so that the store unit is done with one when the other comes.
        later = repeat(None) if totals is None else iter(totals)
        starts = chain(list(islice(later, len(rows) - 1)), later)
        if self.profile.fused_passes:
            for first in range(0, len(rows), 2):
                yield from self._three_products(rows[first : first + 2], vector, starts)
        else:
            yield from (self._four_products(row, vector, next(starts)) for row in rows)

    def _four_products(
        self, row: Iterable[Poly], vector: list[Multiplicand], total: Poly | None
    ) -> Poly:
        """The product of a₀ + a₁X with b is a₀·b + a₁·(X·b)."""
        for a, (b, x_b) in zip(row, vector, strict=True):
            total = self.mac_half(total, a, False, b)
            total = self.mac_half(total, a, True, x_b)
        assert total
        return total

    def _three_products(
        self,
        rows: Sequence[Iterable[Poly]],
        vector: list[Multiplicand],
        totals: Iterator[Poly | None],
    ) -> Iterator[Poly]:
        """With g = b + X·b and m = b₀·(a₁ - a₀), the product is (g₀·a₁ - m) + (g₁·a₀ + m)·X.

        A lane has two multipliers, so one pass sums the m of two rows.
        """
        columns: list[tuple[Poly, ...]] = []
        operands: dict[str, int | Poly] = {}
        for column, (b, _) in zip(zip(*rows, strict=True), vector, strict=True):
            columns.append(column)
            m = self._lanes(isa.MAC_PAIR, v=column[0], u=column[-1], has_u=1, w=b, **operands)
            operands = {"y": m, "has_y": 1}
        halves = zip(zip(*columns, strict=True), (Half.LOW, Half.HIGH), strict=False)
        for row, half in halves:
            total = next(totals)
            terms = list(zip(row, vector, strict=True))
            # A pass that adds both m and a total takes every bank, so it comes last: the packer
            # has by then made a start on the row before.
            adds_m = len(terms) - 1 if total else 0
            for at, (a, (_, g)) in enumerate(terms if half is Half.LOW else reversed(terms)):
                m_half: dict[str, int | Poly] = operands | {"half": half} if at == adds_m else {}
                total = self._lanes(isa.MAC_CROSS, v=a, w=g, **m_half, **addend(total))
            assert total
            yield total

    def minus_dot(self, a: Sequence[Poly], b: Sequence[Poly]) -> Poly:
        """ML-KEM: -Σ aⱼ ∘ bⱼ, for vectors that are multiplied only this once."""
        # Taking X out of the sum costs one pass, where X·b would cost one for each term.
        even: Poly | None = None
        odd: Poly | None = None
        for j, (a_j, b_j) in enumerate(zip(a, b, strict=True), 1):
            odd = self.mac_half(odd, a_j, True, b_j, subtract=True)
            if j == len(a):
                even = self.times_x(odd, plus=even)
            even = self.mac_half(even, a_j, False, b_j, subtract=True)
        assert even
        return even

    def stack(self, polys: Iterable[Poly]) -> list[Stacked]:
        """ML-DSA: the transforms of polynomials whose products with c stay below 2⁸.

        Two share a transform where the lanes can part their products again.
        """
        polys, stacks = iter(polys), []
        while group := list(islice(polys, 2 if self.profile.stacks_keys else 1)):
            both = self._scale(Factor.DIGIT, group[1], group[0]) if group[1:] else group[0]
            stacks.append(Stacked(self.ntt(both), len(group)))
        return stacks

    def add_products(
        self, addends: Iterable[Poly], c_hat: Poly, stacks: list[Stacked], subtract: bool = False
    ) -> Iterator[Poly]:
        """ML-DSA: each addend ± c times the matching polynomial of `stacks`."""
        addends = iter(addends)
        for transform, polys in stacks:
            product = self.mac(None, transform, c_hat, subtract)
            if polys == 1:
                yield self.intt(product, plus=next(addends))
                continue
            both = self.intt(product)
            for digit in (Digit.LOW, Digit.HIGH):
                yield self._lanes(isa.SCALE, v=both, u=next(addends), has_u=1, digit=digit, dsa=1)
