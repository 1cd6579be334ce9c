"""Seeded commands of every kind on a hostile bus, with bus errors, zeroizes, aborts and resets.

The harness itself reports a stray access, a broken AXI rule or a failed RTL assertion, and the
driver reports a hang. Each command also shows that the core recovered from the one before.
"""

import hashlib
import random
from collections import Counter
from collections.abc import Callable
from functools import cache
from operator import methodcaller
from typing import NamedTuple

import pytest
from support import (
    DSA_ORACLES,
    FULL,
    KEM_ORACLES,
    LEVELS,
    SIZES,
    flip,
    full_only,
    hash_oracle,
    set_bits,
)
from support.hostile import UPSETS, random_bus, random_upset
from support.shares import join, split

from kyanite._runtime.slots import Port, Slot, SlotDevice
from kyanite._spec.generated.registers import Register
from kyanite._spec.profiles import PROFILES
from kyanite._spec.rows import SlotKind
from kyanite.errors import AccessDenied, DeviceError, InputError, InvalidSignature

# In full, that is over 10,000 commands across the three sizes.
BATCHES, COMMANDS = (10, 334) if FULL else (1, 70)
KEYS = 2 if FULL else 1
SHA512_OID = bytes.fromhex("0609608648016503040203")
# Far longer than a register write takes on the slowest bus below.
ZEROIZE_LATENCY = 300


class Failure(NamedTuple):
    cause: str


SIGNATURE, DENIED = Failure("signature"), Failure("denied")
ERASING = {"zeroize", "pin", "reset"}
USE, EXPORT, SIDELOAD, LOCKED = 1, 2, 4, 8
OPEN = USE | EXPORT | SIDELOAD


class Slots(NamedTuple):
    """What a slot command needs, and what it must leave behind."""

    fill: Callable  # fills `source`, which also shows whether the slots were erased
    source: int
    entropy: bytes = b""
    sideload: bytes | None = None
    delivered: Callable = lambda device: None  # what has reached the target, if anything
    expected: object = None


class Case(NamedTuple):
    """A method of `Device`, its arguments, and the value or `Failure` that it must give."""

    method: str
    arguments: tuple
    expected: object
    message: bytes | None = None
    options: dict | None = None
    slots: Slots | None = None


def kem_cases(rng, level):
    oracle = KEM_ORACLES[level]
    seed, m = rng.randbytes(64), rng.randbytes(32)
    ek, dk = oracle.key_derive(seed)
    k, c = oracle._encaps_internal(ek, m)
    forged = flip(c, rng.randrange(len(c)))
    unreduced = set_bits(ek, 12 * rng.randrange(256 * oracle.k), 12, rng.randrange(3329, 4096))
    wrong_hash = flip(dk, -33 - rng.randrange(32))
    secret_bytes = 384 * oracle.k
    foreign = oracle.key_derive(rng.randbytes(64))[1][:secret_bytes] + dk[secret_bytes:]
    return [
        Case("kem_keygen", (level, seed), (ek, dk)),
        Case("kem_encaps", (level, ek, m), (c, k)),
        Case("kem_encaps", (level, unreduced, m), Failure("modulus")),
        Case("kem_decaps", (level, dk, c), k),
        Case("kem_decaps", (level, dk, forged), oracle.decaps(dk, forged)),
        Case("kem_decaps", (level, wrong_hash, c), Failure("key_hash")),
        Case("kem_check_ek", (level, ek), None),
        Case("kem_check_ek", (level, unreduced), Failure("modulus")),
        Case("kem_check_dk", (level, dk), None),
        Case("kem_check_dk", (level, wrong_hash), Failure("key_hash")),
        Case("kem_pairwise", (level, dk, m), None),
        Case("kem_pairwise", (level, foreign, m), Failure("key_mismatch")),
    ]


