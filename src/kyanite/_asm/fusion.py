"""Folds passes into their neighbours where the units can do both at once, and applies the plan."""

from __future__ import annotations

from kyanite._asm.addends import place_addends
from kyanite._asm.grouping import group_transforms
from kyanite._asm.ir import Listing, Word
from kyanite._asm.ordering import postpone_hashes_of_copies
from kyanite._asm.trailing import pack_twice
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DECODINGS, DecodeFormat, DecodeKind
from kyanite._spec.instructions import Factor
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Arithmetic


def fuse(profile: Profile, listing: Listing) -> None:
    """Rewrites the listing with as few passes as the profile allows, in the order of its plan."""
    if profile.completes_inverse:
        _complete_inverses(listing)
        _begin_challenges(listing)
        place_addends(listing)
    if profile.arithmetic is Arithmetic.HALVED_LANES:
        _order_public_passes(listing)
    if listing.plan.hashes_copies:
        postpone_hashes_of_copies(listing)
    if profile.trailing_loads:
        pack_twice(listing)
    group_transforms(profile, listing)
    samples = [task for task in reversed(listing.tasks) if task.seed]
    for task in samples[: listing.plan.spared]:
        task.ops[0].first_channel = True


def _order_public_passes(listing: Listing) -> None:
    """Only a secret gains from a shuffle."""
    for word in (word for op in listing.ops for word in op.words):
        if word.instruction.unit == "lanes" and not any(poly.secret for poly in word.reads):
            word.operands["prompt"] = 1


def _begin_challenges(listing: Listing) -> None:
    """Leaves two layers of a transform to the sampler, for a challenge that has no other use."""
    words = [word for op in listing.ops for word in op.words]
    for sample in (word for word in words if word.instruction is isa.SAMPLE):
        if DECODINGS[DecodeFormat(sample.number("format"))].kind is DecodeKind.DSA_BALL:
            reader, *others = (word for word in words if sample.writes[0] in word.reads)
            if reader.instruction is isa.TRANSFORM and not (others or reader.number("inverse")):
                sample.operands["begun"] = reader.operands["begun"] = 1


def _complete_inverses(listing: Listing) -> None:
    words = [word for op in listing.ops for word in op.words]
    makers = {poly: word for word in words for poly in word.writes}
    folded: set[Word] = set()
    for weighting in (word for word in words if word.operands.get("factor") is Factor.UNTWIST):
        transform = makers[weighting.polys("v")[0]]
        transform.operands["dst"] = weighting.writes[0]
        for addend in weighting.polys("u"):
            transform.operands |= {"addend": addend, "has_addend": 1}
        folded.add(weighting)
    listing.tasks = [task for task in listing.tasks if folded.isdisjoint(task.ops[0].words)]
