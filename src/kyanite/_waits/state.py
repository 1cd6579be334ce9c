"""What is known of the units when an instruction issues, whatever their timing has been.

Three things put one instruction before another: its unit's order, a wait or a full queue, and a
stream, whose reader cannot run ahead of the load unit. No estimate of time is among them.
"""

from __future__ import annotations

from typing import NamedTuple

from kyanite._spec.instructions import QUEUE_DEPTH, Unit
from kyanite._waits import lanes, places
from kyanite._waits.job import Job, Stream, digest
from kyanite._waits.places import Places
from kyanite._waits.words import Malformed

_UNITS = range(Unit.CURVE + 1)
_MOST_UNREAD = 4 * QUEUE_DEPTH  # more streams than the units can hold


class Site(NamedTuple):
    """An instruction, and the CALL that runs it, if any."""

    address: int
    caller: int | None
    job: Job


class Clash(Exception):
    """The instruction that is being issued is wrong beside an earlier one."""

    def __init__(self, earlier: Site, complaint: str) -> None:
        super().__init__(complaint)
        self.earlier = earlier
        self.complaint = complaint  # completes "the instruction ...", with {} for the earlier one


class Running(NamedTuple):
    """An instruction that may not be done. Once it is, all but the last `loads` LOADs are too."""

    site: Site
    loads: int


class Unread(NamedTuple):
    """A stream that has no reader yet. `loads` LOADs have been issued after its own."""

    stream: Stream
    site: Site
    loads: int


def _last(queue: tuple[Running, ...], count: int) -> tuple[Running, ...]:
    return queue[-count:] if count else ()


def _outlasts(queue: tuple[Running, ...], passing: Site) -> bool:
    """Whether one of these follows the pass through a whole tile, and so ends after it."""
    return any(each.site.job.meets(passing.job) & passing.job.behind for each in queue)


def _overtaking(earlier: Site, later: Job, common: Places) -> Clash:
    where = places.name(common, later.whole_words)
    return Clash(earlier, f"can overtake {{}} in {where}")


