"""Moves work to where the lanes wait for a sponge."""

from __future__ import annotations

from collections import Counter

from kyanite._asm.ir import Listing, Op, Poly, Task, Word
from kyanite._asm.recorder import word
from kyanite._asm.timing import pairs_transforms
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Factor
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Sponge

_PRODUCTS = (isa.MAC_EVEN, isa.MAC_ODD, isa.MAC_CROSS)


def have_time(profile: Profile) -> bool:
    """Whether a transform fits into the wait for a hash and a sample."""
    slow_sponge = any(channel.sponge is Sponge.MASKED for channel in profile.channels)
    return slow_sponge or pairs_transforms(profile, dsa=False)


def _result(task: Task) -> Poly:
    return task.ops[0].words[0].writes[0]


def transform_message_early(listing: Listing) -> None:
    """Turns NTT⁻¹(Σ) + (e + μ) into NTT⁻¹(NTT(μ) + Σ) + e, for a secret μ that is unpacked.

    That is more work. But the lanes have nothing to do until the first noise is sampled, and no
    cycle to spare after it, so the transform is free and the addition was not.
    """
    tasks = listing.tasks
    words = [each for op in listing.ops for each in op.words]
    steps = ((task, each) for task in tasks for op in task.ops for each in op.words)
    makers = {poly: task for task, each in steps for poly in each.writes}
    reads = Counter(poly for each in words for poly in each.reads)
    noise = next((task for task in tasks if task.seed and _result(task).secret), None)

    def maker(step: Word | None, role: str, *instructions: isa.Instruction) -> Word | None:
        """The step that makes an operand, if it is one of those and makes it for this use only."""
        polys = [poly for poly in (step.polys(role) if step else []) if reads[poly] == 1]
        made = [makers[poly].ops[-1].words[-1] for poly in polys]
        return next((each for each in made if each.instruction in instructions), None)

    for last in (each for each in words if each.operands.get("factor") is Factor.UNTWIST):
        addition = maker(last, "u", isa.SCALE)
        unpacking = maker(addition, "v", isa.UNPACK)
        first = maker(maker(last, "v", isa.TRANSFORM), "v", *_PRODUCTS)
        while first and first.polys("u"):
            first = maker(first, "u", *_PRODUCTS)
        if not (noise and addition and unpacking and first):
            continue
        shared = all(poly.secret for poly in addition.reads + first.writes)
        if addition.number("factor") != Factor.ONE or len(addition.reads) != 2 or not shared:
            continue
        (mu,) = unpacking.writes
        start, end = tasks.index(noise), tasks.index(makers[mu])
        passed = [data for task in tasks[start:end] for op in task.ops for data in op.stores]
        if start > end or any(a.overlaps(b) for a in passed for b in makers[mu].ops[0].loads):
            continue

        mu_hat = Poly(dsa=False, secret=True, transformed=True)
        transform = Op([word(isa.TRANSFORM, dst=mu_hat, v=mu)], makers[mu].ops[0].source)
        tasks[start:start] = [tasks.pop(end), Task([transform])]
        tasks.remove(makers[addition.writes[0]])
        first.operands |= {"u": mu_hat, "has_u": 1}
        last.operands["u"] = addition.operands["u"]
