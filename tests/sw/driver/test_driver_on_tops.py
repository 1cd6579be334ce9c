"""The same driver calls on a top with a window, and on one whose buffers lie above 4 GiB."""

import functools
from pathlib import Path

import pytest
from support import DSA_ORACLES, FULL, full_only, hash_oracle, in_full, sample
from support.c_programs import PLATFORM, assert_passes
from support.tops import PROFILE, TOPS
from support.vectors import read_cases

from kyanite._build import models
from kyanite._formats.case import Case
from kyanite._lab.cases.known_answer import find_difference
from kyanite._runtime import core
from kyanite._runtime.device import Device
from kyanite._runtime.masked import MaskedDevice
from kyanite._spec.front_ends import WINDOW_BYTES, Attachment
from kyanite._spec.generated.registers import Register
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InvalidSignature, KyaniteError

HERE = Path(__file__).parent
SHAKE128 = 2


@functools.cache
def device_on(top):
    return Device(PROFILE, model=models.build_profile(PROFILES[PROFILE], TOPS[top]))


@full_only
@pytest.mark.parametrize(
    ("top", "profile", "program"),
    [
        *[(top, PROFILE, program) for top in TOPS for program in ("driver", "job")],
        *[("window", "masked", program) for program in ("job", "masked") if FULL],
        *in_full(("window", "hardened", "hardened")),
    ],
)
def test_the_c_tests_of_the_default_top(tmp_path, top, profile, program):
    assert_passes(tmp_path, profile, HERE / f"{program}_test.c", attachment=TOPS[top])


@full_only
def test_the_window_through_a_slow_and_failing_port(tmp_path):
    sources = HERE / "window_test.c", PLATFORM / "kyanite_window.c"
    assert_passes(tmp_path, PROFILE, *sources, attachment=TOPS["window"])


@full_only
@pytest.mark.parametrize("top", TOPS)
@pytest.mark.parametrize("file", ["ml-kem.acvp", "ml-dsa.acvp", "sha3.cavp"])
def test_vectors(shared, rng, monkeypatch, top, file):
    device = device_on(top)
    monkeypatch.setitem(core._shared, (Device, f"sim:{PROFILE}"), device)
    cases = read_cases(shared / "vectors" / f"{file}.jsonl.gz")
    for op in sorted({case["op"] for case in cases}):
        before = device.simulator.total_cycles
        for case in sample(rng, [case for case in cases if case["op"] == op], 2):
            assert find_difference(Case(case), PROFILE) is None, case["id"]
        assert device.simulator.total_cycles > before


@full_only
@pytest.mark.parametrize("length", [WINDOW_BYTES + n for n in (-1, 0, 1, WINDOW_BYTES)])
def test_a_message_and_an_output_about_as_long_as_the_window(rng, length):
    message = rng.randbytes(length)
    for pieces in (message, [b"", message[:3], message[3:], b""]):
        output = device_on("window").hash(SHAKE128, pieces, length).value
        assert output == hash_oracle(SHAKE128, message, length)


@full_only
def test_a_message_passes_through_what_the_largest_arguments_leave_free(rng):
    oracle, context, message = DSA_ORACLES[2], rng.randbytes(255), rng.randbytes(3001)
    pk, sk = oracle._keygen_internal(rng.randbytes(32))
    sig = oracle._sign_internal(sk, bytes([0, len(context)]) + context + message, bytes(32))
    device_on("window").dsa_verify(2, pk, sig, message, context=context)
    with pytest.raises(InvalidSignature):
        device_on("window").dsa_verify(2, pk, sig, message + b"\0", context=context)


@full_only
def test_a_guarded_core_gets_fragments_only_if_the_caller_chose_them(rng):
    model = models.build_profile(PROFILES["hardened"], TOPS["window"])
    device, (pk, sk) = MaskedDevice("hardened", model=model), DSA_ORACLES[0].key_derive(bytes(32))
    short, long = rng.randbytes(100), rng.randbytes(2 * WINDOW_BYTES)
    signature = DSA_ORACLES[0].sign(sk, long, deterministic=True)
    with pytest.raises(KyaniteError, match="too long for the window"):
        device.dsa_verify(0, pk, signature, long)
    for pieces in ([long[:1], long[1:]], [long[:-1], long[-1:]]):
        device.dsa_verify(0, pk, signature, pieces)
        assert device._state.last.verdict == 0
    device.dsa_verify(0, pk, DSA_ORACLES[0].sign(sk, short, deterministic=True), short)
    assert device._state.last.verdict != 0


@full_only
def test_no_secret_stays_in_the_window(rng):
    device, seed = device_on("window"), rng.randbytes(64)
    _, dk = device.kem_keygen(0, seed).value
    state = device.simulator.state()
    # A row of a RAM is at least a word. The last of each may linger on the bus's own wires.
    for secret in (seed, dk[:64]):
        assert not any(secret[at : at + 4] in state for at in range(0, 60, 4))


@pytest.mark.skipif(not FULL, reason="the top with 64-bit addresses is one more model")
def test_upper_halves_that_another_program_left_are_never_used(rng):
    """Every fourth buffer lies below 4 GiB, and the simulator faults on any stray address."""
    device = device_on("wide")
    for _ in range(4):
        message = rng.randbytes(100)
        for index in range(16):
            device.simulator.write(Register.ADDRESS_HIGH + 4 * index, 0xBAD)
        assert device.hash(SHAKE128, [message], 99).value == hash_oracle(SHAKE128, message, 99)
    uppers = [device.simulator.read(Register.ADDRESS_HIGH + 4 * index) for index in range(16)]
    assert set(uppers) - {0, 0xBAD}


def test_a_bus_that_the_harness_cannot_drive_is_refused():
    with pytest.raises(ValueError, match="no manager for apb"):
        models.build_profile(PROFILES[PROFILE], Attachment(bus="apb"))
