"""Keys that stay inside the core: its slots, its entropy and sideload ports, and its self-tests."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, Flag
from typing import Literal, Self

from kyanite import mldsa, mlkem, x25519, xwing
from kyanite._api.measure import record
from kyanite._runtime.coprocessor import SlotClaimed
from kyanite._runtime.device import one
from kyanite._runtime.hsm import HsmDevice
from kyanite._runtime.prehash import oid_and_digest
from kyanite._runtime.request import Destination, Format, Origin, Port, Slot, length_of
from kyanite._runtime.schemes import UNCHOSEN, choose, is_simulator
from kyanite._runtime.simulated_cores import find_profile
from kyanite._runtime.user_input import Buffer, Message, as_bytes, as_stream, quoted, require_length
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, X25519, X_WING, ParameterSet
from kyanite._spec.names import spelled
from kyanite._spec.operations import key_maker
from kyanite._spec.profiles import DEFAULT_PROFILE
from kyanite._spec.rows import SlotKind
from kyanite.errors import AccessDenied, FatalAlert, UnsupportedAlgorithm

__all__ = ["KeyStore", "Rights", "SlotState", "Wrapping"]

_Target = int | Literal["sideload"]
_PublicKey = (
    mlkem.MLKEMPublicKey | mldsa.MLDSAPublicKey | x25519.X25519PublicKey | xwing.XWingPublicKey
)

_SETS: dict[SlotKind, tuple[ParameterSet, ...]] = {
    SlotKind.KEM_SEED: KEM_SETS,
    SlotKind.DSA_SEED: DSA_SETS,
    SlotKind.X25519_KEY: (X25519,),
    SlotKind.XWING_SEED: (X_WING,),
}
#: The operation that makes each set's keys. The names of its others begin as that one's does.
_MAKERS = {each: key_maker(kind) for kind, sets in _SETS.items() for each in sets}
_PUBLIC_CLASSES: dict[str, type[_PublicKey]] = {
    "ML-KEM-512": mlkem.MLKEM512PublicKey,
    "ML-KEM-768": mlkem.MLKEM768PublicKey,
    "ML-KEM-1024": mlkem.MLKEM1024PublicKey,
    "ML-DSA-44": mldsa.MLDSA44PublicKey,
    "ML-DSA-65": mldsa.MLDSA65PublicKey,
    "ML-DSA-87": mldsa.MLDSA87PublicKey,
    "X25519": x25519.X25519PublicKey,
    "X-Wing": xwing.XWingPublicKey,
}
_OTHER_KINDS = {
    SlotKind.SECRET: "secret",
    SlotKind.WRAPPING_KEY: "wrapping key",
    SlotKind.ROOT: "root",
}
_MAY_BACKUP, _ROOTED = 32, 64
_RND_BYTES = length_of("dsa_sign", "rnd")


class Rights(Flag):
    """What may be done with a slot's key or secret."""

    NONE = 0
    USE = 1  #: It may sign, decapsulate or derive.
    EXPORT = 2  #: Secrets made from it may go to memory.
    SIDELOAD = 4  #: Secrets made from it may go to the sideload output.
    LOCKED = 8  #: Only a zeroize or a reset erases it.


# No member of `Rights`, or `~Rights.LOCKED` would let a key leave the core.
class Wrapping(Enum):
    """Under which keys a slot's key may be wrapped. It is chosen at the key's birth."""

    NEVER = 0
    ON_DEVICE = 16  #: Under a rooted key, which only this device can derive.
    BACKUP = 48  #: Under any wrapping key, also one that the host knows.


@dataclass(frozen=True)
class SlotState:
    """`holds` is a parameter set's name for a key, "secret", "wrapping key", "root", or None."""

    holds: str | None
    rights: Rights
    wrapping: Wrapping = Wrapping.NEVER
    rooted: bool = False  #: It came from the root key by the KDF alone.


