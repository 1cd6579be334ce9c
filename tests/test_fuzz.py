"""Seeded commands of every kind on a hostile bus, with bus errors, zeroizes and resets.

The harness itself reports a stray access, a broken AXI rule or a failed RTL assertion, and the
driver reports a hang. Each command also shows that the core recovered from the one before.
"""

import hashlib
import random
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, LEVELS, SIZES, flip, hash_oracle, set_bits

from kyanite._device import Device
from kyanite._profiles import PROFILES
from kyanite._regs.layout import ControlBit, Register
from kyanite.errors import DeviceError, InputError, InvalidSignature

# In full, that is over 10,000 commands across the three sizes.
BATCHES, COMMANDS = (10, 334) if FULL else (1, 80)
KEYS = 4 if FULL else 1
SHA512_OID = bytes.fromhex("0609608648016503040203")
# Far longer than a register write takes on the slowest bus below.
ZEROIZE_LATENCY = 300


class Failure(NamedTuple):
    cause: str


SIGNATURE = Failure("signature")
UPSETS = {
    "failing_read": "a DMA read was answered with a bus error",
    "failing_write": "a DMA write was answered with a bus error",
    "intrusion": "cut short by a zeroize",
    "reset_at": "reset on request",
}


class Case(NamedTuple):
    """A method of `Device`, its arguments, and the value or `Failure` that it must give."""

    method: str
    arguments: tuple
    expected: object
    message: bytes | None = None
    options: dict | None = None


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


def bind(rng, device, case) -> Callable:
    """The call that runs a case, with its message whole or in fragments, some of them empty."""
    arguments = case.arguments
    if (message := case.message) is not None:
        if rng.random() < 0.6:
            cuts = sorted(rng.choices(range(len(message) + 1), k=rng.randrange(8)))
            message = [message[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        arguments += (message,)
    return lambda: getattr(device, case.method)(*arguments, **case.options or {})


def random_bus(rng):
    return {
        "seed": rng.getrandbits(64),
        "offset": rng.choice(["random", "random", 0, 4096 - rng.randrange(1, 40)]),
        "stall_percent": rng.choice([0, 0, 5, 30, 60, 85]),
        "longest_pause": rng.choice([0, 0, 20, 200, 1500]),
        "single_port": rng.random() < 0.3,
    }


def random_upset(rng, cycles, read_beats, write_bursts):
    """One disturbance of a command. Races gather at its ends, so those get more than their due."""

    def within(count):
        anywhere = rng.randint(1, count + 1)
        return max(
            1, rng.choice([anywhere, anywhere, rng.randint(1, 12), count - rng.randint(-4, 12)])
        )

    cycle = within(cycles) if rng.random() < 0.9 else cycles + rng.randrange(1, 1000)
    return rng.choice(
        [
            {"failing_read": within(read_beats)},
            {"failing_write": within(write_bursts)},
            {"intrusion": (cycle, Register.CONTROL, ControlBit.ZEROIZE)},
            {"reset_at": cycle},
        ]
    )


def outcome_of(call):
    try:
        return call().value
    except InputError as error:
        return Failure(error.reason)
    except InvalidSignature:
        return SIGNATURE
    except DeviceError as error:
        known = (upset for upset, text in UPSETS.items() if text in str(error))
        return Failure(next(known, str(error)))


def check_upset(device, case, call, bus, upset):
    """Run a disturbed command. It may go unharmed only if the upset came too late to matter."""
    [(kind, when)] = upset.items()
    with device.simulator.bus(**bus, **upset):
        outcome = outcome_of(call)
        bus_errors = device.simulator.bus_errors
    succeeded = not isinstance(outcome, Failure)
    assert outcome in (case.expected, Failure(kind))
    if kind.startswith("failing"):
        assert not succeeded if bus_errors else outcome == case.expected
    elif kind == "intrusion" and succeeded:
        assert device.simulator.command_cycles < when[0] + ZEROIZE_LATENCY
    return kind if outcome == Failure(kind) else "too late"


@pytest.mark.parametrize("batch", range(BATCHES))
@pytest.mark.parametrize("profile", SIZES)
def test_random_commands_on_a_hostile_bus(rng, profile, batch):
    device = Device(profile, seed=rng.getrandbits(31))
    beat = PROFILES[profile].bus_bytes
    tally = Counter()
    while tally.total() < COMMANDS:
        case = hash_case(rng) if rng.random() < 0.15 else rng.choice(pool())
        call, bus = bind(rng, device, case), random_bus(rng)
        print(tally.total(), case.method, case.arguments[0], bus)
        with device.simulator.bus(**bus) as writes:
            assert outcome_of(call) == case.expected
        tally["undisturbed"] += 1

        # The same seed gives the same timing, so that run says where to aim.
        if rng.random() < 0.8:
            inputs = [*case.arguments[1:], case.message or b""]
            read_beats = sum(map(len, inputs)) // beat
            upset = random_upset(
                rng, device.simulator.command_cycles, read_beats, len(writes) // 14
            )
            print(tally.total(), "again with", upset)
            bus["decode_error"] = rng.random() < 0.5
            tally[check_upset(device, case, call, bus, upset)] += 1
    print(tally)
    assert len(tally.keys() & UPSETS.keys()) >= (len(UPSETS) if FULL else 3)


@pytest.mark.parametrize("profile", SIZES)
def test_a_memory_may_serve_one_burst_at_a_time(rng, profile):
    """A command would hang here if an open write burst needed read data, or the reverse."""
    device = Device(profile)
    accepted = [case for case in pool() if not isinstance(case.expected, Failure)]
    one_of_each = {(case.method, case.arguments[0]): case for case in accepted}
    for case in [*one_of_each.values(), hash_case(rng)]:
        with device.simulator.bus(seed=rng.getrandbits(64), offset="random", single_port=True):
            assert outcome_of(bind(rng, device, case)) == case.expected, case.method
