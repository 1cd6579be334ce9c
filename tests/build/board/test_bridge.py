"""The serial bridge in Migen's simulator, byte by byte, against a memory with wait states."""

import random

import pytest
from migen import run_simulation
from migen.fhdl.tools import list_targets
from support import FULL
from support import serial_line as line
from support.serial_line import Reply, entropy, hello, read, request, wait, write

from kyanite._build.board.bridge import Bridge, Limits

# Small, since this simulator runs about a thousand cycles a second.
LIMITS = Limits(pause_cycles=20, bus_cycles=12, request_words=12, pool_words=4)
GREETING = [line.MAGIC, 12, 4, 1234]
FAULTY, SILENT = 0x40, 0x80
A, B, C = 0xA1A2A3A4, 0xFFC0C1C2, 0x0C0FFEE0


class Bench:
    """Its methods are generators, as Migen wants."""

    def __init__(self):
        self.bridge = Bridge(1234, LIMITS)
        self.memory, self.writes, self.received = {}, [], bytearray()
        self.random = random.Random(1)

    def tick(self):
        bus, source = self.bridge.bus, self.bridge.source
        if (yield source.valid) and (yield source.ready):
            self.received.append((yield source.data))
        yield source.ready.eq(self.random.random() < 0.9)
        offset = 4 * (yield bus.adr)
        answers = (yield bus.cyc & bus.stb & ~bus.ack & ~bus.err) and self.random.random() < 0.7
        acknowledges = bool(answers) and offset < FAULTY
        yield bus.ack.eq(acknowledges)
        yield bus.err.eq(bool(answers) and offset == FAULTY)
        yield bus.dat_r.eq(self.memory.get(offset, 0) if acknowledges else 0xBAD)
        if acknowledges and (yield bus.we):
            self.memory[offset] = yield bus.dat_w
            self.writes.append(offset)
        yield

    def idle(self, cycles):
        for _ in range(cycles):
            yield from self.tick()

    def send(self, data):
        yield self.bridge.sink.valid.eq(1)
        for byte in data:
            yield self.bridge.sink.data.eq(byte)
            yield from self.tick()
        yield self.bridge.sink.valid.eq(0)

    def ask(self, data):
        """Every reply that `data` brings."""
        yield from self.send(data)
        quiet = 0
        for _ in range(1000):
            yield from self.tick()
            quiet = 0 if (yield self.bridge.busy) else quiet + 1
            if quiet == 4:
                found, self.received = line.replies(self.received), bytearray()
                return found
        pytest.fail("the bridge stays busy")

    def take_entropy(self, most):
        words, port = [], self.bridge.entropy
        while len(words) < most and (yield port.valid):
            words.append((yield port.data))
            for ready in 1, 0:
                yield port.ready.eq(ready)
                yield from self.tick()
        return words


def simulated(scenario):
    """Make a test of a generator that takes a bench, to which a host has said hello."""

    def run(bench):
        assert (yield from bench.ask(request(99, hello()))) == [Reply(99, GREETING, line.OK)]
        yield from scenario(bench)

    def test():
        bench = Bench()
        run_simulation(bench.bridge, run(bench))

    return test


@simulated
def test_steps_run_in_order_and_a_request_may_fill_the_buffer(bench):
    full = request(1, write(4, A, B, C), write(8, 7), read(4, 3), read(0, 0), read(8))
    assert len(full) == 2 + 5 * LIMITS.request_words
    assert (yield from bench.ask(full)) == [Reply(1, [A, 7, C, 7], line.OK)]
    assert bench.writes == [4, 8, 12, 8]
    assert (yield from bench.ask(request(2))) == [Reply(2, [], line.OK)]


def test_after_a_reset_nothing_runs_until_a_hello():
    bench = Bench()

    def scenario():
        # Zero is also what the register of the last sequence number starts with.
        assert (yield from bench.ask(request(0, write(0, A)))) == [Reply(0, [], line.RESET)]
        assert (yield from bench.ask(request(1, read(0)))) == [Reply(1, [], line.RESET)]
        both = request(2, hello(), write(4, B))
        assert (yield from bench.ask(both)) == [Reply(2, GREETING, line.OK)]

    run_simulation(bench.bridge, scenario())
    assert bench.memory == {4: B}


