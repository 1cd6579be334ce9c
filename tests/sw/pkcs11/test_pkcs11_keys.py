"""The module's results, against dilithium-py, kyber-py and pyca/cryptography."""

import hashlib
from ctypes import byref, c_ulong, create_string_buffer

import pytest
from cryptography.hazmat.primitives.serialization import load_der_public_key
from support import DSA_ORACLES, FULL, KEM_ORACLES, LEVELS, flip
from support.cryptoki import encode, fails, mechanism

# The last arc of each identifier, from NIST's register.
ARCS = {"SHA256": 1, "SHA384": 2, "SHA512": 3, "SHA224": 4, "SHA512_224": 5, "SHA512_256": 6}
ARCS |= {"SHA3_224": 7, "SHA3_256": 8, "SHA3_384": 9, "SHA3_512": 10}
ARCS |= {"SHAKE128": 11, "SHAKE256": 12}
EXACT = "DETERMINISTIC_REQUIRED"


@pytest.mark.sampled(1, among="PKCS#11 signatures")
@pytest.mark.parametrize("level", LEVELS if FULL else [2])
def test_pure_signatures(user, rng, level):
    oracle, seed, message = DSA_ORACLES[level], rng.randbytes(32), rng.randbytes(300)
    pk, sk = oracle.key_derive(seed)
    private = user.bring("PRIVATE", "ML_DSA", level, SEED=seed, VALUE=sk)
    public = user.bring("PUBLIC", "ML_DSA", level, VALUE=pk)
    assert load_der_public_key(user.get(private, "PUBLIC_KEY_INFO")).public_bytes_raw() == pk
    context, parts = rng.randbytes(255), [message[:7], b"", message[7:]]
    chosen = mechanism("ML_DSA", context, EXACT)
    expected = oracle.sign(sk, message, context, deterministic=True)
    assert user.sign(private, message, chosen) == user.sign(private, parts, chosen) == expected
    user.verify(public, parts, expected, chosen)
    user.verify_signature_first(public, parts, expected, chosen)
    with fails("SIGNATURE_INVALID"):
        user.verify(public, message, expected)
    with fails("SIGNATURE_INVALID"):
        user.verify_signature_first(public, message[1:], expected, chosen)
    with fails("SIGNATURE_LEN_RANGE"):
        user.verify(public, message, expected[1:], chosen)


def test_a_generated_key_signs_with_hedging(user):
    public, private = user.generate("ML_DSA", TOKEN=True)
    key = load_der_public_key(user.get(public, "PUBLIC_KEY_INFO"))
    signatures = {user.sign(private, b""), user.sign(private, [])}
    assert len(signatures) == 2
    for signature in signatures:
        key.verify(signature, b"")


