"""Compares the state of cores that held different secrets."""

import contextlib
import ctypes
import functools
import hashlib
import re

from kyanite._programs import rom
from kyanite._spec.generated.registers import Register, StatusBit
from kyanite._spec.instructions import PAYLOAD_BITS
from kyanite._spec.profiles import PROFILES
from support import KEM_ORACLES
from support.open_core import OpenCore

OPEN, LOCKED = 7, 8
# Rejection sampling and the signing rejections show in the time, as the standards allow. The
# completion has that time, and `standing` is a bundle of wires that has the completion.
CYCLE_COUNTER = re.compile(r"\.(cycles|completion|(shadow_)?standing)(_[io])?$")
# So does where a command was when it was cut short: its last burst's handshake, and how much of the
# wipe was left once that burst had ended. The core is then polled for another time, and the
# register port keeps its last answers.
LAST_BURST = re.compile(
    r"\.(m_axi_(a[rw](addr|len)|awvalid|wlast|bid)|(read|write)_low|u_dma_(read|write)\.\w+"
    r"|wipe_cycles(_o)?|u_regs\.axil_resp_\w+|s_axil_rdata)$"
)
# The queues keep their last instructions. `state` checks that those are words of the ROM.
QUEUES = "u_queue.jobs"
# The memory model leaves its last beat on the bus, which is not the core's to wipe.
READ_DATA = ".m_axi_rdata"


@functools.cache
def kem_keys(level, secret):
    return KEM_ORACLES[level].key_derive(secret)


def secrets():
    return hashlib.sha512(b"one").digest(), hashlib.sha512(b"two").digest()


@functools.cache
def rom_jobs(profile):
    lines = rom(PROFILES[profile]).lines
    mask = (1 << PAYLOAD_BITS) - 1
    return {line.instruction.opcode << PAYLOAD_BITS | line.encode() & mask for line in lines}


def signals(device):
    return {name: ctypes.string_at(*place) for name, place in device.signals.items()}


def state(device, first_jobs):
    """Of a core with no command running, which its queues' overwriting would upset."""
    # Overwritten and not just ignored, so that the wires that they drive follow.
    for queue in device.arrays(QUEUES, ctypes.c_uint64):
        assert set(queue) <= rom_jobs(device.profile) | first_jobs
        queue[:] = [0] * len(queue)
    for wire in device.arrays(READ_DATA, ctypes.c_uint8):
        wire[:] = bytes(len(wire))
    device.simulator.read(Register.ID)
    found = signals(device)
    return found | {f".{at.name.lower()}": device.simulator.read(at).to_bytes(4) for at in Register}


def differences(profile, run, jobs=frozenset(), *, running=False):
    """The signals that differ once `run(device, secret)` has returned, and their sizes."""
    states = []
    for secret in secrets():
        device = OpenCore(profile)
        first_jobs = {job for queue in device.arrays(QUEUES, ctypes.c_uint64) for job in queue}
        with run(device, secret) or contextlib.nullcontext():
            states.append(signals(device) if running else state(device, first_jobs | jobs))
    first, second = states
    return {name: len(first[name]) for name in first if first[name] != second[name]}


def leaks(profile, run, *, cut_short=False, jobs=frozenset()):
    names = [name for name in differences(profile, run, jobs) if not CYCLE_COUNTER.search(name)]
    return [name for name in names if not (cut_short and LAST_BURST.search(name))]


def wait_until_idle(sim):
    limit = sim.total_cycles + 100_000
    while sim.read(Register.STATUS) & StatusBit.BUSY:
        assert sim.total_cycles < limit
