"""The root key, the KDF and the key wrap."""

from __future__ import annotations

from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output
from kyanite._runtime.device import Message, Result, nothing
from kyanite._runtime.masked import MaskedDevice
from kyanite._runtime.request import Origin, Port, Slot, word
from kyanite._runtime.slots import State


class HsmDevice(MaskedDevice):
    """A `MaskedDevice` with the calls of kyanite_hsm.h."""

    def secret_store(self, secret: Origin, slot: Slot) -> Result[None]:
        return nothing(self.run("secret_store", seed=secret, slot=slot))

    def root_store(self, slot: int) -> Result[None]:
        return nothing(self.run("root_store", seed=Port.SIDELOAD, slot=Slot(slot)))

    def reserve_sideload(self) -> None:
        self.call("reserve_sideload", "root key")

    def kdf(self, source: int, context: Message, target: int, key: State) -> Result[None]:
        def field(name: str, value: int) -> int:
            lowest = binding.constant("SLOT_MAY_USE_SHIFT")
            return value << binding.constant(f"SLOT_{name}_SHIFT") - lowest

        sink = Slot(target, key.rights | field("KIND", key.kind) | field("SET", key.level))
        return nothing(self.run("kdf", secret=Slot(source), msg=context, key=sink))

    def wrap(self, wrapping_key: int, slot: int, bound: bytes = b"") -> Result[bytes]:
        wrapped = Output(binding.constant("WRAPPED_BYTES"))
        slots = word("slot", wrapping_key), word("slot", slot)
        cycles = self.call("wrap", "key wrap", *slots, Input(bound), wrapped)
        return Result(wrapped.take(), *cycles)

    def unwrap(
        self, wrapping_key: int, wrapped: bytes, slot: int, bound: bytes = b""
    ) -> Result[None]:
        source, target = word("slot", wrapping_key), word("slot", slot)
        with self.lock, self.sequence():
            self.require_unclaimed([target])
            cycles = self.call("unwrap", "key wrap", source, Input(wrapped), Input(bound), target)
            self.platform.claim_slot(target)
        return Result(None, *cycles)
