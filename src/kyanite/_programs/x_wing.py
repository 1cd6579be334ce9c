"""X-Wing, as in draft-connolly-cfrg-xwing-kem of March 2026. The names are the draft's.

Each ladder is written before ML-KEM's steps, so that they run while it does.
"""

from __future__ import annotations

from kyanite._asm.builder import Program
from kyanite._asm.ir import Bytes
from kyanite._programs import ml_kem
from kyanite._spec.algorithms import ML_KEM_768 as KEM
from kyanite._spec.algorithms import CurveScheme
from kyanite._spec.instructions import Function

LABEL = b"\\.//^\\"


def key_room(p: Program) -> Bytes:
    """For ML-KEM's key generation. It mirrors the public key, so it comes first in the stash."""
    return p.stash(KEM.ek_bytes + 32)


def expand(
    p: Program, sk: Bytes, room: Bytes, pk_m: Bytes | None = None
) -> tuple[Bytes, Bytes, Bytes]:
    """expandDecapsulationKey. Gives sk_M, sk_X and pk_X, and writes pk_M if it has a place."""
    d_z, sk_x = p.hash(Function.SHAKE256, sk, into=96).split(64, 32)
    pk_x = p.copy(p.x25519(sk_x).result)
    sk_m = p.stash(KEM.dk_bytes)
    ml_kem.generate(KEM, p, d_z, pk_m, sk_m, room)
    for public_part in ml_kem.split_dk(KEM, sk_m)[1:3]:
        p.publish(public_part)
    return sk_m, sk_x, pk_x


def combiner(p: Program, ss_m: Bytes, ss_x: Bytes, ct_x: Bytes, pk_x: Bytes) -> None:
    p.hash(Function.SHA3_256, ss_m, ss_x, ct_x, pk_x, LABEL, into=p.argument("k"))


def keygen(_: CurveScheme, p: Program) -> None:
    """GenerateKeyPairDerand."""
    ek_m, ek_x = p.argument("ek").split(KEM.ek_bytes, 32)
    room = key_room(p)
    sk = p.copy(p.argument("seed"))
    *_private, pk_x = expand(p, sk, room, ek_m)
    p.copy(pk_x, ek_x)
    p.copy(sk, p.argument("dk"))


def encaps(_: CurveScheme, p: Program) -> None:
    """EncapsulateDerand."""
    pk_m, pk_x = p.argument("ek").split(KEM.ek_bytes, 32)
    m, ek_x = p.argument("m").pieces(2)
    c_m, c_x = p.argument("c").split(KEM.c_bytes, 32)
    m, ek_x, pk_x = p.copy(m), p.copy(ek_x), p.copy(pk_x)

    ct_x = p.copy(p.x25519(ek_x).result)
    ss_x = p.x25519(ek_x, pk_x).result
    ss_m = ml_kem.encapsulate(KEM, p, pk_m, m, c_m)
    p.copy(ct_x, c_x)
    combiner(p, ss_m, ss_x, ct_x, pk_x)


def decaps(_: CurveScheme, p: Program) -> None:
    """Decapsulate."""
    sk_m, sk_x, pk_x = expand(p, p.argument("dk"), key_room(p))
    ct_m, c_x = p.argument("c").split(KEM.c_bytes, 32)
    ct_x, ss_m = p.copy(c_x), p.stash(32)

    ss_x = p.x25519(sk_x, ct_x).result
    ml_kem.decapsulate(KEM, p, sk_m, ct_m, ss_m)
    combiner(p, ss_m, ss_x, ct_x, pk_x)
