"""Builds the program of sim/faults around a profile's RTL, and lists where a fault can strike."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path

from kyanite._build import cache, models, toolchain, verilated
from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.faults import design
from kyanite._lab.trace import probe
from kyanite._spec.profiles import Profile
from kyanite.errors import InputError, ToolchainError

_BENCH = SOURCE_ROOT / "sim" / "faults"
_DRIVER = SOURCE_ROOT / "sw" / "driver"
_PROGRAM, _LISTING = "bench", "state.jsonl"
_OPTIMISATION = "-O1"
_KEEP = "public_flat_rd"  # though they are written too: see sim/faults/state.h
# A chip has no assertions to stop it. Merging equal registers would undo their redundancy.
_FLAGS = (
    *("--top-module", models.TOP, "--prefix", "Vtop", "-O3", *verilated.FLAGS),
    *("-DSYNTHESIS", "--no-assert", "-fno-dedup", "-fno-ico-change-detect"),
    *("--x-initial", "0", "--x-assign", "0"),
)


@dataclass(frozen=True)
class Site:
    """A register, an array of them, or a RAM: `words` of `width` bits."""

    name: str
    unit: str
    width: int
    words: int
    is_ram: bool
    is_port: bool  # one of design.PORT_STAGES
    logic: frozenset[int]  # bits that are not registers, counted through the words

    @property
    def bits(self) -> int:
        return self.words * self.width - len(self.logic)

    def holds(self, word: int, bit: int) -> bool:
        inside = word in range(self.words) and bit in range(self.width)
        return inside and word * self.width + bit not in self.logic

    def cells(self) -> Iterator[tuple[int, int]]:
        """The word and the bit of each."""
        every = (divmod(at, self.width) for at in range(self.words * self.width))
        return (cell for cell in every if self.holds(*cell))


@dataclass(frozen=True, eq=False)
class Model:
    """A built bench."""

    profile: Profile
    program: Path
    fingerprint: str  # of the RTL, the driver and the bench
    sites: Mapping[str, Site]
    generators: tuple[str, ...]

    def matching(self, pattern: str) -> list[Site]:
        """The sites whose path ends in `pattern`, in which * stands for anything."""
        if pattern == "control":
            return self._control()
        if found := self._ending(pattern):
            return found
        cause = f"{self.profile.name} has no register or RAM {pattern!r}; --list names them"
        raise InputError(cause, "signal")

    def _ending(self, pattern: str) -> list[Site]:
        ending = re.compile(r"(.*\.)?" + ".*".join(map(re.escape, pattern.split("*"))))
        return [site for name, site in self.sites.items() if ending.fullmatch(name)]

    def _control(self) -> list[Site]:
        patterns = (f"{unit}.{name}" for unit, names in design.CONTROL.items() for name in names)
        found = dict.fromkeys(site for pattern in patterns for site in self._ending(pattern))
        words = self._ending(design.NOT_CONTROL)
        return [site for site in found if site not in words]


@once
def model(profile: Profile) -> Model:
    """The profile's bench. The RTL is cached apart, so a change to the driver costs little."""
    rtl = models.profile_rtl(profile)
    variables, generators = design.read(rtl.values())
    sources = {"state.vlt": _configuration(variables), **rtl, **probe.source()}
    flags = [*_FLAGS, *probe.flags(profile)]
    rtl_key = [list(sources.items()), flags, _OPTIMISATION, verilated.RECIPE]
    rtl_entry = cache.entry("models", f"{profile.name}-faults-rtl", rtl_key)
    written = [*sorted(_BENCH.iterdir()), *sorted(_DRIVER.rglob("*.[ch]"))]
    key = [rtl_entry.name, [path.read_text(encoding="utf-8") for path in written]]

    def fill(folder: Path) -> None:
        compiler = verilated.Compiler()

        def library() -> Path:
            return compiler.library("verilated", "verilated_threads")

        def fill_rtl(work: Path) -> None:
            what = f"{profile.name} model for faults"
            print(f"kyanite: building the {what}; later runs reuse it", file=sys.stderr)
            verilated.write_sources(sources, work)
            toolchain.run(compiler.verilator, *flags, "--Mdir", "obj", "-f", "files.f", cwd=work)
            compiler.translate_design(work / "obj", _OPTIMISATION, library)

        objects = sorted(cache.ensure(rtl_entry, fill_rtl).glob("obj/*.o"))
        options = *compiler.at_level(_OPTIMISATION), f"-I{rtl_entry / 'obj'}", f"-I{_DRIVER}"
        objects += [compiler.translate(_BENCH / "bench.cpp", folder, *options), library()]
        objects += models.driver_objects(compiler, models.DRIVER_SOURCES)
        compiler.link(objects, folder / _PROGRAM, *verilated.STATIC)
        (folder / _LISTING).write_text(toolchain.run(folder / _PROGRAM), encoding="utf-8")

    folder = cache.ensure(cache.entry("models", f"{profile.name}-faults", key), fill)
    sites = _sites(variables, (folder / _LISTING).read_text(encoding="utf-8"))
    return Model(profile, folder / _PROGRAM, folder.name, sites, tuple(generators))


def _configuration(variables: list[design.Variable]) -> str:
    kept = {(each.module, each.name) for each in variables}
    kept |= {(design.RAM, port) for port in design.RAM_PORTS}
    kept |= {(design.GENERATOR, port) for port in design.GENERATOR_PORTS}
    lines = [f'{_KEEP} -module "{module}" -var "{name}"\n' for module, name in sorted(kept)]
    # Inlining would leave a register that is also a port as a mere copy of the net outside.
    apart = {each.module for each in variables if each.is_output}
    lines += [f'no_inline -module "{module}"\n' for module in sorted(apart)]
    return "".join(["`verilator_config\n", *lines])


def _sites(variables: list[design.Variable], listing: str) -> dict[str, Site]:
    by_path = {each.path: each for each in variables}
    sites, lost = {}, set(by_path)
    for entry in map(json.loads, listing.splitlines()):
        # A structure is listed by its members.
        path = name = entry["name"]
        while path and path not in by_path:
            path = path.rpartition(".")[0]
        if not (variable := by_path.get(path)):
            continue
        is_ram = (variable.module, variable.name) == (design.RAM, design.RAM_ARRAY)
        is_port = variable.name in design.PORT_STAGES.get(variable.module, ())
        shape = entry["width"], entry["words"]
        site = Site(name, variable.unit, *shape, is_ram, is_port, frozenset(entry["logic"]))
        if site.bits:
            sites[name] = site
            lost.discard(path)
    if lost:
        raise ToolchainError(f"Verilator's model holds no fault in {', '.join(sorted(lost))}")
    return sites