@pytest.mark.sampled(1, among="PKCS#11 signatures")
def test_every_pre_hash(user, rng):
    oracle, seed, message = DSA_ORACLES[0], rng.randbytes(32), rng.randbytes(200)
    pk, sk = oracle.key_derive(seed)
    private = user.bring("PRIVATE", "ML_DSA", SEED=seed)
    public = user.bring("PUBLIC", "ML_DSA", VALUE=pk)
    for name, arc in ARCS.items():
        state = hashlib.new(name.lower().replace("shake", "shake_"), message)
        digest = state.digest(int(name[5:]) // 4) if "SHAKE" in name else state.digest()
        formatted = b"\1\3ctx" + bytes.fromhex("06096086480165030402") + bytes([arc]) + digest
        expected = oracle._sign_internal(sk, formatted, bytes(32))
        if "SHAKE" not in name:
            user.verify(public, digest, expected, mechanism("HASH_ML_DSA", b"ctx", digest=name))
        if not name.startswith("SHA512_"):
            chosen = mechanism(f"HASH_ML_DSA_{name}", b"ctx", EXACT)
            assert user.sign(private, [message[:9], message[9:]], chosen) == expected, name
    with fails("DATA_LEN_RANGE"):
        user.sign(private, bytes(31), mechanism("HASH_ML_DSA", b"", digest="SHA256"))
    for bad in (mechanism("HASH_ML_DSA"), mechanism("ML_DSA", bytes(256))):
        with fails("MECHANISM_PARAM_INVALID"):
            user.sign(private, message, bad)


def test_only_a_lack_of_room_leaves_signing_active(user):
    _, private = user.generate("ML_DSA")
    signature, room = create_string_buffer(2420), c_ulong(2419)
    user.call("SignInit", mechanism("ML_DSA"), private)
    with fails("OPERATION_ACTIVE"):
        user.call("SignInit", mechanism("ML_DSA"), private)
    with fails("BUFFER_TOO_SMALL"):
        user.call("Sign", b"", 0, signature, byref(room))
    assert room.value == 2420
    with fails("ARGUMENTS_BAD"):
        user.call("Sign", None, 1, signature, byref(room))
    with fails("OPERATION_NOT_INITIALIZED"):
        user.call("SignFinal", signature, byref(room))

    user.call("SignInit", mechanism("ML_DSA"), private)
    user.call("Logout")
    with fails("OPERATION_NOT_INITIALIZED"):
        user.login().call("SignFinal", signature, byref(room))


@pytest.mark.sampled(1)
@pytest.mark.parametrize("level", LEVELS)
def test_key_exchange(user, rng, level):
    oracle, seed = KEM_ORACLES[level], rng.randbytes(64)
    ek, dk = oracle.key_derive(seed)
    secret, ciphertext = user.encapsulate(user.bring("PUBLIC", "ML_KEM", level, VALUE=ek))
    assert user.get(secret, "VALUE") == oracle.decaps(dk, ciphertext)
    private = user.bring("PRIVATE", "ML_KEM", level, SEED=seed, VALUE=dk)
    for given in (ciphertext, flip(ciphertext, 5)):
        secret = user.decapsulate(private, given, KEY_TYPE="CKK_AES", VALUE_LEN=16)
        assert user.get(secret, "VALUE") == oracle.decaps(dk, given)[:16]
    with fails("ENCRYPTED_DATA_LEN_RANGE"):
        user.decapsulate(private, ciphertext[1:])


def test_a_generated_kem_key_has_its_identifier(user):
    public, private = user.generate("ML_KEM", 1)
    shared, ciphertext = load_der_public_key(user.get(public, "PUBLIC_KEY_INFO")).encapsulate()
    assert user.get(user.decapsulate(private, ciphertext), "VALUE") == shared


def test_keys_that_are_refused(user, rng):
    seed = rng.randbytes(64)
    ek, dk = KEM_ORACLES[0].key_derive(seed)
    for result, kind, attributes in (
        ("ATTRIBUTE_VALUE_INVALID", "PUBLIC", {"VALUE": b"\xff\xff" + ek[2:]}),
        ("ATTRIBUTE_VALUE_INVALID", "PUBLIC", {"VALUE": ek[1:]}),
        ("ATTRIBUTE_VALUE_INVALID", "PRIVATE", {"SEED": seed[1:]}),
        ("ATTRIBUTE_READ_ONLY", "PRIVATE", {"SEED": seed, "LOCAL": True}),
        ("ATTRIBUTE_TYPE_INVALID", "PUBLIC", {"VALUE": ek, "SEED": seed}),
        ("TEMPLATE_INCOMPLETE", "PRIVATE", {"VALUE": dk}),
        ("TEMPLATE_INCONSISTENT", "PRIVATE", {"SEED": seed, "VALUE": flip(dk, 0)}),
        (
            "TEMPLATE_INCONSISTENT",
            "PRIVATE",
            {"SEED": seed, "SENSITIVE": False, "EXTRACTABLE": True},
        ),
        ("PARAMETER_SET_NOT_SUPPORTED", "PUBLIC", {"VALUE": ek, "level": 3}),
    ):
        with fails(result):
            user.bring(kind, "ML_KEM", **attributes)
    assert not user.find()


def test_a_key_does_only_what_it_may(user):
    public, private = user.generate("ML_DSA", private={"ALLOWED_MECHANISMS": encode("CKM_ML_DSA")})
    with fails("MECHANISM_INVALID"):
        user.sign(private, b"", mechanism("HASH_ML_DSA_SHA256"))
    with fails("KEY_TYPE_INCONSISTENT"):
        user.encapsulate(public)
    user.set(private, SIGN=False)
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        user.sign(private, b"")


def test_random_bytes(user):
    outputs = create_string_buffer(4001), create_string_buffer(4001)
    for output in outputs:
        user.call("GenerateRandom", output, 4000)
        assert len(set(output.raw)) > 250 and output.raw[-1] == 0
    assert outputs[0].raw[:16] != outputs[1].raw[:16]