@simulated
def test_a_repeat_reads_again_but_does_not_write_again(bench):
    asked = request(1, write(0, A), entropy(B, C), read(0))
    assert (yield from bench.ask(asked)) == [Reply(1, [A], line.OK)]
    assert (yield from bench.take_entropy(1)) == [B]
    bench.memory[0] = 5
    # Neither damage nor another version in between makes it forget.
    yield from bench.ask(asked[:4] + line.END)
    yield from bench.ask(request(2, version=2))
    assert (yield from bench.ask(asked)) == [Reply(1, [5], line.REPEATED)]
    assert bench.writes == [0]
    assert (yield from bench.take_entropy(4)) == [C]


@pytest.mark.sampled(2, among="bridge")
@simulated
def test_a_failed_access_ends_the_request_and_its_repeat_fails_too(bench):
    asked = request(1, write(FAULTY - 4, A, B), write(0, C))
    assert (yield from bench.ask(asked)) == [Reply(1, [], line.BUS_ERROR)]
    assert (yield from bench.ask(asked)) == [Reply(1, [], line.BUS_ERROR | line.REPEATED)]
    assert bench.writes == [FAULTY - 4]
    assert (yield from bench.ask(request(2, read(FAULTY - 4, 3)))) == [
        Reply(2, [A], line.BUS_ERROR)
    ]
    assert (yield from bench.ask(request(3, read(SILENT)))) == [Reply(3, [], line.BUS_TIMEOUT)]
    assert (yield from bench.ask(request(4, write(SILENT, A)))) == [Reply(4, [], line.BUS_TIMEOUT)]


@pytest.mark.sampled(2, among="bridge")
@simulated
def test_a_malformed_step_or_another_version_does_nothing(bench):
    cases = [
        ([line.step(0)], []),
        ([line.step(15, 1), write(0, A)], []),
        ([write(0, A, B)[:-1]], []),  # the CRC must not be written in B's place
        ([entropy(1, 2, 3, 4, 5)], []),
        ([read(0), write(0, A)], [0]),
        ([wait(0), entropy(A)], [0]),
    ]
    for number, (steps, data) in enumerate(cases):
        assert (yield from bench.ask(request(number, *steps))) == [
            Reply(number, data, line.MALFORMED)
        ]
    newer = request(50, write(0, A), version=2)
    assert (yield from bench.ask(newer)) == [Reply(50, [], line.VERSION)]
    assert not bench.writes
    assert not (yield from bench.take_entropy(1))


@pytest.mark.sampled(2, among="bridge")
@simulated
def test_a_damaged_request_does_nothing_and_the_next_one_works(bench):
    good = request(1, write(0, A))
    inside = [(at, bit) for at in range(1, len(good) - 1) for bit in range(8)]
    # The last two are a spare bit of a word, and a byte that becomes a mark.
    flips = inside if FULL else [*bench.random.sample(inside, 3), (20, 5), (7, 7)]
    damaged = [good[:at] + bytes([good[at] ^ 1 << bit]) + good[at + 1 :] for at, bit in flips]
    damaged += [
        good[:9] + good[10:],
        good[:-1] + b"\0" + line.END,
        good[:9] + b"\x80" + good[9:],
        line.frame(line.REQUEST, [1]),
        request(1, write(0, *range(9))),
    ]
    for each in damaged:
        assert (yield from bench.ask(each)) == [Reply(0, [], line.DAMAGED)]
    assert not bench.writes
    assert (yield from bench.ask(good)) == [Reply(1, [], line.OK)]


@simulated
def test_it_finds_a_request_after_noise_or_a_cut_frame(bench):
    cut, echo = request(7, write(0, A))[:-3], line.frame(line.REPLY, [1, 7, *write(0, A)])
    noise = bench.random.randbytes(20).replace(line.REQUEST, b"")
    assert (yield from bench.ask(noise + echo + cut + request(1))) == [Reply(1, [], line.OK)]
    # This one arrives while the complaint is being sent.
    assert (yield from bench.ask(line.REQUEST + line.END + request(2, write(4, B)))) == [
        Reply(0, [], line.DAMAGED),
        Reply(2, [], line.OK),
    ]
    # This one starts while the first is being run.
    together = request(3, read(4)) + request(4, write(0, C))
    assert (yield from bench.ask(together)) == [Reply(3, [B], line.OK)]
    assert bench.memory == {4: B}


