"""A gadget's Xilinx netlist, as lookup tables and plain flip-flops."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from kyanite._build import models
from kyanite._lab.probing.description import Gadget
from kyanite._lab.synth.runner import Design, read_json, yosys
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InputError, ToolchainError

# Bit i of a table is the output where the inputs, the first one lowest, spell i.
_NOT, _XOR, _OR, _MUX = 0b01, 0b0110, 0b1110, 0b11001010

_NO_REGISTER = """\
(* techmap_celltype = "$dff $dffe" *)
module no_register #(parameter WIDTH = 1, CLK_POLARITY = 1, EN_POLARITY = 1) (
  input CLK, input EN, input [WIDTH-1:0] D, output [WIDTH-1:0] Q
);
  assign Q = D;
endmodule
"""


class Gate(NamedTuple):
    table: int
    inputs: tuple[int, ...]


class Register(NamedTuple):
    """`next` is the net with its next value, and `pins` are the nets that this is made from."""

    next: int
    pins: tuple[int, ...]


@dataclass
class Netlist:
    """Nets 0 and 1 are the constants. `gates` and `registers` are keyed by the net they drive."""

    inputs: dict[str, list[int]]
    outputs: dict[str, list[int]]
    gates: dict[int, Gate] = field(default_factory=dict)
    registers: dict[int, Register] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)

    @cached_property
    def order(self) -> list[int]:
        """The gates, each after those that drive it."""
        graph = {net: gate.inputs for net, gate in self.gates.items()}
        try:
            return [net for net in TopologicalSorter(graph).static_order() if net in graph]
        except CycleError:
            raise InputError("the netlist has a loop with no register", "malformed") from None

    def name(self, net: int) -> str:
        return self.names.get(net, f"net {net}")


def synthesize(gadgets: Sequence[Gadget]) -> list[Netlist]:
    """Each gadget through the flow of the area figures, flattened and optimised on its own.

    Memories become flip-flops. The gadgets share a run of Yosys, which takes longer to start than
    to map most of them.
    """
    texts = masked_texts() | {gadget.module: gadget.wrapper for gadget in gadgets if gadget.wrapper}
    sources: dict[str, str] = {}
    script = []
    # Gadgets that differ only in how they are driven have one netlist.
    builds = [(gadget.module, dict(gadget.parameters), gadget.without) for gadget in gadgets]
    names = [f"gadget{builds.index(build)}" for build in builds]
    modules = dict(zip(names, gadgets, strict=True))
    for name, gadget in modules.items():
        needed = files_of(gadget.module, texts)
        sources |= needed
        overrides = "".join(f" -G {key}={value}" for key, value in gadget.parameters.items())
        script += [
            f"read_slang {' '.join(needed)} --top {gadget.module}{overrides}",
            f"rename {gadget.module} {name}",
            f"setattr -mod -set keep_hierarchy 1 {name}",
            *(_removal(name, gadget.without) if gadget.without else []),
        ]
    instances = "".join(f"  (* keep *) {name} u_{name} ();\n" for name in modules)
    inputs = {"top.v": f"module top;\n{instances}endmodule\n", "no_register.v": _NO_REGISTER}
    script += [
        "read_verilog top.v",
        "synth_xilinx -family xc7 -flatten -noiopad -nolutram -top top",
        "json -o netlist.json gadget*",
    ]
    folder = yosys(Design("gadgets", sources), "Synthesizing", script, inputs)
    for name, gadget in modules.items():
        if gadget.without and not (folder / f"{name}.removed").read_bytes().strip():
            raise InputError(f"{gadget.module} has no register {gadget.without}", "argument")
    mapped = read_json(folder / "netlist.json")["modules"]
    return [_parse(mapped[name]) for name in names]


def masked_texts() -> dict[str, str]:
    """The modules and packages of the masked profiles, by name. The profile's own is `masked`'s."""
    rtl = models.profile_rtl(PROFILES["hardened"]) | models.profile_rtl(PROFILES["masked"])
    return {Path(path).stem: text for path, text in rtl.items()}


def _removal(module: str, register: str) -> list[str]:
    """Turns the registers of that name into wires. Their enables must be found first."""
    wires = f"{module}/w:{register} {module}/w:*.{register} %u"
    return [
        f"opt -nosdff {module}",
        f"select -set removed {wires} %ci1:+$dff,$dffe[Q] t:$dff* %i",
        f"tee -q -o {module}.removed select -list @removed",
        "techmap -map no_register.v @removed",
    ]


def files_of(top: str, texts: Mapping[str, str]) -> dict[str, str]:
    """The files that `top` names, however indirectly, so that no other edit costs a synthesis."""
    names = [top]
    for name in names:
        named = set(re.findall(r"\bkyanite_\w+", texts[name]))
        names += [other for other in texts if other in named and other not in names]
    return {f"{name}.sv": text for name, text in texts.items() if name in names}


def _parse(module: Mapping[str, Any]) -> Netlist:
    """A module of Yosys's JSON. A cell that is not modelled is an error."""
    inputs, outputs = (
        {name: _nets(p["bits"]) for name, p in module["ports"].items() if p["direction"] == way}
        for way in ("input", "output")
    )
    netlist = Netlist(inputs, outputs)
    # Of a net's names, the last one stays: a register's, or else the shortest.
    for name in sorted(module["netnames"], key=lambda name: ("_q" in name, -len(name))):
        if "$" not in name:
            for index, net in enumerate(_nets(module["netnames"][name]["bits"])):
                netlist.names[net] = f"{name}[{index}]"
    spare = itertools.count(-1, -1)
    for cell in module["cells"].values():
        pins = {name: _nets(bits) for name, bits in cell["connections"].items()}
        _add_cell(netlist, cell["type"], cell["parameters"], pins, spare)
    return netlist


