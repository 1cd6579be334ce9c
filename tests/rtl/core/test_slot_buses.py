"""What the two buses carry while a command uses a slot."""

import itertools

import pytest
from support import DSA_ORACLES, KEM_ORACLES
from support.slots import (
    OPEN,
    derived,
    sizes,
)

from kyanite._runtime.slots import Port, Slot, SlotDevice
from kyanite._spec.generated.registers import Register


def windows(data):
    return {data[start : start + 8] for start in range(len(data) - 7)}


@pytest.mark.sampled(2)
@sizes
@pytest.mark.parametrize("inside", [True, False], ids=["slots", "memory"])
def test_the_buses_carry_no_secret_of_a_slot_command(rng, size, inside):
    """The same work with keys in memory is the control, in which the monitor must see them all."""
    level = rng.randrange(3)
    device, kem, dsa = SlotDevice(size), KEM_ORACLES[level], DSA_ORACLES[level]
    kem_seed, dsa_seed, m, rnd = (rng.randbytes(length) for length in (64, 32, 32, 32))
    (ek, dk), (pk, sk) = kem.key_derive(kem_seed), dsa.key_derive(dsa_seed)
    k, c = kem._encaps_internal(ek, m)
    secrets = {
        "d": kem_seed[:32],
        "z": kem_seed[32:],
        "the ML-KEM secret vector": dk[: 384 * kem.k],
        "the ML-DSA seed": dsa_seed,
        "K": sk[32:64],
        "s1, s2 and t0": sk[128:],
        "m": m,
        "rnd": rnd,
        "the shared secret": k,
        "the derived secret": derived(k),
    }
    sim = device.simulator
    with sim.bus(
        offset="random", stall_percent=20, record_traffic=True, entropy=kem_seed + m + rnd
    ):
        if inside:
            sim.offer_seed(dsa_seed)
            device.kem_store(level, Port.ENTROPY, Slot(0, OPEN))
            device.dsa_store(level, Port.SIDELOAD, Slot(1, OPEN))
            device.kem_public_key(level, 0)
            device.dsa_public_key(level, 1)
            device.kem_encaps_to(level, ek, Port.ENTROPY, Slot(2, OPEN))
            device.kem_pairwise_with(level, Slot(0), bytes(32))
            device.kem_decaps_to(level, Slot(0), c, Slot(3, OPEN))
            device.derive(Slot(3), b"", Port.SIDELOAD)
            device.dsa_sign_with(level, Slot(1), b"", rnd=Port.ENTROPY)
            assert sim.take_secret() == derived(k)
        else:
            device.kem_keygen(level, kem_seed)
            device.dsa_keygen(level, dsa_seed)
            device.kem_encaps(level, ek, m)
            device.derive(k, b"")
            device.dsa_sign(level, sk, b"", rnd=rnd)
        for slot, offset in itertools.product(range(4), range(0, 0xC0, 4)):
            sim.write(Register.SLOT, slot)
            sim.read(offset)
        seen = windows(sim.traffic())
    assert all(windows(public) & seen for public in (ek, pk, c))
    leaked = {name for name, secret in secrets.items() if windows(secret) & seen}
    assert leaked == (set() if inside else set(secrets))
