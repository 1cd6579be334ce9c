"""A key store whose keys outlast their slots: a root key, a KDF, a key wrap, and KMAC."""

from __future__ import annotations

from kyanite._api.measure import record
from kyanite._runtime.request import Origin, Port, Slot, length_of
from kyanite._runtime.slots import State
from kyanite._runtime.user_input import Buffer, Message, as_bytes, as_stream, quoted, require_length
from kyanite._spec.algorithms import KMAC_FUNCTIONS
from kyanite._spec.names import spelled
from kyanite._spec.operations import key_maker
from kyanite._spec.rows import OPTIONAL_KINDS, SlotKind
from kyanite.errors import UnsupportedAlgorithm
from kyanite.keystore import _SETS, KeyStore, Rights, Wrapping, _denied_as, _occupied, _slot

__all__ = ["HSM"]

_SECRET_BYTES = length_of("secret_store", "seed")
_KMACS = {function.name: function for function in KMAC_FUNCTIONS}
#: What the KDF can make, by the name that `SlotState.holds` gives it.
_KEYS = {
    **{each.name: (kind, each.level) for kind, sets in _SETS.items() for each in sets},
    "secret": (SlotKind.SECRET, 0),
    "wrapping key": (SlotKind.WRAPPING_KEY, 0),
}


class HSM(KeyStore):
    """A `KeyStore` that also derives, wraps and unwraps keys."""

    def load_root(self, slot: int, value: Buffer | None = None) -> None:
        """Fill an empty slot from the sideload input. `value` plays the fuses behind that port."""
        root = None if value is None else require_length("value", as_bytes(value), _SECRET_BYTES)
        device = self._device
        with self._lock, self._turn(), _denied_as(lambda: _occupied(Slot(slot))):
            if root is not None:
                device.platform.offer_seed(device.split(root) if device.masked else root)
            try:
                record("root", "store", device.root_store(slot))
            finally:
                device.platform.offer_seed(None)

    def reserve_sideload(self) -> None:
        """Until a reset, let the sideload input give nothing but the root key."""
        with self._lock, self._turn():
            self._device.reserve_sideload()

    def store_secret(
        self,
        slot: int,
        secret: Buffer | None = None,
        rights: Rights = Rights.USE,
        *,
        wrapping: Wrapping = Wrapping.NEVER,
    ) -> None:
        """Fill an empty slot with 32 bytes, by default from the entropy port."""
        target = _slot(slot, rights, wrapping)
        origin: Origin = Port.ENTROPY
        if secret is not None:
            origin = require_length("secret", as_bytes(secret), _SECRET_BYTES)
        with self._lock, self._turn(), _denied_as(lambda: _occupied(target)):
            record("secret", "store", self._device.secret_store(origin, target))

    def kmac(
        self, slot: int, data: Message, length: int, custom: Buffer = b"", *, name: str = "KMAC256"
    ) -> bytes:
        """Return KMAC of `data` under a slot's secret. This needs `EXPORT`."""
        function = _KMACS[_known("function", name, list(_KMACS))]
        arguments = Slot(slot), as_bytes(custom), as_stream(data), length

        def cause() -> str:
            return self._unfit(slot, "secret") or self._obstacle(slot, None)

        with self._lock, self._turn(), _denied_as(cause):
            return record(function.name, "mac", self._device.kmac(function.index, *arguments))

    def kdf(
        self,
        slot: int,
        context: Message,
        target: int,
        key: str,
        rights: Rights = Rights.USE,
        *,
        wrapping: Wrapping = Wrapping.NEVER,
    ) -> None:
        """Derive into `target` a "secret", a "wrapping key", or a key of the named parameter set.

        `slot` holds a secret or the root. Other rights give an unrelated key.
        """
        sink = _slot(target, rights, wrapping)
        key = _known("key", key, list(_KEYS))
        wanted = State(*_KEYS[key], rights.value | wrapping.value)
        if (
            wanted.kind in OPTIONAL_KINDS
            and key_maker(wanted.kind).name not in self._device.operations
        ):
            raise UnsupportedAlgorithm(f"profile {self._device.profile} has no {key}")

        def cause() -> str:
            too_much = f"slot {slot} lacks a right that the new key would inherit"
            return self._unfit(slot, "secret", "root") or self._taken(sink) or too_much

        with self._lock, self._turn(), _denied_as(cause):
            record("KMAC256", "kdf", self._device.kdf(slot, as_stream(context), target, wanted))

    def wrap(self, wrapping_key: int, slot: int, bound: Buffer = b"") -> bytes:
        """Return a slot's key, encrypted. `unwrap` must be given the same `bound`."""

        def forbidden() -> str:
            state = self.state(slot)
            if state.wrapping is Wrapping.ON_DEVICE:
                return f"slot {slot} may be wrapped only under a rooted key"
            return f"slot {slot} {'may not be wrapped' if state.holds else 'is empty'}"

        def cause() -> str:
            return self._unfit(wrapping_key, "wrapping key") or forbidden()

        with self._lock, self._turn(), _denied_as(cause):
            return record("KMAC256", "wrap", self._device.wrap(wrapping_key, slot, as_bytes(bound)))

    def unwrap(self, wrapping_key: int, wrapped: Buffer, slot: int, bound: Buffer = b"") -> None:
        """Restore a wrapped key into an empty slot. One that is not genuine raises `InputError`."""

        def cause() -> str:
            forged = f"the wrapped key claims to be rooted, and slot {wrapping_key} is not"
            return self._unfit(wrapping_key, "wrapping key") or self._taken(Slot(slot)) or forged

        with self._lock, self._turn(), _denied_as(cause):
            result = self._device.unwrap(wrapping_key, as_bytes(wrapped), slot, as_bytes(bound))
        record("KMAC256", "unwrap", result)

    def _unfit(self, slot: int, *kinds: str) -> str | None:
        state = self.state(slot)
        if state.holds not in kinds:
            return f"slot {slot} holds no {' or '.join(kinds)}"
        return None if Rights.USE in state.rights else f"slot {slot} lacks the right USE"

    def _taken(self, slot: Slot) -> str | None:
        return _occupied(slot) if self.state(slot.number).holds else None


def _known(what: str, name: str, choices: list[str]) -> str:
    found = spelled(name, choices)
    if found not in choices:
        raise UnsupportedAlgorithm(
            f"unknown {what} {quoted(name)}; choose from {', '.join(choices)}"
        )
    return found
