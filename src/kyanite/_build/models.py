"""Builds RTL, the harness and a C driver into one shared library.

Each of the three is cached by its content, so a change to one recompiles little else.
"""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from kyanite._build import cache, rtl_cache, toolchain, verilated
from kyanite._build.paths import SOURCE_ROOT
from kyanite._build.verilated import file_list as file_list
from kyanite._build.verilated import write_sources as write_sources
from kyanite._spec.front_ends import BUSES, Attachment
from kyanite._spec.profiles import Profile

TOP = "kyanite_top"

_DRIVER = SOURCE_ROOT / "sw" / "driver"
_SIM = SOURCE_ROOT / "sim"
_PLATFORM = SOURCE_ROOT / "sw" / "platform"
# The headers outside sim/ whose types the harness holds.
_TRANSPORTS = (
    *(_DRIVER / f"kyanite_{name}.h" for name in ("transport", "wide", "operations")),
    _PLATFORM / "kyanite_window.h",
)
_LIBRARY, _LOG = "model.so", "verilator.log"
_GUARD = "rtl/core/kyanite_guard.sv"
_DEFAULT = Attachment()
# The flags below are in the cache's keys. Raise this if a model changes in any other way.
_RECIPE = 1

#: The coprocessor's driver.
DRIVER_SOURCES = tuple(
    path
    for path in sorted(_DRIVER.glob("*.c"))
    if path.stem not in ("kyanite_k163", "kyanite_rlwe")
)

_VERILATOR_FLAGS = (
    *("--top-module", TOP, "--prefix", "Vtop", "-O3", "--assert", *verilated.FLAGS),
    *("--x-initial", "unique", "--x-assign", "unique"),
    # So little logic hangs on the inputs that running it is cheaper than looking for a change.
    "-fno-ico-change-detect",
    # None stops the build. They are kept for `warnings`, which saves running the linter as well.
    "-Wall",
)
_C_FLAGS = ("-x", "c", "-std=c11", "-O2", "-fPIC", "-ffreestanding")
_LINK_FLAGS = "-shared", "-Wl,--exclude-libs,ALL", "-Wl,-Bsymbolic", "-Wl,--no-undefined"


def waveform_path() -> str | None:
    """The FST file that KYANITE_WAVEFORM asks for."""
    return os.environ.get("KYANITE_WAVEFORM") or None


def build_profile(profile: Profile, attachment: Attachment = _DEFAULT) -> Path:
    """The library that simulates one profile of the coprocessor, on AXI or AXI4-Lite."""
    bus = BUSES[attachment.bus]
    if bus.port_prefix != "s_axil":
        raise ValueError(f"the harness has no manager for {bus.name}")
    window = [] if bus.dma else [_PLATFORM / "kyanite_window.c"]
    return build(profile.name, profile_rtl(profile, attachment), [*DRIVER_SOURCES, *window])


def profile_rtl(profile: Profile, attachment: Attachment = _DEFAULT) -> dict[str, str]:
    """The RTL that is both simulated and exported."""

    def make() -> dict[str, str]:
        # Imported here, as the assembler is slow to load and most runs need none of it.
        from kyanite._build import manifest

        return manifest.sources(profile, attachment=attachment)

    return rtl_cache.kept([profile, attachment], make)


