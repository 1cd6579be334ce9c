"""Faults that ML-DSA implementations have had, each tested for its whole kind."""

import copy
import hashlib
import itertools

import pytest
from support import (
    DSA_ORACLES,
    FULL,
    SIZES,
    SIZES_AND_LEVELS,
    TINY_AND_LEVELS,
    flip,
    in_full,
    refused,
    sample,
    set_bits,
    sign_counting_attempts,
)

from kyanite._runtime.device import Device, get_device
from kyanite._spec.generated.registers import Register, StatusBit
from kyanite.errors import InvalidSignature

RND = bytes(32)
SECRETS_OFFSET = 128  # sk = rho || K || tr || s1 || s2 || t0
SHAKE256_RATE = 136

everywhere = pytest.mark.parametrize(
    ("profile", "level"), [*SIZES_AND_LEVELS, *in_full(*TINY_AND_LEVELS)]
)


def sign(device, level, sk, message):
    return device.dsa_sign(level, sk, message, rnd=RND, format="internal")


def verify(device, level, pk, signature, message):
    return device.dsa_verify(level, pk, signature, message, format="internal")


def malformed_hints(hints, omega):
    """Encodings that a lax decoder reads as the same hints, or runs off the end of."""
    indices, ends = list(hints[:omega]), list(hints[omega:])
    used = ends[-1]
    assert ends[0] >= 2 and used < omega
    return {
        "unsorted": [indices[1], indices[0], *indices[2:], *ends],
        "repeated first": [indices[0], *indices[:-1], *(end + 1 for end in ends)],
        "repeated last": [*indices[:used], *indices[used - 1 : -1], *ends[:-1], used + 1],
        "first padding byte": [*indices[:used], 1, *indices[used + 1 :], *ends],
        "last padding byte": [*indices[:-1], 0x80, *ends],
        "count goes back": [*indices, ends[0], ends[0] - 1, *ends[2:]],
        "one too many": [*range(omega), *[omega] * (len(ends) - 1), omega + 1],
        "last count 255": [*indices, *ends[:-1], 255],
        "all counts 255": [*range(omega), *[255] * len(ends)],
    }


@pytest.mark.sampled(1)
@everywhere
def test_malformed_hints_are_rejected_in_bounded_time(rng, profile, level):
    device, oracle = get_device(profile), DSA_ORACLES[level]
    pk, sk = oracle.key_derive(rng.randbytes(32))
    split = -(oracle.omega + oracle.k)
    signatures = (oracle._sign_internal(sk, b"m", rng.randbytes(32)) for _ in itertools.count())
    signature = next(s for s in signatures if s[-oracle.k] >= 2 and s[-2] < s[-1] < oracle.omega)
    bound = verify(device, level, pk, signature, b"m").cycles + 1000
    for kind, hints in malformed_hints(signature[split:], oracle.omega).items():
        with pytest.raises(InvalidSignature):
            verify(device, level, pk, signature[:split] + bytes(hints), b"m")
        assert device.simulator.command_cycles <= bound, kind


def sign_with_a_wrong_commitment(oracle, sk, message, index):
    """A signature whose z and h fit its c̃, which differs from the true hash in one byte only."""
    mu = oracle._h(sk[64:128] + message, 64)
    cheat = copy.copy(oracle)

    def hash_wrongly(data, length):
        digest = oracle._h(data, length)
        return flip(digest, index) if data.startswith(mu) else digest

    cheat._h = hash_wrongly
    return cheat._sign_internal(sk, message, RND)


@pytest.mark.sampled(1)
@everywhere
def test_the_verdict_is_made_in_rtl_from_every_commitment_byte(rng, profile, level):
    device, oracle = get_device(profile), DSA_ORACLES[level]
    pk, sk = oracle.key_derive(rng.randbytes(32))
    good = oracle._sign_internal(sk, b"m", RND)
    last = oracle.c_tilde_bytes - 1
    indices = [0, *sample(rng, range(1, last), 2), last]
    forgeries = [sign_with_a_wrong_commitment(oracle, sk, b"m", index) for index in indices]
    for forged in [bytes(len(good)), *forgeries]:
        verify(device, level, pk, good, b"m")
        assert device.simulator.read(Register.STATUS) & StatusBit.VALID
        with device.simulator.bus() as writes, pytest.raises(InvalidSignature):
            verify(device, level, pk, forged, b"m")
        assert not device.simulator.read(Register.STATUS) & StatusBit.VALID
        assert writes == [], "the host was given something to compare"
    assert not Device(profile).simulator.read(Register.STATUS) & StatusBit.VALID


def hard_to_sign_with(extreme_coefficients):
    """An ML-DSA-44 key whose t0 is so large that most attempts need too many hints."""
    _, sk = DSA_ORACLES[0].key_derive(bytes(32))
    signs = (hashlib.sha256(str(i).encode()).digest()[0] & 1 for i in range(extreme_coefficients))
    t0 = sum(8191 * sign << 13 * i for i, sign in enumerate(signs))
    return set_bits(sk, 8 * (SECRETS_OFFSET + 8 * 96), 13 * extreme_coefficients, t0)


