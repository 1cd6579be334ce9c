"""Places a program's operations in time, on units and in tiles.

Operations are placed in program order, each in the first gap that its units, its inputs and a free
tile allow. A later one may fill a gap but never delays an earlier one, so a program that fits in
memory when run line by line always schedules. Times are estimates: what makes the result correct is
the list of accesses that each word must follow, from which `emit` works out the waits.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from kyanite._asm import trailing
from kyanite._asm.errors import AssemblyError
from kyanite._asm.ir import Bytes, Listing, Op, Role, Task, Word
from kyanite._asm.tiles import Access, Tile, Tiles
from kyanite._asm.timeline import Run, Sponge, Timeline, first_common_gap
from kyanite._asm.timing import HANDOVER, Cost, cost, first_block
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Unit
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Sampler

_UNITS = {unit.name.lower(): unit for unit in Unit} | {"sequencer": Unit.NONE}

# Start, whether the seed must be loaded, sampler, the seed's start, and the run to join.
_SampleOption = tuple[int, bool, int, int, Run | None]


@dataclass(eq=False)
class Placed:
    """An operation's place."""

    cost: Cost
    start: int = 0
    sampler: int = 0
    follows: list[tuple[Word, Access]] = field(default_factory=list)  # own word, earlier access
    issued_after: list[Op] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.start + self.cost.busy

    @property
    def done(self) -> int:
        return self.start + self.cost.done

    def unit(self, word: Word) -> Unit:
        return _unit(word, self.sampler)


def _unit(word: Word, sampler: int) -> Unit:
    name = word.instruction.unit
    return Unit(Unit.SAMPLER0 + sampler) if name == "sampler" else _UNITS[name]


def _word_on(op: Op, unit: str) -> Word:
    """The operation's last word for that unit, or its last word."""
    return next((w for w in reversed(op.words) if w.instruction.unit == unit), op.words[-1])


def _on_host(places: list[Bytes]) -> bool:
    return any(data.buffer not in isa.SCRATCH_BUFFERS for data in places)


def _sponge_words(op: Op) -> list[Word]:
    """The words that feed or drain a sponge, after any branch that could skip the first."""
    return [
        word
        for word in op.words
        if word.instruction in (isa.SAMPLE, isa.BRANCH)
        or word.operands.get("absorb")
        or word.operands.get("source") in (isa.Source.SPONGE, isa.Source.MIXED)
    ]


