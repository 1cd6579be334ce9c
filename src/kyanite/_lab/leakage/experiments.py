"""The classes of ML-KEM, and of the commands that have no parameter set."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np

from kyanite._lab.leakage.classes import FIRST_CLASS, FIXED_INPUT, Classes, repeat
from kyanite._lab.leakage.core import ENTROPY_BYTES, SLOT, start
from kyanite._lab.leakage.settings import (
    DIGEST,
    KEM_POLYNOMIAL,
    PUBLIC_KEY_REGISTERS,
    REUSE,
    Settings,
)
from kyanite._lab.leakage.shares import POLY_BYTES, SECRET_BYTES, Noise, split, split_key
from kyanite._lab.leakage.sliced import LANES, Rows

# Longer than a block of the sponge, so that it also takes the place of the secret there.
_LABEL_BYTES = 160
_SHORT_KEY_BYTES = 16
_NEED_A_KEY = ("encaps", "decaps", "pairwise", "reshare")
# The part of a public key that each register takes, and the bytes of a word. Any other public
# output passes whole, in words of four bytes.
_PUBLIC_KEY_WORDS = {KEM_POLYNOMIAL: (slice(-32), 3), DIGEST: (slice(-32, None), 4)}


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
            made += core.keygen(split(repeat(seed), noise))
            if settings.op == "decaps":
                made += core.encaps(made[0], split(repeat(m), noise))
    return Fixed(seed, m, label, *(rows[0].tobytes() for rows in made))


class Experiment(Classes[Fixed]):
    """Each design checks the results, and gives the public value that it pinned."""

    def run(self) -> None:
        public = _DESIGNS[self.settings.op, self.settings.classes](self)
        makes_key = self.settings.declassified == PUBLIC_KEY_REGISTERS
        for register in self.settings.declassified:
            part, size = _PUBLIC_KEY_WORDS[register] if makes_key else (slice(None), 4)
            data = public[part]
            words = [
                int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)
            ]
            self._audit_values(register, words)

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
        c, keys = self.core.encaps(repeat(self.fixed.ek), m)
        self._require_only_first_class(keys, keys[0].tobytes())
        return self._common(c)

    def keys(self) -> bytes:
        dk = self._fixed_or_random_key()
        keys = self.core.decaps(
            self._key(self._or_random(self.fixed.seed), dk), repeat(self.fixed.c)
        )
        self._require_only_first_class(keys, self.fixed.key)
        return self.fixed.ek

    def reshared_keys(self) -> bytes:
        dk = self._fixed_or_random_key()
        self.core.measure(self.traces)
        self._require(
            self.core.reshare(split_key(dk, self.noise, self.settings.masks_fresh_shares)), dk
        )
        return b""

    def validity(self) -> bytes:
        # Fresh in every batch: the public transforms of a reused pool would set the classes apart.
        m = self._shares(self.noise.rows(SECRET_BYTES))
        valid, sent = self.core.encaps(repeat(self.fixed.ek), m)
        c = np.where(FIRST_CLASS, valid, _flip_a_bit(valid, self.noise))
        received = self.core.decaps(self._fixed_key(), c)
        self._require(received, np.where(FIRST_CLASS, sent, self._rejections(c)))
        return b""

    def reused_key(self) -> bytes:
        c = self._or_random(self.fixed.c, FIXED_INPUT)
        keys = self.core.decaps(self._fixed_key(), c)
        self._require(keys, np.where(FIXED_INPUT, repeat(self.fixed.key), self._rejections(c)))
        return b""

    def reused_key_pair(self) -> bytes:
        """The command itself fails unless the message comes back."""
        m = split(
            self._or_random(self.fixed.m, FIXED_INPUT), self.noise, self.settings.masks_fresh_shares
        )
        self.core.pairwise(self._fixed_key(), m)
        return b""

    def secrets(self) -> bytes:
        return self._derive(self._or_random(self.fixed.m), repeat(self.fixed.label))

    def reused_secret(self) -> bytes:
        return self._derive(repeat(self.fixed.m), self._or_random(self.fixed.label, FIXED_INPUT))

    def kmac_keys(self) -> bytes:
        self.core.measure(self.traces)
        key = self._shares(self._or_random(self.fixed.m))
        return self._common(self.core.kmac(key, repeat(self.fixed.label)))

    def short_kmac_keys(self) -> bytes:
        """Each share is as long as the load unit's queue, which is where the two would meet."""
        self.core.measure(self.traces)
        shares = np.hsplit(self._shares(self._or_random(self.fixed.m)), 2)
        first, second = (share[:, :_SHORT_KEY_BYTES] for share in shares)
        return self._common(self.core.kmac_of_halves(first, second, repeat(self.fixed.label)))

    def kdf_secrets(self) -> bytes:
        self._store_for_wrap(repeat(self.fixed.seed))
        self.core.measure(self.traces)
        self.core.kdf(repeat(self.fixed.label))
        wrapped = self.core.wrap()
        self._require_only_first_class(wrapped, wrapped[0].tobytes())
        return b""

    def wrapped_keys(self) -> bytes:
        self._store_for_wrap(self._or_random(self.fixed.seed))
        self.core.kdf(repeat(self.fixed.label))
        self.core.measure(self.traces)
        return self._common(self.core.wrap())

    def unwrapped_keys(self) -> bytes:
        """The random class decrypts to noise, which passes since the expected IV is pinned."""
        self._store_for_wrap(repeat(self.fixed.seed))
        self.core.kdf(repeat(self.fixed.label))
        wrapped = bytes(self.core.wrap()[0])
        self.core.measure(self.traces)
        self.core.unwrap(repeat(wrapped))
        return wrapped

    def _store_for_wrap(self, seed: Rows) -> None:
        self.core.store_for_wrap(self._shares(self._or_random(self.fixed.m)), self._shares(seed))

    def _derive(self, secret: Rows, label: Rows) -> bytes:
        shares = self._shares(secret)
        if self.settings.from_slot:
            length = ENTROPY_BYTES * self.settings.build.runs
            self.core.derive_into_slot(shares, self._drawn(lambda noise: noise.rows(length)))
            shares, secret = SLOT, _shake(secret)
        self.core.measure(self.traces)
        self._require(self.core.derive(shares, label), _shake(secret, label))
        return b""

    def _fixed_or_random_key(self) -> Rows:
        other, k = repeat(self.fixed.dk), self.settings.parameters.k
        other[:, : POLY_BYTES * k] = self.noise.polynomials(k)
        other[:, -SECRET_BYTES:] = self.noise.rows(SECRET_BYTES)
        return np.where(FIRST_CLASS, repeat(self.fixed.dk), other)

    def _fixed_key(self) -> Rows:
        return self._key(repeat(self.fixed.seed), repeat(self.fixed.dk))

    def _key(self, seed: Rows, dk: Rows) -> Rows:
        """The key for the command under test, which is the next: in the slot, or as shares."""
        if self.settings.from_slot:
            self.core.store(self._shares(seed))
        self.core.measure(self.traces)
        if self.settings.from_slot:
            return SLOT
        return self._drawn(lambda noise: split_key(dk, noise, self.settings.masks_fresh_shares))

    def _rejections(self, c: Rows) -> Rows:
        return _shake(repeat(self.fixed.seed[SECRET_BYTES:]), c)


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


def _shake(*parts: Rows) -> Rows:
    digests = (hashlib.shake_256(row.tobytes()).digest(SECRET_BYTES) for row in np.hstack(parts))
    return np.frombuffer(b"".join(digests), np.uint8).reshape(LANES, -1)


def _flip_a_bit(rows: Rows, noise: Noise) -> Rows:
    byte, bit = np.divmod(noise.below(8 * rows.shape[1], 1)[:, 0], 8)
    changed = rows.copy()
    changed[np.arange(LANES), byte] ^= (1 << bit).astype(np.uint8)
    return changed
