"""The shipped loadable programs: round-3 Kyber and Dilithium, and the overlapped key generation."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import pytest
from support import DSA_NAMES, FULL, KEM_NAMES, LEVELS, SIZES, SIZES_AND_LEVELS, sample

import kyanite
from kyanite import microcode
from kyanite._runtime.device import get_device
from kyanite.errors import UnsupportedAlgorithm

FILES = ("kyber.kat", "kyber.cctv", "kyber.derived", "dilithium.kat", "dilithium.derived")
INPUTS = {
    "keygen": ("d", "z", "seed"),
    "encaps": ("ek", "m"),
    "decaps": ("dk", "c"),
    "sign": ("sk", "msg"),
    "verify": ("pk", "msg", "sig"),
}
OUTPUTS = {"keygen": ("ek", "dk", "pk", "sk"), "encaps": ("c", "k"), "decaps": ("k",)}
OUTPUTS |= {"sign": ("sig",), "verify": ()}


def only(case, names):
    return {name: case[name] for name in names if name in case}


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("profile", SIZES if FULL else ["mid"])
def test_vectors_through_the_command(cli, shared, rng, profile, file):
    by_program = defaultdict(list)
    with gzip.open(shared / "vectors" / f"{file}.jsonl.gz", "rt") as lines:
        for case in map(json.loads, lines):
            by_program[case["alg"], case["op"]].append(case)
    cases = [case for same in by_program.values() for case in sample(rng, same, 2)]
    questions = (only(case, ("id", "alg", "op", *INPUTS[case["op"]])) for case in cases)
    Path("cases").write_text("\n".join(map(json.dumps, questions)))

    status, out, _ = cli("run", "cases", "--profile", profile)
    assert status == 0 and cases
    for case, answer in zip(cases, map(json.loads, out.splitlines()), strict=True):
        if case["valid"]:
            assert answer.pop("cycles", 0) > 0, answer
        else:
            assert "does not verify" in answer.pop("error", ""), case["id"]
        assert answer == only(case, ("id", "valid", *OUTPUTS[case["op"]]))


def test_hybrid_loads_programs_as_mid_does(cli):
    assert (
        cli("assemble", "--shipped", "Kyber512-keygen", "--profile", "hybrid", "--out", "p")[0] == 0
    )
    cases = [
        {"id": "1", "alg": "Kyber512", "op": "keygen", "d": "01" * 32, "z": "02" * 32},
        {"id": "2", "alg": "Dilithium2", "op": "keygen", "seed": "03" * 32},
    ]
    Path("cases").write_text("\n".join(map(json.dumps, cases)))
    hybrid, mid = (cli("run", "cases", "--profile", each)[1] for each in ("hybrid", "mid"))
    assert hybrid == mid and hybrid.count('"valid": true') == len(cases)


def test_kybers_rejection_takes_as_long_as_success():
    keygen, encaps, decaps = (microcode.shipped(f"Kyber512-{op}") for op in list(INPUTS)[:3])
    keys = microcode.run(keygen, seed=bytes(64))
    sent = microcode.run(encaps, public_key=keys["public_key"], seed=bytes(32))
    with kyanite.measure() as measured:
        good, bad = (
            microcode.run(decaps, private_key=keys["private_key"], data=c)["output"]
            for c in (sent["data"], bytes(768))
        )
    assert good == sent["output"] != bad
    assert measured.commands[0] == measured.commands[1]


PAIRS = [(size, level, level) for size, level in SIZES_AND_LEVELS]
if FULL:
    PAIRS = [(size, kem, dsa) for size in SIZES for kem in LEVELS for dsa in LEVELS]
# ML-DSA-87's matrix leaves these sponges no time for the other key's hash.
NOTHING_TO_OVERLAP = {("mid", 2), ("fast", 2)}


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("profile", "kem", "dsa"), PAIRS)
def test_one_run_makes_both_key_pairs_sooner_where_a_sponge_has_time(rng, profile, kem, dsa):
    seed, device = rng.randbytes(96), get_device(profile)
    first, second = device.kem_keygen(kem, seed[:64]), device.dsa_keygen(dsa, seed[64:])
    image = microcode.shipped(f"{KEM_NAMES[kem]}+{DSA_NAMES[dsa]}-keygen", profile=profile)
    with kyanite.measure() as measured:
        keys = microcode.run(image, seed=seed)
    assert keys["public_key"] == first.value[0] + second.value[0]
    assert keys["private_key"] == first.value[1] + second.value[1]
    # Without any overlap, one program would still save the second start: about ten cycles.
    share = 1.03 if (profile, dsa) in NOTHING_TO_OVERLAP else 0.99
    assert measured.cycles < share * (first.cycles + second.cycles)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("size", SIZES)
def test_a_build_with_one_scheme_has_the_same_programs(size):
    for scheme, name, other in (
        ("kem", "Kyber512-decaps", "Dilithium2-sign"),
        ("dsa", "Dilithium2-sign", "ML-KEM-512+ML-DSA-44-keygen"),
    ):
        profile = f"{size}-{scheme}"
        single, both = (microcode.shipped(name, profile=each) for each in (profile, size))
        assert single.words == both.words
        with pytest.raises(UnsupportedAlgorithm, match=f"{profile} does not include"):
            microcode.shipped(other, profile=profile)
