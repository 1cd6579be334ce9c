"""The Wishbone top of a profile, as a LiteX module."""

from __future__ import annotations

from typing import Any

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.stream import Endpoint
from migen import ClockSignal, Instance, ResetSignal, Signal

from kyanite._build import manifest, models, rtl_cache
from kyanite._spec.boards import ATTACHMENT
from kyanite._spec.front_ends import WINDOW_ADDRESS_BITS
from kyanite._spec.profiles import Profile


def rtl(profile: Profile) -> dict[str, str]:
    """The SystemVerilog of what `Core` instantiates."""
    return rtl_cache.kept(
        [profile, ATTACHMENT], lambda: manifest.sources(profile, attachment=ATTACHMENT)
    )


class Core(LiteXModule):
    """One instance of `top`, in the `sys` clock domain. An input that is left alone is zero."""

    def __init__(self, profile: Profile, top: str = models.TOP) -> None:
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.irq, self.zeroize, self.alert = Signal(), Signal(), Signal()
        self.entropy = Endpoint([("data", 32)])
        self.sideload_in = Endpoint([("data", 512 * profile.shares)])
        self.sideload_out = Endpoint([("data", 256 * profile.shares)])

        ports = {
            "i_clk_i": ClockSignal(),
            "i_rst_ni": ~ResetSignal(),
            "o_irq_o": self.irq,
            "i_zeroize_i": self.zeroize,
            "o_alert_o": self.alert,
            "i_s_wb_adr": bus.adr[: WINDOW_ADDRESS_BITS - 2],
        }
        for name in "cyc", "stb", "we", "sel", "dat_w":
            ports[f"i_s_wb_{name}"] = getattr(bus, name)
        for name in "dat_r", "ack", "err":
            ports[f"o_s_wb_{name}"] = getattr(bus, name)
        for name, forth, back in (
            ("entropy", "i", "o"),
            ("sideload_in", "i", "o"),
            ("sideload_out", "o", "i"),
        ):
            for field, way in ("valid", forth), ("data", forth), ("ready", back):
                ports[f"{way}_{name}_{field}_{way}"] = getattr(getattr(self, name), field)
        self.specials += Instance(top, **ports)


def attach(soc: Any, name: str, core: Core, origin: int | None) -> None:
    """Make the core a module of the system, and a subordinate of its bus."""
    soc.add_module(name, core)
    region = SoCRegion(origin=origin, size=1 << WINDOW_ADDRESS_BITS, cached=False)
    soc.bus.add_slave(name, core.bus, region)
