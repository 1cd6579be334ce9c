"""A fixed-against-random G-test, for observations with too many cases to enumerate."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.probing.circuit import Bits, Circuit, Numbers, Variable, label
from kyanite._lab.probing.description import Port

#: The chance that a sound gadget fails, over all its tests.
FALSE_ALARM = 1e-5

# An observation is too wide if over a tenth of the runs show a value that is this rare.
_RARE_COUNT, _RARE_SHARE = 8, 0.1
_EXACT_MOMENTS = 256


class Fixed(IntEnum):
    """The fixed secrets. A wide AND or OR differs from its usual value only at an extreme."""

    LOWEST = 0
    HIGHEST = 1
    DRAWN = 2


class Outcome(NamedTuple):
    """The highest score of `tests` tests. `complete` is false if the observation was too wide."""

    score: float
    tests: int
    complete: bool


def threshold(tests: int) -> float:
    """The score that none of that many tests should reach by chance."""
    return -NormalDist().inv_cdf(FALSE_ALARM / max(tests, 1))


class Experiment:
    """`runs` runs, whose first half has fixed secrets."""

    def __init__(
        self, circuit: Circuit, secret: Collection[Port], runs: int, seed: int, fixed: Fixed
    ) -> None:
        self._circuit, self._secret, self._runs, self._fixed = circuit, secret, runs, fixed
        self._rng = np.random.default_rng([seed, fixed])
        self._known: dict[int, Bits] = {}
        self._leaves: dict[Variable, list[int]] = {}
        for node, leaf in circuit.leaves.items():
            self._leaves.setdefault(leaf.variable, []).append(node)

    def test(self, roots: Collection[int]) -> Outcome:
        """Test the nodes together and, if they are too many for that, also in smaller groups."""
        for node in sorted(self._circuit.cone(roots, self._known)):
            if node in self._circuit.leaves and node not in self._known:
                self._draw(self._circuit.leaves[node].variable)
        wires = self._circuit.evaluate(sorted(roots), self._known)
        score, complete = g_test(label(wires, self._runs))
        groups = [] if complete else _paired_groups(wires, self._runs)
        scores = [score, *(g_test(labels)[0] for labels in groups)]
        return Outcome(max(scores), len(scores), complete)

    def _draw(self, variable: Variable) -> None:
        port = variable.port
        shares = {(variable, 0): self._rng.integers(port.modulus, size=self._runs)}
        if port in self._secret:
            secret = self._rng.integers(count := len(port.secrets), size=self._runs)
            choices = {Fixed.LOWEST: 0, Fixed.HIGHEST: count - 1, Fixed.DRAWN: secret[0]}
            secret[: self._runs // 2] = choices[self._fixed]
            shares[variable, 1] = port.second_share(secret, shares[variable, 0])
        self._known |= self._circuit.leaf_bits(self._leaves[variable], shares)


def _paired_groups(wires: Sequence[Bits], runs: int) -> Iterator[Numbers]:
    """The labels of sets of wires that are narrow enough to test. Every two wires meet in one."""
    size = max(1, (runs.bit_length() - 6) // 2)
    groups = [wires[start : start + size] for start in range(0, len(wires), size)]
    narrow = np.min_scalar_type((1 << 2 * size) - 1)
    labels = [label(group, runs).astype(narrow) for group in groups]
    return (first << size | second for first, second in combinations(labels, 2))


def g_test(labels: Numbers) -> tuple[float, bool]:
    """How far the halves of `labels` differ, as a normal score, and whether they repeat enough.

    With many rare values G is far from χ². So its mean and variance come from each value's count,
    and the score is that of the scaled χ² with those moments, after Wilson and Hilferty.
    """
    if (size := int(labels.max()) + 1) > len(labels):
        values, labels = np.unique(labels, return_inverse=True)
        size = len(values)
    table = np.stack([np.bincount(half, minlength=size) for half in np.split(labels, 2)])
    totals = table.sum(axis=0)
    complete = bool(totals[totals < _RARE_COUNT].sum() <= _RARE_SHARE * len(labels))

    # A value that was seen once says nothing.
    fixed, totals = table[0, totals > 1], totals[totals > 1]
    if not len(totals):
        return 0.0, complete
    counts, repeats = np.unique(totals, return_counts=True)
    mean, variance = repeats @ np.array(list(map(_moments, counts.tolist())))
    spread = variance / (9 * mean**2)
    ratio = max(_terms(fixed, totals).sum() / mean, 0.0)
    return float((ratio ** (1 / 3) - 1 + spread) / math.sqrt(spread)), complete


def _terms(fixed: Numbers, totals: Numbers | int) -> NDArray[np.float64]:
    """Each value's part of G."""
    counts = np.stack([fixed, totals - fixed])
    terms = 2 * counts * np.log(np.maximum(2 * counts, 1) / totals)
    return np.asarray(terms.sum(axis=0), np.float64)


@cache
def _moments(total: int) -> tuple[float, float]:
    """The mean and variance of a term, where each of `total` runs is as likely fixed as random."""
    if total > _EXACT_MOMENTS:
        return 1 + 1 / (2 * total), 2 + 2 / total
    terms = _terms(np.arange(total + 1), total)
    chances = np.array([math.comb(total, fixed) / 2**total for fixed in range(total + 1)])
    mean = float(chances @ terms)
    return mean, float(chances @ (terms - mean) ** 2)
