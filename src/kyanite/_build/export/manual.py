"""An export's README, and the pages and other files that it takes from the package."""

from __future__ import annotations

import os
import re
from dataclasses import fields
from pathlib import Path

from kyanite._build.export.design import Design
from kyanite._build.export.options import Options
from kyanite._build.paths import SOURCE_ROOT

_INCLUDE = re.compile(r'^`include "(.+)"\n', re.MULTILINE)
_LINK = re.compile(r"\[([^][]+)\]\(([\w./-]+)(#[\w-]+)?\)")
# Not the name of a C file or function, which the prefix leaves alone.
_HARDWARE_NAME = re.compile(r"\bkyanite_\w+\b(?!\.[ch]\b|\.rdl|\()")

_README = """\
# Kyanite, profile `{name}`

The top module is `{top}`, and its parameters default to this profile. This command wrote it:

```
kyanite export {arguments} DIR
```

| Path | Holds |
| --- | --- |
| `files.f` | The RTL sources in compile order, relative to this folder |
| `kyanite.core` | The same sources as the FuseSoC core `{prefix}:ip:{name}` |
| `kyanite.xml` | The ports, buses and registers in IP-XACT |
{verilog}\
| `constraints/` | Timing constraints, as SDC and XDC |
| `tb/` | A self-checking bench |
{software}\
| `docs/` | The manual. Start with [what an export holds](docs/export.md) |
| `kyanite.sha256` | The checksum of each file as it was exported |

Run these inside this folder:

```
verilator --lint-only -Wall -f files.f --top-module {top}
yosys -p "read_slang -f files.f --top {top}{hierarchy}; synth_xilinx -family xc7 -flatten -noiopad"
make -C tb
{icarus}```
"""

_PLATFORM = "| `sw/platform/` | A transport for bare metal, and devices by name |\n"
_WINDOW = (
    "| `sw/platform/` | `kyanite_window.c`, the transport that this top needs, as it has no DMA. "
    "Also devices by name |\n"
)


def readme(design: Design) -> str:
    # Without this flag the front end dissolves the masking gadgets' boundaries.
    kept = any("(* keep_hierarchy" in text for text in design.rtl.values())
    verilog = design.options.verilog
    software = "| `sw/driver/` | The C driver |\n"
    if any(path.startswith("sw/platform/") for path in design.copied):
        software += _PLATFORM if design.bus.dma else _WINDOW
    return _README.format(
        name=design.name,
        top=design.top,
        prefix=design.options.prefix,
        arguments=" ".join(["--profile", design.name, *_flags(design.options)]),
        verilog=f"| `{design.top}.v` | The same design in Verilog-2005 |\n" * verilog,
        software=software,
        hierarchy=" --best-effort-hierarchy" * kept,
        icarus="make -C tb SIM=icarus\n" * verilog,
    )


def _flags(options: Options) -> list[str]:
    """Each choice that is not the default, as the command's flag of its name."""
    flags = []
    for holder in (options, options.attachment):
        for field in fields(holder):
            name, value = field.name.replace("_", "-"), getattr(holder, field.name)
            if value != field.default and name != "attachment":
                switch = f"--{name}" if value else f"--no-{name}"
                flags.append(switch if isinstance(value, bool) else f"--{name} {value}")
    return flags


def copies(design: Design) -> dict[str, str]:
    """The packaged files, by their path in the export."""
    return {_placed(path): _copy(path, design) for path in design.copied}


def _placed(path: str) -> str:
    """Where a packaged file lies in an export, whose manual is one flat folder."""
    return f"docs/{Path(path).name}" if path.startswith("docs/") else path


def _copy(path: str, design: Design) -> str:
    text = (SOURCE_ROOT / path).read_text(encoding="utf-8")
    if path.endswith(".rdl"):
        # One file, which any register tool can take.
        folder = (SOURCE_ROOT / path).parent
        return _INCLUDE.sub(lambda line: (folder / line[1]).read_text(encoding="utf-8"), text)
    return _page(path, text, design) if path.endswith(".md") else text


def _page(path: str, text: str, design: Design) -> str:
    """With this export's names. A link to what the export lacks becomes a mention of it."""
    hardware = {Path(source).stem for source in design.rtl} | {"kyanite_bench"}

    def renamed(name: re.Match[str]) -> str:
        return design.options.renamed(name[0]) if name[0] in hardware else name[0]

    def keep_or_mention(link: re.Match[str]) -> str:
        target = os.path.normpath(Path(path).parent / link[2])
        if target not in design.copied:
            return f"{link[1]} (`{target}` in Kyanite's repository)"
        return f"[{link[1]}]({os.path.relpath(_placed(target), 'docs')}{link[3] or ''})"

    return _LINK.sub(keep_or_mention, _HARDWARE_NAME.sub(renamed, text))
