"""After any command, however it ends, nothing in the core depends on a secret.

Two cores power up alike and run a command with different secrets. Then every register and memory
of the two must be equal, but for the few below that hold nothing which the bus has not shown.
"""

import contextlib
import ctypes
import functools
import re

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, flip, sample, set_bits
from support.open_core import OpenCore
from support.wipe import (
    LOCKED,
    OPEN,
    differences,
    kem_keys,
    leaks,
    secrets,
    wait_until_idle,
)

from kyanite import microcode
from kyanite._build import models
from kyanite._runtime import loader
from kyanite._runtime.slots import Port, Slot, SlotDevice
from kyanite._spec.generated.registers import ControlBit, Operation, Register
from kyanite._spec.instructions import OPCODE_BITS, PAYLOAD_BITS, WORD_BITS, Buffer
from kyanite._spec.profiles import PROFILES, SCHEME_PROFILES
from kyanite.errors import DeviceError, FatalAlert, InputError

# Beyond the sweep of the memories: the pin's register, and the start and the end of the sweep.
WIPE_MARGIN = 8
SLOTS_BYTES = 8 * 64
HINTS = ".gen_hints.u_decoder.u_bytes.mem"


WITH_SECRETS = (*SCHEME_PROFILES, "tiny", "tiny-kem", "tiny-dsa")
profiles = pytest.mark.parametrize("profile", WITH_SECRETS if FULL else ["mid"])
# The folded sponge and the slots' RAM are wiped in ways of their own.
profiles_with_tiny = pytest.mark.parametrize("profile", WITH_SECRETS if FULL else ["mid", "tiny"])


@functools.cache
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


KEM_KEY, DSA_KEY, SECRET, FREE = Slot(7), Slot(1), Slot(2), Slot(0, OPEN)

# Each runs on the slots that `fill` leaves, with the secret at both input ports.
SLOT_COMMANDS = {
    "kem_store": lambda d: d.kem_store(0, Port.SIDELOAD, FREE),
    "kem_public_key": lambda d: d.kem_public_key(0, KEM_KEY.number),
    "kem_encaps": lambda d: d.kem_encaps_to(0, kem_keys(0, bytes(64))[0], Port.ENTROPY, FREE),
    "kem_decaps": lambda d: d.kem_decaps_to(0, KEM_KEY, bytes(768), Port.SIDELOAD),
    "dsa_store": lambda d: d.dsa_store(0, Port.ENTROPY, FREE),
    "dsa_sign": lambda d: d.dsa_sign_with(0, DSA_KEY, b"text", rnd=Port.ENTROPY),
    "derive": lambda d: d.derive(SECRET, b"label", FREE),
}


def fill(device, secret, lock=0):
    """Put something of the secret into every slot but FREE."""
    profile = PROFILES[device.profile]
    if profile.kem:
        device.kem_store(0, secret, KEM_KEY._replace(rights=OPEN | lock))
    if profile.dsa:
        device.dsa_store(0, secret[:32], DSA_KEY._replace(rights=OPEN | lock))
    for slot in range(SECRET.number, KEM_KEY.number):
        device.derive(secret[:32], bytes(slot), Slot(slot, OPEN | lock))


def run_slot_command(device, name, secret, **upset):
    device.simulator.offer_seed(secret)
    try:
        with device.simulator.bus(entropy=secret, **upset):
            SLOT_COMMANDS[name](device)
    finally:
        device.simulator.offer_seed(None)


def slot_memory(profile):
    return ".u_slots.u_ram.mem" if PROFILES[profile].slot_ram else ".contents"


def has(profile, name):
    return getattr(PROFILES[profile], name[:3], True)


@functools.cache
def all_rows(profile):
    package = models.profile_rtl(PROFILES[profile])["rtl/pkg/kyanite_profile_pkg.sv"]
    return int(re.search(r"AllRows = (\d+)", package)[1])


