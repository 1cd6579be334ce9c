"""Reads Wycheproof's JSON files for ML-KEM, ML-DSA and X25519."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from kyanite._formats.case import Case
from kyanite._formats.known_answer import KnownAnswerTest, SingleTest, SkippedTest, split_seed
from kyanite._formats.reader import blaming
from kyanite._spec.names import spelled
from kyanite.errors import UnsupportedAlgorithm

_Fields = Mapping[str, object]


def is_wycheproof(document: Case) -> bool:
    """Tell it from ACVP's JSON, which has test groups too."""
    if "numberOfTests" in document or "schema" in document:
        return True
    return "vsId" not in document and any("type" in each for each in document.objects("testGroups"))


def read_tests(document: Case) -> Iterator[KnownAnswerTest]:
    """Yield a file's tests."""
    for group in document.objects("testGroups"):
        if (kind := spelled(group.text("type"), _TYPES)) not in _TYPES:
            raise UnsupportedAlgorithm(
                f"type: {kind!r:.40} is none of Wycheproof's for ML-KEM or ML-DSA, or X25519: "
                + ", ".join(_TYPES)
            )
        algorithm = group.text("parameterSet", default=document.text("algorithm", default=""))
        for test in group.objects("tests"):
            label = f"tcId {test.integer('tcId')}"
            with blaming(label):
                result = test.choice("result", ("valid", "invalid", "acceptable"))
                fields = {"alg": algorithm, "valid": result == "valid"}
                case = Case({**fields, **_TYPES[kind](test.within(group))})
            if result == "acceptable" and kind != "XdhComp":
                yield SkippedTest(label, "either answer is acceptable")
                continue
            from_seed = case.text("op") in ("decaps", "sign") and ("d" in case or "seed" in case)
            yield SingleTest(label, case, from_seed, unstated=() if "k" in case else ("k",))


def _kem_keygen(test: Case) -> _Fields:
    return {"op": "keygen", **split_seed(test.hex("seed")), **test.pick("ek", "dk")}


def _encaps(test: Case) -> _Fields:
    return {"op": "encaps", **test.pick("ek", "m", "c"), "k": test.text("K")}


def _decaps_from_seed(test: Case) -> _Fields:
    seed = split_seed(test.hex("seed"))
    return {"op": "decaps", **seed, **test.pick("ek", "c"), "k": test.text("K")}


def _decaps(test: Case) -> _Fields:
    return {"op": "decaps", **test.pick("dk", "c", k="K")}


def _sign(test: Case) -> _Fields:
    key = test.pick(sk="privateKey") or {"seed": test.text("privateSeed")}
    rnd = test.text("rnd", default=bytes(32).hex())
    return {"op": "sign", "rnd": rnd, **key, **test.pick("sig", pk="publicKey"), **_message(test)}


def _verify(test: Case) -> _Fields:
    return {"op": "verify", **test.pick("sig", pk="publicKey"), **_message(test)}


def _exchange(test: Case) -> _Fields:
    """Of all that the file finds merely acceptable, the core refuses only a secret of zero."""
    if (curve := test.text("curve")) != "curve25519":
        raise UnsupportedAlgorithm(f"curve: {curve!r:.40} is not curve25519")
    fields = test.pick(sk="private", pk="public", k="shared")
    return {"alg": "X25519", "op": "shared", "valid": any(test.hex("shared")), **fields}


def _message(test: Case) -> _Fields:
    if "msg" not in test and "mu" in test:
        return {"interface": "mu", **test.pick("mu")}
    return test.pick("msg", "ctx")


_TYPES: dict[str, Callable[[Case], _Fields]] = {
    "MLKEMKeyGen": _kem_keygen,
    "MLKEMEncapsTest": _encaps,
    "MLKEMTest": _decaps_from_seed,
    "MLKEMDecapsValidationTest": _decaps,
    "MlDsaSign": _sign,
    "MlDsaVerify": _verify,
    "XdhComp": _exchange,
}