@simulated
def test_a_request_may_pause_but_not_for_long(bench):
    for sequence, pause, answered in (1, -2, True), (2, 2, False):
        asked = request(sequence, write(4 * sequence, A))
        yield from bench.send(asked[:12])
        yield from bench.idle(LIMITS.pause_cycles + pause)
        assert bool((yield from bench.ask(asked[12:]))) == answered
    assert bench.writes == [4]


@simulated
def test_a_wait_ends_at_the_interrupt_or_after_its_cycles(bench):
    yield from bench.send(request(1, wait(80)))
    yield from bench.idle(80)
    assert len(bench.received) == 11  # the start, the version and the sequence number
    assert (yield from bench.ask(b"")) == [Reply(1, [0], line.OK)]
    yield from bench.send(request(2, wait(200_000)))
    yield from bench.idle(40)
    yield bench.bridge.irq.eq(1)
    assert (yield from bench.ask(b"")) == [Reply(2, [1], line.OK)]


@simulated
def test_entropy_replaces_the_pool_and_each_word_is_given_once(bench):
    yield from bench.ask(request(1, entropy(1, 2, 3, 4)))
    assert (yield from bench.take_entropy(9)) == [1, 2, 3, 4]
    yield from bench.ask(request(2, entropy(5, 6, 7), entropy(A, B)))
    assert (yield from bench.take_entropy(9)) == [A, B]
    yield from bench.ask(request(3, entropy(C), entropy()))
    assert (yield from bench.take_entropy(9)) == []


@pytest.mark.sampled(2, among="bridge")
@simulated
def test_a_seed_is_offered_whole_until_it_is_taken_or_withdrawn(bench):
    port, words = bench.bridge.sideload, [A, 1, 2, 3, 4, 5, 6, B]
    offered = [1, sum(word << 32 * i for i, word in enumerate(words))]
    yield from bench.ask(request(1, line.sideload(*words)))
    assert (yield [port.valid, port.data]) == offered
    short = request(2, line.sideload(*words[1:]))
    assert (yield from bench.ask(short)) == [Reply(2, [], line.MALFORMED)]
    assert (yield [port.valid, port.data]) == offered
    yield from bench.ask(request(3, line.sideload()))
    assert (yield [port.valid, port.data]) == [0, 0]
    yield from bench.ask(request(4, line.sideload(*words)))
    yield port.ready.eq(1)
    yield from bench.idle(2)
    assert (yield [port.valid, port.data]) == [0, 0]


def _remains(secret, ending):
    """The value of every register and memory word, some time after `secret` went through."""
    bench, state = Bench(), []
    fragment = bench.bridge.get_fragment()

    def scenario():
        asked = request(1, hello(), write(0, secret), entropy(secret, secret), read(0))
        yield from ending(bench, asked)
        yield from bench.idle(LIMITS.pause_cycles + LIMITS.request_words + 4)
        # By now the simulator has turned the memories into registers.
        for register in sorted(list_targets(fragment.sync), key=lambda signal: signal.duid):
            state.append((yield register))

    run_simulation(fragment, scenario())
    return state


def _used_up(bench, asked):
    yield from bench.ask(asked)
    assert len((yield from bench.take_entropy(2))) == 2


def _pool_cleared(bench, asked):
    yield from bench.ask(asked)
    yield from bench.ask(request(2, entropy()))


ENDINGS = {
    "used up": _used_up,
    "pool cleared": _pool_cleared,
    "damaged": lambda bench, asked: bench.ask(asked[:-3] + line.END),
    "cut off": lambda bench, asked: bench.send(asked[:42]),
    "overtaken": lambda bench, asked: bench.ask(asked[:-1] + request(2)),
}


@pytest.mark.sampled(1)
@pytest.mark.parametrize("ending", ENDINGS)
def test_no_register_or_memory_keeps_anything_of_a_secret(ending):
    state = _remains(A, ENDINGS[ending])
    assert len(state) > LIMITS.request_words + LIMITS.pool_words + 25
    assert state == _remains(A ^ 0xFFFFFFFF, ENDINGS[ending])
