"""A running simulation of the system, seen through its UART as firmware/console.h describes."""

from __future__ import annotations

import struct
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from . import build, layout

_FRAME_START = b"\x02"
_LENGTH = struct.Struct("<H")
_ERASED = b"\xff"

# Several times what either example takes.
CYCLE_LIMIT = 30_000_000


class ExampleError(Exception):
    """The board stopped early, or one of its answers is wrong."""


class Board:
    """Exchanges frames with the firmware, and passes each line of its text to `log`."""

    def __init__(self, process: subprocess.Popen[bytes], log: Callable[[str], None]) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._log = process, log
        self._input, self._output, self._errors = process.stdin, process.stdout, process.stderr

    def send(self, *frames: bytes) -> None:
        """Queue frames for the firmware. If it has stopped, the next read says why."""
        with suppress(BrokenPipeError):
            for frame in frames:
                self._input.write(_FRAME_START + _LENGTH.pack(len(frame)) + frame)

    def receive(self) -> bytes:
        """Wait for the firmware's next frame."""
        if not self._log_until_frame():
            raise self._stopped()
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        return self._read(length)

    def finish(self) -> None:
        """Wait for the firmware to halt with success."""
        self._input.close()
        if self._log_until_frame():
            raise ExampleError("the firmware sent a frame that nobody expects")
        if self._process.wait() != 0:
            raise self._stopped()

    def _log_until_frame(self) -> bool:
        line = bytearray()
        while (byte := self._output.read(1)) not in (b"", _FRAME_START):
            if byte == b"\n":
                self._log(line.decode(errors="replace"))
                line.clear()
            else:
                line += byte
        return byte == _FRAME_START

    def _read(self, length: int) -> bytes:
        data = bytearray()
        while len(data) < length:
            if not (more := self._output.read(length - len(data))):
                raise self._stopped()
            data += more
        return bytes(data)

    def _stopped(self) -> ExampleError:
        reason = self._errors.read().decode(errors="replace").strip()
        return ExampleError(reason or f"the firmware halted with status {self._process.wait()}")


@contextmanager
def power_on(
    profile: str,
    memory: Mapping[int, bytes],
    log: Callable[[str], None],
    *,
    seed: int = 1,
    cycle_limit: int = CYCLE_LIMIT,
) -> Iterator[Board]:
    """Start the system with these contents at these addresses. `seed` decides its noise."""
    ram = bytearray(_ERASED * layout.RAM_BYTES)
    for address, data in memory.items():
        memoryview(ram)[address : address + len(data)] = data
    program, pipe = build.board(profile), subprocess.PIPE
    with TemporaryDirectory() as folder:
        file = Path(folder) / "memory.hex"
        file.write_text("".join(f"{word:08x}\n" for (word,) in struct.iter_unpack("<I", ram)))
        command = [str(program), f"+memory={file}", f"+seed={seed}", f"+cycle_limit={cycle_limit}"]
        with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            try:
                yield Board(process, log)
            finally:
                process.kill()
