"""Builds the PKCS#11 module."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from kyanite._build import modules, token_library
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import Profile

MODULE, MODEL = "kyanite-pkcs11.so", "kyanite-pkcs11-model.so"

_PKCS11 = modules.Module(MODULE, MODEL, (SOURCE_ROOT / "sw" / "pkcs11", token_library.FOLDER))


def build(profile: Profile | None, flags: Sequence[str] = ()) -> Path:
    """A folder in the cache that holds MODULE and, with a profile, MODEL."""
    major, minor, *_ = version("kyanite").split(".")
    release = (f"-DKYANITE_PKCS11_MAJOR={major}", f"-DKYANITE_PKCS11_MINOR={minor}")
    # Every PKCS#11 module exports the same names, and the function lists must lead to ours.
    options = [*flags, *release, "-Wl,-Bsymbolic"]
    return modules.build(_PKCS11, profile, modules.platform_sources(profile), options)
