"""Seeded batches of mostly short commands on a hostile bus: the queue, loaded programs and `poly`.

The harness itself reports a stray access, an input that is read twice, a broken AXI rule or a
failed RTL assertion, and the driver reports a hang. With no queue, a batch runs one by one.
"""

import hashlib
import random
import struct
from collections import Counter
from functools import cache
from typing import NamedTuple

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, flip, hash_oracle, poly_oracle, set_bits
from support.gathering import gathering
from support.hostile import UPSETS, random_bus, random_upset

from kyanite._runtime import batch, loader
from kyanite._runtime.device import Device
from kyanite._runtime.request import Request, Slot
from kyanite._spec.generated.registers import Register
from kyanite._spec.operations import BY_NAME
from kyanite.errors import DeviceError, InvalidSignature

# In full, these alone are over 100,000 commands.
COMMANDS = {"light": 3_000, "mid": 80_000, "fast": 14_000, "poly": 4_000}
RUNS, SHARE = (10, 10) if FULL else (1, 100)
NOT_RUN = "the batch stopped before"


class Case(NamedTuple):
    """`expected` is the outputs, or the reason for a refusal."""

    item: batch.Item
    expected: object
    needs_the_last: bool = False


def case(operation, level, expected, needs_the_last=False, waits=False, **values):
    request = Request(BY_NAME[operation], level, values, whole=True)
    return Case(batch.Item(request, waits), expected, needs_the_last)


def some_bytes(rng):
    return rng.randbytes(rng.randrange(rng.choices([1, 40, 300, 4000], [3, 80, 16, 1])[0]))


def hashing(rng, _program):
    function, message = rng.randrange(4), some_bytes(rng)
    length = (32, 64)[function] if function < 2 else len(some_bytes(rng))
    digest = hash_oracle(function, message, length)
    return [case("hash", function, {"out": digest}, msg=message, out=length)]


def checking(rng, _program):
    message = some_bytes(rng)
    digest = hashlib.sha3_256(message).digest()
    wrong = [(flip(digest, rng.randrange(32)), "digest"), (digest[1:], "length")]
    digest, expected = rng.choice(wrong) if rng.random() < 0.1 else (digest, {})
    return [case("hash_check", 0, expected, msg=message, digest=digest)]


def derived(secret, label):
    return {"out": hashlib.shake_256(secret + label).digest(32)}


def chaining(rng, _program):
    """Each takes the output of the one before."""
    secret, label = rng.randbytes(32), some_bytes(rng)
    cases = [case("derive", 0, derived(secret, label), secret=secret, msg=label)]
    for _ in range(rng.randint(1, 3)):
        promised, expected = cases[-1].item.request.outputs["out"], cases[-1].expected["out"]
        cases.append(
            case("derive", 0, derived(expected, label), True, True, secret=promised, msg=label)
        )
    return cases


def through_a_slot(rng, _program):
    slot, secret, label = Slot(rng.randrange(8), 3), rng.randbytes(32), some_bytes(rng)
    kept = derived(secret, b"")["out"]
    return [
        case("slot_erase", 0, {}, slot=Slot(slot.number)),
        case("derive", 0, {}, True, secret=secret, out=slot),
        case("derive", 0, derived(kept, label), True, secret=slot, msg=label),
    ]


def loaded(rng, program):
    made, stored = program
    inputs, message = made.inputs(rng), some_bytes(rng)
    request = Request(loader.row_of(made.image), 0, inputs | {"message": message})
    return [Case(batch.Item(request, image=stored), made.expected(inputs, message))]


@cache
def scheme_pool():
    """Among them are commands that fail with most of their inputs still staged."""
    rng, kem, dsa = random.Random(0), KEM_ORACLES[0], DSA_ORACLES[0]
    seed, m = rng.randbytes(64), rng.randbytes(32)
    (ek, dk), (pk, sk) = kem.key_derive(seed), dsa.key_derive(m)
    (k, c), sig = kem._encaps_internal(ek, m), dsa.sign(sk, m, deterministic=True)
    return [
        ("kem_keygen", {"ek": ek, "dk": dk}, {"seed": seed}),
        ("kem_encaps", {"c": c, "k": k}, {"ek": ek, "m": m}),
        ("kem_decaps", {"k": k}, {"dk": dk, "c": c}),
        ("kem_check_ek", {}, {"ek": ek}),
        ("kem_check_ek", "modulus", {"ek": set_bits(ek, 0, 12, 4095)}),
        ("kem_pairwise", "key_hash", {"dk": flip(dk, -40), "m": m}),
        ("dsa_check_sk", "sk_range", {"sk": set_bits(sk, 1024, 3, 7)}),
        ("dsa_verify", {}, {"pk": pk, "sig": sig, "msg": m}),
        ("dsa_verify", "signature", {"pk": pk, "sig": sig, "msg": seed}),
    ]


def scheme(rng, _program):
    operation, expected, values = rng.choice(scheme_pool())
    return [case(operation, 0, expected, **values)]


