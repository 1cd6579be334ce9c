"""The command queue, through its registers and rings alone."""

import hashlib

import pytest
from support.raw_programs import END, append, move
from support.rings import COMMANDS, COMPLETIONS, INTERRUPTS, VALID, VERSION, WAITS, WRITTEN, Rings
from support.wipe import wait_until_idle

from kyanite._asm.ir import Bytes
from kyanite._runtime.device import Device
from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    Operation,
    QueueStatusBit,
    Register,
    StatusBit,
)
from kyanite._spec.instructions import Buffer

GOOD = WRITTEN | VALID
latencies = pytest.mark.parametrize("latency", [2, 100])


def sha3(data):
    return hashlib.sha3_256(data).digest()


@pytest.fixture
def device():
    return Device("mid")


@pytest.mark.sampled(1)
@pytest.mark.parametrize("entries", [1, 4, 128])
def test_the_ring_wraps_while_the_host_keeps_it_filled(rng, device, entries):
    rings, expected, completed = Rings(device.simulator, entries), [], 0
    with device.simulator.bus(seed=1, stall_percent=20, memory_latency=30):
        while completed < 300:
            for _ in range(rng.randint(0, entries - (rings.submitted - completed))):
                message = rng.randbytes(rng.randrange(40))
                expected.append((rings.append_hash(message), sha3(message)))
            rings.ring()
            done = (rings.progress()[0] - completed) % 256
            for number in range(completed, completed + done):
                digest, wanted = expected[number]
                assert (rings.completion(number)[0], rings.read(digest)) == (GOOD, wanted)
            completed += done
        wait_until_idle(device.simulator)
    assert rings.progress() == (rings.submitted % 256, rings.submitted % 256, 0)


def test_one_interrupt_ends_many_commands_and_an_entry_may_ask_for_another(device):
    sim, rings = device.simulator, Rings(device.simulator, 16)
    for number in range(10):
        rings.append_hash(bytes(500), VERSION | INTERRUPTS * (number == 3))
    rings.ring()
    assert rings.wait() == (4, 4, QueueStatusBit.RUNNING)
    assert rings.wait() == (10, 10, 0)
    assert rings.completion(9) == (GOOD, sim.read(Register.CYCLES))
    assert not sim.wait(2000)


@latencies
def test_a_failed_command_does_not_stop_those_behind_it(device, latency):
    rings = Rings(device.simulator, 8)
    key = rings.place(b"\xff" * 1568)
    failures = {
        ErrorBit.MODULUS: (Operation.KEM_CHECK_EK | 2 << 8, {Buffer.PUBLIC_KEY: key}),
        ErrorBit.LENGTH: (Operation.KEM_CHECK_DK, {Buffer.PRIVATE_KEY: key}),
        ErrorBit.UNSUPPORTED: (Operation.KEM_KEYGEN | 3 << 8, {}),
        ErrorBit.DENIED: (Operation.KEM_DECAPS | CommandBit.FROM_SLOT, {Buffer.DATA: key}),
    }
    digests = []
    for command, buffers in failures.values():
        rings.append(command | VERSION, buffers)
        digests.append(rings.append_hash(b"behind"))
    with device.simulator.bus(memory_latency=latency):
        rings.ring()
        assert rings.wait() == (8, 8, 0)
    statuses = [rings.completion(number)[0] for number in range(8)]
    assert statuses == [status for error in failures for status in (WRITTEN | error, GOOD)]
    assert set(map(rings.read, digests)) == {sha3(b"behind")}


@pytest.mark.parametrize("flags", [WAITS, 0])
def test_only_an_entry_that_waits_asks_for_its_input_after_the_last_answer(device, flags):
    rings = Rings(device.simulator, 2)
    second = rings.append_hash(rings.append_hash(b"first"), VERSION | flags)
    with device.simulator.bus(memory_latency=500) as writes:
        rings.ring()
        rings.wait()
    first_output, second_output = writes[0].cycle, writes[-2].cycle
    assert (second_output - first_output > 1000) == bool(flags)
    assert not flags or rings.read(second) == sha3(sha3(b"first"))


@latencies
@pytest.mark.parametrize("flags", [0, 2 * VERSION, VERSION | CommandBit.MORE])
def test_a_malformed_entry_stops_the_queue_behind_the_last_good_one(device, latency, flags):
    sim, rings = device.simulator, Rings(device.simulator, 4)
    digests = [rings.append_hash(b"", each) for each in (VERSION, VERSION, flags, VERSION)]
    with sim.bus(memory_latency=latency):
        for _ in range(2):  # the doorbell does not restart it
            rings.ring()
            assert rings.wait() == (2, 2, QueueStatusBit.MALFORMED)
    assert list(map(rings.read, digests)) == [sha3(b"")] * 2 + [bytes(32)] * 2
    assert rings.completion(2) == (0, 0)

    wait_until_idle(sim)
    sim.write(Register.QUEUE_SIZE, 3)
    assert (sim.read(Register.QUEUE_TAIL), rings.progress()) == (0, (0, 0, 0))
    sim.write(Register.QUEUE_TAIL, 1)
    assert rings.wait() == (1, 1, 0)


