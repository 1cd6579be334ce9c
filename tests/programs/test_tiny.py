"""What only the smallest profiles have: the folded sponge, slots in a RAM, and a verifier."""

import pytest
from support import DSA_ORACLES, FULL, LEVELS, full_only, hash_oracle, sample

from kyanite._build import models
from kyanite._lab.explore import simulate
from kyanite._lab.explore.axes import derive
from kyanite._runtime.device import get_device
from kyanite._runtime.slots import Slot, SlotDevice
from kyanite._spec.profiles import PROFILES
from kyanite.errors import UnsupportedAlgorithm

RATES = (136, 72, 168, 136)
USE_AND_EXPORT = 3


@pytest.mark.parametrize("function", range(4))
def test_the_folded_sponge_pads_and_squeezes_across_every_edge(rng, function):
    device, rate = get_device("tiny"), RATES[function]
    for length in (*range(10), *range(rate - 9, rate + 10), 2 * rate - 1, 2 * rate):
        message = rng.randbytes(length)
        expected = hash_oracle(function, message, rng.choice([1, rate - 1, rate, 2 * rate + 1]))
        with device.simulator.bus(offset="random", stall_percent=rng.choice([0, 60])):
            assert device.hash(function, message, len(expected)).value == expected, length


def test_every_slot_of_the_ram_keeps_its_own_secret(rng):
    device = SlotDevice("tiny")
    secrets = [rng.randbytes(32) for _ in device.slots]
    for slot, secret in enumerate(secrets):
        device.derive(secret, b"", Slot(slot, USE_AND_EXPORT))
    for slot in rng.sample(device.slots, len(secrets)):
        held = hash_oracle(3, secrets[slot], 32)
        assert device.derive(Slot(slot), b"x").value == hash_oracle(3, held + b"x", 32)
        device.slot_erase(slot)


@pytest.mark.parametrize("level", LEVELS if FULL else [2])
def test_signing_keeps_a_slots_packed_key_where_the_key_was(rng, level):
    device, oracle, seed = SlotDevice("tiny"), DSA_ORACLES[level], rng.randbytes(32)
    device.dsa_store(level, seed, Slot(0, USE_AND_EXPORT))
    for stalls in sample(rng, (0, 30, 70), 1):
        message, rnd = rng.randbytes(8), rng.randbytes(32)
        with device.simulator.bus(stall_percent=stalls):
            signature = device.dsa_sign_with(level, Slot(0), message, rnd=rnd).value
        assert signature == oracle._sign_internal(
            oracle.key_derive(seed)[1], b"\0\0" + message, rnd
        )


@full_only
def test_the_verifier_has_nothing_that_takes_a_secret():
    device = SlotDevice("tiny-verify")
    assert device.operations == ("hash", "hash_check", "dsa_verify") and not device.slots
    with pytest.raises(UnsupportedAlgorithm, match="only verifies ML-DSA-44 signatures"):
        device.dsa_keygen(0, bytes(32))
    with pytest.raises(UnsupportedAlgorithm, match="has no ML-KEM-512"):
        device.kem_keygen(0, bytes(64))
    device.self_test()


@full_only
@pytest.mark.parametrize(
    "settings",
    [{"keccak_fold": fold} for fold in (2, 8, 16, 32)] + [{"bus_bytes": 8, "sponges": 2}],
    ids=str,
)
def test_every_fold_gives_the_known_answers(settings):
    profile = derive(PROFILES["tiny-kem"], settings)
    model = simulate.build(profile, models.profile_rtl(profile))
    assert simulate.run(profile, model, "ML-KEM-512")["cycles"]
