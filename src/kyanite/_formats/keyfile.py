"""Key files in PEM and DER: PKCS#8, PKCS#12, SubjectPublicKeyInfo and X.509 certificates.

This module knows the syntax only. Whether a key is sound is for the core to say.
"""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from asn1crypto import core, parser, pem

from kyanite._formats import asn1, bundle, key_encryption
from kyanite._formats.key_detection import is_der_key
from kyanite._formats.text import decode_printed, refuse_wide_text
from kyanite._spec.algorithms import (
    DSA_SETS,
    KEM_SETS,
    NIST_ALGORITHMS_ARC,
    X25519,
    X_WING,
    DsaSet,
    KemSet,
    ParameterSet,
)
from kyanite.errors import InputError, UnsupportedAlgorithm

MAX_KEY_FILE_BYTES = 1 << 20

PRIVATE, ENCRYPTED, PUBLIC = "PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "PUBLIC KEY"
_CERTIFICATES = ("CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE")
_BUNDLE = "PKCS12"
#: Names a key in a token. Its body is no DER, but a record that sw/token reads.
REFERENCE = "KYANITE TOKEN KEY"


class KeyType(NamedTuple):
    """What an object identifier says: the parameter set, and for HashML-DSA the pre-hash."""

    parameters: ParameterSet
    prehash: str | None = None


@dataclass(frozen=True)
class PrivateKeyParts:
    """What a PKCS#8 file holds: a seed, an expanded key or both, and perhaps the public key."""

    type: KeyType
    seed: bytes | None = field(default=None, repr=False)
    expanded: bytes | None = field(default=None, repr=False)
    public_keys: tuple[bytes, ...] = field(default=(), repr=False)


_OIDS = {KeyType(each): each.oid for each in (*KEM_SETS, *DSA_SETS, X25519, X_WING)} | {
    KeyType(each, "SHA2-512"): f"{NIST_ALGORITHMS_ARC}.3.{32 + each.level}" for each in DSA_SETS
}
_TYPES = {oid: key_type for key_type, oid in _OIDS.items()}
_STRUCTURES_BY_LABEL = {
    PRIVATE: asn1.PrivateKeyInfo,
    PUBLIC: asn1.PublicKeyInfo,
    **dict.fromkeys(_CERTIFICATES, asn1.Certificate),
    ENCRYPTED: asn1.EncryptedPrivateKeyInfo,
    _BUNDLE: asn1.Bundle,
}
_LABELS_BY_BAG = {"1.2.840.113549.1.12.10.1.1": PRIVATE, "1.2.840.113549.1.12.10.1.2": ENCRYPTED}
_PEM_MARKER = b"-----BEGIN "
# A block's label, and its text up to the next block.
_PEM_BLOCK = re.compile(rb"(?ms)^-----BEGIN ([A-Z0-9 ]+)-----.*?(?=^-----BEGIN |\Z)")
_PADDING = b"\0 \t\r\n"  # what editors and transfers add after DER


def encode_public_key(key_type: KeyType, key: bytes) -> bytes:
    """Write a SubjectPublicKeyInfo in DER."""
    return bytes(asn1.PublicKeyInfo({"algorithm": {"oid": _OIDS[key_type]}, "key": key}).dump())


def encode_private_key(key_type: KeyType, seed: bytes | None, expanded: bytes) -> bytes:
    """Write PKCS#8 in DER, with the seed alone or, where that is unknown, the expanded key."""
    if key_type.parameters is X_WING:
        key = expanded  # its draft wraps it in nothing
    elif key_type.parameters is X25519 or seed is None:
        key = core.OctetString(expanded).dump()
    else:
        key = asn1.PrivateKey({"seed": seed}).dump()
    fields = {"version": 0, "algorithm": {"oid": _OIDS[key_type]}, "key": key}
    return bytes(asn1.PrivateKeyInfo(fields).dump())


def armour(label: str, der: bytes) -> bytes:
    """Write DER as PEM."""
    return bytes(pem.armor(label, der))


def is_pem(data: bytes) -> bool:
    """Whether a key file is in PEM, and not in DER."""
    return _as_der(data) is None and _PEM_MARKER in data


