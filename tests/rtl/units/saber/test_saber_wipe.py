"""After a Saber command, however it ends, nothing in the core depends on a secret."""

import functools

import pytest
from support import FULL, LEVELS, in_full, sample, set_bits
from support.saber_oracle import ORACLES
from support.saber_variants import VARIANTS
from support.wipe import leaks, secrets, wait_until_idle

from kyanite._runtime import saber_calls
from kyanite._spec.profiles import PROFILES
from kyanite.errors import DeviceError, InputError


@pytest.fixture(params=["saber", *in_full("saber-karatsuba", *VARIANTS)])
def profile(request, monkeypatch):
    name = request.param
    if name in VARIANTS:
        monkeypatch.setitem(PROFILES, name, VARIANTS[name])
    return name


@functools.cache
def keys(level, secret):
    return ORACLES[level].keygen(secret + secret[:32])


def decaps(device, level, secret):
    """The same ciphertext, which is valid under only one of the keys."""
    c, _ = ORACLES[level].encaps(keys(level, secrets()[0])[0], bytes(32))
    return saber_calls.decaps(device, level, keys(level, secret)[1], c)


def out_of_range(device, level, secret):
    ek, dk = keys(level, secret)
    with pytest.raises(InputError):
        c, _ = ORACLES[level].encaps(ek, secret[:32])
        saber_calls.decaps(device, level, set_bits(dk, 0, 13, 6), c)


COMMANDS = {
    "keygen": lambda d, level, s: saber_calls.keygen(d, level, s + s[:32]),
    "encaps": lambda d, level, s: saber_calls.encaps(d, level, keys(level, bytes(64))[0], s[:32]),
    "decaps": decaps,
    "refused": out_of_range,
    "multiply": lambda d, level, s: saber_calls.multiply(
        d, level, s * 4, [x % 3 - 1 for x in s * 4]
    ),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_leaves_no_secret(rng, profile, name):
    for level in sample(rng, LEVELS, 1):

        def run(device, secret, level=level):
            COMMANDS[name](device, level, secret)
            wait_until_idle(device.simulator)

        assert leaks(profile, run) == [], level


def test_an_abort_at_any_cycle_leaves_no_secret(rng, profile):
    for cycles in rng.sample(range(20, 2_000), 60 if FULL else 5):

        def run(device, secret, cycles=cycles):
            device.set_timeout(cycles)
            wait_until_idle(device.simulator)
            with pytest.raises(DeviceError):
                decaps(device, 2, secret)
            wait_until_idle(device.simulator)

        assert leaks(profile, run, cut_short=True) == [], cycles
