"""On short programs with any waits, the checker agrees with a search of every interleaving."""

import functools

import pytest
from support import FULL, SIZES, linked
from support.random_programs import random_program
from support.timings import Machine, paths

from kyanite import _waits, microcode
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Buffer, Function, Unit
from kyanite._spec.profiles import PROFILES

SHAKE = Function.SHAKE256


def assembled(rng, profile, steps):
    """Random programs. Only a want of tiles may refuse one: the checker must pass the rest."""
    while True:
        program = functools.partial(random_program, type(rng)(rng.random()), steps, True)
        try:
            words = microcode.assemble(program, profile=profile).words
        except microcode.AssemblyError as error:
            assert "no tile" in str(error)
        else:
            yield linked.Linked("random", PROFILES[profile], words)


def refuses(program):
    try:
        _waits.check_program(program.profile, program.words, [""] * len(program.words))
    except _waits.Hazard:
        return True
    return False


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_what_the_assembler_writes_passes(rng, profile):
    programs = assembled(rng, profile, 20)
    for _ in range(300 if FULL else 10):
        assert not refuses(next(programs))


def test_an_attempts_first_transform_waits_for_the_pass_before_the_loop():
    def program(p):
        source, target = p.buffer(Buffer.DATA, 384), p.buffer(Buffer.OUTPUT, 384)
        poly = p.times_x(p.unpack(DecodeFormat.PLAIN12, source))
        p.begin_attempts(1)
        transformed = p.ntt(poly)
        p.retry_unless(p.compare_hash(p.hash(SHAKE, b"a", into=32), SHAKE, b"a"))
        p.pack(EncodeFormat.PLAIN12, transformed, target)

    words = microcode.assemble(program, profile="fast").words
    assert not refuses(linked.Linked("loop", PROFILES["fast"], words))


@pytest.mark.parametrize("profile", ["mid", "fast"])
def test_the_checker_refuses_what_some_interleaving_reorders(rng, profile):
    programs, verdicts = assembled(rng, profile, 3), set()
    for _ in range(100 if FULL else 5):
        program = next(programs)
        for _ in range(10):
            words = program.words
            waiting = [at for at, word in enumerate(words) if linked.wait_of(word)[0] != Unit.NONE]
            for at in [rng.choice(waiting), *rng.sample(range(len(words)), rng.randrange(3))]:
                words = linked.with_wait(words, at, rng.choice(list(Unit)), rng.randrange(4))
            mutant = program._replace(words=words)
            machines = [Machine(mutant, path) for path in paths(words, 0)]
            reorders = any(machine.reorders_in_any_timing() for machine in machines)
            stalls = any(m.reorders_if_stalled(n) for m in machines for n in range(len(m.steps)))
            assert refuses(mutant) == reorders == stalls, words
            verdicts.add(reorders)
    assert verdicts == {False, True}
