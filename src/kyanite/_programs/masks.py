"""What a host needs to keep secrets in shares: masks to split them with, and new shares for old."""

from __future__ import annotations

from kyanite._asm.builder import Program
from kyanite._programs import ml_kem
from kyanite._spec.algorithms import DsaSet, KemSet
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Function


def make(k: int, p: Program) -> None:
    """Uniform polynomials and bytes, with which the driver splits a plain secret."""
    seed = p.copy(p.argument("seed"))
    *polys, tail = p.argument("masks").split(*[384] * k, 64)
    for i, encoded in enumerate(polys):
        p.pack(EncodeFormat.PLAIN12, ml_kem.matrix(p, seed, 0, i), encoded)
    p.hash(Function.SHAKE256, seed, into=tail)


def reshare_key(s: KemSet, p: Program) -> None:
    """The same decapsulation key in new shares."""
    dk_pke, *public, z = ml_kem.split_dk(s, p.argument("dk"))
    new_pke, *new_rest = ml_kem.split_dk(s, p.argument("fresh"))
    s_hat = [p.unpack(DecodeFormat.PLAIN12, encoded) for encoded in dk_pke.pieces(s.k)]
    rest = [*map(p.copy, public), p.refresh(z)]
    for s_i, encoded in zip(s_hat, new_pke.pieces(s.k), strict=True):
        p.pack(EncodeFormat.PLAIN12, s_i, encoded)
    for kept, target in zip(rest, new_rest, strict=True):
        p.copy(kept, target)


def reshare_signing_key(s: DsaSet, p: Program) -> None:
    """The same ML-DSA private key in new shares."""
    lengths = (32, 32, s.tr_bytes, sum(s.sk_parts[1:3]), s.sk_parts[3])
    rho, key, tr, small, t0 = p.argument("sk").split(*lengths)
    *new_rest, new_small, new_t0 = p.argument("fresh").split(*lengths)
    count, name = s.ell + s.k, f"ETA{s.eta}"
    polys = [p.unpack(DecodeFormat[name], encoded) for encoded in small.pieces(count)]
    rest = [p.copy(rho), p.refresh(key), p.copy(tr), p.copy(t0)]
    for poly, encoded in zip(polys, new_small.pieces(count), strict=True):
        p.pack(EncodeFormat[name], poly, encoded)
    for kept, target in zip(rest, [*new_rest, new_t0], strict=True):
        p.copy(kept, target)


def reshare_secret(_: int, p: Program) -> None:
    """The same secret or seed in new shares."""
    p.copy(p.refresh(p.argument("secret")), p.argument("fresh"))
