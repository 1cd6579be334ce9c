"""The whole system behind its pseudo-terminal, driven from the manual with no driver."""

import hashlib
import itertools
import os
import random
import select
import signal
import struct
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from support import DSA_ORACLES
from support import serial_line as line
from support.board import board_process, simulated_board
from support.serial_line import hello, read, write

from kyanite._build import toolchain
from kyanite._build.board.simulator import MAIN
from kyanite._spec.front_ends import INPUT_BASE, OUTPUT_BASE
from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    IrqBit,
    Operation,
    Register,
    SlotBit,
    StatusBit,
)

PATIENCE_SECONDS = 120
PUBLIC_KEY, OUTPUT, MESSAGE = 0, 4, 5
SHAKE128, FROM_ENTROPY, FROM_SIDELOAD = 2 << 8, 1 << 20, 2 << 20  # fields of COMMAND


def words(data):
    return list(struct.unpack(f"<{len(data) // 4}I", data))


class Host:
    def __init__(self, descriptor):
        self.descriptor, self._numbers = descriptor, itertools.count(1)

    def exchange(self, data):
        os.write(self.descriptor, data)
        received = b""
        while not received.endswith(line.END):
            assert select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0]
            received += os.read(self.descriptor, 4096)
        [reply] = line.replies(received)
        return reply

    def ask(self, *steps, status=line.OK):
        number = next(self._numbers)
        reply = self.exchange(line.request(number, *steps))
        assert (reply.sequence, reply.status) == (number, status)
        return reply.data

    def await_idle(self):
        assert any(not self.ask(read(Register.STATUS))[0] & StatusBit.BUSY for _ in range(50))


@contextmanager
def connected(name):
    descriptor = os.open(name.removeprefix("serial:"), os.O_RDWR | os.O_NOCTTY)
    try:
        yield Host(descriptor)
    finally:
        os.close(descriptor)


@pytest.fixture(scope="module")
def host():
    with simulated_board() as name, connected(name) as host:
        host.ask(read(0), status=line.RESET)
        assert host.ask(hello()) == [line.MAGIC, 512, 64, 60_000_000]
        yield host


def run_command(host, command, buffers, *before):
    """The errors of one command. `buffers` has the offset and length of each, by its number."""
    host.await_idle()
    descriptors = [write(Register.BUFFERS_ADDRESS + 8 * n, *each) for n, each in buffers.items()]
    irq, _status, error = host.ask(
        write(Register.STATUS, StatusBit.DONE, 0xFFFFFFFF, IrqBit.ENABLE),  # and ERROR and IRQ
        write(Register.CONTROL, ControlBit.CLAIM_WINDOW),
        write(Register.PORT_TIMEOUT, 100),
        *descriptors,
        *before,
        write(Register.COMMAND, command),
        line.wait(100_000),
        read(Register.STATUS, 2),
    )
    assert irq
    return error


def test_the_longest_request_reaches_the_core_and_a_long_reply_comes_back(host):
    message = random.Random(1).randbytes(4 * 508)
    host.await_idle()
    host.ask(write(Register.CONTROL, ControlBit.CLAIM_WINDOW))
    host.ask(write(INPUT_BASE, *words(message)))
    buffers = {MESSAGE: (INPUT_BASE, len(message)), OUTPUT: (OUTPUT_BASE, 4 * 1023)}
    assert not run_command(host, Operation.HASH | SHAKE128, buffers)
    assert host.ask(read(OUTPUT_BASE, 1023)) == words(hashlib.shake_128(message).digest(4 * 1023))


def test_the_entropy_port_gets_the_hosts_words_once(host):
    secret, derive = bytes(range(32)), Operation.DERIVE | FROM_ENTROPY
    buffers = {MESSAGE: (INPUT_BASE, 0), OUTPUT: (OUTPUT_BASE, 32)}
    assert not run_command(host, derive, buffers, line.entropy(*words(secret)))
    assert host.ask(read(OUTPUT_BASE, 8)) == words(hashlib.shake_256(secret).digest(32))
    assert run_command(host, derive, buffers) == ErrorBit.STARVED


def test_the_sideload_port_gets_the_hosts_seed_once(host):
    seed, store = bytes(range(100, 132)), Operation.DSA_STORE | FROM_SIDELOAD
    into = [write(Register.SLOT, slot << 8 | SlotBit.MAY_USE) for slot in range(2)]
    assert not run_command(host, store, {}, into[0], line.sideload(*words(seed)))
    assert run_command(host, store, {}, into[1]) == ErrorBit.STARVED
    public_key, _ = DSA_ORACLES[0].key_derive(seed)
    keygen = Operation.DSA_KEYGEN | CommandBit.FROM_SLOT
    assert not run_command(host, keygen, {PUBLIC_KEY: (OUTPUT_BASE, len(public_key))})
    assert host.ask(read(OUTPUT_BASE, 16)) == words(public_key[:64])


def test_the_cores_bus_errors_and_the_lines_damage_are_reported(host):
    host.ask(read(INPUT_BASE), status=line.BUS_ERROR)
    too_long = line.request(1, write(INPUT_BASE, *[0] * 509))
    assert host.exchange(b"noise" + too_long) == line.Reply(0, [], line.DAMAGED)
    assert host.ask(hello())[0] == line.MAGIC


def _children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def _state(pid):
    """The process's letter, such as S for sleeping, or Z once it has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    return "Z"


def _await_state(pid, wanted):
    for _ in range(20 * PATIENCE_SECONDS):
        if _state(pid) == wanted:
            return
        time.sleep(0.05)
    pytest.fail(f"the simulator is in state {_state(pid)}")


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)]
)
def test_the_board_outlasts_its_hosts_sleeps_while_idle_and_ends_with_its_command(number, status):
    with board_process("light") as (process, name):
        [simulator] = _children(process.pid)
        for step in hello(), read(0):
            with connected(name) as host:
                assert host.exchange(line.request(step[0], step)).status == line.OK
        _await_state(simulator, "S")
        process.send_signal(number)
        assert process.wait() == status
        _await_state(simulator, "Z")


@pytest.mark.lint
def test_the_far_end_of_the_line_compiles_without_warnings(tmp_path):
    ports = "input clock, reset, serial_rx, output serial_tx, leds_running, leds_busy"
    (tmp_path / "top.v").write_text(f"module top({ports}); endmodule\n")
    verilator = toolchain.find(toolchain.VERILATOR)
    toolchain.run(verilator, "--cc", "--Mdir", ".", "top.v", cwd=tmp_path)
    include = toolchain.verilator_include(verilator)
    flags = "-std=gnu++17", "-fsyntax-only", "-Wall", "-Wextra", "-Wshadow", "-Werror"
    folders = "-isystem", include, "-isystem", include / "vltstd", "-isystem", tmp_path
    assert toolchain.run(toolchain.compiler(verilator), *flags, *folders, MAIN) == ""
