"""How the assembler refuses a program: with the line of the program that is at fault."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from kyanite.errors import InputError

_ASSEMBLER = f"{Path(__file__).parent}{os.sep}"


class AssemblyError(InputError):
    """A program that cannot be assembled. The message starts with its source line."""

    def __init__(self, message: str, reason: str = "assembly") -> None:
        super().__init__(message, reason)


class OutOfTiles(AssemblyError):
    """The polynomial memory has no place for a result."""


def _name(file: str, line: int | None) -> str:
    return f"{file.rpartition(os.sep)[2]}:{line}"


def source_line() -> str:
    """The innermost caller outside the assembler, as file:line."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_ASSEMBLER):
        frame = frame.f_back
    return _name(frame.f_code.co_filename, frame.f_lineno) if frame else "?"


def refuse(message: str) -> AssemblyError:
    """An error for the line that is being recorded."""
    return AssemblyError(f"{source_line()}: {message}")


@contextmanager
def blaming_line_of(file: str, first_line: int = 1) -> Iterator[None]:
    """Turns whatever a program's Python code raises into an error at its last line in `file`."""
    try:
        yield
    except AssemblyError:
        raise
    except SyntaxError as error:
        raise AssemblyError(
            f"{_name(error.filename or file, error.lineno or 1)}: {error.msg}"
        ) from error
    except (Exception, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == file]
        where = _name(file, lines[-1] if lines else first_line)
        raise AssemblyError(f"{where}: {type(error).__name__}: {error}") from error
