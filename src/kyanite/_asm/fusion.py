"""Folds pointwise passes into the transforms before them, on lanes that can do both at once."""

from __future__ import annotations

from kyanite._asm.grouping import group_transforms, part_groups
from kyanite._asm.ir import Listing, Poly, Word
from kyanite._spec.instructions import Factor
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Arithmetic


def fuses_inverse(profile: Profile) -> bool:
    """A shuffled order has no first row to treat apart."""
    return profile.fused_passes and profile.arithmetic is Arithmetic.LANES


def fuse(profile: Profile, listing: Listing) -> None:
    """Rewrites the listing with as few passes as the profile allows, and as few gaps in them."""
    part_groups(listing)
    if profile.fused_passes:
        _times_x(listing)
    group_transforms(profile, listing)
    if fuses_inverse(profile):
        _weights_and_addends(listing)


def _scalings(listing: Listing, factor: Factor) -> dict[Poly, Word]:
    """Each pass with that factor, by the polynomial that it multiplies."""
    words = (word for op in listing.ops for word in op.words)
    return {word.polys("v")[0]: word for word in words if word.operands.get("factor") is factor}


def _times_x(listing: Listing) -> None:
    """X·NTT(b) becomes one more layer of the transform."""
    passes = {v: each for v, each in _scalings(listing, Factor.X).items() if not each.polys("u")}
    folded = set()
    for transform in (word for op in listing.ops for word in op.words if word.writes):
        if transform.writes[0].transformed and (times_x := passes.get(transform.writes[0])):
            folded.add(times_x)
            transform.operands |= {"extra": times_x.writes[0], "has_extra": 1}
    listing.tasks = [task for task in listing.tasks if folded.isdisjoint(task.ops[0].words)]


def _weights_and_addends(listing: Listing) -> None:
    """An inverse transform's last layer adds, and leaves the pass after it only the first row."""
    words = [word for op in listing.ops for word in op.words]
    passes = _scalings(listing, Factor.UNTWIST)
    shared = {poly for word in words for poly in word.polys("src")}
    shared |= {poly for each in passes.values() for poly in each.polys("u")}
    for transform in (word for word in words if word.operands.get("inverse")):
        (body,) = transform.writes
        finish = passes[body]
        (result,) = finish.writes
        if addend := finish.polys("u"):
            transform.operands |= {"extra": addend[0], "has_extra": 1}
        if result in shared:
            body = Poly(body.dsa, body.secret)
            transform.operands |= {"copy": body, "has_copy": 1}
        finish.operands["first_row"] = 1
        result.overwrites = body
