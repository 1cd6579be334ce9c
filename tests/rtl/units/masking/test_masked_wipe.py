"""A masked core after a wipe. The two runs differ in their secrets and in every random bit."""

import contextlib
import ctypes
import functools
import itertools
import random

import pytest
from support import FULL, KEM_ORACLES, flip, in_full, sample
from support.shares import split
from support.wipe import (
    LOCKED,
    OPEN,
    differences,
    kem_keys,
    leaks,
    secrets,
    wait_until_idle,
)

from kyanite._runtime.masked import MaskedDevice
from kyanite._runtime.slots import Port, Shares, Slot
from kyanite._spec.generated.registers import ControlBit, Operation, Register
from kyanite._spec.instructions import Buffer
from kyanite.errors import DeviceError, InputError

on_each_core = pytest.mark.parametrize("profile", ["masked", *in_full("hardened")])
KEY, SECRET, FREE = Slot(7), Slot(2), Slot(0, OPEN)


def shared(plain):
    return split(plain, random.Random(plain))


def key(level, secret):
    return Shares(shared(kem_keys(level, secret)[1]))


@functools.cache
def ciphertext(level):
    """Valid under the first secret's key only."""
    return KEM_ORACLES[level]._encaps_internal(kem_keys(level, secrets()[0])[0], bytes(32))[1]


def refused_pair(device, level, secret):
    with pytest.raises(InputError):
        device.kem_pairwise(level, flip(kem_keys(level, secret)[1], 0), secret[:32])


def from_slot(device, level, _):
    device.kem_decaps_to(level, KEY, ciphertext(level), Port.SIDELOAD)


# Each is one command.
COMMANDS = {
    "keygen": lambda d, level, s: d.kem_keygen_shares(level, shared(s)),
    "encaps": lambda d, level, s: d.kem_encaps_shares(
        level, kem_keys(level, bytes(64))[0], shared(s[:32])
    ),
    "decaps": lambda d, level, s: d.kem_decaps_to(level, key(level, s), ciphertext(level), FREE),
    "decaps from a slot": from_slot,
    "pairwise": lambda d, level, s: d.kem_pairwise_with(level, key(level, s), Port.ENTROPY),
    "store": lambda d, level, s: d.kem_store(level, Shares(shared(s)), FREE),
    "derive": lambda d, level, s: d.derive(SECRET, bytes(150), Shares()),
    "masks": lambda d, level, s: d.split(s),
}


def fill(device, level, secret, lock=0):
    device.kem_store(level, Shares(shared(secret)), KEY._replace(rights=OPEN | lock))
    device.derive(Shares(shared(secret[:32])), b"", SECRET._replace(rights=OPEN | lock))


def forget_the_slots(device):
    device.simulator.take_secret()
    # The registers that follow the source slot's contents then see an empty one.
    device.slot_query(1)
    for contents in device.arrays(".contents", ctypes.c_uint8):
        contents[:] = bytes(len(contents))


@on_each_core
@pytest.mark.parametrize("name", [*COMMANDS, "refused pair"])
def test_a_command_leaves_no_secret_outside_the_slots(rng, name, profile):
    def run(level, device, secret):
        fill(device, level, secret)
        COMMANDS.get(name, refused_pair)(device, level, secret)
        forget_the_slots(device)

    for level in sample(rng, range(3), 1):
        assert leaks(profile, functools.partial(run, level)) == [], level


ENDINGS = ("zeroize", "pin", "reset", "abort")


