"""Tells whether a file holds a key or a certificate of any algorithm, so that it can be spared."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from pathlib import Path

from asn1crypto import parser

from kyanite._formats.text import decode_printed

_SEARCHED_BYTES = 16 << 20
_GZIP_MAGIC = b"\x1f\x8b\x08"
_INTEGER, _OID, _SEQUENCE = b"\x02", b"\x06", b"\x30"
_SHORTEST_DER_KEY = 32
_MOST_FIELDS = 10
_LONGEST_RSA_EXPONENT = 8

_MAGIC = re.compile(
    rb"""(?sx)
      \xfe\xed\xfe\xed | \xce\xce\xce\xce       # Java's key stores
    | \x1e\xf1\xb5\xb0 | [\x06\x07]\x02\0\0     # Microsoft's PVK files and key blobs
    | \x03\xd9\xa2\x9a | .{8}KBXf               # KeePass, and GnuPG's key box
    | openssh-key-v1
    | KYANITE[A-Z].\0\0\0                       # a token's files, its backups and a root key
    # OpenPGP: a key packet's tag, length, version, time and algorithm, and how its key starts.
    | (?: [\x94\x98\xc5\xc6]. | [\x95\x99\xc5\xc6].. ) [\x04-\x06] .{4}
      (?: [\x01\x10\x11][\x04\x08\x0c\x10]\0 | [\x12\x13\x16][\x03-\x0a][\x2a\x2b]
        | [\x19-\x1c]\0\0\0 )
    """
)
_MARKERS = (
    b"-----BEGIN ",  # PEM, OpenSSH, and armoured OpenPGP
    b"---- BEGIN SSH2 ",
    b"PuTTY-User-Key-File-",
    b"SSH PRIVATE KEY FILE",
    b"ssh-rsa AAAA",
    b"ssh-dss AAAA",
    b"ssh-ed25519 AAAA",
    b" AAAAE2VjZHNh",  # an OpenSSH public key for ECDSA
    b"@openssh.com AAAA",
    b'"kty"',  # JSON Web Key
    b"KeyValue>",  # XML
    b"AGE-SECRET-KEY-",
    b"private-key(",  # GnuPG's agent, in both of its forms
    b"private-key (",
    b" secret key\n",  # the first line of minisign and signify
    b"Private-key-format:",  # DNSSEC
    b"PrivateKey = ",  # WireGuard
)


def holds_key(path: Path) -> bool:
    """Whether the file is a key in a common form. Raw bytes cannot be told from other data."""
    with path.open("rb") as file:
        data = file.read(_SEARCHED_BYTES)
    if data.startswith(_GZIP_MAGIC):
        with suppress(zlib.error):
            data = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, _SEARCHED_BYTES)
    if _is_key(data):
        return True
    printed = decode_printed(data)
    return printed is not None and _is_key(printed.data)


def _is_key(data: bytes) -> bool:
    narrow = data.replace(b"\0", b"")  # ASCII in UTF-16 or UTF-32, in either byte order
    return bool(_MAGIC.match(data)) or is_der_key(data) or any(each in narrow for each in _MARKERS)


def is_der_key(data: bytes) -> bool:
    """PKCS#1, #7, #8 and #12, SEC 1 and X.509 all open with a version or a structure."""
    if not data.startswith(_SEQUENCE):
        return False
    fields: list[tuple[bytes, int]] = []  # the tag and length of each
    try:
        rest = parser.parse(data)[4]
        if len(rest) < _SHORTEST_DER_KEY:
            return False
        while rest and len(fields) < _MOST_FIELDS:
            *_, header, contents, trailer = parser.parse(rest)
            fields.append((header[:1], len(contents)))
            rest = rest[len(header) + len(contents) + len(trailer) :]
    except (ValueError, RecursionError):
        return False
    if [tag for tag, _ in fields] == [_INTEGER, _INTEGER]:
        return fields[1][1] <= _LONGEST_RSA_EXPONENT  # otherwise an ECDSA signature
    return len(fields) > 1 and fields[0][0] in (_INTEGER, _OID, _SEQUENCE)