def dsa_cases(rng, level):
    oracle = DSA_ORACLES[level]
    seed = rng.randbytes(32)
    pk, sk = oracle.key_derive(seed)
    bits = (2 * oracle.eta).bit_length()
    position = 8 * 128 + bits * rng.randrange(256 * (oracle.k + oracle.l))
    out_of_range = set_bits(sk, position, bits, 2 * oracle.eta + 1)
    cases = [
        Case("dsa_keygen", (level, seed), (pk, sk)),
        Case("dsa_check_sk", (level, sk), pk),
        Case("dsa_check_sk", (level, flip(sk, -1 - rng.randrange(999))), Failure("key_mismatch")),
        Case("dsa_sign", (level, out_of_range), Failure("sk_range"), b"", {"rnd": seed}),
    ]
    for format in ("pure", "prehash", "internal", "mu"):
        rnd, message = rng.randbytes(32), rng.randbytes(64 if format == "mu" else 300)
        context = prefix = b""
        if format in ("pure", "prehash"):
            context = rng.randbytes(rng.choice([0, 255, rng.randrange(256)]))
            prefix = bytes([format == "prehash", len(context)]) + context
        if format == "prehash":
            message = SHA512_OID + hashlib.sha512(message).digest()
        sig = oracle._sign_internal(sk, prefix + message, rnd, external_mu=format == "mu")
        forged = flip(sig, rng.choice([rng.randrange(len(sig)), -1 - rng.randrange(oracle.omega)]))
        options = {"context": context, "format": format}
        cases += [
            Case("dsa_sign", (level, sk), sig, message, options | {"rnd": rnd}),
            Case("dsa_verify", (level, pk, sig), None, message, options),
            Case("dsa_verify", (level, pk, forged), SIGNATURE, message, options),
        ]
    return cases


def hash_case(rng):
    function, message = rng.randrange(4), rng.randbytes(rng.randrange(rng.choice([20, 400, 5000])))
    length = (32, 64)[function] if function < 2 else rng.randrange(rng.choice([20, 400, 5000]))
    expected = hash_oracle(function, message, length)
    return Case("hash", (function,), expected, message, {"out_len": length})


@cache
def pool():
    """The oracles are slower than the simulation, so their answers are worked out once."""
    rng = random.Random(0)
    makers = (kem_cases, dsa_cases)
    return [case for make in makers for level in LEVELS * KEYS for case in make(rng, level)]


def weight(case):
    """Long commands come up less often: an upset aims at one moment, however long they run."""
    rarity = {"dsa_sign": 12, "dsa_verify": 6, "dsa_check_sk": 2}.get(case.method, 1)
    return 1 / (rarity * (1 + case.arguments[0]))


def derived(secret, label=b""):
    return hashlib.shake_256(secret + label).digest(32)


def at_the_port(device):
    secret = device.simulator.take_secret()
    return join(secret) if secret and PROFILES[device.profile].shares > 1 else secret


def sink(rng, target, secret, rights=OPEN):
    """A destination, whether the source's `rights` allow it, and how to see what it got."""

    def in_slot(device):
        state = device.slot_query(target)
        if state.kind == SlotKind.EMPTY:
            return None
        return state.rights, device.derive(Slot(target), b"").value if rights & EXPORT else None

    seen = rights & OPEN, derived(secret) if rights & EXPORT else None
    to, needed, delivered, expected = rng.choice(
        [
            (None, USE | EXPORT, lambda device: None, None),
            (Slot(target, OPEN), USE, in_slot, seen),
            (Port.SIDELOAD, USE | SIDELOAD, at_the_port, secret),
        ]
    )
    return to, rights & needed == needed, {"delivered": delivered, "expected": expected}


@cache
def slot_pool():
    """The accepted cases of the pool that have a key, each with that key's generation."""
    found = []
    for case in pool():
        if case.method.endswith("keygen"):
            keygen = case
        if case.method in SLOT_CASES and not isinstance(case.expected, Failure):
            found.append((keygen, case))
    return found


def slot_case(rng):
    """A case of the pool, with its key in a slot and its seed and secret off the bus."""
    keygen, case = rng.choices(slot_pool(), [weight(case) for _, case in slot_pool()])[0]
    level, seed = keygen.arguments
    store = keygen.method.replace("keygen", "store")
    source, target = rng.sample(range(8), 2)
    rights = OPEN if rng.random() < 0.7 else rng.randrange(16)
    fill = methodcaller(store, level, seed, Slot(source, rights))
    make = derive_case if rng.random() < 0.25 else SLOT_CASES[case.method]
    return make(rng, case, Slots(fill, source), target, rights)


def store_case(rng, keygen, slots, target, rights):
    (level, seed), (public, _) = keygen.arguments, keygen.expected
    store, expand = (keygen.method.replace("keygen", verb) for verb in ("store", "public_key"))
    if rng.random() < 0.3:
        return Case(expand, (level, slots.source), public, slots=slots)

    def delivered(device):
        return (
            getattr(device, expand)(level, target).value if device.slot_query(target).kind else None
        )

    origin = rng.choice([seed, Port.ENTROPY, Port.SIDELOAD])
    entropy = seed if origin == Port.ENTROPY else b""
    slots = slots._replace(entropy=entropy, sideload=seed, delivered=delivered, expected=public)
    return Case(store, (level, origin, Slot(target, rights)), None, slots=slots)


