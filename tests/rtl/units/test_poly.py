"""The `poly` profile, through the driver, the Python API and the command line."""

import json
import re

import pytest
from support import FULL, KEM_NAMES, refused, sample
from support import poly_oracle as oracle
from support.poly_oracle import N, Q

import kyanite
from kyanite import poly
from kyanite._build.paths import SOURCE_ROOT
from kyanite._runtime.binding import ffi
from kyanite._runtime.device import get_device
from kyanite.errors import DeviceError, UnsupportedAlgorithm

ZERO = [0] * N
RANDOM_CASES = 1000 if FULL else 30


def array(coefficients):
    return ffi().new("int16_t[]", coefficients)


def changed(index, value):
    return [value if i == index else 0 for i in range(N)]


@pytest.mark.parametrize("op", ["ntt", "intt"])
def test_a_transform_matches_kyber_py_in_constant_time(op, rng):
    every_value = [[(start + i) % (2 * Q) - Q for i in range(N)] for start in range(0, 2 * Q, N)]
    seeded = [oracle.uniform(rng) for _ in range(RANDOM_CASES)]
    with kyanite.measure() as measurement:
        for a in [*oracle.extremes(rng), *every_value, *seeded]:
            assert getattr(poly, op)(a) == getattr(oracle, op)(a)
    assert len({(c.operation, c.cycles, c.wipe_cycles) for c in measurement.commands}) == 1


@pytest.mark.sampled(1)
@pytest.mark.parametrize("k", [2, 3, 4])
def test_dot_matches_kyber_py_in_constant_time(k, rng):
    extremes = list(oracle.extremes(rng))
    pairs = [([a] * k, [b] * k) for a in extremes for b in (a, rng.choice(extremes))]
    for _ in range(RANDOM_CASES):
        pairs.append(tuple([oracle.uniform(rng) for _ in range(k)] for _ in "ab"))
    with kyanite.measure() as measurement:
        for a, b in pairs:
            assert poly.dot(a, b) == oracle.dot(a, b)
    [(algorithm, _)] = {(c.algorithm, c.cycles) for c in measurement.commands}
    assert algorithm == KEM_NAMES[k - 2]


def test_results_hold_on_a_stalling_bus_at_any_alignment(rng):
    for seed in range(10):
        a, b = ([oracle.uniform(rng) for _ in range(3)] for _ in "ab")
        with get_device("poly").simulator.bus(seed=seed, offset="random", stall_percent=40):
            assert poly.dot(a, b) == oracle.dot(a, b)
            assert poly.intt(poly.ntt(a[0])) == [c % Q for c in a[0]]


@pytest.mark.parametrize("fault", [{"failing_read": 300}, {"failing_write": 3}])
def test_a_bus_error_clears_the_result(fault):
    device, ones, r = get_device("poly"), array([1] * 2 * N), array([7] * N)
    with device.simulator.bus(**fault), pytest.raises(DeviceError):
        device.call("poly_dot", "dot", 0, ones, ones, r)
    assert list(r) == ZERO
    assert poly.ntt(changed(0, 1)) == [1, 0] * (N // 2)


def test_the_core_itself_refuses_a_coefficient_out_of_range(rng):
    """Python checks first, to name the coefficient, so this goes straight to the driver."""
    device = get_device("poly")
    values = (Q, -Q - 1, 4095, 4096, -4096, -4097, 8192, 16384, 32767, -32768)
    ends = [N * j + i for j in range(8) for i in (0, 1, N - 2, N - 1)]
    for place in [*ends, *sample(rng, range(8 * N), 30)]:
        operands, r = [0] * 8 * N, array([7] * N)
        operands[place] = rng.choice(values)
        with refused("modulus", "^a or b: "):
            device.call("poly_dot", "dot", 2, array(operands[: 4 * N]), array(operands[4 * N :]), r)
        assert list(r) == ZERO
    for op in ("poly_ntt", "poly_intt"):
        for value in values:
            for place in (rng.randrange(N), N - 2, N - 1):
                with refused("modulus", "^a: "):
                    device.call(op, "", array(changed(place, value)), array(ZERO))


def test_the_driver_refuses_what_the_core_lacks():
    a, r = array(ZERO * 5), array(ZERO)
    with pytest.raises(UnsupportedAlgorithm, match="profile mid has no ntt"):
        get_device("mid").call("poly_ntt", "ntt", a, r)
    for level in (3, 0xFFFFFFFF):
        with pytest.raises(UnsupportedAlgorithm):
            get_device("poly").call("poly_dot", "dot", level, a, a, r)
    with pytest.raises(UnsupportedAlgorithm, match="profile poly has no ML-KEM-512"):
        get_device("poly").kem_keygen(0, bytes(64))


BAD_POLYNOMIALS = [
    (changed(17, Q), "modulus", "coefficient 17 is not in [-3329, 3329)"),
    (changed(255, -Q - 1), "modulus", "coefficient 255 is not in [-3329, 3329)"),
    (changed(0, 1 << 16), "modulus", "coefficient 0 is not in [-3329, 3329)"),
    *(
        (changed(3, value), "malformed", "coefficient 3 is not an integer")
        for value in (1.0, True, "1", None, [1])
    ),
    (ZERO[1:], "length", "needs 256 coefficients, not 255"),
    ([*ZERO, 0], "length", "needs 256 coefficients, not 257"),
    *((value, "malformed", "not a list") for value in (0, "0" * N, dict.fromkeys(range(N)))),
]


@pytest.mark.parametrize(("bad", "reason", "message"), BAD_POLYNOMIALS)
def test_python_names_a_bad_operand(bad, reason, message):
    with refused(reason, re.escape(f"a: {message}")):
        poly.ntt(bad)
    with refused(reason, re.escape(f"b[1]: {message}")):
        poly.dot([ZERO, ZERO], [ZERO, bad])


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [(1, 1, "a: needs 2, 3 or 4"), (5, 5, "a: needs 2, 3 or 4"), (3, 2, "b: needs 3 polynomials")],
)
def test_python_refuses_a_rank_that_no_set_has(a, b, message):
    with refused("length", message):
        poly.dot([ZERO] * a, [ZERO] * b)


