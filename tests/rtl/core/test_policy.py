"""What the hardware denies because the table of operations, or PROGRAM_BUFFERS, leaves it out."""

import pytest
from support import FULL
from support.raw_programs import END, append, move, settle, word

from kyanite._asm.ir import Bytes
from kyanite._runtime.device import Device
from kyanite._spec import instructions as isa
from kyanite._spec import operations
from kyanite._spec.generated.registers import (
    ErrorBit,
    Operation,
    ProgramControlBit,
    Register,
    StatusBit,
)
from kyanite._spec.instructions import Buffer
from kyanite._spec.profiles import PROFILES

EVERY_BUFFER = 0xFFFF
STASH = Bytes(Buffer.STASH, 0, 384)
DRAIN = isa.CONTROL.encode((isa.Unit.ALL, 0))


@pytest.fixture
def device():
    device = Device("mid")
    settle(device)
    return device


def run(device, words, buffer, memory, readable=None, writable=None):
    """Runs the words with one buffer lent, and gives the errors and the bytes that were written."""
    sim = device.simulator
    sim.write(Register.PROGRAM_CONTROL, ProgramControlBit.CLEAR)
    for each in (*words, END):
        append(device, each)
    if readable is not None:
        sim.write(Register.PROGRAM_BUFFERS, readable | writable << 16)
    output = any(
        each >> 42 in (isa.STORE.opcode, isa.PACK.opcode) and each & 15 == buffer for each in words
    )
    with sim.bus() as writes, sim.mapped(memory, output=output) as address:
        sim.write(Register.BUFFERS_ADDRESS + 8 * buffer, address)
        sim.write(Register.BUFFERS_LENGTH + 8 * buffer, len(memory))
        sim.write(Register.COMMAND, Operation.RUN_PROGRAM)
        errors = settle(device)
    assert bool(sim.read(Register.STATUS) & StatusBit.VALID) == (errors == 0)
    return errors, sum(each.length for each in writes)


def packing(sink):
    def words(buffer):
        zeros = [word(isa.LOAD, buffer=Buffer.STASH, length=128 + 12, to_sampler=1)]
        zeros += [word(isa.UNPACK, format=3), DRAIN]
        return [*zeros, word(isa.PACK, buffer=buffer, sink=sink)]

    return words


WRITES = {
    "store": lambda buffer: move(STASH, Bytes(buffer, 0, 384)),
    "pack": packing(isa.PackSink.WRITE),
    "mirror": packing(isa.PackSink.MIRROR),
}


@pytest.mark.parametrize("buffer", isa.HOST_BUFFERS, ids=lambda each: each.name)
def test_a_program_reaches_a_buffer_only_in_a_direction_that_is_allowed(device, buffer):
    only, others = 1 << buffer, EVERY_BUFFER & ~(1 << buffer)
    read = move(Bytes(buffer, 0, 384), STASH)
    assert run(device, read, buffer, bytearray(384), only, 0) == (0, 0)
    assert run(device, read, buffer, bytearray(384), others, EVERY_BUFFER) == (ErrorBit.DENIED, 0)
    for write in (words(buffer) for words in WRITES.values()):
        assert run(device, write, buffer, bytearray(384), 0, only) == (0, 384)
        denied = run(device, write, buffer, bytearray(384), EVERY_BUFFER, others)
        assert denied == (ErrorBit.DENIED, 0)


def test_after_a_reset_a_program_may_write_to_any_of_the_released_buffers(device):
    for buffer in isa.HOST_BUFFERS:
        assert run(device, WRITES["store"](buffer), buffer, bytearray(384)) == (0, 384)


@pytest.mark.parametrize("buffer", [8, Buffer.CURVE, Buffer.MASK_SEED])
def test_no_setting_opens_a_spare_buffer_or_the_entropy_of_the_masks(device, buffer):
    for words in (move(Bytes(buffer, 0, 384), STASH), WRITES["store"](buffer)):
        outcome = run(device, words, buffer, bytearray(384), EVERY_BUFFER, EVERY_BUFFER)
        assert outcome == (ErrorBit.DENIED, 0)


def test_an_offset_reaches_the_end_of_64_kib(device):
    write = move(STASH[:16], Bytes(Buffer.DATA, 65520, 16))
    memory = bytearray(b"\xff" * 65536)
    assert run(device, write, Buffer.DATA, memory) == (0, 16)
    assert memory == b"\xff" * 65520 + bytes(16)
    assert run(device, write, Buffer.DATA, bytearray(65535)) == (ErrorBit.LENGTH, 0)
    beyond = move(Bytes(Buffer.DATA, 0, 16), Bytes(Buffer.STASH, 8192 * 4, 16))
    assert run(device, beyond, Buffer.DATA, bytearray(16)) == (ErrorBit.LENGTH, 0)


def test_the_directions_cannot_change_while_a_program_runs(device):
    sim = device.simulator
    append(device, word(isa.BRANCH, target=0))
    sim.write(Register.PROGRAM_BUFFERS, 0)
    sim.write(Register.COMMAND, Operation.RUN_PROGRAM)
    sim.wait(10)
    sim.write(Register.PROGRAM_BUFFERS, 0xFFFF_FFFF)
    sim.wait(10)
    assert (sim.read(Register.PROGRAM_BUFFERS), sim.read(Register.ERROR)) == (0, ErrorBit.BUSY)


@pytest.mark.parametrize("profile", list(PROFILES) if FULL else ["mid", "poly"])
def test_a_core_names_its_operations_and_refuses_every_other_code(profile):
    device = Device(profile)
    sim, codes = (
        device.simulator,
        {row.code for row in operations.of_families(PROFILES[profile].families)},
    )
    listed = sum(sim.read(Register.OPERATIONS + 4 * i) << 32 * i for i in range(4))
    assert listed == sum(1 << code for code in codes)
    settle(device)
    # Those that differ from a real code in one of the high bits are the likeliest to pass for it.
    for code in {
        0,
        31,
        127,
        *(code | bit for code in sorted(codes)[:3] for bit in (32, 64)),
    } - codes:
        sim.write(Register.COMMAND, code)
        assert settle(device) == ErrorBit.UNSUPPORTED, code
