"""X25519 and X-Wing on the RTL, against pyca/cryptography and the RFC's own figures."""

import hashlib

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, flip, refused, sample, set_bits
from support.slots import EMPTY, EXPORT, OPEN, USE
from support.x25519_oracle import (
    BASE,
    LOW_ORDER,
    P,
    x25519,
    xwing_decaps,
    xwing_encaps,
    xwing_keygen,
)

from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output
from kyanite._runtime.request import source
from kyanite._runtime.slots import Port, Slot, SlotDevice
from kyanite._spec.budgets import budget_of, fits
from kyanite.errors import AccessDenied, UnsupportedAlgorithm

CEILINGS = budget_of("hybrid").cycles
# RFC 7748, section 5.2.
ITERATED = {
    1: "422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079",
    1000: "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51",
}


@pytest.fixture
def device():
    return SlotDevice("hybrid")


def within_budget(result, *command):
    return fits(result.cycles, result.wipe_cycles, CEILINGS[command])


def test_the_rfcs_iterations(device):
    count, k, u = 1000 if FULL else 1, BASE, BASE
    for _ in range(count):
        k, u = device.run("x25519_shared", sk=k, pk=u).value["k"], k
    assert k.hex() == ITERATED[count]


def test_every_input_gives_pycas_secret_in_the_same_cycles(device, rng):
    # Scalars that never swap, always swap and swap once; a u that is not reduced, and bit 255.
    scalars = [bytes(32), b"\x55" * 32, b"\xff" * 32]
    points = [(P + 9).to_bytes(32, "little"), b"\xff" * 32, flip(BASE, 31, 0x80)]
    pairs = [*zip(scalars, points, strict=True)]
    pairs += [(rng.randbytes(32), rng.randbytes(32)) for _ in range(100 if FULL else 2)]
    results = [device.run("x25519_shared", sk=sk, pk=pk) for sk, pk in pairs]
    assert [each.value["k"] for each in results] == [x25519(*pair) for pair in pairs]
    assert len({(each.cycles, each.wipe_cycles) for each in results}) == 1
    assert within_budget(results[0], "X25519", "shared")


def test_a_secret_of_zero_is_refused_and_goes_nowhere(device, rng):
    sk = rng.randbytes(32)
    for pk in sample(rng, LOW_ORDER, 1):
        with device.simulator.bus() as writes:
            for operation, sink in ("shared", None), ("ephemeral", Slot(0, OPEN)):
                with refused("low_order", "^pk: the point has a low order"):
                    device.run(f"x25519_{operation}", sk=sk, pk=pk, k=sink)
        assert not writes and device.slot_query(0) == EMPTY


def test_a_scalar_from_the_entropy_port_on_a_stalling_bus(device, rng):
    first, second, peer = (rng.randbytes(32) for _ in range(3))
    with device.simulator.bus(offset="random", stall_percent=40, entropy=first + second):
        made = device.run("x25519_keygen", seed=Port.ENTROPY).value
        agreed = device.run("x25519_ephemeral", sk=Port.ENTROPY, pk=peer).value
    assert made == {"pk": x25519(first), "sk": first}
    assert agreed == {"own_pk": x25519(second), "k": x25519(second, peer)}


@pytest.mark.sampled(3, among="X25519")
@pytest.mark.parametrize("_", range(10 if FULL else 1))
def test_x_wing_hides_ml_kem_behind_its_ladders(device, rng, _):
    seed, m = rng.randbytes(32), rng.randbytes(64)
    ek = xwing_keygen(seed)
    c, k = xwing_encaps(ek, m)
    forged = flip(c, rng.randrange(len(c) - 32))
    ladder = device.run("x25519_shared", sk=seed, pk=BASE).cycles
    runs = [
        ("keygen", 1, {"seed": seed}, {"ek": ek, "dk": seed}),
        ("encaps", 2, {"ek": ek, "m": m}, {"c": c, "k": k}),
        ("decaps", 2, {"dk": seed, "c": c}, {"k": k}),
        ("decaps", 2, {"dk": seed, "c": forged}, {"k": xwing_decaps(seed, forged)}),
    ]
    results = [device.run(f"xwing_{op}", **inputs) for op, _, inputs, _ in runs]
    for (op, ladders, _, outputs), result in zip(runs, results, strict=True):
        assert result.value == outputs and within_budget(result, "X-Wing", op)
        # Any part of ML-KEM-768 that did not overlap would take far longer.
        assert result.cycles < ladders * ladder + 300
    assert results[2].cycles == results[3].cycles


@pytest.mark.sampled(3, among="X25519")
def test_x_wing_checks_the_modulus_and_takes_points_of_low_order(device, rng):
    seed, m, point = rng.randbytes(32), rng.randbytes(64), rng.choice(LOW_ORDER)
    ek = xwing_keygen(seed)[:-32] + point
    with device.simulator.bus(offset="random", stall_percent=40):
        c, k = device.run("xwing_encaps", ek=ek, m=m).value.values()
        assert (c, k) == xwing_encaps(ek, m)
        c = c[:-32] + point
        assert device.run("xwing_decaps", dk=seed, c=c).value == {"k": xwing_decaps(seed, c)}
    with device.simulator.bus() as writes, refused("modulus"):
        device.run("xwing_encaps", ek=set_bits(ek, 12 * rng.randrange(768), 12, 3329), m=m)
    assert not writes


def windows(data):
    return {data[start : start + 8] for start in range(len(data) - 7)}


