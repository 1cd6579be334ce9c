"""Builds the OpenSSL provider, writes its configuration, and reads its log."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from kyanite._build import modules, token_library
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Family
from kyanite.errors import InputError

MODULE, MODEL, CONFIGURATION = "kyanite.so", "kyanite-model.so", "openssl.cnf"
LOG_VARIABLE = "KYANITE_PROVIDER_LOG"

_SOURCES = SOURCE_ROOT / "sw" / "provider"
_PROVIDER = modules.Module(MODULE, MODEL, (_SOURCES, _SOURCES / "named", token_library.FOLDER))

_CONFIGURATION = """\
# Runs ML-KEM and ML-DSA on Kyanite. Name this file in OPENSSL_CONF.
openssl_conf = initialisation
config_diagnostics = 1

[initialisation]
providers = providers
alg_section = algorithms
kyanite_required = kyanite_required

[providers]
default = default_provider
kyanite = kyanite_provider

[default_provider]
activate = 1
ml-kem.output_formats = seed-only, priv-only
ml-dsa.output_formats = seed-only, priv-only

[kyanite_provider]
module = {module}
{settings}activate = 1

# OpenSSL skips a provider that does not load, and would go on in software. This section, with
# config_diagnostics, makes that an error.
[kyanite_required]
path = {module}

[algorithms]
# Unlike -propquery, this also reaches the ML-KEM inside a hybrid group.
default_properties = ?provider=kyanite

# This file replaces the system's, so it has to serve `openssl req` too.
[req]
distinguished_name = request_name
x509_extensions = self_signed

[request_name]
commonName = Common name

[self_signed]
basicConstraints = critical, CA:true
"""


class Command(NamedTuple):
    """A line of the provider's log."""

    algorithm: str
    operation: str
    cycles: int
    error: str | None
    process: int
    label: str | None


def build(
    profile: Profile | None, *, platform: Path | None = None, flags: Sequence[str] = ()
) -> Path:
    """A folder in the cache that holds MODULE, and the MODEL that it loads from beside itself.

    Without a profile there is no model, and the provider reaches only real devices.
    `platform` is another C file that implements sw/provider/platform.h. It leaves tokens out.
    """
    options = [*flags, f'-DKYANITE_PROVIDER_VERSION="{version("kyanite")}"']
    if profile and Family.X25519 in profile.families:
        options.append("-DKYANITE_PROVIDER_X25519=1")
    if platform:
        return modules.build(_PROVIDER._replace(folders=(_SOURCES,)), profile, [platform], options)
    return modules.build(_PROVIDER, profile, modules.platform_sources(profile), options)


def configuration(folder: Path, device: str | None = None, *, x25519: bool = False) -> bytes:
    """An openssl.cnf that loads the module in `folder`, and may name its default device.

    `x25519` says that the device has that too, which a module knows only of its own simulator.
    """
    settings = (f"device = {_quoted(device)}\n" if device else "") + "x25519 = 1\n" * x25519
    module = _quoted(str(folder.resolve() / MODULE))
    return os.fsencode(_CONFIGURATION.format(module=module, settings=settings))


def _quoted(path: str) -> str:
    if re.search(r"[\r\n]", path):
        raise InputError(f"{path!r}: OpenSSL cannot load a path with a line break", "output")
    return '"' + re.sub(r'(["\\])', r"\\\1", path) + '"'


def read_log(path: Path) -> list[Command]:
    """The commands that the provider has logged in this file, which need not exist."""
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return [
        Command(e["alg"], e["op"], e["cycles"], e.get("error"), e["pid"], e.get("label"))
        for e in map(json.loads, lines)
    ]