class KeyStore:
    """A simulated core of its own, or else the slots of `device`. Threads may share it.

    It never reads KYANITE_DEVICE: a script that expects empty slots must not erase a board's.
    """

    def __init__(self, *, profile: str = UNCHOSEN, device: str | None = None) -> None:
        name = choose(profile, device, DEFAULT_PROFILE)
        self._name = find_profile(name).name if is_simulator(name) else name
        self._device = HsmDevice(self._name)
        self._lock = self._device.lock
        self._reserved: set[int] = set()
        self._untested: tuple[int, int] | None = None  # a process, and the slot that it is testing

    def __repr__(self) -> str:
        return f"<KeyStore on {self._name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give the device up. A real one keeps its keys, for whoever uses their slots next."""
        self._device.close()

    def reserve(self) -> int:
        """Return an empty slot that no other key store will fill, until this one erases it."""
        with self._lock, self._turn():
            for slot in self._device.slots:
                free = slot not in self._reserved and not self.state(slot).holds
                if free and self._device.platform.claim_slot(slot):
                    self._reserved.add(slot)
                    return slot
        raise AccessDenied("every slot is full or reserved")

    def self_test(self) -> None:
        """Run the known-answer tests. A failure raises `FatalAlert`."""
        with self._lock, self._turn():
            self._device.self_test()

    def generate(
        self,
        slot: int,
        algorithm: str,
        rights: Rights = Rights.USE,
        *,
        pairwise_test: bool = False,
        wrapping: Wrapping = Wrapping.NEVER,
    ) -> None:
        """Fill an empty slot with a key from the entropy port."""
        parameters, target = _find(algorithm), _slot(slot, rights, wrapping)
        if pairwise_test and parameters not in KEM_SETS + DSA_SETS:
            raise UnsupportedAlgorithm(f"{parameters.name} has no pairwise test")
        with self._lock, self._turn():
            if not pairwise_test:
                self._store(parameters, Port.ENTROPY, target)
                return
            # The test uses the key, and a key whose test did not finish must not stay.
            unlocked = (rights | Rights.USE) & ~Rights.LOCKED
            if self.state(slot).holds:
                raise AccessDenied(_occupied(target))
            try:
                self._untested = os.getpid(), slot
                self._store(parameters, Port.ENTROPY, _slot(slot, unlocked, wrapping))
                self._test_new_key(parameters, slot)
                self.restrict(slot, rights, wrapping=wrapping)
                self._untested = None
            finally:
                self._drop_untested()

    def load(
        self,
        slot: int,
        algorithm: str,
        seed: Buffer,
        rights: Rights = Rights.USE,
        *,
        sideload: bool = False,
        wrapping: Wrapping = Wrapping.NEVER,
    ) -> None:
        """Fill an empty slot with a key's seed, over the bus or through the sideload input."""
        parameters, target = _find(algorithm), _slot(slot, rights, wrapping)
        seed = require_length("seed", as_bytes(seed), length_of(_MAKERS[parameters].name, "seed"))
        with self._lock, self._turn():
            if sideload and self._device.masked:
                seed = self._device.split(seed)
            self._device.platform.offer_seed(seed if sideload else None)
            try:
                self._store(parameters, Port.SIDELOAD if sideload else seed, target)
            finally:
                self._device.platform.offer_seed(None)

    def state(self, slot: int) -> SlotState:
        """Return what kind of thing a slot holds, and its rights."""
        with self._lock, self._turn():
            kind, level, bits = self._device.slot_query(slot)
        holds = _SETS[kind][level].name if kind in _SETS else _OTHER_KINDS.get(kind)
        wrapping = (
            Wrapping.BACKUP if bits & _MAY_BACKUP else Wrapping(bits & Wrapping.ON_DEVICE.value)
        )
        return SlotState(holds, Rights(bits & (~Rights.NONE).value), wrapping, bool(bits & _ROOTED))

    def restrict(self, slot: int, rights: Rights, *, wrapping: Wrapping = Wrapping.NEVER) -> None:
        """Take away each right that is left out. `LOCKED` locks, and nothing unlocks."""
        with self._lock, self._turn(), _denied_as(lambda: f"slot {slot} is empty"):
            record("slot", "restrict", self._device.slot_restrict(_slot(slot, rights, wrapping)))

    def erase(self, slot: int) -> None:
        """Empty a slot that is not locked."""
        with self._lock, self._turn(), _denied_as(lambda: f"slot {slot} is locked"):
            record("slot", "erase", self._device.slot_erase(slot))
            self._reserved.discard(slot)

    def zeroize(self) -> None:
        """Erase every slot, locked or not, and the sideload output."""
        with self._lock, self._turn():
            self._device.zeroize()
            self._reserved.clear()

    def reset(self) -> None:
        """Reset the core. This erases all that `zeroize` does, and clears the alert."""
        with self._lock, self._turn():
            self._device.reset()
            self._reserved.clear()

    def public_key(self, slot: int) -> _PublicKey:
        """Return the public key of a slot's key. This needs no right."""
        with self._lock, self._turn():
            parameters = self._key_in(slot, tuple(_MAKERS), "key")
            result = self._device.run(_MAKERS[parameters].name, parameters.level, seed=Slot(slot))
        (public,) = record(parameters.name, "public_key", result).values()
        return _PUBLIC_CLASSES[parameters.name]._unchecked(public, self._name)

    def sign(
        self,
        slot: int,
        data: Message,
        context: Buffer | None = None,
        *,
        prehash: str | None = None,
        deterministic: bool = False,
    ) -> bytes:
        """Sign as `MLDSAPrivateKey.sign` does, hedged from the entropy port."""
        format: Format = "pure" if prehash is None else "prehash"
        message = as_stream(data) if prehash is None else oid_and_digest(prehash, data)
        with self._lock, self._turn():
            parameters = self._key_in(slot, DSA_SETS, "ML-DSA key")
            with _denied_as(lambda: self._obstacle(slot, None)):
                result = self._device.dsa_sign_with(
                    parameters.level,
                    Slot(slot),
                    message,
                    rnd=bytes(_RND_BYTES) if deterministic else Port.ENTROPY,
                    context=b"" if context is None else as_bytes(context),
                    format=format,
                )
        return record(parameters.name, "sign", result)

    def encapsulate_into(
        self,
        public_key: mlkem.MLKEMPublicKey | xwing.XWingPublicKey,
        target: _Target,
        rights: Rights = Rights.USE,
    ) -> bytes:
        """Put a fresh shared secret into `target`, and return its ciphertext."""
        if not isinstance(public_key, mlkem.MLKEMPublicKey | xwing.XWingPublicKey):
            raise TypeError("encapsulation needs an ML-KEM public key, or an X-Wing one")
        key, ek = _find(public_key.algorithm), public_key.public_bytes_raw()
        to = _into(target, rights)
        with self._lock, self._turn(), _denied_as(lambda: _occupied(to)):
            result = self._device.run(_named(key, "encaps"), key.level, ek=ek, m=Port.ENTROPY, k=to)
        return record(key.name, "encaps", one(result, "c"))

    def decapsulate(self, slot: int, ciphertext: Buffer) -> bytes:
        """Return the shared secret. This needs `EXPORT`."""
        return self._decapsulate(slot, ciphertext, None)

    def decapsulate_into(
        self, slot: int, ciphertext: Buffer, target: _Target, rights: Rights = Rights.USE
    ) -> None:
        """Put the shared secret into `target`."""
        self._decapsulate(slot, ciphertext, _into(target, rights))

    def exchange(self, slot: int, peer_public_key: x25519.X25519PublicKey) -> bytes:
        """Return the X25519 secret of a slot's key and a peer's. This needs `EXPORT`."""
        return self._exchange(slot, peer_public_key, None)

    def exchange_into(
        self,
        slot: int,
        peer_public_key: x25519.X25519PublicKey,
        target: _Target,
        rights: Rights = Rights.USE,
    ) -> None:
        """Put that secret into `target`."""
        self._exchange(slot, peer_public_key, _into(target, rights))

    def derive(self, slot: int, label: Message) -> bytes:
        """Return 32 bytes of SHAKE256(the slot's secret ‖ label). This needs `EXPORT`."""
        return self._derive(slot, label, None)

    def derive_into(
        self, slot: int, label: Message, target: _Target, rights: Rights = Rights.USE
    ) -> None:
        """Put those bytes into `target`."""
        self._derive(slot, label, _into(target, rights))

    def take_sideloaded(self) -> bytes | None:
        """Play the block behind the sideload output: take its secret, if it has one."""
        with self._lock, self._turn():
            secret = self._device.take_secret()
        return self._device.join(secret) if secret and self._device.masked else secret

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """What to hold, inside the lock, while reading a slot's state and acting on it."""
        outermost = not self._device.in_sequence
        with self._device.sequence():
            if outermost:
                self._drop_untested()  # its test was cut short by a fork, or by a broken line
            yield

    def _drop_untested(self) -> None:
        if self._untested:
            process, slot = self._untested
            kind, _, rights = self._device.slot_query(slot)
            # A forked child has only a copy of a simulator, but shares a real core with its parent.
            platform = self._device.platform
            ours = not platform.shared or (process == os.getpid() and not platform.slot_owner(slot))
            # It is locked only once it has passed.
            if ours and kind != SlotKind.EMPTY and not rights & Rights.LOCKED.value:
                self._device.slot_erase(slot)
            self._untested = None

    def _store(self, parameters: ParameterSet, seed: Origin, slot: Slot) -> None:
        def cause() -> str:
            if seed is not Port.SIDELOAD or self.state(slot.number).holds:
                return _occupied(slot)
            return "a sideloaded seed cannot be wrapped, and a port for the root key gives none"

        operation = _named(parameters, "store")
        with _denied_as(cause):
            result = self._device.run(operation, parameters.level, seed=seed, slot=slot)
        record(parameters.name, "store", result)

    def _test_new_key(self, parameters: ParameterSet, slot: int) -> None:
        public = self.public_key(slot).public_bytes_raw()
        if parameters in KEM_SETS:
            self._device.kem_test_new_key(parameters.level, public, Slot(slot), Port.ENTROPY)
        else:
            self._device.dsa_test_new_key(parameters.level, public, Slot(slot))

    def _key_in(self, slot: int, sets: tuple[ParameterSet, ...], what: str) -> ParameterSet:
        holds = self.state(slot).holds
        for parameters in sets:
            if parameters.name == holds:
                return parameters
        if self._device.alerted():
            raise FatalAlert(f"slot {slot} was erased when a self-test failed")
        raise AccessDenied(f"slot {slot} holds no {what}")

    def _decapsulate(self, slot: int, ciphertext: Buffer, to: Destination) -> bytes:
        c = as_bytes(ciphertext)
        with self._lock, self._turn():
            key = self._key_in(slot, (*KEM_SETS, X_WING), "ML-KEM key, and no X-Wing key")
            with _denied_as(lambda: self._obstacle(slot, to)):
                result = self._device.run(
                    _named(key, "decaps"), key.level, dk=Slot(slot), c=c, k=to
                )
        return record(key.name, "decaps", one(result, "k"))

    def _exchange(self, slot: int, peer: x25519.X25519PublicKey, to: Destination) -> bytes:
        if not isinstance(peer, x25519.X25519PublicKey):
            raise TypeError("an exchange needs an X25519 public key")
        pk = peer.public_bytes_raw()
        with self._lock, self._turn():
            self._key_in(slot, (X25519,), "X25519 key")
            with _denied_as(lambda: self._obstacle(slot, to)):
                result = self._device.run("x25519_shared", sk=Slot(slot), pk=pk, k=to)
        return record(X25519.name, "shared", one(result, "k"))

    def _derive(self, slot: int, label: Message, to: Destination) -> bytes:
        def cause() -> str:
            is_secret = self.state(slot).holds == "secret"
            return self._obstacle(slot, to) if is_secret else f"slot {slot} holds no secret"

        with self._lock, self._turn(), _denied_as(cause):
            result = self._device.derive(Slot(slot), as_stream(label), to)
        return record("SHAKE256", "derive", result)

    def _obstacle(self, slot: int, to: Destination) -> str:
        """Why the core denied the use of a slot that holds the right kind of thing."""
        held = self.state(slot).rights
        ways_out: dict[Destination, Rights] = {None: Rights.EXPORT, Port.SIDELOAD: Rights.SIDELOAD}
        for right in Rights.USE, Rights.NONE if isinstance(to, Slot) else ways_out[to]:
            if right not in held:
                return f"slot {slot} lacks the right {right.name}"
        return _occupied(to)


