"""An export's folder tb: the parts of sim/bench that its top needs, their wiring, and its cases."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from kyanite._build import models
from kyanite._build.export import ports
from kyanite._build.export.cases.commands import memory_base
from kyanite._build.export.design import Design
from kyanite._build.export.ports import Port
from kyanite._build.paths import SOURCE_ROOT

_SOURCES = SOURCE_ROOT / "sim" / "bench"
_RAM_PORT = re.compile(r"(ram_\w+_)(?:we_o|waddr_o|wdata_o|re_o|raddr_o|rdata_i)")
_RAM_SHAPE = {"Width": "wdata_o", "AddressBits": "waddr_o", "Parts": "we_o"}

_TOP = """\
// The bench of this export: kyanite_top, with a model at each of its ports.
`timescale 1ns / 1ps
module kyanite_bench #(
  parameter Script = "build/script.txt",
  parameter Finish = 1  // zero lets a simulation of several benches go on after this one has passed
) (
  output wire passed
);

  // The shortest reset that the manual allows.
  reg clk_i = 0, rst_ni = 0, reset_ends = 0;
  always #5 clk_i <= !clk_i;
  always @(posedge clk_i) {{rst_ni, reset_ends}} <= {{reset_ends, 1'b1}};
  always @(posedge passed) if (Finish) $finish;

  wire bus_request, memory_request, side_request, writing, bus_done, bus_error;
  wire [15:0] address;
  wire [31:0] write_data, bus_data, memory_data, side_data;
{wires}
{instances}
  task unknown(input [8*40-1:0] port);
    begin
      $display("FAIL: %0s has unknown bits", port);
      $finish;
    end
  endtask

  always @(posedge clk_i) begin
    if (rst_ni) begin
{checks}    end
  end

endmodule
"""


def files(design: Design) -> dict[str, str]:
    """By path, and still without the prefix."""
    width = {port.name: port.width for port in design.ports}
    bus = design.bus.port_prefix.removeprefix("s_")
    attachment, bits = design.options.attachment, design.options.attachment.address_bits

    parts: dict[str, dict[str, object]] = {"script": {"Script": "Script"}, bus: {}}
    if "s_axil_awaddr" in width:
        parts[bus] = {"AddressBits": width["s_axil_awaddr"]}
    if "m_axi_wstrb" in width:
        parts["memory"] = {
            "AddressBits": bits,
            "Bytes": width["m_axi_wstrb"],
            "Base": f"{bits}'h{memory_base(attachment):X}",
            "Prot": attachment.axprot,
            "Cache": attachment.axcache,
        }
    if "sideload_in_data_i" in width:
        parts["side"] = {"Shares": width["sideload_in_data_i"] // 512}

    instances = [_instance(models.TOP, "core", {}, _alike(design.ports))]
    for part, parameters in parts.items():
        instances.append(_instance(f"kyanite_bench_{part}", part, parameters, _alike(_ports(part))))
    instances += [
        f"  assign {part}_data = 0;\n" for part in ("memory", "side") if part not in parts
    ]

    rams = dict.fromkeys(match[1] for name in width if (match := _RAM_PORT.fullmatch(name)))
    for ram in rams:
        shape = {parameter: width[ram + port] for parameter, port in _RAM_SHAPE.items()}
        wires = {p.name: p.name if p.name in width else ram + p.name for p in _ports("ram")}
        instances.append(_instance("kyanite_bench_ram", ram.rstrip("_"), shape, wires))

    used = [*parts, "ram"] if rams else parts
    return {
        "tb/Makefile": (_SOURCES / "Makefile").read_text(encoding="utf-8"),
        "tb/kyanite_bench.v": _top(design.ports, instances),
        **{f"tb/kyanite_bench_{part}.v": _source(part) for part in used},
        **{f"tb/cases/{case.name}.txt": case.text for case in design.cases},
    }


def _top(listed: list[Port], instances: list[str]) -> str:
    wires = [port for port in listed if port.name not in ("clk_i", "rst_ni")]
    # A RAM's addresses and data count only while it is enabled, so its model checks those.
    defined = [port.name for port in listed if port.output and not _RAM_PORT.fullmatch(port.name)]
    return _TOP.format(
        wires="".join(f"  wire [{port.width - 1}:0] {port.name};\n" for port in wires),
        instances="\n".join(instances),
        checks="".join(f'      if (^{name} === 1\'bx) unknown("{name}");\n' for name in defined),
    ).replace("wire [0:0]", "wire")


def _source(part: str) -> str:
    return (_SOURCES / f"kyanite_bench_{part}.v").read_text(encoding="utf-8")


def _ports(part: str) -> list[Port]:
    return ports.read([_source(part)], f"kyanite_bench_{part}")


def _alike(listed: Iterable[Port]) -> dict[str, str]:
    """Each port on the wire of its name, which Verilog-2005 has no short form for."""
    return {port.name: port.name for port in listed}


def _instance(
    module: str, name: str, parameters: Mapping[str, object], wires: Mapping[str, str]
) -> str:
    values = ", ".join(f".{key}({value})" for key, value in parameters.items())
    connections = ",\n".join(f"    .{port}({wire})" for port, wire in wires.items())
    return f"  {module} {f'#({values}) ' if values else ''}u_{name} (\n{connections}\n  );\n"
