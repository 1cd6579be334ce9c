"""PKCS#12 bundles. pyca's reader refuses the form of key that OpenSSL puts in them."""

from __future__ import annotations

import hmac
from collections.abc import Iterator

from asn1crypto import algos, core, parser, pkcs12

from kyanite._formats import asn1
from kyanite._formats.key_encryption import Purpose, derive, hash_name, parameters_of, pkcs12_kdf

_PBMAC1 = "1.2.840.113549.1.5.14"


def bags(der: bytes) -> Iterator[tuple[str, bytes]]:
    """The type and DER of each bag. The encrypted safes, which hold certificates, are left out."""
    for safe in pkcs12.AuthenticatedSafe.load(asn1.Bundle.load(der)["safes"]["content"].native):
        if safe["content_type"].native == "data":
            for bag in core.SequenceOf.load(safe["content"].native, spec=asn1.Bag):
                yield bag["oid"].dotted, parser.parse(bag["value"].dump())[4]


def mac_holds(der: bytes, password: bytes) -> bool | None:
    """Whether the bundle is whole and has that password. None if it has no MAC to tell by."""
    bundle = asn1.Bundle.load(der)
    if isinstance(mac := bundle["mac"], core.Void):
        return None
    algorithm = mac["digest"]["algorithm"]
    if algorithm["oid"].dotted == _PBMAC1:
        steps = parameters_of(algorithm, asn1.Pbes2Parameters)
        digest = hash_name(algos.HmacAlgorithmId(steps["cipher"]["oid"].dotted))
        keys = [derive(steps["kdf"], password)]
    else:
        digest = hash_name(algos.DigestAlgorithmId(algorithm["oid"].dotted))
        # Writers differ on whether no password is the empty string, or no string at all.
        readings = [password] if password else [password, None]
        keys = [pkcs12_kdf(mac, each, Purpose.MAC, digest) for each in readings]
    content, stored = bundle["safes"]["content"].native, mac["digest"]["value"].native
    return any(hmac.compare_digest(hmac.digest(key, content, digest), stored) for key in keys)
