"""Loadable programs."""

from __future__ import annotations


def register(subparsers: object) -> None:
    """Has no commands yet."""
