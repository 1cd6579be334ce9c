"""Diffie-Hellman on Curve25519 (RFC 7748, section 6.1). The ladder itself is in the unit."""

from __future__ import annotations

from kyanite._asm.builder import Program
from kyanite._asm.ir import Bytes
from kyanite._spec.algorithms import CurveScheme
from kyanite._spec.instructions import Error


def agree(p: Program, sk: Bytes, pk: Bytes) -> Bytes:
    """The shared secret, unless it is zero."""
    k, nonzero = p.x25519(sk, pk, checks=True)
    p.require(Error.LOW_ORDER, p.declassify(nonzero, "whether the peer's point has a low order"))
    return k


def keygen(_: CurveScheme, p: Program) -> None:
    """X25519(seed, 9)."""
    sk = p.copy(p.argument("seed"))
    p.copy(p.x25519(sk).result, p.argument("pk"))
    p.copy(sk, p.argument("sk"))


def shared(_: CurveScheme, p: Program) -> None:
    """X25519(sk, pk)."""
    p.copy(agree(p, p.argument("sk"), p.argument("pk")), p.argument("k"))


def ephemeral(_: CurveScheme, p: Program) -> None:
    """Both, for one side of an exchange whose peer has spoken first."""
    sk = p.copy(p.argument("sk"))
    k = p.copy(agree(p, sk, p.argument("pk")))
    p.copy(p.x25519(sk).result, p.argument("own_pk"))
    p.copy(k, p.argument("k"))
