"""No address shows a secret but a finished command's output, and every wipe is whole."""

import random

import cocotb
from bench import DESCRIPTORS, test
from cocotb.triggers import ValueChange
from jobs import MESSAGE, PRIVATE_KEY, PUBLIC_KEY, SEED, Buffer, Job, catalogue, command
from support import FULL, hash_oracle
from window_bench import BUSES, INPUT, OUTPUT, RAM_BYTES, REGISTERS, SPACE, WindowBench

from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    Operation,
    Register,
    StatusBit,
)

ZEROS = bytes(RAM_BYTES)
KEYGEN = catalogue()["kem_keygen"]
# The secrets touch both ends of both RAMs.
LAYOUTS = (
    {SEED: INPUT, PRIVATE_KEY: OUTPUT, PUBLIC_KEY: OUTPUT + 4096},
    {
        SEED: INPUT + RAM_BYTES - 64,
        PRIVATE_KEY: OUTPUT + RAM_BYTES - 1632,
        PUBLIC_KEY: OUTPUT + 4096,
    },
)
UNREADABLE = [at for at in range(REGISTERS, SPACE, 4) if not OUTPUT <= at < OUTPUT + RAM_BYTES]


async def sweep(bench, *, output=ZEROS):
    """Read every address, or without KYANITE_FULL a sample of those that must give an error."""
    await bench.use(random.choice(BUSES))
    assert await bench.bus.read(OUTPUT, RAM_BYTES) == output
    registers = await bench.bus.read(0, REGISTERS if FULL else 0x200)
    for secret in (KEYGEN.inputs[SEED], KEYGEN.outputs[PRIVATE_KEY]):
        assert not any(secret[at : at + 4] in registers for at in range(len(secret) - 3))
    seeds = [layout[SEED] + at for layout in LAYOUTS for at in (0, 32, 60)]
    for address in UNREADABLE if FULL else (*seeds, *random.sample(UNREADABLE, 20)):
        assert await bench.bus.read(address, 4) is None


async def assert_wiped(bench):
    """Look inside by way of the core: hash the input RAM, which also opens the output RAM."""
    await bench.idle()
    assert bench.dut.ram_input_rdata_i.value == 0 and bench.dut.ram_output_rdata_i.value == 0
    assert not await bench.read(Register.STATUS) & (StatusBit.CLAIMED | StatusBit.READABLE)
    await bench.claim()
    await bench.prepare(Job(0, {MESSAGE: b""}, {Buffer.OUTPUT: bytes(32)}), {MESSAGE: INPUT})
    await bench.write(DESCRIPTORS[2 * MESSAGE + 1], RAM_BYTES)
    await bench.write(Register.COMMAND, command(Operation.HASH))
    while await bench.read(Register.STATUS) & StatusBit.BUSY:
        await bench.cycles(200)
    at = bench.addresses[Buffer.OUTPUT] - OUTPUT
    await sweep(bench, output=ZEROS[:at] + hash_oracle(0, ZEROS, 32) + ZEROS[at + 32 :])


async def fill_with_secrets(bench):
    for layout in LAYOUTS:
        await bench.start(KEYGEN, layout)
        assert await bench.verdict() == (True, 0)
        assert await bench.fetch(layout[PRIVATE_KEY], 8) == KEYGEN.outputs[PRIVATE_KEY][:8]


@test
async def a_finished_command_shows_its_outputs_and_a_running_one_nothing(dut):
    bench, shown = await WindowBench.power_up(dut), bytearray(RAM_BYTES)
    await fill_with_secrets(bench)
    for layout in LAYOUTS:
        for buffer, data in KEYGEN.outputs.items():
            shown[layout[buffer] - OUTPUT : layout[buffer] - OUTPUT + len(data)] = data
    await sweep(bench, output=shown)
    waits = Job(Operation.DERIVE | CommandBit.MORE, {SEED: KEYGEN.inputs[SEED], MESSAGE: b""}, {})
    await bench.start(waits)
    assert await bench.event() & StatusBit.HUNGRY
    await sweep(bench)


@test
async def an_output_stays_hidden_until_the_verdict(dut):
    bench, hidden = await WindowBench.power_up(dut), 0
    await bench.start(KEYGEN, LAYOUTS[0])
    await ValueChange(dut.ram_output_we_o)
    address = OUTPUT + int(dut.ram_output_waddr_o.value) * len(dut.ram_output_we_o)
    while not await bench.read(address):
        hidden += 1
    assert hidden > 20 and await bench.read(Register.STATUS) & StatusBit.DONE


async def by_failure(bench):
    """The private key is written up to the end of the RAM, and then the command fails."""
    await bench.start(KEYGEN, LAYOUTS[1] | {PRIVATE_KEY: OUTPUT + RAM_BYTES - 1600})
    assert await bench.verdict() == (False, ErrorBit.BUS_WRITE)


async def by_pin(bench):
    bench.dut.zeroize_i.value = 1
    await bench.cycles(1)
    bench.dut.zeroize_i.value = 0
    await bench.cycles(4)


ENDINGS = {
    "release": lambda bench: bench.write(Register.CONTROL, ControlBit.RELEASE_WINDOW),
    "zeroize": lambda bench: bench.write(Register.CONTROL, ControlBit.ZEROIZE),
    "abort": lambda bench: bench.write(Register.CONTROL, ControlBit.ABORT),
    "pin": by_pin,
    "reset": WindowBench.reset,
    "failure": by_failure,
}


@test
@cocotb.parametrize(ending=list(ENDINGS))
async def nothing_outlasts_a_wipe(dut, ending):
    bench = await WindowBench.power_up(dut)
    await fill_with_secrets(bench)
    await bench.idle()
    await ENDINGS[ending](bench)
    # The wipe has yet to reach these rows, and a claim during it must not open them.
    await bench.write(Register.CONTROL, ControlBit.CLAIM_WINDOW)
    assert await bench.bus.read(OUTPUT + RAM_BYTES - 64, 64) == bytes(64)
    await assert_wiped(bench)


@test
@cocotb.parametrize(ending=["release", "zeroize", "pin"])
async def a_command_never_runs_on_inputs_that_were_wiped(dut, ending):
    bench = await WindowBench.power_up(dut)
    await bench.claim()
    await bench.prepare(KEYGEN)
    await ENDINGS[ending](bench)
    await bench.idle()
    await bench.write(Register.COMMAND, KEYGEN.command)
    assert await bench.verdict() == (False, ErrorBit.BUS_READ)