@pytest.mark.parametrize(("extreme", "attempts"), [(760, 113), (950, 645)][: 1 + FULL])
@pytest.mark.parametrize("profile", [*SIZES, "hardened"] if FULL else ["mid"])
def test_a_signature_of_over_a_hundred_attempts(profile, extreme, attempts):
    sk, message = hard_to_sign_with(extreme), b"\x04"
    expected, counted = sign_counting_attempts(DSA_ORACLES[0], sk, message)
    assert counted == attempts  # so κ passes 255
    assert sign(get_device(profile), 0, sk, message).value == expected


@pytest.fixture(scope="module")
def unlucky_seed():
    """An ML-DSA-65 seed for which some RejBoundedPoly finds too little in two blocks."""
    accepted = bytes((byte % 16 < 9) + (byte // 16 < 9) for byte in range(256))
    for number in itertools.count():
        seed = number.to_bytes(32, "little")
        rho_prime = hashlib.shake_256(seed + bytes([6, 5])).digest(96)[32:]
        for nonce in range(11):
            stream = hashlib.shake_256(rho_prime + bytes([nonce, 0])).digest(2 * SHAKE256_RATE)
            if sum(stream.translate(accepted)) < 256:
                return seed


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", [*SIZES, *in_full("hardened")])
def test_a_seed_for_which_rej_bounded_poly_needs_three_blocks(profile, unlucky_seed):
    keys = get_device(profile).dsa_keygen(1, unlucky_seed).value
    assert keys == DSA_ORACLES[1].key_derive(unlucky_seed)


@pytest.mark.sampled(1)
@everywhere
def test_no_signature_byte_leaves_before_the_attempt_is_accepted(rng, profile, level):
    device, oracle = get_device(profile), DSA_ORACLES[level]
    _, sk = oracle.key_derive(rng.randbytes(32))
    attempts = 0
    while attempts < 6:
        message = rng.randbytes(8)
        expected, attempts = sign_counting_attempts(oracle, sk, message)
    with device.simulator.bus() as writes:
        result = sign(device, level, sk, message)
    # Each byte crossed the bus once, so all that crossed is the accepted signature.
    written = [write.offset + i for write in writes for i in range(write.length)]
    assert sorted(written) == list(range(len(expected)))
    assert result.value == expected
    assert writes[0].cycle > result.cycles / 2


@pytest.mark.sampled(2)
@everywhere
def test_secrets_out_of_range_are_refused(rng, profile, level):
    device, oracle = get_device(profile), DSA_ORACLES[level]
    _, sk = oracle.key_derive(rng.randbytes(32))
    width = (2 * oracle.eta).bit_length()
    codes = itertools.cycle(range(2 * oracle.eta + 1, 1 << width))
    count = 256 * (oracle.l + oracle.k)
    one_in_each_polynomial = [start + rng.randrange(256) for start in range(0, count, 256)]
    for index in [0, *one_in_each_polynomial, count - 1]:
        bad = set_bits(sk, 8 * SECRETS_OFFSET + width * index, width, next(codes))
        with device.simulator.bus() as writes, refused("sk_range"):
            sign(device, level, bad, b"m")
        assert writes == []
    with refused("sk_range"):
        device.dsa_check_sk(level, bad)


def key_with_other_secrets(oracle, seed, other):
    """A consistent key with the rho and K of `seed`, but other s1 and s2."""
    twin = copy.copy(oracle)
    twin._expand_vector_from_seed = lambda _: oracle._expand_vector_from_seed(other)
    return twin._keygen_internal(seed)[1]


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("profile", "level"), SIZES_AND_LEVELS + TINY_AND_LEVELS)
def test_cycles_depend_on_no_secret(rng, profile, level):
    # With rho, K and mu the same, so are the matrix, the mask and the challenge. FIPS 204 lets
    # the time depend on those samplers and on rejections, so both keys sign at the first attempt.
    device, oracle = get_device(profile), DSA_ORACLES[level]
    seed = rng.randbytes(32)
    keys = [key_with_other_secrets(oracle, seed, rng.randbytes(64)) for _ in range(2)]
    assert len({device.dsa_check_sk(level, sk).cycles for sk in keys}) == 1

    keys[1] = keys[0][:SECRETS_OFFSET] + keys[1][SECRETS_OFFSET:]  # the same tr gives the same mu
    # The time may also depend on the hints, which are public. With t0 = 0 there are none.
    zero_t0 = sum(1 << 12 << 13 * i for i in range(256)).to_bytes(416, "little") * oracle.k
    keys = [sk[: -len(zero_t0)] + zero_t0 for sk in keys]
    message = rng.randbytes(8)
    while any(sign_counting_attempts(oracle, sk, message)[1] > 1 for sk in keys):
        message = rng.randbytes(8)
    first, second = (sign(device, level, sk, message) for sk in keys)
    assert first.value != second.value
    assert (first.cycles, first.wipe_cycles) == (second.cycles, second.wipe_cycles)
