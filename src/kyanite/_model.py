"""Builds RTL, the harness and a C driver into one shared library, cached by content."""

from __future__ import annotations

import os
import platform
import shlex
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import track

from kyanite import _cache, _toolchain
from kyanite._paths import SOURCE_ROOT
from kyanite._profiles import Profile

TOP = "kyanite_top"

_DRIVER = SOURCE_ROOT / "sw" / "driver"
_SIM = SOURCE_ROOT / "sim"
_LIBRARY = "model.so"

#: The coprocessor's driver.
DRIVER_SOURCES = (_DRIVER / "kyanite.c", _DRIVER / "kyanite_command.c")

# Style is the linter's business: a model builds whatever the warnings.
_VERILATOR_FLAGS = (
    *("--cc", "--top-module", TOP, "--prefix", "Vtop", "-O3", "--assert", "--no-timing"),
    *("--x-initial", "unique", "--x-assign", "unique", "-Wno-fatal", "-Wno-lint", "-Wno-style"),
)
_C_FLAGS = ("-x", "c", "-std=c11", "-O2", "-fPIC", "-ffreestanding")
# Symbols stay private, so that the models of several profiles can share a process.
_CXX_FLAGS = ("-std=gnu++17", "-fPIC", "-fvisibility=hidden", "-DVERILATOR=1", "-DVL_TIME_CONTEXT")
_LINK_FLAGS = (
    *("-shared", "-pthread", "-static-libstdc++", "-static-libgcc"),
    *("-Wl,--exclude-libs,ALL", "-Wl,-Bsymbolic", "-Wl,--no-undefined"),
)


def waveform_path() -> str | None:
    """The FST file that KYANITE_WAVEFORM asks for."""
    return os.environ.get("KYANITE_WAVEFORM") or None


def build_profile(profile: Profile) -> Path:
    """The library that simulates one profile of the coprocessor."""
    return build(profile.name, profile_rtl(profile), DRIVER_SOURCES)


def profile_rtl(profile: Profile) -> dict[str, str]:
    """The RTL that is both simulated and exported."""
    # Imported here, so that other cores can use this module without assembling the microcode.
    from kyanite import _rtl

    return _rtl.sources(profile)


def build(
    name: str,
    rtl: Mapping[str, str],
    drivers: Sequence[Path],
    *,
    waveform: bool = False,
    verilator_flags: Sequence[str] = (),
    optimisation: str = "-O2",
) -> Path:
    """The library that simulates a `kyanite_top`, with the C or C++ files `drivers` linked in.

    `rtl` maps relative paths to texts, in compile order. The harness takes the width of the data
    bus from the top's ports. A lower `optimisation` pays off in a model that runs only briefly.
    """
    trace = waveform or waveform_path() is not None
    flags = [*_VERILATOR_FLAGS, *verilator_flags]
    flags += shlex.split(os.environ.get("KYANITE_VERILATOR_FLAGS", ""))
    flags += ["--trace-fst", "--trace-structs"] * trace
    headers = {
        path for folder in {_DRIVER, *(d.parent for d in drivers)} for path in folder.glob("*.h")
    }
    inputs = [Path(__file__), *sorted(_SIM.iterdir()), *sorted(headers), *drivers]
    content = [list(rtl.items()), flags, optimisation, platform.machine(), _texts(inputs)]

    def fill(folder: Path) -> None:
        verilator = _toolchain.find(_toolchain.VERILATOR)
        print(f"kyanite: building the {name} model; later runs reuse it", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            work = Path(scratch)
            write_sources(rtl, work)
            _toolchain.run(verilator, *flags, "--Mdir", "obj", "-f", "files.f", cwd=work)
            library = _compile(verilator, work / "obj", drivers, trace, optimisation)
            library.rename(folder / _LIBRARY)

    return _cache.ensure(_cache.entry("models", name, content), fill) / _LIBRARY


def write_sources(rtl: Mapping[str, str], folder: Path) -> None:
    """Write the RTL below `folder`, and list it in compile order in files.f."""
    for name, text in rtl.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "files.f").write_text(file_list(rtl), encoding="utf-8")


def file_list(rtl: Mapping[str, str]) -> str:
    """The text of files.f."""
    return "".join(f"{name}\n" for name in rtl)


def _texts(paths: Sequence[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths if path.is_file()]


def _compile(
    verilator: Path, work: Path, drivers: Sequence[Path], trace: bool, optimisation: str
) -> Path:
    """Compile and link what Verilator wrote into `work`.

    Verilator's makefile is not used: it refuses paths with spaces, and cannot share the run-time
    library between models.
    """
    compiler, include = _toolchain.compiler(verilator), _toolchain.verilator_include(verilator)
    cxx = [*_CXX_FLAGS, f"-DVM_TRACE={trace:d}", f"-I{include}", f"-I{include / 'vltstd'}"]
    link = list(_LINK_FLAGS)
    if trace:
        prefix = verilator.resolve().parents[1]
        cxx += ["-idirafter", str(prefix / "include")]
        link += [f"-L{prefix / 'lib'}", f"-Wl,-rpath,{prefix / 'lib'}", "-llz4", "-lz"]

    def translate(source: Path, *flags: str, folder: Path = work) -> Path:
        target = folder / f"{source.stem}.o"
        _toolchain.run(compiler, *flags, f"-I{work}", f"-I{_DRIVER}", "-c", source, "-o", target)
        return target

    def runtime() -> Path:
        def fill(folder: Path) -> None:
            translate(_SIM / "runtime.cpp", *cxx, "-O1", folder=folder)

        versions = [_toolchain.run(tool, "--version") for tool in (verilator, compiler)]
        content = [versions, cxx, _texts([_SIM / "runtime.cpp", _SIM / "fault.h"])]
        return _cache.ensure(_cache.entry("models", "runtime", content), fill) / "runtime.o"

    workers = min(os.cpu_count() or 1, 8)
    generated = set(work.glob("*.cpp"))
    run_once = set(work.glob("*__Slow.cpp"))
    hot = _merge(generated - run_once, workers, "hot")
    jobs: list[Callable[[], Path]] = [
        *(partial(translate, unit, *cxx, optimisation) for unit in hot),
        runtime,
        *(partial(translate, unit, *cxx, "-O0") for unit in _merge(run_once, 1, "cold")),
        partial(translate, _SIM / "harness.cpp", *cxx, optimisation),
        *(partial(translate, d, *(_C_FLAGS if d.suffix == ".c" else cxx)) for d in drivers),
    ]
    console = Console(stderr=True)
    with ThreadPoolExecutor(workers) as pool:
        results = pool.map(lambda job: job(), jobs)
        quiet = not console.is_terminal
        objects = list(
            track(results, "Compiling", len(jobs), console=console, transient=True, disable=quiet)
        )
    _toolchain.run(compiler, *objects, *link, "-o", work / _LIBRARY)
    return work / _LIBRARY


def _merge(sources: set[Path], count: int, stem: str) -> list[Path]:
    """Join sources into at most `count` units of like size, as each unit pays for the headers."""
    groups: list[list[Path]] = [[] for _ in range(min(count, len(sources)))]
    for source in sorted(sources, key=lambda path: (-path.stat().st_size, path)):
        min(groups, key=lambda group: sum(path.stat().st_size for path in group)).append(source)
    units = [group[0].with_name(f"{stem}{index}.cpp") for index, group in enumerate(groups)]
    for unit, group in zip(units, groups, strict=True):
        unit.write_text("".join(f'#include "{path.name}"\n' for path in group))
    return units
