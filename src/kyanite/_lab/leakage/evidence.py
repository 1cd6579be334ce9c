"""The campaigns that `make leakage` runs. Each is a recorded result, and a row of leakage.md."""

from __future__ import annotations

from typing import NamedTuple

from kyanite._lab.leakage.settings import DEFAULT_PROFILE
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS


class Row(NamedTuple):
    """The arguments of `kyanite leak`, and the name of its plot if the page shows that."""

    arguments: str
    plot: str = ""

    @property
    def name(self) -> str:
        """What follows `leakage/` in the name of its result."""
        return "-".join(word.lstrip("-") for word in self.arguments.lower().split())

    @property
    def profile(self) -> str:
        words = self.arguments.split()
        return words[words.index("--profile") + 1] if "--profile" in words else DEFAULT_PROFILE


_VALIDITY = "decaps --classes validity"
_REUSE = "decaps --reuse-shares"
_KEYED = ("kmac", "kmac --classes short-key", "kdf", "wrap", "unwrap")
_LEVELS = [level.name for level in KEM_SETS]
_ACCEPTED, _REJECTED = "sign --classes accepted", "sign --classes rejected"
_DSA_OPERATIONS = ("keygen", _ACCEPTED, _REJECTED, "sign --reuse-shares")
_DSA_TRACES = dict(zip((level.name for level in DSA_SETS), (50_000, 10_000, 10_000), strict=True))


def _hardened(arguments: str, traces: int) -> Row:
    return Row(f"{arguments} --profile hardened --traces {traces}")


DSA_ASSESSMENTS = (
    *(
        _hardened(f"{level} {op}", traces)
        for level, traces in _DSA_TRACES.items()
        for op in _DSA_OPERATIONS
    ),
    _hardened("ML-DSA-44 check", 5000),
)
DSA_CONTROLS = (
    _hardened(f"ML-DSA-44 {_REJECTED} --plant unmasked-y", 500),
    _hardened(f"ML-DSA-44 {_REJECTED} --plant unmasked-norm", 500),
    *(
        _hardened(f"{level} {op} --no-masks", 500)
        for level in _DSA_TRACES
        for op in _DSA_OPERATIONS
    ),
    _hardened("ML-DSA-44 check --no-masks", 500),
)
KEM_ASSESSMENTS = (
    Row(f"ML-KEM-1024 {_REUSE} --traces 50000", "decaps-reuse"),
    Row(f"ML-KEM-768 {_REUSE} --traces 50000"),
    Row(f"ML-KEM-512 {_REUSE} --traces 50000"),
    *(Row(f"{level} {_REUSE} --from-slot") for level in _LEVELS),
    Row("ML-KEM-512 pairwise --reuse-shares"),
    Row("ML-KEM-512 derive --reuse-shares --from-slot --traces 50000"),
    Row("ML-KEM-512 derive --from-slot --traces 50000"),
    Row("ML-KEM-512 derive --traces 50000"),
    Row("ML-KEM-512 store --traces 50000"),
    Row("ML-KEM-512 reshare"),
    *(Row(f"ML-KEM-512 {op}") for op in _KEYED),
    Row("ML-KEM-512 decaps --from-slot"),
    Row("ML-KEM-512 decaps --traces 50000", "decaps-key"),
    Row(f"ML-KEM-512 {_VALIDITY}"),
    Row("ML-KEM-512 keygen", "keygen"),
    Row("ML-KEM-512 encaps"),
    *(
        Row(f"{level} {op}")
        for level in _LEVELS[1:]
        for op in ("decaps", _VALIDITY, "keygen", "encaps")
    ),
    Row("ML-KEM-512 decaps --shuffle"),
)
KEM_CONTROLS = (
    Row(f"ML-KEM-1024 {_REUSE} --plant stale-shares --traces 500", "stale-shares"),
    *(Row(f"{level} {_REUSE} --plant stale-shares --traces 500") for level in _LEVELS[:2]),
    Row("ML-KEM-512 derive --reuse-shares --traces 50000"),
    Row("ML-KEM-512 decaps --no-masks --traces 500", "masks-off"),
    *(
        Row(f"ML-KEM-512 {op} --no-masks --traces 500")
        for op in (_VALIDITY, "keygen", "encaps", "decaps --from-slot", "derive --from-slot")
    ),
    *(Row(f"ML-KEM-512 {op} --no-masks --traces 500") for op in _KEYED),
    Row("ML-KEM-512 decaps --plant shared-register --traces 500", "shared-register"),
    Row("ML-KEM-512 decaps --plant unmasked-verdict --traces 500"),
    Row(f"ML-KEM-512 {_VALIDITY} --plant unmasked-verdict --traces 500"),
    Row("ML-KEM-512 derive --plant one-bit"),
    Row("ML-KEM-512 decaps --order 2 --traces 500", "second-order"),
)
# The guard also compares ML-KEM's keys, and a shared secret that may be a rejection's.
GUARD_ASSESSMENTS = tuple(
    _hardened(f"ML-KEM-512 {op}", 10_000) for op in ("keygen", _VALIDITY, _REUSE)
)
GUARD_CONTROLS = (_hardened(f"ML-KEM-512 {_VALIDITY} --no-masks", 500),)

#: These must show no leakage.
ASSESSMENTS = KEM_ASSESSMENTS + DSA_ASSESSMENTS + GUARD_ASSESSMENTS
#: These must leak.
CONTROLS = KEM_CONTROLS + DSA_CONTROLS + GUARD_CONTROLS
