"""What the hardware and the driver allow a loaded program, whatever its words are."""

import hashlib
import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import FULL, flip, refused
from support.raw_programs import END, append, move, settle, word

from kyanite import microcode
from kyanite._asm.ir import Bytes
from kyanite._build import models
from kyanite._runtime import binding, loader
from kyanite._runtime.binding import Input
from kyanite._runtime.device import Device
from kyanite._spec import instructions as isa
from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    Operation,
    ProgramControlBit,
    Register,
    SecretSink,
    SeedSource,
    StatusBit,
)
from kyanite._spec.profiles import PROFILES
from kyanite.errors import AccessDenied, DeviceError, InputError, UnsupportedAlgorithm
from kyanite.keystore import KeyStore, Rights
from kyanite.microcode import MESSAGE, Buffer, Error, Function, Image

Status = binding.enum("kyanite_status")
SEED = bytes(range(32))
ALL_RIGHTS = Rights.USE | Rights.EXPORT | Rights.SIDELOAD
BUFFER_REGISTERS, SEED_FROM, SECRET_TO, TARGET = 0x80, 20, 22, 8


WAIT = word(isa.CONTROL)
LOOP = word(isa.BRANCH, target=0)


def raw(*words, inputs=None, outputs=None, profile="mid"):
    return Image(profile, inputs or {}, outputs or {}, False, words)


def hashing(label, profile="mid"):
    def program(p):
        p.hash(Function.SHA3_256, label, MESSAGE, into=p.buffer(Buffer.OUTPUT, 32))

    return microcode.assemble(program, profile=profile)


def assert_hashes(device, label, message=b"m"):
    output = loader.run(device, hashing(label, device.profile), {}, message).value["output"]
    assert output == hashlib.sha3_256(label + b"m").digest()


def drive(device, name, *arguments):
    """A driver call's status and the field that it names, with no Python between."""
    status, field = device._call(f"program_{name}", *arguments), device._state.last.field
    return status, binding.ffi().string(field) if field else None


def words_held(device):
    return device.simulator.read(Register.PROGRAM_CONTROL) & 0x3FF


@pytest.fixture
def store():
    return KeyStore()


@pytest.fixture
def device(store):
    return store._device


def test_only_a_reset_clears_the_lock(device):
    sim = device.simulator
    loader.lock(device, hashing(b"a"))
    length = words_held(device)
    for attempt in (
        lambda: sim.write(Register.PROGRAM_CONTROL, 0),
        lambda: sim.write(Register.PROGRAM_CONTROL, ProgramControlBit.CLEAR),
        lambda: sim.write(Register.PROGRAM_CONTROL, 0xFFFFFFFF),
        lambda: append(device, END),
        lambda: sim.write(Register.CONTROL, ControlBit.ABORT),
        device.zeroize,
        sim.pulse_zeroize,
    ):
        attempt()
        sim.wait(10)
        settle(device)
        with pytest.raises(AccessDenied):
            assert_hashes(device, b"b")
        assert words_held(device) == length
        assert_hashes(device, b"a")
    sim.reset()
    assert words_held(device) == 0
    assert_hashes(device, b"b")


def test_locking_an_empty_ram_turns_programs_off(device):
    assert drive(device, "lock") == (Status.OK, None)
    with pytest.raises(AccessDenied, match="program RAM of mid is locked"):
        assert_hashes(device, b"a")
    settle(device)
    device.simulator.write(Register.COMMAND, Operation.RUN_PROGRAM)
    assert settle(device) == ErrorBit.MICROCODE


@pytest.mark.skipif(not FULL, reason="builds a model of its own; set KYANITE_FULL=1")
def test_the_parameter_leaves_the_program_ram_out():
    rtl = models.profile_rtl(PROFILES["light-kem"])
    flags = ["-GLoadablePrograms=0"]
    model = models.build(
        "fixed", rtl, models.DRIVER_SOURCES, verilator_flags=flags, optimisation="-Og"
    )
    device = Device("light-kem", model=model)
    image = Input(hashing(b"a", "light-kem").to_bytes())
    assert drive(device, "load", image) == drive(device, "lock") == (Status.UNSUPPORTED, None)
    settle(device)
    append(device, END)
    device.simulator.wait(10)
    assert (settle(device), words_held(device)) == (ErrorBit.DENIED, 0)
    device.simulator.write(Register.COMMAND, Operation.RUN_PROGRAM)
    assert settle(device) == ErrorBit.UNSUPPORTED
    assert device.hash(0, b"m", 32).value == hashlib.sha3_256(b"m").digest()


