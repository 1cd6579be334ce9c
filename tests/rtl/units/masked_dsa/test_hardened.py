"""ML-DSA on the hardened profile, through the driver: with shares, plain keys and slots."""

import copy
import hashlib
import itertools

import pytest
from support import (
    DSA_NAMES,
    DSA_ORACLES,
    FULL,
    LEVELS,
    flip,
    full_only,
    refused,
    set_bits,
)
from support import sign_counting_attempts as sign_counting
from support.c_programs import assert_passes
from support.places import TESTS
from support.shares import join_signing_key, split, split_signing_key

from kyanite import masked
from kyanite._runtime.masked import MaskedDevice
from kyanite._runtime.slots import Port, Shares, Slot
from kyanite._spec.algorithms import DSA_SETS
from kyanite.errors import UnsupportedAlgorithm
from kyanite.keystore import KeyStore, Rights
from kyanite.mldsa import MLDSA44PrivateKey

OPEN = 7
levels = pytest.mark.parametrize("level", LEVELS if FULL else [0])


@pytest.fixture
def device():
    return MaskedDevice("hardened")


def quick_message(level, sk, rnd, most_attempts=2):
    """One that takes few attempts, with its signature."""
    for count in itertools.count():
        message = b"%d" % count
        signature, attempts = sign_counting(DSA_ORACLES[level], sk, b"\0\0" + message, rnd)
        if attempts <= most_attempts:
            return message, signature


@pytest.mark.parametrize("level", LEVELS if FULL else [1])
def test_a_key_is_made_checked_and_used_in_shares(device, level, rng):
    seed, rnd = rng.randbytes(32), rng.randbytes(32)
    pk, sk = DSA_ORACLES[level].key_derive(seed)
    made_pk, made_sk = device.dsa_keygen_shares(level, split(seed, rng)).value
    assert (made_pk, join_signing_key(made_sk)) == (pk, sk)

    shares = Shares(split_signing_key(sk, rng))
    message, signature = quick_message(level, sk, rnd)
    with device.simulator.bus(stall_percent=40):
        assert device.run("dsa_check_sk", level, sk=shares).value["pk"] == pk
        signed = device.dsa_sign(level, shares, message, rnd=Shares(split(rnd, rng)))
    assert signed.value == signature


@levels
def test_the_same_shares_in_give_fresh_shares_out(device, level, rng):
    seed = split(rng.randbytes(32), rng)
    first, second = (device.dsa_keygen_shares(level, seed).value[1] for _ in range(2))
    third = device.reshare(first).value
    sk = join_signing_key(first)
    assert sk == join_signing_key(second) == join_signing_key(third)
    secret_bytes = len(first) - len(sk)
    for other in (second, third):
        differing = sum(a != b for a, b in zip(first, other, strict=True))
        assert 0.97 < differing / (2 * secret_bytes) <= 1


@levels
def test_the_drivers_layout_is_the_manuals(device, level, rng):
    sk = rng.randbytes(DSA_SETS[level].sk_bytes)
    assert join_signing_key(device.split(sk)) == sk == device.join(split_signing_key(sk, rng))


@levels
def test_one_coefficient_out_of_range_anywhere_refuses_the_key(device, level, rng):
    s = DSA_SETS[level]
    sk, width = DSA_ORACLES[level].key_derive(rng.randbytes(32))[1], (2 * s.eta).bit_length()
    last = 256 * (s.k + s.ell) - 1
    for place in (0, last, *rng.sample(range(last), 20 if FULL else 1)):
        field = rng.randrange(2 * s.eta + 1, 1 << width)
        bad = Shares(split_signing_key(set_bits(sk, 1024 + width * place, width, field), rng))
        with refused("sk_range"):
            device.run("dsa_check_sk", level, sk=bad)
    with refused("sk_range"):
        device.dsa_sign(level, bad, b"", rnd=Port.ENTROPY)
    with refused("key_mismatch"):
        device.dsa_check_sk(level, flip(sk, -1))


@pytest.mark.parametrize("level", LEVELS if FULL else [2])
def test_a_key_in_a_slot_signs(device, level, rng):
    seed, rnd = rng.randbytes(32), rng.randbytes(32)
    pk, sk = DSA_ORACLES[level].key_derive(seed)
    device.dsa_store(level, seed, Slot(0, OPEN))
    message, signature = quick_message(level, sk, rnd, most_attempts=1)
    assert device.dsa_public_key(level, 0).value == pk
    assert device.dsa_sign(level, Slot(0), message, rnd=rnd).value == signature


