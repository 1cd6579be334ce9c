"""Round-3 Kyber, on ML-KEM's routines.

Key generation is ML-KEM's, with nothing appended to the seed. The rest differs only in its hashes,
and in checking no key.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from kyanite._asm.builder import Keep, Program
from kyanite._programs import ml_kem
from kyanite._programs.ml_kem import G, H, decode_c, decode_ek, decrypt, encrypt, split_c, split_dk
from kyanite._spec.algorithms import KEM_SETS, KemSet
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Function

KDF = Function.SHAKE256
SETS = {f"Kyber{256 * s.k}": replace(s, name=f"Kyber{256 * s.k}", oid="") for s in KEM_SETS}

keygen = partial(ml_kem.keygen, separated=False)


def encaps(s: KemSet, p: Program) -> None:
    """Kyber.CCAKEM.Enc."""
    ek, c_out = p.argument("ek"), p.argument("c")
    c = split_c(s, p.stash(s.c_bytes))  # first in the stash, to mirror DATA
    m_h, rho = p.stash(64), p.stash(32)
    m, h = m_h.pieces(2)

    t_hat = list(decode_ek(s, p, DecodeFormat.PLAIN12, ek))
    p.hash(H, *t_hat, Keep(ek[-32:], rho), into=h)
    p.hash(H, p.argument("m"), into=m)
    k_bar, r = p.hash(G, m_h, into=64).pieces(2)
    encrypted = encrypt(s, p, (part.poly for part in t_hat), rho, m, r)
    for i, format, poly in encrypted:
        p.pack(format, poly, split_c(s, c_out)[i], c[i])
    p.hash(KDF, k_bar, p.hash(H, *c, into=32), into=p.argument("k"))


def decaps(s: KemSet, p: Program) -> None:
    """Kyber.CCAKEM.Dec."""
    dk_pke, dk_ek, dk_h, z = split_dk(s, p.argument("dk"))
    keys = p.stash(96, align=64)  # z, then K̄′ and r′
    m_h, c, chosen = p.stash(64), p.stash(s.c_bytes), p.stash(32)
    m, h = m_h.pieces(2)

    ciphertext = decode_c(s, p, p.argument("c"), copy=c)
    c_hash = p.hash(H, *ciphertext, into=32)
    p.pack(EncodeFormat.COMPRESS1, decrypt(s, p, dk_pke, ciphertext), m)
    t_hat = [p.run(part).poly for part in decode_ek(s, p, DecodeFormat.PLAIN12, dk_ek)]
    rho = p.copy(dk_ek[-32:])
    p.copy(dk_h, h)
    p.copy(z, keys[:32])
    r = p.hash(G, m_h, into=keys[32:])[32:]

    again = encrypt(s, p, t_hat, rho, m, r)
    differs = [p.compare_secretly(split_c(s, c)[i], format, poly) for i, format, poly in again]
    p.select(differs, keys[:64], chosen)
    p.hash(KDF, chosen, c_hash, into=p.argument("k"))
