"""Makes ML-DSA signatures that fail one check, and finds attempts that one check rejects."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from kyanite._lab.faults import polynomials as poly
from kyanite._lab.faults.polynomials import N, Polys, pack, shake
from kyanite._spec.algorithms import DsaSet
from kyanite._spec.formats import DSA_Q

_DROPPED_BITS = 13
_MOST_ATTEMPTS = 64  # more than a faulty run is given the time for


@dataclass(frozen=True)
class Attempt:
    """One turn of the signing loop. The counts are of the coefficients that are too large."""

    c_tilde: bytes
    z: Polys
    hints: Polys
    large_z: int
    large_r0: int
    hints_serve: bool  # and leave a byte of padding

    @property
    def rejections(self) -> tuple[int, int, int]:
        return self.large_z, self.large_r0, not self.hints_serve


class Signer:
    """The key pair of a seed (algorithm 6)."""

    def __init__(self, s: DsaSet, seed: bytes) -> None:
        self._s = s
        self._z_limit = 2**s.gamma1_bits - s.tau * s.eta
        seeds = shake(seed + bytes([s.k, s.ell]), 128)
        self._key, self._a_hat = seeds[96:], poly.expand_a(s, seeds[:32])
        self._s1, self._s2 = poly.expand_s(s, seeds[32:96])
        t = (poly.times_matrix(self._a_hat, self._s1) + self._s2) % DSA_Q
        self._t0 = poly.centred(t, 2**_DROPPED_BITS)
        self.pk = seeds[:32] + pack((t - self._t0) >> _DROPPED_BITS, 10)

    def _encode(self, attempt: Attempt) -> bytes:
        """Algorithm 26."""
        s = self._s
        places, ends = np.nonzero(attempt.hints)[1], attempt.hints.sum(axis=1).cumsum()
        hints = bytes(places.tolist()).ljust(s.omega, b"\0") + bytes(ends.tolist())
        return attempt.c_tilde + pack(2**s.gamma1_bits - attempt.z, s.gamma1_bits + 1) + hints

    def find_rnd(self, message: bytes, check: str, chance: random.Random) -> tuple[bytes, Attempt]:
        """One with which signing takes two attempts, and the first of those. Only one coefficient
        is wrong with it, of `check`, which is "z" or "r0".
        """
        mu, wanted = self._mu(message), (check == "z", check == "r0", False)
        while True:
            rnd = chance.randbytes(32)
            attempts = self._attempts(mu, rnd)
            first = next(attempts)
            if first.rejections == wanted and not any(next(attempts).rejections):
                return rnd, first

    def later_signatures(self, message: bytes, rnd: bytes) -> list[bytes]:
        """What the loop would accept if it went on after the attempt that it does accept."""
        attempts = itertools.islice(self._attempts(self._mu(message), rnd), _MOST_ATTEMPTS)
        return [self._encode(each) for each in attempts if not any(each.rejections)][1:]

    def _attempts(self, mu: bytes, rnd: bytes) -> Iterator[Attempt]:
        seed = shake(self._key + rnd + mu, 64)
        for kappa in itertools.count(0, self._s.ell):
            yield self._attempt(mu, poly.expand_mask(self._s, seed, kappa))

    def forge(self, kind: str, message: bytes, chance: random.Random) -> bytes:
        """One of FORGERIES."""
        return FORGERIES[kind](self, self._mu(message), chance)

    def _mu(self, message: bytes) -> bytes:
        """With an empty context."""
        return shake(shake(self.pk, 64) + bytes(2) + message, 64)

    def _commit(self, mu: bytes, y: Polys) -> tuple[Polys, bytes]:
        s, w = self._s, poly.times_matrix(self._a_hat, y)
        w1 = pack(poly.decompose(s, w)[0], (s.gamma2_divisor // 2 - 1).bit_length())
        return w, shake(mu + w1, s.lambda_bits // 4)

    def _attempt(self, mu: bytes, y: Polys, error: int = 0) -> Attempt:
        """Algorithm 7, steps 12 to 28, with `error` added to c̃ before anything is made of it."""
        s = self._s
        w, digest = self._commit(mu, y)
        c_tilde = (int.from_bytes(digest, "little") ^ error).to_bytes(len(digest), "little")
        products = poly.times_challenge(s, c_tilde, np.vstack([self._s1, self._s2, self._t0]))
        cs1, cs2, ct0 = np.split(products, [s.ell, s.ell + s.k])
        high, r0 = poly.decompose(s, w - cs2)
        hints = (poly.decompose(s, w - cs2 + ct0)[0] != high).astype(np.int64)
        return Attempt(
            c_tilde,
            y + cs1,
            hints,
            int((abs(y + cs1) >= self._z_limit).sum()),
            int((abs(r0) >= poly.gamma2(s) - s.tau * s.eta).sum()),
            bool(abs(ct0).max() < poly.gamma2(s) and hints.sum() < s.omega),
        )

    def _masks(self, chance: random.Random) -> Iterator[Polys]:
        """Each is so small that its z passes."""
        seed = chance.randbytes(64)
        for kappa in itertools.count(0, self._s.ell):
            yield poly.expand_mask(self._s, seed, kappa) * 15 // 16

    def _accepted(self, mu: bytes, chance: random.Random, error: int = 0) -> Attempt:
        attempts = (self._attempt(mu, y, error) for y in self._masks(chance))
        return next(each for each in attempts if not any(each.rejections))

    def _wrong_hash(self, mu: bytes, chance: random.Random) -> bytes:
        error = 1 << chance.randrange(2 * self._s.lambda_bits)
        return self._encode(self._accepted(mu, chance, error))

    def _large_z(self, mu: bytes, chance: random.Random) -> bytes:
        place, masks = divmod(chance.randrange(self._s.ell * N), N), self._masks(chance)
        while True:
            y = next(masks)
            y[place] = self._z_limit  # which z keeps if c·s₁ is zero there
            attempt = self._attempt(mu, y)
            if attempt.z[place] == self._z_limit and attempt.rejections == (1, 0, False):
                return self._encode(attempt)

    def _hint_padding(self, mu: bytes, chance: random.Random) -> bytes:
        signature = bytearray(self._encode(self._accepted(mu, chance)))
        signature[-1 - self._s.k - chance.randrange(self._s.omega - signature[-1])] ^= 1
        return bytes(signature)

    def _hint_order(self, mu: bytes, chance: random.Random) -> bytes:
        """One hint is listed twice."""
        attempt = self._accepted(mu, chance)
        signature, counts = bytearray(self._encode(attempt)), attempt.hints.sum(axis=1)
        at = len(signature) - self._s.sig_parts[2] + counts[: counts.argmax()].sum()
        signature.insert(at, signature[at])
        del signature[-1 - self._s.k]
        for index in range(counts.argmax() - self._s.k, 0):
            signature[index] += 1
        return bytes(signature)

    def _keyless(self, mu: bytes, chance: random.Random) -> bytes:
        y, no_hints = next(self._masks(chance)), np.zeros((self._s.k, N), np.int64)
        return self._encode(Attempt(self._commit(mu, y)[1], y, no_hints, 0, 0, True))


#: Each fails one check. `keyless` needs no private key, and would pass if c·t₁ were zero.
FORGERIES: dict[str, Callable[[Signer, bytes, random.Random], bytes]] = {
    "hash": Signer._wrong_hash,
    "norm": Signer._large_z,
    "hint-padding": Signer._hint_padding,
    "hint-order": Signer._hint_order,
    "keyless": Signer._keyless,
}
