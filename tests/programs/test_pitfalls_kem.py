"""Faults that ML-KEM implementations have had, each tested for its whole kind."""

import hashlib
import itertools

import pytest
from support import (
    KEM_ORACLES,
    MUTATING,
    SIZES_AND_LEVELS,
    TINY_AND_LEVELS,
    flip,
    refused,
    sample,
    set_bits,
)

from kyanite._runtime.device import get_device
from kyanite._spec.generated.registers import Register

Q = 3329
SHAKE128_RATE = 168

pytestmark = pytest.mark.parametrize(("profile", "level"), SIZES_AND_LEVELS + TINY_AND_LEVELS)


def positions(rng, profile, level, count):
    """Both ends and a sample. A mutant meets every position on one parameter set."""
    if MUTATING and (profile, level) == ("mid", 0):
        return range(count)
    return [0, *sample(rng, range(1, count - 1), 30), count - 1]


def observe(device, command):
    """Everything that the host can see of a command, apart from the bytes that it writes."""
    with device.simulator.bus() as writes:
        result = command()
    reports = (Register.STATUS, Register.ERROR, Register.CYCLES, Register.WIPE_CYCLES)
    registers = [device.simulator.read(register) for register in reports]
    return result.cycles, result.wipe_cycles, writes, registers


@pytest.mark.sampled(2)
def test_the_modulus_check_covers_every_coefficient(rng, profile, level):
    device = get_device(profile)
    ek, _ = KEM_ORACLES[level].key_derive(rng.randbytes(64))
    count = 256 * KEM_ORACLES[level].k
    for index in positions(rng, profile, level, count):
        bad = set_bits(ek, 12 * index, 12, rng.choice([Q, 4095, rng.randrange(Q, 4096)]))
        with refused("modulus"):
            device.kem_check_ek(level, bad)
    for index in [0, *sample(rng, range(count), 8), count - 1]:
        with device.simulator.bus() as writes, refused("modulus"):
            device.kem_encaps(level, set_bits(ek, 12 * index, 12, Q), bytes(32))
        assert [write for write in writes if write.buffer_length == 32] == [], "a secret left"
    largest = sum((Q - 1) << 12 * index for index in range(count))
    device.kem_check_ek(level, set_bits(ek, 0, 12 * count, largest))


@pytest.mark.sampled(2)
def test_the_hash_check_covers_every_byte(rng, profile, level):
    device, oracle = get_device(profile), KEM_ORACLES[level]
    ek, dk = oracle.key_derive(rng.randbytes(64))
    _, c = oracle._encaps_internal(ek, bytes(32))
    in_hash = range(len(dk) - 64, len(dk) - 32)
    in_ek = [in_hash.start - len(ek), in_hash.start - 1]
    for index in [*in_hash, *in_ek]:
        with refused("key_hash"):
            device.kem_check_dk(level, flip(dk, index, 1 << rng.randrange(8)))
    for index in sample(rng, in_hash, 3):
        with refused("key_hash"):
            device.kem_decaps(level, flip(dk, index), c)


@pytest.mark.sampled(1)
def test_the_comparison_covers_every_ciphertext_byte(rng, profile, level):
    device, oracle = get_device(profile), KEM_ORACLES[level]
    ek, dk = oracle.key_derive(rng.randbytes(64))
    m = rng.randbytes(32)
    _, c = oracle._encaps_internal(ek, m)
    dk_pke, z = dk[: 384 * oracle.k], dk[-32:]
    for index in positions(rng, profile, level, len(c)):
        # With the message unchanged, re-encryption differs from the forgery in this byte alone.
        candidates = (flip(c, index, 1 << bit) for bit in range(8))
        forged = next(f for f in candidates if oracle._k_pke_decrypt(dk_pke, f) == m)
        rejection_key = hashlib.shake_256(z + forged).digest(32)
        assert device.kem_decaps(level, dk, forged).value == rejection_key, index


def test_implicit_rejection_is_invisible(rng, profile, level):
    device, oracle = get_device(profile), KEM_ORACLES[level]
    ek, dk = oracle.key_derive(rng.randbytes(64))
    _, c = oracle._encaps_internal(ek, rng.randbytes(32))
    accepted = observe(device, lambda: device.kem_decaps(level, dk, c))
    for forged in (flip(c, 0), flip(c, -1), bytes(len(c)), rng.randbytes(len(c))):
        assert observe(device, lambda c=forged: device.kem_decaps(level, dk, c)) == accepted


def test_cycles_depend_on_no_secret(rng, profile, level):
    # The public seed stays the same, since sampling the matrix takes a time that depends on it.
    device, oracle = get_device(profile), KEM_ORACLES[level]
    d = rng.randbytes(32)
    ek, dk = oracle.key_derive(d + bytes(32))
    _, c = oracle._encaps_internal(ek, bytes(32))
    split = 384 * oracle.k
    other_s = oracle.key_derive(rng.randbytes(64))[1][:split]
    seen = set()
    for secret, s in [(bytes(32), bytes(split)), (b"\xff" * 32, dk[:split]), (d, other_s)]:
        results = (
            device.kem_keygen(level, d + secret),
            device.kem_encaps(level, ek, secret),
            device.kem_decaps(level, s + dk[split:-32] + secret, c),
        )
        seen.add(tuple((result.cycles, result.wipe_cycles) for result in results))
    assert len(seen) == 1


def needs_four_blocks(rho, k):
    """Whether SampleNTT finds under 256 coefficients in three blocks, for some matrix entry."""
    for entry in itertools.product(range(k), repeat=2):
        stream = hashlib.shake_128(rho + bytes(entry)).digest(3 * SHAKE128_RATE)
        bits = int.from_bytes(stream, "little")
        if sum((bits >> shift) % 4096 < Q for shift in range(0, 8 * len(stream), 12)) < 256:
            return True
    return False


def test_a_seed_for_which_sample_ntt_needs_four_blocks(rng, profile, level):
    device, oracle = get_device(profile), KEM_ORACLES[level]
    d = rng.randbytes(32)
    while not needs_four_blocks(hashlib.sha3_512(d + bytes([oracle.k])).digest()[:32], oracle.k):
        d = rng.randbytes(32)
    ek, dk = oracle.key_derive(2 * d)
    k, c = oracle._encaps_internal(ek, d)
    assert device.kem_keygen(level, 2 * d).value == (ek, dk)
    assert device.kem_encaps(level, ek, d).value == (c, k)
    assert device.kem_decaps(level, dk, c).value == k
