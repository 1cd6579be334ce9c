"""`Device.batch`, which gives the same with a queue and without."""

import hashlib
import io

import pytest
from support import KEM_ORACLES, flip

import kyanite
from kyanite.device import Device, Port, Slot
from kyanite.errors import DeviceError, InputError

profiles = pytest.mark.parametrize("name", ["sim:mid", "sim:light", "sim:masked"])


@profiles
def test_an_output_can_be_a_later_input(rng, name):
    seed, m, batch = rng.randbytes(64), rng.randbytes(32), Device(name).batch()
    keys = batch.add("kem_keygen", "ML-KEM-512", seed=seed)
    sent = batch.add("kem_encaps", "ML-KEM-512", ek=keys["ek"], m=m)
    received = batch.add("kem_decaps", "ML-KEM-512", dk=keys["dk"], c=sent["c"])
    digest = batch.add("hash", "SHA3-256", msg=sent["c"])
    with pytest.raises(DeviceError, match="has not run"):
        keys.result()
    with kyanite.measure() as measured:
        batch.run()

    ek, dk = KEM_ORACLES[0].key_derive(seed)
    k, c = KEM_ORACLES[0]._encaps_internal(ek, m)
    assert keys.result() == {"ek": ek, "dk": dk}
    assert (sent.result(), received.result()) == ({"c": c, "k": k}, {"k": k})
    assert digest.result() == {"out": hashlib.sha3_256(c).digest()}
    assert len(measured.commands) == 4 and all(each.cycles for each in measured.commands)


@profiles
def test_a_failure_is_its_items_and_that_of_those_which_need_it(name):
    ek, dk = KEM_ORACLES[0].key_derive(bytes(64))
    batch = Device(name).batch()
    refused = batch.add("kem_decaps", 0, dk=flip(dk, -40), c=bytes(768))
    dependent = batch.add("hash", 0, msg=refused["k"])
    short = batch.add("kem_check_ek", 0, ek=ek[1:])
    good = batch.add("hash", "SHAKE128", msg=io.BytesIO(b"a file"), out=5)
    batch.run()
    for item, cause in (refused, "embedded hash"), (dependent, "that failed"), (short, "799 bytes"):
        with pytest.raises(InputError, match=cause):
            item.result()
    assert good.result() == {"out": hashlib.shake_128(b"a file").digest(5)}


def test_a_batch_may_be_empty_or_longer_than_the_ring_and_use_slots():
    batch = Device("sim:mid").batch()
    batch.run()
    batch.add("secret_store", seed=bytes(32), slot=Slot(5, 3))
    labels = [number.to_bytes(2) for number in range(300)]
    items = [batch.add("derive", secret=Slot(5), msg=label) for label in labels[:3]]
    items += [batch.add("derive", secret=bytes(32), msg=label) for label in labels[3:]]
    batch.run()
    expected = [hashlib.shake_256(bytes(32) + label).digest(32) for label in labels]
    assert [item.result()["out"] for item in items] == expected


def test_only_an_output_of_the_same_run_can_be_an_input():
    device = Device("sim:mid")
    batch = device.batch()
    earlier = batch.add("hash", 0, msg=b"")
    with pytest.raises(InputError, match="hash gives out, and no 'k'"):
        earlier["k"]
    with pytest.raises(InputError, match="another batch"):
        device.batch().add("hash", 0, msg=earlier["out"])
    batch.run()
    with pytest.raises(InputError, match="another batch"):
        batch.add("hash", 0, msg=earlier["out"])


def test_no_key_is_made_from_what_a_failed_command_may_leave():
    batch = Device("sim:mid").batch()
    failed = batch.add("derive", secret=bytes(31), msg=b"")
    with pytest.raises(InputError, match="run the batch first"):
        batch.add("secret_store", seed=failed["out"], slot=Slot(5, 3))
    for place in Slot(5, 3), Port.SIDELOAD:
        with pytest.raises(InputError, match="run the batch first"):
            batch.add("derive", secret=failed["out"], msg=b"", out=place)
    batch.add("kem_encaps", 0, ek=batch.add("kem_keygen", 0, seed=bytes(64))["ek"], m=Port.ENTROPY)
