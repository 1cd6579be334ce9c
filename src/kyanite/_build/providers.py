"""Builds the OpenSSL provider, writes its configuration, and reads its log."""

from __future__ import annotations

import json
import os
import re
import shutil
import sysconfig
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from kyanite._build import cache, host_library, models, token_library, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import Profile
from kyanite.errors import InputError, ToolchainError

MODULE, MODEL, CONFIGURATION = "kyanite.so", "kyanite-model.so", "openssl.cnf"
LOG_VARIABLE = "KYANITE_PROVIDER_LOG"

_SOURCES = SOURCE_ROOT / "sw" / "provider"
_NAMED = _SOURCES / "named"
_BY_NAME = _NAMED / "platform.c"
_INCLUDED = (_SOURCES, token_library.FOLDER, *host_library.INCLUDED, SOURCE_ROOT / "sim")

_FLAGS = (
    *("-std=c11", "-O2", "-fPIC", "-fvisibility=hidden", "-shared", "-pthread"),
    # The model keeps state for each thread, which may outlive OpenSSL's use of the module.
    "-Wl,-z,nodelete",
)
_MODEL_FLAGS = ("-static-libstdc++", "-static-libgcc")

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
{device}activate = 1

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


def build(profile: Profile | None, *, platform: Path = _BY_NAME, flags: Sequence[str] = ()) -> Path:
    """A folder in the cache that holds MODULE, and the MODEL that it loads from beside itself.

    Without a profile there is no model, and the provider reaches only real devices.
    `platform` is the C file that implements sw/provider/platform.h. Only the usual one has tokens.
    """
    includes, libcrypto = development_files(toolchain.find(toolchain.OPENSSL))
    sources = [*sorted(_SOURCES.glob("*.c")), platform, *models.DRIVER_SOURCES]
    options = [*_FLAGS, *flags, *includes, f'-DKYANITE_PROVIDER_VERSION="{version("kyanite")}"']
    model = models.build_profile(profile) if profile else None
    if platform == _BY_NAME:
        sources += [*sorted(set(_NAMED.glob("*.c")) - {platform}), *token_library.SOURCES]
        sources += [*host_library.PLATFORM_SOURCES, *[host_library.SIMULATOR_BACKEND] * bool(model)]
    if profile:
        options += [*_MODEL_FLAGS, f'-DKYANITE_SIM_PROFILE="{profile.name}"']
    search_path = f"$ORIGIN:{libcrypto.parent}"
    options += ["-Xlinker", f"-rpath={search_path}"]
    headers = [*sorted(_SOURCES.rglob("*.h")), *host_library.headers(), *token_library.headers()]
    texts = [path.read_text("utf-8") for path in (*sources, *headers)]
    key = [model and model.parent.name, texts, options, str(libcrypto.resolve())]

    def fill(folder: Path) -> None:
        if model:
            shutil.copyfile(model, folder / MODEL)
            compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
        else:
            compiler = toolchain.c_compiler()
        toolchain.run(
            compiler,
            *options,
            *(f"-I{included}" for included in _INCLUDED),
            *toolchain.as_c(*sources),
            libcrypto,
            *[f"-L{folder}", f"-l:{MODEL}"] * bool(model),
            *("-ldl", "-o", folder / MODULE),
        )
        _end_search_path(folder / MODULE, search_path)

    return cache.ensure(cache.entry("providers", profile.name if profile else "real", key), fill)


def _end_search_path(module: Path, last: str) -> None:
    """Cut the RPATH after `last`. conda's compiler adds its own folder, with another libcrypto."""
    kept = os.fsencode(last)
    module.write_bytes(module.read_bytes().replace(kept + b":", kept + b"\0"))


def development_files(openssl: Path) -> tuple[list[str], Path]:
    """The compiler flags that find the headers of this `openssl`, and its libcrypto."""
    prefix = openssl.resolve().parents[1]
    architecture = sysconfig.get_config_var("MULTIARCH") or ""
    libraries = (prefix / name / "libcrypto.so" for name in (f"lib/{architecture}", "lib64", "lib"))
    libcrypto = next((path for path in libraries if path.exists()), None)
    if libcrypto is None or not (prefix / "include" / "openssl" / "core_dispatch.h").exists():
        raise ToolchainError(
            f"{openssl} has no headers and libcrypto.so under {prefix}; "
            "install its development package, such as libssl-dev or openssl-devel"
        )
    # The system's folder also holds a C library, which must not hide the compiler's own.
    flag = "-idirafter" if prefix == Path("/usr") else "-isystem"
    return [flag, str(prefix / "include"), flag, str(prefix / "include" / architecture)], libcrypto


def configuration(folder: Path, device: str | None = None) -> bytes:
    """An openssl.cnf that loads the module in `folder`, and may name its default device."""
    setting = f"device = {_quoted(device)}\n" if device else ""
    module = _quoted(str(folder.resolve() / MODULE))
    return os.fsencode(_CONFIGURATION.format(module=module, device=setting))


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
