"""ML-DSA cases."""

from __future__ import annotations

from functools import partial
from typing import Literal

from kyanite._formats.case import MALFORMED, Answer, Case, Family
from kyanite._runtime.device import get_device
from kyanite._runtime.prehash import oid_and_digest
from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InputError, UnsupportedAlgorithm

# What each interface leaves out of the signature. To ignore one would vouch for it.
_UNSIGNED_FIELDS = {
    "pure": ("hash_alg",),
    "prehash": (),
    "internal": ("ctx", "hash_alg"),
    "mu": ("msg", "ctx", "hash_alg"),
}


def _message(case: Case) -> tuple[Literal["pure", "prehash", "internal", "mu"], bytes, bytes]:
    """Return the format, message and context. Convenience fields, such as `digest`, are unread."""
    interface = case.choice("interface", _UNSIGNED_FIELDS, default="pure")
    case.refuse_any(_UNSIGNED_FIELDS[interface], f"interface {interface}")
    match interface:
        case "pure":
            return "pure", case.hex("msg"), case.hex("ctx", default="")
        case "prehash":
            try:
                message = oid_and_digest(case.text("hash_alg"), case.hex("msg"))
            except UnsupportedAlgorithm as error:
                raise InputError(f"hash_alg: {error}", MALFORMED) from None
            return "prehash", message, case.hex("ctx", default="")
        case "internal":
            return "internal", case.hex("msg"), b""
        case _:
            return "mu", case.hex("mu"), b""


def _keygen(level: int, case: Case, device: str) -> Answer:
    seed = case.hex("seed")
    result = get_device(device).dsa_keygen(level, seed)
    pk, sk = result.value
    return Answer(result.cycles, {"pk": pk, "sk": sk})


def _sign(level: int, case: Case, device: str) -> Answer:
    sk, rnd = case.hex("sk"), case.hex("rnd")
    format, message, context = _message(case)
    result = get_device(device).dsa_sign(
        level, sk, message, rnd=rnd, context=context, format=format
    )
    return Answer(result.cycles, {"sig": result.value})


def _verify(level: int, case: Case, device: str) -> Answer:
    pk, sig = case.hex("pk"), case.hex("sig")
    format, message, context = _message(case)
    result = get_device(device).dsa_verify(level, pk, sig, message, context=context, format=format)
    return Answer(result.cycles)


_OPERATIONS = {"keygen": _keygen, "sign": _sign, "verify": _verify}

FAMILY = Family(
    profiles=[name for name, profile in PROFILES.items() if profile.verifies],
    handlers={
        parameters.name: {op: partial(run, parameters.level) for op, run in _OPERATIONS.items()}
        for parameters in DSA_SETS
    },
)
