"""Runs a host's requests on a Wishbone bus. docs/integrate/serial.md has the protocol."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from litex.gen import LiteXModule
from litex.gen.genlib.misc import WaitTimer
from litex.soc.interconnect import wishbone
from migen import FSM, Array, C, Case, If, Mux, NextState, NextValue, Signal

from kyanite._build.board.frames import Receiver, Transmitter
from kyanite._build.board.holders import Pool, Seed
from kyanite._spec import serial
from kyanite._spec.serial import ARGUMENT_BITS, COUNT_BITS, Status, Step


@dataclass(frozen=True)
class Limits:
    """What a bridge holds, and how long it waits."""

    pause_cycles: int
    bus_cycles: int = serial.BUS_TIMEOUT_CYCLES
    request_words: int = serial.MAX_WORDS
    pool_words: int = serial.POOL_WORDS


class Bridge(LiteXModule):
    """Takes bytes at `sink`, answers at `source`, and is the manager of `bus`.

    No reply is stored, as it may hold a secret. A repeated request is answered by skipping its
    writes and doing its reads again, which is why no write may follow a read.
    """

    def __init__(self, clock_hz: int, limits: Limits) -> None:
        self.receiver = receiver = Receiver(limits.request_words, limits.pause_cycles)
        self.transmitter = transmitter = Transmitter()
        self.pool = pool = Pool(limits.pool_words)
        self.seed = seed = Seed(serial.SIDELOAD_WORDS)
        self.patience = patience = WaitTimer(limits.bus_cycles)
        self.sink, self.source = receiver.sink, transmitter.source
        self.entropy, self.sideload = pool.source, seed.source
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.irq, self.busy = Signal(), Signal()
        request, reply = receiver.source, transmitter.sink

        # These outlast a request.
        greeted, known, last_sequence = Signal(), Signal(), Signal(32)
        last_status, complaint_due = Signal(max=len(Status)), Signal()
        # These are cleared after each.
        status, repeated, has_read, word = Signal(max=len(Status)), Signal(), Signal(), Signal(32)
        # The argument has a spare bit, so that a block cannot wrap round to address zero.
        code, count, argument = Signal(4), Signal(COUNT_BITS), Signal(ARGUMENT_BITS + 1)

        def take(*then: Any) -> list[Any]:
            return [request.ready.eq(1), If(request.valid, *then)]

        def give(value: Any, *then: Any) -> list[Any]:
            return [reply.valid.eq(1), reply.data.eq(value), If(reply.ready, *then)]

        def fail(reason: Status) -> list[Any]:
            return [NextValue(status, reason), NextState("STEP")]

        def access(*then: Any) -> list[Any]:
            return [
                *(bus.cyc.eq(1), bus.stb.eq(1), patience.wait.eq(1)),
                If(bus.err, fail(Status.BUS_ERROR))
                .Elif(bus.ack, NextValue(argument, argument + 1), *then)
                .Elif(patience.done, fail(Status.BUS_TIMEOUT)),
            ]

        def for_each_word(*body: Any) -> Any:
            return If(count == 0, NextState("STEP")).Else(*body)

        counted = NextValue(count, count - 1)

        self.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            *(NextValue(register, 0) for register in (status, repeated, has_read, word)),
            If(complaint_due, NextValue(status, Status.DAMAGED), NextState("SEND_VERSION")).Elif(
                receiver.held, NextState("VERSION")
            ),
        )
        other_version = request.data != serial.VERSION
        fsm.act(
            "VERSION",
            take(If(other_version, NextValue(status, Status.VERSION)), NextState("SEQUENCE")),
        )
        same = known & (request.data == last_sequence) & (status == Status.OK)
        fsm.act(
            "SEQUENCE",
            take(
                NextValue(word, request.data),
                If(same, NextValue(repeated, 1), NextValue(status, last_status)),
                If(
                    status == Status.OK, NextValue(last_sequence, request.data), NextValue(known, 1)
                ),
                NextState("SEND_VERSION"),
            ),
        )
        fsm.act("SEND_VERSION", give(serial.VERSION, NextState("SEND_SEQUENCE")))
        fsm.act("SEND_SEQUENCE", give(word, NextState("STEP")))
        fsm.act(
            "STEP",
            If((status != Status.OK) | (receiver.remaining == 0), NextState("FINISH")).Else(
                take(
                    NextValue(argument, request.data[:ARGUMENT_BITS]),
                    NextValue(count, request.data[ARGUMENT_BITS:][:COUNT_BITS]),
                    NextValue(code, request.data[ARGUMENT_BITS + COUNT_BITS :]),
                    NextState("DISPATCH"),
                )
            ),
        )

        def with_data(count_allowed: Any, *then: Any) -> Any:
            malformed = has_read | (count > receiver.remaining) | ~count_allowed
            once = If(repeated, NextState("SKIP")).Else(*then)
            return If(malformed, fail(Status.MALFORMED)).Else(once)

        greeting = (serial.MAGIC, limits.request_words, limits.pool_words, clock_hz)
        steps = {
            Step.WRITE: with_data(C(1), NextState("WRITE")),
            Step.ENTROPY: with_data(
                count <= limits.pool_words, pool.clear.eq(1), NextState("ENTROPY")
            ),
            Step.SIDELOAD: with_data(
                (count == 0) | (count == serial.SIDELOAD_WORDS),
                seed.clear.eq(1),
                NextState("SIDELOAD"),
            ),
            Step.WAIT: [NextValue(has_read, 1), NextState("WAIT")],
            Step.READ: [NextValue(has_read, 1), NextState("READ")],
            "default": fail(Status.MALFORMED),
        }
        fsm.act(
            "DISPATCH",
            If(
                code == Step.HELLO,
                *(NextValue(greeted, 1), NextValue(count, len(greeting)), NextState("HELLO")),
            )
            .Elif(~greeted, fail(Status.RESET))
            .Else(Case(code, steps)),
        )
        fsm.act("HELLO", for_each_word(give(Array([0, *reversed(greeting)])[count], counted)))
        fsm.act("SKIP", for_each_word(take(counted)))
        fsm.act(
            "WRITE", for_each_word(take(NextValue(word, request.data), NextState("WRITE_WORD")))
        )
        fsm.act("WRITE_WORD", bus.we.eq(1), access(counted, NextState("WRITE")))
        for state, sink in ("ENTROPY", pool.sink), ("SIDELOAD", seed.sink):
            fsm.act(
                state, for_each_word(sink.valid.eq(request.valid), If(sink.ready, take(counted)))
            )
            self.comb += sink.data.eq(request.data)
        fsm.act(
            "WAIT",
            NextValue(argument, argument - 1),
            If(self.irq | (argument == 0), NextValue(word, self.irq), NextState("SEND_IRQ")),
        )
        fsm.act("SEND_IRQ", give(word, NextState("STEP")))
        fsm.act("READ", for_each_word(NextState("READ_WORD")))
        fsm.act("READ_WORD", access(NextValue(word, bus.dat_r), NextState("SEND_WORD")))
        fsm.act("SEND_WORD", give(word, counted, NextState("READ")))
        # The receiver is free again before the reply ends, and so before the host can go on.
        # While it is told of damage, it may already hold the next request.
        fsm.act(
            "FINISH",
            If(status != Status.DAMAGED, receiver.release.eq(1)),
            If(
                (status != Status.DAMAGED) & (status != Status.VERSION),
                NextValue(last_status, status),
            ),
            NextState("SEND_STATUS"),
        )
        fsm.act(
            "SEND_STATUS",
            reply.last.eq(1),
            give(status | Mux(repeated, serial.REPEATED, 0), NextState("IDLE")),
        )

        idle = fsm.ongoing("IDLE")
        self.sync += complaint_due.eq(receiver.damaged | complaint_due & ~idle)
        self.comb += [
            bus.adr.eq(argument),
            bus.dat_w.eq(word),
            bus.sel.eq(0b1111),
            self.busy.eq(~idle | transmitter.busy),
        ]
