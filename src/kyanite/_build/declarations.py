"""Turns the C headers of the drivers and their platforms into cffi's declarations, once."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

import _cffi_backend

from kyanite._build import cache, toolchain
from kyanite._build.paths import SOURCE_ROOT

_MODULE = "declarations.py"
# cffi knows the types that these declare.
_STANDARD_HEADERS = ("stdbool.h", "stddef.h", "stdint.h")
# The only kind of macro that cffi reads.
_INTEGER_MACRO = re.compile(r"#define (KYANITE_\w+) \(?(-?(?:0x[0-9A-Fa-f]+|\d+))u?\)?\s*")


def build() -> Path:
    """A Python file whose `ffi` has every public type, function and integer constant."""
    paths = [*sorted((SOURCE_ROOT / "sw/driver").rglob("*.h")), SOURCE_ROOT / "sim/kyanite_sim.h"]
    paths.append(SOURCE_ROOT / "sw/platform/kyanite_platform.h")
    paths.append(SOURCE_ROOT / "sw/token/kyanite_token.h")
    headers = {path: path.read_text(encoding="utf-8") for path in paths}
    recipe = _cffi_backend.__version__, Path(__file__).read_text(encoding="utf-8")
    entry = cache.entry("models", "binding", [recipe, list(headers.values())])
    return cache.ensure(entry, lambda folder: _write(headers, folder)) / _MODULE


def _write(headers: Mapping[Path, str], folder: Path) -> None:
    # Imported here: with its C parser it is slow to load, and the result needs neither.
    from cffi import FFI, recompiler

    ffi = FFI()
    ffi.cdef(_preprocess(headers, folder))
    # Unlike FFI.emit_python_code, this prints nothing among a command's results.
    recompiler.make_py_source(ffi, "declarations", str(folder / _MODULE))


def _preprocess(headers: Mapping[Path, str], folder: Path) -> str:
    for name in _STANDARD_HEADERS:
        (folder / name).touch()
    public = (path for path, text in headers.items() if 'extern "C"' in text)
    (folder / "all.h").write_text("".join(f'#include "{path.name}"\n' for path in public))
    toolchain.run(
        toolchain.c_compiler(),
        *("-x", "c", "-E", "-P", "-dD", "-nostdinc", "-I.", "all.h", "-o", "all.i"),
        *{f"-I{path.parent}" for path in headers},
        cwd=folder,
    )
    lines = (folder / "all.i").read_text(encoding="utf-8").splitlines()
    macros = filter(None, map(_INTEGER_MACRO.fullmatch, lines))
    code = (line for line in lines if not line.lstrip().startswith("#"))
    return "\n".join([*(f"#define {macro[1]} {macro[2]}" for macro in macros), *code])
