"""Reads a sweep file: the algorithms to run, and the builds to run them on."""

from __future__ import annotations

import itertools
import math
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, NoReturn

from kyanite._formats.text import refuse_wide_text
from kyanite._lab.explore.axes import AXES, derive, settings_of
from kyanite._lab.explore.workload import WORKLOADS
from kyanite._spec.names import spelled
from kyanite._spec.profiles import PROFILES, Profile
from kyanite.errors import InputError

VERSION = 1
MAX_BYTES = 64 << 10
MAX_POINTS = 256

_SCHEMES = {workload.family for workload in WORKLOADS.values()}
_BASES = tuple(name for name, profile in PROFILES.items() if profile.families & _SCHEMES)
# It starts with a letter or digit, so that a spreadsheet does not take it for a formula.
_NAME = re.compile(r"[^\W_][\w ,.+=×()/-]{0,39}")


@dataclass(frozen=True)
class Point:
    """One build. `base` is the profile that the file started from."""

    name: str
    base: str
    profile: Profile


@dataclass(frozen=True)
class Sweep:
    algorithms: tuple[str, ...]
    points: tuple[Point, ...]


def read(file: BinaryIO) -> Sweep:
    """Parse and check a whole file, so that a slip in it costs no build."""
    document = _parse(file.read(MAX_BYTES + 1))
    if type(document.get("version")) is not int or document["version"] != VERSION:
        _refuse(f"needs the line `version = {VERSION}`, the only version that is known")
    _only_keys("the file", document, ("version", "algorithms", "defaults", "point"))
    if "algorithms" not in document:
        _refuse('needs a line such as `algorithms = ["ML-KEM-768"]`')
    algorithms = tuple(_values("algorithms", document["algorithms"], WORKLOADS))

    defaults, tables = document.get("defaults", {}), document.get("point", [{}])
    if not isinstance(defaults, dict):
        _refuse("defaults: not a table; write [defaults]")
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        _refuse("point: not a list of tables; write [[point]]")
    shared = _settings("defaults", defaults)

    points: dict[str, Point] = {}
    for number, table in enumerate(tables, start=1):
        place = f"point {number}" if "point" in document else "defaults"
        for point in _expand(place, table, shared):
            _require_algorithms(point, algorithms)
            if points.setdefault(point.name, point) != point:
                _refuse(f"{place}: another point has the name {point.name!r}")
            if len(points) > MAX_POINTS:
                _refuse(f"more than the limit of {MAX_POINTS} points", "size")
    return Sweep(algorithms, tuple(points.values()))


def _parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        _refuse(f"larger than the limit of {MAX_BYTES >> 10} KiB", "size")
    refuse_wide_text(data, "malformed")
    try:
        return tomllib.loads(unicodedata.normalize("NFC", data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        _refuse("not UTF-8 text, which TOML must be")
    except tomllib.TOMLDecodeError as error:
        _refuse(f"not valid TOML: {error!s:.200}")
    except (ValueError, RecursionError):
        _refuse("the TOML nests too deeply or has too long a number")


def _settings(place: str, table: Mapping[str, object], *others: str) -> dict[str, list[Any]]:
    choices = {"profile": _BASES, **AXES}
    _only_keys(place, table, (*others, *choices))
    return {
        key: _values(f"{place}: {key}", value, choices[key])
        for key, value in table.items()
        if key in choices
    }


def _expand(
    place: str, table: Mapping[str, object], defaults: dict[str, list[Any]]
) -> Iterator[Point]:
    """A point for each combination of the values."""
    own = _settings(place, table, "name")
    settings = defaults | own
    if "profile" not in settings:
        _refuse(f'{place}: needs a profile to start from, such as `profile = "mid"`')
    if math.prod(map(len, settings.values())) > MAX_POINTS:
        _refuse(f"{place}: more than the limit of {MAX_POINTS} points", "size")
    name = table.get("name")
    if name is not None and not (isinstance(name, str) and _NAME.fullmatch(name)):
        _refuse(
            f"{place}: name: needs a letter or digit, then up to 39 of those, spaces or ,.+=×()/-"
        )

    varied = [key for key, values in settings.items() if len(values) > 1]
    shown = varied if name else [key for key in settings if key in own or key in varied]
    for values in itertools.product(*settings.values()):
        fields = dict(zip(settings, values, strict=True))
        words = [f"{key}={spell(fields[key])}" for key in shown if name or key != "profile"]
        base = fields.pop("profile")
        _require_axes(place, base, fields)
        yield Point(" ".join([str(name or base), *words]), base, derive(PROFILES[base], fields))


def _require_axes(place: str, base: str, settings: Collection[str]) -> None:
    axes = settings_of(PROFILES[base])
    for key in settings:
        if key not in axes:
            _refuse(f"{place}: the profile {base} has no {key}; choose from {', '.join(axes)}")


def _require_algorithms(point: Point, algorithms: Collection[str]) -> None:
    for algorithm in algorithms:
        if WORKLOADS[algorithm].family not in point.profile.families:
            _refuse(f"the point {point.name!r} has no {algorithm}")


def _values(place: str, value: object, choices: Collection[object]) -> list[Any]:
    names = [choice for choice in choices if isinstance(choice, str)]
    values = [spelled(item, names) for item in (value if isinstance(value, list) else [value])]
    if not values:
        _refuse(f"{place}: the list is empty")
    for item in values:
        # To Python, true is 1 and 2.0 is 2.
        if not any(type(item) is type(choice) and item == choice for choice in choices):
            given = repr(item) if isinstance(item, str) else spell(item)
            _refuse(f"{place}: {given:.40} is not one of {', '.join(map(spell, choices))}")
    return list(dict.fromkeys(values))


def _only_keys(place: str, table: Mapping[str, object], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            _refuse(f"{place}: unknown key {key!r:.40}; choose from {', '.join(known)}")


def spell(value: object) -> str:
    """A value as TOML writes it, but for a string's quotes."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _refuse(message: str, reason: str = "malformed") -> NoReturn:
    raise InputError(message, reason) from None
