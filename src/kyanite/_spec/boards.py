"""The boards that `kyanite board` builds for. The pins are those of their makers' constraints."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from kyanite._spec.front_ends import Attachment

CLOCK_HZ = 60_000_000
ATTACHMENT = Attachment(bus="wishbone")


class Family(Enum):
    ECP5 = "ECP5"
    XILINX7 = "7-series"


@dataclass(frozen=True)
class Fpga:
    part: str
    #: openFPGALoader's name for the board that has this part.
    loader: str


@dataclass(frozen=True)
class Board:
    """One row of the table. Every pin is 3.3 V LVCMOS."""

    title: str
    family: Family
    #: By size. The first is the default.
    fpgas: Mapping[str, Fpga]
    oscillator: str
    oscillator_hz: int
    #: A button that reads high while it is pressed.
    reset: str
    #: The serial line, as the FPGA sees it.
    rx: str
    tx: str
    #: Lit while the system runs, while it answers a request, and after an alert.
    leds: tuple[str, str, str]
    held_high: tuple[str, ...] = ()


BOARDS = {
    "ulx3s": Board(
        "ULX3S",
        Family.ECP5,
        {size: Fpga(f"LFE5U-{size}-6BG381C", "ulx3s") for size in ("85F", "45F", "25F", "12F")},
        oscillator="G2",
        oscillator_hz=25_000_000,
        reset="R1",
        rx="M1",
        tx="L4",
        leds=("B2", "C2", "C1"),
        held_high=("L2",),  # the ESP32's GPIO 0, or its firmware may reload the FPGA
    ),
    "nexys4ddr": Board(
        "Nexys 4 DDR",
        Family.XILINX7,
        {"100T": Fpga("xc7a100tcsg324-1", "nexys_a7_100")},
        oscillator="E3",
        oscillator_hz=100_000_000,
        reset="N17",
        rx="C4",
        tx="D4",
        leds=("H17", "K15", "J13"),
    ),
    "arty-a7": Board(
        "Arty A7",
        Family.XILINX7,
        {
            "100T": Fpga("xc7a100tcsg324-1", "arty_a7_100t"),
            "35T": Fpga("xc7a35ticsg324-1L", "arty_a7_35t"),
        },
        oscillator="E3",
        oscillator_hz=100_000_000,
        reset="D9",
        rx="A9",
        tx="D10",
        leds=("H5", "J5", "T9"),
    ),
}
