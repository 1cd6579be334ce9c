"""KMAC and the KDF from OpenSSL, and the key wrap as the manual defines it on those."""

import subprocess

from kyanite._build import toolchain
from kyanite._spec.rows import SlotKind

MAY_WRAP, MAY_BACKUP, ROOTED = 16, 32, 64
KINDS = (SlotKind.KEM_SEED, SlotKind.DSA_SEED, SlotKind.SECRET, SlotKind.WRAPPING_KEY)


def _openssl(*arguments, given=b""):
    command = [toolchain.find(toolchain.OPENSSL), *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def kmac(bits, key, message, length, custom=b""):
    options = f"hexkey:{key.hex()}", f"size:{length}", f"hexcustom:{custom.hex()}"
    flags = [flag for option in options[: 2 + bool(custom)] for flag in ("-macopt", option)]
    return _openssl("mac", "-binary", *flags, f"KMAC{bits}", given=message)


def label(text):
    return text.encode().ljust(256, b"\0")


def attributes(kind, level, rights):
    return bytes([rights & ~8, kind | level << 4])


def kdf(secret, context, kind, level, rights):
    """All 64 bytes, of which a key other than ML-KEM's uses the first 32."""
    info = attributes(kind, level, rights) + context
    options = {"hexkey": secret[:32], "hexsalt": label("Kyanite KDF 1"), "hexinfo": info}
    flags = [
        flag for name, value in options.items() for flag in ("-kdfopt", f"{name}:{value.hex()}")
    ]
    return _openssl("kdf", "-binary", "-keylen", "64", "-kdfopt", "mac:KMAC256", *flags, "KBKDF")


def wrap(wrapping_key, key, kind, level, rights, bound=b""):
    key, header = key.ljust(64, b"\0"), attributes(kind, level, rights)
    iv = kmac(256, wrapping_key[:32], key + header + bound, 32, label("Kyanite IV 1"))
    stream = kmac(256, wrapping_key[:32], iv, 64, label("Kyanite stream 1"))
    return b"\1\0" + header + iv + bytes(a ^ b for a, b in zip(key, stream, strict=True))
