"""`kyanite kat`, on small files in NIST's layout whose answers come from other libraries."""

import codecs
import gzip
import hashlib
import json
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512
from support import flip

from kyanite._lab.cases import known_answer

D, Z, M = (bytes([n]) * 32 for n in (1, 2, 3))
EK, DK = ML_KEM_512.key_derive(D + Z)
K, C = ML_KEM_512._encaps_internal(EK, M)
PK, SK = ML_DSA_44.key_derive(D)
PREHASHED = b"\1\1c" + bytes.fromhex("0609608648016503040201") + hashlib.sha256(b"m").digest()
PURE = {"signatureInterface": "external", "preHash": "pure"}
PREHASH = {"signatureInterface": "external", "preHash": "preHash"}
INTERNAL = {"signatureInterface": "internal", "externalMu": False}
MU = {"signatureInterface": "internal", "externalMu": True}
MESSAGE = {"message": b"m", "context": b"c"}
SET_NAMES = {"ML-KEM": "ML-KEM-512", "ML-DSA": "ML-DSA-44"}


def signature(formatted, rnd=bytes(32), mu=False):
    return {"signature": ML_DSA_44._sign_internal(SK, formatted, rnd, external_mu=mu)}


SIGNATURE = signature(b"\0\1cm")

# For each (algorithm, mode): the group's fields, the test's inputs, and its answers.
SETS = {
    ("ML-KEM", "keyGen"): [({}, {"d": D, "z": Z}, {"ek": EK, "dk": DK})],
    ("ML-KEM", "encapDecap"): [
        ({"function": "encapsulation"}, {"ek": EK, "m": M}, {"c": C, "k": K}),
        ({"function": "decapsulation", "dk": DK}, {"c": C}, {"k": K}),
        ({"function": "decapsulation", "keyFormat": "seed"}, {"d": D, "z": Z, "c": C}, {"k": K}),
        ({"function": "decapsulation"}, {"seed": D + Z, "c": C}, {"k": K}),
        ({"function": "encapsulationKeyCheck"}, {"ek": EK}, {"testPassed": True}),
        ({"function": "decapsulationKeyCheck"}, {"dk": flip(DK, -40)}, {"testPassed": False}),
    ],
    ("ML-DSA", "keyGen"): [({}, {"seed": D}, {"pk": PK, "sk": SK})],
    ("ML-DSA", "sigGen"): [
        (PURE | {"deterministic": True, "keyFormat": "seed"}, MESSAGE | {"seed": D}, SIGNATURE),
        (
            MU | {"deterministic": False},
            {"sk": SK, "mu": D + Z, "rnd": M},
            signature(D + Z, M, mu=True),
        ),
    ],
    ("ML-DSA", "sigVer"): [
        (PURE, MESSAGE | {"pk": PK, "hashAlg": "none"} | SIGNATURE, {"testPassed": True}),
        (INTERNAL, {"pk": PK, "message": b"m"} | SIGNATURE, {"testPassed": False}),
        (INTERNAL, {"pk": PK, "message": b"\0\1cm"} | SIGNATURE, {"testPassed": True}),
        (
            PREHASH,
            MESSAGE | {"pk": PK, "hashAlg": "SHA2-256"} | signature(PREHASHED),
            {"testPassed": True},
        ),
    ],
    ("SHA3-256", None): [({}, {"msg": b"\0", "len": 0}, {"md": hashlib.sha3_256().digest()})],
    ("SHAKE-128", None): [
        (
            {"testType": "VOT"},
            {"msg": M, "len": 256, "outLen": 40},
            {"md": hashlib.shake_128(M).digest(5)},
        )
    ],
}


def write_set(key, rows):
    """Write the three files that NIST publishes for a vector set."""
    documents = {name: [] for name in ("prompt", "expectedResults", "internalProjection")}
    for number, (group, inputs, answers) in enumerate(rows, start=1):
        group = {"testType": "AFT", "parameterSet": SET_NAMES.get(key[0])} | group
        for groups, shared, test in zip(
            documents.values(), (group, {}, group), (inputs, answers, inputs | answers), strict=True
        ):
            groups.append({"tgId": number, **shared, "tests": [{"tcId": number, **test}]})
    for name, groups in documents.items():
        document = {"vsId": 1, "algorithm": key[0], "mode": key[1], "testGroups": groups}
        text = json.dumps(document, indent=2, default=lambda data: data.hex().upper())
        Path(f"{name}.json").write_text(text)


@pytest.mark.parametrize("file", ["prompt.json", "internalProjection.json"])
@pytest.mark.parametrize("key", SETS, ids=str)
def test_acvp_sets_pass(cli, key, file):
    write_set(key, SETS[key])
    assert cli("kat", file)[:2] == (0, f"{len(SETS[key])} passed, 0 failed, 0 skipped on mid\n")


@pytest.mark.parametrize("key", SETS, ids=str)
def test_every_wrong_answer_is_noticed(cli, key):
    rows = [
        (group, inputs, answers | {name: not value if isinstance(value, bool) else flip(value, -1)})
        for group, inputs, answers in SETS[key]
        for name, value in answers.items()
    ]
    write_set(key, rows)
    status, out, _ = cli("kat", "prompt.json")
    assert status == 1
    assert out.startswith("FAILED tcId 1: ")
    assert f"0 passed, {len(rows)} failed" in out


