"""A system with no processor: a serial line, the bridge and the core."""

from __future__ import annotations

import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from litex.build.generic_platform import Subsignal
from litex.soc.cores.uart import RS232PHY
from litex.soc.integration.soc_core import SoCMini
from migen import Cat, ClockDomain, If, Signal
from migen.genlib.cdc import MultiReg

from kyanite._build.board import core
from kyanite._build.board.bridge import Bridge, Limits
from kyanite._spec.boards import CLOCK_HZ
from kyanite._spec.profiles import Profile
from kyanite._spec.serial import PAUSE_BIT_TIMES

#: The top module, and the stem of each file that LiteX writes.
NAME = "kyanite"

_RESET_CYCLES = 64
_COMMENT = re.compile(r"^//[^\n]*\n|^/\*$.*?^\*/\n", re.MULTILINE | re.DOTALL)


class System(SoCMini):
    """The same on every board and in simulation. Whoever makes it drives `cd_sys.clk`."""

    # The core is at zero. LiteX's own registers are beyond the bridge's reach.
    mem_map = {"csr": 0xF000_0000}  # noqa: RUF012

    def __init__(self, platform: Any, profile: Profile, baud: int) -> None:
        # LiteX's time-out would answer a lost access with ones, as if all were well.
        super().__init__(platform, CLOCK_HZ, bus_timeout=None)
        self.cd_sys = ClockDomain("sys")
        self.clock_unstable = Signal()
        self._add_reset(self.clock_unstable | platform.request("reset"))

        self.line = line = RS232PHY(platform.request("serial"), CLOCK_HZ, baud)
        self.bridge = bridge = Bridge(CLOCK_HZ, Limits(PAUSE_BIT_TIMES * CLOCK_HZ // baud))
        self.bus.add_master("bridge", bridge.bus)
        coprocessor = core.Core(profile)
        core.attach(self, "coprocessor", coprocessor, origin=0)
        self.comb += [
            line.source.connect(bridge.sink),
            bridge.source.connect(line.sink),
            bridge.entropy.connect(coprocessor.entropy),
            bridge.sideload.connect(coprocessor.sideload_in),
        ]
        leds = platform.request("leds")
        self.sync += [
            bridge.irq.eq(coprocessor.irq),
            Cat(leds.running, leds.busy, leds.alert).eq(Cat(1, bridge.busy, coprocessor.alert)),
        ]

    def _add_reset(self, cause: Any) -> None:
        """The core's reset is synchronous, so it is held over a run of good clock cycles."""
        wanted, resetting = Signal(), Signal(reset=1, reset_less=True)
        held_for = Signal(max=_RESET_CYCLES + 1, reset_less=True)
        self.specials += MultiReg(cause, wanted)
        self.sync += [
            If(wanted, held_for.eq(0)).Elif(held_for != _RESET_CYCLES, held_for.eq(held_for + 1)),
            resetting.eq(held_for != _RESET_CYCLES),
        ]
        self.comb += self.cd_sys.rst.eq(resetting)


def ports(pin: Callable[[str], list[Any]]) -> list[tuple[Any, ...]]:
    """The system's ports for a LiteX platform. `pin` gives the constraints of each, by its name."""
    groups = {"serial": ("rx", "tx"), "leds": ("running", "busy", "alert")}
    return [
        *((name, 0, *pin(name)) for name in ("clock", "reset")),
        *((group, 0, *(Subsignal(n, *pin(n)) for n in names)) for group, names in groups.items()),
    ]


@contextmanager
def generating() -> Iterator[dict[str, str]]:
    """Run LiteX quietly in a scratch folder, and then fill the dictionary with what it wrote.

    Comments, which hold the date, and paths are taken out, so that the texts can key a cache.
    """
    files: dict[str, str] = {}
    logging.disable(logging.INFO)
    try:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            yield files
            here = f"{Path.cwd()}{os.sep}"
            for path in sorted(Path().iterdir()):
                text = path.read_text(encoding="utf-8").replace(here, "")
                files[path.name] = _COMMENT.sub("", text)
    finally:
        logging.disable(logging.NOTSET)
