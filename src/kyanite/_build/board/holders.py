"""What the host has given for the core's side ports. Both holders have the same ports."""

from __future__ import annotations

from litex.gen import LiteXModule
from litex.soc.interconnect.stream import Endpoint
from migen import Cat, If, Memory, Mux, Signal

from kyanite._build.board.frames import WORD


class Pool(LiteXModule):
    """Gives each word once, and wipes it as it goes.

    `clear` or a reset wipes them all, and `sink` waits for that. It then takes up to `depth` words.
    """

    def __init__(self, depth: int) -> None:
        self.sink, self.source = sink, source = Endpoint(WORD), Endpoint(WORD)
        self.clear = Signal()

        words = Memory(32, depth)  # as an attribute, LiteX would put it on the system's bus
        writer = words.get_port(write_capable=True, async_read=True)
        reader = words.get_port(async_read=True)
        self.specials += words, writer, reader

        wiped, filled, given = (Signal(max=depth + 1) for _ in range(3))
        wiping = wiped != depth
        filling, giving = sink.valid & sink.ready, source.valid & source.ready
        self.comb += [
            sink.ready.eq(~wiping),
            source.valid.eq((given != filled) & ~sink.valid),  # there is one write port
            source.data.eq(reader.dat_r),
            reader.adr.eq(given),
            writer.we.eq(wiping | filling | giving),
            writer.adr.eq(Mux(wiping, wiped, Mux(filling, filled, given))),
            writer.dat_w.eq(Mux(filling, sink.data, 0)),
        ]
        self.sync += [
            If(wiping, wiped.eq(wiped + 1)),
            If(filling, filled.eq(filled + 1)),
            If(giving, given.eq(given + 1)),
            If(self.clear, wiped.eq(0), filled.eq(0), given.eq(0)),
        ]


class Seed(LiteXModule):
    """Offers `words` words as one, once it has them all, and wipes them when they are taken."""

    def __init__(self, words: int) -> None:
        self.sink, self.source = sink, source = Endpoint(WORD), Endpoint([("data", 32 * words)])
        self.clear = Signal()

        held, filled = Signal(32 * words), Signal(words)
        self.comb += [sink.ready.eq(1), source.valid.eq(filled[0]), source.data.eq(held)]
        self.sync += [
            If(sink.valid, held.eq(Cat(held[32:], sink.data)), filled.eq(Cat(filled[1:], 1))),
            If(self.clear | source.valid & source.ready, held.eq(0), filled.eq(0)),
        ]
