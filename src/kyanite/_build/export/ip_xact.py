"""Describes a core as an IEEE 1685-2014 component: registers, ports, buses, parameters, sources."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kyanite._build.export import packaging
from kyanite._build.export.design import Design
from kyanite._build.export.ports import Port
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.front_ends import INPUT_BASE, OUTPUT_BASE
from kyanite._spec.profiles import PROFILES

_NAMESPACE = "http://www.accellera.org/XMLSchema/IPXACT/1685-2014"


class _Protocol(NamedTuple):
    """A bus's definition. A signal's logical name is its port's in capitals, unless listed."""

    definition: str  # vendor:library:name:version
    abstraction: str
    shared: Mapping[str, str]  # the ports of the clock and the reset
    logical: Mapping[str, str] = {}


# AMBA's definition of AXI4 covers AXI4-Lite too.
_AXI = _Protocol("amba.com:AMBA4:AXI4:r0p0_0", "AXI4_rtl", {"ACLK": "clk_i", "ARESETn": "rst_ni"})
#: By the prefix of the ports.
_PROTOCOLS = {
    "s_axil": _AXI,
    "m_axi": _AXI,
    "s_apb": _Protocol(
        "amba.com:AMBA4:APB4:r0p0_0",
        "APB4_rtl",
        {"PCLK": "clk_i", "PRESETn": "rst_ni"},
        {"psel": "PSELx"},
    ),
    "s_ahb": _Protocol(
        "amba.com:AMBA3:AHBLite:r2p0_0",
        "AHBLite_rtl",
        {"HCLK": "clk_i", "HRESETn": "rst_ni"},
        {"hsel": "HSELx"},
    ),
    # Wishbone's own reset is active high, so rst_ni is not part of it.
    "s_wb": _Protocol(
        "opencores.org:interface:wishbone:b4",
        "wishbone.absDef",
        {"clk": "clk_i"},
        {name: name for name in ("cyc", "stb", "we", "adr", "sel", "ack", "err")}
        | {"dat_w": "dat_ms", "dat_r": "dat_sm"},
    ),
}


def component(design: Design) -> str:
    """The text of the component's file."""
    [register_map] = (SOURCE_ROOT / path for path in design.copied if path.endswith(".rdl"))
    root = _registers(packaging.identity(design), register_map)
    [memory_maps] = root.findall("{*}memoryMaps")

    # The schema fixes the order of a component's parts.
    root.remove(memory_maps)
    buses = _add(root, "busInterfaces")
    registers = _add(_bus(buses, design.bus.port_prefix, design.ports), "slave")
    _add(registers, "memoryMapRef", memoryMapRef=memory_maps[0].findtext("{*}name", ""))
    if design.bus.dma:
        _add(_bus(buses, "m_axi", design.ports), "master")
    else:
        size = PROFILES[design.name].window_bytes
        _ram(memory_maps[0], "input", INPUT_BASE, size, "write-only")
        _ram(memory_maps[0], "output", OUTPUT_BASE, size, "read-only")
    root.append(memory_maps)
    _model(root, design)
    sources = _add(root, "fileSets/fileSet")
    _add(sources, "name", "rtl")
    for path in design.paths:
        file = _add(sources, "file")
        _add(file, "name", path)
        _add(file, "fileType", "systemVerilogSource")

    ElementTree.register_namespace("ipxact", _NAMESPACE)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def _registers(identity: Mapping[str, str], register_map: Path) -> Element:
    # Imported here, as they would slow the start of every other command.
    from peakrdl_ipxact import IPXACTExporter
    from systemrdl.compiler import RDLCompiler

    compiler = RDLCompiler()
    compiler.compile_file(str(register_map))
    exporter = IPXACTExporter(**{key: identity[key] for key in ("vendor", "library", "version")})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "component.xml"
        exporter.export(compiler.elaborate(), str(path), component_name=identity["name"])
        return ElementTree.parse(path).getroot()


def _ram(memory_map: Element, name: str, base: int, size: int, access: str) -> None:
    block = _add(memory_map, "addressBlock")
    place = {"baseAddress": f"'h{base:x}", "range": f"'h{size:x}", "width": "32"}
    for tag, text in {"name": name, **place, "usage": "memory", "access": access}.items():
        _add(block, tag, text)


def _bus(parent: Element, name: str, ports: list[Port]) -> Element:
    """The ports `name`_*."""
    protocol = _PROTOCOLS[name]
    keys = ("vendor", "library", "name", "version")
    definition = dict(zip(keys, protocol.definition.split(":"), strict=True))
    bus = _add(parent, "busInterface")
    _add(bus, "name", name)
    _add(bus, "busType", **definition)
    abstraction = _add(bus, "abstractionTypes/abstractionType")
    _add(abstraction, "abstractionRef", **definition | {"name": protocol.abstraction})
    signals = dict(protocol.shared)
    for port in ports:
        if (signal := port.name.removeprefix(f"{name}_")) != port.name:
            signals[protocol.logical.get(signal, signal.upper())] = port.name
    maps = _add(abstraction, "portMaps")
    for logical, physical in signals.items():
        entry = _add(maps, "portMap")
        _add(entry, "logicalPort/name", logical)
        _add(entry, "physicalPort/name", physical)
    return bus


def _model(root: Element, design: Design) -> None:
    model = _add(root, "model")
    view = _add(model, "views/view")
    _add(view, "name", "rtl")
    _add(view, "componentInstantiationRef", "rtl")

    module = _add(model, "instantiations/componentInstantiation")
    _add(module, "name", "rtl")
    _add(module, "language", "SystemVerilog")
    _add(module, "moduleName", design.top)
    if parameters := packaging.parameters(design):
        listed = _add(module, "moduleParameters")
        for name, value in parameters.items():
            entry = _add(listed, "moduleParameter", parameterId=name, resolve="user", type="bit")
            _add(entry, "name", name)
            _add(entry, "value", str(value))
    _add(module, "fileSetRef/localName", "rtl")

    listed = _add(model, "ports")
    for port in design.ports:
        entry = _add(listed, "port")
        _add(entry, "name", port.name)
        wire = _add(entry, "wire")
        _add(wire, "direction", "out" if port.output else "in")
        if port.width > 1:
            vector = _add(wire, "vectors/vector")
            _add(vector, "left", str(port.width - 1))
            _add(vector, "right", "0")


def _add(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """Append nested elements, and return the innermost."""
    for tag in path.split("/"):
        parent = ElementTree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}")
    parent.text = text
    parent.attrib.update(attributes)
    return parent
