"""No byte of a message is lost, at any length, alignment or split."""

import hashlib

import pytest
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA44PrivateKey
from dilithium_py.ml_dsa import ML_DSA_44
from support import FULL, MUTATING, SIZES, hash_oracle, refused, sample

from kyanite._runtime.device import get_device
from kyanite._spec.profiles import PROFILES

RATES = (136, 72, 168, 136)
SEED = bytes(range(32))
PK, SK = ML_DSA_44.key_derive(SEED)
SIGNER = MLDSA44PrivateKey.from_seed_bytes(SEED)  # fast enough to sign hundreds of messages

pytestmark = pytest.mark.parametrize("profile", SIZES)


@pytest.mark.sampled(4)
@pytest.mark.parametrize("function", range(4))
def test_hashing_at_every_length_and_alignment(rng, profile, function):
    device, offsets = get_device(profile), range(PROFILES[profile].bus_bytes)
    exhaustive = MUTATING and (profile, function) == ("mid", 3)
    for length in range(2 * RATES[function] + 2):
        message = rng.randbytes(length)
        expected = hash_oracle(function, message, length + 1)
        for offset in offsets if exhaustive else sample(rng, offsets, 1):
            with device.simulator.bus(offset=offset):
                digest = device.hash(function, message, len(expected)).value
            assert digest == expected, (length, offset)


def test_hashing_fragments_on_a_stalling_bus(rng, profile):
    device = get_device(profile)
    for seed in range(400 if FULL else 30):
        lengths = [rng.choice([0, 1, rng.randrange(20), rng.randrange(300)]) for _ in range(6)]
        fragments = [rng.randbytes(length) for length in lengths]
        with device.simulator.bus(seed=seed, offset="random", stall_percent=30):
            digest = device.hash(0, iter(fragments), 32).value
        assert digest == hashlib.sha3_256(b"".join(fragments)).digest(), lengths


@pytest.mark.sampled(1)
def test_verifying_at_every_message_length(rng, profile):
    device, lengths = get_device(profile), range(2 * RATES[3] + 2)
    for length in lengths if MUTATING else sample(rng, lengths, 16):
        message, context = rng.randbytes(length), rng.randbytes(rng.choice([0, 0, 1, 5]))
        cut = rng.randint(0, length)
        stream = rng.choice([message, [message[:cut], message[cut:]]])
        with device.simulator.bus(seed=length, offset="random"):
            device.dsa_verify(0, PK, SIGNER.sign(message, context), stream, context=context)


@pytest.mark.sampled(1)
def test_signing_around_the_ends_of_blocks(rng, profile):
    device = get_device(profile)
    prefix = 64 + 2  # tr, the domain byte and the context's length
    lengths = [blocks * RATES[3] - prefix + step for blocks in (1, 2) for step in (-1, 0, 1)]
    for length in [0, *sample(rng, lengths, 2)]:
        message = rng.randbytes(length)
        with device.simulator.bus(seed=length, offset="random", stall_percent=20):
            signature = device.dsa_sign(0, SK, [message[:7], message[7:]], rnd=bytes(32)).value
        assert signature == ML_DSA_44.sign(SK, message, deterministic=True)


@pytest.mark.sampled(1)
def test_the_limits_of_the_context(rng, profile):
    device = get_device(profile)
    for context in (b"", rng.randbytes(255)):
        signature = device.dsa_sign(0, SK, b"m", rnd=bytes(32), context=context).value
        assert signature == ML_DSA_44.sign(SK, b"m", context, deterministic=True)
        device.dsa_verify(0, PK, signature, b"m", context=context)
    with refused("ctx_length"):
        device.dsa_sign(0, SK, b"m", rnd=bytes(32), context=bytes(256))
    # A length that wrapped to zero would make this signature fit.
    wrapped = SIGNER.sign(bytes(256) + b"m")
    with refused("ctx_length"):
        device.dsa_verify(0, PK, wrapped, b"m", context=bytes(256))
