"""Enough of FIPS 204 to make inputs that no honest signer would. No result is computed here."""

from __future__ import annotations

import hashlib
from functools import cache as once

import numpy as np
from numpy.typing import NDArray

from kyanite._spec.algorithms import DsaSet
from kyanite._spec.formats import DSA_Q as Q

#: The last axis holds a polynomial's coefficients.
Polys = NDArray[np.int64]

N = 256
_ROOT = 1753
# Of a sampler's stream. The chance that this is too little is far below 2^-128.
_STREAM_BYTES = 1536


def pack(values: Polys, width: int) -> bytes:
    bits = values.reshape(-1, 1) >> np.arange(width) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def unpack(data: bytes, width: int) -> Polys:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))


def shake(data: bytes, length: int) -> bytes:
    return hashlib.shake_256(data).digest(length)


def centred(values: Polys, modulus: int = Q) -> Polys:
    """mod±"""
    return modulus // 2 - (modulus // 2 - values) % modulus


@once
def _transforms() -> tuple[Polys, Polys]:
    """The NTT and its inverse as matrices. A row's sum of 256 products of 23 bits fits 64."""
    powers = np.array([pow(_ROOT, exponent, Q) for exponent in range(2 * N)])
    points = np.array([2 * int(f"{index:08b}"[::-1], 2) + 1 for index in range(N)])
    exponents = np.outer(points, np.arange(N))
    return powers[exponents.T % (2 * N)], powers[-exponents % (2 * N)] * pow(N, -1, Q) % Q


def times_matrix(a_hat: Polys, vector: Polys) -> Polys:
    forward, inverse = _transforms()
    product: Polys = (a_hat * (vector % Q @ forward % Q) % Q).sum(axis=1) % Q @ inverse % Q
    return product


def times_challenge(s: DsaSet, c_tilde: bytes, vector: Polys) -> Polys:
    """SampleInBall (algorithm 29), and its product with each polynomial, unreduced."""
    stream = shake(c_tilde, _STREAM_BYTES)
    signs, candidates = int.from_bytes(stream[:8], "little"), iter(stream[8:])
    c = [0] * N
    for turn, i in enumerate(range(N - s.tau, N)):
        j = next(j for j in candidates if j <= i)
        c[i], c[j] = c[j], c[i]
        c[j] = 1 - 2 * (signs >> turn & 1)
    wrapped = np.concatenate([-vector, vector], axis=-1)
    terms = [sign * wrapped[..., N - at : 2 * N - at] for at, sign in enumerate(c) if sign]
    return np.asarray(np.sum(terms, axis=0))


def expand_a(s: DsaSet, rho: bytes) -> Polys:
    """Algorithm 32."""

    def entry(i: int, j: int) -> Polys:
        values = unpack(hashlib.shake_128(rho + bytes([j, i])).digest(_STREAM_BYTES), 24) % 2**23
        return values[values < Q][:N]

    return np.array([[entry(i, j) for j in range(s.ell)] for i in range(s.k)])


def expand_s(s: DsaSet, seed: bytes) -> tuple[Polys, Polys]:
    """Algorithm 33."""
    span = 2 * s.eta + 1

    def small(index: int) -> Polys:
        values = unpack(shake(seed + bytes([index, 0]), _STREAM_BYTES), 4)
        return np.asarray(s.eta - values[values < 15 // span * span][:N] % span)

    both = np.array([small(index) for index in range(s.ell + s.k)])
    return both[: s.ell], both[s.ell :]


def expand_mask(s: DsaSet, seed: bytes, kappa: int) -> Polys:
    """Algorithm 34."""
    width = s.gamma1_bits + 1
    streams = (shake(seed + (kappa + j).to_bytes(2, "little"), 32 * width) for j in range(s.ell))
    return (1 << s.gamma1_bits) - unpack(b"".join(streams), width).reshape(s.ell, N)


def gamma2(s: DsaSet) -> int:
    return (Q - 1) // s.gamma2_divisor


def decompose(s: DsaSet, values: Polys) -> tuple[Polys, Polys]:
    """Algorithm 36."""
    low = centred(values % Q, 2 * gamma2(s))
    high = (values % Q - low) // (2 * gamma2(s))
    wraps = high == s.gamma2_divisor // 2
    return np.where(wraps, 0, high), low - wraps
