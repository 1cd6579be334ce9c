"""The top that an integrator chose: its front end's sources, and its options."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from kyanite._build import external_rams
from kyanite._spec.front_ends import BUSES, Attachment

RELEASED = Attachment()

#: How the paths of the queue's sources begin. It needs a DMA, and a profile with a staging RAM.
QUEUE = ("rtl/bus/queue/", "rtl/generated/kyanite_plan_rom.sv")

_DMA = ("rtl/bus/kyanite_dma_read.sv", "rtl/bus/kyanite_dma_write.sv", "rtl/bus/kyanite_top.sv")
_WINDOW = tuple(
    f"rtl/bus/window/kyanite_window{part}.sv"
    for part in ("_state", "_ram", "_read", "_write", "_access", "")
)


def paths(listed: Sequence[str], attachment: Attachment) -> list[str]:
    """The manifest lists the DMA's front end. Another bus takes its place."""
    if BUSES[attachment.bus].dma:
        return list(listed)
    name = attachment.bus.replace("-", "_")
    own = f"rtl/bus/{name}/kyanite_{name}.sv", f"rtl/bus/{name}/kyanite_top.sv"
    return [*(path for path in listed if not path.startswith(_DMA + QUEUE)), *_WINDOW, *own]


def _replace(text: str, pattern: str, replacement: str) -> str:
    changed, count = re.subn(pattern, replacement, text)
    if count != 1:
        raise ValueError(f"the top has {count} places that match {pattern}")
    return changed


def _with_dma_defaults(top: str, attachment: Attachment) -> str:
    defaults = {
        "AddressBits": f"{attachment.address_bits}",
        "AxProt": f"3'b{attachment.axprot:03b}",
        "AxCache": f"4'b{attachment.axcache:04b}",
    }
    for name, value in defaults.items():
        top = _replace(top, rf"\b{name} = [^,]+", f"{name} = {value}")
    return top


def _with_idle_output(top: str) -> str:
    top = _replace(top, r"(IdleOutput *)\(1'b0\)", r"\1(1'b1)")
    top = _replace(top, r", unused_idle;", ";")
    top = _replace(top, r" *\(unused_idle\)", "")
    return _replace(top, r"(  output logic +)alert_o,\n", r"\g<0>\1idle_o,\n")


def _with_fixed_program_ram(top: str, program_ram: bool) -> str:
    """Whether that RAM has ports was decided with the parameter's default."""
    check = (
        f"  if (LoadablePrograms != 1'b{program_ram:d}) begin : gen_bad_loadable_programs\n"
        '    $error("With external RAMs, only the export can choose LoadablePrograms");\n'
        "  end\n\n"
    )
    return _replace(top, r"(?m)^endmodule", rf"{check}\g<0>")


def configure(
    sources: Mapping[str, str], attachment: Attachment, *, program_ram: bool
) -> dict[str, str]:
    """The sources with the choices made in the top, which is the last of them."""
    *_, (path, top) = sources.items()
    top = _replace(top, r"(?<=LoadablePrograms = 1'b)1", f"{program_ram:d}")
    top = _replace(top, r"(?<=RootOnly = 1'b)0", f"{attachment.root_only:d}")
    if BUSES[attachment.bus].dma:
        top = _with_dma_defaults(top, attachment)
    if attachment.idle_output:
        top = _with_idle_output(top)
    if attachment.external_rams:
        return external_rams.lift({**sources, path: _with_fixed_program_ram(top, program_ram)})
    return {**sources, path: top}
