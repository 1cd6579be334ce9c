"""The masked profile through the driver: with shares, with plain secrets, and by command."""

import hashlib
import json
from collections import Counter

import pytest
from support import FULL, KEM_NAMES, KEM_ORACLES, LEVELS, flip, in_full, refused, sample, set_bits
from support.c_programs import assert_passes
from support.places import TESTS
from support.shares import Q, decode, encode, join, pieces, split

from kyanite import masked, measure
from kyanite._runtime.masked import MaskedDevice
from kyanite._runtime.slots import Port, Shares, Slot
from kyanite._spec.budgets import BUDGETS, fits
from kyanite._spec.generated.registers import Register
from kyanite._spec.rows import SlotKind
from kyanite.errors import AccessDenied, DeviceError, FatalAlert, PortError, UnsupportedAlgorithm
from kyanite.keystore import KeyStore, Rights
from kyanite.mlkem import MLKEM768PrivateKey

OPEN = 7
RESEED_WORDS = 5
CEILINGS = list(BUDGETS["masked"].cycles.values())  # keygen, encaps and decaps, level by level

levels = pytest.mark.parametrize("level", LEVELS)


@pytest.fixture
def device():
    return MaskedDevice("masked")


class Exchange:
    """The oracle's values."""

    def __init__(self, level, rng):
        self.seed, self.m = rng.randbytes(64), rng.randbytes(32)
        self.ek, self.dk = KEM_ORACLES[level].key_derive(self.seed)
        self.k, self.c = KEM_ORACLES[level]._encaps_internal(self.ek, self.m)


def with_shares(device, level, rng):
    x = Exchange(level, rng)
    keygen = device.kem_keygen_shares(level, split(x.seed, rng))
    encaps = device.kem_encaps_shares(level, x.ek, split(x.m, rng))
    decaps = device.kem_decaps_shares(level, split(x.dk, rng), x.c)
    (ek, dk), (c, k) = keygen.value, encaps.value
    assert (ek, join(dk), c, join(k), join(decaps.value)) == (x.ek, x.dk, x.c, x.k, x.k)
    return keygen, encaps, decaps


def with_plain_secrets(device, level, rng):
    x = Exchange(level, rng)
    keygen, encaps = device.kem_keygen(level, x.seed), device.kem_encaps(level, x.ek, x.m)
    decaps = device.kem_decaps(level, x.dk, x.c)
    assert (keygen.value, encaps.value, decaps.value) == ((x.ek, x.dk), (x.c, x.k), x.k)
    return keygen, encaps, decaps


@pytest.mark.sampled(1)
@levels
def test_both_ways_give_the_oracles_results_in_the_same_cycles(device, level, rng):
    for _ in range(20 if FULL else 1):
        start = rng.getstate()
        shared = [(r.cycles, r.wipe_cycles) for r in with_shares(device, level, rng)]
        rng.setstate(start)
        assert shared == [(r.cycles, r.wipe_cycles) for r in with_plain_secrets(device, level, rng)]
        assert 0 <= shared[-1][0] - device._state.last.cycles <= 6
        assert all(fits(*run, CEILINGS[3 * level + op]) for op, run in enumerate(shared))


@pytest.mark.sampled(1)
@levels
@pytest.mark.parametrize("profile", ["masked", *in_full("hardened")])
def test_a_rejection_takes_the_same_cycles_and_gives_the_rejection_key(profile, level, rng):
    device, x = MaskedDevice(profile), Exchange(level, rng)
    places = sample(rng, range(0, len(x.c), 7), 2)
    forged = [rng.randbytes(len(x.c)), *(flip(x.c, at) for at in (0, -1, *places))]
    results = [device.kem_decaps_shares(level, split(x.dk, rng), c) for c in (x.c, *forged)]
    rejections = [hashlib.shake_256(x.seed[32:] + c).digest(32) for c in forged]
    assert [join(result.value) for result in results] == [x.k, *rejections]
    assert len({(result.cycles, result.wipe_cycles) for result in results}) == 1


