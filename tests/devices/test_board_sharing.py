"""Processes, threads and key stores on one board."""

import hashlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from support import FULL, KEM_ORACLES, serial_line
from support.board import some_on_the_board
from support.line_proxy import Line, exchange, opened

from kyanite import microcode
from kyanite._runtime import loader
from kyanite._runtime.device import Device as Core
from kyanite._spec.front_ends import OUTPUT_BASE
from kyanite._spec.generated.registers import Register, StatusBit
from kyanite.device import Device, Slot
from kyanite.errors import AccessDenied, DeviceError, DeviceUnavailable
from kyanite.keystore import KeyStore, Rights
from kyanite.microcode import MESSAGE, Buffer, Function

SEED = bytes(range(64))
EK, DK = KEM_ORACLES[0].key_derive(SEED)

# It stores a key, and starts a command whose secret output it never fetches. Its child lives on.
HOLDER = """
import os, sys
from kyanite.device import Device, Slot
device = Device(sys.argv[1])
device.run("kem_store", 0, seed=bytes(range(64)), slot=Slot(3, 1))
job = device.submit("kem_keygen", 0, seed=bytes(64))
if os.fork():
    print("started", flush=True)
sys.stdin.read()
os._exit(0)
"""
# The child forks away from an open job, and both then hash.
FORKER = """
import hashlib, os, sys
from kyanite.device import Device
from kyanite.errors import DeviceError
device = Device(sys.argv[1])
job = device.submit("hash", 0, msg=[b"par", b"ent"])
child = os.fork()
if child:
    assert job.result()["out"] == hashlib.sha3_256(b"parent").digest()
else:
    try:
        job.result()
        os._exit(1)
    except DeviceError as error:
        assert "forked" in str(error), error
for index in range(4):
    message = f"{child} {index}".encode()
    assert device.run("hash", 0, msg=message)["out"] == hashlib.sha3_256(message).digest()
sys.exit(child and os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


def assert_hashes(device, message=b"next"):
    assert device.run("hash", 0, msg=message)["out"] == hashlib.sha3_256(message).digest()


@contextmanager
def impatient(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("KYANITE_BUSY_TIMEOUT", "0.1")
        yield


@some_on_the_board
def test_a_killed_process_blocks_no_one_and_leaves_only_its_slot(board, monkeypatch):
    def output():
        steps = serial_line.wait(100_000), serial_line.read(OUTPUT_BASE, 300)
        return exchange(board, *steps)[1:]

    command = [sys.executable, "-c", HOLDER, board]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"started\n"
        with impatient(monkeypatch), pytest.raises(DeviceUnavailable, match=f"{holder.pid} still"):
            Device(board)
        holder.kill(), holder.wait()
        assert any(output())
        with opened(board) as terminal:
            os.write(terminal, serial_line.request(1, serial_line.hello())[:9])
        with impatient(monkeypatch), KeyStore(device=board) as store:
            [status] = exchange(board, serial_line.read(Register.STATUS))
            assert not status & StatusBit.CLAIMED and not any(output())
            assert store.public_key(3).public_bytes_raw() == EK
            store.erase(3)


@some_on_the_board
def test_key_stores_keep_off_each_others_slots(board):
    with KeyStore(device=board) as first:
        mine = first.reserve()
        first.load(mine, "ML-KEM-512", SEED)
        promised = first.reserve()
        with KeyStore(device=board) as second, Device(board) as raw:
            own = second.reserve()
            assert len({mine, promised, own}) == 3
            second.load(own, "ML-DSA-44", bytes(32))
            for intrusion in (
                lambda: second.erase(mine),
                lambda: second.restrict(mine, Rights.NONE),
                lambda: second.generate(promised, "ML-KEM-512"),
                lambda: raw.run("slot_erase", slot=Slot(mine)),
                second.zeroize,
            ):
                with pytest.raises(AccessDenied, match=f"key store, in process {os.getpid()}"):
                    intrusion()
            with pytest.raises(DeviceError, match="cannot reset"):
                second.reset()
            if FULL:
                second.self_test()
        assert first.public_key(mine).public_bytes_raw() == EK
        assert first.state(mine).rights == Rights.USE and first.state(own).holds == "ML-DSA-44"
        first.zeroize()


@some_on_the_board
def test_a_parent_and_its_child_take_turns(board):
    subprocess.run([sys.executable, "-c", FORKER, board], check=True)


@some_on_the_board
def test_threads_with_and_without_a_device_of_their_own(board):
    def work(index):
        for turn in range(2):
            pieces = [bytes([index]), bytes([turn])]
            digest = devices[index % 2].run("hash", 0, msg=iter(pieces))["out"]
            assert digest == hashlib.sha3_256(b"".join(pieces)).digest()

    with Device(board) as one, Device(board) as other, ThreadPoolExecutor(3) as pool:
        devices = one, other
        list(pool.map(work, range(3)))


@some_on_the_board
def test_no_one_comes_between_a_programs_loading_and_its_run(board, monkeypatch):
    def program(p):
        p.hash(Function.SHA3_256, b"label", MESSAGE, into=p.buffer(Buffer.OUTPUT, 32))

    image, core = microcode.assemble(program, profile="light"), Core(board)
    with impatient(monkeypatch):
        rival = Device(board)

    def complete(*arguments):
        with pytest.raises(DeviceUnavailable, match="busy"):
            assert_hashes(rival)
        return Core.complete(core, *arguments)

    monkeypatch.setattr(core, "complete", complete)
    assert loader.run(core, image, {}, b"m").value["output"] == hashlib.sha3_256(b"labelm").digest()
    assert_hashes(rival)
    assert microcode.run(image, message=b"", device=board) == {
        "output": hashlib.sha3_256(b"label").digest()
    }


@some_on_the_board
@pytest.mark.parametrize("frame", range(0, 14, 1 if FULL else 3))
def test_ctrl_c_at_any_frame_leaves_the_device_sound(board, monkeypatch, frame):
    def interrupt(request):
        if len(line.requests) == frame + 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return request

    with Line(board) as line, Device(line.name) as device:
        line.requests.clear()
        line.request = interrupt
        with pytest.raises(KeyboardInterrupt):
            while True:
                assert_hashes(device)
        with impatient(monkeypatch), Device(line.name) as other:
            assert_hashes(other)
        assert_hashes(device)


@some_on_the_board
def test_ctrl_c_ends_the_wait_for_a_turn(board):
    with Device(board) as holder, Device(board) as waiter:
        job = holder.submit("hash", 0, msg=b"held")
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            assert_hashes(waiter)
        assert job.result()["out"] == hashlib.sha3_256(b"held").digest()
        assert_hashes(waiter)
