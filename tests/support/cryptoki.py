"""A small PKCS#11 client. Attributes, mechanisms and results go by their names, less the prefix."""

import ctypes
import os
import re
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_ulong, c_void_p
from functools import cache
from pathlib import Path

import pytest

from kyanite._build import pkcs11
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import PROFILES
from support import tokens

_HEADER = (SOURCE_ROOT / "sw" / "pkcs11" / "numbers.h").read_text()
CK = {name: int(value, 16) for name, value in re.findall(r"#define (CK\w+) (\w+)ul", _HEADER)}
RESULTS = {value: name[4:] for name, value in CK.items() if name.startswith("CKR_")}
PIN, SO_PIN = tokens.PIN.encode(), tokens.SO_PIN.encode()
#: Names another build of the module to test.
MODULE_VARIABLE = "KYANITE_TEST_PKCS11"


@cache
def module_path():
    built = os.environ.get(MODULE_VARIABLE) or pkcs11.build(PROFILES["mid"])
    return Path(built) / pkcs11.MODULE


class RefusedError(Exception):
    """Its text is the result's name."""


def fails(result):
    return pytest.raises(RefusedError, match=f"^{result}$")


class Triple(ctypes.Structure):
    """CK_ATTRIBUTE, and CK_MECHANISM."""

    _fields_ = (("type", c_ulong), ("value", c_char_p), ("length", c_ulong))


class SigningParameter(ctypes.Structure):
    _fields_ = (("hedge", c_ulong), ("context", c_char_p), ("length", c_ulong), ("hash", c_ulong))


def encode(value):
    if isinstance(value, bool):
        return bytes([value])
    if isinstance(value, str | int):
        return bytes(c_ulong(CK.get(value, value)))
    return value


def template(attributes):
    rows = [(CK[f"CKA_{name}"], encode(value)) for name, value in attributes.items()]
    return (Triple * len(rows))(*((kind, data, len(data)) for kind, data in rows)), len(rows)


def mechanism(name, context=None, hedge="HEDGE_PREFERRED", digest=None):
    if context is None:
        return byref(Triple(CK[f"CKM_{name}"], None, 0))
    fields = SigningParameter(CK[f"CKH_{hedge}"], context, len(context), CK.get(f"CKM_{digest}", 0))
    length = ctypes.sizeof(fields) if digest else SigningParameter.hash.offset
    return byref(Triple(CK[f"CKM_{name}"], ctypes.cast(ctypes.pointer(fields), c_char_p), length))


@cache
def library():
    return ctypes.CDLL(str(module_path()))


def call(name, *arguments):
    words = [c_ulong(each) if isinstance(each, int) else each for each in arguments]
    if result := getattr(library(), f"C_{name}")(*words):
        raise RefusedError(RESULTS[result])


def number_from(name, *arguments):
    """Calls a function whose last argument is a number that it gives."""
    number = c_ulong()
    call(name, *arguments, byref(number))
    return number.value


def init_token(so_pin=SO_PIN):
    call("InitToken", 0, so_pin, len(so_pin), b"test".ljust(32))


@contextmanager
def initialized():
    call("Initialize", c_void_p())
    try:
        yield
    finally:
        call("Finalize", c_void_p())


class Session:
    def __init__(self, *, writes=True):
        flags = CK["CKF_SERIAL_SESSION"] | CK["CKF_RW_SESSION"] * writes
        self.handle = number_from("OpenSession", 0, flags, None, None)

    def call(self, name, *arguments):
        call(name, self.handle, *arguments)

    def login(self, pin=PIN, user="USER"):
        self.call("Login", CK[f"CKU_{user}"], pin, len(pin))
        return self

    def create(self, **attributes):
        return number_from("CreateObject", self.handle, *template(attributes))

    def copy(self, handle, **attributes):
        return number_from("CopyObject", self.handle, handle, *template(attributes))

    def set(self, handle, **attributes):
        self.call("SetAttributeValue", handle, *template(attributes))

    def get(self, handle, name):
        wanted = Triple(CK[f"CKA_{name}"], None, 0)
        self.call("GetAttributeValue", handle, byref(wanted), 1)
        value = ctypes.create_string_buffer(wanted.length)
        wanted.value = ctypes.cast(value, c_char_p)
        self.call("GetAttributeValue", handle, byref(wanted), 1)
        return value.raw

    def find(self, **attributes):
        self.call("FindObjectsInit", *template(attributes))
        found, one = set(), c_ulong()
        while number_from("FindObjects", self.handle, byref(one), 1):
            found.add(one.value)
        self.call("FindObjectsFinal")
        return found

    def generate(self, scheme, level=0, private=None, **both):
        """The public key's handle, and the private key's."""
        handles = c_ulong(), c_ulong()
        templates = (
            *template(both | {"PARAMETER_SET": level + 1}),
            *template(both | (private or {})),
        )
        chosen = mechanism(f"{scheme}_KEY_PAIR_GEN")
        self.call("GenerateKeyPair", chosen, *templates, *map(byref, handles))
        return handles[0].value, handles[1].value

    def bring(self, kind, scheme, level=0, **attributes):
        """Imports a key, which is PUBLIC or PRIVATE."""
        known = {
            "CLASS": f"CKO_{kind}_KEY",
            "KEY_TYPE": f"CKK_{scheme}",
            "PARAMETER_SET": level + 1,
        }
        return self.create(**known, **attributes)

    def _feed(self, verb, message):
        """The call that ends the operation, and its first arguments. A list goes in parts."""
        if isinstance(message, bytes):
            return verb, message, len(message)
        for part in message:
            self.call(f"{verb}Update", part, len(part))
        return (f"{verb}Final",)

    def sign(self, key, message, chosen=None):
        self.call("SignInit", chosen or mechanism("ML_DSA"), key)
        last, room = self._feed("Sign", message), c_ulong()
        self.call(*last, None, byref(room))
        signature = ctypes.create_string_buffer(room.value)
        self.call(*last, signature, byref(room))
        return signature.raw

    def verify(self, key, message, signature, chosen=None):
        self.call("VerifyInit", chosen or mechanism("ML_DSA"), key)
        self.call(*self._feed("Verify", message), signature, len(signature))

    def verify_signature_first(self, key, message, signature, chosen):
        self.call("VerifySignatureInit", chosen, key, signature, len(signature))
        self.call(*self._feed("VerifySignature", message))

    def encapsulate(self, key, **attributes):
        start, room = (self.handle, mechanism("ML_KEM"), key, *template(attributes)), c_ulong()
        number_from("EncapsulateKey", *start, None, byref(room))
        ciphertext = ctypes.create_string_buffer(room.value)
        secret = number_from("EncapsulateKey", *start, ciphertext, byref(room))
        return secret, ciphertext.raw

    def decapsulate(self, key, ciphertext, **attributes):
        start = self.handle, mechanism("ML_KEM"), key, *template(attributes)
        return number_from("DecapsulateKey", *start, ciphertext, len(ciphertext))


def set_up_token():
    """Makes the token and the user's PIN, and gives a session of the user."""
    init_token()
    session = Session().login(SO_PIN, "SO")
    session.call("InitPIN", PIN, len(PIN))
    session.call("Logout")
    return session.login()
