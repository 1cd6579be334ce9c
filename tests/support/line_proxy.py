"""A pseudo-terminal whose other end a test plays: a bad cable to a board, or something else."""

import os
import select
import threading
import tty
from contextlib import contextmanager

from support import serial_line


class Unplug(Exception):
    """Raised by a filter, this hangs the line up."""


@contextmanager
def opened(name):
    """A device's terminal, without the lock that its users take."""
    file = os.open(name.removeprefix("serial:"), os.O_RDWR | os.O_NOCTTY)
    try:
        yield file
    finally:
        os.close(file)


def exchange(name, *steps):
    """The data that a board gives for these steps, as any program could ask for it."""
    sequence, received = int.from_bytes(os.urandom(3)), b""
    request = serial_line.request(sequence, *steps)
    with opened(name) as file:
        while True:
            if not select.select([file], [], [], 0.5 if received else 0)[0]:
                os.write(file, request)
            assert select.select([file], [], [], 120)[0]
            received += os.read(file, 4096)
            if received.endswith(serial_line.END):
                last = serial_line.replies(received[received.rindex(serial_line.REPLY) :])[0]
                if last.sequence == sequence:
                    return last.data


class Line:
    """Each whole frame from the host goes through `request`, and on to `board`.

    With no board, what `request` gives goes back to the host. A board's frames go through `reply`.
    """

    def __init__(self, board=None, request=bytes, reply=bytes):
        self.request, self.reply = request, reply
        #: The host's frames as it sent them.
        self.requests = []
        self._near, self._terminal = os.openpty()
        self.name = f"serial:{os.ttyname(self._terminal)}"
        self._far = None
        if board:
            self._far = os.open(board.removeprefix("serial:"), os.O_RDWR | os.O_NOCTTY)
            tty.setraw(self._far)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._carry)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()
        os.close(self._terminal)

    def _carry(self):
        pending = {file: b"" for file in (self._near, self._far) if file}
        try:
            while not self._stopping.is_set():
                for file in select.select(pending, [], [], 0.02)[0]:
                    data = pending[file] + os.read(file, 4096)
                    *frames, pending[file] = data.split(serial_line.END)
                    for frame in frames:
                        self._pass_on(file, frame + serial_line.END)
        except Unplug:
            pass
        finally:
            for file in pending:
                os.close(file)

    def _pass_on(self, source, frame):
        if source == self._near:
            self.requests.append(frame)
            os.write(self._far or self._near, self.request(frame))
        else:
            os.write(self._near, self.reply(frame))
