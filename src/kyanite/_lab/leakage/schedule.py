"""Makes of a netlist the program that sim/sliced/circuit.h runs.

Gates that feed the same set of registers form a step. A gate feeds all that its readers feed, so
the steps can run in the order of falling sets, and an idle unit's steps are skipped as a whole.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import accumulate
from operator import or_

from kyanite._lab.leakage.logic import ONE, ZERO, Gate
from kyanite._lab.leakage.netlist import GROUP_BITS, Clocked, Netlist, Port, group_labels

_NO_MEMORY = 0xFFFFFFFF
_WORD_BITS = 64
_INNER = 1 << 31
# A select is folded in if it steers so many gates of a block, and follows from so few inputs.
_LEAST_STEERED, _WIDEST_SELECT = 4, 8
_MOST_SELECTS = 32


@dataclass
class _Step:
    """Some gates, or one read of a memory."""

    feeds: int
    nodes: list[int] = field(default_factory=list)
    memory: int = _NO_MEMORY
    port: Port | None = None


def group_names(netlist: Netlist) -> list[str]:
    """In the simulator's order: the cells behind each write port, and then the other groups."""
    cells = [
        group_labels(f"{memory.name} (cells {port})", [*range(memory.width)], memory.width)
        for memory in netlist.memories.values()
        for port in range(len(memory.writes))
    ]
    return [
        name for names in (*cells, *(each.groups for each in netlist.clocked)) for name in names
    ]


