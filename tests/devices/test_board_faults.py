"""A device that is missing, silent, foreign, unplugged or behind a noisy line."""

import hashlib
import itertools
import random
import subprocess
import sys
from pathlib import Path

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, full_only, in_full
from support import serial_line as protocol
from support.board import some_on_the_board
from support.c_programs import build_on_platform
from support.line_proxy import Line, Unplug

from kyanite import hashes
from kyanite._build import providers
from kyanite._lab.tls import OpenSSL
from kyanite._runtime import binding
from kyanite._spec.generated.registers import Register
from kyanite._spec.serial import Step
from kyanite.device import Device, Slot
from kyanite.errors import DeviceUnavailable
from kyanite.mldsa import MLDSA44PublicKey

DIGEST = hashlib.sha3_256(b"abc").digest()
GREETING = [protocol.MAGIC, 512, 64, 60_000_000]
GREETING_REGISTERS = Register.IRQ // 4 + 1


def answering(data=(), status=protocol.OK, version=1, sequence=None):
    def answer(request):
        number = protocol.unframe(protocol.REQUEST, request)[1] if sequence is None else sequence
        return protocol.frame(protocol.REPLY, [version, number, *data, status])

    return answer


def unplugged(_):
    raise Unplug


def damaged(frame, at=12):
    return frame[:at] + bytes([frame[at] ^ 1]) + frame[at + 1 :]


#: What plays the board, and the cause that must be named.
STRANGERS = {
    "silent": (lambda _: b"", "no answer within 0.3 s"),
    "unplugged": (unplugged, "hung up"),
    "loopback": (bytes, "no Kyanite board"),
    "console": (lambda _: b"litex> Command not found\r\n", "no Kyanite board"),
    "garbage": (lambda _: random.Random(0).randbytes(900), "no Kyanite board"),
    "endless frame": (lambda _: protocol.REPLY + bytes(3000), "no Kyanite board"),
    "stale replies": (answering(GREETING, sequence=7), "no Kyanite board"),
    "noise to the host": (lambda frame: damaged(answering(GREETING)(frame)), "too noisy"),
    "cut, and of no version": (
        lambda frame: answering(GREETING, version=0)(frame)[:-6],
        "no Kyanite board",
    ),
    "noise to the board": (answering(status=protocol.DAMAGED, sequence=0), "too noisy"),
    "newer": (answering(status=protocol.VERSION, version=2), "version 2 of the serial protocol"),
    "other bridge": (answering([1] * (4 + GREETING_REGISTERS)), "bridge is not Kyanite's"),
    "empty bus": (answering(GREETING, protocol.BUS_TIMEOUT), "nothing answers on the board's bus"),
    "other core": (answering(GREETING + [1] * GREETING_REGISTERS), "has no Kyanite core"),
    "short reply": (answering(GREETING), "does not understand"),
}


@pytest.fixture(params=STRANGERS)
def stranger(request, monkeypatch):
    """A row of that table, under a short time-out."""
    monkeypatch.setenv("KYANITE_SERIAL_TIMEOUT", "0.3")
    return STRANGERS[request.param]


@pytest.fixture(scope="module")
def c_program(tmp_path_factory):
    return build_on_platform(tmp_path_factory.mktemp("c"), Path(__file__).parent / "hash_once.c")


@pytest.fixture
def signed(cli):
    """Files with a good signature, in the command's folder."""
    pk, sk = DSA_ORACLES[0].key_derive(bytes(32))
    Path("pub").write_bytes(MLDSA44PublicKey.from_public_bytes(pk, profile="mid").public_bytes())
    Path("message").write_bytes(b"abc")
    Path("sig").write_bytes(DSA_ORACLES[0].sign(sk, b"abc", deterministic=True))


def in_c(program, name):
    done = subprocess.run([program, name], capture_output=True, text=True, check=False)
    assert not done.stderr
    return done.returncode, done.stdout.strip()


def openssl_on(name):
    folder = Path.cwd()
    (folder / "openssl.cnf").write_bytes(providers.configuration(providers.build(None), name))
    return OpenSSL(folder, "user", folder / "openssl.cnf")


def verify_by_openssl(name):
    files = "-inkey", "pub", "-in", "message", "-sigfile", "sig"
    return openssl_on(name).attempt("pkeyutl", "-verify", "-pubin", *files)


@pytest.mark.parametrize("interrupt", [0, 1], ids=["low", "stuck high"])
def test_a_core_that_never_ends_a_command_times_out(interrupt):
    registers = {
        Register.ID: binding.constant("ID_MAGIC_VALUE"),
        Register.VERSION: 0x1_0003,
        Register.CAPS: binding.constant("CAPS_HASH_MASK"),
        Register.WINDOW: 0x2000_2000,
        Register.WINDOW_BASES: 0x8000_4000,
        Register.OPERATIONS: 0xFFFF_FFFF,
    }

    def play(request):
        data, words = [], iter(protocol.unframe(protocol.REQUEST, request)[2:])
        for word in words:
            code, count, argument = word >> 28, word >> 18 & 0x3FF, word & 0x3FFFF
            if code == Step.READ:
                data += [registers.get(4 * (argument + i), 0) for i in range(count)]
            elif code in (Step.WRITE, Step.ENTROPY, Step.SIDELOAD):
                list(itertools.islice(words, count))
            else:
                data += GREETING if code == Step.HELLO else [interrupt]
        return answering(data)(request) if len(line.requests) < 2000 else unplugged(request)

    with Line(request=play) as line, pytest.raises(DeviceUnavailable, match="not answer in time"):
        Device(line.name).run("hash", 0)


