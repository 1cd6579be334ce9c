"""Reads a module's ports, with their widths worked out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple


class Port(NamedTuple):
    name: str
    output: bool
    width: int


def read(sources: Iterable[str], module: str) -> list[Port]:
    """In their order, with the module's parameters at their defaults."""
    # Imported here, as it would slow the start of every other command.
    import pyslang
    from pyslang import ast, syntax

    options = ast.CompilationOptions()
    options.topModules = {module}
    compilation = ast.Compilation(pyslang.Bag([options]))
    manager = pyslang.SourceManager()
    compilation.addSyntaxTree(syntax.SyntaxTree.fromText("".join(sources), manager))
    [instance] = compilation.getRoot().topInstances
    listed: Iterable[Any] = instance.body.portList
    return [
        Port(port.name, port.direction == ast.ArgumentDirection.Out, port.type.bitWidth)
        for port in listed
    ]
