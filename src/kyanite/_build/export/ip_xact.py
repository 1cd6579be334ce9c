"""Describes a core as an IEEE 1685-2014 component: registers, ports, buses, parameters, sources."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kyanite._build.models import TOP

_NAMESPACE = "http://www.accellera.org/XMLSchema/IPXACT/1685-2014"
_AMBA = {"vendor": "amba.com", "library": "AMBA4", "version": "r0p0_0"}
_PORT = re.compile(r"^ +(in|out)put +logic +(?:\[(\S+):0\] +)?(\w+)", re.MULTILINE)
_TOP_BIT = re.compile(r"(?:(\d+)\*)?(BusBytes|Shares)-1")


class _Port(NamedTuple):
    name: str
    direction: str
    top_bit: int | None


def component(
    identity: Mapping[str, str],
    register_map: Path,
    rtl: Mapping[str, str],
    parameters: Mapping[str, int],
) -> str:
    """`identity` has the vendor, library, name and version."""
    root = _registers(identity, register_map)
    ports = _ports(rtl)
    [memory_maps] = root.findall("{*}memoryMaps")

    # The schema fixes the order of a component's parts.
    root.remove(memory_maps)
    buses = _add(root, "busInterfaces")
    registers = _add(_bus(buses, "s_axil", ports), "slave")
    _add(registers, "memoryMapRef", memoryMapRef=memory_maps[0].findtext("{*}name", ""))
    _add(_bus(buses, "m_axi", ports), "master")
    root.append(memory_maps)
    _model(root, ports, parameters)
    sources = _add(root, "fileSets/fileSet")
    _add(sources, "name", "rtl")
    for path in rtl:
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


def _ports(rtl: Mapping[str, str]) -> list[_Port]:
    [top] = (text for path, text in rtl.items() if path.endswith(f"/{TOP}.sv"))

    def top_bit(bound: str) -> int | None:
        if bound == "AddressBits-1":
            return int(re.findall(r"AddressBits = (\d+)", top)[0]) - 1
        if scaled := _TOP_BIT.fullmatch(bound):
            profile = dict(re.findall(r"(\w+): (\d+)", rtl["rtl/pkg/kyanite_profile_pkg.sv"]))
            units = {"BusBytes": int(profile["bus_bytes"]), "Shares": int(profile["shares"])}
            return int(scaled[1] or 1) * units[scaled[2]] - 1
        return int(bound) if bound else None

    return [_Port(name, way, top_bit(bound)) for way, bound, name in _PORT.findall(top)]


def _bus(parent: Element, name: str, ports: list[_Port]) -> Element:
    """The ports `name`_*, under AMBA's definition of AXI4, which covers AXI4-Lite too."""
    bus = _add(parent, "busInterface")
    _add(bus, "name", name)
    _add(bus, "busType", name="AXI4", **_AMBA)
    abstraction = _add(bus, "abstractionTypes/abstractionType")
    _add(abstraction, "abstractionRef", name="AXI4_rtl", **_AMBA)
    signals = {
        port.name.removeprefix(f"{name}_").upper(): port.name
        for port in ports
        if port.name.startswith(f"{name}_")
    }
    maps = _add(abstraction, "portMaps")
    for logical, physical in {"ACLK": "clk_i", "ARESETn": "rst_ni", **signals}.items():
        entry = _add(maps, "portMap")
        _add(entry, "logicalPort/name", logical)
        _add(entry, "physicalPort/name", physical)
    return bus


def _model(root: Element, ports: list[_Port], parameters: Mapping[str, int]) -> None:
    model = _add(root, "model")
    view = _add(model, "views/view")
    _add(view, "name", "rtl")
    _add(view, "componentInstantiationRef", "rtl")

    module = _add(model, "instantiations/componentInstantiation")
    _add(module, "name", "rtl")
    _add(module, "language", "SystemVerilog")
    _add(module, "moduleName", TOP)
    if parameters:
        listed = _add(module, "moduleParameters")
        for name, value in parameters.items():
            entry = _add(listed, "moduleParameter", parameterId=name, resolve="user", type="bit")
            _add(entry, "name", name)
            _add(entry, "value", str(value))
    _add(module, "fileSetRef/localName", "rtl")

    listed = _add(model, "ports")
    for port in ports:
        entry = _add(listed, "port")
        _add(entry, "name", port.name)
        wire = _add(entry, "wire")
        _add(wire, "direction", port.direction)
        if port.top_bit is not None:
            vector = _add(wire, "vectors/vector")
            _add(vector, "left", str(port.top_bit))
            _add(vector, "right", "0")


def _add(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """Append nested elements, and return the innermost."""
    for tag in path.split("/"):
        parent = ElementTree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}")
    parent.text = text
    parent.attrib.update(attributes)
    return parent