def build(
    name: str,
    rtl: Mapping[str, str],
    drivers: Sequence[Path],
    *,
    waveform: bool = False,
    verilator_flags: Sequence[str] = (),
    optimisation: str = "-O1",
) -> Path:
    """The library that simulates a `kyanite_top`, with the C or C++ files `drivers` linked in.

    `rtl` maps relative paths to texts, in compile order. The harness takes the width of the data
    bus from the top's ports. A model runs no faster with -O2, which takes half as long again to
    compile. For one that runs only briefly use -Og, which compiles in two thirds of the time of
    -O1 and runs several times as fast as -O0.
    """
    trace = waveform or waveform_path() is not None
    flags = [*_VERILATOR_FLAGS, *verilator_flags]
    flags += shlex.split(os.environ.get("KYANITE_VERILATOR_FLAGS", ""))
    flags += ["--trace-fst", "--trace-structs"] * trace
    headers = {
        path for folder in {_DRIVER, *(d.parent for d in drivers)} for path in folder.rglob("*.h")
    }
    # Each stage's key holds the one before.
    rtl_key = [list(rtl.items()), flags, optimisation, _RECIPE, verilated.RECIPE]
    rtl_entry = cache.entry("models", f"{name}-rtl", rtl_key)
    harness_key = [rtl_entry.name, _texts([*sorted(_SIM.iterdir()), *_TRANSPORTS])]
    harness_entry = cache.entry("models", f"{name}-harness", harness_key)
    key = [harness_entry.name, _C_FLAGS, _LINK_FLAGS, _texts([*sorted(headers), *drivers])]

    def fill(folder: Path) -> None:
        compiler = verilated.Compiler(trace=trace)
        includes = f"-I{rtl_entry / 'obj'}", f"-I{_DRIVER}", f"-I{_PLATFORM}"

        def fill_rtl(work: Path) -> None:
            print(f"kyanite: building the {name} model; later runs reuse it", file=sys.stderr)
            write_sources(rtl, work)
            files = "--Mdir", "obj", "-f", "files.f"
            log = toolchain.run(compiler.verilator, *flags, *files, cwd=work)
            (work / _LOG).write_text(log, encoding="utf-8")
            compiler.translate_design(work / "obj", optimisation, lambda: _runtime(compiler))

        def fill_harness(work: Path) -> None:
            level = compiler.at_level(optimisation)
            guard = ["-DKYANITE_GUARD"] * (_GUARD in rtl)
            compiler.translate(_SIM / "harness.cpp", work, *level, *guard, *includes)

        objects = sorted(cache.ensure(rtl_entry, fill_rtl).glob("obj/*.o"))
        objects += [cache.ensure(harness_entry, fill_harness) / "harness.o", _runtime(compiler)]
        shipped = [driver for driver in drivers if driver.parent == _DRIVER]
        objects += driver_objects(compiler, shipped)
        for other in (driver for driver in drivers if driver not in shipped):
            if other.suffix == ".c":
                objects.append(_translate_c(compiler, other, folder, *includes))
            else:
                level = compiler.at_level(optimisation)
                objects.append(compiler.translate(other, folder, *level, *includes))
        compiler.link(objects, folder / _LIBRARY, *_LINK_FLAGS, *verilated.STATIC)
        shutil.copyfile(rtl_entry / _LOG, folder / _LOG)

    return cache.ensure(cache.entry("models", name, key), fill) / _LIBRARY


def warnings(library: Path) -> list[str]:
    """The first line of each warning that Verilator gave, with -Wall, as it built this model."""
    lines = library.with_name(_LOG).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.startswith("%Warning")]


def _texts(paths: Sequence[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths if path.is_file()]


def _runtime(compiler: verilated.Compiler) -> Path:
    def fill(folder: Path) -> None:
        compiler.translate(_SIM / "runtime.cpp", folder, "-O1")

    content = [compiler.key, _texts([_SIM / "runtime.cpp", _SIM / "fault.h"])]
    return cache.ensure(cache.entry("models", "runtime", content), fill) / "runtime.o"


def driver_objects(compiler: verilated.Compiler, sources: Sequence[Path]) -> list[Path]:
    """The objects of files in sw/driver, which are the same for every model."""

    def fill(folder: Path) -> None:
        for source in sources:
            _translate_c(compiler, source, folder, f"-I{_DRIVER}")

    texts = _texts([*sorted(_DRIVER.rglob("*.h")), *sources])
    content = [toolchain.run(compiler.path, "--version"), platform.machine(), _C_FLAGS, texts]
    return sorted(cache.ensure(cache.entry("models", "driver", content), fill).glob("*.o"))


def _translate_c(compiler: verilated.Compiler, source: Path, folder: Path, *flags: str) -> Path:
    target = folder / f"{source.stem}.o"
    toolchain.run(compiler.path, *_C_FLAGS, *flags, "-c", source, "-o", target)
    return target
