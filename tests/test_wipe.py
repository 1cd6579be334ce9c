"""After any command, however it ends, nothing in the core depends on a secret.

Two cores power up alike and run a command with different secrets. Then every register, memory and
wire of the two must be equal.
"""

import contextlib
import ctypes
import functools
import re
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from support import DSA_ORACLES, FULL, KEM_ORACLES, SIZES, flip, sample, set_bits

from kyanite import _model
from kyanite._device import Device
from kyanite._profiles import PROFILES
from kyanite._regs.layout import Operation, Register, StatusBit
from kyanite.errors import InputError

SIGNALS = Path(__file__).parent / "platform" / "signals.cpp"
Visitor = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t)
PRIVATE_KEY, SEED, DATA = 1, 2, 3

# Rejection sampling and the signing rejections show in the time, as the standards allow. The
# rejections also decide which instructions are left in the queues.
CYCLE_COUNTERS = re.compile(r"cycles")
# The memory model leaves its last beat on the bus, which is not the core's to wipe.
BUS_AND_QUEUES = re.compile(r"\.(m_axi_rdata|u_queue\.jobs)$")

profiles = pytest.mark.parametrize("profile", PROFILES if FULL else SIZES[1:2])


def kem_keys(level, secret):
    return KEM_ORACLES[level].key_derive(secret)


def dsa_key(level, secret):
    return DSA_ORACLES[level].key_derive(secret[:32])[1]


def decaps(device, level, secret):
    ek, dk = kem_keys(level, secret)
    device.kem_decaps(level, dk, KEM_ORACLES[level]._encaps_internal(ek, secret[:32])[1])


def decaps_accepted_or_rejected(device, level, secret):
    """The same ciphertext, which is valid under only one of the keys."""
    ek, _ = kem_keys(level, secrets()[0])
    _, c = KEM_ORACLES[level]._encaps_internal(ek, bytes(32))
    device.kem_decaps(level, kem_keys(level, secret)[1], c)


def with_wrong_hash(device, level, secret):
    with pytest.raises(InputError):
        device.kem_pairwise(level, flip(kem_keys(level, secret)[1], -40), secret[:32])


def with_wrong_t0(device, level, secret):
    with pytest.raises(InputError):
        device.dsa_check_sk(level, flip(dsa_key(level, secret), -1))


def with_s1_out_of_range(device, level, secret):
    with pytest.raises(InputError):
        device.dsa_sign(level, set_bits(dsa_key(level, secret), 1024, 4, 15), b"", rnd=secret[32:])


COMMANDS = {
    "kem_keygen": lambda d, level, s: d.kem_keygen(level, s),
    "kem_encaps": lambda d, level, s: d.kem_encaps(level, kem_keys(level, bytes(64))[0], s[:32]),
    "kem_decaps": decaps,
    "kem_decaps on both paths": decaps_accepted_or_rejected,
    "kem_check_ek": lambda d, level, s: d.kem_check_ek(level, kem_keys(level, s)[0]),
    "kem_check_dk": lambda d, level, s: d.kem_check_dk(level, kem_keys(level, s)[1]),
    "kem_pairwise": lambda d, level, s: d.kem_pairwise(level, kem_keys(level, s)[1], s[:32]),
    "kem_pairwise refused": with_wrong_hash,
    "dsa_keygen": lambda d, level, s: d.dsa_keygen(level, s[:32]),
    "dsa_sign": lambda d, level, s: d.dsa_sign(level, dsa_key(level, s), b"text", rnd=s[32:]),
    "dsa_sign refused": with_s1_out_of_range,
    "dsa_check_sk": lambda d, level, s: d.dsa_check_sk(level, dsa_key(level, s)),
    "dsa_check_sk refused": with_wrong_t0,
    "hash": lambda d, level, s: d.hash(level + 1, s * 5, 64),
}


def secrets():
    return bytes(range(64)), bytes(range(255, 191, -1))


