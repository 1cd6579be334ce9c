"""Saber on both multipliers, against an independent implementation and the public vectors."""

import itertools
import json
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import FULL, LEVELS, flip, in_full, refused, sample, set_bits
from support.drbg import SEED, Drbg
from support.saber_oracle import BOUNDS, NAMES, ORACLES, Q, schoolbook
from support.saber_variants import VARIANTS
from support.vectors import read_cases
from support.wipe import wait_until_idle

import kyanite
from kyanite import microcode, saber
from kyanite._build import models
from kyanite._runtime import saber_calls
from kyanite._runtime.device import Device, get_device
from kyanite._runtime.slots import SlotDevice
from kyanite._spec.generated.registers import Operation, Register, SeedSource
from kyanite._spec.instructions import Buffer
from kyanite._spec.profiles import PROFILES
from kyanite.errors import FatalAlert, UnsupportedAlgorithm

profiles = pytest.mark.parametrize("profile", ["saber", *in_full("saber-karatsuba")])
levels = pytest.mark.parametrize("level", LEVELS)


def exchange(device, level, rng):
    """Checks a whole exchange and a forgery, and returns the cycles of each command."""
    oracle, seed, coins = ORACLES[level], rng.randbytes(96), rng.randbytes(32)
    keygen = saber_calls.keygen(device, level, seed)
    ek, dk = keygen.value
    assert (ek, dk) == oracle.keygen(seed)
    encaps = saber_calls.encaps(device, level, ek, coins)
    c, k = encaps.value
    assert (c, k) == oracle.encaps(ek, coins)
    decaps = saber_calls.decaps(device, level, dk, c)
    assert decaps.value == k
    forged = flip(c, rng.randrange(len(c)), 1 << rng.randrange(8))
    rejection = saber_calls.decaps(device, level, dk, forged)
    assert k != rejection.value == oracle.decaps(dk, forged)
    return tuple(result.cycles for result in (keygen, encaps, decaps, rejection))


def test_the_oracle_gives_the_known_answers(shared, rng):
    for file in ("saber.kat", "saber.derived"):
        for case in sample(rng, read_cases(shared / "vectors" / f"{file}.jsonl.gz"), 20):
            oracle = ORACLES[NAMES.index(case["alg"])]
            inputs, outputs = {
                "keygen": (["rand"], ["ek", "dk"]),
                "encaps": (["ek", "m"], ["c", "k"]),
                "decaps": (["dk", "c"], ["k"]),
            }[case["op"]]
            result = getattr(oracle, case["op"])(*(bytes.fromhex(case[name]) for name in inputs))
            found = result if isinstance(result, bytes) else b"".join(result)
            assert found.hex() == "".join(case[name] for name in outputs), case["id"]


@pytest.mark.sampled(1)
@profiles
@levels
def test_exchanges_match_and_take_one_time(rng, profile, level):
    (cycles,) = {exchange(get_device(profile), level, rng) for _ in range(40 if FULL else 3)}
    assert cycles[2] == cycles[3]


@profiles
def test_a_slow_unaligned_bus_changes_no_result(rng, profile):
    device = get_device(profile)
    ideal = exchange(device, 2, rng)
    with device.simulator.bus(seed=1, offset="random", stall_percent=70, single_port=True):
        assert exchange(device, 2, rng) > ideal


# The tests of `kyanite explore` run one such build in every run.
@pytest.mark.skipif(not FULL, reason="builds a model for each; set KYANITE_FULL=1")
@pytest.mark.parametrize("variant", VARIANTS)
def test_other_parameters_give_the_same_results(rng, variant):
    profile = VARIANTS[variant]
    rtl = models.profile_rtl(profile)
    device = Device(model=models.build(variant, rtl, models.DRIVER_SOURCES, optimisation="-Og"))
    for level in sample(rng, LEVELS, 1):
        exchange(device, level, rng)


