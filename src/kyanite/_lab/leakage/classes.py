"""Makes the two classes of traces. The first half of the lanes is one, and the rest the other.

A plain test of fixed against random inputs cannot find a reused share that meets an input: the
input is public, and shows wherever it goes. Nor can reused against fresh shares, which differ as
they are loaded. So the reuse experiments cross the two:

                     fixed input    random input
    reused shares    first class    second class
    fresh shares     second class   first class

Each class has half of either row and half of either column. Whatever the shares do alone, and the
input alone, is equal in both, and only what they do together can set the means apart.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, SupportsInt, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kyanite._lab.leakage.core import Core
from kyanite._lab.leakage.settings import REUSE, Settings
from kyanite._lab.leakage.shares import Noise, split
from kyanite._lab.leakage.sliced import LANES, Rows
from kyanite.errors import DeviceError

_LANE = np.arange(LANES)[:, None]
FIRST_CLASS = _LANE < LANES // 2
_REUSES = _LANE % 2 == 0
FIXED_INPUT = _REUSES == FIRST_CLASS

Values = TypeVar("Values")


def repeat(value: bytes) -> Rows:
    return np.tile(np.frombuffer(value, np.uint8), (LANES, 1))


@dataclass(frozen=True)
class Classes(Generic[Values]):
    """One batch, with the values that are fixed for its campaign."""

    core: Core
    settings: Settings
    fixed: Values
    noise: Noise
    traces: int

    def _shares(self, secrets: Rows) -> Rows:
        return self._drawn(lambda noise: split(secrets, noise, self.settings.masks_fresh_shares))

    def _drawn(self, draw: Callable[[Noise], Rows]) -> Rows:
        """Anew for each trace. Those that reuse their shares have one draw for the campaign."""
        fresh = draw(self.noise)
        if self.settings.classes != REUSE:
            return fresh
        return np.where(
            _REUSES, draw(Noise(self.settings.alg, self.settings.seed, REUSE))[0], fresh
        )

    def _or_random(self, value: bytes, lanes: NDArray[np.bool_] = FIRST_CLASS) -> Rows:
        return np.where(lanes, repeat(value), self.noise.rows(len(value)))

    def _common(self, public: Rows) -> bytes:
        if (public != public[0]).any():
            raise DeviceError("a public output differs between the classes")
        return bytes(public[0])

    def _require_only_first_class(self, results: Rows, expected: bytes) -> None:
        self._require((results == repeat(expected)).all(axis=1, keepdims=True), FIRST_CLASS)

    def _require(self, results: NDArray[Any], expected: NDArray[Any]) -> None:
        if not np.array_equal(results, expected):
            raise DeviceError(f"{self.settings.op} gave a wrong result in some trace")

    def _audit_values(
        self, register: str, public: ArrayLike, held: NDArray[np.uint64] | None = None
    ) -> None:
        """Pinning would hide a secret, so a pinned register may hold only zero and those values."""
        held = self.core.held_by(register) if held is None else held
        if len(strays := np.flatnonzero(held.astype(bool) & ~np.isin(held, public))):
            raise self._not_public(register, strays[0])

    def _not_public(self, register: str, cycle: SupportsInt) -> DeviceError:
        where = f"{register} holds a value that is not public (cycle {int(cycle):,} of the command)"
        return DeviceError(f"{self.settings.op}: {where}")
