"""The key-file commands: keygen, encaps, decaps, derive, sign and verify."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar, overload

from kyanite._api.keys import PrivateKey, PublicKey
from kyanite._formats.keyfile import find_reference, is_encrypted
from kyanite._formats.text import decode_printed
from kyanite._runtime.prehash import collision_strength, standard_name
from kyanite._runtime.schemes import UNCHOSEN, VARIABLE
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, X_WING
from kyanite.cli import _passwords
from kyanite.cli._common import (
    ExitStatus,
    Subparsers,
    blaming,
    input_name,
    open_input,
    say,
)
from kyanite.cli._device import add_device_options, open_device
from kyanite.cli._key_files import open_key, read_small_file
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.cli._streams import remark
from kyanite.errors import InputError
from kyanite.mldsa import MLDSAPrivateKey, MLDSAPublicKey
from kyanite.mlkem import MLKEMPrivateKey, MLKEMPublicKey
from kyanite.serialization import (
    _PRIVATE_KEY_CLASSES,
    BestAvailableEncryption,
    Encoding,
    KeySerializationEncryption,
    NoEncryption,
    load_private_key,
    load_public_key,
)
from kyanite.x25519 import X25519PrivateKey, X25519PublicKey
from kyanite.xwing import XWingPrivateKey, XWingPublicKey

_Key = TypeVar("_Key", bound=PrivateKey | PublicKey)
_Other = TypeVar("_Other", bound=PrivateKey | PublicKey)

_SCHEMES: dict[type, str] = {
    **dict.fromkeys((MLKEMPrivateKey, MLKEMPublicKey), "an ML-KEM key or an X-Wing key"),
    **dict.fromkeys((MLDSAPrivateKey, MLDSAPublicKey), "an ML-DSA key"),
    **dict.fromkeys((X25519PrivateKey, X25519PublicKey), "an X25519 key"),
}
_PRIVATE_KEY_HELP = "a private key: PKCS#8 in PEM or DER, PKCS#12, or a token key's reference"
_PUBLIC_KEY_HELP = "a public key or certificate, in PEM or DER"
_MESSAGE_HELP = "a file of any size, or - for standard input"
_INPUTS = ("key", "peer", "message", "ciphertext", "signature", "password_file")
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_MU_BYTES = 64


def register(subparsers: Subparsers) -> None:
    """Add the six commands."""

    def add(
        name: str, func: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        parser = subparsers.add_parser(name, help=summary, description=summary)
        parser.set_defaults(func=partial(_run, func))
        add_device_options(parser)
        return parser

    keygen = add("keygen", _keygen, "generate a key pair")
    keygen.add_argument(
        "algorithm", metavar="ALG", choices=_PRIVATE_KEY_CLASSES, help="%(choices)s"
    )
    keygen.add_argument("--out", required=True, metavar="KEY", help="where to write the key")
    keygen.add_argument("--pub", metavar="PUB", help="where to write the public key")
    keygen.add_argument("--der", action="store_true", help="write DER instead of PEM")
    keygen.add_argument("--encrypt", action="store_true", help="protect the key with a password")

    encaps = add("encaps", _encaps, "make a shared secret and its ciphertext")
    encaps.add_argument("key", metavar="PUB", help=_PUBLIC_KEY_HELP)
    encaps.add_argument("--out", required=True, metavar="CIPHERTEXT", help="where to write it")

    decaps = add("decaps", _decaps, "recover a shared secret from its ciphertext")
    decaps.add_argument("key", metavar="KEY", help=_PRIVATE_KEY_HELP)
    decaps.add_argument("ciphertext", metavar="CIPHERTEXT", help="a file of raw bytes")

    derive = add("derive", _derive, "compute an X25519 secret with a peer")
    derive.add_argument("key", metavar="KEY", help="a private key: PKCS#8 in PEM or DER")
    derive.add_argument("peer", metavar="PEER", help=_PUBLIC_KEY_HELP)

    sign = add("sign", _sign, "sign a file")
    sign.add_argument("key", metavar="KEY", help=_PRIVATE_KEY_HELP)
    sign.add_argument("message", metavar="MESSAGE", help=_MESSAGE_HELP)
    sign.add_argument("--out", required=True, metavar="SIGNATURE", help="where to write it")
    sign.add_argument("--deterministic", action="store_true", help="use no fresh randomness")

    verify = add("verify", _verify, "verify a file's signature")
    verify.add_argument("key", metavar="PUB", help=_PUBLIC_KEY_HELP)
    verify.add_argument("message", metavar="MESSAGE", help=_MESSAGE_HELP)
    verify.add_argument("signature", metavar="SIGNATURE", help="a file of raw bytes")

    for parser in (encaps, decaps, derive):
        parser.add_argument("--secret", required=True, help="where to write the shared secret")
    for parser in (sign, verify):
        parser.add_argument(
            "--context", type=os.fsencode, metavar="TEXT", help="a context of up to 255 bytes"
        )
        interface = parser.add_mutually_exclusive_group()
        interface.add_argument(
            "--prehash",
            metavar="HASH",
            help="HashML-DSA, with a hash such as SHA2-512; a weak one lowers the security level",
        )
        interface.add_argument(
            "--mu", action="store_true", help="MESSAGE is the 64 bytes of μ, computed elsewhere"
        )
    for parser in (keygen, decaps, derive, sign):
        _passwords.add_password_option(parser)
    for parser in (keygen, encaps, decaps, derive, sign):
        parser.add_argument("--force", action="store_true", help="overwrite existing key files")


def _run(command: Callable[[argparse.Namespace], int], args: argparse.Namespace) -> int:
    with ExitStack() as args.open_tokens:
        return command(args)


def _keygen(args: argparse.Namespace) -> int:
    private = Output(args.out, private=True, key=True)
    public = [] if args.pub is None else [Output(args.pub, key=True)]
    _check_files(args, [private, *public])
    encryption = _encryption(args)
    encoding = Encoding.DER if args.der else Encoding.PEM
    key = _PRIVATE_KEY_CLASSES[args.algorithm].generate(device=_device(args))
    contents = dict.fromkeys(public, key.public_key().public_bytes(encoding))
    contents = {private: key.private_bytes(encoding, encryption_algorithm=encryption), **contents}
    write_outputs(contents, force=args.force)
    return ExitStatus.SUCCESS


def _encaps(args: argparse.Namespace) -> int:
    out, secret_out = Output(args.out), Output(args.secret, private=True)
    _check_files(args, [out, secret_out])
    secret, ciphertext = _load_key(args, MLKEMPublicKey, XWingPublicKey).encapsulate()
    write_outputs({out: ciphertext, secret_out: secret}, force=args.force)
    return ExitStatus.SUCCESS


def _decaps(args: argparse.Namespace) -> int:
    secret_out = Output(args.secret, private=True)
    _check_files(args, [secret_out])
    lengths = [X_WING.c_bytes, *(each.c_bytes for each in KEM_SETS)]
    ciphertext = _read_raw(args.ciphertext, "ciphertext", lengths)
    key = _load_key(args, MLKEMPrivateKey, XWingPrivateKey)
    with blaming(input_name(args.ciphertext)):
        secret = key.decapsulate(ciphertext)
    write_outputs({secret_out: secret}, force=args.force)
    return ExitStatus.SUCCESS


def _derive(args: argparse.Namespace) -> int:
    secret_out = Output(args.secret, private=True)
    _check_files(args, [secret_out])
    peer = _load_key(args, X25519PublicKey, path=args.peer)
    key = _load_key(args, X25519PrivateKey)
    with blaming(input_name(args.peer)):
        secret = key.exchange(peer)
    write_outputs({secret_out: secret}, force=args.force)
    return ExitStatus.SUCCESS


def _sign(args: argparse.Namespace) -> int:
    out = Output(args.out)
    _check_files(args, [out])
    if args.mu:
        mu = _read_mu(args)
        signature = _load_key(args, MLDSAPrivateKey).sign_mu(mu, deterministic=args.deterministic)
    else:
        with _open_message(args) as message:
            key = _load_key(args, MLDSAPrivateKey)
            _warn_of_weak_prehash(args.prehash, key.algorithm)
            signature = key.sign(
                message, args.context, prehash=args.prehash, deterministic=args.deterministic
            )
    write_outputs({out: signature}, force=args.force)
    return ExitStatus.SUCCESS


def _verify(args: argparse.Namespace) -> int:
    _check_files(args, [])
    signature = _read_raw(args.signature, "signature", [each.sig_bytes for each in DSA_SETS])
    if args.mu:
        mu = _read_mu(args)
        _load_key(args, MLDSAPublicKey).verify_mu(signature, mu)
    else:
        with _open_message(args) as message:
            key = _load_key(args, MLDSAPublicKey)
            _warn_of_weak_prehash(args.prehash, key.algorithm)
            key.verify(signature, message, args.context, prehash=args.prehash)
    remark("The signature is valid.", sys.stdout)  # the status is the answer
    return ExitStatus.SUCCESS


def _check_files(args: argparse.Namespace, outputs: Sequence[Output]) -> None:
    inputs = [path for name in _INPUTS if (path := getattr(args, name, None)) is not None]
    if sum(path in _STANDARD_INPUT for path in inputs) > 1:
        raise InputError("only one input can be standard input", "argument")
    if outputs:
        check_outputs(outputs, inputs, force=args.force)


def _encryption(args: argparse.Namespace) -> KeySerializationEncryption:
    if not args.encrypt and args.password_file is None:
        if not os.environ.get(_passwords.VARIABLE):
            return NoEncryption()
        say(f"encrypting the key, since {_passwords.VARIABLE} is set")
    return BestAvailableEncryption(_passwords.read_password(args.password_file, new=True))


def _warn_of_weak_prehash(prehash: str | None, algorithm: str) -> None:
    (wanted,) = (each.lambda_bits for each in DSA_SETS if each.name == algorithm)
    if prehash is not None and (strength := collision_strength(prehash)) < wanted:
        name = standard_name(prehash)
        say(f"warning: {name} lowers the security level of {algorithm} to {strength} bits")


def _device(args: argparse.Namespace) -> str | None:
    """None if nothing names one. A key then runs on a simulator that has its algorithm."""
    named = args.device is not None or args.profile is not UNCHOSEN or os.environ.get(VARIABLE)
    return open_device(args) if named else None


@overload
def _load_key(args: argparse.Namespace, wanted: type[_Key], *, path: str = ...) -> _Key: ...
@overload
def _load_key(
    args: argparse.Namespace, wanted: type[_Key], other: type[_Other]
) -> _Key | _Other: ...
def _load_key(
    args: argparse.Namespace, wanted: type, other: type | None = None, *, path: str | None = None
) -> PrivateKey | PublicKey:
    path = args.key if path is None else path
    data = read_small_file(path)
    device = _device(args)
    key: PrivateKey | PublicKey
    with blaming(input_name(path)):
        if issubclass(wanted, PublicKey):
            key = load_public_key(data, device=device)
        elif (reference := find_reference(data)) is not None:
            key = open_key(reference, open_device(args), args.open_tokens)
        else:
            password = _passwords.read_password(args.password_file) if is_encrypted(data) else None
            key = load_private_key(data, password, device=device)
        if not isinstance(key, (wanted, other or wanted)):
            cause = f"this command needs {_SCHEMES[wanted]}, not {key.algorithm}"
            raise InputError(cause, "format")
    return key


def _open_message(args: argparse.Namespace) -> io.BufferedReader:
    with blaming(input_name(args.message)):
        return open_input(args.message)


def _read_mu(args: argparse.Namespace) -> bytes:
    if args.context:
        raise InputError("--mu takes no --context, as μ already covers it", "argument")
    return _read_raw(args.message, "μ", [_MU_BYTES])


def _read_raw(path: str, what: str, lengths: Collection[int]) -> bytes:
    """Read raw bytes. Text that spells them is a slip, and not a signature that fails."""
    data = read_small_file(path)
    printed = None if len(data) in lengths else decode_printed(data)
    if printed is not None and len(printed.data) in lengths:
        cause = f"the {what} is written in {printed.encoding}; decode it to raw bytes"
        raise InputError(f"{input_name(path)}: {cause}", "format")
    return data
