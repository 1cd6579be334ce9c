"""Seeded random inputs, against kyber-py, dilithium-py and hashlib. These need no vectors."""

import hashlib

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, SIZES, SIZES_AND_LEVELS, flip, hash_oracle

from kyanite._runtime.device import get_device
from kyanite.errors import InvalidSignature

ROUNDS = 20 if FULL else 1
SHA512_OID = bytes.fromhex("0609608648016503040203")


@pytest.mark.sampled(3)
@pytest.mark.parametrize(("profile", "level"), SIZES_AND_LEVELS)
def test_ml_kem(rng, profile, level):
    device, oracle = get_device(profile), KEM_ORACLES[level]
    for _ in range(3 * ROUNDS):
        seed, m = rng.randbytes(64), rng.randbytes(32)
        ek, dk = oracle.key_derive(seed)
        k, c = oracle._encaps_internal(ek, m)
        assert device.kem_keygen(level, seed).value == (ek, dk)
        assert device.kem_encaps(level, ek, m).value == (c, k)
        assert device.kem_decaps(level, dk, c).value == k
        for forged in (rng.randbytes(len(c)), bytes(len(c)), b"\xff" * len(c)):
            assert device.kem_decaps(level, dk, forged).value == oracle.decaps(dk, forged)
        device.kem_check_ek(level, ek)
        device.kem_check_dk(level, dk)
        device.kem_pairwise(level, dk, m)


@pytest.mark.parametrize(("profile", "level"), SIZES_AND_LEVELS)
def test_ml_dsa_keys(rng, profile, level):
    device = get_device(profile)
    for _ in range(ROUNDS):
        seed = rng.randbytes(32)
        pk, sk = DSA_ORACLES[level].key_derive(seed)
        assert device.dsa_keygen(level, seed).value == (pk, sk)
        assert device.dsa_check_sk(level, sk).value == pk


@pytest.mark.sampled(5)
@pytest.mark.parametrize("format", ["pure", "prehash", "internal", "mu"])
@pytest.mark.parametrize(("profile", "level"), SIZES_AND_LEVELS)
def test_ml_dsa_signatures(rng, profile, level, format):
    device, oracle = get_device(profile), DSA_ORACLES[level]
    for _ in range(ROUNDS):
        pk, sk = oracle.key_derive(rng.randbytes(32))
        rnd = rng.choice([bytes(32), rng.randbytes(32)])
        message = rng.randbytes(64 if format == "mu" else rng.randrange(1, 600))
        context = prefix = b""
        if format in ("pure", "prehash"):
            context = rng.randbytes(rng.randrange(256))
            prefix = bytes([format == "prehash", len(context)]) + context
        if format == "prehash":
            message = SHA512_OID + hashlib.sha512(message).digest()
        options = {"context": context, "format": format}

        expected = oracle._sign_internal(sk, prefix + message, rnd, external_mu=format == "mu")
        assert device.dsa_sign(level, sk, message, rnd=rnd, **options).value == expected
        device.dsa_verify(level, pk, expected, message, **options)
        with pytest.raises(InvalidSignature):
            device.dsa_verify(level, pk, expected, flip(message, -1), **options)


@pytest.mark.parametrize("function", range(4))
@pytest.mark.parametrize("profile", SIZES)
def test_sha3(rng, profile, function):
    for _ in range(10 * ROUNDS):
        message = rng.randbytes(rng.randrange(2000))
        length = (32, 64)[function] if function < 2 else rng.randrange(1, 1000)
        digest = get_device(profile).hash(function, message, length).value
        assert digest == hash_oracle(function, message, length)