@pytest.mark.parametrize("inside", [True, False] if FULL else [True])
def test_neither_halfs_secret_reaches_a_bus(device, rng, inside):
    """With everything in memory, the monitor must see what goes in and out, and still no more."""
    seed, sk, m, peer = (rng.randbytes(length) for length in (32, 32, 64, 32))
    ek, expanded = xwing_keygen(seed), hashlib.shake_256(seed).digest(96)
    c, k = xwing_encaps(ek, m)
    outer = {"seed": seed, "sk": sk, "m": m, "k": k, "shared": x25519(sk, peer)}
    inner = {
        "d, z and sk_X": expanded,
        "sk_M": KEM_ORACLES[1].key_derive(expanded[:64])[1][:1152],
        "ss_M": KEM_ORACLES[1]._encaps_internal(ek[:-32], m[:32])[0],
        "ss_X": x25519(m[32:], ek[-32:]),
    }
    sim, sink = device.simulator, Port.SIDELOAD if inside else None

    def secret_of(result):
        return sim.take_secret() if inside else result.value["k"]

    with sim.bus(record_traffic=True, entropy=seed + sk + m):
        if inside:
            device.run("xwing_store", seed=Port.ENTROPY, slot=Slot(0, OPEN))
            device.run("x25519_store", seed=Port.ENTROPY, slot=Slot(1, OPEN))
        dk, scalar, coins = (Slot(0), Slot(1), Port.ENTROPY) if inside else (seed, sk, m)
        assert device.run("xwing_keygen", seed=dk).value["ek"] == ek
        assert device.run("x25519_keygen", seed=scalar).value["pk"] == x25519(sk)
        assert secret_of(device.run("xwing_encaps", ek=ek, m=coins, k=sink)) == k
        assert secret_of(device.run("xwing_decaps", dk=dk, c=c, k=sink)) == k
        assert secret_of(device.run("x25519_shared", sk=scalar, pk=peer, k=sink)) == outer["shared"]
        seen = windows(sim.traffic())
    assert windows(c) & seen
    leaked = {name for name, secret in (outer | inner).items() if windows(secret) & seen}
    assert leaked == (set() if inside else set(outer))


def test_a_slot_serves_only_its_own_scheme_and_within_its_rights(device):
    uses = {
        "x25519": lambda slot: device.run("x25519_shared", sk=slot, pk=BASE),
        "xwing": lambda slot: device.run("xwing_decaps", dk=slot, c=bytes(1120)),
        "dsa": lambda slot: device.run("dsa_sign", sk=slot, rnd=bytes(32)),
        "secret": lambda slot: device.run("derive", secret=slot),
    }
    for scheme, rights in [(name, each) for name in uses for each in (OPEN, USE, EXPORT)]:
        device.run(f"{scheme}_store", seed=bytes(32), slot=Slot(0, rights))
        for name, use in uses.items():
            if name != scheme or (rights != OPEN and name != "dsa"):
                with pytest.raises(AccessDenied):
                    use(Slot(0))
        for name in {"x25519", "xwing"} - {scheme}:
            with pytest.raises(AccessDenied):
                device.run(f"{name}_keygen", seed=Slot(0))
        device.slot_erase(0)


@pytest.mark.sampled(3, among="X25519")
def test_the_drivers_named_calls(device, rng):
    seed, m, peer = rng.randbytes(32), rng.randbytes(64), rng.randbytes(32)
    ek, k = xwing_keygen(seed), Output(32)
    c, sent = xwing_encaps(ek, m)
    to_k = binding.constant("PLACE_MEMORY"), 0, 0, k

    def outputs(function, *arguments):
        device.call(function, function, *arguments)
        return [each.take() for each in (*arguments, k) if isinstance(each, Output)]

    for slot, (scheme, public) in enumerate([("x25519", x25519(seed)), ("xwing", ek)]):
        made = outputs(f"{scheme}_keygen", source(seed), Output(len(public)), Output(32))
        outputs(f"{scheme}_store", source(seed), slot, OPEN)
        assert made[:2] == [public, seed]
        assert outputs(f"{scheme}_public_key", slot, Output(len(public)))[0] == public
    shared = x25519(seed, peer)
    assert outputs("x25519_shared", source(Slot(0)), Input(peer), to_k) == [shared]
    once = outputs("x25519_ephemeral", source(seed), Input(peer), Output(32), to_k)
    assert once == [x25519(seed), shared]
    assert outputs("xwing_encaps", Input(ek), source(m), Output(len(c)), to_k) == [c, sent]
    assert outputs("xwing_decaps", source(Slot(1)), Input(c), to_k) == [sent]


def test_mid_has_neither_the_commands_nor_the_kinds_of_key():
    mid = SlotDevice("mid")
    with pytest.raises(UnsupportedAlgorithm, match="profile mid has no X25519"):
        mid.run("x25519_shared", sk=BASE, pk=BASE)
    mid.run("secret_store", seed=bytes(32), slot=Slot(0, USE))
    for kind in 6, 7:
        with pytest.raises(AccessDenied):
            mid.run("kdf", secret=Slot(0), key=Slot(1, USE | kind << 8))


def test_ml_kem_and_ml_dsa_take_the_cycles_that_they_take_on_mid(device, rng):
    def results(core):
        for level in range(3) if FULL else [1]:
            (ek, dk), (pk, sk) = (
                o[level].key_derive(s) for o, s in zip(oracles, seeds, strict=True)
            )
            yield core.kem_keygen(level, seeds[0])
            yield (sent := core.kem_encaps(level, ek, seeds[1]))
            yield core.kem_decaps(level, dk, sent.value[0])
            yield core.dsa_keygen(level, seeds[1])
            yield (signed := core.dsa_sign(level, sk, b"text", rnd=seeds[1]))
            yield core.dsa_verify(level, pk, signed.value, b"text")

    oracles, seeds = (KEM_ORACLES, DSA_ORACLES), (rng.randbytes(64), rng.randbytes(32))
    assert list(results(device)) == list(results(SlotDevice("mid")))
