"""Sequences that a loaded program may have, though no shipped program does."""

import hashlib

from support.raw_programs import END, append, move, settle, word

from kyanite._asm.ir import Bytes
from kyanite._asm.memory import span
from kyanite._runtime.device import Device
from kyanite._spec import instructions as isa
from kyanite._spec.generated.registers import Operation, Register
from kyanite._spec.instructions import Buffer

GIVEN = bytes(range(64))
DATA, OUTPUT = Bytes(Buffer.DATA, 0, 64), Bytes(Buffer.OUTPUT, 0, 32)


def output_of(*words):
    device, output = Device("mid"), bytearray(32)
    sim = device.simulator
    settle(device)
    for each in (*words, END):
        append(device, each)
    with sim.mapped(bytearray(GIVEN)) as data, sim.mapped(output, output=True) as out:
        for buffer, address, length in (Buffer.DATA, data, 64), (Buffer.OUTPUT, out, 32):
            sim.write(Register.BUFFERS_ADDRESS + 8 * buffer, address)
            sim.write(Register.BUFFERS_LENGTH + 8 * buffer, length)
        sim.write(Register.COMMAND, Operation.RUN_PROGRAM)
        assert settle(device) == 0
    return output


def test_a_load_that_a_branch_skips_is_not_fetched_for_the_next():
    skipped, taken = move(DATA[:32], OUTPUT), move(DATA[32:], OUTPUT)
    assert output_of(word(isa.BRANCH, target=3), *skipped, *taken) == GIVEN[32:]


def test_a_seed_that_is_never_sampled_is_not_part_of_the_next_hash():
    seed = word(isa.LOAD, **span(DATA[:32]), absorb=isa.Absorb.SEED, hash=isa.Function.SHAKE128)
    message = word(isa.LOAD, **span(DATA[32:]), absorb=isa.Absorb.LAST)
    digest = word(isa.STORE, **span(OUTPUT), source=isa.Source.SPONGE)
    assert output_of(seed, message, digest) == hashlib.sha3_256(GIVEN[32:]).digest()
