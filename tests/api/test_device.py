"""`kyanite.device`: names, any operation by its row, jobs, and the page that documents them."""

import hashlib
import io
import itertools
import re
import threading

import pytest
from support import DSA_ORACLES, KEM_ORACLES, refused
from support.places import CHECKOUT

import kyanite
from kyanite._runtime import binding, schemes, simulated_cores
from kyanite._runtime.platform import Platform
from kyanite._spec.operations import of_families
from kyanite._spec.profiles import PROFILES
from kyanite.device import Device, Port, Shares, Slot
from kyanite.errors import AccessDenied, DeviceError, InvalidSignature, UnsupportedAlgorithm
from kyanite.keystore import Rights

SEED = bytes(range(64))
EK, DK = KEM_ORACLES[0]._keygen_internal(SEED[:32], SEED[32:])
K, C = KEM_ORACLES[0]._encaps_internal(EK, bytes(32))
ABC = hashlib.sha3_256(b"abc").digest()


@pytest.fixture
def device():
    with Device("sim:mid") as opened:
        yield opened


def endless(device):
    return device.submit("hash", "SHA3-256", msg=itertools.repeat(bytes(1000)))


def test_the_operations_are_those_of_the_profile(device):
    rows = of_families(PROFILES["mid"].families)
    assert device.operations == tuple(row.name for row in rows if row.name != "run_program")


def test_an_operation_runs_by_its_row_alone(device):
    assert device.run("kem_keygen", "ML-KEM-512", seed=SEED) == {"ek": EK, "dk": DK}
    assert device.run("kem_decaps", 0, dk=bytearray(DK), c=memoryview(C)) == {"k": K}
    shake = device.run("hash", "shake128", msg=io.BytesIO(b"abc"), out=5)
    assert shake == {"out": hashlib.shake_128(b"abc").digest(5)}
    # No other Python names this one.
    assert device.run("hash_check", msg=b"abc", digest=ABC) == {}
    with refused("digest"):
        device.run("hash_check", digest=ABC)


def test_slots_and_ports_stand_for_arguments(device):
    device.run("kem_store", "ML-KEM-512", seed=SEED, slot=Slot(3, Rights.USE | Rights.EXPORT))
    assert device.run("kem_keygen", "ML-KEM-512", seed=Slot(3)) == {"ek": EK}
    sent = device.run("kem_encaps", "ML-KEM-512", ek=EK, m=Port.ENTROPY)
    assert device.run("kem_decaps", "ML-KEM-512", dk=Slot(3), c=sent["c"]) == {"k": sent["k"]}
    assert device.run("kem_decaps", 0, dk=Slot(3), c=C, k=Slot(4, Rights.USE | Rights.EXPORT)) == {}
    assert device.run("derive", secret=Slot(4))["out"] == hashlib.shake_256(K).digest(32)
    with refused("argument", "slot_erase takes slot; slot is missing"):
        device.run("slot_erase")
    device.run("slot_erase", slot=Slot(4))
    with pytest.raises(AccessDenied):
        device.run("derive", secret=Slot(4))


def test_mistakes_are_named(device):
    with refused("device", "unknown device 'usb:0'; a name starts with sim:"):
        Device("usb:0")
    with pytest.raises(UnsupportedAlgorithm, match="unknown profile 'huge'"):
        Device("sim:huge")
    for message, *arguments in (
        ("sim:mid has no operation 'poly_ntt'; choose from hash,", "poly_ntt", 0),
        ("needs a parameter set; choose from ML-KEM-512,", "kem_keygen"),
        ("needs a parameter set", "kem_keygen", "ML-DSA-44"),
        ("set 3 is not an index", "kem_keygen", 3),
        ("takes no parameter set", "derive", "SHAKE256"),
    ):
        with pytest.raises(UnsupportedAlgorithm, match=message):
            device.run(*arguments)
    for reason, message, values in (
        ("argument", "kem_decaps takes dk, c, k; c is missing", {"dk": DK}),
        ("argument", "'ct' is not one of them", {"dk": DK, "ct": C}),
        ("argument", "^dk: ", {"dk": Shares(DK), "c": C}),
        ("length", "c: 767 bytes, but ML-KEM-512 needs 768", {"dk": DK, "c": C[1:]}),
    ):
        for call in device.run, device.submit:
            with refused(reason, message):
                call("kem_decaps", 0, **values)
    with refused("argument", "out is missing"):
        device.run("hash", "SHAKE256", msg=b"")
    with refused("argument", "^format: "):
        device.run("hash", "SHA3-256", format="mu", msg=bytes(64))
    with pytest.raises(TypeError):
        device.run("kem_keygen", 0, seed=64)


