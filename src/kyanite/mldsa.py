"""ML-DSA (FIPS 204) on the core."""

from __future__ import annotations

import copy
import hashlib
import os
from typing import ClassVar, Literal, Self

from kyanite._api.keys import PrivateKey, PublicKey
from kyanite._api.measure import record
from kyanite._runtime.prehash import oid_and_digest, standard_name
from kyanite._runtime.user_input import Buffer, Message, as_bytes, as_stream, require_length
from kyanite._spec.algorithms import ML_DSA_44, ML_DSA_65, ML_DSA_87
from kyanite.errors import AlreadyFinalized, InputError, InvalidSignature

__all__ = [
    "MLDSA44PrivateKey",
    "MLDSA44PublicKey",
    "MLDSA65PrivateKey",
    "MLDSA65PublicKey",
    "MLDSA87PrivateKey",
    "MLDSA87PublicKey",
    "MLDSAMuHasher",
    "MLDSAPrivateKey",
    "MLDSAPublicKey",
]

_Format = Literal["pure", "prehash", "internal", "mu"]

_RND_BYTES = 32
_MU_BYTES = 64
_TR_BYTES = 64
_MAX_CONTEXT_BYTES = 255
_RHO_BYTES = 32
_T1_POLYNOMIAL_BYTES = 256 * 10 // 8


class MLDSAPublicKey(PublicKey):
    """A verification key of any parameter set. Each method raises `InvalidSignature` or passes."""

    def verify(
        self,
        signature: Buffer,
        data: Message,
        context: Buffer | None = None,
        *,
        prehash: str | None = None,
    ) -> None:
        """Verify a signature of `data`. `prehash` names a hash function, for HashML-DSA."""
        if (prehash := _prehash_for(self, prehash)) is None:
            self._verify(signature, data, "pure", context)
        else:
            self._verify(signature, oid_and_digest(prehash, data), "prehash", context)

    def verify_mu(self, signature: Buffer, mu: Buffer) -> None:
        """Verify a signature, given the 64-byte message representative."""
        self._verify(signature, require_length("mu", as_bytes(mu), _MU_BYTES), "mu")

    def verify_internal(self, signature: Buffer, data: Message) -> None:
        """Run ML-DSA.Verify_internal, for which `data` is the already formatted M'."""
        self._verify(signature, data, "internal")

    def _verify(
        self, signature: Buffer, data: Message, format: _Format, context: Buffer | None = None
    ) -> None:
        try:
            result = self._device.dsa_verify(
                self._parameters.level,
                self._public,
                as_bytes(signature),
                as_stream(data),
                context=_context_bytes(context),
                format=format,
            )
        except InputError as error:
            # Every other length is checked by now, and FIPS 204 (3.6.2) counts this one as false.
            if error.reason == "length":
                raise InvalidSignature(str(error)) from None
            raise
        record(self.algorithm, "verify", result)

    def _check(self) -> None:
        require_length("pk", self._public, _RHO_BYTES + self._parameters.k * _T1_POLYNOMIAL_BYTES)


