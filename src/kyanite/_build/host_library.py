"""Builds the driver with the backends for real hardware. That needs a C compiler, and no model."""

from __future__ import annotations

import platform
from pathlib import Path

from kyanite._build import cache, models, toolchain
from kyanite._build.paths import SOURCE_ROOT

_DRIVER, _PLATFORM = SOURCE_ROOT / "sw" / "driver", SOURCE_ROOT / "sw" / "platform"
_LIBRARY = "kyanite-host.so"
_FLAGS = ("-std=c11", "-O1", "-fPIC", "-shared", "-pthread", "-Wl,-Bsymbolic", "-Wl,--no-undefined")

#: The backend `sim:`. A program that links it defines KYANITE_SIM_PROFILE.
SIMULATOR_BACKEND = _PLATFORM / "backends" / "simulator.c"
#: What a program needs beside the driver, to open any other device by name.
PLATFORM_SOURCES = tuple(
    path
    for path in sorted(_PLATFORM.rglob("*.c"))
    if path not in (SIMULATOR_BACKEND, _PLATFORM / "kyanite_bare_metal.c")
)
INCLUDED = (_PLATFORM, _DRIVER)


def headers() -> list[Path]:
    """All that those sources and the driver's may include."""
    return sorted(path for folder in INCLUDED for path in folder.rglob("*.h"))


def build() -> Path:
    """The shared library."""
    sources = [*PLATFORM_SOURCES, *models.DRIVER_SOURCES]
    texts = [path.read_text(encoding="utf-8") for path in (*sources, *headers())]

    def fill(folder: Path) -> None:
        toolchain.run(
            toolchain.c_compiler(),
            *(*_FLAGS, *(f"-I{included}" for included in INCLUDED)),
            *(*toolchain.as_c(*sources), "-o", folder / _LIBRARY),
        )

    entry = cache.entry("models", "host", [texts, _FLAGS, platform.machine(), platform.libc_ver()])
    return cache.ensure(entry, fill) / _LIBRARY
