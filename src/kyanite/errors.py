"""The exceptions that Kyanite raises. No message ever holds secret bytes."""

from __future__ import annotations

from cryptography import exceptions as _pyca

__all__ = [
    "AccessDenied",
    "AlreadyFinalized",
    "DeviceError",
    "DeviceUnavailable",
    "FatalAlert",
    "InputError",
    "InvalidSignature",
    "KyaniteError",
    "PortError",
    "ToolchainError",
    "UnsupportedAlgorithm",
]


class KyaniteError(Exception):
    """The base of every exception below."""


class InputError(KyaniteError, ValueError):
    """An input was refused. `reason` names the check that it failed, such as "length"."""

    def __init__(self, message: str, reason: str) -> None:
        # Both go into `args`, so that the exception can be pickled back from a worker process.
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class InvalidSignature(KyaniteError, _pyca.InvalidSignature):
    """The signature does not verify."""


class UnsupportedAlgorithm(KyaniteError, _pyca.UnsupportedAlgorithm):
    """The algorithm is unknown, or the profile is built without it."""

    def __init__(self, *args: object) -> None:
        super().__init__("")  # pyca's insists on a message
        self.args = args


class AlreadyFinalized(KyaniteError, _pyca.AlreadyFinalized):
    """A hasher was used after it gave its result."""


class DeviceError(KyaniteError):
    """The core or its bus failed, or the core's state kept it from running a command."""


class DeviceUnavailable(DeviceError):
    """A real device is missing, forbidden, silent, busy or no Kyanite core, or its line is bad."""


class AccessDenied(DeviceError):
    """A slot's state, its rights or a lock forbids the command."""


class PortError(DeviceError):
    """The entropy port or the sideload input gave nothing in time, or the entropy is stuck."""


class FatalAlert(DeviceError):
    """A self-test or a fault check has failed. The slots are erased, and the core needs a reset."""


class ToolchainError(KyaniteError):
    """A tool is missing, or the simulation model could not be built."""
