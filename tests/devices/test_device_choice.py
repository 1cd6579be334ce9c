"""Which device a name, a profile and KYANITE_DEVICE lead to."""

import hashlib
import os

import pytest

from kyanite import hashes, microcode, serialization
from kyanite._build import models
from kyanite._runtime.device import Device as Core
from kyanite._spec.capabilities import capabilities, profile_with
from kyanite._spec.operations import of_families
from kyanite._spec.profiles import PROFILES
from kyanite.device import Device
from kyanite.errors import DeviceUnavailable, InputError, UnsupportedAlgorithm
from kyanite.keystore import KeyStore
from kyanite.mlkem import MLKEM512PrivateKey

DIGEST = hashlib.sha3_256(b"").digest()


@pytest.fixture
def absent(tmp_path, monkeypatch):
    """The environment names a board that is not there, so any use of it shows."""
    name = f"serial:{tmp_path}/ttyUSB0"
    monkeypatch.setenv("KYANITE_DEVICE", name)
    return name


def test_the_variable_serves_whatever_names_no_profile(absent, cli):
    pem = MLKEM512PrivateKey.generate(profile="mid").private_bytes()
    load = serialization.load_pem_private_key
    uses = (
        Device,
        MLKEM512PrivateKey.generate,
        lambda: hashes.sha3_256(b""),
        lambda: load(pem, None),
    )
    for use in uses:
        with pytest.raises(DeviceUnavailable, match="ttyUSB0: No such file"):
            use()
    assert cli("demo").status == 2


def test_a_profile_and_a_bare_key_store_stay_in_simulation(absent, cli):
    assert hashes.sha3_256(b"", profile="mid") == hashes.sha3_256(b"", device="sim:mid") == DIGEST
    store = KeyStore()
    store.generate(0, "ML-KEM-512")
    secret, ciphertext = store.public_key(0).encapsulate()
    assert len(secret) == 32
    store.zeroize()
    key = MLKEM512PrivateKey.generate(profile="mid")
    assert key.public_key().profile == "mid" and len(key.decapsulate(ciphertext)) == 32
    assert microcode.run(microcode.shipped("Kyber512-keygen"), seed=bytes(64))
    assert cli("keygen", "ML-KEM-512", "--out", "key.pem", "--profile", "mid").status == 0


def test_a_profile_never_names_a_real_device(absent, cli):
    for use in (KeyStore, MLKEM512PrivateKey.generate):
        with pytest.raises(UnsupportedAlgorithm, match="unknown profile"):
            use(profile=absent)
        with pytest.raises(UnsupportedAlgorithm, match="unknown profile"):
            use(device=f"sim:{absent}")
        with pytest.raises(InputError, match="a profile, which means a simulator, or a device"):
            use(profile="mid", device=absent)
    assert cli("demo", "--profile", "mid", "--device", "sim:mid").status == 2


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("/dev/ttyUSB0", "a name starts with sim:, serial:, uio:"),
        ("usb:0", "a name starts with sim:, serial:, uio:"),
        ("serial:", "must be followed by a path"),
        ("sim:saber", "is of profile saber; this needs one of light"),
    ],
)
def test_a_bad_name_is_explained(cli, name, cause):
    status, _, err = cli("demo", "--device", name)
    assert status == 2 and cause in err


def test_the_profile_is_what_the_core_says():
    with Device("sim:mid") as device:
        assert device.profile == "mid"
    # A model that is not what its name claims.
    assert Core("sim:light", model=models.build_profile(PROFILES["mid"])).profile == "mid"


def test_each_profile_can_be_told_by_its_register():
    told = {
        name: profile_with(capabilities(row).get, "", [r.name for r in of_families(row.families)])
        for name, row in PROFILES.items()
    }
    assert told == {name: name.removesuffix("-karatsuba") for name in PROFILES}
    assert profile_with((capabilities(PROFILES["mid"]) | {"programs": 0}).get) == "mid"
    assert profile_with((capabilities(PROFILES["mid"]) | {"lanes": 3}).get) == "unknown"


def test_a_simulators_slots_can_be_reserved_too():
    store = KeyStore()
    store.generate(0, "ML-KEM-512")
    assert [store.reserve(), store.reserve()] == [1, 2]
    store.erase(1)
    assert store.reserve() == 1


@pytest.mark.parametrize("variable", ["KYANITE_SERIAL_TIMEOUT", "KYANITE_BUSY_TIMEOUT"])
@pytest.mark.parametrize("value", ["0", "-1", "1,5", "soon", "9" * 30])
def test_a_bad_time_out_is_refused(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    near, terminal = os.openpty()
    with pytest.raises(DeviceUnavailable, match=f"{variable} must be a number of seconds"):
        Device(f"serial:{os.ttyname(terminal)}")
    os.close(near), os.close(terminal)
