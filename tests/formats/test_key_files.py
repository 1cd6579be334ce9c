"""PKCS#8, SubjectPublicKeyInfo and certificates."""

import codecs
import hashlib

import pytest
from asn1crypto import parser, pem
from asn1crypto.keys import EncryptedPrivateKeyInfo
from cryptography.hazmat.primitives import serialization as theirs
from cryptography.hazmat.primitives.asymmetric import ed25519
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512
from support import DSA_NAMES, KEM_NAMES, flip, refused, sample, set_bits

import kyanite
from kyanite import mldsa, mlkem
from kyanite._formats.keyfile import MAX_KEY_FILE_BYTES, decode_private_key, decode_public_key
from kyanite.errors import InputError, UnsupportedAlgorithm
from kyanite.serialization import Encoding, load_private_key, load_public_key

SEED = bytes(range(64))
EK, DK = ML_KEM_512.key_derive(SEED)
KEM_512_OID = bytes.fromhex("0609608648016503040401")


def sequence(*fields):
    return parser.emit(0, 1, 16, b"".join(fields))


def octets(data):
    return parser.emit(0, 0, 4, data)


def tagged(number, data):
    return parser.emit(2, 0, number, data)


def pkcs8(key, *extra, version=0, parameters=b""):
    algorithm = sequence(KEM_512_OID, parameters)
    return sequence(bytes([2, 1, version]), algorithm, octets(key), *extra)


PRIVATE_DER = pkcs8(tagged(0, SEED))
PRIVATE_PEM = pem.armor("PRIVATE KEY", PRIVATE_DER)
PUBLIC_DER = sequence(sequence(KEM_512_OID), parser.emit(0, 0, 3, b"\0" + EK))
PUBLIC_PEM = pem.armor("PUBLIC KEY", PUBLIC_DER)


@pytest.mark.parametrize("name", KEM_NAMES + DSA_NAMES)
def test_the_ietf_examples_load_and_are_written_back(shared, name):
    def read(suffix):
        return pem.unarmor((shared / "keys" / f"{name}{suffix}").read_bytes())[2]

    def load(loader, suffix):
        return loader((shared / "keys" / f"{name}{suffix}").read_bytes())

    public = load(load_public_key, ".pub")
    assert public.algorithm == name
    assert public.public_bytes(Encoding.DER) == read(".pub")
    assert load(load_public_key, ".crt") == load_public_key(read(".crt")) == public
    for form, written in [("seed", "seed"), ("both", "seed"), ("expanded", "expanded")]:
        key = load(load_private_key, f"-{form}.priv")
        assert key.public_key() == public
        assert key.private_bytes(Encoding.DER) == read(f"-{written}.priv")


def test_the_inconsistent_ietf_examples_are_refused(shared):
    paths = sorted((shared / "keys").glob("bad-*"))
    assert paths
    for path in paths:
        with pytest.raises(InputError) as caught:
            load_private_key(path.read_bytes())
        assert caught.value.reason in ("key_mismatch", "key_hash"), path.name


def test_keys_are_written_in_the_standard_form():
    key = mlkem.MLKEM512PrivateKey.from_seed_bytes(SEED)
    assert (key.private_bytes(), key.private_bytes(Encoding.DER)) == (PRIVATE_PEM, PRIVATE_DER)
    assert key.public_key().public_bytes() == PUBLIC_PEM


@pytest.mark.parametrize(
    ("key", "command"),
    [
        (tagged(0, SEED), "keygen"),
        (octets(DK), "pairwise"),
        (sequence(octets(SEED), octets(DK)), "keygen"),
        (SEED, "keygen"),
        (DK, "pairwise"),
        (octets(DK + EK), "pairwise"),
    ],
    ids=["seed", "expanded", "both", "bare seed", "bare expanded", "pair"],
)
def test_each_form_is_checked_on_the_core(key, command):
    with kyanite.measure() as measurement:
        assert load_private_key(pkcs8(key)).private_bytes_expanded() == DK
    assert [command.operation for command in measurement.commands] == [command]


