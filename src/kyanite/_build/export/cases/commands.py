"""Scripts the coprocessor's commands as its manual describes them, from the table of operations."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator

from kyanite._build.export.cases import ALL_BITS, MEMORY, SIDELOAD, Script
from kyanite._spec import front_ends
from kyanite._spec.front_ends import Attachment
from kyanite._spec.generated.registers import ControlBit, IrqBit, Register, StatusBit
from kyanite._spec.operations import BY_NAME, secret
from kyanite._spec.rows import Layout, Secrecy

SET_SHIFT, SEED_FROM_SHIFT, SECRET_TO_SHIFT = 8, 20, 22
_TARGET_SHIFT = 8
_DESCRIPTOR_BYTES = 8
_Q = 3329


def memory_base(attachment: Attachment) -> int:
    """Where the DMA finds the bench's memory: above 4 GiB, if it can reach there."""
    return 0x8765_4321_9ABC_0000 % (1 << attachment.address_bits)


class Commands(Script):
    """A case of commands. The bench's memory is laid out as the buffer window is."""

    def __init__(self, name: str, attachment: Attachment, shares: int) -> None:
        super().__init__(name)
        self._attachment, self._shares = attachment, shares
        self.root_only = attachment.root_only
        self._dma = front_ends.BUSES[attachment.bus].dma
        self._buffers = MEMORY if self._dma else 0

    def wait_until_idle(self) -> None:
        self.add("poll", Register.STATUS, 0, StatusBit.BUSY)

    def choose_slots(self, rights: int = 0, *, source: int = 0, target: int = 0) -> None:
        """Write SLOT for the next commands."""
        self.wait_until_idle()
        self.write(Register.SLOT, rights | source | target << _TARGET_SHIFT)

    def offer(self, seed: bytes) -> None:
        """Put a seed or the root key on the sideload input."""
        self.write_bytes(SIDELOAD, self.in_shares(secret(64)(None), seed.ljust(64, b"\0")))

    def run(
        self, operation: str, level: int = 0, *, fields: int = 0, error: int = 0, **data: bytes
    ) -> None:
        """`data` has the arguments that lie in memory: each input, and what each output must be.

        `fields` are further bits of COMMAND, and `error` is what ERROR must hold at the end.
        """
        row = BY_NAME[operation]
        self.wait_until_idle()
        self.write(Register.ERROR, ALL_BITS)
        self.write(Register.IRQ, IrqBit.ENABLE)
        if not self._dma:
            self.write(Register.CONTROL, ControlBit.CLAIM_WINDOW)

        outputs = []
        free = {False: front_ends.INPUT_BASE, True: front_ends.OUTPUT_BASE}
        for name, plain in data.items():
            argument = row.argument(name)
            layout, offset = row.layout(argument, level), free[argument.output]
            length = layout.length(self._shares) or len(plain)
            free[argument.output] += length + -length % 4
            self._describe(argument.buffer, offset, length)
            if argument.output:
                outputs.append((self._buffers + offset, layout, plain))
            else:
                self.write_bytes(self._buffers + offset, self.in_shares(layout, plain))

        self.write(Register.COMMAND, row.code | level << SET_SHIFT | fields)
        self.add("irq", 1)
        self.check(Register.ERROR, error)
        verdict = StatusBit.DONE if error else StatusBit.DONE | StatusBit.VALID
        self.check(Register.STATUS, verdict, StatusBit.DONE | StatusBit.VALID)
        for output in [] if error else outputs:
            self.check_shares(*output)
        self.write(Register.STATUS, StatusBit.DONE)
        self.add("irq", 0)
        if not self._dma:
            self.write(Register.CONTROL, ControlBit.RELEASE_WINDOW)
            self.check(front_ends.OUTPUT_BASE, 0)

    def in_shares(self, layout: Layout, plain: bytes) -> bytes:
        """An input as this core takes it."""
        return b"".join(_split(secrecy, piece) for secrecy, piece in self._pieces(layout, plain))

    def check_shares(self, address: int, layout: Layout, plain: bytes) -> None:
        """An output as this core gives it. The script cannot add mod q, so it skips such shares."""
        for secrecy, piece in self._pieces(layout, plain):
            if secrecy is Secrecy.PUBLIC:
                self.check_bytes(address, piece)
            elif secrecy is Secrecy.XOR:
                self.check_bytes(address, piece, other_share=address + len(piece))
            address += len(piece) * (1 if secrecy is Secrecy.PUBLIC else self._shares)

    def _pieces(self, layout: Layout, plain: bytes) -> Iterator[tuple[Secrecy, bytes]]:
        """Each stretch that is shared as one, or that is not shared."""
        if self._shares == 1 or not layout.parts:
            yield Secrecy.PUBLIC, plain
            return
        start = 0
        for part in layout.parts:
            size = part.secrecy.value or part.length
            for at in range(start, start + part.length, size):
                yield part.secrecy, plain[at : at + size]
            start += part.length

    def _describe(self, buffer: int, offset: int, length: int) -> None:
        address = offset + memory_base(self._attachment) * self._dma
        self.write(Register.BUFFERS_ADDRESS + _DESCRIPTOR_BYTES * buffer, address & ALL_BITS)
        if address > ALL_BITS:
            self.write(Register.ADDRESS_HIGH + 4 * buffer, address >> 32)
        self.write(Register.BUFFERS_LENGTH + _DESCRIPTOR_BYTES * buffer, length)


def _split(secrecy: Secrecy, piece: bytes) -> bytes:
    if secrecy is Secrecy.PUBLIC:
        return piece
    noise = hashlib.shake_128(piece).digest(len(piece))
    if secrecy is Secrecy.XOR:
        return noise + bytes(a ^ b for a, b in zip(piece, noise, strict=True))
    masks = [value % _Q for value in _decode12(noise)]
    rest = [(value - mask) % _Q for value, mask in zip(_decode12(piece), masks, strict=True)]
    return _encode12(masks) + _encode12(rest)


def _decode12(data: bytes) -> list[int]:
    return [int.from_bytes(data, "little") >> 12 * i & 0xFFF for i in range(256)]


def _encode12(values: list[int]) -> bytes:
    return sum(value << 12 * i for i, value in enumerate(values)).to_bytes(384, "little")
