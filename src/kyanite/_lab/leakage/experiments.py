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

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.leakage.core import ENTROPY_BYTES, SLOT, Core, start
from kyanite._lab.leakage.settings import REUSE, Settings
from kyanite._lab.leakage.shares import POLY_BYTES, SECRET_BYTES, Noise, split, split_key
from kyanite._lab.leakage.sliced import LANES, Rows
from kyanite.errors import DeviceError

_LANE = np.arange(LANES)[:, None]
_FIRST_CLASS = _LANE < LANES // 2
_REUSES = _LANE % 2 == 0
_FIXED_INPUT = _REUSES == _FIRST_CLASS

# Longer than a block of the sponge, so that it also takes the place of the secret there.
_LABEL_BYTES = 160
_SHORT_KEY_BYTES = 16
_NEED_A_KEY = ("encaps", "decaps", "pairwise", "reshare")


@dataclass(frozen=True)
class Fixed:
    """The fixed values, which the core has made from the campaign's seed."""

    seed: bytes
    m: bytes
    label: bytes
    ek: bytes = b""
    dk: bytes = b""
    c: bytes = b""
    key: bytes = b""


def make_fixed(settings: Settings) -> Fixed:
    """Run those commands that come before the one under test."""
    noise = Noise(settings.alg, settings.seed)
    lengths = 2 * SECRET_BYTES, SECRET_BYTES, _LABEL_BYTES
    seed, m, label = (noise.rows(length)[0].tobytes() for length in lengths)
    made: list[Rows] = []
    if settings.op in _NEED_A_KEY:
        with start(settings, noise) as core:
            made += core.keygen(split(_repeat(seed), noise))
            if settings.op == "decaps":
                made += core.encaps(made[0], split(_repeat(m), noise))
    return Fixed(seed, m, label, *(rows[0].tobytes() for rows in made))


