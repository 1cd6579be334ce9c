"""Shows what a long synthesis is doing."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from kyanite._lab.synth.runner import Progress
from kyanite.cli._common import printable

_LOG_TAIL_BYTES = 1 << 16


class _Job:
    """A status line: the job, its age, and the stage that its log has reached."""

    def __init__(self, name: str, log: Path) -> None:
        self._name, self._log, self._start, self._stage = name, log, time.monotonic(), ""

    def __rich__(self) -> Text:
        if self._log.exists():
            with self._log.open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
                tail = file.read().decode(errors="replace")
            for stage in re.findall(r"^(?:[\d.]+ Executing|Info:) +(.{1,50})", tail, re.MULTILINE):
                self._stage = printable(stage)
        return Text(f"{self._name}, {time.monotonic() - self._start:.0f} s  {self._stage}")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A status line on a terminal, and otherwise a line for each job."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda job, _log: print(f"kyanite: {printable(job)}", file=sys.stderr)
        return
    with console.status("Reading the sources") as status:
        yield lambda job, log: status.update(_Job(printable(job), log))
