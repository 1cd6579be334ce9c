"""Folds the pass after an inverse transform into it, on lanes that can do both at once."""

from __future__ import annotations

from kyanite._asm.grouping import group_transforms
from kyanite._asm.ir import Listing, Word
from kyanite._asm.ordering import postpone_addends, postpone_last_output_sample
from kyanite._asm.trailing import pack_twice
from kyanite._spec.instructions import Factor
from kyanite._spec.profiles import Profile


def fuse(profile: Profile, listing: Listing) -> None:
    """Rewrites the listing with as few passes as the profile allows, and as few gaps in them."""
    if profile.completes_inverse:
        _complete_inverses(listing)
        if profile.sponges > 1:
            postpone_addends(listing)
        elif profile.lanes > 1:  # they outrun the one sponge
            postpone_last_output_sample(listing)
    if profile.trailing_loads:
        pack_twice(listing)
    group_transforms(profile, listing)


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
