"""The K-163 processor's results and cycles: vectors, an oracle, OpenSSL, the API and commands."""

import gzip
import itertools
import json
import runpy
from pathlib import Path

import pytest
from asn1crypto import keys
from support import FULL, full_only, refused, sample
from support import k163_oracle as oracle
from support.k163_oracle import GENERATOR, encode, encode_point

from kyanite import measure
from kyanite._build import toolchain
from kyanite._build.k163_hardware import PROFILES
from kyanite._build.paths import SOURCE_ROOT
from kyanite._formats.case import Case
from kyanite._lab.cases.known_answer import find_difference
from kyanite._runtime.k163 import get_device
from kyanite._spec.k163_curve import BYTES, DEGREE, ORDER, POLYNOMIAL
from kyanite.errors import UnsupportedAlgorithm
from kyanite.k163 import K163PrivateKey, K163PublicKey

# The counts of the first release. Cycle counts are exact, so any rise fails.
RECORDED = {
    "k163": {"keygen": 25_579, "ladder": 25_571, "tnaf": 34_653, "validate_point": 199},
    "k163-small": {"keygen": 46_529, "ladder": 46_521, "tnaf": 45_733, "validate_point": 249},
}
ORDER_TWO = (0, 1)


@pytest.fixture(params=PROFILES if FULL else ["k163"])
def device(request):
    return get_device(request.param)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("method", ["ladder", "tnaf"])
def test_vectors(shared, rng, device, method):
    cases = []
    for source in ("derived", "cavp", "acvp"):
        with gzip.open(shared / "vectors" / f"k163.{source}.jsonl.gz", "rt") as lines:
            found = [json.loads(line) for line in lines]
        products = [case for case in found if case["op"] == "scalar_mul"]
        cases += [case for case in found if case not in products]
        cases += products if source == "derived" else sample(rng, products, 10)
    assert len(cases) >= 70
    for case in cases:
        assert find_difference(Case(case | {"method": method}), device.profile) is None, case["id"]


def test_both_methods_agree_with_the_oracle(rng, device):
    point = oracle.multiply(rng.randrange(1, ORDER))
    for scalar in (1, 2, ORDER - 2, ORDER - 1, rng.randrange(1, ORDER), rng.randrange(1, ORDER)):
        expected = encode_point(oracle.multiply(scalar, point))
        assert device.multiply(encode(scalar), encode_point(point)).value == expected
        assert device.multiply_public(encode(scalar), encode_point(point)).value == expected


@full_only
def test_the_tnaf_never_adds_equal_or_opposite_points(rng):
    """The addition has no case for them, so this tries every scalar that could need one.

    The digits below τⁱ sum to at most |τ|ⁱ, so that sum is ±τⁱ modulo n only if 2|τ|ⁱ ≥ √n, or
    i ≥ 160. The scalar is then τ¹⁶⁰·e, where |e| < 25: the reduced scalar is below 3|τ|¹⁶³, and has
    at most 167 digits.
    """
    tau = oracle.frobenius_eigenvalue()
    scalars = [
        (a + b * tau) * pow(tau, 160, ORDER) % ORDER
        for a, b in itertools.product(range(-30, 31), repeat=2)
        if 0 < a * a + a * b + 2 * b * b < 25**2
    ]
    for scalar in scalars:
        total, power = 0, 1
        for digit in oracle.tnaf_digits(scalar):
            assert not digit or total not in (power, ORDER - power)
            total, power = (total + digit * power) % ORDER, power * tau % ORDER
        assert total == scalar
    device = get_device("k163")
    for scalar in map(encode, sample(rng, scalars, 20)):
        product = device.multiply_public(scalar, encode_point(GENERATOR))
        assert product.value == device.keygen(scalar).value


