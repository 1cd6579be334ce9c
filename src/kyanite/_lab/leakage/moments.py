"""Welch's t-test from sums of powers. The sums are integers, so their order does not matter."""

from __future__ import annotations

from dataclasses import dataclass
from math import comb
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

#: The chance of a false alarm, over all the points of a set.
ALPHA = 1e-5
#: Stands for infinity: each class is constant, and they differ.
MAX_T = 9999.0

Floats = NDArray[np.float64]

_POINTS_AT_ONCE = 1 << 13


def threshold(points: int) -> float:
    """The |t| that any of so many points exceeds with a chance of at most `ALPHA` (Bonferroni)."""
    return -NormalDist().inv_cdf(ALPHA / (2 * max(points, 1)))


@dataclass(frozen=True)
class Moments:
    """Sums modulo 2^64 by point, class and power. A point that is not listed had no toggle."""

    points: NDArray[np.uint32]  # in rising order
    sums: NDArray[np.uint64]

    @staticmethod
    def empty(order: int) -> Moments:
        return Moments(np.empty(0, np.uint32), np.empty((0, 2, 2 * order), np.uint64))

    def __add__(self, other: Moments) -> Moments:
        """The sums of a signature take gigabytes, so this makes only one copy of them."""
        if not len(self.points):
            return other
        places, found = self._find(other.points)
        places, new = places[~found], other.points[~found]
        points, sums = np.insert(self.points, places, new), np.insert(self.sums, places, 0, axis=0)
        for part in _parts(other.points):
            sums[np.searchsorted(points, other.points[part])] += other.sums[part]
        return Moments(points, sums)

    def at(self, points: NDArray[np.uint32]) -> Moments:
        """Exactly those points, which are in rising order."""
        if np.array_equal(points, self.points):
            return self
        if not len(self.points):
            return Moments(points, np.zeros((len(points), *self.sums.shape[1:]), np.uint64))
        places, found = self._find(points)
        sums = self.sums.take(places, axis=0, mode="clip")
        sums[~found] = 0
        return Moments(points, sums)

    def _find(self, points: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        places = np.searchsorted(self.points, points)
        return places, self.points.take(places, mode="clip") == points

    def t(self, traces: int) -> Floats:
        """For each point, with `traces` in each class. NaN where all traces are equal.

        Sums of two powers give the test of the means. Sums of four give that of the variances: the
        same test, on each trace's squared distance from the mean of its class.
        """
        return np.concatenate([_t(self.sums[part], traces) for part in _parts(self.points)])


def _parts(points: NDArray[np.uint32]) -> list[slice]:
    starts = range(0, max(len(points), 1), _POINTS_AT_ONCE)
    return [slice(start, start + _POINTS_AT_ONCE) for start in starts]


def _t(sums: NDArray[np.uint64], traces: int) -> Floats:
    # Moved to the whole part of the mean, a sum is small, and so exact although it has wrapped.
    whole = sums[..., 0] // np.uint64(traces)
    raw = [np.full_like(whole, traces), *np.moveaxis(sums, -1, 0)]
    offset, second, *higher = (
        np.sum([comb(k, j) * raw[j] * (-whole) ** (k - j) for j in range(k + 1)], 0).view(np.int64)
        / traces
        for k in range(1, len(raw))
    )
    mean, variance = whole + offset, second - offset**2
    constant = (second == 0).all(axis=1) & (whole[:, 0] == whole[:, 1])
    if higher:
        third, fourth = higher
        central = fourth - 4 * offset * third + 6 * offset**2 * second - 3 * offset**4
        mean, variance = variance, np.maximum(central - variance**2, 0)
    difference = mean[:, 0] - mean[:, 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        t = difference / np.sqrt(variance.sum(axis=1) / (traces - 1))
    return np.where(constant, np.nan, np.where(difference == 0, 0, t).clip(-MAX_T, MAX_T))