def write_cases(folder, cases):
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps({"id": i} | case) + "\n" for i, case in enumerate(cases)))
    return path


def run(cli, folder, cases, profile="poly"):
    outcome = cli("run", "--profile", profile, write_cases(folder, cases))
    assert (outcome.status, outcome.err) == (0, "")
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_run_and_kat_take_every_set(cli, tmp_path, rng):
    cases = []
    for k, alg in enumerate(KEM_NAMES, start=2):
        a, b = ([oracle.uniform(rng) for _ in range(k)] for _ in "ab")
        cases += [
            {"alg": alg, "op": "ntt", "a": a[0], "r": oracle.ntt(a[0])},
            {"alg": alg, "op": "intt", "a": a[0], "r": oracle.intt(a[0])},
            {"alg": alg, "op": "dot", "a": a, "b": b, "r": oracle.dot(a, b)},
        ]
    answers = run(cli, tmp_path, [case | {"r": None} for case in cases])
    for number, (case, answer) in enumerate(zip(cases, answers, strict=True)):
        assert answer.pop("cycles") > 0
        assert answer == {"id": number, "valid": True, "r": case["r"]}

    assert cli("kat", "--profile", "poly", write_cases(tmp_path, cases)).status == 0
    cases[4]["r"][200] ^= 1
    outcome = cli("kat", "--profile", "poly", write_cases(tmp_path, cases))
    assert outcome.status == 1 and "wrong r" in outcome.out + outcome.err


def test_run_refuses_a_bad_case_and_goes_on(cli, tmp_path):
    ntt, dot = ({"alg": "ML-KEM-768", "op": op} for op in ("ntt", "dot"))
    bad = [(ntt | {"a": a}, f"a: {message}") for a, _, message in BAD_POLYNOMIALS]
    bad += [
        (ntt, "a: the field is missing"),
        (dot | {"a": [ZERO] * 3}, "b: the field is missing"),
        (dot | {"a": [ZERO] * 2, "b": [ZERO] * 2}, "a: needs 3 polynomials, not 2"),
        (dot | {"a": [ZERO] * 3, "b": [ZERO, ZERO, changed(9, Q)]}, "b[2]: coefficient 9 is not"),
        (ntt | {"op": "keygen"}, "profile poly does not include ML-KEM-768 keygen"),
    ]
    *answers, last = run(cli, tmp_path, [*(case for case, _ in bad), ntt | {"a": ZERO}])
    for (_, message), answer in zip(bad, answers, strict=True):
        assert answer["valid"] is False and answer["error"].startswith(message)
    assert last["r"] == ZERO
    [answer] = run(cli, tmp_path, [ntt | {"a": ZERO}], profile="mid")
    assert answer["error"] == "profile mid does not include ML-KEM-768 ntt"


def test_the_example_in_the_manual():
    page = (SOURCE_ROOT / "docs" / "integrate" / "poly.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert "assert" in example
    exec(example, {})
