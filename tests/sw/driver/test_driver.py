"""The driver and the core together: in C under sanitizers, and on awkward buses from Python."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import DSA_ORACLES, KEM_ORACLES, SIZES, hash_oracle, refused, sample
from support.c_programs import assert_passes

from kyanite._runtime.device import Device, get_device
from kyanite._spec.generated.registers import ErrorBit, Operation, Register, StatusBit
from kyanite._spec.profiles import PROFILES
from kyanite.errors import DeviceError, InvalidSignature, UnsupportedAlgorithm

C_TEST = Path(__file__).parent / "driver_test.c"
SHAKE256 = 3
SET_SHIFT = 8


@pytest.fixture
def device():
    return get_device("mid")


def exchange(device, rng):
    """ML-KEM-512 from end to end, against the oracle. Returns the cycles."""
    d, z, m = (rng.randbytes(32) for _ in range(3))
    ek, dk = KEM_ORACLES[0]._keygen_internal(d, z)
    k, c = KEM_ORACLES[0]._encaps_internal(ek, m)
    results = device.kem_keygen(0, d + z), device.kem_encaps(0, ek, m), device.kem_decaps(0, dk, c)
    assert [result.value for result in results] == [(ek, dk), (c, k), k]
    return sum(result.cycles for result in results)


def signature(device, rng):
    """ML-DSA-44 from end to end, against the oracle."""
    seed, rnd, context, message = (rng.randbytes(size) for size in (32, 32, 5, 150))
    pk, sk = DSA_ORACLES[0]._keygen_internal(seed)
    sig = DSA_ORACLES[0]._sign_internal(sk, bytes([0, len(context)]) + context + message, rnd)
    assert device.dsa_keygen(0, seed).value == (pk, sk)
    assert device.dsa_sign(0, sk, message, rnd=rnd, context=context).value == sig
    device.dsa_verify(0, pk, sig, [message[:33], b"", message[33:]], context=context)


def test_the_c_driver_under_sanitizers(tmp_path):
    assert_passes(tmp_path, "mid", C_TEST)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("size", SIZES)
def test_buffers_at_every_alignment_and_across_a_page(size, rng):
    device, beat = get_device(size), PROFILES[size].bus_bytes
    offsets = range(4096 - beat, 4096)
    for offset in [*range(1, beat), *offsets]:
        message = rng.randbytes(rng.randrange(300))
        with device.simulator.bus(offset=offset):
            exchange(device, rng)
            assert device.hash(SHAKE256, message, 77).value == hash_oracle(SHAKE256, message, 77)
    for offset in sample(rng, offsets[1:], 2):
        with device.simulator.bus(offset=offset):
            signature(device, rng)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("stall_percent", [10, 85])
def test_random_stalls_and_offsets_change_no_result(size, stall_percent, rng):
    device = get_device(size)
    for seed in sample(rng, range(10), 1):
        with device.simulator.bus(seed=seed, offset="random", stall_percent=stall_percent):
            exchange(device, rng)
            signature(device, rng)


def test_results_and_cycles_do_not_depend_on_the_power_up_state(rng):
    state, cycles = rng.getstate(), set()
    for seed in range(2, 7):
        rng.setstate(state)
        cycles.add(exchange(Device("mid", seed=seed), rng))
    assert len(cycles) == 1


@pytest.mark.parametrize("decode_error", [False, True])
@pytest.mark.parametrize(
    ("knob", "positions", "message"),
    [("failing_read", (1, 2, 50, 100), "DMA read"), ("failing_write", (1, 2), "DMA write")],
)
def test_a_bus_error_fails_the_command_but_not_the_next(
    device, rng, knob, positions, message, decode_error
):
    ek, _ = device.kem_keygen(0, rng.randbytes(64)).value
    for position in positions:
        with (
            device.simulator.bus(decode_error=decode_error, **{knob: position}),
            pytest.raises(DeviceError, match=f"{message} was answered with a bus error"),
        ):
            device.kem_encaps(0, ek, bytes(32))
        exchange(device, rng)


def test_errors_stay_set_until_cleared_and_do_not_fail_a_later_command(rng):
    device = Device("mid")
    sim = device.simulator

    def wait_for_the_wipe():
        while sim.read(Register.STATUS) & StatusBit.BUSY:
            assert sim.total_cycles < 100_000

    def start(command):
        wait_for_the_wipe()
        sim.write(Register.IRQ, 1)
        sim.write(Register.COMMAND, command)
        sim.read(Register.ID)
        assert sim.wait(100_000)
        assert not sim.read(Register.STATUS) & StatusBit.VALID
        wait_for_the_wipe()

    start(Operation.KEM_KEYGEN | 3 << SET_SHIFT)
    assert sim.read(Register.ERROR) == ErrorBit.UNSUPPORTED
    for index in range(8):
        sim.write(Register.BUFFERS_LENGTH + 8 * index, 0)
    start(Operation.KEM_CHECK_EK)
    assert sim.read(Register.ERROR) == ErrorBit.UNSUPPORTED | ErrorBit.LENGTH
    sim.write(Register.ERROR, ErrorBit.UNSUPPORTED)
    assert sim.read(Register.ERROR) == ErrorBit.LENGTH
    exchange(device, rng)
    assert sim.read(Register.ERROR) == 0


@pytest.mark.sampled(1)
@pytest.mark.parametrize("address", [0, 0xFFF, 0xFFFFFFFF])
def test_descriptors_that_another_program_left_are_never_used(device, rng, address):
    """The simulator faults on any access to memory that is not lent."""
    pk, sk = device.dsa_keygen(0, rng.randbytes(32)).value
    sig = device.dsa_sign(0, sk, b"", rnd=bytes(32)).value
    for call in (lambda: device.hash(0, b"", 32), lambda: device.dsa_verify(0, pk, sig, b"")):
        expected = call()
        for index in range(16):
            device.simulator.write(Register.BUFFERS_ADDRESS + 8 * index, address)
            device.simulator.write(Register.BUFFERS_LENGTH + 8 * index, 33)
        assert call() == expected


def test_the_cycle_register_agrees_with_the_harness(device):
    result = device.kem_keygen(1, bytes(64))
    # The register leaves out the cycles that the write takes to be decoded, and the interrupt's.
    assert 0 <= result.cycles - device.simulator.read(Register.CYCLES) <= 6
    assert result.wipe_cycles == device.simulator.read(Register.WIPE_CYCLES) > 0


def test_a_time_out_aborts_the_command_and_the_core_goes_on(rng):
    device = Device("mid")
    exchange(device, rng)
    device.set_timeout(500)
    with pytest.raises(DeviceError, match="did not answer in time"):
        device.dsa_keygen(2, bytes(32))
    device.set_timeout(1_000_000)
    exchange(device, rng)


@pytest.mark.parametrize("error", [OSError("the disk failed"), KeyboardInterrupt()])
def test_what_a_message_source_raises_comes_through(device, rng, error):
    def chunks():
        yield bytes(500)
        raise error

    _, sk = device.dsa_keygen(0, bytes(32)).value
    with pytest.raises(type(error)) as caught:
        device.dsa_sign(0, sk, chunks(), rnd=bytes(32))
    assert caught.value is error
    exchange(device, rng)


def test_a_message_source_cannot_start_a_command_of_its_own(device):
    def chunks():
        yield device.hash(0, b"inner", 32).value

    with pytest.raises(DeviceError, match="while it is streaming"):
        device.hash(0, chunks(), 32)
    assert device.hash(0, b"", 32).value == hash_oracle(0, b"", 32)


def test_a_long_message_is_split_without_loss(device, rng):
    message = rng.randbytes((1 << 20) + 1)
    assert device.hash(2, message, 32).value == hash_oracle(2, message, 32)


@pytest.mark.parametrize("excess", [-1, 1])
def test_a_wrong_length_is_refused_by_name(device, excess):
    def verify(pk, sig, mu):
        device.dsa_verify(1, pk, sig, mu, format="mu")

    def sign(sk, rnd):
        device.dsa_sign(1, sk, b"", rnd=rnd)

    calls = [
        ("ML-KEM-768", lambda *a: device.kem_keygen(1, *a), {"seed": 64}),
        ("ML-KEM-768", lambda *a: device.kem_encaps(1, *a), {"ek": 1184, "m": 32}),
        ("ML-KEM-768", lambda *a: device.kem_decaps(1, *a), {"dk": 2400, "c": 1088}),
        ("ML-KEM-768", lambda *a: device.kem_check_ek(1, *a), {"ek": 1184}),
        ("ML-KEM-768", lambda *a: device.kem_check_dk(1, *a), {"dk": 2400}),
        ("ML-KEM-768", lambda *a: device.kem_pairwise(1, *a), {"dk": 2400, "m": 32}),
        ("ML-DSA-65", lambda *a: device.dsa_keygen(1, *a), {"seed": 32}),
        ("ML-DSA-65", lambda *a: device.dsa_check_sk(1, *a), {"sk": 4032}),
        ("ML-DSA-65", sign, {"sk": 4032, "rnd": 32}),
        ("ML-DSA-65", verify, {"pk": 1952, "sig": 3309, "mu": 64}),
    ]
    for algorithm, call, sizes in calls:
        for wrong, size in sizes.items():
            message = f"^{wrong}: {size + excess} bytes, but {algorithm} needs {size}$"
            with refused("length", message):
                call(*(bytes(n + excess * (name == wrong)) for name, n in sizes.items()))


@pytest.mark.parametrize(("format", "length"), [("pure", 256), ("internal", 1), ("mu", 1)])
def test_a_context_that_would_not_be_signed_is_refused(device, format, length):
    with refused("ctx_length", f"ctx: {length} bytes"):
        device.dsa_sign(
            0, bytes(2560), bytes(64), rnd=bytes(32), context=bytes(length), format=format
        )


def test_unknown_names_are_refused(device):
    for call in (
        lambda: Device("huge"),
        lambda: device.kem_keygen(3, bytes(64)),
        lambda: device.dsa_keygen(-1, bytes(32)),
        lambda: device.hash(4, b"", 32),
        lambda: device.dsa_verify(0, b"", b"", b"", format="raw"),
    ):
        with pytest.raises(UnsupportedAlgorithm):
            call()


def test_zeros_do_not_verify(device):
    with pytest.raises(InvalidSignature):
        device.dsa_verify(0, bytes(1312), bytes(2420), b"")


def test_a_result_does_not_show_its_value(device):
    result = device.hash(0, b"", 32)
    assert repr(result.value) not in repr(result) and str(result.cycles) in repr(result)


def test_threads_share_a_device(device, rng):
    messages = [rng.randbytes(rng.randrange(2000)) for _ in range(64)]
    with ThreadPoolExecutor(8) as pool:
        digests = pool.map(lambda m: device.hash(0, [m[:9], m[9:]], 32).value, messages)
    assert list(digests) == [hash_oracle(0, message, 32) for message in messages]
