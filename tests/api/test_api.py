"""The public Python API."""

import hashlib
import io
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512
from support import DSA_ORACLES, KEM_ORACLES, flip, refused, set_bits

import kyanite
from kyanite import hashes, mldsa, mlkem
from kyanite.errors import InputError, InvalidSignature, UnsupportedAlgorithm
from kyanite.keystore import KeyStore

KEM_CLASSES = [
    (mlkem.MLKEM512PrivateKey, mlkem.MLKEM512PublicKey),
    (mlkem.MLKEM768PrivateKey, mlkem.MLKEM768PublicKey),
    (mlkem.MLKEM1024PrivateKey, mlkem.MLKEM1024PublicKey),
]
DSA_CLASSES = [
    (mldsa.MLDSA44PrivateKey, mldsa.MLDSA44PublicKey),
    (mldsa.MLDSA65PrivateKey, mldsa.MLDSA65PublicKey),
    (mldsa.MLDSA87PrivateKey, mldsa.MLDSA87PublicKey),
]
SEED = bytes(range(100, 132))


@pytest.fixture(scope="module")
def signer():
    return mldsa.MLDSA44PrivateKey.from_seed_bytes(SEED)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("level", range(3))
def test_key_exchange(level):
    private_class, public_class = KEM_CLASSES[level]
    key = private_class.generate()
    ek, dk = KEM_ORACLES[level].key_derive(key.private_bytes_raw())
    assert key.private_bytes_expanded() == dk
    assert type(key.public_key()) is public_class
    assert key.public_key() == public_class.from_public_bytes(ek)
    secret, ciphertext = key.public_key().encapsulate()
    assert KEM_ORACLES[level].decaps(dk, ciphertext) == secret
    assert private_class.from_expanded_bytes(dk).decapsulate(bytearray(ciphertext)) == secret
    assert key.public_key().encapsulate()[0] != secret


@pytest.mark.sampled(1)
@pytest.mark.parametrize("level", range(3))
def test_signature(level):
    private_class, public_class = DSA_CLASSES[level]
    key = private_class.generate()
    pk, sk = DSA_ORACLES[level].key_derive(key.private_bytes_raw())
    assert type(key.public_key()) is public_class
    assert private_class.from_expanded_bytes(sk).public_key().public_bytes_raw() == pk
    signature = key.sign(b"message", b"context")
    assert DSA_ORACLES[level].verify(pk, b"message", signature, b"context")
    public_class.from_public_bytes(pk).verify(signature, b"message", b"context")
    with pytest.raises(InvalidSignature):
        key.public_key().verify(signature, b"message")


def test_generated_keys_differ():
    first, second = (mlkem.MLKEM512PrivateKey.generate().public_key() for _ in range(2))
    assert len({first, second}) == 2


def test_signing_is_hedged_unless_asked(signer):
    expected = ML_DSA_44.sign(signer.private_bytes_expanded(), b"m", deterministic=True)
    assert signer.sign(b"m", deterministic=True) == expected
    assert len({expected, signer.sign(b"m"), signer.sign(b"m")}) == 3


def test_the_interfaces_agree(signer):
    public = signer.public_key()
    formatted = b"\x00\x03ctx" + b"message"
    mu = ML_DSA_44.prehash_external_mu(public.public_bytes_raw(), b"message", b"ctx")
    signature = signer.sign(b"message", b"ctx", deterministic=True)
    assert signer.sign_internal(formatted, deterministic=True) == signature
    assert signer.sign_mu(mu, deterministic=True) == signature
    public.verify_internal(signature, formatted)
    public.verify_mu(signature, mu)
    with pytest.raises(InvalidSignature):
        public.verify_mu(signature, flip(mu, 63))
    with pytest.raises(InvalidSignature):
        public.verify_internal(signature, b"message")


@pytest.mark.parametrize(
    ("name", "last_arc", "digest"),
    [
        ("SHA2-256", 1, hashlib.sha256(b"message").digest()),
        ("SHAKE-128", 11, hashlib.shake_128(b"message").digest(32)),
    ],
    ids=["SHA2-256", "SHAKE-128"],
)
def test_prehash(signer, name, last_arc, digest):
    public = signer.public_key()
    formatted = b"\x01\x01c" + bytes.fromhex("06096086480165030402") + bytes([last_arc]) + digest
    signature = signer.sign(io.BytesIO(b"message"), b"c", prehash=name)
    assert ML_DSA_44._verify_internal(public.public_bytes_raw(), formatted, signature)
    public.verify(signature, b"message", b"c", prehash=name)
    with pytest.raises(InvalidSignature):
        public.verify(signature, b"message", b"c")


def test_files_and_iterables_are_messages(signer, rng):
    message = rng.randbytes(70_000)  # more than one chunk
    signature = signer.sign(io.BytesIO(message))
    assert ML_DSA_44.verify(signer.public_key().public_bytes_raw(), message, signature)
    signer.public_key().verify(signature, iter([message[:5], b"", memoryview(message)[5:]]))


