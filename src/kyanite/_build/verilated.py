"""Compiles what Verilator writes, sharing all that does not depend on the design.

Verilator's makefile is not used: it refuses paths with spaces, and compiles the run-time library
and parses its headers again for every design.
"""

from __future__ import annotations

import os
import platform
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import track

from kyanite._build import cache, toolchain

# Symbols stay private, so that the models of several profiles can share a process.
_CXX_FLAGS = (
    *("-std=gnu++17", "-fPIC", "-fvisibility=hidden", "-DVERILATOR=1"),
    # Verilator shifts a wide value in a loop over its few words.
    "-fpeel-loops",
    # It writes a few huge functions, in which the search for aliases would take half of the time.
    "--param=sccvn-max-alias-queries-per-access=30",
    "--param=dse-max-alias-queries-per-store=16",
)
# Parsing these takes longer than compiling most units.
_PRELUDE = '#include "verilated.h"\n#include <random>\n#include <shared_mutex>\n'
# With less C++ than this, a unit of its own is mostly overhead.
_UNIT_BYTES = 1 << 20

#: Verilator's flags for every model. Style is the linter's business: a model builds whatever the
#: warnings. Tabulating logic takes a third of Verilator's time, and the ROMs are tables without it.
FLAGS = "--cc", "--no-timing", "-Wno-fatal", "-Wno-lint", "-Wno-style", "-fno-table"
#: Links the compiler's own libraries in, as the system's may be older.
STATIC = "-static-libstdc++", "-static-libgcc"
#: Part of the key of whatever is compiled here.
RECIPE = toolchain.VERILATOR.version, platform.machine(), FLAGS, _CXX_FLAGS


def write_sources(rtl: Mapping[str, str], folder: Path) -> None:
    """Write the RTL below `folder`, and list it in compile order in files.f."""
    for name, text in rtl.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "files.f").write_text(file_list(rtl), encoding="utf-8")


def file_list(rtl: Mapping[str, str]) -> str:
    """The text of files.f."""
    return "".join(f"{name}\n" for name in rtl)


class Compiler:
    """Verilator, and the C++ compiler that belongs to it."""

    def __init__(self, *, trace: bool = False) -> None:
        self.verilator = toolchain.find(toolchain.VERILATOR)
        self.path = toolchain.compiler(self.verilator)
        self._include = toolchain.verilator_include(self.verilator)
        self._flags = [*_CXX_FLAGS, f"-DVM_TRACE={trace:d}"]
        self._flags += [f"-I{self._include}", f"-I{self._include}/vltstd"]
        prefix = self.verilator.resolve().parents[1]
        self._flags += ["-idirafter", str(prefix / "include")] * trace
        self._tracing = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-llz4", "-lz"] * trace

    @cached_property
    def key(self) -> list[object]:
        """What an object that many designs share depends on, besides its source."""
        versions = [toolchain.run(tool, "--version") for tool in (self.verilator, self.path)]
        return [versions, self._flags]

    def at_level(self, optimisation: str) -> list[str]:
        """The flags for a unit that includes a design's headers."""
        if optimisation == "-O0":  # one precompiled header serves every level but this
            return [optimisation]
        return [optimisation, "-include", str(self._prelude)]

    @cached_property
    def _prelude(self) -> Path:
        def fill(folder: Path) -> None:
            (folder / "prelude.h").write_text(_PRELUDE)
            toolchain.run(self.path, *self._flags, "-O1", "-c", "prelude.h", cwd=folder)

        folder = cache.ensure(cache.entry("models", "prelude", [self.key, _PRELUDE]), fill)
        return folder / "prelude.h"

    def translate(self, source: Path, folder: Path, *flags: str) -> Path:
        """Compile one file of C++ into `folder`."""
        with self._translating(source, folder, *flags) as finish:
            finish()
        return folder / f"{source.stem}.o"

    def _translating(
        self, source: Path, folder: Path, *flags: str
    ) -> AbstractContextManager[Callable[[], str]]:
        files = "-c", source, "-o", folder / f"{source.stem}.o"
        return toolchain.started(self.path, *self._flags, *flags, *files)

    def translate_design(
        self, work: Path, optimisation: str, meanwhile: Callable[[], object]
    ) -> None:
        """Compile all the C++ in `work`, and keep the headers and the objects."""
        generated = set(work.glob("*.cpp"))
        worthwhile = 1 + sum(path.stat().st_size for path in generated) // _UNIT_BYTES
        workers = min(os.cpu_count() or 1, 8, worthwhile)
        run_once = set(work.glob("*__Slow.cpp")) if worthwhile > 1 else set()
        hot = self.at_level(optimisation)
        cold = hot if optimisation in ("-O0", "-Og") else self.at_level("-Og")
        units = dict.fromkeys(_merge(generated - run_once, workers, "hot"), hot)
        units |= dict.fromkeys(_merge(run_once, 1, "cold"), cold)
        console = Console(stderr=True)
        # No threads, which an interrupt would have to wait for.
        with ExitStack() as running:
            jobs = [meanwhile]
            for unit, flags in units.items():
                jobs.append(running.enter_context(self._translating(unit, work, *flags)))
            quiet = not console.is_terminal
            for finish in track(jobs, "Compiling", console=console, transient=True, disable=quiet):
                finish()
        for source in work.glob("*.cpp"):
            source.unlink()

    def library(self, *parts: str) -> Path:
        """The object of these files of Verilator's own run-time library."""

        def fill(folder: Path) -> None:
            unit = _join((self._include / f"{part}.cpp" for part in parts), folder / "library.cpp")
            # What a program loads calls the VPI, so it cannot be private.
            self.translate(unit, folder, *self.at_level("-Og"), "-fvisibility=default")

        folder = cache.ensure(cache.entry("models", "library", [self.key, *parts]), fill)
        return folder / "library.o"

    def link(self, objects: Iterable[Path], target: Path, *flags: str) -> None:
        common = "-pthread", "-Wl,--strip-debug", *self._tracing
        toolchain.run(self.path, *objects, *flags, *common, "-o", target)


