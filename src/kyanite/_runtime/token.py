"""A token as Python sees it: sw/token/kyanite_token.h, which alone knows the formats."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from kyanite._build import token_library
from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output, constant, ffi
from kyanite._runtime.schemes import is_simulator
from kyanite._runtime.simulated_cores import find_profile
from kyanite._runtime.user_input import require_length
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, DsaSet, KemSet, ParameterSet
from kyanite.errors import DeviceError, DeviceUnavailable, InputError, UnsupportedAlgorithm

VARIABLE = "KYANITE_TOKEN"

Role = Literal["user", "SO"]
Kind = Literal["private key", "public key", "certificate", "data"]

_SETS: dict[str, Sequence[ParameterSet]] = {"ML_KEM": KEM_SETS, "ML_DSA": DSA_SETS}
_TEXT_BYTES = 8192


def _named(word: str) -> int:
    return constant(f"TOKEN_{word.upper().replace(' ', '_')}")


def _bytes(span: Any) -> bytes:
    return bytes(ffi().buffer(span.data, span.length)) if span.length else b""


@dataclass(frozen=True)
class Object:
    """An object of a token, or the model of a new one. `value` is a raw public key, or DER."""

    kind: Kind
    label: bytes
    parameters: ParameterSet | None = None
    id: bytes = b""
    value: bytes = field(default=b"", repr=False)
    may_backup: bool = False
    imported: bool = False
    name: bytes = b""
    pointer: Any = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, pointer: Any) -> Self:
        """What the library has given."""
        sets = next((sets for name, sets in _SETS.items() if _named(name) == pointer.scheme), None)
        return cls(
            next(kind for kind in get_args(Kind) if _named(kind) == pointer.kind),
            _bytes(pointer.label),
            sets[pointer.set] if sets else None,
            *(_bytes(pointer.id), _bytes(pointer.value)),
            bool(pointer.flags & _named("may backup")),
            bool(pointer.flags & _named("imported")),
            bytes(pointer.name.bytes),
            pointer,
        )


class Library:
    """The C library for a device, whose name is as `schemes.choose` gives it."""

    def __init__(self, device: str) -> None:
        profile = find_profile(device) if is_simulator(device) else None
        self.device = f"sim:{profile.name}" if profile else device
        self.c = binding.load(token_library.build(profile))

    def call(self, function: str, *arguments: object) -> None:
        """Call `kyanite_token_<function>`, and raise what its status means."""
        code = getattr(self.c, f"kyanite_token_{function}")(*arguments)
        status = binding.enum("kyanite_token_status")(code).name
        if status == "OK":
            return
        report = self.c.kyanite_token_last()
        message = os.fsdecode(ffi().string(report.message))
        if status == "NO_DEVICE" or report.driver == constant("ERR_DEVICE"):
            raise DeviceUnavailable(message)
        if status in ("DEVICE", "MEMORY"):
            raise DeviceError(message)
        if status == "UNSUPPORTED":
            raise UnsupportedAlgorithm(message)
        raise InputError(message, status.lower())

    def give(self, function: str, kind: str, *arguments: object) -> Any:
        """The same, for a function whose last argument gets a new `kyanite_token_<kind>`."""
        result = ffi().new(f"kyanite_token_{kind} **")
        self.call(function, *arguments, result)
        return ffi().gc(result[0], self.c.kyanite_token_free)


class Token:
    """A token's folder, on one device. Closing it logs out."""

    def __init__(self, library: Library, folder: bytes | None = None) -> None:
        self._library = library
        opened = ffi().new("kyanite_token **")
        library.call("open", folder or ffi().NULL, os.fsencode(library.device), opened)
        self._token = opened[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        token, self._token = self._token, None
        self._library.c.kyanite_token_close(token)

    def _call(self, function: str, *arguments: object) -> None:
        self._library.call(function, self._token, *arguments)

    def _object(self, function: str, *arguments: object) -> Object:
        return Object.of(self._library.give(function, "object", self._token, *arguments))

    def _data(self, function: str, *arguments: object) -> bytes:
        result = ffi().new("kyanite_output *")
        self._call(function, *arguments, result)
        data = _bytes(result)
        self._library.c.kyanite_token_free(result.data)
        return data

    def _names(self, function: str, *arguments: object) -> list[bytes]:
        names, count = ffi().new("kyanite_token_name **"), ffi().new("size_t *")
        self._call(function, *arguments, names, count)
        found = [bytes(names[0][index].bytes) for index in range(count[0])]
        self._library.c.kyanite_token_free(names[0])
        return found

    def describe(self) -> tuple[bytes, bytes]:
        """The token's label and serial number."""
        info = ffi().new("kyanite_token_info *")
        self._call("describe", info)
        return ffi().string(info.label), bytes(info.serial)

    def locate_root(self) -> str:
        text = ffi().new("char[]", _TEXT_BYTES)
        self._call("locate_root", text, _TEXT_BYTES)
        return os.fsdecode(ffi().string(text))

    def init(self, label: bytes, so_pin: bytes) -> None:
        self._call("init", label, Input(so_pin), False)

    def login(self, role: Role, pin: bytes) -> None:
        self._call("login", _named(role), Input(pin))

    def logout(self) -> None:
        self._call("logout")

    def init_pin(self, pin: bytes) -> None:
        self._call("init_pin", Input(pin))

    def change_pin(self, role: Role, old: bytes, new: bytes) -> None:
        self._call("change_pin", _named(role), Input(old), Input(new))

    def make(self, model: Object, seed: bytes | None = None) -> Object:
        """A new object in memory. A private key is generated, unless it has a `seed`."""
        spans = {"label": Input(model.label), "id": Input(model.id), "value": Input(model.value)}
        flags = _named("may backup") * model.may_backup
        wanted = ffi().new("kyanite_token_object *", {"flags": flags, **spans})
        wanted.kind = _named(model.kind)
        for scheme, sets in _SETS.items():
            if model.parameters in sets:
                wanted.scheme, wanted.set = _named(scheme), sets.index(model.parameters)
        if model.kind != "private key":
            return Object.of(self._library.give("create", "object", wanted))
        if seed is None:
            return self._object("generate", wanted)
        return self._object("import", wanted, Input(seed))

    def revise(self, old: Object, *, id: bytes) -> Object:
        """The object with another id."""
        model, span = ffi().new("kyanite_token_object *", old.pointer[0]), Input(id)
        model.id = span
        return self._object("revise", old.pointer, model, False)

    def store(self, made: Object) -> None:
        self._call("store", made.pointer, False)

    def delete(self, name: bytes) -> None:
        self._call("delete", [[name]])

    def load(self, name: bytes) -> Object:
        return self._object("load", [[name]])

    def find(self, label: bytes | None = None) -> list[bytes]:
        """The names of the objects with this label, or of all."""
        span = None if label is None else Input(label)
        wanted = ffi().NULL if span is None else ffi().new("kyanite_input *", span)
        return self._names("find", wanted, ffi().NULL)

    def sign(
        self,
        key: Object,
        message: bytes | Iterable[bytes],
        *,
        format: str = "pure",
        context: bytes = b"",
        deterministic: bool = False,
    ) -> bytes:
        """The signature. A message in chunks is streamed."""
        signature = Output(key.parameters.sig_bytes if isinstance(key.parameters, DsaSet) else 0)
        stream = _Stream(message)
        how = (deterministic, constant(format.upper()), Input(context))
        try:
            self._call("sign", key.pointer, *how, stream.message, signature)
        finally:
            if stream.error:
                raise stream.error from None
        return signature.take()

    def decapsulate(self, key: Object, ciphertext: bytes) -> bytes:
        if isinstance(key.parameters, KemSet):
            require_length("c", ciphertext, key.parameters.c_bytes)
        secret = Output(constant("SECRET_BYTES"))
        self._call("decapsulate", key.pointer, Input(ciphertext), secret)
        return secret.take()

    def write_reference(self, key: Object) -> bytes:
        return self._data("write_reference", key.pointer)

    def resolve(self, reference: Reference) -> Object:
        return self._object("resolve", reference.pointer)

    def identity(self) -> bytes:
        ek = Output(_named("identity bytes"))
        self._call("identity", ek)
        return ek.take()

    def back_up(self, identity: bytes, names: Sequence[bytes]) -> bytes:
        return self._data("back_up", Input(identity), [[name] for name in names], len(names))

    def restore(self, backup: bytes) -> list[bytes]:
        """The names of the objects that the token lacked."""
        return self._names("restore", Input(backup))


class Reference:
    """What the body of a reference file says."""

    def __init__(self, library: Library, body: bytes) -> None:
        self.pointer = library.give("read_reference", "reference", Input(body))
        #: Where to open the token: None if the environment says so.
        self.folder = None if os.environ.get(VARIABLE) else ffi().string(self.pointer.folder)


class _Stream:
    """A `kyanite_message`. An exception cannot pass through C, so it waits in `error`."""

    def __init__(self, message: bytes | Iterable[bytes]) -> None:
        self.error: BaseException | None = None
        self.message = ffi().new("kyanite_message *")
        if isinstance(message, bytes):
            self.message.head = self._chunk = Input(message)
            return
        self._chunks = iter(message)
        self.message.next = self._callback = ffi().callback(
            ffi().typeof(self.message.next), self._next, constant("SOURCE_FAILED"), self._keep
        )

    def _next(self, _: object, fragment: Any) -> int:
        chunk = next(self._chunks, None)
        fragment[0] = self._chunk = Input(chunk or b"")
        return constant("SOURCE_LAST" if chunk is None else "SOURCE_MORE")

    def _keep(self, _: object, error: BaseException, __: object) -> None:
        self.error = error