class State(NamedTuple):
    """It holds no count that grows, so a loop comes back to a state that it has been in."""

    running: tuple[tuple[Running, ...], ...] = ((),) * len(_UNITS)
    unread: tuple[Unread, ...] = ()
    seeded: frozenset[int] = frozenset()  # the sponges whose input is a seed
    passing: Site | None = None  # a pointwise pass that has retired, and may not have ended
    recent: tuple[Site, ...] = ()  # the lanes' last instruction, or their last whole group
    leaders: tuple[Site, ...] = ()  # the transforms of a group that is still to be ended
    flushed: bool = False  # since every unit was last idle

    def after_wait(self, unit: int, count: int) -> State:
        """Once that unit has at most `count` instructions outstanding."""
        if unit == Unit.ALL:
            for each in _UNITS:
                self = self.after_wait(each, 0)
            return self
        if unit not in _UNITS or len(self.running[unit]) <= count:
            return self
        running = list(self.running)
        done, running[unit] = running[unit][: -count or None], _last(running[unit], count)
        running[Unit.LOAD] = _last(running[Unit.LOAD], min(each.loads for each in done))
        passing = self.passing
        if unit == Unit.LANES:
            passing = done[-1].site if done[-1].site.job.behind else None
        elif passing and _outlasts(done, passing):
            passing = None
        flushed = self.flushed and any(running)
        return State(
            tuple(running), self.unread, self.seeded, passing, self.recent, self.leaders, flushed
        )

    def after_issue(self, site: Site) -> State:
        """Raises `Clash` or `Malformed` unless the instruction follows all that it must."""
        job = site.job
        self = self.after_wait(job.unit, QUEUE_DEPTH - 1)
        self, feeders = self._take_streams(job)
        self._require_order(job, feeders)
        if job.unit == Unit.NONE:
            return self
        if job.passes:
            self._require_lanes_clear(job)
            group = (*self.leaders, site)
            if job.passes.leads_pair:
                self = self._replace(leaders=group)
            else:
                self = self._replace(recent=group, leaders=())
        elif job.unit == Unit.LANES:
            self = self._replace(recent=())  # a shuffled pass waits for the pipeline to drain
        if job.launches:
            self._require_seed(job)
        if job.unit == Unit.LOAD:
            self = self._follow_flush(job)._give_streams(site)
        running = list(self.running)
        loads = min((each.loads for each in feeders), default=QUEUE_DEPTH)
        running[job.unit] += (Running(site, loads),)
        return self._replace(running=tuple(running))

    def require_all_read(self) -> None:
        if self.unread:
            raise Clash(self.unread[0].site, "ends the program, though nothing has read {}")

    def _take_streams(self, job: Job) -> tuple[State, list[Unread]]:
        """The LOADs that the job cannot end without: on each path, the oldest with no reader."""
        if not job.takes:
            return self, []
        unread, feeders = list(self.unread), []
        for wanted in job.takes:
            given = next((each for each in unread if each.stream.path == wanted.path), None)
            if given is None:
                raise Malformed(f"takes {wanted.path}, which no instruction before it gives")
            if wanted.length not in (None, given.stream.length):
                lengths = f"{wanted.length} bytes, but {{}} gives {given.stream.length}"
                raise Clash(given.site, f"takes {lengths}")
            if not job.leaves_open:
                unread.remove(given)
            if not job.may_be_empty:
                feeders.append(given)
        return self._replace(unread=tuple(unread)), feeders

    def _give_streams(self, site: Site) -> State:
        def older(loads: int) -> int:
            return min(loads + 1, QUEUE_DEPTH)

        running = tuple(
            tuple(Running(each.site, older(each.loads)) for each in queue) for queue in self.running
        )
        unread = [Unread(each.stream, each.site, older(each.loads)) for each in self.unread]
        unread += [Unread(stream, site, 0) for stream in site.job.gives]
        if len(unread) > _MOST_UNREAD:
            raise Clash(unread[0].site, "comes long after {}, which nothing has read")
        seeded = self.seeded
        if site.job.seeds is not None:
            sponge = {site.job.sponge}
            seeded = seeded | sponge if site.job.seeds else seeded - sponge
        return self._replace(running=running, unread=tuple(unread), seeded=seeded)

    def _follow_flush(self, job: Job) -> State:
        """A masked core takes no input while a stored secret's old shares may still be moving."""
        if not (self.flushed and job.reads & places.HOST):
            return self._replace(flushed=True) if job.flushes else self
        for unit, queue in enumerate(self.running):
            if queue and unit != Unit.LOAD:  # in which the input stays behind the flush
                raise Clash(queue[-1].site, "can bring in an input while {} moves stored shares")
        return self._replace(flushed=job.flushes)

    def _loads_beside(self, job: Job, feeders: list[Unread]) -> int:
        """How many of the last LOADs may still run when the job makes its first access."""
        if job.launches or job.unit == Unit.NONE:
            return QUEUE_DEPTH
        counts = [each.loads for each in self.running[job.unit]]
        # A digest comes after the whole message. Other bytes come while their LOAD still runs.
        counts += [each.loads + (each.stream.length is not None) for each in feeders]
        return min(counts, default=QUEUE_DEPTH)

    def _require_order(self, job: Job, feeders: list[Unread]) -> None:
        for unit, queue in enumerate(self.running):
            if unit == job.unit:
                continue
            if unit == Unit.LOAD and queue:
                queue = _last(queue, self._loads_beside(job, feeders))
            if unit == Unit.STORE and job.trails and queue:
                # Every LOAD that trails is held until the same retirement, which may need one.
                held = any(each.site.job.trails for each in self.running[Unit.LOAD])
                ahead = queue[0].site.job
                if len(queue) > 1 or not ahead.leads or (held and ahead.takes):
                    raise Clash(
                        queue[0].site,
                        "can overtake {} in the stash, since it trails only a lone PACK or digest",
                    )
                continue
            for earlier, _ in queue:
                if common := earlier.job.meets(job):
                    raise _overtaking(earlier, job, common)
        # A unit that starts in the middle of a pass's tile is ahead of it from the start.
        if (passing := self.passing) and job.first_half:
            common = passing.job.behind & job.first_half & passing.job.meets(job)
            if common and not _outlasts(self.running[job.unit], passing):
                raise _overtaking(passing, job, common)

    def _require_seed(self, job: Job) -> None:
        if job.sponge not in self.seeded:
            raise Malformed(f"finds no seed in sponge {job.sponge}")
        for each in self.unread:
            if each.stream == digest(job.sponge):
                raise Clash(each.site, "would take the digest of {} for its own")

    def _require_lanes_clear(self, job: Job) -> None:
        assert job.passes
        between = None
        for earlier in reversed(self.leaders):
            between = earlier.job.passes
            assert between
            if not lanes.can_pair(between, job.passes):
                raise Clash(earlier, "cannot be the second of a pair with {}")
            if len(self.leaders) + 1 + job.passes.leads_pair > lanes.LARGEST_GROUP:
                raise Clash(earlier, f"makes a group of over {lanes.LARGEST_GROUP} with {{}}")
            if common := lanes.interleaved(between, job.passes):
                raise _overtaking(earlier, job, common)
        for behind, earlier in enumerate(reversed(self.recent)):
            assert earlier.job.passes
            retired = behind + len(self.leaders) >= len(self.running[Unit.LANES])
            drained = retired and not earlier.job.retires_early
            if not drained and (
                common := lanes.read_too_soon(earlier.job.passes, job.passes, between, behind)
            ):
                where = places.name(common, job.whole_words)
                raise Clash(earlier, f"can read {where} while {{}} has it in the lanes' pipeline")