def program(
    name: str,
    rtl: Mapping[str, str],
    designs: Sequence[Sequence[str]],
    bench: Mapping[str, str],
    *,
    optimisation: str = "-O1",
    link_flags: Sequence[str] = STATIC,
    executable: str = "program",
) -> Path:
    """An executable made of the C++ files `bench`, and of `rtl` verilated with each of `designs`.

    A design is a list of Verilator's flags. Several need a --prefix each.
    """

    def fill(folder: Path) -> None:
        compiler = Compiler()
        print(f"kyanite: building the {name} model; later runs reuse it", file=sys.stderr)
        parts = [("verilated", "verilated_threads")]
        parts += [("verilated_dpi", "verilated_vpi")] * any("--vpi" in flags for flags in designs)

        def libraries() -> list[Path]:
            return [compiler.library(*each) for each in parts]

        with TemporaryDirectory(dir=folder) as scratch:
            work = Path(scratch)
            write_sources(rtl, work)
            for flags in designs:
                files = "--Mdir", "obj", "-f", "files.f"
                toolchain.run(compiler.verilator, *FLAGS, *flags, *files, cwd=work)
            for file, text in bench.items():
                (work / "obj" / file).write_text(text, encoding="utf-8")
            compiler.translate_design(work / "obj", optimisation, libraries)
            objects = [*sorted(work.glob("obj/*.o")), *libraries()]
            compiler.link(objects, folder / executable, *link_flags)

    key = [list(rtl.items()), designs, bench, optimisation, link_flags, executable, RECIPE]
    return cache.ensure(cache.entry("models", name, key), fill) / executable


def _merge(sources: set[Path], count: int, stem: str) -> list[Path]:
    """Join sources into at most `count` units of like size, as each unit pays for the headers."""
    groups: list[list[Path]] = [[] for _ in range(min(count, len(sources)))]
    for source in sorted(sources, key=lambda path: (-path.stat().st_size, path)):
        min(groups, key=lambda group: sum(path.stat().st_size for path in group)).append(source)
    return [_join(group, group[0].with_name(f"{stem}{i}.cpp")) for i, group in enumerate(groups)]


def _join(sources: Iterable[Path], unit: Path) -> Path:
    # Each design's common header refuses to follow another's.
    text = "".join(f'#undef VL_PCH_INCLUDED\n#include "{path}"\n' for path in sources)
    unit.write_text(text, encoding="utf-8")
    return unit
