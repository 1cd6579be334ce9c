"""The language's arithmetic on polynomials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kyanite._asm.arguments import checks_arguments
from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Op, Poly
from kyanite._asm.recorder import Recorder, scheme_name, word
from kyanite._asm.timing import pairs_transforms
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Factor


def _require_scheme(dsa: bool, *polys: Poly | None) -> None:
    if any(poly and poly.dsa != dsa for poly in polys):
        raise refuse(
            f"this step is {scheme_name(dsa)}'s, but an operand is {scheme_name(not dsa)}'s"
        )


def _require_no_product(*polys: Poly | None) -> None:
    if any(poly and poly.product for poly in polys):
        raise refuse("a result of `mac` must pass through `intt` first")


def addend(poly: Poly | None) -> dict[str, int | Poly]:
    """The operands that add a polynomial, if there is one."""
    return {"u": poly, "has_u": 1} if poly else {}


@checks_arguments
class Arithmetic(Recorder):
    """Operations on polynomials."""

    def ntt(self, poly: Poly) -> Poly:
        """The number-theoretic transform."""
        return next(self.ntts([poly]))

    def ntts(self, polys: Sequence[Poly]) -> Iterator[Poly]:
        """The transform of each, written into the program when it is first asked for.

        They go in interleaved pairs where one alone would leave the lanes idle.
        """
        dsa = any(poly.dsa for poly in polys)
        _require_scheme(dsa, *polys)
        _require_no_product(*polys)
        if any(poly.transformed for poly in polys):
            # The lanes would read its middle row before the transform before had written it.
            raise refuse("transforms what is already a result of `ntt`")
        return self._transforms(polys, dsa, source_line())

    def _transforms(self, polys: Sequence[Poly], dsa: bool, line: str) -> Iterator[Poly]:
        size = 2 if pairs_transforms(self.profile, dsa) else 1
        for start in range(0, len(polys), size):
            words = [
                word(isa.TRANSFORM, dst=Poly(dsa, poly.secret, transformed=True), v=poly, dsa=dsa)
                for poly in polys[start : start + size]
            ]
            words[0].operands["paired"] = len(words) == 2
            self._add(Op(words, line))
            yield from [transform.writes[0] for transform in words]

    def intt(self, product: Poly, plus: Poly | None = None) -> Poly:
        """The inverse transform of a sum of products, plus an optional polynomial."""
        if product.dsa and not product.product:
            raise refuse("ML-DSA's `intt` takes only a result of `mac`, whose factor it takes off")
        _require_no_product(plus)
        unweighted = self._lanes(isa.TRANSFORM, v=product, inverse=1, dsa=product.dsa)
        return self._scale(Factor.UNTWIST, unweighted, plus)

    def add(self, a: Poly, b: Poly) -> Poly:
        """a + b."""
        if a.product != b.product:
            _require_no_product(a, b)
        result = self._scale(Factor.ONE, b, a)
        result.product = a.product
        return result

    def times_x(self, poly: Poly, plus: Poly | None = None) -> Poly:
        """ML-KEM: the product with X in the NTT domain, plus an optional polynomial."""
        _require_scheme(False, poly)
        return self._scale(Factor.X, poly, plus)

    def mac(self, total: Poly | None, a: Poly, b: Poly, subtract: bool = False) -> Poly:
        """ML-DSA: total ± a ∘ b. The product carries a factor that `intt` takes off."""
        _require_scheme(True, total, a, b)
        _require_no_product(a, b)
        if total and not total.product:
            raise refuse("the total must be a result of `mac`; add anything else in `intt`")
        result = self._lanes(isa.MAC, w=a, v=b, subtract=subtract, **addend(total))
        result.product = True
        return result

    def mac_half(
        self, total: Poly | None, a: Poly, odd: bool, b: Poly, subtract: bool = False
    ) -> Poly:
        """ML-KEM: total ± a₀·b or a₁·b for each residue a₀ + a₁X of `a`."""
        _require_scheme(False, total, a, b)
        instruction = isa.MAC_ODD if odd else isa.MAC_EVEN
        return self._lanes(instruction, w=a, v=b, subtract=subtract, **addend(total))

    def _scale(self, factor: Factor, poly: Poly, plus: Poly | None) -> Poly:
        _require_scheme(poly.dsa, plus)
        return self._lanes(isa.SCALE, v=poly, factor=factor, dsa=poly.dsa, **addend(plus))

    def _lanes(self, instruction: isa.Instruction, **operands: int | Poly) -> Poly:
        step = word(instruction, **operands)
        result = Poly(step.reads[0].dsa, any(poly.secret for poly in step.reads))
        step.operands["dst"] = result
        self._add(Op([step], source_line()))
        return result