def test_inconsistent_ml_kem_keys():
    bad_ek = set_bits(EK, 5 * 12, 12, 4095)
    with refused("key_mismatch", "seed"):
        load_private_key(pkcs8(sequence(octets(SEED), octets(flip(DK, -1)))))
    with refused("key_mismatch"):
        load_private_key(pkcs8(octets(flip(DK, 0))))
    with refused("key_mismatch", "public key"):
        load_private_key(pkcs8(octets(DK + flip(EK, -1))))
    with refused("key_hash"):
        load_private_key(pkcs8(octets(flip(DK, -33))))
    with refused("modulus", "coefficient 5 "):
        dk = DK[:768] + bad_ek + hashlib.sha3_256(bad_ek).digest() + DK[-32:]
        load_private_key(pkcs8(octets(dk)))


@pytest.mark.parametrize("end", [0, -1])
def test_an_unreduced_secret_coefficient_is_refused(end):
    secret = [int.from_bytes(DK[:768], "little") >> 12 * index & 4095 for index in range(512)]
    index = [index for index, value in enumerate(secret) if value + 3329 < 4096][end]
    with refused("sk_range", "secret coefficient"):
        load_private_key(pkcs8(octets(set_bits(DK, 12 * index, 12, secret[index] + 3329))))


def test_padding_after_der():
    assert decode_private_key(PRIVATE_DER + b"\r\n").seed == SEED
    assert decode_private_key(2 * PRIVATE_DER).seed == SEED


def test_a_hash_ml_dsa_key_is_bound_to_its_prehash():
    pure = mldsa.MLDSA44PrivateKey.from_seed_bytes(SEED[:32])
    oids = [bytes.fromhex(f"06096086480165030403{arc:02x}") for arc in (17, 32)]
    private, public = (
        der.replace(*oids)
        for der in (pure.private_bytes(Encoding.DER), pure.public_key().public_bytes(Encoding.DER))
    )
    key = load_private_key(private)
    assert key.private_bytes(Encoding.DER) == private
    assert key.public_key().public_bytes(Encoding.DER) == public
    formatted = bytes.fromhex("01000609608648016503040203") + hashlib.sha512(b"m").digest()
    expected = ML_DSA_44._sign_internal(pure.private_bytes_expanded(), formatted, bytes(32))
    assert key.sign(b"m", deterministic=True) == expected
    load_public_key(public).verify(expected, b"m")
    with refused("argument", "SHA2-512 only"):
        key.sign(b"m", prehash="SHA2-256")


def test_an_encrypted_key_cannot_ask_for_hours_of_work():
    key = mlkem.MLKEM512PrivateKey.from_seed_bytes(SEED)
    der = key.private_bytes(Encoding.DER, encryption_algorithm=theirs.BestAvailableEncryption(b"p"))
    info = EncryptedPrivateKeyInfo.load(der)
    kdf = info["encryption_algorithm"]["parameters"]["key_derivation_func"]
    kdf["parameters"]["iteration_count"] = 1 << 31
    with refused("size", "iterations"):
        load_private_key(info.dump(force=True), b"p")


@pytest.mark.parametrize("part", ["rho", "tr start", "tr end", "t0 start", "t0 end"])
def test_inconsistent_ml_dsa_keys(part):
    _, sk = ML_DSA_44.key_derive(SEED[:32])
    index = {"rho": 0, "tr start": 64, "tr end": 127, "t0 start": 896, "t0 end": -1}[part]
    with refused("key_mismatch"):
        mldsa.MLDSA44PrivateKey.from_expanded_bytes(flip(sk, index))


def test_an_attached_public_key_must_match():
    def with_public(ek):
        return pkcs8(tagged(0, SEED), tagged(1, b"\0" + ek), version=1)

    assert load_private_key(with_public(EK)).private_bytes_raw() == SEED
    with refused("key_mismatch", "public key"):
        load_private_key(with_public(flip(EK, -1)))


