"""The lab's ML-DSA, which chooses its inputs and audits what is unmasked, against another one."""

import itertools

import pytest
from support import DSA_ORACLES

from kyanite._lab.leakage.dsa_oracle import Attempt, Key
from kyanite._spec.algorithms import DSA_SETS


@pytest.mark.parametrize("level", [0, 1, 2])
def test_it_makes_the_keys_and_takes_the_attempts_of_the_standard(rng, level):
    seed, oracle = rng.randbytes(32), DSA_ORACLES[level]
    key = Key(DSA_SETS[level], seed)
    assert (key.pk, key.sk) == oracle._keygen_internal(seed)
    for _ in range(2):
        message, rnd = rng.randbytes(40), rng.randbytes(32)
        attempts = (Attempt(key, message, rnd, number) for number in itertools.count())
        signature = next(attempt for attempt in attempts if attempt.accepted).signature
        assert signature == oracle._sign_internal(key.sk, bytes(2) + message, rnd)
