"""Password protection of PKCS#8 keys: asn1crypto reads the scheme, and pyca does the ciphers."""

from __future__ import annotations

import hashlib
import os
from enum import IntEnum
from functools import partial
from typing import Any, NoReturn

from asn1crypto import algos, core
from cryptography.hazmat.decrepit.ciphers.algorithms import Camellia, TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, modes
from cryptography.hazmat.primitives.ciphers.algorithms import AES, SM4
from cryptography.hazmat.primitives.padding import PKCS7

from kyanite._formats import asn1
from kyanite.errors import InputError, UnsupportedAlgorithm

_WRITTEN_ITERATIONS = 600_000
# A small file must not be able to ask for hours of work, or for all the memory.
_MAX_ITERATIONS = 10_000_000
_MAX_SCRYPT_BYTES = 1 << 30
_MAX_KEY_BYTES = 128

_PBES2 = "1.2.840.113549.1.5.13"
_PBKDF2 = "1.2.840.113549.1.5.12"
_SCRYPT = "1.3.6.1.4.1.11591.4.11"
_AES_256 = "2.16.840.1.101.3.4.1.42"
# The CBC ciphers of PBES2, and the bytes of their keys.
_CIPHERS: dict[str, tuple[Any, int]] = {
    "2.16.840.1.101.3.4.1.2": (AES, 16),
    "2.16.840.1.101.3.4.1.22": (AES, 24),
    _AES_256: (AES, 32),
    "1.2.840.113549.3.7": (TripleDES, 24),
    "1.2.392.200011.61.1.1.1.2": (Camellia, 16),
    "1.2.392.200011.61.1.1.1.3": (Camellia, 24),
    "1.2.392.200011.61.1.1.1.4": (Camellia, 32),
    "1.2.156.10197.1.104.2": (SM4, 16),
}
# PKCS#12's own schemes, which are triple DES with three keys or with two.
_PKCS12_KEY_BYTES = {"1.2.840.113549.1.12.1.3": 24, "1.2.840.113549.1.12.1.4": 16}


class Purpose(IntEnum):
    """What PKCS#12's derivation is asked for."""

    KEY = 1
    IV = 2
    MAC = 3


def encrypt(der: bytes, password: bytes) -> bytes:
    """Make an EncryptedPrivateKeyInfo, with PBKDF2 on HMAC-SHA-256, and AES-256 in CBC mode."""
    derivation = algos.Pbkdf2Params(
        {
            "salt": {"specified": os.urandom(16)},
            "iteration_count": _WRITTEN_ITERATIONS,
            "prf": {"algorithm": "sha256", "parameters": core.Null()},
        }
    )
    steps = asn1.Pbes2Parameters(
        {
            "kdf": {"oid": _PBKDF2, "parameters": derivation},
            "cipher": {"oid": _AES_256, "parameters": core.OctetString(os.urandom(16))},
        }
    )
    scheme = asn1.Algorithm({"oid": _PBES2, "parameters": steps})
    algorithm, iv = _cipher(scheme, password)
    padder = PKCS7(algorithm.block_size).padder()
    encryptor = Cipher(algorithm, modes.CBC(iv)).encryptor()
    data = encryptor.update(padder.update(der) + padder.finalize()) + encryptor.finalize()
    return bytes(asn1.EncryptedPrivateKeyInfo({"algorithm": scheme, "data": data}).dump())


def decrypt(der: bytes, password: bytes) -> bytes:
    """The PKCS#8 inside an EncryptedPrivateKeyInfo."""
    with asn1.parsing("encrypted private key"):
        info = asn1.EncryptedPrivateKeyInfo.load(der, strict=True)
        algorithm, iv = _cipher(info["algorithm"], password)
        decryptor = Cipher(algorithm, modes.CBC(iv)).decryptor()
        padded = decryptor.update(info["data"].native) + decryptor.finalize()
    try:
        unpadder = PKCS7(algorithm.block_size).unpadder()
        plain = unpadder.update(padded) + unpadder.finalize()
        asn1.PrivateKeyInfo.load(plain, strict=True)["key"]  # one wrong password in 256 unpads
    except asn1.PARSE_ERRORS:
        raise InputError("the password is wrong, or the key is damaged", "password") from None
    return plain


