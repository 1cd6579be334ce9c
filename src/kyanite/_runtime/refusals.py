"""The exception for each status of the coprocessor's driver."""

from __future__ import annotations

from typing import Any

from kyanite._runtime import binding
from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.profiles import PROFILES
from kyanite.errors import (
    AccessDenied,
    DeviceError,
    FatalAlert,
    InputError,
    InvalidSignature,
    KyaniteError,
    PortError,
    UnsupportedAlgorithm,
)

# The `reason` of each refusal that names an argument.
_REASONS = {
    "MODULUS": "modulus",
    "KEY_HASH": "key_hash",
    "KEY_RANGE": "sk_range",
    "KEY_MISMATCH": "key_mismatch",
    "ARGUMENT": "argument",
    "FRAGMENTS": "argument",
    "WRAPPED": "wrapped",
    "LOW_ORDER": "low_order",
}

_DEVICE_ERRORS = {
    "DENIED": AccessDenied,
    "STARVED": PortError,
    "ENTROPY": PortError,
    "ALERT": FatalAlert,
}


def refusal(
    status: str,
    text: str,
    report: Any,
    profile: str,
    algorithm: str,
    failure: type[DeviceError] = DeviceError,
) -> KyaniteError:
    """`text` is the driver's sentence about the status, and `report` its `kyanite_report`.

    `failure` is for a status that blames the hardware.
    """
    field = binding.text(report.field) or ""
    size = f"{field}: {report.given_length} bytes, but {algorithm}"
    if status == "LENGTH":
        return InputError(f"{size} needs {report.needed_length}", reason="length")
    if status == "CONTEXT_LENGTH":
        limit = f"at most {report.needed_length}" if report.needed_length else "none in this format"
        return InputError(f"{size} takes {limit}", reason="ctx_length")
    if status in _REASONS:
        return InputError(f"{field}: {text}", reason=_REASONS[status])
    if status == "DIGEST":
        return InputError(text, reason="digest")
    if status == "ATTEMPTS":
        # A key with a forged t0 can cause this, and so can any input of a program's loop.
        return InputError(f"{algorithm}: every attempt was rejected", reason="attempts")
    if status == "SIGNATURE":
        return InvalidSignature(text)
    if status == "UNSUPPORTED":
        return UnsupportedAlgorithm(f"profile {profile} {_lack(profile, algorithm)}")
    return _DEVICE_ERRORS.get(status, failure)(f"{algorithm}: {text}")


def _lack(profile: str, algorithm: str) -> str:
    row, signs = PROFILES.get(profile), any(each.name == algorithm for each in DSA_SETS)
    if signs and row and row.verifies and not row.dsa:
        return f"only verifies {algorithm} signatures"
    return f"has no {algorithm}"
