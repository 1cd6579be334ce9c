"""The checker passes every program that ships, and refuses each that lacks a wait that it needs."""

import pytest
from support import FULL, linked, sample
from support.wait_mutants import Mutants

from kyanite import _programs, _waits
from kyanite._programs import shipped
from kyanite._spec.profiles import PROFILES

LOADING = [name for name, profile in PROFILES.items() if profile.program_ram]


def require_agreement(programs):
    """The checker refuses a mutant exactly if stalling some instruction reorders it."""
    verdicts = 0
    for program in programs:
        for verdict in Mutants(program).verdicts():
            assert bool(verdict.refusal) == verdict.reorders, (program.name, verdict)
            verdicts += 1
    assert verdicts


@pytest.mark.parametrize("profile", PROFILES if FULL else ["mid", "hardened"])
def test_every_rom_passes(profile):
    """An export checks its ROM too, and every profile is exported to be linted."""
    _programs.check_rom(PROFILES[profile])


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", LOADING)
def test_every_loadable_program_passes(profile):
    """Assembling one checks it."""
    key_pairs = [name for name in shipped.SOURCES if "+" in name]  # slow to schedule
    names = [name for name in shipped.SOURCES if FULL or name not in key_pairs]
    assert len(linked.loadable(PROFILES[profile], names)) >= 9


def test_every_released_program_passes():
    assert len(linked.released()) >= 26
    for program in linked.released():
        _waits.check_program(program.profile, program.words, [""] * len(program.words))


@pytest.mark.sampled(2)
@pytest.mark.parametrize(
    "profile", PROFILES if FULL else ["light", "fast", "poly", "masked", "saber"]
)
def test_mutants_of_the_rom(rng, profile):
    require_agreement(sample(rng, linked.in_rom(PROFILES[profile]), 3))


@pytest.mark.parametrize("profile", LOADING if FULL else ["fast"])
def test_mutants_of_the_loadable_programs(profile):
    names = shipped.SOURCES if FULL else ["Dilithium2-sign"]
    require_agreement(linked.loadable(PROFILES[profile], names))


def test_mutants_of_the_released_programs(rng):
    require_agreement(sample(rng, linked.released(), 1))


@pytest.mark.parametrize("profile", ["masked", "saber"])
def test_the_sweeps_short_cut_gives_the_verdicts_of_a_whole_check(rng, profile):
    program = next(each for each in linked.in_rom(PROFILES[profile]) if "decaps" in each.name)
    mutants, sources = Mutants(program), [""] * len(program.words)
    for address in sample(rng, mutants.addresses, 20):
        words = linked.with_wait(program.words, address)
        try:
            _waits.check_rom(program.profile, words, sources, {program.command: program.entry})
        except _waits.Hazard:
            assert mutants.refusal(address)
        else:
            assert not mutants.refusal(address)
