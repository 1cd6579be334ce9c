"""A child works whatever the parent's other threads were doing, and they are not disturbed."""

import contextlib
import hashlib
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import KEM_ORACLES
from support.long_commands import assert_program_answers, assert_works, wait_for_cycles

from kyanite import hashes
from kyanite._build import cache
from kyanite._runtime import core, k163, rlwe
from kyanite._runtime.device import Device, get_device
from kyanite.keystore import KeyStore, Rights

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

PATIENCE_SECONDS = 120  # only a hang takes them


def start_child(check):
    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    return child


def assert_passes(child):
    child.join(PATIENCE_SECONDS)
    status = child.exitcode
    child.kill()
    assert status == 0


@contextlib.contextmanager
def repeating(command):
    """Another thread runs `command` again and again, and must always get the same."""
    expected, stop = command(), threading.Event()

    def repeat():
        while not stop.is_set():
            assert command() == expected

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(repeat)
        try:
            yield expected
        finally:
            stop.set()
        work.result()


@contextlib.contextmanager
def paused_in(action):
    """Another thread is in `action(pause)`, and stays in `pause()` until the block ends."""
    arrived, go_on = threading.Event(), threading.Event()

    def pause():
        arrived.set()
        go_on.wait()

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(action, pause)
        try:
            assert arrived.wait(PATIENCE_SECONDS)
            yield work
        finally:
            go_on.set()
        work.result()


def assert_children_agree(device, command):
    def check():
        assert command() == command() == expected

    with repeating(command) as expected:
        for cycles in range(100, 3000, 500):
            wait_for_cycles(device, cycles)
            assert_passes(start_child(check))


@pytest.mark.sampled(2, among="forks")
def test_a_fork_while_the_coprocessor_runs():
    assert_children_agree(get_device(), lambda: hashes.shake128(bytes(20_000), 5000))


@pytest.mark.sampled(2, among="forks")
def test_a_fork_while_programs_are_loaded():
    device = Device()
    labels = b"a", b"b"
    assert_children_agree(device, lambda: [assert_program_answers(device, x) for x in labels])


@pytest.mark.sampled(2, among="forks")
def test_a_fork_while_the_k163_processor_runs():
    device = k163.get_device("k163")
    assert_children_agree(device, lambda: device.keygen(bytes(20) + b"\7").value)


@pytest.mark.sampled(2, among="forks")
def test_a_fork_while_the_rlwe_multiplier_runs():
    device = rlwe.get_device()
    assert_children_agree(device, lambda: device.multiply(list(range(256)), [1] * 256).value)


@pytest.mark.sampled(2, among="forks")
def test_a_child_keeps_the_keys_of_a_store_that_is_in_its_self_test():
    store, (ek, _) = KeyStore(), KEM_ORACLES[0]._keygen_internal(bytes(32), bytes(32))
    secret, ciphertext = KEM_ORACLES[0]._encaps_internal(ek, bytes(32))
    store.load(0, "ML-KEM-512", bytes(64), Rights.USE | Rights.EXPORT)

    def check():
        assert store.decapsulate(0, ciphertext) == secret

    with repeating(store.self_test):
        for _ in range(3):
            wait_for_cycles(store._device, 3000)
            assert_passes(start_child(check))


def test_a_child_drops_a_key_that_was_still_being_tested(monkeypatch):
    store = KeyStore()

    def generate(pause):
        monkeypatch.setattr(store, "_test_new_key", lambda *_: pause())
        store.generate(0, "ML-KEM-512", pairwise_test=True)

    def check():
        assert store.state(0).holds is None

    with paused_in(generate):
        assert_passes(start_child(check))
    assert store.state(0).holds == "ML-KEM-512"


def test_a_fork_while_another_thread_waits_for_its_message():
    def stream(pause):
        def chunks():
            yield b"a"
            pause()
            yield b"b"

        return hashes.sha3_256(chunks())

    with paused_in(stream) as work:
        assert_passes(start_child(lambda: assert_works(get_device())))
    assert work.result() == hashlib.sha3_256(b"ab").digest()


def test_a_fork_while_another_thread_opens_a_shared_device():
    def hold(pause):
        with core._shared_lock:
            pause()

    with paused_in(hold):
        assert_passes(start_child(lambda: assert_works(get_device())))


def test_a_fork_while_another_thread_fills_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("KYANITE_CACHE", str(tmp_path))
    entry = cache.entry("test", "entry", 1)

    with paused_in(lambda pause: cache.ensure(entry, lambda _: pause())):
        child = start_child(lambda: cache.ensure(entry, lambda _: pytest.fail("filled twice")))
    assert_passes(child)
