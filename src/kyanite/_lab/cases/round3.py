"""Round-3 Kyber and Dilithium cases, each of which is one run of a loaded program."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial

from kyanite._formats.case import Answer, Case, Family
from kyanite._programs import dilithium, kyber, shipped
from kyanite._runtime import loader
from kyanite._runtime.device import find_profile, get_device, profile_of
from kyanite._runtime.user_input import require_length
from kyanite._spec.profiles import PROFILES

# For each operation, the fields of a case that fill each buffer, in equal parts.
_Fields = Mapping[str, tuple[str, ...]]
_KYBER: dict[str, _Fields] = {
    "keygen": {"seed": ("d", "z"), "public_key": ("ek",), "private_key": ("dk",)},
    "encaps": {"public_key": ("ek",), "seed": ("m",), "data": ("c",), "output": ("k",)},
    "decaps": {"private_key": ("dk",), "data": ("c",), "output": ("k",)},
}
_DILITHIUM: dict[str, _Fields] = {
    "keygen": {"seed": ("seed",), "public_key": ("pk",), "private_key": ("sk",)},
    "sign": {"private_key": ("sk",), "data": ("sig",)},
    "verify": {"public_key": ("pk",), "data": ("sig",)},
}


def _run(algorithm: str, op: str, fields: _Fields, case: Case, device: str) -> Answer:
    if op in ("sign", "verify"):  # Dilithium signs the bare message
        case.choice("interface", ("pure", "internal"), default="pure")
        case.refuse_any(("ctx", "hash_alg"), algorithm)
    image, _ = shipped.assemble(find_profile(profile_of(device)), f"{algorithm}-{op}")
    inputs = {
        buffer: b"".join(
            require_length(name, case.hex(name), length // len(fields[buffer]))
            for name in fields[buffer]
        )
        for buffer, length in image.inputs.items()
    }
    message = case.hex("msg") if image.takes_message else None
    result = loader.run(get_device(device), image, inputs, message, algorithm)
    return Answer(result.cycles, {fields[name][0]: data for name, data in result.value.items()})


def _family(algorithms: Iterable[str], ops: Mapping[str, _Fields], profiles: list[str]) -> Family:
    handlers = {
        algorithm: {op: partial(_run, algorithm, op, fields) for op, fields in ops.items()}
        for algorithm in algorithms
    }
    return Family(profiles, handlers)


_LOADING = [profile for profile in PROFILES.values() if profile.program_ram]
KYBER = _family(kyber.SETS, _KYBER, [profile.name for profile in _LOADING if profile.kem])
DILITHIUM = _family(
    dilithium.SETS, _DILITHIUM, [profile.name for profile in _LOADING if profile.dsa]
)