def _cipher(scheme: Any, password: bytes) -> tuple[Any, bytes]:
    """The keyed cipher of a scheme, and its initial value."""
    oid = scheme["oid"].dotted
    if oid in _PKCS12_KEY_BYTES:
        parameters = parameters_of(scheme, algos.Pbes1Params)
        key = pkcs12_kdf(parameters, password, Purpose.KEY, "sha1", _PKCS12_KEY_BYTES[oid])
        return TripleDES((2 * key)[:24]), pkcs12_kdf(parameters, password, Purpose.IV, "sha1", 8)
    if oid != _PBES2:
        _unsupported(oid)
    steps = parameters_of(scheme, asn1.Pbes2Parameters)
    if (oid := steps["cipher"]["oid"].dotted) not in _CIPHERS:
        _unsupported(oid)
    algorithm, key_bytes = _CIPHERS[oid]
    iv = parameters_of(steps["cipher"], core.OctetString).native
    return algorithm(derive(steps["kdf"], password, key_bytes)), iv


def derive(kdf: Any, password: bytes, length: int | None = None) -> bytes:
    """A key by PBKDF2 or scrypt. Unless `length` is given, the parameters must state it."""
    if kdf["oid"].dotted not in (_PBKDF2, _SCRYPT):
        _unsupported(kdf["oid"].dotted)
    is_scrypt = kdf["oid"].dotted == _SCRYPT
    parameters = parameters_of(kdf, asn1.ScryptParameters if is_scrypt else algos.Pbkdf2Params)
    length = length or _limit("bytes of key", parameters["key_length"].native, _MAX_KEY_BYTES)
    if is_scrypt:
        salt, n, r, p, _ = parameters.native.values()
        _limit("bytes of scrypt", 128 * abs(n * r * p), _MAX_SCRYPT_BYTES)
        return hashlib.scrypt(password, salt=salt, n=n, r=r, p=p, maxmem=2**31 - 1, dklen=length)
    digest = hash_name(parameters["prf"]["algorithm"])
    count = _limit("iterations", parameters["iteration_count"].native, _MAX_ITERATIONS)
    return hashlib.pbkdf2_hmac(digest, password, parameters["salt"].native, count, length)


def pkcs12_kdf(
    parameters: Any, password: bytes | None, purpose: Purpose, digest: str, length: int = 0
) -> bytes:
    """RFC 7292's appendix B.2, which neither library offers. The default length is the hash's."""
    count = _limit("iterations", parameters["iterations"].native, _MAX_ITERATIONS)
    function: Any = partial(hashlib.new, digest)
    width, length = function().block_size, length or function().digest_size
    text = "" if password is None else password.decode(errors="replace") + "\0"
    blocks = [
        int.from_bytes((part + width * part[:width])[start : start + width])
        for part in (parameters["salt"].native, text.encode("utf-16-be"))
        for start in range(0, len(part), width)
    ]
    output = b""
    while len(output) < length:
        chain = bytes([purpose]) * width + b"".join(block.to_bytes(width) for block in blocks)
        for _ in range(count):
            chain = function(chain).digest()
        output += chain
        step = int.from_bytes((width * chain)[:width]) + 1
        blocks = [(block + step) % (1 << 8 * width) for block in blocks]
    return output[:length]


def hash_name(identifier: Any) -> str:
    """What hashlib calls the hash that asn1crypto's identifier of a digest or an HMAC names."""
    if identifier.native not in hashlib.algorithms_available:
        _unsupported(identifier.dotted)
    return str(identifier.native)


def parameters_of(algorithm: Any, structure: Any) -> Any:
    """The parameters of an AlgorithmIdentifier, read as that structure."""
    return structure.load(algorithm["parameters"].dump(), strict=True)


def _limit(what: str, amount: int, limit: int) -> int:
    if not 0 < amount <= limit:
        raise InputError(f"the key's password must take from 1 to {limit:,} {what}", "size")
    return amount


def _unsupported(oid: str) -> NoReturn:
    raise UnsupportedAlgorithm(
        f"the key is encrypted with {oid:.60}, which is not supported; "
        "`openssl pkcs8 -topk8 -v2 aes256` converts it"
    )
