"""X25519 from pyca/cryptography, and X-Wing as its draft builds it from that and ML-KEM."""

import hashlib

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from kyber_py.ml_kem import ML_KEM_768

BASE = (9).to_bytes(32, "little")
P = 2**255 - 19
_ORDER_8 = (
    325606250916557431795983626356110631294008115727848805560023387167927233504,
    39382357235489614581723060781553021112529911719440698176882885853963445705823,
)
#: Each u that makes every secret zero, with the two that are not reduced.
LOW_ORDER = [u.to_bytes(32, "little") for u in (0, 1, P - 1, P, P + 1, *_ORDER_8)]


def x25519(k, u=BASE):
    if u in LOW_ORDER:
        return bytes(32)  # which pyca refuses to give
    return X25519PrivateKey.from_private_bytes(k).exchange(X25519PublicKey.from_public_bytes(u))


def _expand(seed):
    expanded = hashlib.shake_256(seed).digest(96)
    return *ML_KEM_768.key_derive(expanded[:64]), expanded[64:]


def _combine(*parts):
    return hashlib.sha3_256(b"".join(parts) + bytes.fromhex("5c2e2f2f5e5c")).digest()


def xwing_keygen(seed):
    pk_m, _, sk_x = _expand(seed)
    return pk_m + x25519(sk_x)


def xwing_encaps(ek, m):
    """The ciphertext and the secret."""
    ss_m, ct_m = ML_KEM_768._encaps_internal(ek[:-32], m[:32])
    ct_x = x25519(m[32:])
    return ct_m + ct_x, _combine(ss_m, x25519(m[32:], ek[-32:]), ct_x, ek[-32:])


def xwing_decaps(seed, c):
    _, sk_m, sk_x = _expand(seed)
    return _combine(ML_KEM_768.decaps(sk_m, c[:-32]), x25519(sk_x, c[-32:]), c[-32:], x25519(sk_x))
