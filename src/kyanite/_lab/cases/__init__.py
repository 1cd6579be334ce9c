"""Runs the cases of `kyanite run` and `kyanite kat`, each as one command on the RTL."""

from __future__ import annotations

from kyanite._formats.case import MALFORMED, Answer, Case
from kyanite._lab.cases import k163, kmac, ml_dsa, ml_kem, poly, rlwe, round3, saber, sha3, x25519
from kyanite._runtime.device import profile_of
from kyanite._spec.names import spelled
from kyanite.errors import InputError, UnsupportedAlgorithm

# A new family of algorithms is one more line here.
_FAMILIES = (
    ml_kem.FAMILY,
    ml_dsa.FAMILY,
    sha3.FAMILY,
    kmac.FAMILY,
    x25519.FAMILY,
    poly.FAMILY,
    round3.KYBER,
    round3.DILITHIUM,
    saber.FAMILY,
    k163.FAMILY,
    rlwe.FAMILY,
)

_ALGORITHMS = dict.fromkeys(algorithm for family in _FAMILIES for algorithm in family.handlers)

PROFILE_NAMES = sorted({name for family in _FAMILIES for name in family.profiles})


def run_case(case: Case, device: str) -> Answer:
    """Run one case. `UnsupportedAlgorithm` means that the device lacks what the case needs."""
    algorithm = spelled(case.text("alg"), _ALGORITHMS)
    if algorithm not in _ALGORITHMS:
        known = ", ".join(_ALGORITHMS)
        raise InputError(f"unknown algorithm {algorithm!r:.40}; choose from {known}", MALFORMED)
    families = {op: family for family in _FAMILIES for op in family.handlers.get(algorithm, ())}
    op = case.choice("op", families)
    if (profile := profile_of(device)) not in families[op].profiles:
        raise UnsupportedAlgorithm(f"profile {profile} does not include {algorithm} {op}")
    return families[op].handlers[algorithm][op](case, device)
