"""A masked slot is shared afresh at each use, and no end of a command spoils what it holds."""

import contextlib
import ctypes

import numpy as np
import pytest
from support import FULL
from support.open_core import OpenCore
from support.shares import split
from support.slots import OPEN, SEED, derived, exchange
from support.wipe import wait_until_idle

from kyanite._runtime.slots import Shares, Slot
from kyanite._spec.generated.registers import ControlBit, Register
from kyanite._spec.profiles import PROFILES
from kyanite.errors import DeviceError

KEY, SECRET = Slot(0, OPEN), Slot(5, OPEN)
PUBLIC_KEY_BURSTS = 800 // (16 * PROFILES["masked"].bus_bytes)


def words(device):
    """The slots' contents by share, slot and word."""
    lanes = np.array(device.arrays(".contents", ctypes.c_uint8)).reshape(2, 4, 8, 16)
    return np.ascontiguousarray(lanes.transpose(0, 2, 3, 1)).view("<u4")[..., 0]


@pytest.fixture
def device(rng):
    device = OpenCore("masked")
    device.kem_store(0, Shares(split(SEED, rng)), KEY)
    device.derive(Shares(split(SEED[:32], rng)), b"", SECRET)
    return device


def decapsulate(device):
    _, c, k = exchange()
    assert device.kem_decaps_to(0, KEY, c).value == k


def make_public_key(device):
    assert device.kem_public_key(0, KEY.number).value == exchange()[0]


def derive(device):
    assert device.derive(SECRET, b"label").value == derived(derived(SEED[:32]), b"label")


@pytest.mark.parametrize(
    ("use", "slot", "length"),
    [(decapsulate, KEY, 16), (make_public_key, KEY, 16), (derive, SECRET, 8)],
)
def test_each_use_gives_every_word_of_that_slot_a_mask_of_its_own(device, use, slot, length):
    masks = []
    for _ in range(2):
        before = words(device)
        use(device)
        first, second = before ^ words(device)
        assert (first == second).all()
        assert np.count_nonzero(first) == np.count_nonzero(first[slot.number, :length]) == length
        masks += first[slot.number, :length].tolist()
    assert len(set(masks)) == len(masks)


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("use", "slot"), [(make_public_key, KEY), (derive, SECRET)])
def test_an_abort_in_any_cycle_of_the_reading_leaves_the_secret_whole(device, use, slot):
    secrets = np.bitwise_xor(*words(device))
    length, remasked = np.count_nonzero(secrets[slot.number]), set()
    # Shares go in, so that the command is the only one, and the aborts pass over all its reads.
    command = {
        make_public_key: lambda: device.kem_public_key(0, slot.number),
        derive: lambda: device.derive(slot, b"label", Shares()),
    }[use]
    for cycle in range(1, 600 if FULL else 160):
        before = words(device)
        with (
            device.simulator.bus(intrusion=(cycle, Register.CONTROL, ControlBit.ABORT)),
            contextlib.suppress(DeviceError),
        ):
            command()
        wait_until_idle(device.simulator)
        after = words(device)
        assert (np.bitwise_xor(*after) == secrets).all(), cycle
        remasked.add(np.count_nonzero(before[0] != after[0]))
        if len(remasked) > length and not FULL:
            break
    assert remasked == set(range(length + 1))
    use(device)
    decapsulate(device)


def test_stalls_and_errors_leave_the_secrets_whole(device):
    secrets = np.bitwise_xor(*words(device))
    for seed in range(20 if FULL else 2):
        with device.simulator.bus(seed=seed, stall_percent=60, longest_pause=40):
            derive(device)
            make_public_key(device)
        burst = 1 + seed % PUBLIC_KEY_BURSTS
        with device.simulator.bus(failing_write=burst), pytest.raises(DeviceError, match="bus"):
            make_public_key(device)
    wait_until_idle(device.simulator)
    assert (np.bitwise_xor(*words(device)) == secrets).all()
    decapsulate(device)