def program(netlist: Netlist) -> list[int]:
    """The words that `Circuit` reads."""
    following = [each.next for each in netlist.clocked]
    memories = list(netlist.memories.values())
    writes = [(index, port) for index, memory in enumerate(memories) for port in memory.writes]
    sinks = [*following, *netlist.outputs.values(), *netlist.watched.values()]
    sinks += [nodes for _, port in writes for nodes in (port.address, port.enable, port.data)]
    gates = list(netlist.logic.gates)
    steps = _partition(netlist, gates, sinks)
    kept = {node for nodes in sinks for node in nodes}
    kept |= {node for step in steps if step.port for node in step.port.address}
    _fuse(gates, steps, kept)
    # The gates that feed one word alone are part of that word.
    own = {step.feeds: step.nodes for step in steps if not step.port}
    clocked = [(each, own.get(1 << index, [])) for index, each in enumerate(netlist.clocked)]
    alone = {1 << index for index in range(len(clocked))}
    steps = [step for step in steps if step.feeds not in alone]
    reads = [(_inputs(gates, nodes) | set(each.next)) - set(nodes) for each, nodes in clocked]
    order, late = _clock_order(netlist.clocked, reads)

    readers: dict[int, set[int]] = defaultdict(set)
    for index, step in enumerate(steps):
        read = step.port.address if step.port else _inputs(gates, step.nodes) - set(step.nodes)
        for node in read:
            readers[node].add(index)
    first_clocked = -(-len(steps) // _WORD_BITS) * _WORD_BITS
    for index, word in enumerate(order, first_clocked):
        for node in reads[word]:
            readers[node].add(index)
    kept |= readers.keys()

    def readers_of(nodes: Iterable[int]) -> list[int]:
        return _list(sorted(set().union(*(readers.get(node, ()) for node in nodes))))

    places = _Places(gates, netlist.logic.selects)
    for word in order:
        places.keep(netlist.clocked[word].state)
    for nodes in netlist.inputs.values():
        places.keep(nodes)
    step_words = []
    for step in steps:
        results = [node for node in step.nodes if node in kept]
        step_words += [*places.block(step.nodes, results), len(places), step.memory]
        step_words += places.of(step.port.address if step.port else ())
        results = step.port.data if step.port else results
        step_words += readers_of(results)
        places.keep(results)

    largest = max(map(len, own.values()))
    words = [len(places), largest, len(steps), *step_words, len(memories)]
    for index, memory in enumerate(memories):
        ports = [at for at, step in enumerate(steps) if step.memory == index]
        words += [memory.width, memory.depth, *_list(ports), *_list(memory.contents)]
    words.append(len(writes))
    cell_groups = 0
    for index, port in writes:
        words += [index, cell_groups, *places.of(port.address), *places.of(port.enable)]
        words += places.of(port.data) + places.of(sorted(set(port.enable)))
        cell_groups += -(-len(port.data) // GROUP_BITS)
    groups = list(accumulate((len(each.groups) for each in netlist.clocked), initial=cell_groups))
    words.append(len(order))
    for word in order:
        each, nodes = clocked[word]
        words += [*places.block(nodes, each.next), places[each.state[0]], groups[word]]
        words += [word in late, *readers_of(each.state)]
    words.append(len(netlist.inputs) + len(netlist.outputs))
    for name, nodes in (netlist.inputs | netlist.outputs).items():
        words += _list(name.encode()) + places.of(nodes)
        words += readers_of(nodes if name in netlist.inputs else ())
    return words + places.of([node for nodes in netlist.watched.values() for node in nodes])


def _list(items: Sequence[int]) -> list[int]:
    return [len(items), *items]


def _inputs(gates: Sequence[Gate | None], nodes: Iterable[int]) -> set[int]:
    return {source for node in nodes for source in gates[node] or ()}


def _partition(netlist: Netlist, gates: list[Gate | None], sinks: list[list[int]]) -> list[_Step]:
    feeds = [0] * len(gates)  # a bit for each sink and each read that a node has a path to
    for index, nodes in enumerate(sinks):
        for node in nodes:
            feeds[node] |= 1 << index
    reads = {
        port.data[0]: (index, port)
        for index, memory in enumerate(netlist.memories.values())
        for port in memory.reads
    }
    blocks: dict[int, list[int]] = defaultdict(list)
    steps: list[_Step] = []
    registers: dict[str, int] = defaultdict(int)
    for index, each in enumerate(netlist.clocked):
        registers[each.register] |= 1 << index

    @cache
    def whole_registers(fed: int) -> int:
        """A register's words mostly change together, and a few large steps beat many small."""
        return reduce(or_, (words for words in registers.values() if words & fed), fed)

    for node in reversed(range(len(gates))):
        if node in reads:
            index, port = reads[node]
            fed = 1 << len(sinks) + len(steps)
            for bit in port.data:
                fed |= feeds[bit]
            for bit in port.address:
                feeds[bit] |= fed
            steps.append(_Step(whole_registers(fed), memory=index, port=port))
        elif (gate := gates[node]) and (fed := feeds[node]):
            blocks[whole_registers(fed) if fed.bit_count() > 1 else fed].append(node)
            for source in gate:
                feeds[source] |= fed
    steps += [_Step(fed, nodes[::-1]) for fed, nodes in blocks.items()]
    return sorted(steps, key=lambda step: (-step.feeds.bit_count(), step.port is not None))


def _fuse(gates: list[Gate | None], steps: list[_Step], kept: set[int]) -> None:
    """Merge a gate into its only reader, where one gate can do the work of both."""
    uses = Counter(source for step in steps for node in step.nodes for source in gates[node] or ())
    for step in steps:
        free = {node for node in step.nodes if uses[node] == 1 and node not in kept}
        merged = set()
        for node in step.nodes:
            a, b, c, d = gates[node] or (ZERO,) * 4
            is_xor, is_and = (c, d) == (ONE, ZERO), (b, d) == (ZERO, ZERO)
            for inner, other in ((a, b), (b, a)) if is_xor else ((a, c), (c, a)) * is_and:
                gate = gates[inner] if inner in free else None
                if gate and gate[3] == ZERO and (is_xor or gate[2] == ONE):
                    gates[node] = (*gate[:3], other) if is_xor else (*gate[:2], other, ZERO)
                    merged.add(inner)
                    break
        step.nodes = [node for node in step.nodes if node not in merged]


def _clock_order(words: list[Clocked], reads: list[set[int]]) -> tuple[list[int], set[int]]:
    """An order in which most words follow those that read them, and the words that do not."""
    owners = {node: index for index, each in enumerate(words) for node in each.state}
    readers: list[set[int]] = [set() for _ in words]
    for index, nodes in enumerate(reads):
        for owner in {owners[node] for node in nodes if node in owners} - {index}:
            readers[owner].add(index)
    ranks: dict[int, int] = {}
    pending, entered = list(range(len(words))), set()
    while pending:
        if (word := pending[-1]) in entered:
            ranks.setdefault(pending.pop(), len(ranks))
        else:
            entered.add(word)
            pending += sorted(readers[word] - entered)
    late = {word for word in ranks if any(ranks[each] > ranks[word] for each in readers[word])}
    return list(ranks), late


class _Places(dict[int, int]):
    """The place of each node that outlasts its block."""

    def __init__(self, gates: list[Gate | None], selects: Container[int]) -> None:
        super().__init__({ZERO: ZERO, ONE: ONE})
        self._gates, self._selects = gates, selects

    def keep(self, nodes: Iterable[int]) -> None:
        for node in nodes:
            self[node] = len(self)

    def of(self, nodes: Sequence[int]) -> list[int]:
        return _list([self[node] for node in nodes])

    def block(self, nodes: list[int], results: list[int]) -> list[int]:
        """What sim/sliced/block.h is made of."""
        inner = {node: _INNER + index for index, node in enumerate(nodes)}
        sources = [source for node in nodes for source in self._gates[node] or ()]
        words = []
        for operands in sources, results:
            words += _list([inner.get(node) or self[node] for node in operands])
        return words + self.of(self._steering(nodes, Counter(sources)))

    def _steering(self, nodes: list[int], uses: Counter[int]) -> list[int]:
        """The inputs from which the block's busiest selects follow."""
        behind: dict[int, set[int]] = {}
        for node in nodes:
            inputs = set().union(*(behind.get(each, {each}) for each in self._gates[node] or ()))
            behind[node] = set(sorted(inputs - {ZERO, ONE})[: _WIDEST_SELECT + 1])
        found: list[int] = []
        for node, count in uses.most_common():
            inputs = behind.get(node, {node}) - {ZERO, ONE}
            if node in self._selects and count >= _LEAST_STEERED and len(inputs) <= _WIDEST_SELECT:
                found += sorted(inputs.difference(found))
        return found[:_MOST_SELECTS]