@pytest.mark.sampled(1)
@levels
def test_a_change_in_any_part_of_a_ciphertext_is_seen(rng, level):
    device, oracle = get_device("saber"), ORACLES[level]
    ek, dk = oracle.keygen(rng.randbytes(96))
    c, k = oracle.encaps(ek, rng.randbytes(32))
    # The lowest bit of a coefficient leaves the message as it was, so only the comparison can tell.
    for place in (*range(0, len(c), 320), *range(315, len(c), 320), len(c) - 1):
        forged = flip(c, place)
        assert k != saber_calls.decaps(device, level, dk, forged).value == oracle.decaps(dk, forged)


@profiles
@levels
def test_products_match_the_schoolbook(rng, profile, level):
    bound = BOUNDS[level]
    publics = [rng.choices(range(Q), k=256), [Q - 1] * 256, [0] * 255 + [1]]
    secrets = [[bound] * 256, [-bound] * 256, rng.choices((bound, -bound), k=256)]
    secrets += [rng.choices(range(-bound, bound + 1), k=256) for _ in range(100 if FULL else 2)]
    for a in publics:
        for b in secrets:
            assert saber_calls.multiply(get_device(profile), level, a, b).value == schoolbook(a, b)


@pytest.mark.sampled(1)
@levels
def test_operands_out_of_range_are_refused_by_name(rng, level):
    device, bound = get_device("saber"), BOUNDS[level]
    for value in (bound + 1, -bound - 1, 8, -8, 16, -16, Q // 2, Q, -Q, 1 << 70):
        for index in (0, rng.randrange(256), 255):
            b = [value * (i == index) for i in range(256)]
            with refused("range", rf"^b: coefficient {index} is not in \[-{bound}, {bound}\]$"):
                saber_calls.multiply(device, level, [1] * 256, b)
    for value in (-1, Q):
        with refused("range", r"^a: coefficient 255 is not in \[0, 8192\)$"):
            saber_calls.multiply(device, level, [0] * 255 + [value], [0] * 256)
    with refused("length", "b: needs 256"):
        saber_calls.multiply(device, level, [0] * 256, [0] * 255)


@levels
def test_a_private_key_beyond_the_bound_is_refused(rng, level):
    oracle = ORACLES[level]
    ek, dk = oracle.keygen(rng.randbytes(96))
    c, _ = oracle.encaps(ek, bytes(32))
    for index in range(255, 256 * oracle.rank, 256):
        bad = set_bits(dk, 13 * index, 13, BOUNDS[level] + 1)
        with refused("sk_range", f"dk: coefficient {index} "):
            saber_calls.decaps(get_device("saber"), level, bad, c)


def test_wrong_lengths_and_profiles_are_refused():
    device = get_device("saber")
    with refused("length", "seed: 64 bytes, but Saber needs 96"):
        saber_calls.keygen(device, 1, bytes(64))
    with refused("length", "c: 1087 bytes, but Saber needs 1088"):
        saber_calls.decaps(device, 1, bytes(2304), bytes(1087))
    with pytest.raises(UnsupportedAlgorithm, match="saber has no ML-KEM-768"):
        device.kem_keygen(1, bytes(64))
    with pytest.raises(UnsupportedAlgorithm, match="mid has no Saber"):
        saber.SaberPrivateKey.generate(profile="mid")
    with pytest.raises(UnsupportedAlgorithm, match="mid has no Saber"):
        saber.SaberPublicKey.from_public_bytes(bytes(992), profile="mid")
    with pytest.raises(UnsupportedAlgorithm, match="saber has no program RAM"):
        microcode.assemble(lambda p: None, profile="saber")


def test_a_seed_may_come_from_the_entropy_port(rng):
    sim, seed = Device("saber").simulator, rng.randbytes(96)
    ek, dk = bytearray(992), bytearray(2304)
    with sim.bus(entropy=seed), ExitStack() as loans:
        wait_until_idle(sim)
        for index, data in ((Buffer.PUBLIC_KEY, ek), (Buffer.PRIVATE_KEY, dk)):
            address = loans.enter_context(sim.mapped(data, output=True))
            sim.write(Register.BUFFERS_ADDRESS + 8 * index, address)
            sim.write(Register.BUFFERS_LENGTH + 8 * index, len(data))
        sim.write(Register.COMMAND, Operation.SABER_KEYGEN | 1 << 8 | SeedSource.ENTROPY << 20)
        wait_until_idle(sim)
    # The program draws its three parts in the order in which it needs them.
    orders = itertools.permutations((seed[:32], seed[32:64], seed[64:]))
    assert (ek, dk) in [ORACLES[1].keygen(b"".join(order)) for order in orders]


@pytest.mark.skipif(not FULL, reason="builds another model; set KYANITE_FULL=1")
def test_the_self_test_sees_a_wrong_product():
    rtl, path = models.profile_rtl(PROFILES["saber"]), "rtl/units/saber/kyanite_schoolbook.sv"
    rtl[path] = rtl[path].replace("-secret_q[Degree-1]", "secret_q[Degree-1]")
    model = models.build("cyclic", rtl, models.DRIVER_SOURCES, optimisation="-Og")
    with pytest.raises(FatalAlert):
        SlotDevice(model=model).self_test()


@pytest.mark.sampled(1)
@levels
def test_the_api(level):
    private, public = (getattr(saber, f"{NAMES[level]}{kind}Key") for kind in ("Private", "Public"))
    key = private.generate()
    ek, dk = key.public_key().public_bytes_raw(), key.private_bytes_expanded()
    assert (key.profile, key.algorithm) == ("saber", NAMES[level])
    assert (ek, dk) == ORACLES[level].keygen(key.private_bytes_raw())
    with kyanite.measure() as measured:
        secret, c = public.from_public_bytes(ek).encapsulate()
    assert [command.operation for command in measured.commands] == ["encaps"]
    imported = private.from_expanded_bytes(dk)
    assert imported.public_key() == key.public_key()
    assert imported.decapsulate(c) == ORACLES[level].decaps(dk, c) == secret

    with refused("key_hash"):
        private.from_expanded_bytes(flip(dk, -40))
    with refused("key_mismatch"):
        private.from_expanded_bytes(bytes(416) + dk[416:])
    with refused("length", "ek"):
        public.from_public_bytes(ek[1:])


def test_run_and_the_api_multiply(cli, rng):
    a, b = rng.choices(range(Q), k=256), rng.choices(range(-5, 6), k=256)
    assert saber.multiply(a, b) == schoolbook(a, b)
    cases = [{"id": alg, "alg": alg, "op": "poly_mul", "a": a, "b": b} for alg in NAMES[:2]]
    Path("cases").write_text("\n".join(map(json.dumps, cases)))
    light, middle = map(json.loads, cli("run", "--profile", "saber", "cases").out.splitlines())
    assert light["r"] == schoolbook(a, b)
    assert not middle["valid"] and "is not in [-4, 4]" in middle["error"]


def test_kat_reads_the_submissions_files(cli):
    coins = Drbg(SEED)
    pk, sk = ORACLES[1].keygen(coins(32) + coins(32) + coins(32))
    ct, ss = ORACLES[1].encaps(pk, coins(32))
    assert ss.hex().startswith("156533536c8435f8")  # of PQCkemKAT_2304.rsp
    fields = {"seed": SEED, "pk": pk, "sk": sk, "ct": ct, "ss": ss}
    lines = ["# Saber", "count = 0", *(f"{name} = {value.hex()}" for name, value in fields.items())]
    Path("file").write_text("\n".join(lines))
    assert (
        cli("kat", "--profile", "saber", "file").out == "3 passed, 0 failed, 0 skipped on saber\n"
    )


def test_bench_holds_the_middle_level_to_its_budgets(cli):
    report = json.loads(cli("bench", "--profile", "saber", "--alg", "saber", "--json").out)
    found = [(each["alg"], each["op"], each["budget"]) for each in report["figures"]]
    assert found == [
        ("Saber", "keygen", 3800),
        ("Saber", "encaps", 4500),
        ("Saber", "decaps", 4900),
    ]