def test_the_ladder_takes_one_time_whatever_the_scalar(rng, device):
    short = [rng.getrandbits(bits) | 1 << bits for bits in range(0, DEGREE - 1, 3)]
    sparse = [1 << rng.randrange(DEGREE - 1) | 1 << bit for bit in range(0, DEGREE - 1, 3)]
    scalars = {2, 3, 1 << 162, (1 << 162) - 1, ORDER - 2, ORDER - 1, *short, *sparse}
    while len(scalars) < 200:
        scalars.add(rng.randrange(1, ORDER))
    point, counts = encode_point(GENERATOR), set()
    for scalar in sample(rng, sorted(scalars), 25):
        began = device.simulator.total_cycles
        result = device.multiply(encode(scalar), point)
        counts.add((result.cycles, device.simulator.total_cycles - began))
        point = result.value
    assert len(counts) == 1


@pytest.mark.parametrize("scalar", [0, ORDER, ORDER + 1, 1 << DEGREE, (1 << 8 * BYTES) - 1])
def test_a_scalar_out_of_range_is_refused(device, scalar):
    for command in (device.ecdh, device.multiply, device.multiply_public):
        with refused("scalar_range", "scalar is 0, or is not below"):
            command(encode(scalar), encode_point(GENERATOR))
    with refused("scalar_range"):
        K163PrivateKey.from_private_bytes(encode(scalar), profile=device.profile)


def test_every_command_refuses_a_bad_point_by_name(rng, device):
    x, y = GENERATOR
    bad = [("range", (x ^ POLYNOMIAL, y)), ("not_on_curve", (0, 0)), ("subgroup", ORDER_TWO)]
    for bit in range(8 * BYTES):
        reason = "not_on_curve" if bit < DEGREE else "range"
        bad += [(reason, (x ^ 1 << bit, y)), (reason, (x, y ^ 1 << bit))]
    # Enough of these to meet both ways in which the trace of x is zero.
    good = oracle.multiply(rng.randrange(1, ORDER))
    for _ in range(40):
        good = oracle.add(good, GENERATOR)
        device.validate(encode_point(good))
        bad.append(("subgroup", oracle.add(good, ORDER_TWO)))
    for reason, point in bad:
        with refused(reason):
            device.validate(encode_point(point))
        for command in (device.ecdh, device.multiply, device.multiply_public):
            with refused(reason):
                command(encode(5), encode_point(point))


def test_ecdh_agrees_with_openssl(device, tmp_path):
    program = toolchain.find(toolchain.OPENSSL)

    def openssl(command, output):
        toolchain.run(program, *command.split(), "-out", output, cwd=tmp_path)
        return (tmp_path / output).read_bytes()

    for _ in range(20 if FULL else 3):
        openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:sect163k1", "key")
        info = keys.PublicKeyInfo.load(openssl("pkey -in key -pubout -outform DER", "pub"))
        theirs = K163PublicKey.from_public_bytes(info["public_key"].native, profile=device.profile)
        ours = K163PrivateKey.generate(profile=device.profile)
        info["public_key"] = ours.public_key().public_bytes_raw()
        (tmp_path / "peer").write_bytes(info.dump(force=True))
        secret = openssl("pkeyutl -derive -inkey key -peerkey peer -peerform DER", "secret")
        assert ours.exchange(theirs) == secret


def test_keys_round_trip_and_show_no_secret():
    key = K163PrivateKey.generate()
    public = K163PublicKey.from_public_bytes(bytearray(key.public_key().public_bytes_raw()))
    assert {K163PrivateKey.from_private_bytes(key.private_bytes_raw()).public_key()} == {public}
    assert public != K163PrivateKey.generate().public_key()
    assert repr(key) == "<K163PrivateKey on k163>"
    with measure() as measurement:
        tripled = public.multiply_by_public_scalar(encode(3))
        secret = K163PrivateKey.from_private_bytes(encode(3)).exchange(public)
    assert tripled.public_bytes_raw()[1:-BYTES] == secret
    assert [command.operation for command in measurement.commands] == ["tnaf", "keygen", "ecdh"]


