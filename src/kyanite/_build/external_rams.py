"""Moves every `kyanite_ram` of a design out of its top, for SRAM macros and MBIST.

Each instance becomes six ports, which pass through the modules above it. The logic is unchanged,
and a new RAM needs nothing here.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

MODELS = "rtl/generated/kyanite_rams.sv"

_RAM, _TOP = "kyanite_ram", "kyanite_top"
_PARAMETERS = ("Width", "Depth", "Parts")
# A RAM's port, and what the module that held the RAM calls it.
_PORTS = {
    "we_i": "we_o",
    "waddr_i": "waddr_o",
    "wdata_i": "wdata_o",
    "re_i": "re_o",
    "raddr_i": "raddr_o",
    "rdata_o": "rdata_i",
}


class _Turn(NamedTuple):
    """One turn of a generate loop."""

    label: str
    variable: str
    value: int
    only: bool  # the loop has no other


@dataclass(frozen=True)
class _Ram:
    instance: Any
    holders: tuple[Any, ...]  # the instances above it, from the top down
    turns: tuple[_Turn, ...]  # of the loops around it, in the last of those

    def name_in(self, holder: Any) -> str:
        """The module that held it may have several instances, so it does not know its own name.
        One that held several tells them apart by theirs.
        """
        own = [] if holder is self.holders[-1] else [self.holders[-1].name.removeprefix("u_")]
        others = {ram.instance.name for ram in _find(self.holders[-1].body, ()) if not ram.holders}
        own += [self.instance.name.removeprefix("u_")] * (len(others) > 1)
        return "_".join(["ram", *own, *(f"{turn.label}{turn.value}" for turn in self.turns)])

    def declarations(self, holder: Any, *, mirrored: bool = False) -> Iterator[str]:
        for inner, outer in _PORTS.items():
            width = self.instance.body.findPort(inner).type.bitWidth
            way = "output" if outer.endswith("_o") != mirrored else "input"
            bounds = f"[{width - 1}:0]" if width > 1 else ""
            yield f"{way:6} logic {bounds:7} {self.name_in(holder)}_{outer}"


def _find(scope: Any, holders: tuple[Any, ...], turns: tuple[_Turn, ...] = ()) -> Iterator[_Ram]:
    for member in scope:
        kind = member.kind.name
        if kind == "Instance" and member.definition.name == _RAM:
            yield _Ram(member, holders, turns)
        elif kind == "Instance":
            for ram in _find(member.body, (*holders, member)):
                if not all(turn.only for turn in turns):
                    raise ValueError(f"{member.hierarchicalPath} holds a RAM, and is in a loop")
                yield ram
        elif kind == "GenerateBlock" and not member.isUninstantiated:
            yield from _find(member, holders, turns)
        elif kind == "GenerateBlockArray":
            label, variable = member.name.removeprefix("gen_"), member.syntax.identifier.valueText
            for block in member.entries:
                turn = _Turn(label, variable, int(block.arrayIndex), len(member.entries) == 1)
                yield from _find(block, holders, (*turns, turn))


def _wiring(ram: _Ram) -> str:
    """What stands in the instance's place."""
    name, connections = ram.name_in(ram.holders[-1]), ram.instance.syntax.connections
    joined = {c.name.valueText: str(c.expr) for c in connections if getattr(c, "expr", None)}
    lines = [
        f"assign {name}_{outer} = {joined[inner]};"
        if outer.endswith("_o")
        else f"assign {joined[inner]} = {name}_{outer};"
        for inner, outer in _PORTS.items()
    ]
    lines += [f"logic unused_{name}_clock;", f"assign unused_{name}_clock = clk_i;"]
    if ram.turns:
        condition = " && ".join(f"{turn.variable} == {turn.value}" for turn in ram.turns)
        lines = [f"if ({condition}) begin : gen_{name}", *(f"  {line}" for line in lines), "end"]
    return "\n".join(lines)


