"""ML-DSA's secrets on the hardened core after a wipe. Two runs differ in every random bit too."""

import ctypes
import functools
import itertools
import random

import pytest
from support import DSA_ORACLES, FULL, flip, set_bits, sign_counting_attempts
from support.shares import split, split_signing_key
from support.wipe import OPEN, leaks, secrets, wait_until_idle

from kyanite._runtime.masked import MaskedDevice
from kyanite._runtime.slots import Shares, Slot
from kyanite._spec.generated.registers import ControlBit, Register
from kyanite.errors import DeviceError, InputError

KEY = Slot(7)


def shared(plain):
    return Shares(split(plain, random.Random(plain)))


@functools.cache
def plain_key(level, secret):
    return DSA_ORACLES[level].key_derive(secret[:32])[1]


def key(level, secret, spoil=bytes):
    return Shares(split_signing_key(spoil(plain_key(level, secret)), random.Random(secret)))


@functools.cache
def rnd_for_two_attempts(level, secret):
    oracle, sk = DSA_ORACLES[level], plain_key(level, secret)
    tries = (random.Random(secret + bytes(n)).randbytes(32) for n in itertools.count())
    return next(rnd for rnd in tries if sign_counting_attempts(oracle, sk, b"\0\0", rnd)[1] == 2)


def sign(device, level, secret, sk=None):
    rnd = shared(rnd_for_two_attempts(level, secret))
    device.dsa_sign(level, sk or key(level, secret), b"", rnd=rnd)


def refused(operation, spoil):
    def run(device, level, secret):
        with pytest.raises(InputError):
            operation(device, level, secret, key(level, secret, spoil))

    return run


def check(device, level, secret, sk=None):
    device.run("dsa_check_sk", level, sk=sk or key(level, secret))


def fill(device, level, secret):
    device.dsa_store(level, shared(secret[:32]), KEY._replace(rights=OPEN))


def forget_the_slots(device):
    # The registers that follow the source slot's contents then see an empty one.
    device.slot_query(1)
    for contents in device.arrays(".contents", ctypes.c_uint8):
        contents[:] = bytes(len(contents))


# Each is one command.
COMMANDS = {
    "sign": sign,
    "keygen": lambda d, level, s: d.run("dsa_keygen", level, seed=shared(s[:32]), sk=Shares()),
    "check": check,
    "reshare": lambda d, level, s: d.reshare(key(level, s).data),
    "sign from a slot": lambda d, level, s: sign(d, level, s, KEY),
}
OTHERS = {
    "sign refused": refused(sign, lambda sk: set_bits(sk, 1024, 4, 15)),
    "check refused": refused(check, lambda sk: flip(sk, -1)),
}


@pytest.mark.sampled(1)
@pytest.mark.parametrize("name", [*COMMANDS, *OTHERS])
def test_a_command_leaves_no_secret_outside_the_slots(name):
    def run(level, device, secret):
        fill(device, level, secret)
        (COMMANDS | OTHERS)[name](device, level, secret)
        forget_the_slots(device)

    for level in range(3 if FULL else 1):
        assert leaks("hardened", functools.partial(run, level)) == [], level


ENDINGS = ("zeroize", "pin", "reset", "abort")


@pytest.mark.sampled(1)
@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_that_is_cut_short_leaves_no_secret(rng, name, ending):
    def run(level, upset, device, secret):
        fill(device, level, secret)
        with (
            device.simulator.bus(**upset),
            pytest.raises(DeviceError, match=r"cut short|reset on request"),
        ):
            COMMANDS[name](device, level, secret)
        wait_until_idle(device.simulator)
        if ending == "abort":
            forget_the_slots(device)

    for level in range(3 if FULL else 1):
        cycle = rng.randrange(1, shortest(name, level) - 8)
        upset = {
            "zeroize": {"intrusion": (cycle, Register.CONTROL, ControlBit.ZEROIZE)},
            "abort": {"intrusion": (cycle, Register.CONTROL, ControlBit.ABORT)},
            "pin": {"zeroize_at": cycle},
            "reset": {"reset_at": cycle},
        }[ending]
        left = leaks("hardened", functools.partial(run, level, upset), cut_short=True)
        assert left == [], (level, cycle)


@functools.cache
def shortest(name, level):
    def length(secret):
        device = MaskedDevice("hardened")
        fill(device, level, secret)
        COMMANDS[name](device, level, secret)
        return device.simulator.command_cycles

    return min(map(length, secrets()))
