"""Reads NIST's ACVP vector sets for ML-KEM, ML-DSA, SHA-3 and SHAKE."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from kyanite._formats.case import MALFORMED, Case
from kyanite._formats.known_answer import (
    SHAKE_CHAIN_BYTES,
    WHOLE_BYTES_ONLY,
    KnownAnswerTest,
    MonteCarloTest,
    SingleTest,
    SkippedTest,
    split_seed,
)
from kyanite._formats.reader import blaming
from kyanite.errors import InputError

_HASH_NAMES = {
    "SHA3-256": "SHA3-256",
    "SHA3-512": "SHA3-512",
    "SHAKE-128": "SHAKE128",
    "SHAKE-256": "SHAKE256",
}
_KEM_FUNCTIONS = {
    "encapsulation": "encaps",
    "decapsulation": "decaps",
    "encapsulationKeyCheck": "check_ek",
    "decapsulationKeyCheck": "check_dk",
}
_DSA_MODES = {"keyGen": "keygen", "sigGen": "sign", "sigVer": "verify"}
_MODES: dict[str, Collection[str]] = {"ML-KEM": ("keyGen", "encapDecap"), "ML-DSA": _DSA_MODES}
# NIST's files also show what a field was made from, or fill it with "none".
_MESSAGE_FIELDS = {
    "pure": {"msg": "message", "ctx": "context"},
    "prehash": {"msg": "message", "ctx": "context", "hash_alg": "hashAlg"},
    "internal": {"msg": "message"},
    "mu": {"mu": "mu"},
}
_ANSWER_FIELDS_BY_MODE = {
    "keyGen": ("ek", "pk"),
    "encapDecap": ("k", "testPassed"),
    "sigGen": ("signature",),
    "sigVer": ("testPassed",),
}
_HASH_ANSWER_FIELDS = ("md", "resultsArray")


def has_answers(vector_set: Case) -> bool:
    """Tell an internalProjection.json from a prompt.json."""
    tests = list(_flatten(vector_set))
    names: Sequence[str] = _HASH_ANSWER_FIELDS
    if (algorithm := _algorithm(vector_set)) in _MODES:
        names = _ANSWER_FIELDS_BY_MODE[vector_set.choice("mode", _MODES[algorithm])]
    return any(name in test for test in tests for name in names)


def read_tests(vector_set: Case, expected: Case | None) -> Iterator[KnownAnswerTest]:
    """Yield the tests of a vector set, whose answers may be in a second one."""
    algorithm = _algorithm(vector_set)
    answers = {} if expected is None else _answers_by_id(vector_set, expected)
    for test in _flatten(vector_set):
        if "testType" not in test:
            raise InputError(
                "testType is missing; if these are only answers, give the prompt.json", MALFORMED
            )
        number = test.integer("tcId")
        label = f"tcId {number}"
        if expected is not None and number not in answers:
            raise InputError(f"{label}: the expected results have no answer to it", MALFORMED)
        merged = answers[number].within(test) if expected is not None else test
        with blaming(label):
            read = _READERS.get(algorithm, _hash_test)(label, merged)
        yield read


def _algorithm(vector_set: Case) -> str:
    return vector_set.choice("algorithm", [*_MODES, *_HASH_NAMES])


def _flatten(vector_set: Case) -> Iterator[Case]:
    """Give each test the fields of its group and set; revisions differ in where keys sit."""
    for group in vector_set.objects("testGroups"):
        shared = group.within(vector_set)
        yield from (test.within(shared) for test in group.objects("tests"))


def _answers_by_id(prompt: Case, expected: Case) -> dict[int, Case]:
    for name in ("vsId", "algorithm", "mode", "revision"):
        if name in expected and expected.fields[name] != prompt.fields.get(name):
            raise InputError(f"the expected results are for another {name}", MALFORMED)
    groups = expected.objects("testGroups")
    return {test.integer("tcId"): test for group in groups for test in group.objects("tests")}


def _kem_test(label: str, test: Case) -> KnownAnswerTest:
    if test.choice("mode", _MODES["ML-KEM"]) == "keyGen":
        op = "keygen"
    else:
        op = _KEM_FUNCTIONS[test.choice("function", _KEM_FUNCTIONS)]
    fields = {"alg": test.text("parameterSet"), "op": op}
    values = test.pick("d", "z", "ek", "dk", "m", "c", "k")
    if "seed" in test and "d" not in test:
        values |= split_seed(test.hex("seed"))
    if op.startswith("check"):
        values["valid"] = test.flag("testPassed")
    from_seed = op in ("decaps", "check_dk") and _is_from_seed(test, "dk", "d" in values)
    return SingleTest(label, Case({**fields, **values}), from_seed)


def _dsa_test(label: str, test: Case) -> KnownAnswerTest:
    op, interface = _DSA_MODES[test.choice("mode", _DSA_MODES)], _dsa_interface(test)
    fields = {"alg": test.text("parameterSet"), "op": op, "interface": interface}
    values = test.pick("seed", "pk", "sk", "rnd", sig="signature", **_MESSAGE_FIELDS[interface])
    if op == "sign" and test.flag("deterministic"):
        values["rnd"] = bytes(32).hex()
    if op == "verify":
        values["valid"] = test.flag("testPassed")
    from_seed = op == "sign" and _is_from_seed(test, "sk", "seed" in test)
    return SingleTest(label, Case({**fields, **values}), from_seed)


def _is_from_seed(test: Case, key: str, has_seed: bool) -> bool:
    return test.text("keyFormat", default="") == "seed" or (has_seed and key not in test)


def _dsa_interface(test: Case) -> str:
    # The first published sets have no signatureInterface, and test the internal functions.
    if test.choice("signatureInterface", ("external", "internal"), "internal") == "internal":
        return "mu" if test.flag("externalMu", default=False) else "internal"
    return test.choice("preHash", ("pure", "preHash")).lower()


def _hash_test(label: str, test: Case) -> KnownAnswerTest:
    algorithm = _HASH_NAMES[test.choice("algorithm", _HASH_NAMES)]
    kind = test.choice("testType", ("AFT", "VOT", "MCT", "LDT"))
    if kind == "LDT":
        return SkippedTest(label, "large-data tests hash gigabytes, too many to simulate")
    message_bits = test.integer("len")
    output_bits = test.integer("outLen", default=0)
    if message_bits % 8 or output_bits % 8:
        return SkippedTest(label, WHOLE_BYTES_ONLY)
    message = test.hex("msg")[: message_bits // 8]  # an empty message may be written as 00
    if len(message) < message_bits // 8:
        raise InputError("msg: shorter than len says", MALFORMED)
    if kind == "MCT":
        return _monte_carlo_test(label, test, algorithm, message)
    fields = {"alg": algorithm, "op": "hash", "msg": message.hex(), "out": test.hex("md").hex()}
    return SingleTest(label, Case({**fields, "out_len": output_bits // 8 or None}))


def _monte_carlo_test(label: str, test: Case, algorithm: str, seed: bytes) -> MonteCarloTest:
    checkpoints = [checkpoint.hex("md") for checkpoint in test.objects("resultsArray")]
    if not checkpoints:
        raise InputError("resultsArray: empty", MALFORMED)
    if not algorithm.startswith("SHAKE"):
        alternate = test.choice("mctVersion", ("standard", "alternate"), "standard") == "alternate"
        return MonteCarloTest(label, algorithm, seed, checkpoints, len(seed) if alternate else None)
    lengths = range((test.integer("minOutLen") + 7) // 8, test.integer("maxOutLen") // 8 + 1)
    if not lengths:
        raise InputError("minOutLen: above maxOutLen", MALFORMED)
    return MonteCarloTest(label, algorithm, seed, checkpoints, SHAKE_CHAIN_BYTES, lengths)


_READERS = {"ML-KEM": _kem_test, "ML-DSA": _dsa_test}