def test_the_api_names_what_is_wrong():
    encoded = b"\x04" + b"".join(encode_point(GENERATOR))
    for data in (b"", encoded[:-1], encoded + b"\0"):
        with refused("length", "not 43"):
            K163PublicKey.from_public_bytes(data)
    with refused("malformed", "uncompressed"):
        K163PublicKey.from_public_bytes(b"\x03" + encoded[1:-BYTES])
    with refused("length", "scalar: length is 20"):
        K163PrivateKey.from_private_bytes(bytes(20))
    with pytest.raises(UnsupportedAlgorithm, match="choose from k163"):
        K163PrivateKey.generate(profile="mid")
    with pytest.raises(TypeError, match="not bytes"):
        K163PrivateKey.generate().exchange(encoded)


def test_run_answers_each_case(cli):
    px, py = (coordinate.hex() for coordinate in encode_point(GENERATOR))
    case = {"alg": "K-163", "op": "scalar_mul", "scalar": encode(2).hex(), "px": px, "py": py}
    changes = [{}, {"method": "tnaf"}, {"method": "comb"}, {"py": "00"}, {"py": px}]
    Path("cases").write_text("".join(json.dumps(case | c | {"id": 1}) + "\n" for c in changes))
    ladder, tnaf, *refusals = map(
        json.loads, cli("run", "--profile", "k163", "cases").out.splitlines()
    )
    assert int(ladder["qy"], 16) == int(tnaf["qy"], 16) == oracle.multiply(2)[1]
    assert tnaf["cycles"] != ladder["cycles"] == RECORDED["k163"]["ladder"]
    for refusal, cause in zip(refusals, ("method:", "py: length", "not on the curve"), strict=True):
        assert cause in refusal["error"]
    assert "does not include K-163" in cli("run", "--profile", "light", "cases").out


@pytest.mark.parametrize("profile", PROFILES if FULL else ["k163"])
def test_no_cycle_count_rises(cli, profile):
    outcome = cli("bench", "--profile", profile, "--json", "--check")
    assert outcome.status == 0
    figures = {figure["op"]: figure["cycles"] for figure in json.loads(outcome.out)["figures"]}
    assert figures.keys() == RECORDED[profile].keys()
    for operation, cycles in figures.items():
        assert round(cycles) <= RECORDED[profile][operation], operation


def test_the_export_has_the_profile_and_a_driver_that_compiles_alone(cli, tmp_path):
    assert cli("export", "--profile", "k163-small", ".").status == 0
    assert "Serial = 1'b1" in Path(Path("files.f").read_text().split()[0]).read_text()
    compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
    sources = toolchain.as_c(*tmp_path.glob("sw/driver/*.c"))
    toolchain.run(compiler, "-ffreestanding", "-fPIC", "-shared", *sources, cwd=tmp_path)
    assert b"kyanite_k163_ecdh" in Path("a.out").read_bytes()


@pytest.mark.skipif(not FULL, reason="full synthesis; set KYANITE_FULL=1")
@pytest.mark.parametrize("profile", PROFILES)
def test_the_area_is_within_its_budget(cli, profile):
    assert cli("synth", "--profile", profile, "--depth", "0", "--check").status == 0


def test_the_hybrid_example_agrees_and_binds_every_part(capsys):
    example = runpy.run_path(str(SOURCE_ROOT / "examples" / "k163_exchange.py"))
    example["main"]()
    assert {"K-163", "ML-KEM-768", "SHA3-256", "Both"} <= {*capsys.readouterr().out.split()}

    client = example["Client"]()
    reply, key = example["respond"](client.offer)
    assert client.finish(reply) == key
    # -P gives the same ECDH secret as P, so only the transcript tells them apart.
    x, y = (int.from_bytes(half) for half in (reply.point[1:-BYTES], reply.point[-BYTES:]))
    assert client.finish(reply._replace(point=reply.point[:-BYTES] + encode(x ^ y))) != key
    assert client.finish(reply._replace(ciphertext=bytes(len(reply.ciphertext)))) != key
