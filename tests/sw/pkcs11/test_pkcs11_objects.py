"""Objects: their attributes, who sees them, and how long they last."""

from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding
from support import flip
from support.cryptoki import SO_PIN, Session, call, encode, fails

YES, NO = b"\1", b"\0"


def test_a_private_key_is_never_read_or_matched(user):
    for sensitive in (True, False):
        key = user.bring("PRIVATE", "ML_KEM", SEED=bytes(64), SENSITIVE=sensitive)
        for name in ("VALUE", "SEED"):
            with fails("ATTRIBUTE_SENSITIVE"):
                user.get(key, name)
        with fails("ATTRIBUTE_READ_ONLY"):
            user.copy(key, EXTRACTABLE=True)
        assert user.get(key, "LOCAL") == user.get(key, "NEVER_EXTRACTABLE") == NO
    assert not user.find(SEED=bytes(64))


@pytest.mark.parametrize("closing", [{"SENSITIVE": True}, {"EXTRACTABLE": False}])
def test_a_secret_that_is_closed_stays_so(user, closing):
    public, _ = user.generate("ML_KEM")
    secret, _ = user.encapsulate(public)
    value = user.get(secret, "VALUE")
    assert user.find(VALUE=value) == {secret}
    user.set(secret, **closing)
    assert not user.find(VALUE=value)
    with fails("ATTRIBUTE_SENSITIVE"):
        user.get(user.copy(secret), "VALUE")
    for reopen in (user.set, user.copy):
        with fails("ATTRIBUTE_READ_ONLY"):
            reopen(secret, **{name: not flag for name, flag in closing.items()})
    with fails("TEMPLATE_INCONSISTENT"):
        user.copy(secret, TOKEN=True)
    with fails("TEMPLATE_INCONSISTENT"):
        user.encapsulate(public, TOKEN=True)
    with fails("TEMPLATE_INCONSISTENT"):
        user.encapsulate(public, VALUE_LEN=33)


def test_token_objects_last_and_session_objects_do_not(user):
    public, private = user.generate("ML_KEM", TOKEN=True, LABEL=b"old", ID=b"1")
    secret, ciphertext = user.encapsulate(public)
    shared = user.get(secret, "VALUE")
    user.set(private, LABEL=b"new", END_DATE=b"20991231")
    with fails("ATTRIBUTE_READ_ONLY"):
        user.set(private, LABEL=b"lost", PARAMETER_SET=2)
    call("Finalize", None)
    call("Initialize", None)
    session = Session()
    assert [session.get(each, "LABEL") for each in session.find()] == [b"old"]
    [private] = session.login().find(ID=b"1", LABEL=b"new", END_DATE=b"20991231")
    for name in ("LOCAL", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE", "DECAPSULATE", "TOKEN"):
        assert session.get(private, name) == YES, name
    assert session.get(private, "KEY_GEN_MECHANISM") == encode("CKM_ML_KEM_KEY_PAIR_GEN")
    assert session.get(session.decapsulate(session.copy(private), ciphertext), "VALUE") == shared
    assert len(session.find(ID=b"1")) == 3
    session.call("DestroyObject", private)
    assert len(session.find(ID=b"1")) == 2


def test_what_a_logout_and_a_closed_session_take_with_them(user):
    other = Session(writes=False)
    kept = user.create(CLASS="CKO_DATA", VALUE=b"a")
    stored = user.create(CLASS="CKO_DATA", PRIVATE=True, TOKEN=True)
    user.create(CLASS="CKO_DATA", PRIVATE=True)
    other.create(CLASS="CKO_DATA")
    other.set(kept, VALUE=b"b")
    assert len(user.find()) == 4 and user.get(kept, "VALUE") == b"b"
    with fails("SESSION_READ_ONLY"):
        other.call("DestroyObject", stored)
    other.call("CloseSession")
    user.call("Logout")
    assert user.find() == {kept}
    with fails("USER_NOT_LOGGED_IN"):
        user.generate("ML_KEM")
    assert len(user.login().find()) == 2
    with fails("OBJECT_HANDLE_INVALID"):
        user.get(stored, "LABEL")


def test_private_objects_are_the_user_s_alone(user):
    hidden = user.create(CLASS="CKO_DATA", PRIVATE=True, TOKEN=True)
    with fails("ATTRIBUTE_READ_ONLY"):
        user.copy(hidden, PRIVATE=False)
    user.call("Logout")
    assert not user.find() and not user.login(SO_PIN, "SO").find()
    with fails("USER_NOT_LOGGED_IN"):
        user.create(CLASS="CKO_DATA", PRIVATE=True)


def test_an_extractable_key_has_the_right_to_be_backed_up_and_is_still_not_read(user):
    _, key = user.generate("ML_KEM", TOKEN=True, private={"EXTRACTABLE": True})
    assert (user.get(key, "EXTRACTABLE"), user.get(key, "NEVER_EXTRACTABLE")) == (YES, NO)
    with fails("ATTRIBUTE_SENSITIVE"):
        user.get(key, "SEED")


def test_objects_that_protect_themselves(user):
    fixed = user.create(CLASS="CKO_DATA", MODIFIABLE=False, COPYABLE=False, DESTROYABLE=False)
    for action in (user.set, user.copy, lambda handle: user.call("DestroyObject", handle)):
        with fails("ACTION_PROHIBITED"):
            action(fixed)


def test_how_large_an_object_can_be(user):
    large = bytes(range(256)) * (1 << 12)
    assert user.get(user.create(CLASS="CKO_DATA", VALUE=large, TOKEN=True), "VALUE") == large
    with fails("DEVICE_MEMORY"):
        user.create(CLASS="CKO_DATA", VALUE=4 * large)


def test_a_key_of_another_algorithm_is_refused_for_its_type(user):
    with fails("ATTRIBUTE_VALUE_INVALID"):
        user.create(CLASS="CKO_PUBLIC_KEY", APPLICATION=b"no key has this", KEY_TYPE="CKK_AES")


def test_a_certificate_describes_itself(user):
    key, now = Ed25519PrivateKey.from_private_bytes(bytes(32)), datetime.now(UTC)
    issuer, subject = map(x509.Name.from_rfc4514_string, ("CN=issuer", "CN=subject"))
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 0x1234, now, now)
    der = builder.sign(key, None).public_bytes(Encoding.DER)
    given = {"CLASS": "CKO_CERTIFICATE", "CERTIFICATE_TYPE": "CKC_X_509"}
    handle = user.create(**given, VALUE=der, TOKEN=True)
    names = {"SUBJECT": subject.public_bytes(), "ISSUER": issuer.public_bytes()}
    assert user.find(**names, SERIAL_NUMBER=b"\2\2\x12\x34", VALUE=der) == {handle}
    with fails("ATTRIBUTE_READ_ONLY"):
        user.set(handle, TRUSTED=True)
    for length in range(1, len(der), 7):
        with fails("TEMPLATE_INCOMPLETE"):
            user.create(**given, VALUE=der[:length])


def test_damage_to_one_object_costs_only_that_one(user, folder):
    public, private = user.generate("ML_DSA", TOKEN=True)
    file = folder / "objects" / user.get(private, "UNIQUE_ID").decode()
    file.write_bytes(flip(file.read_bytes(), 400))
    with fails("DEVICE_ERROR"):
        user.sign(private, b"")
    assert user.find() == {public}
    assert file.name in (folder.parent / "log").read_text()
    file.unlink()
    with fails("KEY_HANDLE_INVALID"):
        user.sign(private, b"")
