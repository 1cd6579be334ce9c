"""Processes that share a token's folder, and the eight slots of the simulated board."""

import multiprocessing
import signal
from contextlib import contextmanager
from dataclasses import replace

import pytest
from kyber_py.ml_kem import ML_KEM_512
from support import FULL, full_only, tokens
from support.board import some_on_the_board

from kyanite._runtime.token import Library, Object, Token
from kyanite._spec.algorithms import KEM_SETS
from kyanite.hsm import HSM

PROCESSES = 8
FORK = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


@pytest.fixture(autouse=True)
def _token(cli, tmp_path, monkeypatch):
    """It is made on `mid`, which is quicker. With the same root, the board is the same device."""
    for name, value in tokens.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    assert cli("token", "init", "--label", "shared").status == 0


def logged_in(device):
    token = Token(Library(device))
    token.login("user", tokens.PIN.encode())
    return token


def new_key(token, label):
    key = token.make(Object("private key", label, KEM_SETS[0]))
    token.store(key)
    return key


def use(token, key):
    secret, ciphertext = ML_KEM_512.encaps(key.value)
    assert token.decapsulate(key, ciphertext) == secret


def full_slots(board):
    with HSM(device=board) as hsm:
        return [slot for slot in range(8) if hsm.state(slot).holds]


@contextmanager
def eight_processes(work):
    """Each runs `work(index, pause)`. The block runs while all of them are in `pause`."""
    everyone = FORK.Barrier(PROCESSES + 1, timeout=900)

    def run(index):
        try:
            work(index, lambda: (everyone.wait(), everyone.wait()))
        except BaseException:
            everyone.abort()
            raise

    children = [FORK.Process(target=run, args=[index], daemon=True) for index in range(PROCESSES)]
    for child in children:
        child.start()
    everyone.wait()
    yield
    everyone.wait()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * PROCESSES


@full_only
def test_eight_processes_write_to_one_folder():
    def work(index, pause):
        with logged_in("mid") as token:
            pause()
            key = new_key(token, b"%d" % index)
            for _ in range(10):
                token.store(half := token.make(replace(key, kind="public key", label=b"shared")))
                assert half.name in token.find(b"shared")
                token.delete(half.name)

    with eight_processes(work):
        pass
    with logged_in("mid") as token:
        assert (len(token.find()), token.find(b"shared")) == (PROCESSES, [])
        for index in range(PROCESSES):
            use(token, token.load(*token.find(b"%d" % index)))


@pytest.mark.skipif(not FULL, reason="slow on the simulated board; set KYANITE_FULL=1")
def test_eight_processes_share_eight_slots(board):
    with logged_in(board) as token:
        key = new_key(token, b"key")

        def work(_, pause):
            use(token, key)  # a forked child keeps the login, and needs a slot of its own
            pause()
            token.logout()

        with eight_processes(work):
            cached = full_slots(board)
    assert (len(cached), full_slots(board)) == (5, [])


@some_on_the_board
def test_the_next_login_erases_a_killed_process_s_key_and_no_other(board):
    with logged_in("mid") as token:
        key = new_key(token, b"key")
    with HSM(device=board) as hsm:
        hsm.generate(0, "ML-KEM-512")

    def die():
        use(logged_in(board), key)
        signal.raise_signal(signal.SIGKILL)

    (child := FORK.Process(target=die)).start()
    child.join()
    assert (child.exitcode, len(full_slots(board))) == (-signal.SIGKILL, 2)
    with logged_in(board):
        assert full_slots(board) == [0]
    with HSM(device=board) as hsm:
        hsm.erase(0)


@some_on_the_board
def test_python_offers_the_board_a_root_as_it_does_the_simulator(board):
    def public_key(device):
        with HSM(device=device) as hsm:
            hsm.load_root(0, bytes(range(32)))
            hsm.kdf(0, b"identity", 1, "ML-KEM-512")
            key = hsm.public_key(1)
            hsm.erase(0)
            hsm.erase(1)
            return key

    assert public_key(board) == public_key("sim:mid")