def test_the_ram_holds_512_words_and_no_more(device):
    full = raw(*[WAIT] * 511, END)
    loader.run(device, full, {})
    append(device, 0)
    device.simulator.wait(10)
    assert (settle(device), words_held(device)) == (ErrorBit.DENIED, 512)
    loader.run(device, full, {})  # its first word has not been overwritten
    assert drive(device, "load", Input(raw(*[END] * 513).to_bytes())) == (
        Status.ARGUMENT,
        b"length",
    )


@pytest.mark.parametrize("stop", ["zeroize", "pin", "abort"])
def test_an_endless_loop_cannot_be_changed_and_yields(device, stop):
    sim = device.simulator
    assert drive(device, "load", Input(raw(LOOP).to_bytes()))[0] == Status.OK
    sim.write(Register.IRQ, 1)
    sim.write(Register.COMMAND, Operation.RUN_PROGRAM)
    for change in (
        lambda: append(device, END),
        lambda: sim.write(Register.PROGRAM_CONTROL, ProgramControlBit.CLEAR),
    ):
        change()
        assert not sim.wait(2000)
        assert (sim.read(Register.ERROR), words_held(device)) == (ErrorBit.BUSY, 1)
        sim.write(Register.ERROR, ErrorBit.BUSY)
    if stop == "pin":
        sim.pulse_zeroize()
    else:
        sim.write(Register.CONTROL, ControlBit[stop.upper()])
    assert sim.wait(20)
    assert settle(device) == ErrorBit.ABORTED
    assert not sim.read(Register.STATUS) & StatusBit.VALID
    assert_hashes(device, b"a")


def test_a_load_that_the_zeroize_pin_cuts_leaves_no_program(device):
    image = Input(raw(*[WAIT] * 400, END).to_bytes())
    settle(device)
    device.simulator.pulse_zeroize(delay=300)
    assert drive(device, "load", image)[0] == Status.BUSY
    assert words_held(device) == 0


OUT = Bytes(Buffer.OUTPUT, 0, 32)
STASH = Bytes(Buffer.STASH, 0, 32)
STALLS = {
    "a loop": [LOOP],
    "a write that gets no bytes": [move(STASH, OUT)[1], END],
    "a read that nothing takes": [move(Bytes(Buffer.DATA, 0, 1024), OUT)[0], END],
}


@pytest.mark.parametrize("words", STALLS.values(), ids=STALLS)
def test_the_driver_gives_up_on_a_runaway_and_keeps_the_slots(store, device, words):
    store.load(0, "ML-DSA-44", SEED)
    device.set_timeout(3000)
    with pytest.raises(DeviceError, match="time"):
        image = raw(*words, inputs={"data": 1024}, outputs={"output": 32})
        loader.run(device, image, {"data": bytes(1024)})
    assert store.state(0).holds == "ML-DSA-44"
    assert_hashes(device, b"a")


MALFORMED = {
    "opcode 0": ([WAIT, 0, END], ErrorBit.MICROCODE),
    "an unknown action": ([word(isa.CONTROL, action=7), END], ErrorBit.MICROCODE),
    "a sampler that is not there": ([word(isa.SAMPLE, sampler=1), END], ErrorBit.MICROCODE),
    "no end": ([WAIT], ErrorBit.MICROCODE),
    "a jump to an older program": ([word(isa.BRANCH, target=2), END], ErrorBit.MICROCODE),
    "a jump that wraps": ([word(isa.BRANCH, target=513), END], ErrorBit.MICROCODE),
    "a call into the ROM": ([word(isa.CALL, target=1149, words=9), END], ErrorBit.MICROCODE),
    "a write past a buffer": ([*move(STASH, Bytes(Buffer.OUTPUT, 16, 32)), END], ErrorBit.LENGTH),
    "a read past a buffer": ([*move(Bytes(Buffer.SEED, 16, 32), STASH), END], ErrorBit.LENGTH),
    "an unknown opcode": ([WAIT | 32 << 42, END], ErrorBit.MICROCODE),
    "a buffer not given": ([*move(Bytes(Buffer.DATA, 0, 32), STASH), END], ErrorBit.LENGTH),
    "a read past the stash": ([*move(Bytes(Buffer.STASH, 8176, 32), OUT), END], ErrorBit.LENGTH),
    "a write past the stash": ([*move(STASH, Bytes(Buffer.STASH, 8176, 32)), END], ErrorBit.LENGTH),
}


