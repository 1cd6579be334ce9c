"""The platform of a core that processes share, such as a board: sw/platform/kyanite_platform.h."""

from __future__ import annotations

import os
import weakref

from kyanite._build import host_library
from kyanite._runtime import binding
from kyanite._runtime.platform import Platform
from kyanite.errors import DeviceError, DeviceUnavailable, InputError, UnsupportedAlgorithm


class SharedPlatform(Platform):
    """The coprocessor that the C backend of `scheme` finds at `path`."""

    shared = True
    failure = DeviceUnavailable

    def __init__(self, scheme: str, driver: str, path: str) -> None:
        if driver != "kyanite":
            raise UnsupportedAlgorithm(f"{scheme}: reaches only the coprocessor")
        if not path or "\0" in path:
            raise InputError(f"{scheme}: must be followed by a path", "device")
        self.driver = binding.load(host_library.build())
        self._platform = binding.ffi().new("kyanite_platform *")
        if not self.driver.kyanite_platform_open(self._platform, os.fsencode(f"{scheme}:{path}")):
            raise DeviceUnavailable(self.fault())
        self._close = weakref.finalize(self, self.driver.kyanite_platform_close, self._platform)
        self._close.atexit = False  # a daemon thread may be using it, and the kernel frees it all
        self.transport = self._platform.transport

    def fault(self) -> str | None:
        return binding.text(self.driver.kyanite_platform_fault(self._platform))

    def reset(self) -> None:
        raise DeviceError("the host cannot reset this core; reset the board, or load it again")

    def recover(self) -> None:
        """The next turn cleans up, but the node may be gone for good."""
        self.suspect = True

    def close(self) -> None:
        self._close()

    def begin_turn(self) -> None:
        if not self.driver.kyanite_platform_has_turn(self._platform):
            while self.driver.kyanite_platform_must_wait(self._platform):
                pass  # signal handlers run here
            self.driver.kyanite_platform_begin(self._platform)
            self.check()

    def end_turn(self) -> None:
        # Every result has been checked by now, so a fault in this step spoils none.
        self.driver.kyanite_platform_end(self._platform)

    def offer_seed(self, seed: bytes | None) -> None:
        width = binding.constant("PLATFORM_ROOT_BYTES")
        if not self.driver.kyanite_platform_needs_root(self._platform):
            super().offer_seed(seed)
        elif seed is not None and len(seed) != width:
            raise DeviceError(f"the host can offer this sideload input only {width} bytes")
        elif seed or self.driver.kyanite_platform_has_turn(self._platform):
            self.begin_turn()
            self.driver.kyanite_platform_offer_root(self._platform, seed or b"", bool(seed))

    def claim_slot(self, slot: int) -> bool:
        return bool(self.driver.kyanite_platform_claim_slot(self._platform, slot))

    def release_slot(self, slot: int) -> None:
        self.driver.kyanite_platform_release_slot(self._platform, slot)

    def slot_owner(self, slot: int) -> int | None:
        return int(self.driver.kyanite_platform_slot_owner(self._platform, slot)) or None
