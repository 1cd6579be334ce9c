"""Writes everything that derives from a SystemRDL register map.

Run `python -m kyanite._regs.generate`, with `--check` to fail on stale files instead.
"""

from __future__ import annotations

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from peakrdl_regblock import RegblockExporter
from peakrdl_regblock.cpuif.axi4lite import AXI4Lite_Cpuif_flattened
from peakrdl_regblock.udps import ALL_UDPS
from systemrdl.compiler import RDLCompiler
from systemrdl.node import AddrmapNode

from kyanite._generated import refresh
from kyanite._paths import SOURCE_ROOT
from kyanite._regs import _render

_ADDRESS_BITS = 12

# What Verilator's -Wall says about PeakRDL's style, with the reason that each is harmless.
_WAIVERS = {
    "UNUSEDPARAM": "the package offers constants that no module needs",
    "UNUSEDSIGNAL": "AxPROT and the low address bits are ignored",
    "MULTIDRIVEN": "each process drives its own member of one struct",
    "GENUNNAMED": "nothing refers to the generate blocks by name",
}


@dataclass(frozen=True)
class _Map:
    """A register map and where its outputs go. The register block goes beside the source."""

    source: str
    header: str
    page: str
    module: str


_MAPS = (
    _Map(
        source="rtl/bus/kyanite.rdl",
        header="sw/driver/kyanite_regs.h",
        page="docs/registers.md",
        module="src/kyanite/_regs/layout.py",
    ),
    _Map(
        source="rtl/k163/kyanite_k163.rdl",
        header="sw/driver/kyanite_k163_regs.h",
        page="docs/k163-registers.md",
        module="src/kyanite/_regs/k163_layout.py",
    ),
    _Map(
        source="rtl/rlwe/kyanite_rlwe.rdl",
        header="sw/driver/kyanite_rlwe_regs.h",
        page="docs/rlwe-registers.md",
        module="src/kyanite/_regs/rlwe_layout.py",
    ),
)


def _register_block(top: AddrmapNode, notice: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        RegblockExporter().export(
            top,
            folder,
            cpuif_cls=AXI4Lite_Cpuif_flattened,
            address_width=_ADDRESS_BITS,
            default_reset_activelow=True,
        )
        texts = {path.name: path.read_text() for path in Path(folder).iterdir()}
    waivers = "".join(f"/* verilator lint_off {k} */  // {v}\n" for k, v in _WAIVERS.items())
    return {
        name: f"// {notice}\n/* verilator lint_save */\n{waivers}\n{text.rstrip()}\n"
        "/* verilator lint_restore */\n"
        for name, text in texts.items()
    }


def outputs() -> dict[Path, str]:
    """The text of every generated file."""
    files: dict[Path, str] = {}
    for entry in _MAPS:
        source = SOURCE_ROOT / entry.source
        compiler = RDLCompiler()
        for udp in ALL_UDPS:
            compiler.register_udp(udp)
        compiler.compile_file(str(source))
        top = compiler.elaborate().top
        notice = f"Generated from {entry.source} by `make generate`. Do not edit."
        for name, text in _register_block(top, notice).items():
            files[source.with_name(name)] = text
        files[SOURCE_ROOT / entry.header] = _render.c_header(top, notice)
        files[SOURCE_ROOT / entry.page] = _render.manual(top, notice)
        files[SOURCE_ROOT / entry.module] = _render.python_module(top, notice)
    return files


if __name__ == "__main__":
    sys.exit(refresh(outputs()))
