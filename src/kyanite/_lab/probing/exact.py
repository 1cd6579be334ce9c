"""Decides exactly whether an observation depends on a secret, by simplifying and enumerating."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kyanite._lab.probing.circuit import Circuit, Numbers, Variable, is_linear, label


class Part(NamedTuple):
    """Nodes that are seen together, as a function of the inputs and of `cuts`, which are random."""

    roots: frozenset[int]
    cuts: frozenset[int]


def find_cuts(circuit: Circuit, roots: frozenset[int]) -> frozenset[int]:
    """The nodes that can be replaced by fresh random bits without changing what `roots` show.

    If a uniform bit is read only by one gate, which XORs it in, that gate's output is such a bit
    (the rule of maskVerif). One Boolean share is uniform as long as the other one plays no part.
    """
    # The cone as it shrinks: who reads each node, and which shares of each Boolean bit are in it.
    readers: dict[int, set[int]] = {node: set() for node in circuit.cone(roots)}
    shares: dict[tuple[Variable, int], set[int]] = defaultdict(set)
    sharing: dict[int, set[int]] = {}
    for node in readers:
        if gate := circuit.gates.get(node):
            for each in gate.inputs:
                readers[each].add(node)
        elif (leaf := circuit.leaves.get(node)) and leaf.variable.port.is_boolean:
            sharing[node] = shares[leaf.variable, leaf.bit]
            sharing[node].add(node)

    def blinded_by(node: int) -> set[int]:
        is_uniform = node in cuts or len(sharing.get(node, ())) == 1
        if not is_uniform or node in roots or len(readers[node]) != 1:
            return set()
        table, inputs = circuit.gates[min(readers[node])]
        return readers[node] if is_linear(table, len(inputs), inputs.index(node)) else set()

    cuts: set[int] = set()
    changed = set(sharing)
    while pending := list(set().union(*map(blinded_by, changed))):
        cuts.update(changed := set(pending))
        while pending:
            for each in circuit.gates[node := pending.pop()].inputs:
                readers[each].discard(node)
                changed.add(each)
                if readers[each] or each in roots:
                    continue
                if each in sharing:
                    sharing[each].discard(each)
                    changed |= sharing[each]
                elif each in circuit.gates and each not in cuts:
                    pending.append(each)
    return frozenset(node for node in cuts if readers[node] or node in roots)


def independent_parts(circuit: Circuit, roots: frozenset[int], cuts: frozenset[int]) -> list[Part]:
    """Groups that have no input in common. Together they show only what each shows alone."""
    # Each node and each variable is visited once, and belongs to the first root that reaches it.
    owners: dict[Variable | int, int] = {}
    groups: dict[int, frozenset[int]] = {}
    for root in sorted(roots):
        met, pending = set(), [root]
        while pending:
            if (node := pending.pop()) in owners:
                met.add(owners[node])
                continue
            owners[node] = root
            if leaf := circuit.leaves.get(node):
                met.add(owners.setdefault(leaf.variable, root))
            elif node not in cuts:
                pending += circuit.gates[node].inputs
        joined = [groups.pop(last) for last in list(groups) if not met.isdisjoint(groups[last])]
        groups[root] = frozenset([root]).union(*joined)
    return [
        Part(members, frozenset(cut for cut in cuts if owners.get(cut) in members))
        for members in groups.values()
    ]


def variables(circuit: Circuit, part: Part) -> tuple[list[Variable], list[Variable]]:
    """The secrets that a part has both shares of, and its other variables, which are uniform."""
    both: list[Variable] = []
    single: list[Variable] = []
    cone = circuit.cone(part.roots, part.cuts)
    for variable, nodes in _leaves_by_variable(circuit, sorted(cone)).items():
        shares = {circuit.leaves[node].share for node in nodes}
        (both if len(shares) == 2 else single).append(variable)
    return both, single


def case_count(circuit: Circuit, part: Part) -> int:
    """How many runs `leaks` takes."""
    both, single = variables(circuit, part)
    sharings = math.prod(variable.port.modulus for variable in both + single)
    return _secret_count(both) * sharings << len(part.cuts)


def _secret_count(secrets: Iterable[Variable]) -> int:
    return math.prod(len(variable.port.secrets) for variable in secrets)


def leaks(circuit: Circuit, part: Part) -> bool:
    """Whether any two values of the secrets give the part different distributions."""
    both, single = variables(circuit, part)
    runs = case_count(circuit, part)
    rest = np.arange(runs, dtype=np.int64)

    def digit(base: int) -> Numbers:
        nonlocal rest
        rest, remainder = np.divmod(rest, base)
        return remainder

    known = {cut: np.packbits(digit(2) == 1) for cut in part.cuts}
    shares = {}
    for variable in single + both:
        shares[variable, 0] = shares[variable, 1] = digit(variable.port.modulus)
    # The secrets are the highest digits, so each of their values gets one row.
    for variable in both:
        port = variable.port
        shares[variable, 1] = port.second_share(digit(len(port.secrets)), shares[variable, 0])
    known |= circuit.leaf_bits(circuit.cone(part.roots, part.cuts), shares)
    seen = label(circuit.evaluate(part.roots, known), runs)
    rows = np.sort(seen.reshape(_secret_count(both), -1))
    return bool((rows != rows[0]).any())


def _leaves_by_variable(circuit: Circuit, nodes: Iterable[int]) -> dict[Variable, list[int]]:
    found = defaultdict(list)
    for node in nodes:
        if node in circuit.leaves:
            found[circuit.leaves[node].variable].append(node)
    return found
