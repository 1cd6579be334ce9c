"""ML-DSA (FIPS 204) with its inner values, for pure signing with an empty context.

No trace comes from here. It finds inputs whose attempts end as a class needs, and says which values
the core may unmask on the way.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kyanite._spec.algorithms import DsaSet
from kyanite._spec.formats import DSA_Q

Polys = NDArray[np.int64]

N = 256
_DROPPED_BITS = 13
_ROOT = 1753
_ZETAS = np.array([pow(_ROOT, int(f"{i:08b}"[::-1], 2), DSA_Q) for i in range(N)])
# Of each rejection sampler's stream. None needs as many, but with a chance below 2⁻²⁵⁶.
_STREAM_BYTES = 1200
_SIGN_BYTES = 8


def pack(values: Polys, width: int) -> NDArray[np.uint8]:
    """SimpleBitPack (algorithm 16), along the last axis."""
    bits = (values[..., None] >> np.arange(width) & 1).astype(np.uint8)
    return np.packbits(bits.reshape(*values.shape[:-1], -1), axis=-1, bitorder="little")


def _unpack(data: bytes, width: int) -> Polys:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return np.asarray(bits.reshape(-1, width) @ (1 << np.arange(width)), np.int64)


def _hash(length: int, *parts: bytes) -> bytes:
    return hashlib.shake_256(b"".join(parts)).digest(length)


def _ntt(polys: Polys) -> Polys:
    """Algorithm 41."""
    for blocks in (1 << layer for layer in range(8)):
        halves = polys.reshape(-1, blocks, 2, N // blocks // 2)
        low, high = halves[:, :, 0], halves[:, :, 1] * _ZETAS[blocks : 2 * blocks, None]
        polys = np.stack([low + high, low - high], axis=2) % DSA_Q
    return polys.reshape(-1, N)


def _inverse_ntt(polys: Polys) -> Polys:
    """Algorithm 42."""
    for blocks in (128 >> layer for layer in range(8)):
        halves = polys.reshape(-1, blocks, 2, N // blocks // 2) % DSA_Q
        low, high = halves[:, :, 0], halves[:, :, 1]
        zetas = _ZETAS[blocks : 2 * blocks][::-1, None]
        polys = np.stack([low + high, (high - low) * zetas], axis=2)
    return polys.reshape(-1, N) % DSA_Q * pow(N, -1, DSA_Q) % DSA_Q


def _centred(values: Polys, modulus: int = DSA_Q) -> Polys:
    """mod±."""
    return (values + (modulus - 1) // 2) % modulus - (modulus - 1) // 2


class Key:
    """ML-DSA.KeyGen_internal (algorithm 6). `rejected` marks each half-byte that ExpandS read."""

    def __init__(self, s: DsaSet, xi: bytes) -> None:
        seeds = _hash(128, xi, bytes([s.k, s.ell]))
        self.set, self.rho, self.key = s, seeds[:32], seeds[96:]
        small, self.rejected = [], []
        for index in range(s.ell + s.k):
            halves = _unpack(_hash(_STREAM_BYTES, seeds[32:96], bytes([index, 0])), 4)
            rejected = halves >= {2: 15, 4: 9}[s.eta]
            taken = np.flatnonzero(~rejected)[:N]
            small.append(s.eta - halves[taken] % (2 * s.eta + 1))
            self.rejected.append(rejected[: taken[-1]])
        s1, s2 = np.split(np.array(small), [s.ell])
        self.a_hat = np.array([[self._entry(i, j) for j in range(s.ell)] for i in range(s.k)])
        self.t = (self.times_a(s1) + s2) % DSA_Q
        t0 = _centred(self.t, 1 << _DROPPED_BITS)
        self.s1_hat, self.s2_hat, self.t0_hat = _ntt(s1), _ntt(s2), _ntt(t0)
        self.pk = self.rho + pack(self.t - t0 >> _DROPPED_BITS, 10).tobytes()
        self.tr = _hash(s.tr_bytes, self.pk)
        encoded = (
            pack(s.eta - np.array(small), (2 * s.eta).bit_length()),
            pack((1 << _DROPPED_BITS - 1) - t0, _DROPPED_BITS),
        )
        self.sk = self.rho + self.key + self.tr + b"".join(part.tobytes() for part in encoded)

    def _entry(self, i: int, j: int) -> Polys:
        """RejNTTPoly (algorithm 30)."""
        stream = hashlib.shake_128(self.rho + bytes([j, i])).digest(_STREAM_BYTES)
        values = _unpack(stream, 24) % (1 << 23)
        return values[values < DSA_Q][:N]

    def times_a(self, vector: Polys) -> Polys:
        return _inverse_ntt((self.a_hat * _ntt(vector)).sum(axis=1))


@dataclass(frozen=True)
class Attempt:
    """One pass through the loop of ML-DSA.Sign_internal (algorithm 7). The first is number 0."""

    key: Key
    message: bytes
    rnd: bytes
    number: int = 0

    @cached_property
    def _mu(self) -> bytes:
        return _hash(64, self.key.tr, bytes(2), self.message)

    @cached_property
    def _y(self) -> Polys:
        s, seed = self.key.set, _hash(64, self.key.key, self.rnd, self._mu)
        nonces = ((self.number * s.ell + j).to_bytes(2, "little") for j in range(s.ell))
        stream = b"".join(_hash(32 * (s.gamma1_bits + 1), seed, nonce) for nonce in nonces)
        return (1 << s.gamma1_bits) - _unpack(stream, s.gamma1_bits + 1).reshape(-1, N)

    @cached_property
    def _w(self) -> Polys:
        return self.key.times_a(self._y)

    @property
    def _gamma2(self) -> int:
        return (DSA_Q - 1) // self.key.set.gamma2_divisor

    def _high_bits(self, r: Polys) -> Polys:
        """Algorithm 37."""
        alpha = 2 * self._gamma2
        return (r - _centred(r, alpha)) // alpha % (self.key.set.gamma2_divisor // 2)

    @cached_property
    def w1(self) -> Polys:
        return self._high_bits(self._w)

    @cached_property
    def _c_tilde(self) -> bytes:
        s = self.key.set
        encoded = pack(self.w1, (s.gamma2_divisor // 2 - 1).bit_length())
        return _hash(s.lambda_bits // 4, self._mu, encoded.tobytes())

    @cached_property
    def _ball(self) -> tuple[Polys, int]:
        """SampleInBall (algorithm 29), and how many bytes it passed over."""
        stream, c = _hash(_STREAM_BYTES, self._c_tilde), np.zeros(N, np.int64)
        signs, picks = _unpack(stream[:_SIGN_BYTES], 1), iter(stream[_SIGN_BYTES:])
        skipped = 0
        for i, sign in zip(range(N - self.key.set.tau, N), signs, strict=False):
            while (j := next(picks)) > i:
                skipped += 1
            c[i], c[j] = c[j], 1 - 2 * sign
        return c, skipped

    @property
    def skipped_bytes(self) -> int:
        """Each costs SampleInBall a cycle."""
        return self._ball[1]

    @cached_property
    def _c_hat(self) -> Polys:
        return _ntt(self._ball[0])

    def _times_c(self, vector_hat: Polys) -> Polys:
        return _centred(_inverse_ntt(self._c_hat * vector_hat))

    @cached_property
    def z(self) -> Polys:
        return self._y + self._times_c(self.key.s1_hat)

    @cached_property
    def r(self) -> Polys:
        """w - c·s₂, modulo q."""
        return (self._w - self._times_c(self.key.s2_hat)) % DSA_Q

    @property
    def _beta(self) -> int:
        return self.key.set.tau * self.key.set.eta

    @property
    def z_passes(self) -> bool:
        return bool(np.abs(self.z).max() < (1 << self.key.set.gamma1_bits) - self._beta)

    @property
    def r0_passes(self) -> bool:
        r0 = _centred(self.r - 2 * self._gamma2 * self._high_bits(self.r))
        return bool(np.abs(r0).max() < self._gamma2 - self._beta)

    @cached_property
    def ct0(self) -> Polys:
        return self._times_c(self.key.t0_hat)

    @cached_property
    def hints(self) -> NDArray[np.bool_]:
        moved = self._high_bits((self.r + self.ct0) % DSA_Q)
        return np.asarray(moved != self._high_bits(self.r))

    @property
    def accepted(self) -> bool:
        if not (self.z_passes and self.r0_passes):
            return False
        small = np.abs(self.ct0).max() < self._gamma2
        return bool(small and self.hints.sum() <= self.key.set.omega)

    @property
    def signature(self) -> bytes:
        """sigEncode (algorithm 26), of an accepted attempt."""
        s = self.key.set
        z = pack((1 << s.gamma1_bits) - self.z, s.gamma1_bits + 1)
        positions = bytes(np.nonzero(self.hints)[1].tolist()).ljust(s.omega, b"\0")
        totals = bytes(self.hints.sum(axis=1).cumsum().tolist())
        return self._c_tilde + z.tobytes() + positions + totals
