"""Reads an elaborated design into gates, memories and the groups whose toggles are counted."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from kyanite._lab.leakage import cells as _cells
from kyanite._lab.leakage.cells import Cell, Net, parameter
from kyanite._lab.leakage.logic import FALSE, ONE, TRUE, Logic, Word
from kyanite.errors import ToolchainError

#: The most bits whose toggles are added up. Among 15 random ones, 5,000 traces still show one that
#: is not masked. sim/sliced/circuit.h has both widths too.
GROUP_BITS = 16
_CLOCKED_BITS = 64

# A ROM this small is a table in logic. It has no port, and its index may well be data.
_TABLE_BITS, _TABLE_ROWS = 2048, 64
# The wires that join the units: those of the top, the core and the masked units' parent.
_BUS = re.compile(r"(u_(engine|core|datapath|arithmetic|channel|masked)\.|gen_[^.]+\.)*[^.$]+")
_FLIP_FLOP_PREFIX = "$driver$"


@dataclass
class Clocked:
    """At each edge, `state` takes the values of `next`. Every `GROUP_BITS` of them are a group."""

    register: str
    groups: list[str]
    next: list[int]
    state: list[int]


@dataclass
class Port:
    address: list[int]
    data: list[int]
    enable: list[int] = field(default_factory=list)


@dataclass
class Memory:
    """Reads are combinational: the register behind a synchronous port is one like any other."""

    name: str
    width: int
    depth: int
    contents: list[bool]
    reads: list[Port] = field(default_factory=list)
    writes: list[Port] = field(default_factory=list)


class Netlist:
    """A flat module of `write_json`. The host sees the wires whose names end in `watched`."""

    def __init__(self, module: dict[str, Any], watched: Sequence[str]) -> None:
        self.logic = Logic()
        self.memories: dict[str, Memory] = {}
        self.clocked: list[Clocked] = []
        self._wires: dict[str, list[Net]] = {n: w["bits"] for n, w in module["netnames"].items()}
        self._literals: dict[Net, int] = {"0": FALSE, "1": TRUE, "x": FALSE, "z": FALSE}
        self._drivers: dict[Net, tuple[Cell, int]] = {}
        self._counted: set[int] = set()
        cells: dict[str, Cell] = module["cells"]
        ports = {name: port["direction"] == "input" for name, port in module["ports"].items()}

        for name, cell in cells.items():
            cell["name"] = name
            for port in ("Y", "RD_DATA"):
                nets = cell["connections"].get(port, ())
                self._drivers |= {net: (cell, bit) for bit, net in enumerate(nets)}
            if "Q" in cell["connections"] and cell["type"] != "$dff":
                raise ToolchainError(f"the leakage lab cannot simulate {name}, a {cell['type']}")
            if cell["type"] == "$mem_v2" and not _is_table(cell):
                self.memories[name] = _memory(cell)
        self.inputs = {name: self._sources(self._wires[name]) for name in ports if ports[name]}
        self._add_registers([cell for cell in cells.values() if cell["type"] == "$dff"])
        self.outputs = {name: self._nodes(self._wires[name]) for name in ports if not ports[name]}
        self.watched = {name: self._nodes(self._wire_ending(name)) for name in watched}
        for name in ports:
            self._observe(name, self._wires[name])
        for name, memory in self.memories.items():
            self._add_ports(cells[name], memory)
        for name in sorted(filter(_BUS.fullmatch, self._wires)):
            self._observe(name, self._wires[name])

    def _wire_ending(self, ending: str) -> list[Net]:
        found = [nets for name, nets in self._wires.items() if f".{name}".endswith(f".{ending}")]
        if len(found) != 1:
            raise ToolchainError(f"the leakage lab needs one wire {ending}, and finds {len(found)}")
        return found[0]

    def _sources(self, nets: Sequence[Net]) -> list[int]:
        self._literals |= {net: self.logic.source() for net in nets}
        return [self._literals[net] >> 1 for net in nets]

    def _word(self, nets: Iterable[Net]) -> Word:
        return [self._literal(net) for net in nets]

    def _nodes(self, nets: Iterable[Net]) -> list[int]:
        return [self.logic.node(literal) for literal in self._word(nets)]

    def _literal(self, net: Net) -> int:
        if net not in self._literals:
            if net not in self._drivers:
                return FALSE
            self._lower(net, *self._drivers[net])
        return self._literals[net]

    def _lower(self, net: Net, cell: Cell, bit: int) -> None:
        kind, nets = cell["type"], cell["connections"]
        if kind in _cells.BITWISE:
            operands = [self._literal(_cells.operand_bit(cell, port, bit)) for port in "ABS"]
            self._literals[net] = _cells.lower_bit(self.logic, kind, *operands)
        elif kind == "$mem_v2":
            self._read(cell, bit // parameter(cell, "WIDTH"))
        else:
            inputs = {port: self._word(nets[port]) for port in "ABS" if port in nets}
            self._literals.update(
                zip(nets["Y"], _cells.lower(self.logic, cell, inputs), strict=True)
            )

    def _read(self, cell: Cell, port: int) -> None:
        row, data = self._row(cell, _port(cell, "RD_ADDR", port)), _port(cell, "RD_DATA", port)
        if memory := self.memories.get(cell["name"]):
            memory.reads.append(Port(list(map(self.logic.node, row)), self._sources(data)))
        else:
            table = _memory(cell)
            rows = [list(map(int, row)) for row in _chunks(table.contents, table.width)]
            self._literals.update(zip(data, self.logic.select(rows, row), strict=True))

    def _row(self, cell: Cell, address: list[Net]) -> Word:
        offset = parameter(cell, "OFFSET")
        first = [offset >> bit & 1 for bit in range(len(address))]
        return self.logic.subtract(self._word(address), first)[:-1]

    def _add_registers(self, flip_flops: list[Cell]) -> None:
        registers: dict[str, dict[Net, Net]] = defaultdict(dict)
        for cell in flip_flops:
            nets = cell["connections"]
            self._counted.update(self._sources(nets["Q"]))
            registers[self._variable(cell["name"])].update(zip(nets["Q"], nets["D"], strict=True))
        for name, inputs in sorted(registers.items()):
            places = {net: place for place, net in enumerate(self._wires.get(name, list(inputs)))}
            ordered = sorted(inputs, key=lambda net: places.get(net, 0))
            for nets in _chunks(ordered, _CLOCKED_BITS):
                labels = group_labels(name, [places.get(net, 0) for net in nets], len(ordered))
                following = self._nodes(inputs[net] for net in nets)
                self.clocked.append(Clocked(name, labels, following, self._nodes(nets)))

    def _variable(self, cell_name: str) -> str:
        """The declared variable of which this flip-flop is a field or an element."""
        name = whole = cell_name.removeprefix(_FLIP_FLOP_PREFIX)
        while name not in self._wires:
            cut = max(name.rfind("."), name.rfind("["))
            if cut < 0:
                return whole
            name = name[:cut]
        return name

    def _add_ports(self, cell: Cell, memory: Memory) -> None:
        for port in range(parameter(cell, "WR_PORTS")):
            nets = {pin: _port(cell, f"WR_{pin}", port) for pin in ("ADDR", "DATA", "EN")}
            row = list(map(self.logic.node, self._row(cell, nets["ADDR"])))
            memory.writes.append(Port(row, self._nodes(nets["DATA"]), self._nodes(nets["EN"])))
            self._observe(f"{memory.name} (write address {port})", nets["ADDR"] + nets["EN"])
            self._observe(f"{memory.name} (write data {port})", nets["DATA"])
        for port in range(parameter(cell, "RD_PORTS")):
            self._observe(f"{memory.name} (read address {port})", _port(cell, "RD_ADDR", port))
            # The SRAM wrapper shows a word only in its register, and only when it is asked to.
            if "no_rw_check" not in cell["attributes"]:
                self._observe(f"{memory.name} (read data {port})", _port(cell, "RD_DATA", port))

    def _observe(self, name: str, nets: Sequence[Net]) -> None:
        """Count the toggles of those wires that no group has yet."""
        nodes = {}
        for place, literal in enumerate(self._word(nets)):
            if literal >> 1 > ONE and literal >> 1 not in self._counted:
                self._counted.add(literal >> 1)
                nodes[place] = literal >> 1
        for places in _chunks(list(nodes), _CLOCKED_BITS):
            before = [self.logic.source() >> 1 for _ in places]
            labels = group_labels(name, places, len(nodes))
            self.clocked.append(Clocked(name, labels, [nodes[place] for place in places], before))


def group_labels(name: str, places: list[int], width: int) -> list[str]:
    """The names of the groups that those bits of a signal form."""
    if width <= GROUP_BITS:
        return [name]
    return [f"{name}[{bits[-1]}:{bits[0]}]" for bits in _chunks(places, GROUP_BITS)]


def _chunks(items: list[Any], size: int) -> Iterator[list[Any]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def _port(cell: Cell, pin: str, port: int) -> list[Net]:
    width = parameter(cell, "ABITS" if pin.endswith("ADDR") else "WIDTH")
    nets: list[Net] = cell["connections"][pin][port * width : (port + 1) * width]
    return nets


def _is_table(cell: Cell) -> bool:
    small = parameter(cell, "SIZE") * parameter(cell, "WIDTH") <= _TABLE_BITS
    return not parameter(cell, "WR_PORTS") and (small or parameter(cell, "SIZE") <= _TABLE_ROWS)


def _memory(cell: Cell) -> Memory:
    name, initial = cell["name"], cell["parameters"]["INIT"]
    if parameter(cell, "RD_CLK_ENABLE"):
        raise ToolchainError(f"the leakage lab cannot simulate the memory {name}")
    used = "1" in initial or not parameter(cell, "WR_PORTS")
    contents = [digit == "1" for digit in reversed(initial)] if used else []
    return Memory(name, parameter(cell, "WIDTH"), parameter(cell, "SIZE"), contents)
