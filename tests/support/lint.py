"""Verilator's lint, run again only when the RTL or the code that makes it has changed."""

import tempfile
from pathlib import Path

from kyanite._build import models, rtl_cache, toolchain

_FLAGS = ("--lint-only", "-Wall", "-f", "files.f", "--top-module", models.TOP)


def lint(design, write, *flags):
    """Its log, for the sources that `write(folder)` makes. They may depend only on `design`."""
    verilator = toolchain.find(toolchain.VERILATOR)

    def run():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            return {"log": toolchain.run(verilator, *_FLAGS, *flags, cwd=folder)}

    version = toolchain.run(verilator, "--version")
    return rtl_cache.kept([design, _FLAGS, flags, version], run)["log"]
