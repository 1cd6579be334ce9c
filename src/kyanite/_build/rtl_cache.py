"""Keeps each profile's RTL, as assembling its microcode takes longer than most commands."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable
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
    code = [path for name in _MAKERS for path in (_PACKAGE / name).rglob("*.py")]
    # This process may still be running what an edited file held before.
    if any(path.stat().st_mtime > _IMPORTED for path in code):
        return make()
    written = [path for path in (SOURCE_ROOT / "rtl").rglob("*") if path.is_file()]
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(code + written)]
    described = json.dumps(build, default=_plain)

    def fill(folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(make()), encoding="utf-8")

    try:
        folder = cache.ensure(cache.entry("rtl", "sources", [described, digests]), fill)
    except ToolchainError:  # an export needs no cache
        return make()
    sources: dict[str, str] = json.loads((folder / _FILE).read_text(encoding="utf-8"))
    return sources


def _plain(value: object) -> object:
    """The same in every process, which a set's `repr` is not."""
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return repr(value)
