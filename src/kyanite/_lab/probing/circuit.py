"""A netlist unrolled over time: every wire in every cycle as a function of the inputs so far."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.probing.description import Gadget, Port
from kyanite._lab.probing.netlist import Gate, Netlist
from kyanite.errors import InputError

#: One wire's value in many runs, eight to a byte.
Bits = NDArray[np.uint8]
Numbers = NDArray[np.int64]


class Variable(NamedTuple):
    """One value of a secret or random port, for as long as it stays there."""

    port: Port
    position: int
    epoch: int


class Leaf(NamedTuple):
    """An input wire. A random value has only share 0."""

    variable: Variable
    share: int
    bit: int


class Circuit:
    """Nodes are numbered so that a gate comes after its inputs. 0 and 1 are the constants.

    Public inputs are folded in, and equal functions of the same nodes are one node. Registers start
    at zero, as after a wipe.
    """

    def __init__(self, gadget: Gadget, netlist: Netlist) -> None:
        described = {port.name for port in (*gadget.secret, *gadget.random)} | {*gadget.public}
        if odd := described ^ (netlist.inputs.keys() - {"clk_i"}):
            names = ", ".join(sorted(odd))
            raise InputError(f"{gadget.module} and its description differ in {names}", "malformed")
        self.gates: dict[int, Gate] = {}
        self.leaves: dict[int, Leaf] = {}
        self._nodes: dict[Gate | Leaf, int] = {}
        #: The node of each net, by cycle.
        self.frames: list[dict[int, int]] = []

        state = dict.fromkeys(netlist.registers, 0)
        for cycle in range(max(gadget.cycles) + 1):
            frame = {0: 0, 1: 1} | state | self._inputs(gadget, netlist, cycle)
            for net in netlist.order:
                table, inputs = netlist.gates[net]
                frame[net] = self._gate(table, [frame[each] for each in inputs])
            state = {net: frame[register.next] for net, register in netlist.registers.items()}
            self.frames.append(frame)

    def _inputs(self, gadget: Gadget, netlist: Netlist, cycle: int) -> dict[int, int]:
        frame: dict[int, int] = {}
        for name, values in gadget.public.items():
            value = values[min(cycle, len(values) - 1)]
            frame |= {net: value >> bit & 1 for bit, net in enumerate(netlist.inputs[name])}
        for shares, ports in (2, gadget.secret), (1, gadget.random):
            for port in ports:
                nets, epoch = netlist.inputs[port.name], port.epoch(cycle)
                width, first = len(nets) // shares, 0
                if port.turn:
                    turns, word = divmod(epoch, port.turn)
                    width, first, epoch = len(nets), turns % 2, turns // 2 * port.turn + word
                for index, net in enumerate(nets):
                    share, rest = divmod(index, width)
                    position, bit = divmod(rest, port.value_bits)
                    leaf = Leaf(Variable(port, position, epoch), first + share, bit)
                    frame[net] = self._node(leaf)
                    self.leaves[frame[net]] = leaf
        return frame

    def _node(self, definition: Gate | Leaf) -> int:
        return self._nodes.setdefault(definition, len(self._nodes) + 2)

    def _gate(self, table: int, inputs: list[int]) -> int:
        distinct = [0, 1, *sorted(set(inputs) - {0, 1})]
        table, kept = _fold(table, tuple(map(distinct.index, inputs)))
        if not kept:
            return table
        if table == 0b10 and len(kept) == 1:
            return distinct[kept[0]]
        gate = Gate(table, tuple(distinct[index] for index in kept))
        node = self._node(gate)
        self.gates[node] = gate
        return node

    def cone(self, roots: Iterable[int], cuts: Collection[int] = ()) -> set[int]:
        """The nodes that `roots` depend on, looking no further back than `cuts`."""
        found, pending = set(), list(roots)
        while pending:
            node = pending.pop()
            if node not in found:
                found.add(node)
                if node in self.gates and node not in cuts:
                    pending += self.gates[node].inputs
        return found

    def evaluate(self, roots: Iterable[int], known: dict[int, Bits]) -> list[Bits]:
        """The values of `roots`. `known` has their leaves or cuts, and gains all in between."""
        roots = list(roots)
        zero = np.zeros_like(next(iter(known.values())))
        known |= {0: zero, 1: ~zero}
        for node in sorted(each for each in self.cone(roots, known) if each not in known):
            table, inputs = self.gates[node]
            known[node] = _look_up(table, [known[each] for each in inputs], zero)
        return [known[root] for root in roots]

    def leaf_bits(
        self, nodes: Iterable[int], shares: Mapping[tuple[Variable, int], Numbers]
    ) -> dict[int, Bits]:
        """The values of those `nodes` that are leaves, from the value of each share."""
        leaves = ((node, self.leaves[node]) for node in nodes if node in self.leaves)
        return {
            node: np.packbits(shares[leaf.variable, leaf.share] >> leaf.bit & 1 == 1)
            for node, leaf in leaves
        }


def label(wires: Iterable[Bits], runs: int) -> Numbers:
    """A number for each run, equal in two runs exactly if all the wires are."""
    labels, width, wires = np.zeros(runs, np.int64), 0, list(wires)
    for start in range(0, len(wires), 8):
        if width > 55:
            labels, width = np.unique(labels, return_inverse=True)[1], runs.bit_length()
        byte, eight = np.zeros(runs, np.uint8), wires[start : start + 8]
        for wire in eight:
            byte += byte + np.unpackbits(wire, count=runs)
        labels, width = labels << len(eight) | byte, width + len(eight)
    return labels


@cache
def is_linear(table: int, inputs: int, position: int) -> bool:
    """Whether flipping that input always flips the output."""
    return all((table >> row ^ table >> (row ^ 1 << position)) & 1 for row in range(1 << inputs))


@cache
def _fold(table: int, sources: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """The table over the sources that matter, and those. Sources 0 and 1 are the constants."""

    def tabulate(varied: list[int]) -> list[int]:
        outputs = []
        for row in range(1 << len(varied)):
            value = {1: 1} | {source: row >> i & 1 for i, source in enumerate(varied)}
            outputs.append(table >> sum(value.get(s, 0) << i for i, s in enumerate(sources)) & 1)
        return outputs

    varied = sorted(set(sources) - {0, 1})
    outputs = tabulate(varied)
    kept = [
        source
        for i, source in enumerate(varied)
        if any(output != outputs[row ^ 1 << i] for row, output in enumerate(outputs))
    ]
    return sum(output << row for row, output in enumerate(tabulate(kept))), tuple(kept)


def _look_up(table: int, inputs: list[Bits], zero: Bits) -> Bits:
    """Expands on the last input: f = f0 ^ (x & (f0 ^ f1))."""
    if table == 0 or not inputs:
        return ~zero if table else zero
    *rest, last = inputs
    half = 1 << len(rest)
    ones = (1 << half) - 1
    low, change = table & ones, (table ^ table >> half) & ones
    if not change:
        return _look_up(low, rest, zero)
    term = last if change == ones else last & _look_up(change, rest, zero)
    return term ^ _look_up(low, rest, zero) if low else term
