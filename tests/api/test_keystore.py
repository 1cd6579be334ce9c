"""The public API of the key slots."""

import hashlib
import io

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512
from support import DSA_NAMES, KEM_NAMES, refused

import kyanite
from kyanite.errors import AccessDenied, FatalAlert, PortError, UnsupportedAlgorithm
from kyanite.keystore import KeyStore, Rights, SlotState
from kyanite.mlkem import MLKEM512PublicKey

SEED = bytes(range(64))
EMPTY = SlotState(None, Rights.NONE)


@pytest.fixture
def store():
    return KeyStore()


@pytest.mark.sampled(2)
@pytest.mark.parametrize("algorithm", KEM_NAMES + DSA_NAMES)
def test_generated_keys_work_and_differ(store, algorithm):
    rights = Rights.USE | Rights.EXPORT
    store.generate(0, algorithm, rights)
    store.generate(1, algorithm, Rights.LOCKED, pairwise_test=True)
    assert store.state(0) == SlotState(algorithm, rights)
    assert store.state(1) == SlotState(algorithm, Rights.LOCKED)
    public = store.public_key(0)
    assert public.algorithm == algorithm and public != store.public_key(1)
    if algorithm in KEM_NAMES:
        secret, ciphertext = public.encapsulate()
        assert store.decapsulate(0, ciphertext) == secret
    else:
        public.verify(
            store.sign(0, b"text", b"c", prehash="SHA2-256"), b"text", b"c", prehash="SHA2-256"
        )


@pytest.mark.parametrize("sideload", [False, True])
def test_a_loaded_key_signs_as_the_oracle_does(store, sideload):
    pk, sk = ML_DSA_44.key_derive(SEED[:32])
    store.load(7, "ML-DSA-44", SEED[:32], sideload=sideload)
    fixed = store.sign(7, io.BytesIO(b"text"), b"c", deterministic=True)
    assert fixed == ML_DSA_44.sign(sk, b"text", b"c", deterministic=True)
    hedged = store.sign(7, b"text", b"c")
    assert hedged != fixed and ML_DSA_44.verify(pk, b"text", hedged, b"c")


def test_secrets_go_to_slots_and_the_sideload_output(store):
    ek, dk = ML_KEM_512.key_derive(SEED)
    public = MLKEM512PublicKey.from_public_bytes(ek)
    with kyanite.measure() as measurement:
        ciphertext = store.encapsulate_into(public, 0, Rights.USE | Rights.EXPORT)
    assert [command.operation for command in measurement.commands] == ["encaps"]
    secret = ML_KEM_512.decaps(dk, ciphertext)
    assert store.derive(0, b"label") == hashlib.shake_256(secret + b"label").digest(32)

    store.load(1, "ML-KEM-512", SEED, Rights.USE | Rights.SIDELOAD)
    store.decapsulate_into(1, ciphertext, "sideload")
    assert [store.take_sideloaded(), store.take_sideloaded()] == [secret, None]
    store.decapsulate_into(1, ciphertext, 2, Rights.USE | Rights.EXPORT)
    assert store.state(2) == SlotState("secret", Rights.USE)
    with pytest.raises(AccessDenied):
        store.derive(2, b"label")


def test_locks_last_until_a_zeroize(store):
    store.generate(0, "ML-KEM-512")
    store.restrict(0, Rights.LOCKED)
    with pytest.raises(AccessDenied):
        store.erase(0)
    store.zeroize()
    assert store.state(0) == EMPTY


def test_a_key_whose_test_did_not_finish_does_not_stay(store):
    with store._device.simulator.bus(entropy=SEED), pytest.raises(PortError):
        store.generate(0, "ML-KEM-512", Rights.LOCKED, pairwise_test=True)
    assert store.state(0) == EMPTY


def test_the_alert_is_named_until_a_reset(store):
    store.generate(0, "ML-DSA-44")
    with pytest.raises(FatalAlert):
        store._device.dsa_test_new_key(0, bytes(1312), bytes(2560))
    for call in store.self_test, lambda: store.sign(0, b""), lambda: store.generate(1, "ML-DSA-44"):
        with pytest.raises(FatalAlert):
            call()
    store.reset()
    store.self_test()


def test_mistakes_are_named(store):
    store.generate(0, "ML-KEM-512")
    with pytest.raises(AccessDenied, match="slot 0 holds no ML-DSA key"):
        store.sign(0, b"")
    with pytest.raises(AccessDenied, match="slot 1 holds no key"):
        store.public_key(1)
    with pytest.raises(AccessDenied):
        store.generate(0, "ML-KEM-512", pairwise_test=True)
    assert store.state(0).holds == "ML-KEM-512"
    with pytest.raises(UnsupportedAlgorithm, match="ML-KEM-512"):
        store.generate(1, "RSA")
    with refused("argument", "^slot"):
        store.generate(8, "ML-KEM-512")
    with refused("length", "^seed"):
        store.load(1, "ML-KEM-512", SEED[:32], sideload=True)
    with pytest.raises(TypeError):
        store.derive_into(0, b"", "memory")
    with pytest.raises(TypeError, match="must be Rights"):
        store.generate(1, "ML-KEM-512", 3)


def test_a_denial_names_its_cause(store):
    c = bytes(768)
    store.load(0, "ML-KEM-512", SEED, Rights.USE | Rights.LOCKED)
    store.load(1, "ML-KEM-512", SEED, Rights.USE | Rights.SIDELOAD)
    store.load(2, "ML-DSA-44", SEED[:32], Rights.NONE)
    store.decapsulate_into(1, c, 3)
    store.decapsulate_into(1, c, "sideload")
    for cause, method, *arguments in [
        ("slot 0 lacks the right EXPORT", store.decapsulate, 0, c),
        ("slot 0 lacks the right SIDELOAD", store.decapsulate_into, 0, c, "sideload"),
        ("slot 2 lacks the right USE", store.sign, 2, b""),
        ("slot 3 lacks the right EXPORT", store.derive, 3, b""),
        ("has not been taken", store.decapsulate_into, 1, c, "sideload"),
        ("has not been taken", store.encapsulate_into, store.public_key(0), "sideload"),
        ("slot 2 is not empty", store.derive_into, 3, b"", 2),
        ("slot 1 is not empty", store.generate, 1, "ML-DSA-44"),
        ("slot 0 holds no secret", store.derive, 0, b""),
        ("slot 0 is locked", store.erase, 0),
        ("slot 4 is empty", store.restrict, 4, Rights.USE),
    ]:
        with pytest.raises(AccessDenied, match=cause):
            method(*arguments)
