"""What the batches of a campaign add up to."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.leakage.batch import Batches, batch_count, require_aligned, traces_in
from kyanite._lab.leakage.moments import Floats, Moments, threshold
from kyanite._lab.leakage.settings import Settings
from kyanite._lab.leakage.sliced import Recording, Signals


@dataclass(frozen=True)
class Campaign:
    """The sums of the batches in `done`, by set. The second set has only the first's peaks."""

    settings: Settings
    fingerprint: str
    signals: Signals
    moments: tuple[Moments, ...]
    done: tuple[frozenset[int], ...] = (frozenset(), frozenset())
    cycles: int = 0  # up to the interrupt
    watched: NDArray[np.uint64] = field(default_factory=lambda: np.empty((0, 0), np.uint64))

    def traces(self, which: int) -> int:
        """How many of that set have run."""
        return sum(traces_in(self.settings, index) for index in self.done[which])

    def left(self, which: int) -> list[int]:
        """The batches of that set that have not."""
        return sorted(set(range(batch_count(self.settings))) - self.done[which])

    @property
    def finished(self) -> bool:
        """A second set runs only if the first has a peak."""
        return not self.left(0) and not (self.left(1) and len(self.peaks()))

    def t(self, which: int) -> Floats:
        return self.moments[which].t(self.traces(which) // 2)

    def locate(self, points: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """The points' cycles and groups. The group after the model's last is the total."""
        return np.divmod(points, np.uint32(len(self.signals.groups) + 1))

    def apart(self) -> NDArray[np.bool_]:
        """Which points of the first set belong to a register of declassified values."""
        registers = map(self.signals.of_register, self.settings.declassified)
        revealed = [group for groups in registers for group in groups]
        return np.isin(self.locate(self.moments[0].points)[1], revealed)

    def peaks(self) -> NDArray[np.uint32]:
        t = np.where(self.apart(), np.nan, self.t(0))
        return self.moments[0].points[np.abs(t) > threshold(int(np.isfinite(t).sum()))]

    def adding(self, batches: Batches, recording: Recording, new: Moments) -> Campaign:
        if self.cycles:
            require_aligned(self.watched, recording.watched)
        moments, done = list(self.moments), list(self.done)
        moments[batches.set] += new.at(moments[1].points) if batches.set else new
        done[batches.set] |= set(batches.indices)
        timing: dict[str, Any] = {"cycles": recording.cycles, "watched": recording.watched}
        return replace(self, moments=tuple(moments), done=tuple(done), **timing)