@functools.cache
def open_model(profile):
    return _model.build(
        f"{profile}-open",
        _model.profile_rtl(PROFILES[profile]),
        [*_model.DRIVER_SOURCES, SIGNALS],
        verilator_flags=["--public-flat-rw"],
        optimisation="-O1",
    )


def signals(device):
    """The address and size of each signal, by name."""
    found = {}
    device.simulator.read(Register.ID)
    visitor = Visitor(lambda name, *place: found.update({name.decode(): place}))
    device.simulator.library.visit_signals(visitor)
    return found


def state(device):
    places = signals(device)
    # Overwritten and not just ignored, so that the wires that they drive follow.
    for name, (address, size) in places.items():
        if BUS_AND_QUEUES.search(name):
            ctypes.memset(address, 0, size)
    device.simulator.read(Register.ID)
    return {name: ctypes.string_at(*place) for name, place in places.items()}


def differences(profile, run):
    """The signals that differ once `run(device, secret)` has returned."""
    states = []
    for secret in secrets():
        device = Device(profile, model=open_model(profile))
        with run(device, secret) or contextlib.nullcontext():
            states.append(state(device))
    first, second = states
    return {name: len(first[name]) for name in first if first[name] != second[name]}


def leaks(profile, run):
    return [name for name in differences(profile, run) if not CYCLE_COUNTERS.search(name)]


def wait_until_idle(sim):
    limit = sim.total_cycles + 100_000
    while sim.read(Register.STATUS) & StatusBit.BUSY:
        assert sim.total_cycles < limit


@contextlib.contextmanager
def interrupted(device, secret, cycles, ending=None):
    """Start the profile's longest command, and after `cycles` end it in that way, if any."""
    sim = device.simulator
    if PROFILES[device.profile].dsa:
        operation = Operation.DSA_SIGN
        inputs = {PRIVATE_KEY: ML_DSA_44.key_derive(secret[:32])[1], SEED: secret[32:]}
        outputs = {DATA: bytes(2420)}
    else:
        operation = Operation.KEM_PAIRWISE
        inputs, outputs = {PRIVATE_KEY: kem_keys(0, secret)[1], SEED: secret[32:]}, {}
    with contextlib.ExitStack() as loans:
        wait_until_idle(sim)
        for index in range(8):
            data = bytearray((inputs | outputs).get(index, b""))
            address = data and loans.enter_context(sim.mapped(data, output=index in outputs))
            sim.write(Register.BUFFERS_ADDRESS + 8 * index, address or 0)
            sim.write(Register.BUFFERS_LENGTH + 8 * index, len(data))
        sim.write(Register.IRQ, 1)
        sim.write(Register.COMMAND, operation)
        assert not sim.wait(cycles)
        if ending == "reset":
            sim.reset()
        if ending == "zeroize":
            sim.write(Register.CONTROL, 1)
            sim.read(Register.STATUS)
        if ending:
            wait_until_idle(sim)
        yield


@profiles
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_leaves_no_secret(rng, profile, name):
    if not getattr(PROFILES[profile], name[:3], True):
        pytest.skip(f"{profile} has no {name}")
    for level in sample(rng, range(3), 1):

        def run(device, secret, level=level):
            COMMANDS[name](device, level, secret)
            wait_until_idle(device.simulator)

        assert leaks(profile, run) == [], level


@profiles
@pytest.mark.parametrize("ending", ["zeroize", "reset"])
def test_an_interrupted_command_leaves_no_secret(rng, profile, ending):
    longest = 4000 if PROFILES[profile].dsa else 1500  # no profile finishes sooner
    for cycles in rng.sample(range(1, longest), 20 if FULL else 4):
        run = functools.partial(interrupted, cycles=cycles, ending=ending)
        assert leaks(profile, run) == [], cycles


@profiles
def test_the_comparison_sees_secrets_before_the_wipe(profile):
    moments = (functools.partial(interrupted, cycles=cycles) for cycles in range(300, 1500, 100))
    sizes = [size for run in moments for size in differences(profile, run).values()]
    keccak_state_bytes = 200
    assert keccak_state_bytes in sizes and max(sizes) > 1000
