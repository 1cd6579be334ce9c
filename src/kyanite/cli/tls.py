"""`kyanite provider` and `kyanite tls`."""

from __future__ import annotations


def register(subparsers: object) -> None:
    """Has no commands yet."""