def test_the_protocol_wrapper_gzip_and_windows_text(cli):
    write_set(("ML-KEM", "keyGen"), SETS["ML-KEM", "keyGen"])
    text = f'\n[{{"acvVersion": "1.0"}},\n{Path("prompt.json").read_text()}]\n'
    Path("request").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")))
    Path("expectedResults.json").rename("answers")
    assert "--expected" in cli("kat", "request").err
    assert cli("kat", "request", "--expected", "answers").status == 0


def test_mixed_up_files_are_refused(cli):
    write_set(("ML-KEM", "keyGen"), SETS["ML-KEM", "keyGen"])
    Path("prompt.json").rename("other.json")
    write_set(("ML-DSA", "keyGen"), SETS["ML-DSA", "keyGen"])
    assert "for another algorithm" in cli("kat", "other.json").err
    assert "give the prompt.json" in cli("kat", "expectedResults.json").err


def test_skipped_tests_are_counted_with_their_reasons(cli):
    skipped = [
        ({}, {"msg": b"\x80", "len": 1}, {"md": M}),
        ({"testType": "LDT"}, {"largeMsg": {}}, {"md": M}),
        ({"testType": "MCT"}, {"msg": M, "len": 256}, {"resultsArray": [{"md": M}]}),
    ]
    write_set(("SHA3-256", None), SETS["SHA3-256", None] + skipped)
    status, out, _ = cli("kat", "prompt.json")
    assert (status, out.count("skipped 1: ")) == (0, 3)
    assert "1 passed, 0 failed, 3 skipped" in out
    write_set(("SHA3-256", None), skipped)
    status, _, err = cli("kat", "prompt.json")
    assert status == 2
    assert "every case was skipped" in err and err.endswith(", among 3 reasons\n")


@pytest.mark.parametrize("algorithm", ["SHA3-256", "SHAKE-128"])
def test_monte_carlo(cli, monkeypatch, algorithm):
    monkeypatch.setattr(known_answer, "_HASHES_PER_CHECKPOINT", 5)
    output, length, outputs = M[:16], 40, []
    for _ in range(10):
        if algorithm == "SHA3-256":
            output = hashlib.sha3_256(output).digest()
        else:
            output = hashlib.shake_128((output + bytes(16))[:16]).digest(length)
            length = 2 + (256 * output[-2] + output[-1]) % 39
        outputs.append({"md": output})
    group = {"testType": "MCT", "minOutLen": 16, "maxOutLen": 320}
    for last, status in [(9, 0), (8, 1)]:
        answers = {"resultsArray": [outputs[4], outputs[last]]}
        write_set((algorithm, None), [(group, {"msg": M[:16], "len": 128}, answers)])
        assert cli("kat", "prompt.json", "--monte-carlo").status == status


DECAPS = {"alg": "ML-KEM-512", "op": "decaps", "dk": DK.hex(), "c": C.hex(), "k": K.hex()}
SHORT = DECAPS | {"c": "00", "valid": False, "reject": "length"}


def kat_lines(cli, *cases):
    text = "".join(json.dumps(case) + "\r\n\r\n" for case in cases)
    Path("cases").write_bytes(codecs.BOM_UTF8 + text.encode())
    return cli("kat", "cases")


def test_json_lines(cli):
    wrong = [
        DECAPS | {"id": "\x1b[0m", "k": M.hex()},
        DECAPS | {"valid": False},
        SHORT | {"valid": True},
        SHORT | {"reject": "key_hash"},
    ]
    status, out, _ = kat_lines(cli, DECAPS | {"k": K.hex().upper()}, SHORT, *wrong)
    assert status == 1
    assert out.startswith("FAILED line 5 (\\x1b[0m): wrong k\n")
    assert out.endswith("2 passed, 4 failed, 0 skipped on mid\n")
    assert K.hex() not in out


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        (DECAPS | {"k": None}, "line 3: k: the field is missing"),
        (SHORT | {"c": "zz", "reject": None}, "line 3: c: not an even number"),
        (SHORT | {"alg": "RSA"}, "line 3: unknown algorithm"),
        ([], "line 3: not a JSON object"),
    ],
)
def test_a_broken_case_never_passes(cli, case, cause):
    status, out, err = kat_lines(cli, DECAPS, case)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no case"),
        (b'{\n"testGroups": [\n', "line 3"),
        (b'{"testGroups": 3}', "testGroups: not a list"),
        (gzip.compress(bytes(1 << 22)) * 1024, "64 MiB"),
        (b"{}\n" * 2_000_000, "line 1: alg: the field is missing"),
        (b'{"testGroups": [' + b"{}," * 1_000_000, "1,000,000 JSON values"),
        (b'{\n"alg": "SHA3-256"\n}', "not one case to a line"),
        (b'{"algorithm": "ACVP-AES-GCM", "testGroups": []}', "'ACVP-AES-GCM' is not one of"),
        (b'{"algorithm": "ML-KEM", "mode": "sigGen", "testGroups": []}', "mode: 'sigGen' is not"),
    ],
    ids=["empty", "cut", "shape", "bomb", "empty lines", "empty groups", "spread", "AES", "mode"],
)
def test_unusable_files(cli, data, cause):
    Path("file").write_bytes(data)
    status, out, err = cli("kat", "file")
    assert (status, out) == (2, "")
    assert cause in err