@cache
def poly_pool():
    def packed(*polys):
        return b"".join(struct.pack("<256h", *each) for each in polys)

    rng, pool = random.Random(0), []
    for level in [0, 1, 2] * (8 if FULL else 1):
        a, b = ([poly_oracle.uniform(rng) for _ in range(level + 2)] for _ in "ab")
        beyond = [poly_oracle.Q if at == level else 0 for at in range(256)]
        pool += [
            ("poly_ntt", level, {"r": packed(poly_oracle.ntt(a[0]))}, {"a": packed(a[0])}),
            ("poly_intt", level, {"r": packed(poly_oracle.intt(b[0]))}, {"a": packed(b[0])}),
            (
                "poly_dot",
                level,
                {"r": packed(poly_oracle.dot(a, b))},
                {"a": packed(*a), "b": packed(*b)},
            ),
            ("poly_ntt", level, "modulus", {"a": packed(beyond)}),
        ]
    return pool


def arithmetic(rng, _program):
    operation, level, expected, values = rng.choice(poly_pool())
    return [case(operation, level, expected, **values)]


MAKERS = {hashing: 60, checking: 20, chaining: 8, through_a_slot: 0.7, loaded: 4, scheme: 1.5}


def random_batch(rng, profile, count, program):
    makers, cases = {arithmetic: 1} if profile == "poly" else MAKERS, []
    while len(cases) < count:
        cases += rng.choices(list(makers), makers.values())[0](rng, program)
    return cases


def judge(cases, outcomes, upset):
    """Check each outcome. Gives a letter for each: right, hit by the upset, or not run."""
    letters, sound = "", True
    for each, outcome in zip(cases, outcomes, strict=True):
        sound = sound or not each.needs_the_last
        if isinstance(outcome, Exception):
            assert not any(any(room[0]) for room in each.item.request.outputs.values())
        if isinstance(outcome, DeviceError) and upset and UPSETS[upset] in str(outcome):
            letters, sound = letters + ("n" if NOT_RUN in str(outcome) else "h"), False
        elif sound and each.expected == "length":  # the driver's refusal, which nothing can upset
            assert outcome.reason == "length"
        elif sound:
            found = (
                outcome.value if hasattr(outcome, "value") else getattr(outcome, "reason", outcome)
            )
            assert ("signature" if isinstance(found, InvalidSignature) else found) == each.expected
            letters += "r"
    return letters


def run(device, cases, bus, upset=None):
    """Gives the letters, and the cycles that the batch took."""
    sim, work = device.simulator, batch.work_for(len(cases))
    with sim.bus(aligned=work, **bus):
        try:
            outcomes = batch.run(device, [each.item for each in cases], work)
        except DeviceError as error:
            assert upset == "reset" and UPSETS[upset] in str(error)
            return "h", 0
        bus_errors, cycles = sim.bus_errors, sim.command_cycles
    # A pulse that began in the last cycle must not hit the next batch.
    sim.read(Register.ID)

    letters = judge(cases, outcomes, upset)
    assert "n" not in letters.rstrip("n")
    # A completion's write is answered only once the next command has started.
    assert letters.count("h") <= (3 if upset == "failing_write" else 1)
    if upset in ("failing_read", "failing_write"):
        assert any(isinstance(each, Exception) for each in outcomes) or not bus_errors
        assert bus_errors or set(letters) <= {"r"}
    else:
        assert "hr" not in letters
    return letters, cycles


def load_one(rng, device):
    """Some have more loads than the core can plan."""
    made = gathering(rng, device.profile, rng.choice([1, 3, 8, rng.randrange(28, 40)]))
    inputs, fragments = made.inputs(rng), [some_bytes(rng) for _ in range(rng.randrange(4))]
    with device.simulator.bus(**random_bus(rng)):
        result = loader.run(device, made.image, inputs, iter(fragments))
    assert result.value == made.expected(inputs, b"".join(fragments))
    return made, loader.load(device, made.image)


@pytest.mark.parametrize("profile", COMMANDS if FULL else ["mid", "poly"])
@pytest.mark.parametrize("run_number", range(RUNS))
def test_random_batches_on_a_hostile_bus(rng, record_property, profile, run_number):
    device, tally, program = Device(profile, seed=rng.getrandbits(31)), Counter(), None
    while tally["commands"] < COMMANDS[profile] // SHARE:
        if profile != "poly" and (not program or rng.random() < 0.1):
            program = load_one(rng, device)
        # One by one, an upset could also come between two commands.
        count = rng.choice([1, 2, 5, 20, 60, 140]) if device.has_queue else 1
        seed, bus = rng.getrandbits(64), random_bus(rng)
        # The longest pauses cost as much as many commands, and show no more in a long batch.
        bus["longest_pause"] //= 1 + count // 5
        bus["stall_percent"] //= 1 + count // 50
        upset = None
        for _ in range(2):
            cases = random_batch(random.Random(seed), profile, count, program)
            print(tally["commands"], len(cases), seed, bus)
            letters, cycles = run(device, cases, bus, upset)
            ran = len(letters) - letters.count("n")
            tally.update(commands=ran, upset=letters.count("h"), queued=ran * device.has_queue)
            tally["loaded"] += sum(bool(each.item.image) for each in cases) * (ran == len(cases))
            if upset == "reset" and program:
                program = program[0], loader.load(device, program[0].image)
            if upset or len(cases) > (128 if device.has_queue else 1) or rng.random() < 0.2:
                break
            # The same seeds give the same timing, so that run says where to aim.
            beats = 200 if profile == "poly" else 14
            upset, settings, _ = random_upset(rng, cycles, beats * count, 2 * count, None)
            bus |= settings | {"decode_error": rng.random() < 0.5}
    for name, count in tally.items():
        record_property(name, count)
    assert tally["upset"]