def test_a_job_is_polled_and_costs_what_the_blocking_call_does(device):
    pk, _ = DSA_ORACLES[0]._keygen_internal(SEED[:32])
    with kyanite.measure() as measurement:
        job = device.submit("dsa_keygen", "ML-DSA-44", seed=SEED[:32])
        assert not job.poll()
        while not job.poll():
            pass
        assert job.result()["pk"] == pk
        job.cancel()
        assert job.result() == device.run("dsa_keygen", "ML-DSA-44", seed=SEED[:32])
    polled, blocking = measurement.commands
    assert polled == blocking


def test_a_later_call_lets_a_job_end_and_each_keeps_its_own_outcome(device):
    def failing():
        yield b"a"
        raise OSError("gone")

    good = device.submit("kem_decaps", 0, dk=DK, c=C)
    bad = device.submit("dsa_verify", 0, pk=bytes(1312), sig=bytes(2420))
    broken = device.submit("hash", "SHA3-256", msg=failing())
    assert device.run("hash", "SHA3-256", msg=[b"a", b"", b"bc"]) == {"out": ABC}
    assert good.result() == {"k": K}
    with pytest.raises(InvalidSignature):
        bad.result()
    with pytest.raises(OSError, match="gone"):
        broken.result()


def test_a_job_is_cancelled_from_another_thread(device):
    job = endless(device)
    assert not job.poll()
    threading.Timer(0.01, job.cancel).start()
    with pytest.raises(DeviceError, match="cancelled"):
        job.result()
    assert device.run("hash", "SHA3-256", msg=b"abc") == {"out": ABC}


def test_closing_cancels_a_job_and_refuses_more(device):
    job = endless(device)
    device.close()
    with pytest.raises(DeviceError, match="cancelled"):
        job.result()
    with pytest.raises(DeviceError, match="closed"):
        device.run("hash", "SHA3-256")


def test_a_new_kind_of_device_is_one_row_and_one_platform(monkeypatch):
    class Bare(Platform):
        """The RTL, with no more than the interface demands."""

        def __init__(self, driver, address):
            self._core = simulated_cores.power_up(driver, address)
            self.profile, self.driver = address, self._core.driver
            self.transport = self._core.transport

        def fault(self):
            return self._core.fault()

        def reset(self):
            self._core.reset()

        def close(self):
            self._core.close()

    monkeypatch.setitem(schemes.SCHEMES, "bare", Bare)
    with Device("bare:mid") as bare, Device("sim:mid") as simulated, kyanite.measure() as measured:
        for each in bare, simulated:
            assert each.run("kem_decaps", 0, dk=DK, c=C) == {"k": K}
    counted, at_the_pins = measured.commands
    assert 0 < at_the_pins.cycles - counted.cycles <= 6


def test_the_public_rights_are_the_drivers():
    for right in Rights:
        name = right.name if right is Rights.LOCKED else f"MAY_{right.name}"
        assert right.value == binding.constant(name)


def test_the_examples_on_the_page_run():
    page = (CHECKOUT / "docs/use/devices.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(example, names)
    assert names["digest"] == hashlib.sha3_256(bytes(100_000)).digest()