@contextmanager
def _denied_as(cause: Callable[[], str]) -> Iterator[None]:
    """The core alone decides, but has one error bit for every denial. This names the cause."""
    try:
        yield
    except SlotClaimed:
        raise
    except AccessDenied:
        raise AccessDenied(cause()) from None


def _named(parameters: ParameterSet, step: str) -> str:
    return _MAKERS[parameters].name.replace("keygen", step)


def _occupied(to: Destination) -> str:
    if isinstance(to, Slot):
        return f"slot {to.number} is not empty"
    return "the sideload output's last secret has not been taken"


def _find(algorithm: str) -> ParameterSet:
    for parameters in _MAKERS:
        if parameters.name == spelled(algorithm, _PUBLIC_CLASSES):
            return parameters
    choices = ", ".join(_PUBLIC_CLASSES)
    raise UnsupportedAlgorithm(f"unknown algorithm {quoted(algorithm)}; a slot holds {choices}")


def _into(target: _Target, rights: Rights) -> Destination:
    return Port.SIDELOAD if target == "sideload" else _slot(target, rights)


def _slot(number: int, rights: Rights, wrapping: Wrapping = Wrapping.NEVER) -> Slot:
    if not isinstance(rights, Rights):
        raise TypeError(f"rights must be Rights, not {type(rights).__name__}")
    return Slot(number, rights.value | Wrapping(wrapping).value)
