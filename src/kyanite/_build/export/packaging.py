"""What other tool flows need of an export: its sources in both languages, and a FuseSoC core."""

from __future__ import annotations

import re
from importlib.metadata import version

from kyanite._build import models
from kyanite._build.export import verilog
from kyanite._build.export.design import Design

# The sources have no delays, and so no timescale, which would be a fault beside files with none.
# The macro is only read, so every export in a design may share it, whatever its prefix.
_ANY_TIMESCALE = """\
// verilator lint_off TIMESCALEMOD
`ifdef KYANITE_TIMESCALE
`timescale 1ns / 1ps
`endif
"""

# The licence is a comment, as FuseSoC before 2.4.4 ignores a core that has a `license` key.
_CORE = """\
CAPI=2:
name: {vendor}:{library}:{name}:{version}
description: Kyanite, profile {name}
# SPDX-License-Identifier: Apache-2.0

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

# Only the lint target takes them: FuseSoC would hand a default target's parameter to the top of the
# design that depends on this core.
_CORE_PARAMETERS = """\
    parameters: [{names}]

parameters:
"""
_CORE_PARAMETER = """\
  {name}:
    description: {description}
    datatype: int
    paramtype: vlogparam
"""

_PARAMETERS = {
    "LoadablePrograms": "Zero leaves the program RAM out",
    "RootOnly": "One makes the sideload input give only the root key",
}


def sources(design: Design) -> dict[str, str]:
    """The SystemVerilog, and the Verilog-2005 file if it is wanted, still without the prefix."""
    files = dict(design.rtl)
    if design.options.verilog:
        title = f"// Kyanite, profile {design.name}. SPDX-License-Identifier: Apache-2.0\n"
        files[f"{models.TOP}.v"] = title + verilog.convert(design.rtl)
    return {path: _ANY_TIMESCALE + text for path, text in files.items()}


def identity(design: Design) -> dict[str, str]:
    """The name of the FuseSoC core and of the IP-XACT component."""
    vendor = design.options.prefix
    return {"vendor": vendor, "library": "ip", "name": design.name, "version": version("kyanite")}


def parameters(design: Design) -> dict[str, int]:
    """Those of the top that a tool may set, with their defaults."""
    # The top is the last source. Modules below it have the same parameters.
    bits = re.findall(r"parameter bit (\w+) = 1'b([01])", list(design.rtl.values())[-1])
    return {name: int(default) for name, default in bits if name in _PARAMETERS}


def fusesoc_core(design: Design) -> str:
    """The core file."""
    files = "".join(f"      - {path}\n" for path in design.paths)
    core = _CORE.format(**identity(design), files=files, top=design.top)
    if names := list(parameters(design)):
        core += _CORE_PARAMETERS.format(names=", ".join(names))
    return core + "".join(
        _CORE_PARAMETER.format(name=name, description=_PARAMETERS[name]) for name in names
    )
