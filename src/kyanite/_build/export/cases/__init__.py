"""The cases of an export's bench, as scripts that sim/bench/kyanite_bench_script.v follows."""

from __future__ import annotations

import json

from kyanite._build.paths import SOURCE_ROOT

ANSWERS = SOURCE_ROOT / "sim" / "bench" / "generated" / "answers.json"
ALL_BITS = 0xFFFF_FFFF
#: Where a script finds the bench's memory, the sideload ports' far ends, and the zeroize pin.
MEMORY, SIDELOAD, ZEROIZE_PIN = 0x1_0000, 0x2_0000, 0x2_0100


def answers(group: str) -> dict[str, bytes]:
    """Inputs and outputs by name, which other implementations have worked out."""
    listed = json.loads(ANSWERS.read_text(encoding="utf-8"))["answers"][group]
    return {name: bytes.fromhex(data) for name, data in listed.items()}


class Script:
    """One case. Each starts from an idle core, and needs nothing from another."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.text = f"case {name}\n"

    def add(self, verb: str, *numbers: int) -> None:
        self.text += " ".join([verb, *(f"{number:x}" for number in numbers)]) + "\n"

    def write(self, address: int, value: int) -> None:
        self.add("write", address, value)

    def check(self, address: int, value: int, mask: int = ALL_BITS) -> None:
        self.add("check", address, value, mask)

    def write_bytes(self, address: int, data: bytes) -> None:
        for at in range(0, len(data), 4):
            self.write(address + at, int.from_bytes(data[at : at + 4], "little"))

    def check_bytes(self, address: int, data: bytes, other_share: int | None = None) -> None:
        """With `other_share`, `data` is the XOR of the bytes at the two addresses."""
        for at in range(0, len(data), 4):
            word = data[at : at + 4]
            if other_share is not None:
                self.add("share", other_share + at)
            self.check(address + at, int.from_bytes(word, "little"), (1 << 8 * len(word)) - 1)