class Schedule:
    """One program, placed for one profile. Each fence, and the loop, starts one of its `blocks`."""

    def __init__(self, profile: Profile, listing: Listing) -> None:
        self.profile = profile
        self.listing = listing
        self.tiles = Tiles(profile, listing)
        self.placed: dict[Op, Placed] = {}
        self.blocks: list[list[Op]] = []
        self._begin_block()
        for task in listing.tasks:
            if task.ops[0].role in (Role.FENCE, Role.ATTEMPT):
                self._end_block()
                self._begin_block()
            elif task.hashes:
                self._place_hash(task)
            else:
                self._place(task)
        self._end_block()

    @property
    def cycles(self) -> int:
        """The estimate of when everything that has been placed is done."""
        return max((place.done for place in self.placed.values()), default=0)

    def _begin_block(self) -> None:
        self.blocks.append([])
        self._floor = self.cycles
        self._units: dict[Unit, Timeline] = defaultdict(Timeline)
        self._sponges = [Sponge() for _ in range(self.profile.sponges)]
        self._loads: list[tuple[Bytes, Access]] = []
        self._stores: list[tuple[Bytes, Access]] = []
        self._latest_in_order: dict[str, Access] = {}
        self._branches: list[Op] = []
        self._unchecked: list[Op] = []
        self._lasting: list[Op] = []  # what a retry must not cut off

    def _end_block(self) -> None:
        if self._unchecked:
            raise AssemblyError(f"{self._unchecked[0].source}: nothing acts on this check")
        for sponge in self._sponges:
            ops = (op for run in sponge.runs for op in sorted(run.ops, key=self._start_of))
            self._chain([op for op in ops if _sponge_words(op)])
        self.blocks[-1].sort(key=self._start_of)

    def _chain(self, ops: list[Op]) -> None:
        """Makes a sponge's users take turns.

        Whatever reads its output waits for the input and for the reader before. New input only
        has to wait for a SAMPLE, which may need its seed again.
        """
        feeder: Access | None = None
        reader: Access | None = None
        for before, op in zip([None, *ops], ops, strict=False):
            place, words = self.placed[op], _sponge_words(op)
            place.issued_after += [before] if before else []
            if words[0].instruction in (isa.SAMPLE, isa.STORE):
                place.follows += [(words[0], access) for access in (feeder, reader) if access]
                reader = (op, words[0])
            else:
                if reader and reader[1].instruction is isa.SAMPLE:
                    place.follows.append((words[0], reader))
                feeder = (op, words[-1])

    def _start_of(self, op: Op) -> int:
        return self.placed[op].start

    # What an operation must follow

    def _prepare(self, op: Op) -> Placed:
        place = self.placed[op] = Placed(cost(self.profile, op))
        store = _word_on(op, "store")
        load = next(
            (word for word in op.words if word.instruction is isa.LOAD), _word_on(op, "load")
        )
        for word in op.words:
            place.follows += [(word, self.tiles.of(poly).users[0]) for poly in word.reads]
        for data in op.loads:
            place.follows += [
                (load, access) for other, access in self._stores if other.overlaps(data)
            ]
        for data in op.stores:
            earlier = self._loads + self._stores
            place.follows += [(store, access) for other, access in earlier if other.overlaps(data)]
        self._read_before_writing(op)
        for word in op.words if op.in_order else []:
            if before := self._latest_in_order.get(word.instruction.unit):
                place.follows.append((word, before))
            self._latest_in_order[word.instruction.unit] = op, word
        place.follows += [(op.words[0], (check, check.words[-1])) for check in op.checks]
        place.issued_after += self._branches_before(op)
        if op.role is not Role.PLAIN:
            # One flag serves all checks, so a branch acts on every check since the last branch.
            missing = [check for check in self._unchecked if check not in op.checks]
            if missing:
                raise AssemblyError(f"{op.source}: ignores the check from {missing[0].source}")
            self._unchecked = []
        if op.role is Role.RETRY:
            place.issued_after += self._lasting
        return place

    def _read_before_writing(self, op: Op) -> None:
        """Keeps every read of the host's memory ahead of every write to it.

        A memory that serves one burst at a time then cannot deadlock, and buffers may overlap.
        """
        written = [*op.stores, *(data for data, _ in self._stores)]
        if _on_host(op.loads) and _on_host(written):
            advice = "copy inputs into the stash before the first output"
            raise AssemblyError(f"{op.source}: reads the host's memory after writing it; {advice}")
        if _on_host(op.stores):
            reads = [access for data, access in self._loads if _on_host([data])]
            self.placed[op].follows += [(_word_on(op, "store"), access) for access in reads]

    def _branches_before(self, op: Op) -> list[Op]:
        """The latest branch that must be decided before the operation is issued."""
        if op.rejects or op.unmasks or _on_host(op.stores) or op.role is not Role.PLAIN:
            return self._branches[-1:]
        retries = [branch for branch in self._branches if branch.role is Role.RETRY]
        # Work that a retry would waste runs ahead only as far as the lanes would otherwise stand
        # idle for longer than the waste. Eight lanes make a transform during two checks.
        if self.profile.lanes >= 8:
            return retries[-3:-2]
        return retries[-1:] if op.words[0].instruction is isa.TRANSFORM else retries[-2:-1]

    def _after(self, word: Word, access: Access) -> int:
        op, earlier = access
        other = self.placed[op]
        same_unit = word.instruction.unit == earlier.instruction.unit != "sampler"
        return other.end if same_unit else max(other.done, other.start + 1)

    def _ready(self, place: Placed) -> int:
        times = []
        for word, access in place.follows:
            time = self._after(word, access)
            if trailing.can_trail(self.profile, self.listing.plan, word, access[1]):
                time = max(self.placed[access[0]].start + trailing.LEAD, time - place.cost.busy)
            times.append(time)
        times += [self.placed[op].start + HANDOVER for op in place.issued_after]
        return max([self._floor, *times])

    def _gap(self, op: Op, sampler: int, earliest: int) -> int:
        units = {_unit(word, sampler) for word in op.words} - {Unit.NONE}
        holds = self.placed[op].cost.holds
        return first_common_gap([(self._units[unit], holds(unit)) for unit in units], earliest)

    def _commit(self, op: Op, sampler: int, start: int) -> None:
        place = self.placed[op]
        place.sampler, place.start = sampler, start
        for unit in {place.unit(word) for word in op.words} - {Unit.NONE}:
            self._units[unit].take(start, place.cost.holds(unit))
        self._loads += [(data, (op, _word_on(op, "load"))) for data in op.loads + op.vacates]
        self._stores += [(data, (op, _word_on(op, "store"))) for data in op.stores]
        self.blocks[-1].append(op)
        if op.rejects:
            self._unchecked.append(op)
        if op.role is not Role.PLAIN:
            self._branches.append(op)
        if any(poly in self.listing.carried for word in op.words for poly in word.writes):
            self._lasting.append(op)

    # Tiles

    def _take_tiles(self, op: Op, wanted: int) -> None:
        """Gives each result the lowest tile that is free by `wanted`, or else the first free."""
        place = self.placed[op]
        for word in op.words:
            for poly in word.reads:
                self.tiles.read(poly, (op, word))
            for poly in word.writes:

                def free_at(tile: Tile, word: Word = word) -> int:
                    users = [access for access in tile.earlier if access[0] is not op]
                    return max([wanted, *(self._after(word, access) for access in users)])

                tile = min(self.tiles.candidates(poly, op, word), key=free_at)
                place.follows += [(word, access) for access in tile.earlier if access[0] is not op]
                self.tiles.write(poly, tile, (op, word))
        for word in op.words:
            for poly in word.writes:
                self.tiles.free_if_dead(poly)

    # Placement

    def _samplers(self, op: Op) -> list[int]:
        """The channels that an operation may use: a masked one for shares, and only for them."""
        masked = (channel.sampler is Sampler.MASKED for channel in self.profile.channels)
        able = [index for index, takes_shares in enumerate(masked) if takes_shares == op.shared]
        return able[:1] if op.first_channel else able

    def _place(self, task: Task) -> None:
        (op,) = task.ops
        place = self._prepare(op)
        if task.seed:
            self._place_sample(op, task.seed)
            return
        uses_sampler = any(word.instruction.unit == "sampler" for word in op.words)
        samplers = self._samplers(op) if uses_sampler else [0]

        def best() -> tuple[int, int]:
            return min(
                (self._gap(op, sampler, self._ready(place)), sampler) for sampler in samplers
            )

        self._take_tiles(op, best()[0])
        start, sampler = best()
        self._commit(op, sampler, start)

    def _place_sample(self, op: Op, seeding: Op) -> None:
        place, seed_place = self.placed[op], self._prepare(seeding)
        # What the load follows are the writes to the seed, so a rewritten seed is another one.
        seed = (seeding.loads[0], seeding.words[0].operands["hash"], len(seed_place.follows))
        lead = seed_place.cost.done + first_block(self.profile, op)

        def best() -> _SampleOption:
            ready, seed_ready = self._ready(place), self._ready(seed_place)
            options: list[_SampleOption] = []
            option: _SampleOption
            for sampler in self._samplers(op):
                for run, limit in self._sponges[sampler].gaps(ready):
                    if run and run.seed == seed:
                        start = self._gap(op, sampler, max(ready, run.seeded))
                        option = (start, False, sampler, 0, run)
                    else:
                        earliest = max(seed_ready, run.end if run else 0, ready - lead)
                        seed_start = self._gap(seeding, sampler, earliest)
                        start = self._gap(op, sampler, max(ready, seed_start + lead))
                        option = (start, True, sampler, seed_start, None)
                    if start + place.cost.done <= limit:
                        options.append(option)
            return min(options, key=lambda option: option[:3])

        # A sample is launched while the one before it runs, so it must be issued that early.
        self._take_tiles(op, best()[0] - 2 * place.cost.busy)
        start, _, sampler, seed_start, run = best()
        if run is None:
            self._commit(seeding, sampler, seed_start)
            run = Run(seed_start, start, seed, seed_start + lead, [seeding])
            self._sponges[sampler].add(run)
        else:
            del self.placed[seeding]
        self._commit(op, sampler, start)
        run.ops.append(op)
        run.end = max(run.end, place.done)

    def _place_hash(self, task: Task) -> None:
        places = [self._prepare(op) for op in task.ops]
        places[0].issued_after += [op for op in self._branches if op.role is Role.RETRY][-1:]
        for op, place in zip(task.ops, places, strict=True):
            self._take_tiles(op, self._ready(place))
        samples = (op for op in task.ops if op.words[0].instruction is isa.SAMPLE)
        first_reader = next(samples, task.ops[-1])
        options, ready = [], [self._ready(place) for place in places]
        for sampler in self._samplers(task.ops[0]):
            for run, limit in self._sponges[sampler].gaps(max(ready)):
                time, starts = run.end if run else 0, []
                for op, place, earliest in zip(task.ops, places, ready, strict=True):
                    time += first_block(self.profile, op) if op is first_reader else 0
                    starts.append(self._gap(op, sampler, max(time, earliest)))
                    time = starts[-1] + place.cost.busy
                if time + HANDOVER <= limit:
                    options.append((time + HANDOVER, sampler, starts))
                    break  # a later gap of this sponge cannot end sooner
        end, sampler, starts = min(options)
        for op, start in zip(task.ops, starts, strict=True):
            self._commit(op, sampler, start)
        self._sponges[sampler].add(Run(starts[0], end, ops=list(task.ops)))
        self._lasting.append(task.ops[-1])