def attempts_of(level, sk, rnd):
    """For each attempt: the bytes that SampleInBall reads, and the first polynomial that fails.

    A hint on a polynomial's last coefficient takes a cycle too, so such a signature gives nothing.
    """
    s, spy, reads, checked = DSA_SETS[level], copy.copy(DSA_ORACLES[level]), [], []
    ring = spy.R = copy.copy(spy.R)
    matrix = type(spy.M([[ring([0])]]))
    sample_in_ball, check_norm_bound = ring.sample_in_ball, matrix.check_norm_bound
    bounds = (spy.gamma_1 - spy.beta, spy.gamma_2 - spy.beta)

    def ball(c_tilde, tau):
        stream = enumerate(hashlib.shake_256(c_tilde).digest(400)[8:])
        reads.append([next(n for n, j in stream if j <= i) for i in range(256 - s.tau, 256)][-1])
        checked.append([])
        return sample_in_ball(c_tilde, tau)

    def check(vector, bound):
        if bound in bounds:
            checked[-1] += [x.check_norm_bound(bound) for row in vector._data for x in row]
        return check_norm_bound(vector, bound)

    ring.sample_in_ball = ball
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrix, "check_norm_bound", check)
        signature = spy._sign_internal(sk, b"\0\0", rnd)
    assert checked[-1] == [False] * (s.ell + s.k)
    failures = [each.index(True) if True in each else None for each in checked]
    ends_in_a_hint = 255 in signature[-s.sig_parts[2] :]
    return [] if ends_in_a_hint else list(zip(reads, failures, strict=True))


def alike(level, inputs, count, fail_elsewhere=False):
    """The first two (sk, rnd) that take that many attempts, and agree in all that is public."""
    seen = {}
    for given in inputs:
        attempts = attempts_of(level, *given)
        public = tuple(reads for reads, _ in attempts)
        if len(attempts) == count and all(failure is not None for _, failure in attempts[:-1]):
            earlier, its_attempts = seen.setdefault(public, (given, attempts))
            if earlier != given and (its_attempts != attempts or not fail_elsewhere):
                return [earlier, given]
    return None


def cycles(device, level, inputs):
    return {device.dsa_sign(level, sk, b"", rnd=rnd).cycles for sk, rnd in inputs}


@levels
def test_the_time_does_not_show_s1_or_s2(device, level, rng):
    oracle, end = DSA_ORACLES[level], sum(DSA_SETS[level].sk_parts[:3])
    sk, other = (oracle.key_derive(rng.randbytes(32))[1] for _ in range(2))
    keys, pair = (sk, sk[:128] + other[128:end] + sk[end:]), None
    while not pair:
        rnd = rng.randbytes(32)
        pair = alike(level, [(key, rnd) for key in keys], 1)
    assert len(cycles(device, level, pair)) == 1


@levels
def test_the_time_shows_neither_y_nor_which_check_failed(device, level, rng):
    sk = DSA_ORACLES[level].key_derive(bytes(32))[1]
    # The search takes many signatures, so `make test` starts from a pair that it once found.
    found = [] if FULL else [bytes([n]) * 32 for n in (11, 118)]
    rnds = itertools.chain(found, (rng.randbytes(32) for _ in itertools.count()))
    pair = alike(level, ((sk, rnd) for rnd in rnds), 2, fail_elsewhere=True)
    assert len(cycles(device, level, pair)) == 1


def test_the_public_functions_on_shares(rng):
    seed = rng.randbytes(32)
    pk, sk = DSA_ORACLES[0].key_derive(seed)
    public_key, shares = masked.generate(DSA_NAMES[0], split(seed, rng))
    assert (public_key, join_signing_key(shares)) == (pk, sk)
    signature = masked.sign(DSA_NAMES[0], shares, b"text", b"context")
    assert DSA_ORACLES[0].verify(pk, b"text", signature, b"context")
    with pytest.raises(UnsupportedAlgorithm, match="choose from ML-DSA-44"):
        masked.sign("ML-KEM-512", shares, b"")
    with pytest.raises(UnsupportedAlgorithm, match="choose from ML-KEM-512"):
        masked.encapsulate(DSA_NAMES[0], pk)


@full_only
def test_the_c_driver_under_sanitizers(tmp_path):
    assert_passes(tmp_path, "hardened", TESTS / "sw" / "driver" / "hardened_test.c")


@full_only
def test_the_key_classes_the_key_store_and_the_self_tests(device):
    key = MLDSA44PrivateKey.generate(profile="hardened")
    assert DSA_ORACLES[0].verify(key.public_key().public_bytes_raw(), b"a", key.sign(b"a"))
    store = KeyStore(profile="hardened")
    store.generate(0, "ML-DSA-65", Rights.USE)
    assert DSA_ORACLES[1].verify(store.public_key(0).public_bytes_raw(), b"b", store.sign(0, b"b"))
    device.self_test()
