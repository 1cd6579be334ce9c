"""The ASN.1 structures around a key. asn1crypto's own fail on algorithms that it does not know."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asn1crypto import cms, core

from kyanite.errors import InputError

# What asn1crypto raises on damaged input.
PARSE_ERRORS = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError)


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turn a failure to parse into a refusal."""
    try:
        yield
    except InputError:
        raise
    except PARSE_ERRORS:
        # The library's message may quote key bytes.
        raise InputError(f"the {what} is malformed or cut short", "format") from None


def _sequence(name: str, *fields: tuple[Any, ...]) -> Any:
    return type(name, (core.Sequence,), {"_fields": list(fields)})


def _choice(name: str, *alternatives: tuple[Any, ...]) -> Any:
    return type(name, (core.Choice,), {"_alternatives": list(alternatives)})


Algorithm = _sequence(
    "AlgorithmIdentifier",
    ("oid", core.ObjectIdentifier),
    ("parameters", core.Any, {"optional": True}),
)
PublicKeyInfo = _sequence(
    "SubjectPublicKeyInfo", ("algorithm", Algorithm), ("key", core.OctetBitString)
)
PrivateKeyInfo = _sequence(
    "OneAsymmetricKey",
    ("version", core.Integer),
    ("algorithm", Algorithm),
    ("key", core.OctetString),
    ("attributes", core.Set, {"implicit": 0, "optional": True}),
    ("public_key", core.OctetBitString, {"implicit": 1, "optional": True}),
)
EncryptedPrivateKeyInfo = _sequence(
    "EncryptedPrivateKeyInfo", ("algorithm", Algorithm), ("data", core.OctetString)
)
_SeedAndExpanded = _sequence("Both", ("seed", core.OctetString), ("expanded", core.OctetString))
PrivateKey = _choice(
    "PrivateKey",
    ("seed", core.OctetString, {"implicit": 0}),
    ("expanded", core.OctetString),
    ("both", _SeedAndExpanded),
)
_CertificateBody = _sequence(
    "TBSCertificate",
    ("version", core.Integer, {"explicit": 0, "optional": True}),
    ("serial_number", core.Integer),
    ("signature", Algorithm),
    ("issuer", core.Sequence),
    ("validity", core.Sequence),
    ("subject", core.Sequence),
    ("public_key_info", PublicKeyInfo),
    ("issuer_unique_id", core.OctetBitString, {"implicit": 1, "optional": True}),
    ("subject_unique_id", core.OctetBitString, {"implicit": 2, "optional": True}),
    ("extensions", core.Sequence, {"explicit": 3, "optional": True}),
)
Certificate = _sequence(
    "Certificate",
    ("body", _CertificateBody),
    ("algorithm", Algorithm),
    ("signature", core.OctetBitString),
)
ScryptParameters = _sequence(
    "ScryptParameters",
    ("salt", core.OctetString),
    *((name, core.Integer) for name in ("n", "r", "p")),
    ("key_length", core.Integer, {"optional": True}),
)
Pbes2Parameters = _sequence("Pbes2Parameters", ("kdf", Algorithm), ("cipher", Algorithm))
_Digest = _sequence("DigestInfo", ("algorithm", Algorithm), ("value", core.OctetString))
_Mac = _sequence(
    "MacData",
    ("digest", _Digest),
    ("salt", core.OctetString),
    ("iterations", core.Integer, {"default": 1}),
)
Bundle = _sequence(
    "PFX",
    ("version", core.Integer),
    ("safes", cms.ContentInfo),
    ("mac", _Mac, {"optional": True}),
)
Bag = _sequence(
    "SafeBag",
    ("oid", core.ObjectIdentifier),
    ("value", core.Any, {"explicit": 0}),
    ("attributes", core.Set, {"optional": True}),
)
