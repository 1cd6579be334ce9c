"""The shipped programs' private operations on vectors of polynomials."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from kyanite._asm.arithmetic import Arithmetic
from kyanite._asm.fusion import fuses_inverse
from kyanite._asm.ir import Poly
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Digit, Factor


class Stacked(NamedTuple):
    """The transform of a polynomial a, or of a + 2⁹·b for two."""

    transform: Poly
    polys: int


class Vectors(Arithmetic):
    """Each takes its inputs, and writes its results into the program, only as they are needed."""

    def minus_dot(self, a: Sequence[Poly], b: Sequence[Poly]) -> Poly:
        """ML-KEM: -Σ aⱼ ∘ bⱼ, for vectors that are multiplied only this once."""

        def minus(total: Poly | None, odd: bool) -> Poly:
            for a_j, b_j in zip(a, b, strict=True):
                total = self.mac_half(total, a_j, odd, b_j, subtract=True)
            assert total
            return total

        # Taking X out of the sum costs one pass, where X·b would cost one for each term.
        return minus(self.times_x(minus(None, odd=True)), odd=False)

    def stack(self, polys: Iterable[Poly]) -> list[Stacked]:
        """ML-DSA: the transforms of polynomials whose products with c stay below 2⁸.

        Two share a transform where the lanes can part their products again.
        """
        polys, stacks = iter(polys), []
        while group := list(islice(polys, 2 if fuses_inverse(self.profile) else 1)):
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
