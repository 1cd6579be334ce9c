"""Folders that are made once, and are safe under concurrent runs, interruptions and damage."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from kyanite._build.paths import cache_root
from kyanite.errors import ToolchainError

# Written last, with a fingerprint of each file. A marker and not a rename of the folder, because
# a conda environment cannot be moved.
_MARKER = ".complete"

# Of a path as a string: a tool has ten thousand files, and pathlib would take most of the time.
_Fingerprint = Callable[[str], int]


def entry(kind: str, name: str, content: object) -> Path:
    """The folder for `content`, which is anything that JSON can hold."""
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    return cache_root() / kind / f"{name}-{digest[:16]}"


def ensure(folder: Path, fill: Callable[[Path], None], *, installed: bool = False) -> Path:
    """Have `fill` write the folder, unless it holds all that a finished run wrote there.

    An `installed` tool is too large to read each time, so only the sizes of its files are checked.
    """
    fingerprint: _Fingerprint = os.path.getsize if installed else _checksum
    try:
        if not _is_whole(folder, fingerprint, installed):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not _is_whole(folder, fingerprint, installed):
                    (folder / _MARKER).unlink(missing_ok=True)
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir(exist_ok=True)
                    fill(folder)
                    _seal(folder, fingerprint)
    except OSError as error:
        raise ToolchainError(
            f"cannot fill the cache at {folder}: {error}; KYANITE_CACHE moves the cache"
        ) from error
    return folder


def _is_whole(folder: Path, fingerprint: _Fingerprint, installed: bool) -> bool:
    try:
        listing = (folder / _MARKER).read_bytes()
        # Earlier releases left the marker empty, and their tools may not be there to fetch again.
        files = {} if installed and not listing else json.loads(listing)
        return all(fingerprint(f"{folder}/{name}") == value for name, value in files.items())
    except (OSError, ValueError, AttributeError):
        return False


def _seal(folder: Path, fingerprint: _Fingerprint) -> None:
    files = {}
    for parent, folders, names in os.walk(folder):
        if "__pycache__" in folders:  # Python rewrites its bytecode at will
            folders.remove("__pycache__")
        for path in filter(os.path.isfile, (f"{parent}/{name}" for name in names)):
            files[path.removeprefix(f"{folder}/")] = fingerprint(path)
    draft = folder / f"{_MARKER}.draft"
    draft.write_text(json.dumps(files), encoding="utf-8")
    draft.replace(folder / _MARKER)


def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())