def encaps_case(rng, case, slots, target, rights):
    (level, ek, m), (c, k) = case.arguments, case.expected
    to, _, delivery = sink(rng, target, k)
    slots = slots._replace(entropy=m, **delivery)
    return Case("kem_encaps_to", (level, ek, Port.ENTROPY, to), (c, b"" if to else k), slots=slots)


def decaps_case(rng, case, slots, target, rights):
    (level, _, c), k = case.arguments, case.expected
    to, allowed, delivery = sink(rng, target, k, rights)
    expected = (b"" if to else k) if allowed else DENIED
    arguments = level, Slot(slots.source), c, to
    return Case("kem_decaps_to", arguments, expected, slots=slots._replace(**delivery))


def pairwise_case(rng, case, slots, target, rights):
    arguments = case.arguments[0], Slot(slots.source), Port.ENTROPY
    slots = slots._replace(entropy=rng.randbytes(32))
    return Case("kem_pairwise_with", arguments, None if rights & USE else DENIED, slots=slots)


def sign_case(rng, case, slots, target, rights):
    return Case(
        "dsa_sign_with",
        (case.arguments[0], Slot(slots.source)),
        case.expected if rights & USE else DENIED,
        case.message,
        case.options | {"rnd": Port.ENTROPY},
        slots._replace(entropy=case.options["rnd"]),
    )


def derive_case(rng, _, slots, target, rights):
    parent, label = rng.randbytes(32), rng.randbytes(rng.randrange(400))
    secret = derived(derived(parent), label)
    to, allowed, delivery = sink(rng, target, secret, rights)
    fill = methodcaller("derive", parent, b"", Slot(slots.source, rights))
    expected = (b"" if to else secret) if allowed else DENIED
    slots = slots._replace(fill=fill, **delivery)
    return Case("derive", (Slot(slots.source),), expected, label, {"to": to}, slots)


SLOT_CASES = {
    "kem_keygen": store_case,
    "dsa_keygen": store_case,
    "kem_encaps": encaps_case,
    "kem_decaps": decaps_case,
    "kem_pairwise": pairwise_case,
    "dsa_sign": sign_case,
}