@pytest.mark.parametrize(
    ("ring", "shift", "length", "progress"),
    [
        (COMMANDS, 0, 2 * 128 + 63, (2, 2, QueueStatusBit.RING_READ)),
        (COMMANDS, 4, 4 * 128, (0, 0, QueueStatusBit.RING_READ)),
        (COMPLETIONS, 0, 2 * 8 + 7, (2, 4, QueueStatusBit.RING_WRITE)),
        (COMPLETIONS, 4, 4 * 8, (0, 2, QueueStatusBit.RING_WRITE)),
    ],
)
def test_a_short_or_misaligned_ring_is_not_passed(device, ring, shift, length, progress):
    rings = Rings(device.simulator, 8)
    address, _ = rings.commands if ring == COMMANDS else rings.completions
    rings.describe(ring, address + shift, length)
    for _ in range(8):
        rings.append_hash(b"text")
    rings.ring()
    assert rings.wait() == progress
    assert not any(rings.read(rings.completions)[8 * progress[0] :])


@pytest.mark.parametrize(
    ("fault", "progress", "first"),
    [
        ({"failing_read": 3}, (0, 0, QueueStatusBit.RING_READ), 0),
        ({"failing_read": 9}, (3, 3, 0), WRITTEN | ErrorBit.BUS_READ),
        ({"failing_read": 10}, (1, 1, QueueStatusBit.RING_READ), GOOD),
        ({"failing_write": 1}, (3, 3, 0), WRITTEN | ErrorBit.BUS_WRITE),
        ({"failing_write": 2}, (0, 2, QueueStatusBit.RING_WRITE), 0),
    ],
)
def test_a_bus_error_is_blamed_on_what_it_hit(device, fault, progress, first):
    rings = Rings(device.simulator, 16)
    for _ in range(3):
        rings.append_hash(bytes(8))
    with device.simulator.bus(memory_latency=40, **fault):
        rings.ring()
        assert rings.wait() == progress
    assert rings.completion(0)[0] == first
    assert all(rings.completion(number)[0] == GOOD for number in range(1, progress[0]))


@pytest.mark.sampled(2)
@latencies
@pytest.mark.parametrize("how", ["abort", "zeroize", "pin"])
def test_an_abort_at_any_cycle_tells_which_commands_ran(rng, device, latency, how):
    sim, seen = device.simulator, set()
    for cycle in range(rng.randint(1, 9), 700 if latency > 2 else 380, 9):
        rings = Rings(sim, 4)
        digests = [rings.append_hash(bytes([number])) for number in range(4)]
        bit = ControlBit.ABORT if how == "abort" else ControlBit.ZEROIZE
        upset = (
            {"zeroize_at": cycle} if how == "pin" else {"intrusion": (cycle, Register.CONTROL, bit)}
        )
        with sim.bus(memory_latency=latency, **upset):
            rings.ring()
            completed, started, flags = rings.wait()
            wait_until_idle(sim)
        assert (started, flags) == (completed, QueueStatusBit.ABORTED)
        for number, digest in enumerate(digests):
            status = rings.completion(number)[0]
            if number >= started:
                assert (status, rings.read(digest)) == (0, bytes(32))
            elif status == GOOD:
                assert rings.read(digest) == sha3(bytes([number]))
            else:
                assert (status, number) == (WRITTEN | ErrorBit.ABORTED, started - 1)
        seen.add(started)
    assert seen >= {0, 1, 2, 3}


def test_a_running_queue_keeps_the_host_out_and_leaves_its_buffers_alone(device):
    sim, rings = device.simulator, Rings(device.simulator, 2)
    rings.describe(Buffer.MESSAGE, 0x1234, 0x5678)
    digest = rings.append_hash(bytes(5000))
    rings.ring()
    for register in (
        Register.COMMAND,
        Register.QUEUE_SIZE,
        Register.BUFFERS_ADDRESS + 8 * COMPLETIONS,
    ):
        sim.write(register, 0)
        assert sim.read(Register.STATUS) & StatusBit.BUSY
        assert sim.read(Register.ERROR) == ErrorBit.BUSY
        sim.write(Register.ERROR, ErrorBit.BUSY)
    assert rings.wait() == (1, 1, 0)
    assert (rings.completion(0)[0], rings.read(digest)) == (GOOD, sha3(bytes(5000)))
    assert sim.read(Register.BUFFERS_ADDRESS + 8 * Buffer.MESSAGE) == 0x1234


@latencies
@pytest.mark.parametrize("readable", [True, False])
def test_a_loaded_program_gets_its_own_inputs_and_no_neighbours(device, latency, readable):
    """It loads more often than the core can plan, between two commands with a secret in DATA."""
    sim, rings = device.simulator, Rings(device.simulator, 4)
    for start in range(0, 16 * 40, 16):
        for word in move(Bytes(Buffer.DATA, start, 16), Bytes(Buffer.OUTPUT, start, 16)):
            append(device, word)
    append(device, END)
    sim.write(Register.PROGRAM_BUFFERS, readable << Buffer.DATA | 1 << 16 + Buffer.OUTPUT)
    secret, own = rings.place(b"\xa5" * 640), rings.place(bytes(range(160)) * 4)
    output = rings.place(bytes(640))
    neighbour = Operation.HASH_CHECK | VERSION, {Buffer.DATA: secret, Buffer.MESSAGE: secret}
    rings.append(*neighbour)
    rings.append(Operation.RUN_PROGRAM | VERSION, {Buffer.DATA: own, Buffer.OUTPUT: output})
    rings.append(*neighbour)
    with sim.bus(memory_latency=latency):
        rings.ring()
        assert rings.wait() == (3, 3, 0)
    assert rings.completion(1)[0] == (GOOD if readable else WRITTEN | ErrorBit.DENIED)
    assert rings.read(output) == (rings.read(own) if readable else bytes(640))