SAVED_AS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "bom": lambda text: codecs.BOM_UTF8 + text,
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \n\n"),
    "indented": lambda text: b"  " + text.replace(b"\n", b" \n\t"),
    "no last newline": lambda text: text.rstrip(),
    "text around": lambda text: b"0 Bag Attributes: caf\xe9\n" + text + b"Regards,\n-- \n",
    "a banner before": lambda text: b"---- BEGIN NOTES ----\n" + text,
    "prose in a block": lambda text: text + b"-----BEGIN NOTE-----\nhello\n-----END NOTE-----\n",
    "both keys": lambda _: PUBLIC_PEM + PRIVATE_PEM,
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_untidy_pem_reads_the_same(save):
    assert decode_private_key(save(PRIVATE_PEM)).seed == SEED
    assert decode_public_key(save(PUBLIC_PEM))[1] == EK


MALFORMED = {
    "empty": (b"", "empty"),
    "cut DER": (PRIVATE_DER[:-1], "not a key"),
    "DER and more": (PRIVATE_DER + b"more", "other data follows"),
    "UTF-16": (PRIVATE_PEM.decode().encode("utf-16"), "UTF-16"),
    "UTF-16 with no mark": (PRIVATE_PEM.decode().encode("utf-16-be"), "UTF-16"),
    "hex": (PRIVATE_DER.hex().encode(), "in hex"),
    "base64": (PRIVATE_PEM.split(b"-----")[2], "in base64"),
    "PEM in hex": (PRIVATE_PEM.hex().encode(), "once more in hex"),
    "PEM on one line": (PRIVATE_PEM.replace(b"\n", b"\\n"), "on one line"),
    "another scheme's own PEM": (pem.armor("RSA PRIVATE KEY", b"0"), "in PKCS#8, found: rsa"),
    "another scheme's own DER": (b"\x30\x25\x02\x01\x01\x04\x20" + bytes(32), "not PKCS#8"),
    "cut PEM": (PRIVATE_PEM[:-40], "PEM block"),
    "cut PEM, then a whole one": (PRIVATE_PEM[:-40] + b"\n" + PRIVATE_PEM, "PEM block"),
    "commented out": (b"# " + PRIVATE_PEM, "first line"),
    "cut DER in PEM": (pem.armor("PRIVATE KEY", PRIVATE_DER[:-1]), "malformed"),
    "short bare seed": (pkcs8(SEED[:-1]), "malformed"),
    "version": (pkcs8(tagged(0, SEED), version=2), "version"),
    "parameters": (pkcs8(tagged(0, SEED), parameters=b"\x05\x00"), "parameters"),
    "two keys": (2 * PRIVATE_PEM, "more than one"),
    "public PEM": (PUBLIC_PEM, "found: public key"),
    "public DER": (PUBLIC_DER, "found: public key"),
}


@pytest.mark.parametrize(("data", "cause"), MALFORMED.values(), ids=MALFORMED)
def test_malformed_private_keys(data, cause):
    with refused("format", cause):
        load_private_key(data)


@pytest.mark.parametrize("encoding", [theirs.Encoding.PEM, theirs.Encoding.DER])
def test_foreign_and_encrypted_keys(encoding):
    key, form = ed25519.Ed25519PrivateKey.generate(), theirs.PrivateFormat.PKCS8
    with pytest.raises(UnsupportedAlgorithm, match=r"1\.3\.101\.112"):
        load_private_key(key.private_bytes(encoding, form, theirs.NoEncryption()))
    with refused("format", "encrypted"):
        load_private_key(key.private_bytes(encoding, form, theirs.BestAvailableEncryption(b"pw")))


def test_the_size_limit():
    assert decode_private_key(PRIVATE_PEM.ljust(MAX_KEY_FILE_BYTES)).seed == SEED
    with refused("size", "1 MiB"):
        load_private_key(PRIVATE_PEM.ljust(MAX_KEY_FILE_BYTES + 1))


@pytest.mark.parametrize("armored", [False, True])
def test_damaged_headers_never_crash_the_reader(rng, armored):
    damages = [(index, mask) for index in range(24) for mask in range(1, 256)]
    for decode, der, label in [
        (decode_private_key, PRIVATE_DER, "PRIVATE KEY"),
        (decode_public_key, PUBLIC_DER, "PUBLIC KEY"),
    ]:
        refusals = 0
        for index, mask in sample(rng, damages, 400):
            damaged = flip(der, index, mask)
            try:
                decode(pem.armor(label, damaged) if armored else damaged)
            except (InputError, UnsupportedAlgorithm):
                refusals += 1
        assert refusals > 300
