"""Names the unit that a signal belongs to, and the lines of microcode that it was working on."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.trace.probe import Sample
from kyanite._lab.trace.timeline import Job, analyse
from kyanite._spec.profiles import Profile

#: The wires that sim/probe/kyanite_probe.sv takes from the sequencer, and the start of a program.
WATCHED = tuple(
    f"u_sequencer.{name}"
    for name in (
        *("u_fetch.u_rom.read_i", "u_fetch.u_rom.addr_i", "u_fetch.instruction_o"),
        *("u_fetch.valid_o", "u_fetch.jump_i", "u_fetch.next_i", "push_o", "retire_i"),
        "start_i",
    )
)

_EVERY_QUEUE = ("lanes", "load", "store", "sampler0", "sampler1")

# The first pattern found in a name gives the unit, and the queues whose instructions it serves.
_UNITS = (
    (r"u_keys\.", "keys", ("load", "store")),
    (r"\.u_guard\.", "guard", ("store",)),
    (r"\.u_(poly|order)\.", "lanes", ("lanes",)),
    (r"\.u_memory\.", "polynomial memory", ("lanes", "store", "sampler0", "sampler1")),
    (r"\.u_pack(er|ing)\.", "packer", ("store",)),
    (r"\.u_select\.", "key selection", ("load",)),
    (r"\.u_load\.|^u_dma_read\.|^m_axi_a?r", "load", ("load",)),
    (r"\.u_store\.|^u_dma_write\.|^m_axi_", "store", ("store",)),
    (r"\.u_sender\.", "masked sponge", ("store",)),
    (r"\.u_stash\.", "stash", ("load", "store")),
    (r"gen_sponge.*\.u_sampler\.", "public sampler", ("sampler0",)),
    (r"gen_sponge", "public sponge", ("sampler0", "load", "store")),
    (r"\.u_sampler\.", "masked sampler", ("sampler1",)),
    (r"\.u_sponge\.", "masked sponge", ("sampler1", "load", "store")),
    (r"\.u_masks\.", "mask generator", _EVERY_QUEUE),
    (r"u_sequencer\.", "sequencer", _EVERY_QUEUE),
    (r"u_datapath\.", "datapath", _EVERY_QUEUE),
    (r"", "core", _EVERY_QUEUE),
)


class Lines:
    """The instructions of one command, from the `WATCHED` wires in each of its cycles."""

    def __init__(self, profile: Profile, watched: NDArray[np.uint64]) -> None:
        self._cycles, samples = len(watched), list(_samples(watched))
        self._jobs: dict[str, list[Job]] = {queue: [] for queue in _EVERY_QUEUE}
        # A key in a slot takes a program of its own, before that of the command. In the cycle of a
        # start, the sequencer still shows the word behind the last program's end.
        starts = (np.flatnonzero(watched[:, -1]) + 1).tolist()
        for first, end in itertools.pairwise([*starts, self._cycles]):
            for queue, jobs in analyse(profile, samples[first:end]).jobs.items():
                self._jobs[queue] += [
                    replace(job, start=first + job.start, end=first + job.end) for job in jobs
                ]

    def behind(self, signal: str, cycle: int) -> tuple[str, list[str]]:
        """The signal's unit, and its lines in that cycle. The wipe has none."""
        unit, queues = next((u, queues) for key, u, queues in _UNITS if re.search(key, signal))
        begun = [job for queue in queues for job in self._jobs[queue] if job.start <= cycle]
        if unit == "packer":
            # Its comparison settles while the queue has gone on to another unit's instruction.
            begun = [job for job in begun if job.instruction == "PACK"]
        jobs: list[Job] = [job for job in begun if cycle < job.end]
        if not jobs and begun and cycle < self._cycles:
            # A pipeline still holds the data of an instruction that has retired.
            jobs = [max(begun, key=lambda job: job.end)]
        return unit, list(dict.fromkeys(f"{job.source} {job.instruction}" for job in jobs))


def _samples(watched: NDArray[np.uint64]) -> Iterator[Sample]:
    address = word_address = 0
    for reads, rom_address, word, valid, jump, issue, push, retire, _ in watched.tolist():
        yield Sample(word, address, push, retire, 0, valid and not jump, issue, False, False, False)
        if reads:
            address, word_address = word_address, rom_address
