"""ML-KEM on `masked` and ML-DSA on `hardened`, for callers that keep their secrets in shares.

`mlkem`, `mldsa` and `keystore` work on them too, with plain secrets that the driver splits.
"""

from __future__ import annotations

from kyanite._api.measure import record
from kyanite._runtime.masked import MaskedDevice
from kyanite._runtime.modulus import naming_bad_coefficient
from kyanite._runtime.request import SHARES, Port, Shares
from kyanite._runtime.user_input import Buffer, as_bytes, quoted
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS
from kyanite._spec.names import spelled
from kyanite._spec.operations import BY_NAME
from kyanite.errors import UnsupportedAlgorithm

__all__ = ["decapsulate", "encapsulate", "generate", "join", "reshare", "sign", "split"]

_KEM = {entry.name: entry.level for entry in KEM_SETS}
_DSA = {entry.name: entry.level for entry in DSA_SETS}
_SIGNING_KEY_LENGTHS = {
    BY_NAME["dsa_sign"].argument("sk").layout_for(entry).length(SHARES) for entry in DSA_SETS
}


def split(secret: Buffer) -> bytes:
    """Return fresh shares of a 32-byte secret, a 64-byte seed or an expanded private key."""
    return _device().split(as_bytes(secret))


def join(shares: Buffer) -> bytes:
    """Return the secret, seed or private key that these are the shares of."""
    return _device().join(as_bytes(shares))


def reshare(shares: Buffer) -> bytes:
    """Return new shares of the same secret, seed or private key. The core never joins them."""
    old = as_bytes(shares)
    return record("shares", "reshare", _device(len(old) in _SIGNING_KEY_LENGTHS).reshare(old))


def generate(algorithm: str, seed: Buffer | None = None) -> tuple[bytes, bytes]:
    """Return a public key and its private key's shares, from a seed's shares or from entropy."""
    level = _level(algorithm, _KEM | _DSA)
    if spelled(algorithm, _DSA) in _DSA:
        shares = None if seed is None else as_bytes(seed)
        return record(algorithm, "keygen", _device(signs=True).dsa_keygen_shares(level, shares))
    if seed is None:
        return record(algorithm, "keygen", _device().kem_generate_shares(level))
    return record(algorithm, "keygen", _device().kem_keygen_shares(level, as_bytes(seed)))


def encapsulate(algorithm: str, public_key: Buffer) -> tuple[bytes, bytes]:
    """Return the shares of a fresh secret and its ciphertext, in that order."""
    level, ek = _level(algorithm, _KEM), as_bytes(public_key)
    with naming_bad_coefficient(ek):
        result = _device().kem_encaps_to(level, ek, Port.ENTROPY, Shares())
    ciphertext, secret = record(algorithm, "encaps", result)
    return secret, ciphertext


def decapsulate(algorithm: str, private_key: Buffer, ciphertext: Buffer) -> bytes:
    """Return the shares of the secret, given those of the private key."""
    level = _level(algorithm, _KEM)
    result = _device().kem_decaps_shares(level, as_bytes(private_key), as_bytes(ciphertext))
    return record(algorithm, "decaps", result)


def sign(algorithm: str, private_key: Buffer, message: Buffer, context: Buffer = b"") -> bytes:
    """Return a hedged ML-DSA signature, given the shares of the private key."""
    level, sk = _level(algorithm, _DSA), Shares(as_bytes(private_key))
    result = _device(signs=True).dsa_sign(
        level, sk, as_bytes(message), rnd=Port.ENTROPY, context=as_bytes(context)
    )
    return record(algorithm, "sign", result)


def _device(signs: bool = False) -> MaskedDevice:
    return MaskedDevice.shared("sim:hardened" if signs else "sim:masked")


def _level(algorithm: str, levels: dict[str, int]) -> int:
    algorithm = spelled(algorithm, levels)
    if algorithm not in levels:
        choices = ", ".join(levels)
        raise UnsupportedAlgorithm(f"unknown algorithm {quoted(algorithm)}; choose from {choices}")
    return levels[algorithm]
