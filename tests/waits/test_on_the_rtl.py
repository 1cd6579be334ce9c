"""The checker's model is that of the RTL: what it passes runs right, and what it refuses fails."""

import functools
import hashlib
import itertools
import re
from dataclasses import replace

import pytest
from support import FULL, KEM_ORACLES, SIZES, flip, linked, sample
from support.raw_programs import END, word
from support.saber_oracle import Saber
from support.wait_mutants import without_needless_waits

from kyanite import _programs, _waits, microcode
from kyanite._asm.rom import Rom
from kyanite._build import manifest, models
from kyanite._build.paths import SOURCE_ROOT
from kyanite._programs import shipped
from kyanite._runtime import loader
from kyanite._runtime.device import Device
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Absorb, Action, Buffer, Function, Unit
from kyanite._spec.profiles import PROFILES
from kyanite._waits import lanes
from kyanite.errors import DeviceError

S = isa.SHARED_MEMORY
DRAIN = isa.CONTROL.encode((Unit.ALL, 0), action=Action.WAIT)
SEED = hashlib.sha3_256(b"lanes").digest()


def test_the_lanes_latency_is_the_rtls():
    package = (SOURCE_ROOT / "rtl/units/poly/kyanite_poly_pkg.sv").read_text()
    assert re.findall(r"Latency = (\d+);", package) == [str(lanes.LATENCY)]


@functools.cache
def core(profile):
    return Device(profile)


def sampled(tile, dsa):
    format = DecodeFormat.GAMMA17 if dsa else DecodeFormat.CBD2
    return word(isa.SAMPLE, dst=tile, format=format, nonce_bytes=1, low=tile + 32 * dsa)


def output(profile, steps, dsa):
    """Runs the steps after two samples, and gives tile S0, or None if a RAM saw a collision."""
    seeding = word(
        isa.LOAD, buffer=Buffer.SEED, length=32, absorb=Absorb.SEED, hash=Function.SHAKE256
    )
    format = EncodeFormat.T0 if dsa else EncodeFormat.PLAIN12
    words = (seeding, DRAIN, sampled(0, dsa), sampled(1, dsa), DRAIN, *steps, DRAIN)
    words += (word(isa.PACK, buffer=Buffer.OUTPUT, src=0, format=format), END)
    image = microcode.Image(profile, {"seed": 32}, {"output": 416 if dsa else 384}, False, words)
    try:
        _waits.check_program(PROFILES[profile], words, [""] * len(words))
        passes = True
    except _waits.Hazard:
        passes = False
    try:
        return passes, loader.run(core(profile), image, {"seed": SEED}).value["output"]
    except DeviceError as error:
        assert "read and written at once" in str(error)
        core(profile).close()  # its clock has stopped
        core.cache_clear()
        return passes, None


def require_verdict_of_rtl(profile, steps, dsa, serial):
    """The checker passes `steps` exactly if they give what `serial` does. Returns its verdict."""
    (safe, right), (passes, got) = (output(profile, each, dsa) for each in (serial, steps))
    assert safe and right
    assert passes == (got == right)
    return passes


def one_at_a_time(steps):
    """A step may retire before its end, which a pass over other tiles then waits for."""
    return [each for step in steps for each in (step, word(isa.SCALE, dst=12, v=14), DRAIN)]


def lane_step(kind, dst, v, dsa, **operands):
    if kind == "pointwise":
        return word(isa.SCALE, dst=dst, v=v, u=S + 1, has_u=1, dsa=dsa)
    return word(isa.TRANSFORM, dst=dst, v=v, inverse=kind == "inverse", dsa=dsa, **operands)


@pytest.mark.sampled(2)
@pytest.mark.parametrize("dsa", [False, True], ids=["kem", "dsa"])
@pytest.mark.parametrize("profile", SIZES)
def test_one_pass_behind_another(profile, dsa):
    refused = set()
    for kinds in itertools.product(("pointwise", "forward", "inverse"), repeat=2):
        steps = [lane_step(kinds[0], 0, S, dsa), lane_step(kinds[1], S, 0, dsa)]
        if not require_verdict_of_rtl(profile, steps, dsa, one_at_a_time(steps)):
            refused.add(kinds)
    short_layers = profile == "fast" or (profile == "mid" and not dsa)
    assert refused == ({("forward",) * 2, ("inverse",) * 2} if short_layers else set())


@pytest.mark.parametrize("profile", ["mid", "fast"])
def test_pairs_of_transforms(profile):
    verdicts = []
    for dst, v in [(2, S + 1), (S, S + 1), (2, 0)]:
        total = word(isa.SCALE, dst=S, v=0, u=S if dst == S else 1, has_u=1)
        second = [lane_step("forward", dst, v, False), word(isa.SCALE, dst=1, v=dst), total]
        steps, serial = ([lane_step("forward", 0, S, False, paired=p), *second] for p in (1, 0))
        verdicts.append(require_verdict_of_rtl(profile, steps, False, one_at_a_time(serial)))
    assert verdicts == [True, True, False]


def test_a_prompt_step_behind_a_short_pass():
    refused = set()
    for kinds in itertools.product(("pointwise", "forward", "inverse"), repeat=2):
        for reads_result in (False, True):
            first = lane_step(kinds[0], 0, S, False)
            second = lane_step(kinds[1], S, 0 if reads_result else S + 1, False)
            steps = [first, second | isa.SCALE.payload(prompt=1)]
            if not require_verdict_of_rtl("fast", steps, False, one_at_a_time([first, second])):
                refused.add((kinds, reads_result))
    assert len(refused) == 8 and all(reads_result for _, reads_result in refused)


