"""Random values for each lane, and the splitting and joining of secrets."""

from __future__ import annotations

import hashlib

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.leakage.sliced import LANES, Rows
from kyanite._spec.algorithms import DsaSet

Q = 3329
SECRET_BYTES = 32
POLY_BYTES = 384

_COEFFICIENTS = 256


class Noise:
    """Random values that depend on nothing but a label, not even on NumPy's version."""

    def __init__(self, *label: object) -> None:
        self._label, self._draws = label, 0

    def rows(self, length: int) -> Rows:
        self._draws += 1
        stream = hashlib.shake_128(repr((self._label, self._draws)).encode())
        return np.frombuffer(stream.digest(LANES * length), np.uint8).reshape(LANES, -1).copy()

    def below(self, limit: int, count: int) -> NDArray[np.int64]:
        return np.asarray(self.rows(8 * count).view("<u8") % limit, np.int64)

    def polynomials(self, count: int) -> Rows:
        return _encode(self.below(Q, _COEFFICIENTS * count))


def split(secrets: Rows, noise: Noise, masks: bool = True) -> Rows:
    """Each 32-byte secret of a row, as one share and then the other."""
    plain = secrets.reshape(LANES, -1, SECRET_BYTES)
    mask = noise.rows(secrets.shape[1]).reshape(plain.shape) * np.uint8(masks)
    return np.stack([plain ^ mask, mask], axis=2).reshape(LANES, -1)


def join(shares: Rows) -> Rows:
    pairs = shares.reshape(LANES, -1, 2, SECRET_BYTES)
    return (pairs[:, :, 0] ^ pairs[:, :, 1]).reshape(LANES, -1)


def split_key(dk: Rows, noise: Noise, masks: bool = True) -> Rows:
    k = dk.shape[1] // (2 * POLY_BYTES)
    s_hat, public, z = np.hsplit(dk, [POLY_BYTES * k, -SECRET_BYTES])
    plain = _decode(s_hat).reshape(LANES, k, _COEFFICIENTS)
    mask = noise.below(Q, plain[0].size).reshape(plain.shape) * masks
    pairs = np.stack([(plain - mask) % Q, mask], axis=2)
    return np.hstack([_encode(pairs), public, split(z, noise, masks)])


def join_key(shares: Rows) -> Rows:
    k = shares.shape[1] // (3 * POLY_BYTES)
    s_hat, public, z = np.hsplit(shares, [2 * POLY_BYTES * k, -2 * SECRET_BYTES])
    pairs = _decode(s_hat).reshape(LANES, k, 2, _COEFFICIENTS)
    return np.hstack([_encode(pairs.sum(axis=2) % Q), public, join(z)])


def dsa_key_parts(s: DsaSet, sk: Rows, shares: int = 1) -> list[Rows]:
    """ρ, K, tr, s₁ ‖ s₂ and t₀."""
    lengths = 32, shares * SECRET_BYTES, s.tr_bytes, shares * sum(s.sk_parts[1:3])
    return np.hsplit(sk, np.cumsum(lengths))


def split_dsa_key(s: DsaSet, sk: Rows, noise: Noise, masks: bool = True) -> Rows:
    rho, key, tr, small, t0 = dsa_key_parts(s, sk)
    return np.hstack([rho, split(key, noise, masks), tr, split(small, noise, masks), t0])


def join_dsa_key(s: DsaSet, shares: Rows) -> Rows:
    rho, key, tr, small, t0 = dsa_key_parts(s, shares, 2)
    return np.hstack([rho, join(key), tr, join(small), t0])


def _encode(coefficients: NDArray[np.int64]) -> Rows:
    """ByteEncode12."""
    pairs = coefficients.reshape(LANES, -1, 2)
    words = pairs[..., :1] | pairs[..., 1:] << 12
    return np.asarray(words >> np.array([0, 8, 16]) & 0xFF, np.uint8).reshape(LANES, -1)


def _decode(encoded: Rows) -> NDArray[np.int64]:
    words = encoded.reshape(LANES, -1, 3).astype(np.int64) @ np.array([1, 1 << 8, 1 << 16])
    return np.stack([words & 0xFFF, words >> 12], axis=2).reshape(LANES, -1)