@pytest.mark.sampled(4)
def test_a_stranger_is_named_in_c_and_by_the_command(stranger, c_program, cli, signed):
    answer, cause = stranger
    with Line(request=answer) as line:
        status, out = in_c(c_program, line.name)
    assert status == 2 and cause in out
    with Line(request=answer) as line:
        status, out, err = cli("verify", "pub", "message", "sig", "--device", line.name)
    assert (status, out) == (2, "") and cause in err


@full_only
@pytest.mark.parametrize("stranger", ["silent", "unplugged", "other core"], indirect=True)
def test_the_provider_names_it_and_never_turns_to_software(stranger, signed):
    answer, cause = stranger
    with Line(request=answer) as line:
        done = verify_by_openssl(line.name)
    assert done.returncode and "Successfully" not in done.stdout and cause in done.stderr


@pytest.mark.parametrize(
    "command", ["demo", "run", "kat x", "bench", "tls", "keygen mldsa44 --out k"]
)
def test_a_path_that_is_no_terminal_gives_status_2_and_is_not_written(cli, command):
    Path("notes").write_text("mine")
    for path, cause in ("notes", "not a terminal"), (".", "not a terminal"), ("x", "plugged in"):
        status, out, err = cli(*command.split(), "--device", f"serial:{path}")
        assert (status, out) == (2, "") and cause in err
    assert list(Path().iterdir()) == [Path("notes")] and Path("notes").read_text() == "mine"


def test_a_missing_permission_is_named():
    # Root may open anything, so the child gives that up once it has loaded the library.
    script = """
import os, sys
from kyanite._build import host_library
from kyanite._runtime import binding
from kyanite.device import Device
library = host_library.build()
binding.load(library)
host_library.build = lambda: library
if os.getuid() == 0:
    os.setuid(65534)
Device(sys.argv[1])
"""
    with Line() as line:
        Path(line.name.removeprefix("serial:")).chmod(0)
        done = subprocess.run([sys.executable, "-c", script, line.name], capture_output=True)
    assert b"DeviceUnavailable: cannot open" in done.stderr and b"denied; join" in done.stderr


@some_on_the_board
def test_a_line_that_is_cut_at_any_frame_gives_no_result(board, c_program):
    with Line(board) as line:
        assert in_c(c_program, line.name) == (0, DIGEST.hex())
    for cut in range(len(line.requests)):
        passed = itertools.count()
        with Line(board, reply=lambda f: unplugged(f) if next(passed) == cut else f) as line:  # noqa: B023
            status, out = in_c(c_program, line.name)
        assert (status == 2 and "hung up" in out) or (next(passed) <= cut and out == DIGEST.hex())
    assert hashes.sha3_256(b"abc", device=board) == DIGEST


@some_on_the_board
@pytest.mark.parametrize("way", ["command", *in_full("provider")])
def test_a_verification_that_loses_its_verdict_is_not_valid(board, cli, signed, way):
    """The signature is good, so the core's verdict is "valid". It never arrives."""
    started = []

    def watch(frame):
        words = protocol.unframe(protocol.REQUEST, frame)
        started.extend(word for word in words if word == protocol.write(Register.COMMAND, 0)[0])
        return frame

    with Line(board, watch, lambda frame: unplugged(frame) if started else frame) as line:
        if way == "command":
            status, out, err = cli("verify", "pub", "message", "sig", "--device", line.name)
            assert (status, out) == (2, "") and "hung up" in err
        else:
            done = verify_by_openssl(line.name)
            assert done.returncode and "Success" not in done.stdout and "hung up" in done.stderr


@some_on_the_board
def test_noise_costs_only_time_and_no_command_runs_twice(board, rng):
    def noisy(frame):
        if rng.random() < 0.2:
            hits.append(at := rng.randrange(0 if FULL else 1, len(frame) - 1))
            return frame[:at] + bytes([frame[at] ^ 1 << rng.randrange(7)]) + frame[at + 1 :]
        return frame

    hits, seed = [], rng.randbytes(64)
    with Line(board, noisy, noisy) as line, Device(line.name) as device:
        # A second run of this would be denied, as the slot is full by then.
        device.run("kem_store", 0, seed=seed, slot=Slot(0, 1))
        assert device.run("kem_keygen", 0, seed=Slot(0))["ek"] == KEM_ORACLES[0].key_derive(seed)[0]
        device.run("slot_erase", slot=Slot(0))
    assert len(hits) >= 5


def rewritten(change):
    def reply(frame):
        words = protocol.unframe(protocol.REPLY, frame)
        return protocol.frame(protocol.REPLY, change(words))

    return reply


@some_on_the_board
def test_a_reset_and_another_bitstream_are_noticed_and_the_next_call_works(board):
    def reset(words):
        return words if words[2:3] == [protocol.MAGIC] else [*words[:2], protocol.RESET]

    def replaced(words):
        if words[2:3] == [protocol.MAGIC]:
            words[2 + len(GREETING) + Register.CAPS // 4] ^= 2
        return words

    with Line(board) as line, Device(line.name) as device:
        for change, cause in (reset, "was reset"), (replaced, "has been replaced"):
            line.reply = rewritten(change)
            with pytest.raises(DeviceUnavailable, match=cause):
                device.run("hash", 0, msg=b"abc")
            line.reply = bytes
            assert device.run("hash", 0, msg=b"abc")["out"] == DIGEST


@some_on_the_board
def test_hashes_and_keys_find_a_board_that_is_plugged_in_again(board, tmp_path):
    link = tmp_path / "ttyUSB0"
    for _ in range(2):
        with Line(board) as line:
            link.symlink_to(line.name.removeprefix("serial:"))
            assert hashes.sha3_256(b"abc", device=f"serial:{link}") == DIGEST
        with pytest.raises(DeviceUnavailable, match="unplugged"):
            hashes.sha3_256(b"abc", device=f"serial:{link}")
        link.unlink()