def moments(profile):
    """Cycles by which no core has finished `key_generation`."""
    device = SlotDevice(profile)
    keygen, length = (device.kem_keygen, 64) if PROFILES[profile].kem else (device.dsa_keygen, 32)
    return range(1, min(1500, keygen(2, secrets()[0][:length]).cycles * 3 // 4))


@contextlib.contextmanager
def key_generation(device, secret, cycles):
    """Start a key generation, which writes secrets to memory, and run `cycles` of it."""
    sim, kem = device.simulator, PROFILES[device.profile].kem
    buffers = {
        Buffer.SEED: secret if kem else secret[:32],
        Buffer.PUBLIC_KEY: bytes(1568 if kem else 2592),
        Buffer.PRIVATE_KEY: bytes(3168 if kem else 4896),
    }
    with contextlib.ExitStack() as loans:
        wait_until_idle(sim)
        for index, data in buffers.items():
            address = loans.enter_context(sim.mapped(bytearray(data), output=index != Buffer.SEED))
            sim.write(Register.BUFFERS_ADDRESS + 8 * index, address)
            sim.write(Register.BUFFERS_LENGTH + 8 * index, len(data))
        sim.write(Register.IRQ, 1)
        sim.write(
            Register.COMMAND, (Operation.KEM_KEYGEN if kem else Operation.DSA_KEYGEN) | 2 << 8
        )
        assert not sim.wait(cycles)
        yield
        sim.reset()


@profiles_with_tiny
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_leaves_no_secret(rng, profile, name):
    if not has(profile, name):
        pytest.skip(f"{profile} has no {name}")
    for level in sample(rng, range(3), 1):

        def run(device, secret, level=level):
            COMMANDS[name](device, level, secret)
            wait_until_idle(device.simulator)

        assert leaks(profile, run) == [], level


def test_a_loaded_program_leaves_no_secret():
    image = microcode.shipped("ML-KEM-1024+ML-DSA-87-keygen")
    jobs = {
        word >> WORD_BITS - OPCODE_BITS << PAYLOAD_BITS | word % (1 << PAYLOAD_BITS)
        for word in image.words
    }

    def run(device, secret):
        loader.run(device, image, {"seed": secret + secret[:32]}, None)
        wait_until_idle(device.simulator)

    assert leaks("mid", run, jobs=jobs) == []


@profiles_with_tiny
@pytest.mark.parametrize("name", SLOT_COMMANDS)
def test_a_slot_command_leaves_no_secret_outside_the_slots(profile, name):
    if not has(profile, name):
        pytest.skip(f"{profile} has no {name}")

    def run(device, secret):
        fill(device, secret)
        run_slot_command(device, name, secret)
        device.simulator.take_secret()
        # The registers that follow the source slot's contents then see an empty one.
        device.slot_query(FREE.number)
        for contents in device.arrays(slot_memory(profile), ctypes.c_uint8):
            held = min(len(contents), SLOTS_BYTES)  # a RAM's row of zeros is compared
            contents[:held] = bytes(held)

    assert leaks(profile, run) == []


@pytest.mark.sampled(7)
@profiles
@pytest.mark.parametrize("ending", ["command", "pin", "reset"])
@pytest.mark.parametrize("name", SLOT_COMMANDS)
def test_a_zeroize_at_any_cycle_leaves_no_secret(rng, profile, name, ending):
    if not has(profile, name):
        pytest.skip(f"{profile} has no {name}")

    def length(secret):
        device = SlotDevice(profile)
        fill(device, secret)
        run_slot_command(device, name, secret)
        return device.simulator.command_cycles

    # Both runs must still be going when a register write has had the time to arrive.
    for cycle in rng.sample(range(1, min(map(length, secrets())) - 8), 6 if FULL else 1):
        upset = {
            "command": {"intrusion": (cycle, Register.CONTROL, ControlBit.ZEROIZE)},
            "pin": {"zeroize_at": cycle},
            "reset": {"reset_at": cycle},
        }[ending]

        def run(device, secret, upset=upset):
            fill(device, secret, LOCKED)
            if name != "kem_decaps":
                device.derive(SECRET, b"", Port.SIDELOAD)
            with pytest.raises(DeviceError, match=r"cut short|reset on request"):
                run_slot_command(device, name, secret, **upset)
            wait_until_idle(device.simulator)

        assert leaks(profile, run, cut_short=True) == [], cycle


@profiles_with_tiny
@pytest.mark.parametrize("ending", ["abort", "alert"])
def test_an_abort_or_an_alert_leaves_no_secret(rng, profile, ending):
    cycles = rng.choice(moments(profile))

    @contextlib.contextmanager
    def abort(device, secret):
        with key_generation(device, secret, cycles):
            device.simulator.write(Register.CONTROL, ControlBit.ABORT)
            wait_until_idle(device.simulator)
            yield

    def alert(device, secret):
        fill(device, secret, LOCKED)
        with pytest.raises(FatalAlert):
            if PROFILES[profile].kem:
                device.kem_test_new_key(0, bytes(800), KEM_KEY, secret[:32])
            else:
                device.dsa_test_new_key(0, bytes(1312), DSA_KEY)

    left = leaks(profile, abort if ending == "abort" else alert, cut_short=True)
    # ML-DSA's test verifies a signature that it has written to memory.
    shown = HINTS if ending == "alert" and not PROFILES[profile].kem else ()
    assert [name for name in left if not name.endswith(shown)] == [], cycles


@profiles
def test_the_wipe_ends_in_time_on_a_dead_bus(rng, profile):
    """All but the write beat that AXI makes the core hold. The control stops far sooner."""

    @contextlib.contextmanager
    def run(device, secret, dead_at, wait):
        sim = device.simulator
        fill(device, secret, LOCKED)
        with sim.bus(dead_at=dead_at), key_generation(device, secret, dead_at + 400):
            sim.write(Register.IRQ, 0)
            sim.pulse_zeroize()
            sim.wait(wait)
            yield

    def kept(dead_at, wait):
        names = leaks(profile, functools.partial(run, dead_at=dead_at, wait=wait), cut_short=True)
        return [name for name in names if not name.endswith((".m_axi_wdata", "dma_write__wdata_o"))]

    during = moments(profile)
    for dead_at in rng.sample(during, 8 if FULL else 2):
        # `state` spends some of the margin on a register read.
        assert kept(dead_at, all_rows(profile) + WIPE_MARGIN // 2) == [], dead_at
    assert kept(during[-1], all_rows(profile) // 8) != []


@profiles
def test_a_burst_drains_empty_once_a_dead_bus_is_back(rng, profile):
    device, held = SlotDevice(profile), 0
    sim = device.simulator
    for dead_at in rng.sample(moments(profile), 12):
        with contextlib.ExitStack() as command:
            with sim.bus(dead_at=dead_at):
                command.enter_context(key_generation(device, secrets()[0], dead_at + 1500))
                sim.pulse_zeroize()
                sim.wait(3 * all_rows(profile))
            with sim.bus() as writes:
                start = sim.total_cycles
                wait_until_idle(sim)
            assert len(writes) <= 1 and sim.total_cycles - start < 300
            held += len(writes)
    assert held


@profiles
def test_a_zeroize_during_a_wipe_ends_within_two_sweeps(profile):
    sim, rows = SlotDevice(profile).simulator, all_rows(profile)
    times = []
    for delay in [*range(1, 8), rows // 2, *range(rows - 4, rows + 8)]:
        wait_until_idle(sim)
        sim.write(Register.CONTROL, ControlBit.ZEROIZE)
        sim.wait(delay)
        sim.pulse_zeroize()
        start = sim.total_cycles
        sim.wait(2)
        wait_until_idle(sim)
        times.append(sim.total_cycles - start)
    assert rows <= min(times) and max(times) <= 2 * rows + WIPE_MARGIN


def slot_contents(device):
    lanes = [bytes(lane) for lane in device.arrays(".contents", ctypes.c_uint8)]
    whole = bytes(byte for beat in zip(*lanes, strict=True) for byte in beat)
    return [whole[start : start + 64] for start in range(0, len(whole), 64)]


def test_an_erased_slot_is_zero_and_its_neighbours_are_not(rng):
    device, seeds = OpenCore("mid"), [rng.randbytes(64) for _ in range(8)]
    for slot, seed in enumerate(seeds):
        device.kem_store(0, seed, Slot(slot))
    for slot in rng.sample(range(8), 8):
        assert slot_contents(device) == seeds
        device.slot_erase(slot)
        seeds[slot] = bytes(64)
    assert slot_contents(device) == seeds


def test_a_load_that_is_cut_short_leaves_its_slot_zero():
    device, seed = OpenCore("mid"), secrets()[0]
    device.set_port_timeout(20)
    device.kem_store(0, seed, Slot(1))
    ends = range(1, device.simulator.command_cycles + 2)
    upsets = [
        *((seed, {"intrusion": (cycle, Register.CONTROL, ControlBit.ABORT)}) for cycle in ends),
        *((seed, {"failing_read": beat}) for beat in range(1, 9)),
        *((Port.ENTROPY, {"entropy": seed[:length]}) for length in range(4, 64, 8)),
    ]
    for origin, upset in upsets:
        with device.simulator.bus(**upset), contextlib.suppress(DeviceError):
            device.kem_store(0, origin, Slot(0))
        stored = bool(device.slot_query(0).kind)
        assert slot_contents(device)[:2] == [seed if stored else bytes(64), seed], upset
        if stored:
            device.slot_erase(0)


@profiles
def test_the_comparison_sees_secrets_before_the_wipe(profile):
    runs = (functools.partial(key_generation, cycles=cycles) for cycles in (200, 700, 1200))
    seen = [found for run in runs for found in differences(profile, run, running=True).items()]
    keccak_state_bytes = 200
    assert any(size == keccak_state_bytes or name.endswith(".rows") for name, size in seen)
    assert max(size for _, size in seen) > 1000

    def run(device, secret):
        fill(device, secret)
        device.derive(SECRET, b"", Port.SIDELOAD)

    names = " ".join(leaks(profile, run))
    assert slot_memory(profile) in names and ".sideload_out_data_o" in names
