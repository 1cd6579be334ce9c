"""Has Yosys turn the SystemVerilog into one Verilog-2005 file, with its modules and attributes."""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from kyanite._build import cache, models, toolchain

# It only tidies, and leaves all that shapes the area to the tool that reads the file.
_SCRIPT = f"""\
read_slang -f files.f --top {models.TOP} --best-effort-hierarchy
proc
opt -nosdff -nodffe -keepdc
opt_dff -keepdc
opt_clean

# A RAM or ROM gets its read register in the form that every tool maps to block RAM. While a RAM
# has no_rw_check, Yosys would spell out the undefined collision, in registers that then stay.
select -set rams a:no_rw_check
setattr -unset no_rw_check @rams
memory_dff @rams m:$auto$proc_rom*
setattr -set no_rw_check 1 @rams

opt_clean -purge
bwmuxmap
setattr -unset src -unset hdlname -unset full_case
setattr -mod -unset src -unset hdlname -unset top
write_verilog design.v
"""

# A module with the attributes before it.
_MODULE = re.compile(r"^(?:\(\*.*\n)*module (\S+?) ?\((?s:.*?)^endmodule\n", re.MULTILINE)
# Yosys makes a module for each instance, and names it MODULE$PATH.
_INSTANCE = re.compile(r"\\(kyanite_\w+)\$\S+ ")
_ROM = re.compile(r"\\\$auto\$proc_rom\S+ ")


def convert(rtl: Mapping[str, str]) -> str:
    """The design below `kyanite_top`, whose parameters are fixed at their defaults."""

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            models.write_sources(rtl, work)
            (work / "script.ys").write_text(_SCRIPT, encoding="utf-8")
            toolchain.run(toolchain.find(toolchain.YOSYS), "-q", "-s", "script.ys", cwd=work)
            (folder / "design.v").write_bytes((work / "design.v").read_bytes())

    entry = cache.entry("verilog", "design", [toolchain.YOSYS.version, _SCRIPT, list(rtl.items())])
    return _with_plain_names((cache.ensure(entry, fill) / "design.v").read_text(encoding="utf-8"))


def _with_plain_names(text: str) -> str:
    """Each module before its users, under its source's name, numbered if its instances differ."""
    written = {match[1]: match[0] for match in _MODULE.finditer(text)}
    names: dict[str, str] = {}  # by the module's text under its source's name
    variants: Counter[str] = Counter()
    modules: list[str] = []

    def place(instance: str, source: str) -> str:
        def plain(match: re.Match[str]) -> str:
            other = match[0].rstrip()
            return source if other == instance else place(other, match[1])

        body = _with_numbered_roms(_INSTANCE.sub(plain, written[instance]))
        if body not in names:
            variants[source] += 1
            names[body] = source if variants[source] == 1 else f"{source}_{variants[source]}"
            modules.append(body.replace(f"module {source}(", f"module {names[body]}(", 1))
        return names[body]

    place(models.TOP, models.TOP)
    return "\n".join(modules)


def _with_numbered_roms(module: str) -> str:
    numbers: dict[str, int] = {}
    return _ROM.sub(lambda rom: f"rom_{numbers.setdefault(rom[0], len(numbers))}", module)