@dataclass(frozen=True)
class Experiment:
    """One batch. Each design checks the results, and gives the public value that it pinned."""

    core: Core
    settings: Settings
    fixed: Fixed
    noise: Noise
    traces: int

    def run(self) -> bytes:
        return _DESIGNS[self.settings.op, self.settings.classes](self)

    def keygen_seeds(self) -> bytes:
        self.core.measure(self.traces)
        ek, dk = self.core.keygen(self._shares(self._or_random(self.fixed.seed)))
        self._require_only_first_class(dk, dk[0].tobytes())
        return self._common(ek)

    def stored_seeds(self) -> bytes:
        self.core.measure(self.traces)
        self.core.store(self._shares(self._or_random(self.fixed.seed)))
        return b""

    def messages(self) -> bytes:
        self.core.measure(self.traces)
        m = self._shares(self._or_random(self.fixed.m))
        c, keys = self.core.encaps(_repeat(self.fixed.ek), m)
        self._require_only_first_class(keys, keys[0].tobytes())
        return self._common(c)

    def keys(self) -> bytes:
        dk = self._fixed_or_random_key()
        keys = self.core.decaps(
            self._key(self._or_random(self.fixed.seed), dk), _repeat(self.fixed.c)
        )
        self._require_only_first_class(keys, self.fixed.key)
        return self.fixed.ek

    def reshared_keys(self) -> bytes:
        dk = self._fixed_or_random_key()
        self.core.measure(self.traces)
        self._require(self.core.reshare(split_key(dk, self.noise, self.settings.masks)), dk)
        return b""

    def validity(self) -> bytes:
        # Fresh in every batch: the public transforms of a reused pool would set the classes apart.
        m = self._shares(self.noise.rows(SECRET_BYTES))
        valid, sent = self.core.encaps(_repeat(self.fixed.ek), m)
        c = np.where(_FIRST_CLASS, valid, _flip_a_bit(valid, self.noise))
        received = self.core.decaps(self._fixed_key(), c)
        self._require(received, np.where(_FIRST_CLASS, sent, self._rejections(c)))
        return b""

    def reused_key(self) -> bytes:
        c = self._or_random(self.fixed.c, _FIXED_INPUT)
        keys = self.core.decaps(self._fixed_key(), c)
        self._require(keys, np.where(_FIXED_INPUT, _repeat(self.fixed.key), self._rejections(c)))
        return b""

    def reused_key_pair(self) -> bytes:
        """The command itself fails unless the message comes back."""
        m = split(self._or_random(self.fixed.m, _FIXED_INPUT), self.noise, self.settings.masks)
        self.core.pairwise(self._fixed_key(), m)
        return b""

    def secrets(self) -> bytes:
        return self._derive(self._or_random(self.fixed.m), _repeat(self.fixed.label))

    def reused_secret(self) -> bytes:
        return self._derive(_repeat(self.fixed.m), self._or_random(self.fixed.label, _FIXED_INPUT))

    def kmac_keys(self) -> bytes:
        self.core.measure(self.traces)
        key = self._shares(self._or_random(self.fixed.m))
        return self._common(self.core.kmac(key, _repeat(self.fixed.label)))

    def short_kmac_keys(self) -> bytes:
        """Each share is as long as the load unit's queue, which is where the two would meet."""
        self.core.measure(self.traces)
        shares = np.hsplit(self._shares(self._or_random(self.fixed.m)), 2)
        first, second = (share[:, :_SHORT_KEY_BYTES] for share in shares)
        return self._common(self.core.kmac_of_halves(first, second, _repeat(self.fixed.label)))

    def kdf_secrets(self) -> bytes:
        self._store_for_wrap(_repeat(self.fixed.seed))
        self.core.measure(self.traces)
        self.core.kdf(_repeat(self.fixed.label))
        with self.core.afterwards():
            wrapped = self.core.wrap()
        self._require_only_first_class(wrapped, wrapped[0].tobytes())
        return b""

    def wrapped_keys(self) -> bytes:
        self._store_for_wrap(self._or_random(self.fixed.seed))
        self.core.kdf(_repeat(self.fixed.label))
        self.core.measure(self.traces)
        return self._common(self.core.wrap())

    def unwrapped_keys(self) -> bytes:
        """The random class decrypts to noise, which passes since the expected IV is pinned."""
        self._store_for_wrap(_repeat(self.fixed.seed))
        self.core.kdf(_repeat(self.fixed.label))
        wrapped = bytes(self.core.wrap()[0])
        self.core.measure(self.traces)
        self.core.unwrap(_repeat(wrapped))
        return wrapped

    def _store_for_wrap(self, seed: Rows) -> None:
        self.core.store_for_wrap(self._shares(self._or_random(self.fixed.m)), self._shares(seed))

    def _derive(self, secret: Rows, label: Rows) -> bytes:
        shares = self._shares(secret)
        if self.settings.from_slot:
            self.core.derive_into_slot(shares, self._drawn(lambda noise: noise.rows(ENTROPY_BYTES)))
            shares, secret = SLOT, _shake(secret)
        self.core.measure(self.traces)
        self._require(self.core.derive(shares, label), _shake(secret, label))
        return b""

    def _fixed_or_random_key(self) -> Rows:
        other, k = _repeat(self.fixed.dk), self.settings.parameters.k
        other[:, : POLY_BYTES * k] = self.noise.polynomials(k)
        other[:, -SECRET_BYTES:] = self.noise.rows(SECRET_BYTES)
        return np.where(_FIRST_CLASS, _repeat(self.fixed.dk), other)

    def _fixed_key(self) -> Rows:
        return self._key(_repeat(self.fixed.seed), _repeat(self.fixed.dk))

    def _key(self, seed: Rows, dk: Rows) -> Rows:
        """The key for the command under test, which is the next: in the slot, or as shares."""
        if self.settings.from_slot:
            self.core.store(self._shares(seed))
        self.core.measure(self.traces)
        if self.settings.from_slot:
            return SLOT
        return self._drawn(lambda noise: split_key(dk, noise, self.settings.masks))

    def _shares(self, secrets: Rows) -> Rows:
        return self._drawn(lambda noise: split(secrets, noise, self.settings.masks))

    def _drawn(self, draw: Callable[[Noise], Rows]) -> Rows:
        """Anew for each trace. Those that reuse their shares have one draw for the campaign."""
        fresh = draw(self.noise)
        if self.settings.classes != REUSE:
            return fresh
        return np.where(
            _REUSES, draw(Noise(self.settings.alg, self.settings.seed, REUSE))[0], fresh
        )

    def _or_random(self, value: bytes, lanes: NDArray[np.bool_] = _FIRST_CLASS) -> Rows:
        return np.where(lanes, _repeat(value), self.noise.rows(len(value)))

    def _rejections(self, c: Rows) -> Rows:
        return _shake(_repeat(self.fixed.seed[SECRET_BYTES:]), c)

    def _common(self, public: Rows) -> bytes:
        if (public != public[0]).any():
            raise DeviceError("a public output differs between the classes")
        return bytes(public[0])

    def _require_only_first_class(self, results: Rows, expected: bytes) -> None:
        self._require((results == _repeat(expected)).all(axis=1, keepdims=True), _FIRST_CLASS)

    def _require(self, results: NDArray[Any], expected: NDArray[Any]) -> None:
        if not np.array_equal(results, expected):
            raise DeviceError(f"{self.settings.op} gave a wrong result in some trace")


_DESIGNS = {
    ("keygen", "seed"): Experiment.keygen_seeds,
    ("store", "seed"): Experiment.stored_seeds,
    ("encaps", "message"): Experiment.messages,
    ("decaps", "key"): Experiment.keys,
    ("decaps", "validity"): Experiment.validity,
    ("decaps", REUSE): Experiment.reused_key,
    ("pairwise", REUSE): Experiment.reused_key_pair,
    ("reshare", "key"): Experiment.reshared_keys,
    ("derive", "secret"): Experiment.secrets,
    ("derive", REUSE): Experiment.reused_secret,
    ("kmac", "key"): Experiment.kmac_keys,
    ("kmac", "short-key"): Experiment.short_kmac_keys,
    ("kdf", "secret"): Experiment.kdf_secrets,
    ("wrap", "key"): Experiment.wrapped_keys,
    ("unwrap", "key"): Experiment.unwrapped_keys,
}


def _repeat(value: bytes) -> Rows:
    return np.tile(np.frombuffer(value, np.uint8), (LANES, 1))


def _shake(*parts: Rows) -> Rows:
    digests = (hashlib.shake_256(row.tobytes()).digest(SECRET_BYTES) for row in np.hstack(parts))
    return np.frombuffer(b"".join(digests), np.uint8).reshape(LANES, -1)


def _flip_a_bit(rows: Rows, noise: Noise) -> Rows:
    byte, bit = np.divmod(noise.below(8 * rows.shape[1], 1)[:, 0], 8)
    changed = rows.copy()
    changed[np.arange(LANES), byte] ^= (1 << bit).astype(np.uint8)
    return changed
