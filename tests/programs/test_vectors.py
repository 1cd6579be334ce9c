"""The public conformance vectors, on every size of the core."""

from collections import defaultdict

import pytest
from support import FULL, SIZES, in_full, refused, sample
from support.vectors import read_cases

from kyanite._formats.case import Case
from kyanite._lab.cases import run_case
from kyanite._runtime.prehash import oid_and_digest
from kyanite._spec.profiles import PROFILES, SCHEME_PROFILES, TINY_PROFILES
from kyanite._spec.rows import Family
from kyanite._spec.units import Ring
from kyanite.errors import InvalidSignature

FILES = (
    "ml-kem.acvp",
    "ml-kem.wycheproof",
    "ml-kem.cctv",
    "ml-dsa.acvp",
    "ml-dsa.wycheproof",
    "ml-dsa.cctv",
    "ml-dsa.cctv-benchmark",
    "saber.kat",
    "saber.derived",
    "sha3.cavp",
    "kmac.wycheproof",
    "x25519.wycheproof",
    "x-wing.draft",
)
RUN_ON = (
    *(SCHEME_PROFILES if FULL else SIZES),
    "hybrid",
    "masked",
    "hardened",
    "saber",
    *in_full("saber-karatsuba"),
)
OUTPUTS = {
    "keygen": ("ek", "dk", "pk", "sk"),
    "encaps": ("c", "k"),
    "decaps": ("k",),
    "shared": ("k",),
    "sign": ("sig",),
    "hash": ("out",),
    "mac": ("out",),
}
NEVER_INPUTS = ("valid", "reject", "implicit_reject", "attempts", "digest", "oid")


def runs_on(file, profile):
    has = {
        "ml-kem": profile.kem,
        "ml-dsa": profile.dsa
        or (profile.verifies and file in ("ml-dsa.acvp", "ml-dsa.wycheproof")),
        "saber": Ring.SABER in profile.rings,
        "sha3": True,
        "kmac": Family.HSM in profile.families,
        "x25519": Family.X25519 in profile.families,
        "x-wing": Family.XWING in profile.families,
    }
    scheme, source = file.split(".")
    # A signature takes the slower sizes long, so there `make test` runs only NIST's.
    sampled = scheme == "ml-dsa" and profile.name != "mid" and source != "acvp"
    sampled |= profile.name == "hybrid" and not scheme.startswith("x")  # the rest of it is `mid`
    sampled |= profile.name == "hardened" and source != "acvp"
    return has[scheme] and (FULL or not sampled)


def sample_each_kind(rng, cases):
    """A plain sample would be nearly all modulus checks, and miss the rare refusals."""
    kinds = defaultdict(list)
    for case in cases:
        kind = [case.get(name) for name in ("op", "interface", "reject", "implicit_reject")]
        kinds[tuple(kind)].append(case)
    counts = {"sign": 1, "hash": 40, "mac": 20}
    return [c for kind, same in kinds.items() for c in sample(rng, same, counts.get(kind[0], 2))]


def check(case, profile):
    outputs = {name: case[name] for name in OUTPUTS.get(case["op"], ()) if name in case}
    hidden = {*outputs, *NEVER_INPUTS} | (set() if case.get("interface") == "mu" else {"mu"})
    inputs = Case({name: value for name, value in case.items() if name not in hidden})
    if case["valid"]:
        answer = run_case(inputs, profile)
        assert {name: value.hex() for name, value in answer.outputs.items()} == outputs
    elif case["reject"] == "signature":
        with pytest.raises(InvalidSignature):
            run_case(inputs, profile)
    else:
        with refused(case["reject"]):
            run_case(inputs, profile)


@pytest.mark.parametrize(
    ("profile", "file"),
    [(name, file) for name in RUN_ON for file in FILES if runs_on(file, PROFILES[name])],
)
def test_vectors(shared, rng, profile, file):
    check_all(sample_each_kind(rng, read_cases(shared / "vectors" / f"{file}.jsonl.gz")), profile)


def check_all(cases, profile):
    assert cases
    for case in cases:
        try:
            check(case, profile)
        except BaseException as failure:
            failure.add_note(f"in case {case['id']}: {case.get('note', '')}")
            raise


@pytest.mark.parametrize(
    ("profile", "file"),
    [
        (name, file)
        for name in (TINY_PROFILES if FULL else ["tiny"])
        for file in FILES
        if runs_on(file, PROFILES[name]) and (FULL or file == "ml-kem.acvp")
    ],
)
def test_vectors_on_the_smallest(shared, rng, profile, file):
    cases = read_cases(shared / "vectors" / f"{file}.jsonl.gz")
    if not PROFILES[profile].key_slots:
        cases = [case for case in cases if case["op"] in ("verify", "hash")]
    check_all(sample_each_kind(rng, cases), profile)


def test_every_prehash_function(shared):
    cases = [c for c in read_cases(shared / "vectors" / "ml-dsa.acvp.jsonl.gz") if "oid" in c]
    assert len({case["hash_alg"] for case in cases}) == 12
    for case in cases:
        formatted = oid_and_digest(case["hash_alg"], bytes.fromhex(case["msg"]))
        assert formatted.hex() == case["oid"] + case["digest"], case["id"]
