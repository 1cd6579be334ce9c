"""What the key commands share with `kyanite token`: key files, PINs, and keys in a token."""

from __future__ import annotations

import getpass
import os
import sys
from contextlib import ExitStack
from typing import cast

from kyanite._formats.keyfile import MAX_KEY_FILE_BYTES
from kyanite._runtime.token import Library, Object, Reference, Role, Token
from kyanite._runtime.user_input import Buffer, Message, as_bytes, as_stream
from kyanite._spec.algorithms import DsaSet, ParameterSet
from kyanite.cli._common import blaming, input_name, open_input
from kyanite.errors import InputError
from kyanite.mldsa import MLDSAPrivateKey, _context_bytes, _Format
from kyanite.mlkem import MLKEMPrivateKey

PIN_VARIABLES: dict[Role, str] = {"user": "KYANITE_PIN", "SO": "KYANITE_SO_PIN"}


def read_small_file(path: str) -> bytes:
    """All of a key file, or of another input that is no larger."""
    with blaming(input_name(path)), open_input(path) as file:
        data = file.read(MAX_KEY_FILE_BYTES + 1)
        if len(data) > MAX_KEY_FILE_BYTES:
            raise InputError(f"larger than the limit of {MAX_KEY_FILE_BYTES >> 20} MiB", "size")
    return data


def read_pin(role: Role, *, new: bool = False, variable: str | None = None) -> bytes:
    """A PIN from the environment or a prompt, and never an argument. A new one is typed twice."""
    variable = variable or PIN_VARIABLES[role]
    if pin := os.environ.get(variable):
        return os.fsencode(pin)
    what = f"{'new ' * new}{role} PIN"
    if not (sys.stdin.isatty() or sys.stderr.isatty()):
        raise InputError(f"this needs the {what}: set {variable}", "pin")
    try:
        pin = getpass.getpass(f"The {what}: ")
        if new and pin != getpass.getpass("Again: "):
            raise InputError("the two PINs differ", "pin")
    except EOFError:
        raise InputError("no PIN was typed", "pin") from None
    return os.fsencode(pin)


class _InToken:
    """It stands for a private key of the API, as far as the key commands use one."""

    def __init__(self, token: Token, key: Object) -> None:
        self._token, self._key = token, key

    @property
    def algorithm(self) -> str:
        return cast(ParameterSet, self._key.parameters).name


class _SigningKey(_InToken, MLDSAPrivateKey):
    def _sign(
        self, data: Message, format: _Format, deterministic: bool, context: Buffer | None = None
    ) -> bytes:
        return self._token.sign(
            self._key,
            as_stream(data),
            format=format,
            context=_context_bytes(context),
            deterministic=deterministic,
        )


class _DecapsulationKey(_InToken, MLKEMPrivateKey):
    def decapsulate(self, ciphertext: Buffer) -> bytes:
        return self._token.decapsulate(self._key, as_bytes(ciphertext))


def open_key(body: bytes, device: str, until: ExitStack) -> MLDSAPrivateKey | MLKEMPrivateKey:
    """The key that a reference names. Its token stays logged in for as long as `until` lasts."""
    library = Library(device)
    reference = Reference(library, body)
    token = until.enter_context(Token(library, reference.folder))
    token.describe()  # a missing token is not a missing key
    key = token.resolve(reference)
    token.login("user", read_pin("user"))
    return (_SigningKey if isinstance(key.parameters, DsaSet) else _DecapsulationKey)(token, key)
