"""Generates the instruction set's page and the default profile's RTL."""

from __future__ import annotations

import sys
from pathlib import Path

from kyanite import _rtl
from kyanite._generated import refresh
from kyanite._paths import SOURCE_ROOT
from kyanite._profiles import DEFAULT_PROFILE, PROFILES
from kyanite.isa import karatsuba, manual


def outputs() -> dict[Path, str]:
    """The text of every generated file."""
    files = {
        "docs/isa.md": manual.page(),
        "rtl/karatsuba/kyanite_karatsuba_pkg.sv": karatsuba.package(),
        **_rtl.generated(PROFILES[DEFAULT_PROFILE]),
    }
    return {SOURCE_ROOT / path: text for path, text in files.items()}


if __name__ == "__main__":
    sys.exit(refresh(outputs()))