def decode_public_key(data: bytes) -> tuple[KeyType, bytes]:
    """Read the first public key or certificate in a file. In a chain, that is the leaf."""
    label, der = _find(data, "public key or certificate", PUBLIC, *_CERTIFICATES)[0]
    with asn1.parsing(label.lower()):
        # OpenSSL's settings of trust follow a trusted certificate.
        info = _STRUCTURES_BY_LABEL[label].load(der, strict=label != "TRUSTED CERTIFICATE")
        if label != PUBLIC:
            info = info["body"]["public_key_info"]
        return _key_type(info["algorithm"]), _whole_bytes(info["key"])


def find_reference(data: bytes) -> bytes | None:
    """The body of the reference to a token's key, if the file has one."""
    objects = _objects(data)
    keys = [each for each in objects if each[0] in (REFERENCE, PRIVATE, ENCRYPTED)]
    if all(label != REFERENCE for label, _ in keys):
        return None
    if len(keys) > 1:
        raise InputError("there is more than one private key", "format")
    return keys[0][1]


def has_private_key(data: bytes) -> bool:
    """Whether a file has a private key, and not only public keys and certificates."""
    return any(label in (PRIVATE, ENCRYPTED, _BUNDLE) for label, _ in _objects(data))


def certificates(data: bytes) -> list[bytes]:
    """The DER of each certificate in a file, whatever the algorithm of its key."""
    found = [der for label, der in _objects(data) if label in _CERTIFICATES]
    with asn1.parsing("certificate"):
        for der in found:
            asn1.Certificate.load(der)["body"]["public_key_info"]
        # OpenSSL's settings of trust follow a trusted certificate.
        return [der[: parser.peek(der)] for der in found]


def is_encrypted(data: bytes) -> bool:
    """Whether the private key in a file needs a password."""
    return _private_key(data, None) is None


def decode_private_key(data: bytes, password: bytes | None = None) -> PrivateKeyParts:
    """Read the one private key in a file."""
    if (der := _private_key(data, password)) is None:
        raise InputError("the private key is encrypted, and no password was given", "format")
    with asn1.parsing("private key"):
        info = asn1.PrivateKeyInfo.load(der, strict=True)
        if info["version"].native not in (0, 1):
            raise InputError("the PKCS#8 version is unknown", "format")
        attached = () if info["public_key"].native is None else (_whole_bytes(info["public_key"]),)
        return _split(_key_type(info["algorithm"]), info["key"].native, attached)


def _split(key_type: KeyType, key: bytes, attached: tuple[bytes, ...]) -> PrivateKeyParts:
    """Read the standard's three forms, and the older ones, which differ from them in length."""
    match key_type.parameters:
        case KemSet(dk_bytes=private, ek_bytes=public):
            seed = 64
        case DsaSet(sk_bytes=private, pk_bytes=public):
            seed = 32
        case scheme:
            whole = core.OctetString.load(key, strict=True).native if scheme is X25519 else key
            return PrivateKeyParts(key_type, whole, None, attached)
    if len(key) not in (seed, private, private + public):
        choice = asn1.PrivateKey.load(key, strict=True)
        if choice.name != "expanded":
            parts = choice.native if choice.name == "both" else {"seed": choice.native}
            return PrivateKeyParts(key_type, parts["seed"], parts.get("expanded"), attached)
        key = choice.native
    if len(key) == seed:
        return PrivateKeyParts(key_type, key, None, attached)
    if len(key) == private + public:
        return PrivateKeyParts(key_type, None, key[:private], (key[private:], *attached))
    return PrivateKeyParts(key_type, None, key, attached)


