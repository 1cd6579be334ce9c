"""The speed of OpenSSL's own software on this machine, to set the core's figures beside."""

from __future__ import annotations

import platform
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kyanite._lab.bench.memory import HASH, LONG_MESSAGE
from kyanite._lab.figures.reference import OPERATIONS
from kyanite._lab.tls import OpenSSL
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS
from kyanite.errors import ToolchainError

# Other work on the machine can only slow a run down, so the best one counts.
_RUNS = 3


def openssl() -> dict[str, Any]:
    """`openssl speed`: operations, and bytes of a long hash, in a second of one core's time."""
    with TemporaryDirectory() as folder:
        program = OpenSSL(Path(folder), "speed")

        def speed(*what: str) -> list[float]:
            runs = (program.run("speed", "-mr", "-seconds", "1", *what) for _ in range(_RUNS))
            return [max(rates) for rates in zip(*map(read_rates, runs), strict=True)]

        return {
            "version": program.run("version").split()[1],
            "processor": _processor(),
            "hash_bytes": round(speed("-bytes", str(LONG_MESSAGE), "-evp", HASH.name)[0]),
            "operations": {
                f"{entry.name} {op}": round(rate)
                for entry in (*KEM_SETS, *DSA_SETS)
                for op, rate in zip(OPERATIONS[entry.name], speed(entry.name), strict=True)
            },
        }


def read_rates(output: str) -> list[float]:
    """The numbers of the one summary line, after its tag and its index."""
    lines = re.findall(r"(?m)^\+F\d*:\d+:(.*)$", output)
    if len(lines) != 1:
        raise ToolchainError(f"openssl speed gave {len(lines)} summaries, and not one")
    return [float(field) for field in lines[0].split(":") if re.fullmatch(r"[\d.]+", field)]


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    text = described.read_text(encoding="utf-8") if described.exists() else ""
    found = re.search(r"(?m)^model name\s*: (.+)$", text)
    return found[1] if found else platform.machine()