def _nets(bits: Sequence[int | str]) -> list[int]:
    return [bit if isinstance(bit, int) else int(bit == "1") for bit in bits]


def _add_cell(
    netlist: Netlist,
    kind: str,
    parameters: Mapping[str, str],
    pins: Mapping[str, list[int]],
    spare: Iterator[int],
) -> None:
    pin = {name: nets[0] for name, nets in pins.items() if nets}

    def gate(table: int, *inputs: int, drives: int | None = None) -> int:
        net = next(spare) if drives is None else drives
        netlist.gates[net] = Gate(table, inputs)
        return net

    def register(q: int, d: int, force: int = 0, forced: int = 0) -> None:
        following = gate(_MUX, gate(_MUX, q, d, pin["CE"]), forced, force)
        # In standard cells an enable is a multiplexer, which has the old value at its other input.
        held = q if pin["CE"] != 1 else 0
        netlist.registers[q] = Register(following, (d, pin["CE"], force, held))

    address = [pin[f"A{i}"] for i in range(4)] if kind == "SRL16E" else pins.get("A", [])
    if kind in ("BUFG", "$scopeinfo"):
        return
    if any("1" in value for name, value in parameters.items() if name.endswith("_INVERTED")):
        raise ToolchainError(f"the probing check has no model of a {kind} with an inverted pin")
    if kind.startswith("LUT"):
        inputs = (pin[f"I{i}"] for i in range(int(kind[3:])))
        gate(int(parameters["INIT"], 2), *inputs, drives=pin["O"])
    elif kind == "INV":
        gate(_NOT, pin["I"], drives=pin["O"])
    elif kind in ("MUXF7", "MUXF8"):
        gate(_MUX, pin["I0"], pin["I1"], pin["S"], drives=pin["O"])
    elif kind == "CARRY4":
        carry = gate(_OR, pin["CI"], pin["CYINIT"])
        for i, propagate in enumerate(pins["S"]):
            gate(_XOR, propagate, carry, drives=pins["O"][i])
            carry = gate(_MUX, pins["DI"][i], carry, propagate, drives=pins["CO"][i])
    elif kind in ("FDRE", "FDSE"):
        register(pin["Q"], pin["D"], *((pin["R"], 0) if kind == "FDRE" else (pin["S"], 1)))
    elif kind in ("SRL16E", "SRLC32E") and set(address) <= {0, 1}:
        tap = sum(bit << i for i, bit in enumerate(address))
        stages = [pin["D"], *itertools.islice(spare, 32 if "Q31" in pin else tap + 1)]
        for d, q in itertools.pairwise(stages):
            register(q, d)
        for name, stage in ("Q", tap + 1), ("Q31", -1):
            if name in pin:
                gate(0b10, stages[stage], drives=pin[name])
    else:
        raise ToolchainError(f"the probing check has no model of the cell {kind}")