def _private_key(data: bytes, password: bytes | None) -> bytes | None:
    """The plain PKCS#8, or None if that takes a password and there is none."""
    keys = _find(data, "private key in PKCS#8", PRIVATE, ENCRYPTED, _BUNDLE)
    if keys[0][0] == _BUNDLE:
        with asn1.parsing("PKCS#12 bundle"):
            der = keys[0][1]
            bags = (bag for bag in bundle.bags(der) if bag[0] in _LABELS_BY_BAG)
            keys[:1] = ((_LABELS_BY_BAG[oid], value) for oid, value in bags)
            holds = bundle.mac_holds(der, password or b"")
        if holds is False:
            if password is None:
                return None
            raise InputError("the password is wrong, or the bundle is damaged", "password")
        if holds and password is None:
            password = b""  # as OpenSSL does, since a bundle cannot say that it has none
    if len(keys) != 1:
        raise InputError(f"there is {'more than one' if keys else 'no'} private key", "format")
    label, der = keys[0]
    if label == PRIVATE:
        return der
    return None if password is None else key_encryption.decrypt(der, password)


def _find(data: bytes, expected: str, *labels: str) -> list[tuple[str, bytes]]:
    """Return the label and DER of each wanted object in a file: at least one."""
    objects = _objects(data)
    if wanted := [(label, der) for label, der in objects if label in labels]:
        return wanted
    raise InputError(f"expected a {expected}, found: {objects[0][0].lower():.40}", "format")


def _objects(data: bytes) -> list[tuple[str, bytes]]:
    if len(data) > MAX_KEY_FILE_BYTES:
        raise InputError(f"a key file is limited to {MAX_KEY_FILE_BYTES >> 20} MiB", "size")
    if not data:
        raise InputError("not a key: the file is empty", "format")
    if found := _as_der(data):
        # Some tools write a key twice.
        if data.replace(found[1], b"").strip(_PADDING):
            raise InputError("not a key alone: other data follows the DER", "format")
        return [found]
    refuse_wide_text(data, "format")
    if _PEM_MARKER not in data:
        printed = decode_printed(data)
        if printed and _PEM_MARKER in printed.data:
            cause = f"PEM written out once more in {printed.encoding}; decode it first"
            raise InputError(f"this is {cause}", "format")
        if printed and _as_der(printed.data):
            cause = f"DER written out in {printed.encoding}, with no PEM lines; decode it first"
            raise InputError(f"this is {cause}", "format")
        if is_der_key(data):
            raise InputError("this DER is not PKCS#8, PKCS#12 or X.509, or is damaged", "format")
        raise InputError("not a key or certificate in PEM or DER, or one cut short", "format")
    lines = (line.removeprefix(codecs.BOM_UTF8).strip() for line in data.splitlines())
    blocks = [(block[1].decode(), block[0]) for block in _PEM_BLOCK.finditer(b"\n".join(lines))]
    if not blocks:
        raise InputError("the PEM block's first line is malformed", "format")
    if b"\n" not in blocks[0][1].strip() and b"-----END " in blocks[0][1]:
        raise InputError("the PEM block is all on one line; restore its line ends", "format")
    with asn1.parsing("PEM block"):
        # A block of another kind is only text around the key, and need not be base64.
        return [
            (label, pem.unarmor(text)[2] if label in (*_STRUCTURES_BY_LABEL, REFERENCE) else b"")
            for label, text in blocks
        ]


def _as_der(data: bytes) -> tuple[str, bytes] | None:
    """DER carries no label, but the structures differ in their fields' types."""
    for label, structure in _STRUCTURES_BY_LABEL.items():
        try:
            der = data[: parser.peek(data)]
            candidate = structure.load(der)
            for name in candidate:
                candidate[name]  # asn1crypto parses a field when it is first read
        except asn1.PARSE_ERRORS:
            continue
        return label, der
    return None


def _key_type(algorithm: Any) -> KeyType:
    oid = algorithm["oid"].dotted
    if oid not in _TYPES:
        known = "ML-KEM or ML-DSA, nor X25519 or X-Wing"
        raise UnsupportedAlgorithm(f"the key's algorithm, {oid:.60}, is not {known}")
    if not isinstance(algorithm["parameters"], core.Void):
        raise InputError("the key's algorithm identifier must have no parameters", "format")
    return _TYPES[oid]


def _whole_bytes(bit_string: Any) -> bytes:
    if bit_string.unused_bits:
        raise InputError("the public key is not a whole number of bytes", "format")
    return bytes(bit_string.native)
