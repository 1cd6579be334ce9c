"""The key store that derives and wraps, and KMAC, as a user calls them."""

import re

import pytest
from support import refused
from support.hsm_oracle import kmac

from kyanite import hashes
from kyanite._build.paths import SOURCE_ROOT
from kyanite.errors import AccessDenied, UnsupportedAlgorithm
from kyanite.hsm import HSM
from kyanite.keystore import Rights, SlotState, Wrapping

ROOT = bytes(range(32))


@pytest.fixture
def hsm():
    hsm = HSM()
    hsm.load_root(0, ROOT)
    hsm.kdf(0, b"storage", 1, "wrapping key")
    return hsm


def test_the_manuals_example_runs():
    page = (SOURCE_ROOT / "docs/integrate/hsm.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert "assert " in example
    exec(example, {})


def test_kmac_in_memory_and_in_a_slot(hsm):
    assert hashes.kmac128(b"a key", [b"da", b"ta"], 200) == kmac(128, b"a key", b"data", 200)
    hsm.store_secret(2, ROOT, Rights.USE | Rights.EXPORT)
    expected = kmac(256, ROOT, b"data", 32, b"use")
    assert hsm.kmac(2, b"data", 32, b"use") == hashes.kmac256(ROOT, b"data", 32, b"use") == expected


def test_an_identity_key_is_the_same_after_a_reset_and_another_with_other_rights(hsm):
    hsm.kdf(0, b"identity", 2, "ml-dsa-44")
    identity = hsm.public_key(2)
    hsm.reset()
    hsm.load_root(7, ROOT)
    hsm.kdf(7, b"identity", 0, "ML-DSA-44")
    hsm.kdf(7, b"identity", 1, "ML-DSA-44", wrapping=Wrapping.ON_DEVICE)
    assert hsm.public_key(0) == identity != hsm.public_key(1)
    assert hsm.state(1) == SlotState("ML-DSA-44", Rights.USE, Wrapping.ON_DEVICE, rooted=True)


def test_a_tested_key_keeps_its_wrapping_and_restricting_takes_it(hsm):
    hsm.generate(2, "ML-KEM-512", pairwise_test=True, wrapping=Wrapping.BACKUP)
    assert hsm.state(2) == SlotState("ML-KEM-512", Rights.USE, Wrapping.BACKUP)
    with refused("wrapped"):
        hsm.unwrap(1, hsm.wrap(1, 2, b"name"), 3, b"other")
    hsm.restrict(2, ~Rights.LOCKED)
    assert hsm.state(2).wrapping is Wrapping.NEVER


def test_each_denial_names_its_cause(hsm):
    hsm.store_secret(2)
    hsm.kdf(2, b"", 3, "wrapping key")
    hsm.generate(4, "ML-KEM-512", wrapping=Wrapping.ON_DEVICE)
    hsm.kdf(0, b"", 5, "secret", wrapping=Wrapping.ON_DEVICE)
    calls = {
        "slot 2 may not be wrapped": lambda: hsm.wrap(1, 2),
        "slot 7 is empty": lambda: hsm.wrap(1, 7),
        "slot 0 holds no wrapping key": lambda: hsm.wrap(0, 4),
        "only under a rooted key": lambda: hsm.wrap(3, 4),
        "claims to be rooted": lambda: hsm.unwrap(3, hsm.wrap(1, 5), 7),
        "slot 4 is not empty": lambda: hsm.unwrap(1, hsm.wrap(1, 4), 4),
        "slot 1 holds no secret or root": lambda: hsm.kdf(1, b"", 7, "secret"),
        "would inherit": lambda: hsm.kdf(0, b"", 7, "secret", wrapping=Wrapping.BACKUP),
        "lacks the right EXPORT": lambda: hsm.kmac(2, b"", 32),
        "slot 0 holds no secret": lambda: hsm.derive(0, b""),
        "cannot be wrapped": lambda: hsm.load(
            7, "ML-DSA-44", ROOT, sideload=True, wrapping=Wrapping.BACKUP
        ),
    }
    for cause, call in calls.items():
        with pytest.raises(AccessDenied, match=cause):
            call()
    with pytest.raises(UnsupportedAlgorithm, match="choose from"):
        hsm.kdf(0, b"", 7, "root")
