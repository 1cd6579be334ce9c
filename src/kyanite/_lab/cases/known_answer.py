"""Compares what the core answers with what a known-answer test expects."""

from __future__ import annotations

from kyanite._formats.case import MALFORMED, Case
from kyanite._formats.known_answer import KnownAnswerTest, MonteCarloTest, SingleTest, SkippedTest
from kyanite._lab.cases import run_case
from kyanite.errors import InputError, InvalidSignature, UnsupportedAlgorithm

_HASHES_PER_CHECKPOINT = 1000


def check(test: KnownAnswerTest, device: str) -> str | None:
    """Say how the core's answer differs, if it does. `UnsupportedAlgorithm` skips the test."""
    if isinstance(test, SkippedTest):
        raise UnsupportedAlgorithm(test.reason)
    if isinstance(test, MonteCarloTest):
        return _follow_chain(test, device)
    difference = _difference(test, test.case, device)
    if difference is None or any(
        _difference(test, case, device) is None for case in test.other_readings
    ):
        return None
    if test.doubt is not None:
        raise InputError(test.doubt, MALFORMED)
    return difference


def find_difference(case: Case, device: str) -> str | None:
    """Run a case that carries its expected outputs. The text returned holds none of them."""
    return check(SingleTest("", case), device)


def _difference(test: SingleTest, case: Case, device: str) -> str | None:
    valid = case.flag("valid", default=True)
    try:
        if test.key_from_seed:
            keys = run_case(Case({**case.fields, "op": "keygen"}), device).outputs
            if wrong := [name for name in keys if name in case and case.hex(name) != keys[name]]:
                return f"wrong {' and '.join(wrong)}"
            case = Case({**case.fields, **{name: key.hex() for name, key in keys.items()}})
        answer = run_case(case, device)
    except (InputError, InvalidSignature) as refusal:
        reason = refusal.reason if isinstance(refusal, InputError) else "signature"
        if reason == MALFORMED:
            raise  # a broken case must not pass as one that the core refused
        if valid:
            return f"refused: {refusal}"
        expected = case.text("reject", default=reason)
        return None if reason == expected else f"refused for {reason}, not {expected:.40}"
    if not valid:
        return "accepted, but should be refused"
    stated = [name for name in answer.outputs if name not in test.unstated]
    wrong = [name for name in stated if answer.outputs[name] != case.hex(name)]
    wrong += [name for name, value in answer.polynomials.items() if value != case.array(name)]
    return f"wrong {' and '.join(wrong)}" if wrong else None


def _follow_chain(test: MonteCarloTest, device: str) -> str | None:
    digest, lengths = test.seed, test.output_bytes
    length = _next_length(digest, lengths) if test.resumed else lengths[-1] if lengths else None
    for index, checkpoint in enumerate(test.checkpoints):
        for _ in range(_HASHES_PER_CHECKPOINT):
            if test.message_bytes is not None:
                digest = digest[: test.message_bytes].ljust(test.message_bytes, b"\0")
            fields = {"alg": test.algorithm, "op": "hash", "msg": digest.hex(), "out_len": length}
            digest = run_case(Case(fields), device).outputs["out"]
            length = _next_length(digest, lengths)
        if digest != checkpoint:
            return f"wrong md at checkpoint {index}"
    return None


def _next_length(digest: bytes, lengths: range | None) -> int | None:
    return lengths[int.from_bytes(digest[-2:], "big") % len(lengths)] if lengths else None
