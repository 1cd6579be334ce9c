"""One case in the format of `kyanite run`, and what the core answers."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast

from kyanite._spec.names import spelled
from kyanite.errors import InputError

MALFORMED = "malformed"  # the reason for a case that cannot be put to the core at all


@dataclass(frozen=True)
class Case:
    """Typed access to a JSON object. An error names the field, and never quotes its bytes."""

    fields: Mapping[str, object] = field(repr=False)

    def __contains__(self, name: str) -> bool:
        return self.fields.get(name) is not None

    def within(self, outer: Case) -> Case:
        """These fields, and behind them those of the object around them."""
        own = {name: value for name, value in self.fields.items() if value is not None}
        return Case(ChainMap(own, cast(Any, outer.fields)))

    def pick(self, *names: str, **renamed: str) -> dict[str, object]:
        """Those of the named fields that are there, the `renamed` ones under their keywords."""
        sources = {name: name for name in names} | renamed
        return {new: self.fields[old] for new, old in sources.items() if old in self}

    def refuse_any(self, names: Collection[str], taker: str) -> None:
        """Refuse the case if it fills a field that `taker` has no use for."""
        for name in names:
            if self.fields.get(name) not in (None, ""):
                raise InputError(f"{name}: {taker} takes no such field", MALFORMED)

    def text(self, name: str, default: str | None = None) -> str:
        """Read a string."""
        value = self._value(name, default)
        if not isinstance(value, str):
            raise InputError(f"{name}: not a string", MALFORMED)
        return value

    def choice(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        """Read a string that must be one of `choices`, in any case."""
        value = spelled(self.text(name, default), choices)
        if value not in choices:
            raise InputError(f"{name}: {value!r:.40} is not one of {', '.join(choices)}", MALFORMED)
        return value

    def hex(self, name: str, default: str | None = None) -> bytes:
        """Read a byte string, in hex of either case."""
        text = self.text(name, default)
        try:
            return bytes.fromhex(text)
        except ValueError:
            raise InputError(f"{name}: {_why_not_hex(text)}", MALFORMED) from None

    def integer(self, name: str, default: int | None = None) -> int:
        """Read a whole number."""
        value = self._value(name, default)
        if not isinstance(value, int) or isinstance(value, bool):
            raise InputError(f"{name}: not an integer", MALFORMED)
        return value

    def flag(self, name: str, default: bool | None = None) -> bool:
        """Read true or false."""
        value = self._value(name, default)
        if not isinstance(value, bool):
            raise InputError(f"{name}: not true or false", MALFORMED)
        return value

    def array(self, name: str) -> list[object]:
        """Read a list of anything."""
        value = self._value(name, None)
        if not isinstance(value, list):
            raise InputError(f"{name}: not a list", MALFORMED)
        return value

    def objects(self, name: str) -> list[Case]:
        """Read a list of objects."""
        value = self._value(name, None)
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise InputError(f"{name}: not a list of objects", MALFORMED)
        return [Case(item) for item in value]

    def _value(self, name: str, default: object) -> object:
        value = self.fields[name] if name in self else default
        if value is None:
            raise InputError(f"{name}: the field is missing", MALFORMED)
        return value


def _why_not_hex(text: str) -> str:
    if "0x" in text.lower() and re.fullmatch(r"[0-9a-fA-FxX,\s]+", text):
        return "hex is written without the 0x prefix"
    if stray := re.search(r"[^0-9a-fA-F\s]", text):
        kind = "a separator" if stray[0] in ":,-_" else "not a hex digit"
        hint = "; is it base64?" if re.fullmatch(r"[\w+/]*(?:[+/][\w+/]*=*|=+)", text[-99:]) else ""
        return f"not an even number of hex digits: character {stray.start() + 1} is {kind}{hint}"
    return "not an even number of hex digits"


@dataclass(frozen=True)
class Answer:
    """The outputs of a case that the core accepted, by field name."""

    cycles: int
    outputs: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    polynomials: Mapping[str, list[int]] = field(default_factory=dict, repr=False)


Handler: TypeAlias = Callable[[Case, str], Answer]
"""Runs a case on the named device. It raises `InputError` or `InvalidSignature` to refuse."""


@dataclass(frozen=True)
class Family:
    """Related algorithms: a handler for each `op` of each `alg`, and the profiles that run them."""

    profiles: Collection[str]
    handlers: Mapping[str, Mapping[str, Handler]]