def test_the_same_shares_in_give_fresh_shares_out(device, rng):
    x = Exchange(0, rng)
    seed, m, dk = (split(value, rng) for value in (x.seed, x.m, x.dk))

    def outputs():
        key = device.kem_keygen_shares(0, seed).value[1]
        secrets = [
            device.kem_encaps_shares(0, x.ek, m).value[1],
            *(device.kem_decaps_shares(0, dk, c).value for c in (x.c, bytes(768))),
            device.derive(Shares(m), b"", Shares()).value,
        ]
        return pieces(key[: 4 * 384] + key[-64:] + b"".join(secrets), 8)

    assert not {*outputs()} & {*outputs(), *pieces(seed + m + dk, 8)}


@pytest.mark.parametrize("length", [32, 64, 1632, 2400, 3168])
def test_splitting_and_joining(device, length, rng):
    """Random bytes have coefficients of q and more, which ByteDecode12 reduces."""
    plain, vector = rng.randbytes(length), length // 768 * 384
    reduced = encode([value % Q for value in decode(plain[:vector])]) + plain[vector:]
    first, second = device.split(plain), device.split(plain)
    assert join(first) == device.join(first) == device.join(split(plain, rng)) == reduced
    secret = first[: 2 * vector] + first[-128 if length == 64 else -64 :]
    assert len({*pieces(secret, 8)} - {*pieces(second + plain, 8)}) == len(secret) // 8


def test_every_twelve_bit_value_is_reduced_in_splitting_and_in_joining(device, rng):
    for values in pieces([*range(4096)], 1024):
        plain = encode(values) + bytes(1632)
        assert decode(join(device.split(plain))[:1536]) == [value % Q for value in values]
        other = rng.choices(range(4096), k=1024)
        pairs = zip(pieces(values, 256), pieces(other, 256), strict=True)
        shares = b"".join(encode(a + b) for a, b in pairs) + bytes(1664)
        sums = [(a + b) % Q for a, b in zip(values, other, strict=True)]
        assert decode(device.join(shares)[:1536]) == sums


