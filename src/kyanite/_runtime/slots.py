"""The key slots, side ports and self-tests."""

from __future__ import annotations

from typing import NamedTuple

from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output
from kyanite._runtime.device import Device, Message, Result, nothing, one, pair
from kyanite._runtime.request import Destination, Origin, set_name, source, word
from kyanite._runtime.request import Port as Port
from kyanite._runtime.request import Shares as Shares
from kyanite._runtime.request import Slot as Slot
from kyanite._spec.operations import BY_NAME
from kyanite._spec.rows import SlotKind


class State(NamedTuple):
    """What a slot holds."""

    kind: SlotKind
    level: int
    rights: int


class SlotDevice(Device):
    """A `Device` with the calls that keep secrets off the bus, named as in the driver.

    A secret that goes to a slot or the sideload output is returned as empty bytes.
    """

    dsa_sign_with = Device.dsa_sign

    def slot_query(self, slot: int) -> State:
        state = binding.ffi().new("kyanite_slot_state *")
        self.call("slot_query", "key slots", word("slot", slot), state)
        return State(SlotKind(state.contents), state.set, state.rights)

    def slot_restrict(self, slot: Slot) -> Result[None]:
        return nothing(self.run("slot_restrict", slot=slot))

    def slot_erase(self, slot: int) -> Result[None]:
        return nothing(self.run("slot_erase", slot=Slot(slot)))

    def set_port_timeout(self, cycles: int) -> None:
        self.call("set_port_timeout", "entropy port", word("cycles", cycles))

    def kem_store(self, level: int, seed: Origin, slot: Slot) -> Result[None]:
        return nothing(self.run("kem_store", level, seed=seed, slot=slot))

    def dsa_store(self, level: int, seed: Origin, slot: Slot) -> Result[None]:
        return nothing(self.run("dsa_store", level, seed=seed, slot=slot))

    def kem_public_key(self, level: int, slot: int) -> Result[bytes]:
        return one(self.run("kem_keygen", level, seed=Slot(slot)), "ek")

    def dsa_public_key(self, level: int, slot: int) -> Result[bytes]:
        return one(self.run("dsa_keygen", level, seed=Slot(slot)), "pk")

    def kem_generate(self, level: int) -> Result[tuple[bytes, bytes]]:
        return pair(self.run("kem_keygen", level, seed=Port.ENTROPY), "ek", "dk")

    def dsa_generate(self, level: int) -> Result[tuple[bytes, bytes]]:
        return pair(self.run("dsa_keygen", level, seed=Port.ENTROPY), "pk", "sk")

    def kem_encaps_to(
        self, level: int, ek: bytes, m: Origin, to: Destination = None
    ) -> Result[tuple[bytes, bytes]]:
        return pair(self.run("kem_encaps", level, ek=ek, m=m, k=to), "c", "k")

    def kem_decaps_to(
        self, level: int, dk: Origin, c: bytes, to: Destination = None
    ) -> Result[bytes]:
        return one(self.run("kem_decaps", level, dk=dk, c=c, k=to), "k")

    def kem_pairwise_with(self, level: int, dk: Origin, m: Origin) -> Result[None]:
        return nothing(self.run("kem_pairwise", level, dk=dk, m=m))

    def derive(self, secret: Origin, message: Message, to: Destination = None) -> Result[bytes]:
        return one(self.run("derive", secret=secret, msg=message, out=to), "out")

    def take_secret(self) -> bytes | None:
        """What the sideload output holds, if the platform can reach it."""
        return self._when_free(self.platform.take_secret)

    def alerted(self) -> bool:
        """Whether a self-test or a fault check has failed since the last reset."""

        def work() -> bool:
            alerted = bool(self._driver.kyanite_alerted(self._state))
            self.platform.check()
            return alerted

        return self._when_free(work)

    def self_test(self) -> None:
        self._test("self_test", "self-test")

    def kem_test_new_key(self, level: int, ek: bytes, dk: Origin, m: Origin) -> None:
        name = set_name(BY_NAME["kem_keygen"], level)
        self._test("kem_test_new_key", name, level, Input(ek), source(dk), source(m))

    def dsa_test_new_key(self, level: int, pk: bytes, sk: Origin) -> None:
        name = set_name(BY_NAME["dsa_keygen"], level)
        self._test("dsa_test_new_key", name, level, Input(pk), source(sk))

    def _test(self, function: str, algorithm: str, *arguments: object) -> None:
        self.call(function, algorithm, *arguments, Output(binding.constant("SELF_TEST_BYTES")))