@pytest.mark.parametrize(("words", "error"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_program_ends_in_an_error(device, words, error):
    loader.run(device, raw(*[END] * 8), {})  # what stays in the RAM would end well
    image = raw(*words, inputs={"seed": 32}, outputs={"output": 32})
    with device.simulator.bus() as writes, pytest.raises(DeviceError, match="microcode"):
        loader.run(device, image, {"seed": SEED})
    assert (device._state.last.errors, writes) == (error, [])
    assert_hashes(device, b"a")


STRAYS = {
    "a read of an output": move(OUT, STASH),
    "a write to an input": move(STASH, Bytes(Buffer.SEED, 0, 32)),
}


@pytest.mark.parametrize("words", STRAYS.values(), ids=STRAYS)
def test_the_driver_holds_a_program_to_its_images_directions(device, words):
    image = raw(*words, END, inputs={"seed": 32}, outputs={"output": 32})
    with device.simulator.bus() as writes, pytest.raises(AccessDenied):
        loader.run(device, image, {"seed": SEED})
    assert writes == []


ROUTES = {
    "none": 0,
    "from a slot": CommandBit.FROM_SLOT,
    "from the sideload input": SeedSource.SIDELOAD << SEED_FROM,
    "to a slot": SecretSink.SLOT << SECRET_TO,
    "to the sideload output": SecretSink.SIDELOAD << SECRET_TO,
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_program_is_denied_the_slots_and_the_sideload_ports(store, device, route):
    def program(p):
        p.copy(p.copy(p.buffer(Buffer.SEED, 32)), p.buffer(Buffer.OUTPUT, 32))

    sim = device.simulator
    store.load(0, "ML-KEM-512", b"k" * 64, ALL_RIGHTS)
    store.load(1, "ML-DSA-44", b"d" * 32, ALL_RIGHTS)
    store.decapsulate_into(0, bytes(768), 2, ALL_RIGHTS)
    loader.run(device, microcode.assemble(program), {"seed": SEED})
    sim.offer_seed(b"s" * 64)
    for source in range(3):
        output = bytearray(32)
        with (
            sim.bus() as writes,
            sim.mapped(bytearray(SEED)) as seed_at,
            sim.mapped(output, output=True) as output_at,
        ):
            for buffer, address in ((Buffer.SEED, seed_at), (Buffer.OUTPUT, output_at)):
                sim.write(BUFFER_REGISTERS + 8 * buffer, address)
                sim.write(BUFFER_REGISTERS + 8 * buffer + 4, 32)
            sim.write(Register.SLOT, source | 3 << TARGET)
            sim.write(Register.COMMAND, Operation.RUN_PROGRAM | ROUTES[route])
            errors = settle(device)
        if route == "none":
            assert (errors, output) == (0, SEED)
        else:
            assert (errors, writes) == (ErrorBit.DENIED, [])
        assert (store.state(3).holds, sim.seed_waits, sim.take_secret()) == (None, True, None)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", ["light", "mid"])
def test_a_program_finds_nothing_of_earlier_commands_in_the_stash(profile):
    store = KeyStore(profile=profile)
    parts = [
        (Bytes(Buffer.STASH, at, 2048), Bytes(Buffer.DATA, at, 2048)) for at in range(0, 8192, 2048)
    ]
    dump = [each for part in parts for each in move(*part)]

    def stash_after(*words):
        image = raw(
            *words, *dump, END, inputs={"seed": 32}, outputs={"data": 8192}, profile=profile
        )
        return loader.run(store._device, image, {"seed": SEED}).value["data"]

    top = Bytes(Buffer.STASH, 8160, 32)
    drain = isa.CONTROL.encode((isa.Unit.ALL, 0))
    assert stash_after(*move(Bytes(Buffer.SEED, 0, 32), top), drain) == bytes(8160) + SEED
    for command in (
        lambda: None,  # that program's END asked for no wipe
        lambda: store.generate(0, "ML-KEM-1024", ALL_RIGHTS),
        lambda: store.decapsulate_into(0, bytes(1568), 1, ALL_RIGHTS),
        lambda: store.derive(1, b"label"),
        lambda: store.load(2, "ML-DSA-44", SEED, sideload=True),
        lambda: store.sign(2, b"m"),
    ):
        command()
        assert stash_after() == bytes(8192)


def test_a_program_is_loaded_only_when_the_core_lacks_it(device, monkeypatch):
    calls, call = [], device.call
    monkeypatch.setattr(device, "call", lambda *a, **k: calls.append(a[0]) or call(*a, **k))
    for label in (b"a", b"a", b"b", b"b", b"a"):
        assert_hashes(device, label)
    assert calls.count("program_load") == 3
    device.simulator.reset()
    assert_hashes(device, b"a")
    assert calls.count("program_load") == 4


def test_threads_each_run_their_own_program(device):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: assert_hashes(device, bytes([n % 4])), range(40)))


def test_a_message_is_streamed(device):
    assert_hashes(device, b"a", iter([b"", b"m", b""]))

    def failing():
        yield b"m"
        raise OSError("gone")

    with pytest.raises(OSError, match="gone"):
        assert_hashes(device, b"a", failing())
    assert_hashes(device, b"a")


@pytest.mark.parametrize("cause", ["every attempt was rejected", "does not support this input"])
def test_a_run_goes_on_after_a_case_that_the_program_refuses(cli, cause):
    def program(p):
        digest = p.copy(p.buffer(Buffer.DATA, 32))
        if "attempt" in cause:
            p.begin_attempts(1000)
            p.retry_unless(p.compare_hash(digest, Function.SHA3_256, b"m"))
        else:
            p.require(Error.UNSUPPORTED, p.compare_hash(digest, Function.SHA3_256, b"m"))

    Path("program").write_bytes(microcode.assemble(program).to_bytes())
    cases = ({"data": hashlib.sha3_256(text).hexdigest()} for text in (b"n", b"m"))
    Path("cases").write_text("\n".join(map(json.dumps, cases)))
    status, out, _ = cli("run", "--program", "program", "cases")
    first, second = map(json.loads, out.splitlines())
    assert (status, first["valid"], second["valid"]) == (0, False, True)
    assert cause in first["error"]


def test_wrong_arguments_are_named(device):
    image = microcode.shipped("Kyber512-keygen")
    with refused("length", "seed: 63 bytes, but the program needs 64"):
        microcode.run(image, seed=bytes(63))
    with refused("argument", "takes seed, but was given data, message"):
        microcode.run(image, data=b"", message=b"")

    stored, arguments = (
        Input(hashing(b"a").to_bytes()),
        binding.ffi().new("kyanite_program_arguments *"),
    )
    output = arguments.out[4] = binding.Output(32)
    assert drive(device, "run", stored, arguments) == (Status.ARGUMENT, b"program")
    drive(device, "load", stored)
    output[0][0:32] = bytes([1]) * 32
    assert drive(device, "run", stored, arguments) == (Status.ARGUMENT, b"message")
    assert output.take() == bytes(32)
    getattr(arguments, "in")[4] = Input(SEED)
    assert drive(device, "run", stored, arguments) == (Status.ARGUMENT, b"output")


@pytest.mark.parametrize("other", ["light", "fast", "mid-kem"])
def test_a_program_for_other_hardware_is_refused_by_name(device, other):
    image = hashing(b"a", other)
    with pytest.raises(UnsupportedAlgorithm, match=f"assembled for {other}, not mid"):
        microcode.run(image, message=b"", profile="mid")
    stored = Input(image.to_bytes())
    assert drive(device, "load", stored) == (Status.UNSUPPORTED, other.encode())
    assert words_held(device) == 0


def test_both_readers_refuse_a_damaged_image(device):
    data = hashing(b"a").to_bytes()
    assert_hashes(device, b"a")
    cut = [data[:length] for length in range(len(data))]
    for damaged in (*cut, data + b"\0", *(flip(data, at) for at in range(len(data)))):
        with refused("program"):
            Image.from_bytes(damaged)
        assert drive(device, "load", Input(damaged))[0] == Status.ARGUMENT
    assert_hashes(device, b"a")


@pytest.mark.parametrize(
    ("at", "mask", "text", "field"),
    [
        (4, 1, "has format 3", b"version"),
        (30, 2, "flags", b"flags"),
        (32, 32, "flags", b"flags"),
        (60, 1, "flags", b"flags"),
    ],
)
def test_both_readers_refuse_what_a_later_release_may_write(device, at, mask, text, field):
    body = flip(hashing(b"a").to_bytes()[:-4], at, mask)
    data = body + zlib.crc32(body).to_bytes(4, "little")
    with pytest.raises(InputError, match=text):
        Image.from_bytes(data)
    assert drive(device, "load", Input(data)) == (Status.ARGUMENT, field)
