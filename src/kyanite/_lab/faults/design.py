"""Finds what holds state in the RTL, and names the few signals that have a special part."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kyanite._build.models import TOP

#: The memory wrapper, its array, and the ports that tell which word is used.
RAM, RAM_ARRAY, RAM_PORTS = "kyanite_ram", "mem", ("we_i", "waddr_i", "re_i", "raddr_i")
#: The source of masks, and the signals that tell whether it should be giving any.
GENERATOR, GENERATOR_PORTS = "kyanite_mask_generator", ("random_o", "ready_o", "clear_i")
#: With this cleared, the next instruction replaces the present one, which never issues.
INSTRUCTION_VALID = "u_engine.u_core.u_sequencer.u_fetch.valid_o"

#: The bus ports' first and last stages, by module. Each only holds a value that has just come off
#: the wires or is about to go onto them, so a fault there does what tampering with the wires could.
PORT_STAGES = {
    "kyanite_regs": (
        *("axil_arvalid", "axil_araddr", "axil_awvalid", "axil_awaddr"),
        *("axil_wvalid", "axil_wdata", "axil_wstrb"),
        *("axil_resp_buffer_is_wr", "axil_resp_buffer_err", "axil_resp_buffer_rdata"),
        *("axil_resp_wptr", "axil_resp_rptr"),
    ),
    "kyanite_bursts": ("beat_o", "data_o", "ends_q", "fault_o"),
    "kyanite_dma_write": ("awvalid_o", "awaddr_o", "awlen_o", "wvalid_o", "wdata_o", "wstrb_o"),
}

#: What `--hit control` stands for: the registers that steer a command, decide its verdict or hold a
#: right. Of one that has a shadow, this names the first copy.
CONTROL = {
    "u_sequencer": (
        *("*_q", "counter_o", "end_o", "errors_o", "hint_limit_o", "hungry_o", "secret_flag_o"),
        *("u_fetch.valid_o", "u_fetch.wild_o"),
    ),
    "u_core.u_control": (
        *("access_denied", "pin_q", "u_grant.*"),
        *(f"u_lifecycle.{name}" for name in ("*_q", "clear_o", "done_o", "sweep_o", "valid_o")),
        *(f"*.u_slots.{name}" for name in ("states_q", "source_o", "target_o", "write_q")),
        *(f"*.u_keys.{name}" for name in ("*alert_o", "refused_q", "sideload_*_q", "*_valid_o")),
    ),
    "u_guard": (
        *("alarm_o", "announced_q", "awake_q", "differs_q", "tripped_q", "u_repeater.u_runs.*"),
        *("u_repeater.u_hold.*_q", "u_repeater.u_hold.valid_o", "u_repeater.u_release.place_q"),
    ),
    "u_masks": ("step_q", "ready_o"),
    "u_store": ("*reject_o", "compare*_q", "reveals*_o", "sharing_o"),
    "u_host": ("start_o",),
}
#: Registers that those patterns reach, though they only hold a word of microcode.
NOT_CONTROL = "u_rom.*"

# These mostly join others, so each instance in one of them is a unit.
_FRAMES = {TOP} | {
    f"kyanite_{name}"
    for name in (
        *("engine", "core", "control", "datapath", "arithmetic", "channel", "masked_units"),
        *("guard", "repeater"),
    )
}


class Variable(NamedTuple):
    """What some nonblocking assignment writes, in one instance."""

    path: str  # below the top
    module: str
    name: str
    unit: str
    is_output: bool


def read(sources: Iterable[str]) -> tuple[list[Variable], list[str]]:
    """The variables that hold state in what is synthesized, and the mask generators' paths."""
    # Imported here, as a model that is in the cache needs none of it.
    import pyslang
    from pyslang import ast, syntax

    options = ast.CompilationOptions()
    options.topModules = {TOP}
    compilation = ast.Compilation(pyslang.Bag([options]))
    text, manager = "".join(["`define SYNTHESIS\n", *sources]), pyslang.SourceManager()
    compilation.addSyntaxTree(syntax.SyntaxTree.fromText(text, manager))
    [top] = compilation.getRoot().topInstances
    variables, generators = set(), []
    for instance, unit in _instances(top, "top"):
        module = instance.definition.name
        generators += [_path(instance)] * (module == GENERATOR)
        for block in _members(instance.body, "ProceduralBlock"):
            for each in _assigned(block):
                is_output = instance.body.findPort(each.name) is not None
                variables.add(Variable(_path(each), module, each.name, unit, is_output))
    return sorted(variables), generators


def _path(symbol: Any) -> str:
    return str(symbol.hierarchicalPath).removeprefix(f"{TOP}.")


def _members(scope: Any, kind: str) -> Iterator[Any]:
    """Those in a module's body, and in its generate blocks."""
    for member in scope:
        if member.kind.name == kind:
            yield member
        elif member.kind.name == "GenerateBlockArray" or (
            member.kind.name == "GenerateBlock" and not member.isUninstantiated
        ):
            yield from _members(member, kind)


def _instances(instance: Any, unit: str, framed: bool = True) -> Iterator[tuple[Any, str]]:
    yield instance, unit
    framed &= instance.definition.name in _FRAMES
    for child in _members(instance.body, "Instance"):
        yield from _instances(child, _unit_name(_path(child)) if framed else unit, framed)


def _unit_name(path: str) -> str:
    """Such as `sampler[1]`, or `masked sponge`."""
    *above, name = path.split(".")
    indices = "".join(re.findall(r"\[\d+\]", path))
    return "masked " * ("u_masked" in above) + name.removeprefix("u_") + indices


def _assigned(block: Any) -> list[Any]:
    symbols: list[Any] = []

    def note(node: Any) -> None:
        if getattr(node, "isNonBlocking", False):
            symbols.extend(_roots(node.left))

    block.visit(note)
    return symbols


def _roots(target: Any) -> Iterator[Any]:
    if target.kind.name == "Concatenation":
        for operand in target.operands:
            yield from _roots(operand)
    elif target.kind.name in ("ElementSelect", "RangeSelect", "MemberAccess"):
        yield from _roots(target.value)
    else:
        yield target.symbol
