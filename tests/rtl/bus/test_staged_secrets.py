"""What is fetched ahead is wiped like the rest, also if its command never starts."""

import contextlib
import ctypes

import pytest
from support import FULL
from support.open_core import OpenCore
from support.rings import VERSION, Rings
from support.wipe import kem_keys, leaks, secrets, wait_until_idle

from kyanite._spec.generated.registers import ControlBit, Operation, Register
from kyanite._spec.instructions import Buffer

STAGING = "u_staging.u_ram.mem"
UNTIL_THE_KEY = 140  # cycles into a wipe; the ciphertext is fetched first
WIPE_MARGIN = 8 + 1024


def staged_bytes(device):
    [rows] = device.arrays(STAGING, ctypes.c_uint32)
    # A row has two words of data, and one of flags.
    return b"".join(word.to_bytes(4, "little") for at, word in enumerate(rows) if at % 3 < 2)


def start_decapsulations(device, secret):
    """Under a key of no interest, and then under the secret's."""
    rings = Rings(device.simulator, 4)
    for seed in bytes(64), secret:
        key, c, k = map(rings.place, (kem_keys(0, seed)[1], b"c" * 768, bytes(32)))
        buffers = {Buffer.PRIVATE_KEY: key, Buffer.DATA: c, Buffer.OUTPUT: k}
        rings.append(Operation.KEM_DECAPS | VERSION, buffers)
    rings.ring()
    return rings


def until_the_second_is_staged(device, rings):
    """The first has completed, and the core still wipes itself."""
    while rings.progress()[0] == 0:
        device.simulator.wait(8)
    device.simulator.wait(UNTIL_THE_KEY)
    assert rings.progress()[1] == 1


def test_the_next_commands_secret_is_staged_only_once_the_program_before_has_ended():
    device, key = OpenCore("mid"), kem_keys(0, secrets()[0])[1]

    def holds_the_key():
        staged = staged_bytes(device)
        return any(key[at : at + 8] in staged for at in range(0, len(key), 8))

    rings, held = start_decapsulations(device, secrets()[0]), []
    while rings.progress()[0] == 0:
        held.append(holds_the_key())
        device.simulator.wait(40)
    assert len(held) > 20 and not any(held[:-1])
    device.simulator.wait(UNTIL_THE_KEY)
    assert holds_the_key()
    rings.wait()
    wait_until_idle(device.simulator)
    assert not any(staged_bytes(device))


@pytest.mark.parametrize("ending", ["well", "abort", "pin", "reset"])
def test_a_queue_leaves_no_secret(ending):
    @contextlib.contextmanager
    def run(device, secret):
        sim, rings = device.simulator, start_decapsulations(device, secret)
        until_the_second_is_staged(device, rings)
        {
            "well": rings.wait,
            "abort": lambda: sim.write(Register.CONTROL, ControlBit.ABORT),
            "pin": sim.pulse_zeroize,
            "reset": sim.reset,
        }[ending]()
        wait_until_idle(sim)
        assert not any(staged_bytes(device))
        yield

    assert leaks("mid", run, cut_short=True) == []


def test_a_long_secret_is_gone_once_the_core_is_idle(rng):
    """The bus keeps the RAM's write port busy, so the erasing falls behind."""
    device = OpenCore("mid")
    for latency in 2, 100:
        with device.simulator.bus(memory_latency=latency):
            device.hash(2, rng.randbytes(rng.randrange(10_000, 20_000)), 32)
        assert not any(staged_bytes(device))


def test_staging_is_erased_in_time_on_a_dead_bus(rng):
    device = OpenCore("mid")
    sim = device.simulator
    for dead_at in rng.sample(range(40, 100), 8 if FULL else 2):
        wait_until_idle(sim)
        with sim.bus(dead_at=dead_at, stall_percent=10):
            _rings = start_decapsulations(device, secrets()[0])
            sim.wait(dead_at)
            assert any(staged_bytes(device))
            sim.write(Register.IRQ, 0)
            sim.pulse_zeroize()
            sim.wait(WIPE_MARGIN)
            assert not any(staged_bytes(device))
        sim.reset()