def test_masks_are_uniform(device, rng):
    with device.simulator.bus(entropy=rng.randbytes(4096)):
        keys = [device.split(bytes(3168)) for _ in range(8)]
    masks = [
        mask for key in keys for first in pieces(key[:3072], 384)[::2] for mask in decode(first)
    ]
    counts, expected = Counter(mask * 16 // Q for mask in masks), len(masks) / 16
    # χ² with 15 degrees of freedom passes 60 once in four million times.
    assert sum((counts[i] - expected) ** 2 / expected for i in range(16)) < 60


def test_the_core_reduces_a_share_of_q_or_more(device, rng):
    x = Exchange(0, rng)
    dk = split(x.dk, rng)
    raised = encode([value + Q * (value + Q < 4096) for value in decode(dk[:1536])]) + dk[1536:]
    assert join(device.kem_decaps_shares(0, raised, x.c).value) == x.k


@pytest.mark.parametrize("stall_percent", [10, 85])
def test_stalls_and_offsets_change_no_result(device, stall_percent, rng):
    for seed in sample(rng, range(9), 1):
        with device.simulator.bus(seed=seed, offset="random", stall_percent=stall_percent):
            with_shares(device, seed % 3, rng)
            with_plain_secrets(device, 0, rng)


def test_long_pauses_of_the_bus_change_no_result(device, rng):
    for seed in sample(rng, range(9), 1):
        with device.simulator.bus(seed=seed, stall_percent=20, longest_pause=300, single_port=True):
            with_shares(device, seed % 3, rng)


@pytest.mark.parametrize("level", LEVELS if FULL else [0])
def test_the_key_checks(device, level, rng):
    x = Exchange(level, rng)
    device.kem_check_ek(level, x.ek)
    device.kem_check_dk(level, x.dk)
    device.kem_check_dk_shares(level, split(x.dk, rng))
    device.kem_pairwise(level, x.dk, x.m)
    device.kem_pairwise_with(level, Shares(split(x.dk, rng)), x.m)
    with refused("modulus", "^ek: "):
        device.kem_encaps(level, set_bits(x.ek, 12, 12, Q), x.m)
    with refused("key_hash", "^dk: "):
        device.kem_decaps(level, flip(x.dk, -33), x.c)
    with refused("key_hash", "^dk: "):
        device.kem_check_dk_shares(level, split(flip(x.dk, -33), rng))
    with refused("key_mismatch", "^dk: "):
        device.kem_pairwise(level, flip(x.dk, 0), x.m)


def test_plain_secrets_and_shares_are_told_apart_by_their_length(device):
    with refused("length", "dk: 2432 bytes, but ML-KEM-512 needs 1632"):
        device.kem_decaps(0, bytes(2432), bytes(768))
    with refused("length", "dk: 1632 bytes, but ML-KEM-512 needs 2432"):
        device.kem_decaps_shares(0, bytes(1632), bytes(768))
    with refused("length", "seed: 64 bytes, but ML-KEM-512 needs 128"):
        device.kem_keygen_shares(0, bytes(64))
    with refused("length", "plain: 33 bytes"):
        device.split(bytes(33))
    with refused("length", "shares: 32 bytes"):
        device.join(bytes(32))


def test_an_unmasked_core_takes_no_shares():
    device = MaskedDevice("mid")
    with pytest.raises(UnsupportedAlgorithm, match="mid is not masked"):
        device.kem_keygen_shares(0, bytes(128))
    with refused("argument", "^secret: "):
        device.derive(Shares(bytes(64)), b"")
    with refused("argument", "^out: "):
        device.derive(bytes(32), b"", Shares())


@pytest.mark.parametrize("level", LEVELS if FULL else [2])
def test_a_key_in_a_slot_from_each_source(device, level, rng):
    x = Exchange(level, rng)
    device.simulator.offer_seed(split(x.seed, rng))
    for slot, origin in enumerate([x.seed, Shares(split(x.seed, rng)), Port.SIDELOAD]):
        device.kem_store(level, origin, Slot(slot, OPEN))
        assert device.kem_public_key(level, slot).value == x.ek
    assert not device.simulator.seed_waits
    assert device.kem_decaps_to(level, Slot(0), x.c).value == x.k
    rejection = hashlib.shake_256(x.seed[32:] + flip(x.c, 0)).digest(32)
    device.kem_decaps_to(level, Slot(2), flip(x.c, 0), Port.SIDELOAD)
    assert join(device.simulator.take_secret()) == rejection
    device.kem_test_new_key(level, x.ek, Slot(1), Port.ENTROPY)


def test_a_secret_in_a_slot_derives_from_a_message_of_any_length(device, rng):
    x = Exchange(0, rng)
    assert device.kem_encaps_to(0, x.ek, x.m, Slot(0, OPEN)).value == (x.c, b"")
    for length in range(280) if FULL else (0, 1, 3, 103, 104, 105, 240):
        label = rng.randbytes(length)
        chunks = pieces(label, rng.randrange(1, 90))
        expected = hashlib.shake_256(x.k + label).digest(32)
        assert device.derive(Slot(0), label).value == device.derive(x.k, chunks).value == expected
    device.slot_restrict(Slot(0, 1))
    with pytest.raises(AccessDenied):
        device.derive(Slot(0), b"", Shares())


def test_a_seed_from_the_entropy_port_is_drawn_as_two_shares(device, rng):
    entropy = rng.randbytes(4 * RESEED_WORDS + 128)
    with device.simulator.bus(entropy=entropy):
        pair = device.kem_generate(0).value
    assert pair == KEM_ORACLES[0].key_derive(join(entropy[-128:]))


FAULTS = {"gave nothing": lambda words: words, "stuck": lambda words: words + words[-4:] * 64}


@pytest.mark.parametrize("fault", FAULTS)
def test_no_secret_is_touched_without_fresh_masks(device, fault, rng):
    x = Exchange(0, rng)
    seed, m, dk = (split(value, rng) for value in (x.seed, x.m, x.dk))
    device.kem_store(0, Shares(seed), Slot(1, OPEN))
    device.set_port_timeout(50)
    commands = [
        lambda: device.kem_keygen_shares(0, seed),
        lambda: device.kem_encaps_to(0, x.ek, Shares(m), Slot(0, OPEN)),
        lambda: device.kem_decaps_shares(0, dk, x.c),
        lambda: device.kem_decaps_to(0, Slot(1), x.c, Port.SIDELOAD),
        lambda: device.kem_pairwise_with(0, Shares(dk), Shares(m)),
        lambda: device.derive(Shares(m), b"", Shares()),
        lambda: device.kem_decaps(0, x.dk, x.c),
        lambda: device.split(x.m),
    ]
    for index, command in enumerate(commands):
        for words in range(1, RESEED_WORDS):
            with (
                device.simulator.bus(entropy=FAULTS[fault](rng.randbytes(4 * words))) as writes,
                pytest.raises(PortError, match=fault),
            ):
                command()
            assert writes == [], (index, words)
    assert device.slot_query(0).kind == SlotKind.EMPTY and device.simulator.take_secret() is None
    with_plain_secrets(device, 0, rng)


def test_a_slow_entropy_port_does_not_time_the_driver_out(device):
    device.set_timeout(5000)
    with device.simulator.bus(entropy=b""), pytest.raises(PortError):
        device.derive(Shares(bytes(64)), b"", Shares())


def test_a_bus_error_fails_the_command_but_not_the_next(device, rng):
    x = Exchange(0, rng)
    for knob in {"failing_write": 1}, {"failing_read": 300}:
        with device.simulator.bus(**knob), pytest.raises(DeviceError, match="bus error"):
            device.kem_decaps(0, x.dk, x.c)
        assert device._work.take() == bytes(device._work.length)
    assert device.kem_decaps(0, x.dk, x.c).value == x.k


def test_the_self_tests(device, rng):
    x = Exchange(0, rng)
    with device.simulator.bus(entropy=b""), pytest.raises(PortError):
        device.self_test()
    device.self_test()
    device.kem_test_new_key(0, x.ek, x.dk, x.m)
    device.kem_test_new_key(0, x.ek, Shares(split(x.dk, rng)), Port.ENTROPY)
    with pytest.raises(FatalAlert):
        device.kem_test_new_key(0, x.ek, flip(x.dk, 0), x.m)
    assert device.simulator.alert


def test_the_evaluation_register_leaves_the_masks_on(device, rng):
    m, entropy = split(bytes(32), rng), [rng.randbytes(4 * RESEED_WORDS) for _ in range(2)]
    shares = []
    for value in 0, 3:
        device.simulator.write(Register.EVALUATION, value)
        for words in entropy:
            with device.simulator.bus(entropy=words):
                shares.append(device.derive(Shares(m), b"", Shares()).value)
    assert shares[:2] == shares[2:] and shares[0] != shares[1]


def test_the_c_driver_under_sanitizers(tmp_path):
    assert_passes(tmp_path, "masked", TESTS / "sw" / "driver" / "masked_test.c")


def test_the_public_functions_on_shares(rng):
    name, x = KEM_NAMES[1], Exchange(1, rng)
    with measure() as measurement:
        ek, dk = masked.generate(name, masked.split(bytearray(x.seed)))
        secret, c = masked.encapsulate(name, ek)
        assert (ek, masked.join(dk)) == (x.ek, x.dk)
        assert (
            join(masked.decapsulate(name, dk, c)) == join(secret) == KEM_ORACLES[1].decaps(x.dk, c)
        )
    assert [command.operation for command in measurement.commands] == ["keygen", "encaps", "decaps"]
    ek, dk = masked.generate(name)
    secret, c = KEM_ORACLES[1].encaps(ek)
    assert KEM_ORACLES[1].decaps(join(dk), c) == secret
    with refused("modulus", "coefficient 1 "):
        masked.encapsulate(name, set_bits(ek, 12, 12, Q))
    with pytest.raises(UnsupportedAlgorithm, match="choose from ML-KEM-512"):
        masked.generate("Saber")


def test_the_key_classes_and_the_key_store(rng):
    x, store = Exchange(1, rng), KeyStore(profile="masked")
    assert MLKEM768PrivateKey.from_expanded_bytes(x.dk, profile="masked").decapsulate(x.c) == x.k
    store.load(0, KEM_NAMES[1], x.seed, Rights.USE | Rights.SIDELOAD, sideload=True)
    store.decapsulate_into(0, x.c, "sideload")
    assert [store.take_sideloaded(), store.take_sideloaded()] == [x.k, None]


def test_the_key_file_commands(cli, tmp_path):
    on = "--profile", "masked"
    assert cli("keygen", "ML-KEM-512", "--out", "key", "--pub", "pub", *on).status == 0
    assert cli("encaps", "pub", "--out", "c", "--secret", "sent").status == 0
    assert cli("decaps", "key", "c", "--secret", "received", *on).status == 0
    assert (tmp_path / "sent").read_bytes() == (tmp_path / "received").read_bytes()
    status, _, err = cli("keygen", "ML-DSA-44", "--out", "other", *on)
    assert (status, err) == (2, "kyanite: profile masked has no ML-DSA-44\n")


def test_run_answers_what_the_profile_has(cli, tmp_path, rng):
    x = Exchange(0, rng)
    case = {"op": "decaps", "dk": x.dk.hex(), "c": x.c.hex()}
    lines = (json.dumps(case | {"alg": alg}) for alg in ("ML-KEM-512", "Kyber512"))
    (tmp_path / "cases").write_text("\n".join(lines))
    ml_kem, kyber = map(json.loads, cli("run", "--profile", "masked", "cases").out.splitlines())
    assert ml_kem["k"] == x.k.hex()
    assert "profile masked does not include Kyber512" in kyber["error"]


def test_bench_holds_the_profile_to_its_own_budgets(cli, monkeypatch):
    monkeypatch.setattr("kyanite._lab.bench.coprocessor.KEYS", 20 if FULL else 1)
    status, out, _ = cli("bench", "--profile", "masked", "--check", "--json")
    budgets = [figure["budget"] for figure in json.loads(out)["figures"]]
    assert (status, budgets) == (0, CEILINGS)


@pytest.mark.parametrize(
    "call",
    [
        lambda secret: masked.generate(secret),
        lambda secret: masked.decapsulate(secret, "ML-KEM-512", b""),
        lambda secret: KeyStore(profile="masked").load(0, secret, "ML-KEM-512"),
        lambda secret: KeyStore(profile="masked").sign(0, b"", prehash=secret),
        lambda secret: KeyStore(profile=secret),
    ],
)
def test_a_secret_in_the_place_of_a_name_is_not_echoed(call):
    with pytest.raises(UnsupportedAlgorithm, match="of type bytes") as refusal:
        call(b"hidden" * 8)
    assert "hidden" not in str(refusal.value)
    with pytest.raises(UnsupportedAlgorithm, match="'misspelt'"):
        call("misspelt")


@pytest.mark.skipif(not FULL, reason="it builds a model of its own")
def test_trace_shows_the_command_and_not_the_making_of_its_masks(cli):
    report = json.loads(cli("trace", "ML-KEM-512", "decaps", "--profile", "masked", "--json").out)
    assert all(unit["busy"] for unit in report["units"].values())
    assert report["units"]["keccak1"]["busy"] > report["cycles"] / 5
    assert report["units"]["load"]["jobs"][0]["source"] == "assembler"
