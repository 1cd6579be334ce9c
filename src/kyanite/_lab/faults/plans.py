"""Chooses the faults of a campaign: at random, or every one of a kind."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kyanite._lab.faults.faults import FLIP, SKIP, WORD_BITS, ZERO, Fault, skip
from kyanite._lab.faults.model import Model, Site
from kyanite._lab.faults.target import Target

Injection = tuple[Target, Fault]

# Of each 20 random faults: their kinds, and whether they strike a RAM.
_MIX = {(FLIP, False): 9, (ZERO, False): 1, (FLIP, True): 8, (ZERO, True): 1, (SKIP, False): 1}


def at_random(
    model: Model, targets: Sequence[Target], count: int, seed: int
) -> Iterator[Injection]:
    """The inputs take turns. A longer campaign begins with the faults of a shorter one."""
    rams = [site for site in model.sites.values() if site.is_ram]
    by_unit: dict[str, list[Site]] = defaultdict(list)
    for site in model.sites.values():
        by_unit[site.unit] += [site] * (not site.is_ram)
    units = [sites for sites in by_unit.values() if sites]
    chance = random.Random(f"faults {seed}")
    for number in range(count):
        target = targets[number % len(targets)]
        [(kind, in_ram)] = chance.choices(list(_MIX), list(_MIX.values()))
        if kind == SKIP:
            # A command that is denied issues nothing.
            yield target, skip(model, chance.choice(target.issues or range(target.cycles)))
            continue
        site = chance.choice(rams) if in_ram else _register(chance.choice(units), chance)
        yield target, in_site(kind, site, chance.randrange(target.cycles), chance)


def _register(sites: Sequence[Site], chance: random.Random) -> Site:
    """By bits alone, a unit's data would crowd out its flags. So half of the draws ignore size."""
    weights = [site.bits for site in sites] if chance.randrange(2) else None
    return chance.choices(sites, weights)[0]


def in_site(kind: str, site: Site, cycle: int, chance: random.Random) -> Fault:
    """A fault in a random bit or word of it."""
    while True:
        word, bit = chance.randrange(site.words), chance.randrange(site.width)
        if site.holds(word, bit):
            break
    if kind == ZERO:
        start = 0 if site.is_ram else bit - bit % WORD_BITS
        bit = next(at for at in range(start, bit + 1) if site.holds(word, at))
    return Fault(kind, site, word, bit, cycle)


def each_skip(target: Target) -> Iterator[Injection]:
    """Each instruction, each time that it issues."""
    return ((target, skip(target.model, cycle)) for cycle in target.issues)


def each_bit(target: Target, sites: Sequence[Site], *, every_change: bool) -> Iterator[Injection]:
    """Flips each bit of the sites, which the target watches, at the program's turning points, and
    in the cycles before and after the bit's first and last change, or every change.
    """
    changes = defaultdict(list)
    for site, word, bit, cycle in target.golden.changes:
        changes[site.name, word, bit].append(cycle)
    for site in sites:
        for word, bit in site.cells():
            changed = changes[site.name, word, bit]
            chosen = changed if every_change else changed[:1] + changed[-1:]
            cycles = {*target.turning_points, *chosen, *(cycle - 1 for cycle in chosen)}
            yield from ((target, Fault(FLIP, site, word, bit, cycle)) for cycle in sorted(cycles))
