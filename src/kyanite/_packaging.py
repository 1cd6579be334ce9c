"""What other tool flows need of an export: a FuseSoC core, IP-XACT and plain Verilog."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from kyanite import _model, _toolchain

_VENDOR, _LIBRARY = "kyanite", "ip"

_CORE = """\
CAPI=2:
name: {vendor}:{library}:{name}:{version}
description: Kyanite, profile {name}
license: Apache-2.0

filesets:
  rtl:
    file_type: systemVerilogSource
    files:
{files}
targets:
  default:
    filesets: [rtl]
    toplevel: {top}
  lint:
    filesets: [rtl]
    toplevel: {top}
    flow: lint
    flow_options:
      tool: verilator
      verilator_options: [-Wall]
"""

# Memories stay whole, with their read registers, so that the next tool can infer block RAM.
_FLATTEN = (
    "read_slang -f files.f --top {top}; proc; opt -purge; wreduce; memory -nomap; "
    "opt_clean -purge; bwmuxmap; write_verilog -noattr flat.v"
)


def fusesoc_core(name: str, rtl: Mapping[str, str]) -> str:
    """A core file for the folder that holds `rtl`."""
    return _CORE.format(
        vendor=_VENDOR,
        library=_LIBRARY,
        name=name,
        version=version("kyanite"),
        files="".join(f"      - {path}\n" for path in rtl),
        top=_model.TOP,
    )


def ip_xact(name: str, register_map: Path) -> str:
    """An IEEE 1685-2014 component that holds the registers of a SystemRDL file."""
    # Imported here, as they would slow the start of every other command.
    from peakrdl_ipxact import IPXACTExporter
    from systemrdl.compiler import RDLCompiler

    compiler = RDLCompiler()
    compiler.compile_file(str(register_map))
    exporter = IPXACTExporter(vendor=_VENDOR, library=_LIBRARY, version=version("kyanite"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "component.xml"
        exporter.export(compiler.elaborate(), str(path), component_name=name)
        return path.read_text(encoding="utf-8")


def flat_verilog(name: str, rtl: Mapping[str, str]) -> str:
    """The whole design as one Verilog-2005 module."""
    yosys = _toolchain.find(_toolchain.YOSYS)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        _model.write_sources(rtl, work)
        _toolchain.run(yosys, "-q", "-p", _FLATTEN.format(top=_model.TOP), cwd=work)
        text = (work / "flat.v").read_text(encoding="utf-8")
    return f"// Kyanite, profile {name}, flattened. SPDX-License-Identifier: Apache-2.0\n{text}"
