"""X25519 and X-Wing cases."""

from __future__ import annotations

from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime.device import get_device
from kyanite._runtime.modulus import naming_bad_coefficient
from kyanite._spec import rows
from kyanite._spec.algorithms import X25519, X_WING
from kyanite._spec.profiles import PROFILES


def _run(case: Case, device: str, operation: str, *inputs: str) -> Answer:
    """The fields of these cases are the arguments of their rows."""
    values = {name: case.hex(name) for name in inputs}
    result = get_device(device).run(operation, 0, format="pure", **values)
    return Answer(result.cycles, result.value)


def _encaps(case: Case, device: str) -> Answer:
    with naming_bad_coefficient(case.hex("ek")[: -X25519.ek_bytes]):
        return _run(case, device, "xwing_encaps", "ek", "m")


FAMILY = Family(
    profiles=[name for name, profile in PROFILES.items() if rows.Family.XWING in profile.families],
    handlers={
        X25519.name: {
            "keygen": lambda case, device: _run(case, device, "x25519_keygen", "seed"),
            "shared": lambda case, device: _run(case, device, "x25519_shared", "sk", "pk"),
        },
        X_WING.name: {
            "keygen": lambda case, device: _run(case, device, "xwing_keygen", "seed"),
            "encaps": _encaps,
            "decaps": lambda case, device: _run(case, device, "xwing_decaps", "dk", "c"),
        },
    },
)