class _Edits:
    """Text for places in the sources. What two RAMs ask of one place alike is put in once."""

    def __init__(self, manager: Any) -> None:
        self._manager = manager
        self._texts: dict[str, dict[tuple[int, int], dict[str, None]]] = defaultdict(dict)

    def replace(self, start: Any, end: Any, text: str) -> None:
        places = self._texts[self._manager.getRawFileName(start.buffer)]
        places.setdefault((start.offset, end.offset), {})[text] = None

    def append(self, node: Any, item: str) -> None:
        """Add an item to the list of ports or connections that ends with `node`."""
        self.replace(node.sourceRange.end, node.sourceRange.end, f",\n{item}")

    def applied(self, path: str, source: str) -> str:
        data = source.encode()
        for (start, end), texts in sorted(self._texts[path].items(), reverse=True):
            line = data[data.rfind(b"\n", 0, start) + 1 : start]
            indent = " " * (len(line) - len(line.lstrip()))
            text = ("" if start == end else "\n").join(texts).replace("\n", f"\n{indent}")
            data = data[:start] + text.encode() + data[end:]
        return data.decode()


def _thread(ram: _Ram, edits: _Edits) -> None:
    statement = ram.instance.syntax.parent.sourceRange
    edits.replace(statement.start, statement.end, _wiring(ram))
    for holder in ram.holders:
        for declaration in ram.declarations(holder):
            edits.append(holder.definition.syntax.header.ports.ports[-1], declaration)
    for parent, child in zip(ram.holders, ram.holders[1:], strict=False):
        for port in _PORTS.values():
            connection = f".{ram.name_in(child)}_{port}({ram.name_in(parent)}_{port})"
            edits.append(child.syntax.connections[-1], connection)


def _models(rams: list[_Ram], top: Any) -> str:
    ports = [line for ram in rams for line in ram.declarations(top, mirrored=True)]
    lines = [
        f"// The RAMs that belong on the ports of {_TOP}, whose names these ports share. It is a",
        "// model to simulate with, and a pattern for the module that holds your macros.",
        "module kyanite_rams (",
        ",\n".join(f"  {port}" for port in ["input  logic         clk_i", *ports]),
        ");",
    ]
    for ram in rams:
        name, body = ram.name_in(top), ram.instance.body
        sizes = ", ".join(f".{key}({int(body.find(key).value.value)})" for key in _PARAMETERS)
        joined = (f",\n    .{inner:7}({name}_{outer})" for inner, outer in _PORTS.items())
        lines += ["", f"  {_RAM} #({sizes}) u_{name} (", f"    .clk_i{''.join(joined)}", "  );"]
    return "\n".join([*lines, "", "endmodule", ""])


def _modules(top: Any) -> set[str]:
    found: set[str] = set()

    def note(node: Any) -> None:
        if node.kind.name == "Instance":
            found.add(node.definition.name)

    top.visit(note)
    return found


def lift(sources: Mapping[str, str]) -> dict[str, str]:
    """The sources with the RAMs outside, and `MODELS` before the top, which is the last of them."""
    # Imported here, as it would slow the start of every other command.
    import pyslang
    from pyslang import ast, syntax

    options = ast.CompilationOptions()
    options.topModules = {_TOP}
    compilation, manager = ast.Compilation(pyslang.Bag([options])), pyslang.SourceManager()
    for path, text in sources.items():
        compilation.addSyntaxTree(syntax.SyntaxTree.fromText(text, manager, path, path))
    [top] = compilation.getRoot().topInstances
    rams, edits = list(_find(top.body, (top,))), _Edits(manager)
    for ram in rams:
        _thread(ram, edits)
    holders = {holder.definition.name for ram in rams for holder in ram.holders}
    # A module that this build does not use gets no ports, and so could not join one that does.
    unused = {each.name for each in compilation.getDefinitions()} - _modules(top) - {_RAM}
    joins = re.compile(rf"^ +({'|'.join(sorted(holders))}) ", re.MULTILINE)
    kept = (p for p in sources if not (PurePath(p).stem in unused and joins.search(sources[p])))
    *below, last = ((path, edits.applied(path, sources[path])) for path in kept)
    return dict([*below, (MODELS, _models(rams, top)), last])
