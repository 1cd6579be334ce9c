"""On slow memory, every operation stays within its margins, alone and queued."""

import hashlib

import pytest
from support import FULL, sample

from kyanite import microcode
from kyanite._lab.bench import memory
from kyanite._lab.bench.memory import Workload
from kyanite._runtime import loader
from kyanite._runtime.device import Device, get_device
from kyanite._runtime.request import Port, Slot
from kyanite._spec.budgets import SLOW_LATENCY, budget_of

profiles = pytest.mark.parametrize("profile", ["mid", "fast"])


def assert_within_margins(device, workload, ideal):
    for measure in memory.slow, memory.queued:
        figure = measure(device, workload, ideal, SLOW_LATENCY)
        assert figure.within_budget, figure


def assert_alone_within_margin(device, call):
    ideal = call()
    with memory.slow_bus(device, SLOW_LATENCY):
        slow = call()
    assert slow.value == ideal.value
    assert slow.cycles <= budget_of(device.profile).on_slow_memory(ideal.cycles)


@pytest.mark.sampled(1)
@profiles
def test_the_schemes_and_a_short_and_a_long_hash(rng, profile):
    device = get_device(profile)
    sets = memory.queued_sets(device)
    for workload, ideal in memory.everything(device, sets[:3] + sample(rng, sets[3:], 1), 2):
        assert_within_margins(device, workload, ideal)


@pytest.mark.sampled(1)
@profiles
def test_every_other_operation(rng, profile):
    device, level = Device(profile), rng.randrange(3)
    ek, dk = device.kem_keygen(level, rng.randbytes(64)).value
    sk, key, text = (
        device.dsa_keygen(0, rng.randbytes(32)).value[1],
        rng.randbytes(32),
        rng.randbytes(99),
    )
    device.run("kem_store", level, seed=rng.randbytes(64), slot=Slot(0, 3))
    others = [
        ("kem_check_ek", level, {"ek": ek}),
        ("kem_check_dk", level, {"dk": dk}),
        ("kem_pairwise", level, {"dk": dk, "m": key}),
        ("kem_pairwise", level, {"dk": dk, "m": Port.ENTROPY}),
        ("kem_decaps", level, {"dk": Slot(0), "c": device.kem_encaps(level, ek, key).value[0]}),
        ("dsa_check_sk", 0, {"sk": sk}),
        ("hash", 2, {"msg": text, "out": 1 << 16}),
        ("hash", 2, {"msg": bytes(1 << 16), "out": 32}),
        ("hash", 3, {"out": 32}),
        ("hash_check", 0, {"msg": text, "digest": hashlib.sha3_256(text).digest()}),
        ("derive", 0, {"secret": key, "msg": text}),
        ("kmac", 1, {"key": key, "custom": text, "msg": text, "out": 32}),
        ("kmac_any_key", 0, {"key": text, "custom": text, "msg": text, "out": 300}),
        ("slot_restrict", 0, {"slot": Slot(0, 3)}),
        ("slot_erase", 0, {"slot": Slot(1)}),
    ]
    for operation, level, values in others:
        workload = Workload(operation, "", operation, level, [values] * 3)
        assert_within_margins(device, workload, memory.one_by_one(device, workload))


@pytest.mark.parametrize("seed", [bytes(64), Port.ENTROPY])
def test_the_shortest_command_keeps_pace_too(seed):
    device = Device("mid")
    stores = [{"seed": seed, "slot": Slot(number)} for number in device.slots]
    workload = Workload("store", "", "kem_store", 0, stores)
    ideal = memory.one_by_one(device, workload)
    device.zeroize()
    figure = memory.queued(device, workload, ideal, SLOW_LATENCY)
    assert figure.within_budget, figure


@pytest.mark.sampled(2)
@pytest.mark.parametrize("format", ["pure", "prehash", "internal", "mu"])
def test_each_format_of_a_message(rng, format):
    device, message = get_device("mid"), rng.randbytes(64)
    options = {"context": b"context" * (format in ("pure", "prehash")), "format": format}
    pk, sk = device.dsa_keygen(0, rng.randbytes(32)).value
    signature = device.dsa_sign(0, sk, message, rnd=bytes(32), **options).value
    assert_alone_within_margin(
        device, lambda: device.dsa_verify(0, pk, signature, message, **options)
    )


@pytest.mark.parametrize(
    "name", ["Kyber768-decaps", "Dilithium2-verify", *["Dilithium5-sign"] * FULL]
)
def test_a_loaded_program(name):
    device, alg = get_device("mid"), name.split("-")[0]

    def run(op, message=None, **inputs):
        return loader.run(device, microcode.shipped(f"{alg}-{op}", profile="mid"), inputs, message)

    keys = run("keygen", seed=bytes(64 if "Kyber" in name else 32)).value
    public, private = ({key: keys[key]} for key in ("public_key", "private_key"))
    if name.endswith("decaps"):
        assert_alone_within_margin(device, lambda: run("decaps", data=bytes(1088), **private))
    elif name.endswith("sign"):
        assert_alone_within_margin(device, lambda: run("sign", b"text", **private))
    else:
        signed = run("sign", b"text", **private).value
        assert_alone_within_margin(device, lambda: run("verify", b"text", **public, **signed))


def test_the_memory_is_as_slow_as_it_says():
    """A short hash has one read and one write, and nothing to do meanwhile."""
    device = get_device("mid")
    ideal = device.hash(0, bytes(8), 32).cycles
    before = device.simulator.total_cycles
    device.simulator.read(0)
    access = device.simulator.total_cycles - before
    with memory.slow_bus(device, SLOW_LATENCY):
        assert device.hash(0, bytes(8), 32).cycles == ideal + 2 * (100 - 2)
        before = device.simulator.total_cycles
        device.simulator.read(0)
        assert device.simulator.total_cycles - before == access + 30
