"""Finds the programs that Kyanite runs: on PATH if suitable, or else from conda-forge."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kyanite._build import cache
from kyanite._build.forks import NO_FORK
from kyanite._build.paths import cache_root
from kyanite.errors import ToolchainError

_LOG_LINES = 40
# Verilator and the compiler free and allocate millions of small nodes. Keeping those at hand, in
# huge pages, saves Verilator a quarter of its time.
_ALLOCATOR = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=65535:glibc.malloc.hugetlb=1"}


@dataclass(frozen=True)
class Tool:
    """A program, the version that is pinned, and the conda-forge packages that provide it."""

    name: str
    version: str
    version_flag: str = "--version"
    newer_is_fine: bool = True
    companions: tuple[str, ...] = ()
    #: Packages that it asks for and that Kyanite has no use for.
    without: tuple[str, ...] = ()

    @property
    def specs(self) -> list[str]:
        return [f"{self.name}={self.version}", *self.companions]


# The companions are the compression libraries that FST waveforms need.
VERILATOR = Tool("verilator", "5.052", companions=("lz4-c", "zlib"))
# Cell counts move between versions. Graphviz, which only `show` runs, would bring all of GTK.
YOSYS = Tool("yosys", "0.69", newer_is_fine=False, without=("graphviz",))
ICARUS = Tool("iverilog", "13.0", version_flag="-V")
OPENSSL = Tool("openssl", "3.5", version_flag="version")
NGINX = Tool("nginx", "1.31", version_flag="-v")


def find(tool: Tool) -> Path:
    """The tool's executable, installed into the cache if PATH has no suitable one."""
    found = shutil.which(tool.name)
    if found and _suitable(tool, Path(found)):
        return Path(found).absolute()
    return fetch(tool)


def fetch(tool: Tool) -> Path:
    """conda-forge's executable, whatever PATH has. It is installed into the cache once."""
    prefix = cache.entry("tools", f"{tool.name}-{tool.version}", tool.specs)
    cache.ensure(prefix, lambda folder: _install(tool, folder), installed=True)
    return prefix / "bin" / tool.name


def compiler(verilator: Path) -> Path:
    """The C++ compiler that this Verilator was configured for."""
    makefile = (verilator_include(verilator) / "verilated.mk").read_text()
    name = re.findall(r"^CXX\s*=\s*(\S+)", makefile, re.MULTILINE)[0]
    found = shutil.which(name, path=_search_path(verilator))
    if found is None:
        raise ToolchainError(f"{verilator} needs the C++ compiler {name}, which is not on PATH")
    return Path(found)


def c_compiler() -> Path:
    """The system's C compiler or, on a machine that has none, Verilator's."""
    found = shutil.which("cc")
    return Path(found).absolute() if found else compiler(find(VERILATOR))


def as_c(*sources: Path) -> list[str | Path]:
    """Arguments that make the C++ compiler read these files as C. It forgets -x after each one."""
    arguments: list[str | Path] = []
    for source in sources:
        arguments += ["-x", "c", source]
    return [*arguments, "-x", "none"]


def verilator_include(verilator: Path) -> Path:
    """The folder of Verilator's run-time library."""
    return Path(run(verilator, "--getenv", "VERILATOR_ROOT").strip()) / "include"


def run(program: Path, *arguments: str | Path, cwd: Path | None = None) -> str:
    """Run a program with its neighbours on PATH, and return all that it printed."""
    with started(program, *arguments, cwd=cwd) as finish:
        return finish()


@contextmanager
def started(
    program: Path, *arguments: str | Path, cwd: Path | None = None
) -> Iterator[Callable[[], str]]:
    """Start a program, and yield what ends `run`. An interrupt in the block kills the program."""
    # A child that inherited the pipe's other end would keep it open.
    with NO_FORK:
        process = subprocess.Popen(
            [program, *arguments],
            cwd=cwd,
            env=_ALLOCATOR | os.environ | {"PATH": _search_path(program)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    with process:
        try:
            yield lambda: _finish(program, process)
        finally:
            process.kill()


def _finish(program: Path, process: subprocess.Popen[str]) -> str:
    output = process.communicate()[0]
    if process.returncode != 0:
        lines = output.splitlines()
        if len(lines) > 2 * _LOG_LINES:
            lines[_LOG_LINES:-_LOG_LINES] = ["..."]
        log = "\n".join(lines)
        raise ToolchainError(f"{program.name} failed with status {process.returncode}:\n{log}")
    return output


def _search_path(program: Path) -> str:
    return os.pathsep.join([str(program.resolve().parent), os.environ.get("PATH", os.defpath)])


def _suitable(tool: Tool, program: Path) -> bool:
    try:
        found = _version(run(program, tool.version_flag))
        if tool is VERILATOR:
            compiler(program)
    except (ToolchainError, OSError):
        return False
    wanted = _version(tool.version)
    return found >= wanted if tool.newer_is_fine else found == wanted


def _version(text: str) -> tuple[int, ...]:
    match = re.search(r"(\d+)\.(\d+)", text)
    return tuple(map(int, match.groups())) if match else ()


def _install(tool: Tool, prefix: Path) -> None:
    missing = f"PATH has no usable {tool.name} {tool.version}" + " or later" * tool.newer_is_fine
    if os.environ.get("KYANITE_NO_DOWNLOAD", "") not in ("", "0"):
        raise ToolchainError(f"{missing}, and KYANITE_NO_DOWNLOAD forbids installing it")
    if tool is VERILATOR and re.search(r"\s", str(prefix)):
        raise ToolchainError(
            f"{missing}, and it cannot run from a path with a space, as {prefix} is; "
            "set KYANITE_CACHE to another folder"
        )
    print(f"kyanite: {missing}; installing it from conda-forge into {prefix}", file=sys.stderr)
    try:
        # On a thread of its own, because the caller may be inside an event loop, as a notebook is.
        with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as pool:
            task = loop.create_task(_solve_and_install(tool, prefix))
            try:
                pool.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)  # or an interrupt would wait for it
    except Exception as error:  # rattler's exceptions share no base class
        raise ToolchainError(f"cannot install {tool.name} from conda-forge: {error}") from error


async def _solve_and_install(tool: Tool, prefix: Path) -> None:
    # Imported here, as most runs install nothing.
    import rattler

    downloads = cache_root() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        tool.specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    asks = {record.name.normalized: record.depends for record in records}
    needed = _needed(tool, asks)
    records = [record for record in records if record.name.normalized in needed]
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty()
    )


def _needed(tool: Tool, asks: Mapping[str, Sequence[str]]) -> set[str]:
    """The tool's packages, and all that they ask for other than through `tool.without`."""
    needed, specs = set(), tool.specs
    while specs:
        name = re.split(r"[^\w.-]", specs.pop())[0].lower()
        if name in asks and name not in needed and name not in tool.without:
            needed.add(name)
            specs += asks[name]
    return needed
