"""The ways in which the coprocessor joins a system: the table of buses, and the window's map."""

from __future__ import annotations

from dataclasses import dataclass

#: A build without DMA answers in 64 KiB: the registers at zero, and a RAM at each of these bases.
WINDOW_ADDRESS_BITS = 16
INPUT_BASE, OUTPUT_BASE = 0x4000, 0x8000
#: The size of each RAM, unless a profile needs twice that.
WINDOW_BYTES = 0x2000


@dataclass(frozen=True)
class Bus:
    """A front end. One without DMA is an adapter and a top, in its own folder of rtl/bus."""

    name: str
    summary: str
    port_prefix: str
    dma: bool = False


BUSES = {
    bus.name: bus
    for bus in (
        Bus("axi", "AXI4-Lite registers and an AXI4 DMA", "s_axil", dma=True),
        Bus("axi-lite", "One AXI4-Lite subordinate", "s_axil"),
        Bus("apb", "One APB4 completer", "s_apb"),
        Bus("ahb", "One AHB-Lite subordinate", "s_ahb"),
        Bus("wishbone", "One Wishbone B4 slave", "s_wb"),
    )
}

_DMA_CHOICES = {"address_bits": (32, 64), "axprot": range(8), "axcache": range(16)}
# AXI allocates in a cache only for an access that is modifiable.
_MODIFIABLE, _ALLOCATE = 0b0010, 0b1100


@dataclass(frozen=True)
class Attachment:
    """What an integrator chooses about the top. The defaults give the released one."""

    bus: str = "axi"
    address_bits: int = 32
    axprot: int = 0b000
    axcache: int = _MODIFIABLE
    idle_output: bool = False
    external_rams: bool = False
    root_only: bool = False

    def __post_init__(self) -> None:
        if self.bus not in BUSES:
            raise ValueError(f"there is no bus {self.bus!r}; choose from {', '.join(BUSES)}")
        for name, choices in _DMA_CHOICES.items():
            value, shown = getattr(self, name), name.replace("_", "-")
            if value not in choices:
                raise ValueError(f"{shown} is {value}; choose from {', '.join(map(str, choices))}")
            if value != getattr(Attachment, name) and not BUSES[self.bus].dma:
                raise ValueError(f"{shown} is for the DMA, and the bus {self.bus} has none")
        if self.axcache & _ALLOCATE and not self.axcache & _MODIFIABLE:
            raise ValueError(f"axcache is {self.axcache}, which AXI reserves: set bit 1 too")
