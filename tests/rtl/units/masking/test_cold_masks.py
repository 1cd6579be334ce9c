"""If the mask generator is not running, as after a reseeding that was skipped, no secret moves."""

import ctypes

import pytest
from support import KEM_ORACLES
from support.open_core import OpenCore
from support.shares import split
from support.slots import OPEN, SEED, derived, exchange

from kyanite._runtime.request import Request
from kyanite._runtime.slots import Shares, Slot
from kyanite._spec.operations import BY_NAME
from kyanite.errors import KyaniteError

# Where a secret first meets a mask: in the sponge, in the sampler and in a slot.
ENTRANCES = "u_input.past_first_q", "u_input.arriving_q", "u_masked.u_sampler.chunks_q", ".contents"
# A mask of zeros leaves a slot as it was, so a read of it shows only in the load unit's queue.
SLOT_EXIT = "u_load.u_beats.entries"


def requests(rng):
    dk = Shares(split(KEM_ORACLES[0].key_derive(SEED)[1], rng))
    return {
        "sponge": ("kem_keygen", {"seed": Shares(split(SEED, rng)), "dk": Shares()}),
        "sampler": ("kem_decaps", {"dk": dk, "c": exchange()[1], "k": Shares()}),
        "slot": ("derive", {"secret": Slot(0), "msg": b"", "out": Shares()}),
    }


@pytest.mark.parametrize("first_unit", ["sponge", "sampler", "slot"])
def test_a_command_stalls_while_the_masks_are_zero(first_unit, rng):
    device, (operation, arguments) = OpenCore("masked"), requests(rng)[first_unit]
    device.derive(Shares(split(SEED[:32], rng)), b"", Slot(0, OPEN))
    [ready], [step] = (
        device.arrays(name, ctypes.c_uint8) for name in ("u_masked.seeded", "u_masks.step_q")
    )

    def entrances():
        names = (*ENTRANCES, SLOT_EXIT) if first_unit == "slot" else ENTRANCES
        return [bytes(each) for name in names for each in device.arrays(name, ctypes.c_uint8)]

    job = device.submit(Request(BY_NAME[operation], 0, arguments, "pure"))
    assert any(device.simulator.wait(1) or ready[0] for _ in range(200)) and ready[0]
    step[0], before = 0, entrances()
    for _ in range(50):
        assert not device.simulator.wait(10)
        assert entrances() == before
    job.cancel()
    with pytest.raises(KyaniteError):
        job.result()

    # With the generator left alone, the same cycles do move the secret.
    job = device.submit(Request(BY_NAME[operation], 0, arguments, "pure"))
    before = entrances()
    assert any(device.simulator.wait(10) or entrances() != before for _ in range(50))
    job.result()
    assert device.derive(Slot(0), b"").value == derived(derived(SEED[:32]))