class MLDSAPrivateKey(PrivateKey):
    """A signing key of any parameter set. Signing is hedged unless `deterministic` is set."""

    _SEED_BYTES = 32
    _public_class: ClassVar[type[MLDSAPublicKey]]

    def public_key(self) -> MLDSAPublicKey:
        """Return the matching verification key."""
        key = self._public_class._unchecked(self._public, self._device_name)
        key._prehash = self._prehash
        return key

    def sign(
        self,
        data: Message,
        context: Buffer | None = None,
        *,
        prehash: str | None = None,
        deterministic: bool = False,
    ) -> bytes:
        """Sign `data`. `prehash` names a hash function, for HashML-DSA.

        A pre-hash with fewer than 256, 384 or 512 bits lowers the security level of ML-DSA-44,
        -65 or -87.
        """
        if (prehash := _prehash_for(self, prehash)) is None:
            return self._sign(data, "pure", deterministic, context)
        return self._sign(oid_and_digest(prehash, data), "prehash", deterministic, context)

    def sign_mu(self, mu: Buffer, *, deterministic: bool = False) -> bytes:
        """Sign a 64-byte message representative, which already covers the key and context."""
        return self._sign(require_length("mu", as_bytes(mu), _MU_BYTES), "mu", deterministic)

    def sign_internal(self, data: Message, *, deterministic: bool = False) -> bytes:
        """Run ML-DSA.Sign_internal, for which `data` is the already formatted M'."""
        return self._sign(data, "internal", deterministic)

    def _sign(
        self, data: Message, format: _Format, deterministic: bool, context: Buffer | None = None
    ) -> bytes:
        result = self._device.dsa_sign(
            self._parameters.level,
            self._expanded,
            as_stream(data),
            rnd=bytes(_RND_BYTES) if deterministic else os.urandom(_RND_BYTES),
            context=_context_bytes(context),
            format=format,
        )
        return record(self.algorithm, "sign", result)

    def _expand(self, seed: bytes) -> tuple[bytes, bytes]:
        result = self._device.dsa_keygen(self._parameters.level, seed)
        return record(self.algorithm, "keygen", result)

    def _check_and_recover_public(self) -> bytes:
        result = self._device.dsa_check_sk(self._parameters.level, self._expanded)
        return record(self.algorithm, "check_sk", result)


class MLDSA44PublicKey(MLDSAPublicKey):
    """An ML-DSA-44 public key."""

    _parameters = ML_DSA_44


class MLDSA44PrivateKey(MLDSAPrivateKey):
    """An ML-DSA-44 private key."""

    _parameters = ML_DSA_44
    _public_class = MLDSA44PublicKey


class MLDSA65PublicKey(MLDSAPublicKey):
    """An ML-DSA-65 public key."""

    _parameters = ML_DSA_65


class MLDSA65PrivateKey(MLDSAPrivateKey):
    """An ML-DSA-65 private key."""

    _parameters = ML_DSA_65
    _public_class = MLDSA65PublicKey


class MLDSA87PublicKey(MLDSAPublicKey):
    """An ML-DSA-87 public key."""

    _parameters = ML_DSA_87


class MLDSA87PrivateKey(MLDSAPrivateKey):
    """An ML-DSA-87 private key."""

    _parameters = ML_DSA_87
    _public_class = MLDSA87PublicKey


class MLDSAMuHasher:
    """Computes μ for `sign_mu` and `verify_mu` on the host, as a pre-hash is computed."""

    def __init__(self, public_key: MLDSAPublicKey, context: Buffer | None = None) -> None:
        if not isinstance(public_key, MLDSAPublicKey):
            raise TypeError("public_key must be an ML-DSA public key")
        if public_key._prehash is not None:
            raise InputError("this μ is pure ML-DSA's, and the key is for HashML-DSA", "argument")
        context = _context_bytes(context)
        if len(context) > _MAX_CONTEXT_BYTES:
            raise InputError(f"the context is longer than {_MAX_CONTEXT_BYTES} bytes", "ctx_length")
        tr = hashlib.shake_256(public_key.public_bytes_raw()).digest(_TR_BYTES)
        self._state = hashlib.shake_256(tr + bytes([0, len(context)]) + context)
        self._finalized = False

    def update(self, data: Buffer) -> None:
        """Add the next part of the message."""
        self._require_open()
        self._state.update(data)

    def copy(self) -> Self:
        """Return a hasher that goes on from the same point."""
        self._require_open()
        other = copy.copy(self)
        other._state = self._state.copy()
        return other

    def finalize(self) -> bytes:
        """Return μ."""
        self._require_open()
        self._finalized = True
        return self._state.digest(_MU_BYTES)

    def _require_open(self) -> None:
        if self._finalized:
            raise AlreadyFinalized("the hasher has already given its result")


def _prehash_for(key: MLDSAPublicKey | MLDSAPrivateKey, asked: str | None) -> str | None:
    if asked is None:
        return key._prehash
    if key._prehash not in (None, standard_name(asked)):
        raise InputError(f"the key is for HashML-DSA with {key._prehash} only", "argument")
    return asked


def _context_bytes(context: Buffer | None) -> bytes:
    return b"" if context is None else as_bytes(context)
