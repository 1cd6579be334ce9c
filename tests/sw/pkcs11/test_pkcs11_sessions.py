"""Interfaces, logins, threads, forks, and the codes for what can go wrong."""

import os
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_void_p, cast, create_string_buffer, string_at

import pytest
from support import KEM_ORACLES, flip
from support.cryptoki import (
    PIN,
    SO_PIN,
    RefusedError,
    Session,
    call,
    fails,
    init_token,
    initialized,
    library,
    number_from,
)


def token_info():
    call("GetTokenInfo", 0, info := create_string_buffer(256))
    return info.raw


def test_each_version_has_its_function_list():
    def holds(functions, place, name):
        return cast(functions, POINTER(c_void_p))[place] == cast(library()[name], c_void_p).value

    call("GetFunctionList", byref(old := c_void_p()))
    assert string_at(old, 2) == bytes([2, 40]) and holds(old, 68, "C_WaitForSlotEvent")
    assert number_from("GetInterfaceList", None) == 4
    interface = POINTER(c_void_p)()
    for version in (b"\3\0", b"\3\1", None):
        call("GetInterface", b"PKCS 11", version, byref(interface), 0)
        assert string_at(interface[1], 2) == (version or b"\3\2")
    assert holds(interface[1], 93, "C_EncapsulateKey")
    assert holds(interface[1], 104, "C_UnwrapKeyAuthenticated")
    with fails("ARGUMENTS_BAD"):
        call("GetInterface", None, b"\4\0", byref(interface), 0)
    with fails("CRYPTOKI_NOT_INITIALIZED"):
        Session()


def test_pins(user):
    user.create(CLASS="CKO_DATA", TOKEN=True)
    with fails("USER_ANOTHER_ALREADY_LOGGED_IN"):
        user.login(SO_PIN, "SO")
    reader = Session(writes=False)
    with fails("SESSION_READ_ONLY_EXISTS"):
        reader.login(SO_PIN, "SO")
    with fails("SESSION_READ_ONLY"):
        reader.call("SetPIN", PIN, len(PIN), b"abcd", 4)
    reader.call("CloseSession")
    with fails("USER_NOT_LOGGED_IN"):
        user.call("InitPIN", PIN, len(PIN))
    with fails("PIN_LEN_RANGE"):
        user.call("SetPIN", PIN, len(PIN), b"abc", 3)
    user.call("SetPIN", PIN, len(PIN), b"abcd", 4)
    with fails("SESSION_EXISTS"):
        init_token()
    user.call("CloseSession")
    with fails("PIN_INCORRECT"):
        init_token(PIN)
    for wrong in (PIN, SO_PIN, b"", bytes(256)):
        with fails("PIN_INCORRECT"):
            Session().login(wrong)
    assert len(Session().login(b"abcd").find()) == 1
    call("CloseAllSessions", 0)
    init_token()
    assert not Session().find() and token_info().startswith(b"test".ljust(32))
    with fails("USER_PIN_NOT_INITIALIZED"):
        Session().login(b"abcd")


@pytest.mark.parametrize("scheme", ["serial", "uio"])
def test_a_missing_device_is_an_empty_slot(folder, monkeypatch, scheme):
    monkeypatch.setenv("KYANITE_DEVICE", f"{scheme}:{folder.parent / 'absent'}")
    with initialized():
        assert [number_from("GetSlotList", only, None) for only in (0, 1)] == [1, 0]
        for action in (token_info, Session, init_token):
            with fails("TOKEN_NOT_PRESENT"):
                action()
    assert "absent" in (folder.parent / "log").read_text()


def test_a_damaged_token(user, folder):
    user.call("Logout")
    root = folder.parent / "root.key"
    root.rename(folder.parent / "elsewhere")
    with fails("DEVICE_ERROR"):
        user.login()
    (folder.parent / "elsewhere").rename(root)
    for name in ("user.pin", "so.pin"):
        (folder / name).write_bytes(flip((folder / name).read_bytes(), 200))
        with fails("DEVICE_ERROR"):
            user.login()
    for action in (token_info, Session):
        with fails("TOKEN_NOT_RECOGNIZED"):
            action()


def test_threads(user, rng):
    def exchange(seed):
        session = Session()
        ek, dk = KEM_ORACLES[0].key_derive(seed)
        private = session.bring("PRIVATE", "ML_KEM", SEED=seed, ID=seed, TOKEN=True)
        secret, ciphertext = session.encapsulate(session.bring("PUBLIC", "ML_KEM", VALUE=ek))
        for _ in range(50):
            session.call("DestroyObject", session.copy(secret))
            assert session.find(ID=seed) == {private}
        values = {
            session.get(s, "VALUE") for s in (secret, session.decapsulate(private, ciphertext))
        }
        session.call("CloseSession")
        assert values == {KEM_ORACLES[0].decaps(dk, ciphertext)}

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(exchange, [rng.randbytes(64) for _ in range(4)]))
    assert len(user.find()) == 4


@pytest.mark.sampled(1)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("busy", [False, True])
def test_a_child_starts_anew(user, busy):
    public, private = user.generate("ML_KEM", TOKEN=True)
    secret, ciphertext = user.encapsulate(public)
    shared = user.get(secret, "VALUE")

    def child():
        with pytest.raises(RefusedError, match="CRYPTOKI_NOT_INITIALIZED"):
            user.find()
        with initialized():
            session = Session()
            assert len(session.find()) == 1
            [key] = session.login().find(CLASS="CKO_PRIVATE_KEY")
            assert session.get(session.decapsulate(key, ciphertext), "VALUE") == shared

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(lambda: [user.decapsulate(private, ciphertext) for _ in range(3 * busy)])
        if not busy:
            work.result()
        if (process := os.fork()) == 0:
            status = 1
            try:
                child()
                status = 0
            finally:
                os._exit(status)
        assert os.waitpid(process, 0)[1] == 0
        work.result()
    assert user.get(user.decapsulate(private, ciphertext), "VALUE") == shared
