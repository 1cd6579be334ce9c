"""Between the bytes of a serial line and the words of checked frames."""

from __future__ import annotations

from functools import reduce
from operator import xor
from typing import Any

from litex.gen import LiteXModule
from litex.gen.genlib.misc import WaitTimer
from litex.soc.interconnect.stream import Endpoint
from migen import FSM, READ_FIRST, Cat, If, Memory, Mux, NextState, NextValue, Signal

from kyanite._spec.serial import BITS_PER_BYTE, BYTES_PER_WORD, MIN_WORDS, Mark

BYTE, WORD = [("data", 8)], [("data", 32)]

_ONES = 0xFFFF_FFFF
_POLYNOMIAL = 0xEDB8_8320  # CRC-32, with the lowest bit first
_EARLY_BITS = BITS_PER_BYTE * (BYTES_PER_WORD - 1)


def _divided(state: int) -> int:
    """The CRC's state, 32 bits on."""
    for _ in range(32):
        state = state >> 1 ^ _POLYNOMIAL * (state & 1)
    return state


class _Crc(LiteXModule):
    """`following` is `state` with `word` taken in."""

    def __init__(self, word: Any) -> None:
        self.state = Signal(32, reset=_ONES)
        mixed, columns = Signal(32), [_divided(1 << bit) for bit in range(32)]
        rows = [[mixed[i] for i in range(32) if columns[i] >> bit & 1] for bit in range(32)]
        self.comb += mixed.eq(self.state ^ word)
        # An expression and not a signal, so that a simulator works it out only when it is used.
        self.following = Cat(*(reduce(xor, row) for row in rows))


class Receiver(LiteXModule):
    """Holds a request back until its CRC is checked, then gives its words until `release`.

    `sink` cannot wait, and what comes while a request is held is lost. Whatever ends a frame
    starts a wipe of the buffer. That runs at a word a cycle, and so stays ahead of the next frame.
    """

    def __init__(self, depth: int, pause_cycles: int) -> None:
        self.sink, self.source = sink, source = Endpoint(BYTE), Endpoint(WORD)
        self.held, self.release = Signal(), Signal()
        #: The words of the held request that are still to be taken, without the CRC.
        self.remaining = Signal(max=depth + 1)
        #: High for a cycle when a frame ends and is refused.
        self.damaged = Signal()

        early, word = Signal(_EARLY_BITS), Signal(32)
        place, length = Signal(max=BYTES_PER_WORD), Signal(max=depth + 1)
        spoilt, store, restart = Signal(), Signal(), Signal()
        self.crc = crc = _Crc(word)
        self.pause = pause = WaitTimer(pause_cycles)
        self.comb += word.eq(Cat(early, sink.data))

        last_byte = place == BYTES_PER_WORD - 1
        misfit = sink.data[BITS_PER_BYTE] | last_byte & (
            (sink.data[32 - _EARLY_BITS :] != 0) | (length == depth)
        )
        # A CRC that follows its own words leaves a constant.
        whole = ~spoilt & (place == 0) & (length >= MIN_WORDS) & (crc.state == _divided(_ONES))
        starts = sink.valid & (sink.data == Mark.REQUEST)

        self.fsm = fsm = FSM()
        fsm.act("HUNT", If(starts, NextState("RECEIVE")))
        fsm.act(
            "RECEIVE",
            pause.wait.eq(~sink.valid),
            If(starts, restart.eq(1))
            .Elif(
                sink.valid & (sink.data == Mark.END),
                If(whole, NextState("HOLD")).Else(
                    self.damaged.eq(1), restart.eq(1), NextState("HUNT")
                ),
            )
            .Elif(sink.valid, If(misfit, NextValue(spoilt, 1)).Else(store.eq(last_byte)))
            .Elif(pause.done, restart.eq(1), NextState("HUNT")),
        )
        fsm.act("HOLD", self.held.eq(1), If(self.release, restart.eq(1), NextState("HUNT")))
        is_data = fsm.ongoing("RECEIVE") & sink.valid & ~sink.data[BITS_PER_BYTE]
        self.sync += [
            If(
                is_data,
                early.eq(Cat(early[BITS_PER_BYTE:], sink.data[:BITS_PER_BYTE])),
                place.eq(Mux(last_byte, 0, place + 1)),
            ),
            If(store, length.eq(length + 1), crc.state.eq(crc.following)),
            If(restart, early.eq(0), place.eq(0), length.eq(0), spoilt.eq(0), crc.state.eq(_ONES)),
        ]

        # As an attribute, LiteX would put the memory on the system's bus.
        buffer = Memory(32, depth)
        writer = buffer.get_port(write_capable=True, mode=READ_FIRST)
        reader = buffer.get_port(mode=READ_FIRST)
        self.specials += buffer, writer, reader

        wiped = Signal(max=depth + 1)
        self.comb += [
            writer.we.eq(store | (wiped != depth)),
            writer.adr.eq(Mux(store, length, wiped)),
            writer.dat_w.eq(Mux(store, word, 0)),
        ]
        self.sync += If(restart, wiped.eq(0)).Elif(~store & (wiped != depth), wiped.eq(wiped + 1))

        # A word passes the RAM's register and then `source.data`, which keeps the paths short.
        settled, taken = Signal(2), source.valid & source.ready
        position = Signal(max=depth)
        self.comb += [reader.adr.eq(position), source.valid.eq(settled[1] & (self.remaining != 0))]
        self.sync += [
            source.data.eq(Mux(self.held, reader.dat_r, 0)),
            settled.eq(Mux(self.held & ~taken & ~self.release, Cat(1, settled[0]), 0)),
            If(~self.held, position.eq(0), self.remaining.eq(length - 1)).Elif(
                taken, position.eq(position + 1), self.remaining.eq(self.remaining - 1)
            ),
        ]


class Transmitter(LiteXModule):
    """Frames the words of `sink`, up to the one with `last`, as they come. It keeps none."""

    def __init__(self) -> None:
        self.sink, self.source = sink, source = Endpoint(WORD), Endpoint(BYTE)
        self.busy = Signal()

        unsent, place, last = Signal(32), Signal(max=BYTES_PER_WORD), Signal()
        self.crc = crc = _Crc(sink.data)

        def send(byte: Any, *then: Any) -> list[Any]:
            return [source.valid.eq(1), source.data.eq(byte), If(source.ready, *then)]

        def send_word(*then: Any) -> list[Any]:
            return send(
                unsent[:BITS_PER_BYTE],
                NextValue(unsent, unsent[BITS_PER_BYTE:]),
                NextValue(place, place + 1),
                If(place == BYTES_PER_WORD - 1, NextValue(place, 0), *then),
            )

        self.fsm = fsm = FSM()
        fsm.act("IDLE", If(sink.valid, NextState("START")))
        fsm.act("START", send(Mark.REPLY, NextState("TAKE")))
        fsm.act(
            "TAKE",
            sink.ready.eq(1),
            If(
                sink.valid,
                NextValue(unsent, sink.data),
                NextValue(last, sink.last),
                NextState("WORD"),
            ),
        )
        finish = NextValue(unsent, ~crc.state), NextState("CRC")
        fsm.act("WORD", send_word(If(last, *finish).Else(NextState("TAKE"))))
        fsm.act("CRC", send_word(NextState("END")))
        fsm.act("END", send(Mark.END, NextState("IDLE")))
        self.comb += self.busy.eq(~fsm.ongoing("IDLE"))
        self.sync += If(~self.busy, crc.state.eq(_ONES)).Elif(
            sink.valid & sink.ready, crc.state.eq(crc.following)
        )