@pytest.mark.parametrize("trails", [0, 1])
@pytest.mark.parametrize("profile", ["light", "fast"])
def test_a_load_behind_a_pack(profile, trails):
    """The bytes are unpacked again, and the result is what the first PACK was given."""
    packing = word(isa.PACK, buffer=Buffer.STASH, src=1, format=EncodeFormat.PLAIN12)
    loading = word(isa.LOAD, buffer=Buffer.STASH, length=isa.LONG_LENGTH + 12, to_sampler=1)
    unpacking = word(isa.UNPACK, dst=0, format=DecodeFormat.PLAIN12)
    steps = [packing, loading | isa.LOAD.payload(trails=trails), unpacking]
    serial = [packing, DRAIN, loading, unpacking]
    assert require_verdict_of_rtl(profile, steps, False, serial) == bool(trails)


@pytest.mark.parametrize("half", [0, 1])
def test_a_sampler_behind_a_pass_of_the_other_ring(half):
    """ML-KEM's tiles 4 and 5 are ML-DSA's tile 2, and its sampler is the quicker by far."""
    passing, moving = word(isa.SCALE, dst=S + 2, v=0, dsa=1), word(isa.SCALE, dst=S, v=S + 4 + half)
    sampling = linked.with_wait([sampled(4 + half, False)], 0, Unit.LANES)[0]
    serial = one_at_a_time([passing, word(isa.SCALE, dst=8, v=9), sampling, moving])
    steps = [passing, sampling, DRAIN, moving]
    assert require_verdict_of_rtl("light", steps, False, serial) == (half == 0)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_programs_run_under_stalls_without_the_waits_that_the_checker_can_spare(rng, profile):
    device, dropped = Device(profile), 0

    def run(name, **inputs):
        nonlocal dropped
        image, _ = shipped.assemble(PROFILES[profile], name)
        words = without_needless_waits([linked.Linked(name, PROFILES[profile], image.words)])
        dropped += sum(old != new for old, new in zip(image.words, words, strict=True))
        lean = microcode.Image(profile, image.inputs, image.outputs, image.takes_message, words)
        message = b"message" if image.takes_message else None
        expected = loader.run(device, image, inputs, message).value
        for percent in (0, 30, 80) if FULL else (30,):
            with device.simulator.bus(
                seed=rng.getrandbits(32), stall_percent=percent, longest_pause=400
            ):
                assert loader.run(device, lean, inputs, message).value == expected, name
        return expected

    for scheme in sample(rng, ["Kyber512", "Kyber768", "Kyber1024"], 1):
        keys = run(f"{scheme}-keygen", seed=rng.randbytes(64))
        sent = run(f"{scheme}-encaps", public_key=keys["public_key"], seed=rng.randbytes(32))
        got = run(f"{scheme}-decaps", private_key=keys["private_key"], data=sent["data"])
        assert got["output"] == sent["output"]
    for scheme in ["Dilithium2", "Dilithium3", "Dilithium5"][: 3 if FULL else profile == "mid"]:
        keys = run(f"{scheme}-keygen", seed=rng.randbytes(32))
        signed = run(f"{scheme}-sign", private_key=keys["private_key"])
        run(f"{scheme}-verify", public_key=keys["public_key"], data=signed["data"])
    device.close()
    assert dropped


def device_without_needless_waits(profile):
    """Its ROM lacks each wait that no program which runs that word needs."""
    rom, words = _programs.rom(profile), without_needless_waits(linked.in_rom(profile))
    waits = map(linked.wait_of, words)
    lines = [replace(line, wait=wait) for line, wait in zip(rom.lines, waits, strict=True)]
    assert lines != rom.lines
    rtl = manifest.sources(profile, Rom(lines, rom.entries))
    model = models.build("lean", rtl, models.DRIVER_SOURCES, optimisation="-Og")
    return Device(profile.name, model=model)


@pytest.mark.skipif(not FULL, reason="builds a model of its own; set KYANITE_FULL=1")
def test_the_masked_rom_runs_under_stalls_without_them(rng):
    device = device_without_needless_waits(PROFILES["masked"])
    for level, oracle in enumerate(KEM_ORACLES):
        seed, m = rng.randbytes(64), rng.randbytes(32)
        ek, dk = oracle._keygen_internal(seed[:32], seed[32:])
        k, c = oracle._encaps_internal(ek, m)
        with device.simulator.bus(seed=rng.getrandbits(32), stall_percent=30, longest_pause=400):
            keys = device.run("kem_keygen", level, seed=seed).value
            sent = device.run("kem_encaps", level, ek=ek, m=m).value
            assert (keys["ek"], keys["dk"]) == (ek, dk)
            assert (sent["c"], sent["k"]) == (c, k)
            for each in (c, flip(c, 0)):
                got = device.run("kem_decaps", level, dk=keys["dk"], c=each).value
                assert got["k"] == oracle.decaps(dk, each)


@pytest.mark.skipif(not FULL, reason="builds a model of its own; set KYANITE_FULL=1")
def test_sabers_rom_runs_under_stalls_without_them(rng):
    device = device_without_needless_waits(PROFILES["saber"])
    for level in range(3):
        oracle, seed, m = Saber(level), rng.randbytes(96), rng.randbytes(32)
        with device.simulator.bus(seed=rng.getrandbits(32), stall_percent=30, longest_pause=400):
            keys = device.run("saber_keygen", level, seed=seed).value
            sent = device.run("saber_encaps", level, ek=keys["ek"], m=m).value
            assert (keys["ek"], keys["dk"]) == oracle.keygen(seed)
            assert {sent["c"], sent["k"]} == set(oracle.encaps(keys["ek"], m))
            for each in (sent["c"], flip(sent["c"], 0)):
                got = device.run("saber_decaps", level, dk=keys["dk"], c=each).value
                assert got["k"] == oracle.decaps(keys["dk"], each)
