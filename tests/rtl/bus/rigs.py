"""Tops with both ASIC options, wired as an integrator would: a clock gate, and the RAMs beside."""

import re
from dataclasses import replace

from support import cocotb_models

from kyanite._build import external_rams, manifest
from kyanite._build.export import ports
from kyanite._spec.front_ends import BUSES, Attachment
from kyanite._spec.profiles import PROFILES

TOP = "rig"
WINDOW_BUSES = [name for name, bus in BUSES.items() if not bus.dma]

_VISIBLE = f'`verilator_config\npublic_flat_rw -module "{TOP}" -var "*"\n'
_RIG = """
module rig (
  input logic clock_off_i,  // the clock's source is switched off, whatever idle_o says
  output int unsigned edges_o,
  {ports}
);
  {wires}
  logic enabled, gated;

  always_latch if (!clk_i) enabled = !idle_o && !clock_off_i;
  assign gated = clk_i && enabled;
  always_ff @(posedge gated) edges_o <= edges_o + 1;

  kyanite_top u_top (.clk_i(gated), .*);
  kyanite_rams u_rams (.clk_i(gated), .*);
endmodule
"""
_ADAPTERS = """
  kyanite_window_pkg::access_t accesses[{count}];
  logic takes[{count}], asks[{count}];

  assign {{access, reply_taken, addressed}} = {{accesses[bus_i], takes[bus_i], asks[bus_i]}};
"""
_ADAPTER = """
  kyanite_{name} u_{name} (
    .access_o(accesses[{n}]), .reply_i(bus_i == {n} ? reply : '0), .reply_taken_o(takes[{n}]),
    .addressed_o(asks[{n}]), .*
  );
"""


def sources(profile, attachment):
    attachment = replace(attachment, idle_output=True, external_rams=True)
    return manifest.sources(PROFILES[profile], attachment=attachment)


def sources_with_every_bus(profile):
    """One window behind all four adapters, since a core is dear to build. `bus_i` chooses."""
    rtl, bus_ports, adapters = {}, [], _ADAPTERS.format(count=len(WINDOW_BUSES))
    for n, bus in enumerate(WINDOW_BUSES):
        *below, (path, top) = sources(profile, Attachment(bus)).items()
        rtl |= below
        bus_ports += re.findall(r"(?m)^ +(?:in|out)put .* s_\w+,\n", top)
        adapters += _ADAPTER.format(name=bus.replace("-", "_"), n=n)
    top = re.sub(r"(?m)(^ +(in|out)put .* s_\w+,\n)+", "".join(bus_ports), top)
    top = top.replace("  input ", "  input logic [1:0] bus_i,\n  input ", 1)
    return rtl | {path: re.sub(r"(?s)  kyanite_\w+ u_port .*?\);", adapters, top)}


def build(name, rtl):
    """The folder of the simulator. The rig has the top's ports, but for those of the RAMs."""
    assert external_rams.MODELS in rtl
    outer, wires = [], []
    for port in ports.read(rtl.values(), "kyanite_top"):
        declared = f"logic {f'[{port.width - 1}:0]' if port.width > 1 else ''} {port.name}"
        if port.name.startswith("ram_"):
            wires.append(f"{declared};")
        else:
            outer.append(f"{'output' if port.output else 'input'} {declared}")
    rig = _RIG.format(ports=",\n  ".join(outer), wires="\n  ".join(wires))
    return cocotb_models.build(name, TOP, {"rig.vlt": _VISIBLE, **rtl, "rig.sv": rig})