def test_a_failing_stream_leaves_the_core_usable(signer):
    def failing():
        yield from [b"one", b"two", b"three"]
        raise OSError("the disk went away")

    with pytest.raises(OSError, match="went away"):
        signer.sign(failing())
    assert hashes.sha3_256(b"") == hashlib.sha3_256(b"").digest()


def test_hashes():
    assert hashes.sha3_256(b"abc") == hashlib.sha3_256(b"abc").digest()
    assert hashes.sha3_512(io.BytesIO(b"abc")) == hashlib.sha3_512(b"abc").digest()
    assert hashes.shake128([b"a", b"bc"], 200) == hashlib.shake_128(b"abc").digest(200)
    assert hashes.shake256(b"abc", 7) == hashlib.shake_256(b"abc").digest(7)
    assert hashes.shake256(b"abc", 0) == b""


def test_measurements_nest_and_close():
    with kyanite.measure() as outer:
        key = mlkem.MLKEM512PrivateKey.generate()
        with kyanite.measure() as inner:
            key.public_key().encapsulate()
    hashes.sha3_256(b"")
    keygen, encaps = outer.commands
    assert (keygen.algorithm, keygen.operation) == ("ML-KEM-512", "keygen")
    assert inner.commands == [encaps]
    assert outer.cycles == keygen.cycles + encaps.cycles > inner.cycles > 0


def test_a_key_runs_on_its_profile():
    cycles = {}
    for profile in ("light", "fast"):
        public = mlkem.MLKEM512PrivateKey.from_seed_bytes(2 * SEED, profile=profile).public_key()
        with kyanite.measure() as measurement:
            public.encapsulate()
        cycles[public.profile] = measurement.cycles
    assert cycles["light"] > cycles["fast"]


def test_names_are_read_in_any_case():
    assert mlkem.MLKEM512PrivateKey.generate(profile="MID").profile == "mid"
    assert hashes.sha3_256(b"", profile="Mid") == hashlib.sha3_256().digest()
    store = KeyStore()
    store.generate(0, "ml-kem-512")
    assert store.state(0).holds == "ML-KEM-512"


def test_threads_share_the_core():
    messages = [bytes([n]) * (40 * n) for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        digests = list(pool.map(hashes.sha3_256, messages))
    assert digests == [hashlib.sha3_256(message).digest() for message in messages]


def test_refusals(signer):
    ek, dk = ML_KEM_512.key_derive(2 * SEED)
    with refused("modulus", "^ek: coefficient 300 is not below 3329$"):
        mlkem.MLKEM512PublicKey.from_public_bytes(set_bits(ek, 300 * 12, 12, 3329))
    with refused("length", "ek"):
        mlkem.MLKEM768PublicKey.from_public_bytes(ek)
    with refused("length", "pk"):
        mldsa.MLDSA44PublicKey.from_public_bytes(ek)
    with refused("length", "seed"):
        mlkem.MLKEM512PrivateKey.from_seed_bytes(SEED)
    with refused("no_seed"):
        mlkem.MLKEM512PrivateKey.from_expanded_bytes(dk).private_bytes_raw()
    with refused("ctx_length"):
        signer.sign(b"", bytes(256))
    with refused("length", "mu"):
        signer.public_key().verify_mu(bytes(2420), bytes(63))
    with pytest.raises(InvalidSignature, match="2419 bytes"):
        signer.public_key().verify(bytes(2419), b"")
    with pytest.raises(UnsupportedAlgorithm, match="MD5"):
        signer.sign(b"", prehash="MD5")
    with pytest.raises(UnsupportedAlgorithm, match="profile"):
        hashes.sha3_256(b"", profile="huge")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: mldsa.MLDSA44PrivateKey.from_seed_bytes(32),
        lambda: mldsa.MLDSA44PrivateKey(),
        lambda: mldsa.MLDSAPrivateKey.generate(),
        lambda: hashes.sha3_256(""),
        lambda: hashes.sha3_256([1, 2]),
        lambda: hashes.sha3_256(io.StringIO("text")),
    ],
)
def test_wrong_types_are_not_guessed_at(mistake):
    with pytest.raises(TypeError):
        mistake()


def test_repr_holds_no_key_bytes(signer):
    assert repr(signer) == "<MLDSA44PrivateKey on mid>"


def test_input_error_crosses_processes():
    error = pickle.loads(pickle.dumps(InputError("too short", reason="length")))
    assert (str(error), error.reason) == ("too short", "length")


def test_the_examples_in_the_manual(capsys):
    page = (Path(__file__).parents[2] / "docs" / "use" / "api.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert re.match(r"ML-KEM-768 encaps \d+\nML-KEM-768 decaps \d+\n$", capsys.readouterr().out)