def bind(rng, device, case) -> Callable:
    """The call that runs a case, with its message whole or in fragments, some of them empty."""
    arguments = case.arguments
    if (message := case.message) is not None:
        if rng.random() < 0.6:
            cuts = sorted(rng.choices(range(len(message) + 1), k=rng.randrange(8)))
            message = [message[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        arguments += (message,)
    return lambda: getattr(device, case.method)(*arguments, **case.options or {})


def outcome_of(call, upset=None):
    try:
        return call().value
    except InputError as error:
        return Failure(error.reason)
    except InvalidSignature:
        return SIGNATURE
    except AccessDenied:
        return DENIED
    except DeviceError as error:
        return Failure(upset if upset and UPSETS[upset] in str(error) else str(error))


def run(device, case, call, bus, upset=None, cycle=0):
    """Run and check a command, which an upset spares only if it came too late to matter.

    Returns whether the upset hit, the command's cycles, and its write beats.
    """
    sim, slots = device.simulator, case.slots
    if slots:
        device.zeroize()
        device.set_port_timeout(500)
        slots.fill(device)
        sim.offer_seed(slots.sideload)
    with sim.bus(**{"entropy": slots and slots.entropy} | bus) as writes:
        outcome = outcome_of(call, upset)
        bus_errors, cycles = sim.bus_errors, sim.command_cycles
    # A pulse that began in the last cycle must not hit the next command.
    sim.read(Register.ID)

    hit, succeeded = upset and outcome == Failure(upset), not isinstance(outcome, Failure)
    assert hit or outcome == case.expected
    if upset in ("failing_read", "failing_write"):
        assert not succeeded if bus_errors else not hit
    elif upset and succeeded:
        assert upset != "starved" and cycles < cycle + ZEROIZE_LATENCY
    if slots:
        erased = device.slot_query(slots.source).kind == SlotKind.EMPTY
        assert erased or not hit if upset in ERASING else not erased
        assert slots.delivered(device) == (slots.expected if succeeded and not erased else None)
    return hit, cycles, len(writes)


def random_case(rng):
    kind = rng.random()
    if kind < 0.5:
        return hash_case(rng) if kind < 0.12 else slot_case(rng)
    return rng.choices(pool(), [weight(case) for case in pool()])[0]


@pytest.mark.parametrize("profile", SIZES if FULL else ["mid"])
@pytest.mark.parametrize("batch", range(BATCHES))
def test_random_commands_on_a_hostile_bus(rng, record_property, profile, batch):
    device = SlotDevice(profile, seed=rng.getrandbits(31))
    beat = PROFILES[profile].bus_bytes
    tally = Counter()
    while tally.total() < COMMANDS:
        case = random_case(rng)
        call, bus = bind(rng, device, case), random_bus(rng)
        print(tally.total(), case.method, case.arguments[0], bus)
        _, cycles, write_beats = run(device, case, call, bus)
        tally["undisturbed"] += 1

        # The same seed gives the same timing, so that run says where to aim.
        if rng.random() < 0.8:
            inputs = [data for data in (*case.arguments, case.message) if isinstance(data, bytes)]
            read_beats, entropy = sum(map(len, inputs)) // beat, case.slots and case.slots.entropy
            upset, settings, cycle = random_upset(
                rng, cycles, read_beats, write_beats // 14, entropy
            )
            print(tally.total(), "again with", upset, cycle)
            bus |= settings | {"decode_error": rng.random() < 0.5}
            tally[upset if run(device, case, call, bus, upset, cycle)[0] else "too late"] += 1
    print(tally)
    record_property("commands", tally.total())
    record_property("upset", sum(tally[upset] for upset in UPSETS))
    assert len(tally.keys() & UPSETS.keys()) >= (len(UPSETS) - 1 if FULL else 3)


def run_guarded(device, case, call, bus, upset=None):
    """The masks' seeds share the entropy port, so a result that is made from it is not known here.

    Returns whether the upset hit, the command's cycles, and its write beats.
    """
    sim, slots = device.simulator, case.slots
    if slots:
        device.zeroize()
        slots.fill(device)
        sim.offer_seed(slots.sideload and split(slots.sideload, random.Random(bus["seed"])))
    with sim.bus(**bus) as writes:
        outcome, cycles = outcome_of(call, upset), sim.command_cycles
    sim.read(Register.ID)
    assert not sim.alert
    hit = upset and outcome == Failure(upset)
    if slots and slots.entropy and not isinstance(case.expected, Failure):
        assert hit or not isinstance(outcome, Failure)
    else:
        assert hit or outcome == case.expected
    if slots and not upset and not slots.entropy:
        assert slots.delivered(device) == (None if outcome == DENIED else slots.expected)
    sim.take_secret()
    return hit, cycles, len(writes)


@full_only
@pytest.mark.parametrize("profile", ["hardened"])
@pytest.mark.parametrize("batch", range(4))
def test_no_false_alarm_on_a_hostile_bus(rng, record_property, profile, batch):
    device, tally = SlotDevice(profile, seed=rng.getrandbits(31)), Counter()
    while tally.total() < 150:
        case, bus = random_case(rng), random_bus(rng)
        if case.method == "derive":  # it takes no fragments here
            case = case._replace(arguments=(*case.arguments, case.message), message=None)
        call = bind(rng, device, case)
        print(tally.total(), case.method, case.arguments[0], bus)
        _, cycles, write_beats = run_guarded(device, case, call, bus)
        tally["undisturbed"] += 1
        upset, settings, cycle = random_upset(rng, cycles, 1000, write_beats // 14, None)
        print(tally.total(), "again with", upset, cycle)
        tally[upset if run_guarded(device, case, call, bus | settings, upset)[0] else "late"] += 1
    record_property("commands", tally.total())
    record_property("upset", sum(tally[upset] for upset in UPSETS))
    assert len(tally.keys() & UPSETS.keys()) >= 4


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_a_memory_may_serve_one_burst_at_a_time(rng, profile):
    """A command would hang here if an open write burst needed read data, or the reverse."""
    device = SlotDevice(profile)
    accepted = [case for case in pool() if not isinstance(case.expected, Failure)]
    one_of_each = {(case.method, case.arguments[0]): case for case in accepted}
    for case in [*one_of_each.values(), hash_case(rng)]:
        with device.simulator.bus(seed=rng.getrandbits(64), offset="random", single_port=True):
            assert outcome_of(bind(rng, device, case)) == case.expected, case.method
