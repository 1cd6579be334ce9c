"""Rewrites the generated files that are committed, or reports the stale ones."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from kyanite import _programs
from kyanite._build import manifest
from kyanite._build.generate import (
    driver_tables,
    format1,
    k163,
    karatsuba,
    manual,
    operation_page,
    register_maps,
)
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import DEFAULT_PROFILE, PROFILES


def outputs() -> dict[Path, str]:
    """The text of every generated file."""
    _programs.check_rom(PROFILES[DEFAULT_PROFILE])
    files = {
        "docs/develop/isa.md": manual.page(),
        "rtl/generated/kyanite_karatsuba_pkg.sv": karatsuba.package(),
        "rtl/generated/kyanite_format1_pkg.sv": format1.package(),
        "rtl/generated/kyanite_codes.rdl": register_maps.codes(),
        "docs/integrate/operations.md": operation_page.page(),
        **manifest.generated(PROFILES[DEFAULT_PROFILE]),
    }
    texts = {SOURCE_ROOT / path: text for path, text in files.items()}
    return register_maps.outputs() | k163.outputs() | driver_tables.outputs() | texts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only report stale files")
    check = parser.parse_args().check
    stale = {
        path: text
        for path, text in outputs().items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }
    for path, text in stale.items():
        if check:
            print(f"{path.relative_to(SOURCE_ROOT)} is stale: run `make generate`", file=sys.stderr)
        else:
            path.write_text(text, encoding="utf-8")
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
