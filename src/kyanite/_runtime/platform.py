"""What each kind of device implements: the way from a C driver to one core."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from kyanite.errors import DeviceError


class Platform(ABC):
    """One open core. Calls to it never overlap."""

    #: Whether other processes use the same core, a forked child among them.
    shared: ClassVar[bool] = False
    #: What a fault is raised as.
    failure: ClassVar[type[DeviceError]] = DeviceError

    #: The build that the platform made itself, such as "mid". A coprocessor is also asked.
    profile = ""
    #: Whether a fault has left it better to open the device again.
    suspect = False
    #: A library from `binding.load` that holds the core's C driver.
    driver: Any
    #: The `const kyanite_transport *` that the driver is to use.
    transport: Any

    @abstractmethod
    def fault(self) -> str | None:
        """A failure that the driver cannot see. It lasts until `reset`, or the next turn."""

    @abstractmethod
    def reset(self) -> None:
        """Reset the core, which empties its key slots, and take every buffer back."""

    @abstractmethod
    def close(self) -> None:
        """Give the core up. Nothing else may be called afterwards."""

    def check(self) -> None:
        """Raise any fault, and recover if so."""
        if fault := self.fault():
            self.recover()
            raise self.failure(fault)

    def recover(self) -> None:
        """Do what can be done about a fault, or a core that does not stop."""
        self.reset()

    def begin_turn(self) -> None:  # noqa: B027
        """Keep other processes from the core, unless that is so already."""

    def end_turn(self) -> None:  # noqa: B027
        """Let them in again. This is harmless without a turn."""

    def claim_slot(self, slot: int) -> bool:
        """Tell the core's other users that a key slot is ours, unless it is one of theirs."""
        return True

    def release_slot(self, slot: int) -> None:  # noqa: B027
        """Withdraw any such claim."""

    def slot_owner(self, slot: int) -> int | None:
        """The process in which another user claims the slot."""
        return None

    def cycles(self, counted: int) -> int:
        """How long the last command took. The core has `counted`; a platform may know better."""
        return counted

    def offer_seed(self, seed: bytes | None) -> None:
        """Hold a seed at the sideload input until the core takes it. None withdraws it."""
        if seed is not None:
            raise DeviceError("this device's sideload input cannot be reached from the host")

    def take_secret(self) -> bytes | None:
        """Take the sideload output's secret, if it has one."""
        raise DeviceError("this device's sideload output cannot be reached from the host")
