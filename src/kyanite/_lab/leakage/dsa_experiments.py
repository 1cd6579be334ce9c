"""The classes of ML-DSA.

Every trace of a signature has the same attempts, so that the traces are aligned. Where the classes
differ in the key, the pinned verdict sees to that. Under reused shares nothing is pinned, since c
must vary: there the messages are chosen so that they all take the same time.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.leakage.classes import FIRST_CLASS, FIXED_INPUT, Classes, repeat
from kyanite._lab.leakage.core import KEPT_COUNT, SLOT
from kyanite._lab.leakage.dsa_oracle import Attempt, Key, N, Polys, pack
from kyanite._lab.leakage.settings import DIGEST, DSA_POLYNOMIAL, REUSE, SKIPPED, VERDICT, Settings
from kyanite._lab.leakage.shares import SECRET_BYTES, Noise, dsa_key_parts, split, split_dsa_key
from kyanite._lab.leakage.sliced import LANES, Rows
from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.formats import DSA_Q
from kyanite.errors import DeviceError

# Longer than a block of the sponge.
_MESSAGE_BYTES = 160
# The reuse test varies its input among so many messages. Both classes have each equally often.
_VARIED_MESSAGES = 32
_VARIED = np.arange(LANES) // 2 % _VARIED_MESSAGES


@dataclass(frozen=True)
class Fixed:
    """The first message is the fixed one, and the reuse test varies among the others."""

    seed: bytes
    rnd: bytes
    messages: tuple[bytes, ...]


def make_fixed(settings: Settings) -> Fixed:
    """Search for messages whose first attempt ends as the classes need."""
    noise = Noise(settings.alg, settings.seed)
    seed, rnd = (noise.rows(SECRET_BYTES)[0].tobytes() for _ in range(2))
    key = Key(DSA_SETS[settings.parameters.level], seed)
    rows = itertools.chain.from_iterable(noise.rows(_MESSAGE_BYTES) for _ in itertools.count())
    attempts = (Attempt(key, row.tobytes(), rnd) for row in rows)
    if settings.classes == REUSE:
        chosen = _equally_long(attempts, 1 + _VARIED_MESSAGES)
    elif settings.classes == "rejected":
        chosen = [next(each for each in attempts if not (each.z_passes or each.r0_passes))]
    else:
        chosen = [next(each for each in attempts if each.accepted)]
    return Fixed(seed, rnd, tuple(each.message for each in chosen))


def _equally_long(attempts: Iterator[Attempt], count: int) -> list[Attempt]:
    """Accepted ones. Each byte that SampleInBall skips costs a cycle, as does a hint on x²⁵⁵."""
    alike: dict[int, list[Attempt]] = {}
    while True:
        if (attempt := next(attempts)).accepted and not attempt.hints[:, -1].any():
            (group := alike.setdefault(attempt.skipped_bytes, [])).append(attempt)
            if len(group) == count:
                return group


class Experiment(Classes[Fixed]):
    """Each design checks the results, and that the pinned registers held only what is public."""

    def run(self) -> None:
        {
            "seed": self.seeds,
            "key": self.checked_keys,
            "accepted": self.accepted,
            "rejected": self.rejected,
            REUSE: self.reused_key,
        }[self.settings.classes]()

    def seeds(self) -> None:
        seeds = self._or_random(self.fixed.seed)
        self.core.measure(self.traces)
        pk, sk = self.core.dsa_keygen(self._shares(seeds))
        self._require(pk, repeat(self._key.pk))
        self._require_only_first_class(sk, self._key.sk)
        suffix = bytes([self._key.set.k, self._key.set.ell])
        digests = (hashlib.shake_256(seed.tobytes() + suffix).digest(128) for seed in seeds)
        self._require(dsa_key_parts(self._key.set, sk)[1], _rows([each[96:] for each in digests]))
        self._audit_key_generation(self._runs)
        self._audit_polynomials(self._key.t)

    def checked_keys(self) -> None:
        """The random class passes, since t is pinned."""
        self.core.measure(self.traces)
        pk = self.core.dsa_check(self._split(self._fixed_or_random_key(), self.noise))
        self._require(pk, repeat(self._key.pk))
        self._audit_polynomials(self._key.t)

    def accepted(self) -> None:
        attempt = self._attempt(self.fixed.messages[0])
        self._require(self._sign_with_either_key(), repeat(attempt.signature))
        self._audit_sequence(self.settings.high_bits, np.tile(attempt.w1.ravel(), self._runs))
        self._audit_verdicts(passed=2 * self._runs)
        self._audit_polynomials(attempt.z, attempt.r, attempt.ct0, attempt.r + attempt.ct0)

    def rejected(self) -> None:
        """The fixed class fails both checks, so that either one's outcome would set it apart."""
        self._sign_with_either_key(cut_short=True)
        first, second = (self._attempt(self.fixed.messages[0], number) for number in (0, 1))
        begun = second.w1[second.w1 != 0][:1]
        self._audit_sequence(self.settings.high_bits, np.append(first.w1, begun))
        self._audit_verdicts(passed=1)
        self._audit_polynomials()

    def reused_key(self) -> None:
        if self.settings.from_slot:
            self.core.dsa_store(self._drawn(lambda noise: split(repeat(self.fixed.seed), noise)))
            sk = SLOT
        else:
            sk = self._drawn(lambda noise: split_dsa_key(self._key.set, self._fixed_key, noise))
        chosen = np.where(FIXED_INPUT[:, 0], 0, 1 + _VARIED)
        rnd = split(repeat(self.fixed.rnd), self.noise)
        self.core.measure(self.traces)
        signatures = self.core.sign(sk, rnd, _rows(list(self.fixed.messages))[chosen])
        expected = [self._attempt(message).signature for message in self.fixed.messages]
        self._require(signatures, _rows(expected)[chosen])

    @cached_property
    def _key(self) -> Key:
        return Key(DSA_SETS[self.settings.parameters.level], self.fixed.seed)

    @property
    def _runs(self) -> int:
        return self.settings.build.runs

    @property
    def _fixed_key(self) -> Rows:
        return repeat(self._key.sk)

    def _attempt(self, message: bytes, number: int = 0) -> Attempt:
        return Attempt(self._key, message, self.fixed.rnd, number)

    def _fixed_or_random_key(self) -> Rows:
        """The random class has the fixed one's ρ, tr and t₀."""
        s = self._key.set
        rho, _, tr, _, t0 = dsa_key_parts(s, self._fixed_key)
        fields = self.noise.below(2 * s.eta + 1, N * (s.ell + s.k))
        small = pack(fields, (2 * s.eta).bit_length())
        other = np.hstack([rho, self.noise.rows(SECRET_BYTES), tr, small, t0])
        return np.where(FIRST_CLASS, self._fixed_key, other)

    def _split(self, sk: Rows, noise: Noise) -> Rows:
        return split_dsa_key(self._key.set, sk, noise, self.settings.masks_fresh_shares)

    def _sign_with_either_key(self, cut_short: bool = False) -> Rows:
        if self.settings.from_slot:
            self.core.dsa_store(self._shares(self._or_random(self.fixed.seed)))
            sk = SLOT
        else:
            sk = self._split(self._fixed_or_random_key(), self.noise)
        self.core.measure(self.traces)
        if cut_short:
            self.core.end_in_second_attempt()
        rnd = self._shares(self._or_random(self.fixed.rnd))
        signatures = self.core.sign(sk, rnd, repeat(self.fixed.messages[0]))
        if self.settings.from_slot:
            self._audit_key_generation(1 if cut_short else self._runs)
        return signatures

    def _audit_key_generation(self, runs: int) -> None:
        self._audit_values(DIGEST, np.frombuffer(self._key.rho, "<u4"))
        # A rejection is known by how many coefficients were kept before it. Before the first and
        # after the last, the gadget also tests half-bytes that are never used.
        kept = self.core.held_by(KEPT_COUNT) * self.core.held_by(SKIPPED) % N
        expected = (np.cumsum(~rejected)[rejected] for rejected in self._key.rejected)
        self._audit_sequence(SKIPPED, np.tile(np.concatenate(list(expected)), runs), kept)

    def _audit_polynomials(self, *public: Polys) -> None:
        """The register also holds each sum before it is reduced, in its lower half."""
        made = [self._key.t] * self.settings.from_slot
        values = np.concatenate([[0], *(each.ravel() % DSA_Q for each in (*public, *made))])
        reduced, total = np.divmod(self.core.held_by(DSA_POLYNOMIAL), np.uint64(1 << 24))
        for held in reduced, total % DSA_Q:
            self._audit_values(DSA_POLYNOMIAL, values, held)

    def _audit_sequence(
        self, register: str, public: Polys, held: NDArray[np.uint64] | None = None
    ) -> None:
        """Among so few values any could pass for public, so their order must be right too."""
        held = self.core.held_by(register) if held is None else held
        cycles, expected = _arrivals(held), public.ravel()[_arrivals(public.ravel())]
        for cycle, value in itertools.zip_longest(cycles, expected):
            if cycle is None:
                raise DeviceError(f"{self.settings.op}: {register} misses a public value")
            if held[cycle] != value:
                raise self._not_public(register, cycle)

    def _audit_verdicts(self, passed: int) -> None:
        """The first is that of the key's range."""
        if len(cycles := np.flatnonzero(self.core.held_by(VERDICT))) > passed:
            raise self._not_public(VERDICT, cycles[passed])


def _arrivals(values: NDArray[np.uint64] | Polys) -> NDArray[np.intp]:
    """Where a value that is not zero differs from the last such."""
    places = np.flatnonzero(values)
    return places[np.flatnonzero(np.diff(values[places].astype(np.int64), prepend=0))]


def _rows(strings: list[bytes]) -> Rows:
    return np.array([np.frombuffer(each, np.uint8) for each in strings])