@pytest.mark.sampled(3)
@on_each_core
@pytest.mark.parametrize(
    ("name", "ending"),
    list(itertools.product(COMMANDS, ENDINGS) if FULL else zip(COMMANDS, itertools.cycle(ENDINGS))),
)
def test_a_command_that_is_cut_short_leaves_no_secret(rng, name, ending, profile):
    def length(secret):
        device = MaskedDevice(profile)
        fill(device, 0, secret)
        COMMANDS[name](device, 0, secret)
        return device.simulator.command_cycles

    def run(upset, device, secret):
        fill(device, 0, secret, LOCKED)
        with (
            device.simulator.bus(**upset),
            pytest.raises(DeviceError, match=r"cut short|reset on request"),
        ):
            COMMANDS[name](device, 0, secret)
        wait_until_idle(device.simulator)
        if ending == "abort":
            forget_the_slots(device)

    # Both runs must still be going when a register write has had the time to arrive.
    cuts = {"masked": 12, "hardened": 3}[profile] if FULL else 1
    for cycle in rng.sample(range(1, min(map(length, secrets())) - 8), cuts):
        upset = {
            "zeroize": {"intrusion": (cycle, Register.CONTROL, ControlBit.ZEROIZE)},
            "abort": {"intrusion": (cycle, Register.CONTROL, ControlBit.ABORT)},
            "pin": {"zeroize_at": cycle},
            "reset": {"reset_at": cycle},
        }[ending]
        assert leaks(profile, functools.partial(run, upset), cut_short=True) == [], cycle


@on_each_core
def test_a_zeroize_while_the_packer_sends_a_share_leaves_none_of_it(rng, profile):
    device = MaskedDevice(profile)
    with device.simulator.bus() as writes:
        device.kem_keygen_shares(0, bytes(128))
    packing = [
        write.cycle for write in writes if write.buffer_length == 2432 and write.offset < 1536
    ]

    def run(cycle, device, secret):
        with device.simulator.bus(zeroize_at=cycle), pytest.raises(DeviceError, match="cut short"):
            device.kem_keygen_shares(0, shared(secret))
        wait_until_idle(device.simulator)

    for cycle in rng.sample(packing, 30 if FULL else 3):
        assert leaks(profile, functools.partial(run, cycle), cut_short=True) == [], cycle


@on_each_core
def test_a_zeroize_while_the_masks_are_seeded_leaves_none_of_the_seed(profile):
    def run(cycle, device, secret):
        upset = device.simulator.bus(zeroize_at=cycle, entropy=secret * 8)
        with upset, pytest.raises(DeviceError, match="cut short"):
            device.kem_keygen_shares(0, bytes(128))
        wait_until_idle(device.simulator)

    # The seed's five words take more cycles than a step of these.
    for cycle in range(4, 48, 4):
        assert leaks(profile, functools.partial(run, cycle), cut_short=True) == [], cycle


@contextlib.contextmanager
def amid_key_generation(device, seed, entropy):
    sim = device.simulator
    buffers = {Buffer.SEED: seed, Buffer.PUBLIC_KEY: bytes(800), Buffer.PRIVATE_KEY: bytes(2432)}
    with sim.bus(entropy=entropy), contextlib.ExitStack() as loans:
        wait_until_idle(sim)
        for index, data in buffers.items():
            address = loans.enter_context(sim.mapped(bytearray(data), output=index != Buffer.SEED))
            sim.write(Register.BUFFERS_ADDRESS + 8 * index, address)
            sim.write(Register.BUFFERS_LENGTH + 8 * index, len(data))
        sim.write(Register.IRQ, 1)
        sim.write(Register.COMMAND, Operation.KEM_KEYGEN)
        assert not sim.wait(1200)
        yield
        sim.reset()


def test_the_comparison_sees_the_masks_before_the_wipe():
    found = differences("masked", lambda d, s: amid_key_generation(d, bytes(128), s), running=True)
    names = " ".join(found)
    assert all(unit in names for unit in ("u_masks", "u_keccak", "u_shuffle"))


def test_the_evaluation_register_changes_nothing_inside_the_core():
    def run(device, secret):
        device.simulator.write(Register.EVALUATION, 3 * (secret == secrets()[0]))
        return amid_key_generation(device, bytes(128), secrets()[0])

    # The wire that brings the register to the core is all that may differ.
    assert differences("masked", run).keys() <= {".kyanite_top.u_engine.settings"}
