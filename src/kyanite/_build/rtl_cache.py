"""Keeps each profile's RTL, as assembling its microcode takes longer than most commands."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path

from kyanite._build import cache
from kyanite._build.paths import SOURCE_ROOT
from kyanite.errors import ToolchainError

_PACKAGE = Path(__file__).resolve().parents[1]
_MAKERS = ("_spec", "_waits", "_asm", "_programs", "_build")
_FILE = "rtl.json"
_IMPORTED = time.time()


def kept(build: object, make: Callable[[], dict[str, str]]) -> dict[str, str]:
    """What `make` returns, which may depend only on `build`, rtl/ and the code that makes RTL."""
    code = [path for name in _MAKERS for path in _files(_PACKAGE / name) if path.endswith(".py")]
    # This process may still be running what an edited file held before.
    if any(Path(path).stat().st_mtime > _IMPORTED for path in code):
        return make()
    paths = sorted([*code, *_files(SOURCE_ROOT / "rtl")])
    digests = [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths]
    described = json.dumps(build, default=_plain)

    def fill(folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(make()), encoding="utf-8")

    try:
        folder = cache.ensure(cache.entry("rtl", "sources", [described, digests]), fill)
    except ToolchainError:  # an export needs no cache
        return make()
    sources: dict[str, str] = json.loads((folder / _FILE).read_text(encoding="utf-8"))
    return sources


def _files(folder: Path) -> Iterator[str]:
    """As strings: each new device comes here, and `Path.rglob` is slow."""
    for parent, _, names in os.walk(folder):
        if not parent.endswith("__pycache__"):
            yield from filter(os.path.isfile, (f"{parent}/{name}" for name in names))


def _plain(value: object) -> object:
    """The same in every process, which a set's `repr` is not."""
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return repr(value)
