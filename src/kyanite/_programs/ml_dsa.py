"""ML-DSA (FIPS 204). Numbers in comments are the steps of the algorithm that a docstring names.

The matrix is never stored: each entry is sampled just before its one use, while the lanes work.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kyanite._asm.builder import Check, Keep, Message, Program
from kyanite._asm.ir import Bytes, Poly
from kyanite._spec import rows
from kyanite._spec.algorithms import DsaSet
from kyanite._spec.formats import DSA_Q, DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Error, Function

H = Function.SHAKE256
_REJECTION = "FIPS 204 lets the rejection of an attempt show"
_ACCEPTED = "z and w - cs₂, once both have passed their checks"
_T = "t, whose high bits are the public key"

MessageHash = Callable[[Program, Bytes, Bytes], None]


def _by_set(s: DsaSet, name: str) -> EncodeFormat:
    return EncodeFormat[f"{name}{s.k}{s.ell}"]


def _by_gamma2(s: DsaSet, name: str) -> EncodeFormat:
    return EncodeFormat[f"{name}{s.gamma2_divisor}"]


def _split_pk(s: DsaSet, pk: Bytes) -> list[Bytes]:
    """ρ, then each polynomial of t₁ (algorithm 22)."""
    return pk.split(32, *[320] * s.k)


def _split_sk(s: DsaSet, sk: Bytes) -> tuple[Bytes, list[Bytes], list[Bytes], list[Bytes]]:
    """ρ ‖ K ‖ tr, and each polynomial of s₁, s₂ and t₀ (algorithm 24)."""
    seeds, s1, s2, t0 = sk.split(*s.sk_parts)
    return seeds, s1.pieces(s.ell), s2.pieces(s.k), t0.pieces(s.k)


def _split_signature(s: DsaSet, signature: Bytes) -> tuple[Bytes, list[Bytes], Bytes]:
    """c̃, each polynomial of z, and the hints (algorithm 26)."""
    c_tilde, z, hints = signature.split(*s.sig_parts)
    return c_tilde, z.pieces(s.ell), hints


def _commitment(s: DsaSet, p: Program) -> tuple[Bytes, list[Bytes], list[Bytes]]:
    """Room for μ and each polynomial of w₁, and the same bytes as the parts of c̃'s hash.

    The last polynomial is a part of its own, so that the hash can start before it is made.
    """
    w1_bytes = 32 * (s.gamma2_divisor // 2 - 1).bit_length()
    whole = p.stash(64 + s.k * w1_bytes)
    mu, *w1 = whole.split(64, *[w1_bytes] * s.k)
    return mu, w1, [whole[:-w1_bytes], w1[-1]]


def _hash_message(p: Program, tr: Bytes, mu: Bytes) -> None:
    """μ = H(tr ‖ M′), unless the host supplies μ itself."""
    p.hash(H, tr, Message(formatted=True), into=mu)
    p.replace_by_external_mu(mu)


def _row(p: Program, rho: Bytes, i: int, vector: list[Poly], total: Poly | None = None) -> Poly:
    """total + Σ Â[i, j] ∘ vector[j], with ExpandA (algorithm 32)."""
    for j, element in enumerate(vector):
        entry = p.sample(DecodeFormat.DSA_UNIFORM, Function.SHAKE128, rho, bytes([j, i]))
        total = p.mac(total, entry, element)
    assert total
    return total


def _challenge(s: DsaSet, p: Program, c_tilde: Bytes) -> Poly:
    """NTT(SampleInBall(c̃))."""
    return p.ntt(p.sample(DecodeFormat[f"BALL{s.tau}"], H, c_tilde))


def _small(s: DsaSet, p: Program, encoded: Bytes, checks: list[Check]) -> Poly:
    """A polynomial of s₁ or s₂ from a private key, with the test of its range."""
    poly = p.unpack(DecodeFormat[f"ETA{s.eta}"], encoded)
    in_range = p.check(EncodeFormat[f"NORM_ETA{s.eta}"], poly)
    checks.append(p.declassify(in_range, "whether a private key is well formed"))
    return poly


def keygen(s: DsaSet, p: Program, separated: bool = True) -> None:
    """ML-DSA.KeyGen_internal on the host's buffers."""
    t1 = p.stash(s.pk_bytes)[32:]
    generate(s, p, p.argument("seed"), p.argument("pk"), p.argument("sk"), t1, separated)


def generate(
    s: DsaSet, p: Program, xi: Bytes, pk: Bytes, sk: Bytes, t1: Bytes, separated: bool = True
) -> None:
    """ML-DSA.KeyGen_internal (algorithm 6).

    `t1` mirrors that part of `pk` in the stash. Round 3 had no domain separation.
    """
    sk_seeds, sk_s1, sk_s2, sk_t0 = _split_sk(s, sk)
    pk_out = _split_pk(s, pk)
    seeds = p.reveal(p.room(rows.Part(32), rows.Part(96, rows.Secrecy.XOR)), "ρ, which is public")
    p.hash(H, xi, bytes([s.k, s.ell]) if separated else b"", into=seeds)  # 1
    rho, rho_prime, key = seeds.split(32, 64, 32)

    def expand_s(index: int, encoded: Bytes) -> Poly:
        poly = p.sample(DecodeFormat[f"BOUNDED{s.eta}"], H, rho_prime, bytes([index, 0]))
        p.pack(EncodeFormat[f"ETA{s.eta}"], poly, encoded)  # 10
        return poly

    s1_hat = [p.ntt(expand_s(j, encoded)) for j, encoded in enumerate(sk_s1)]  # 4
    s2 = [expand_s(s.ell + i, encoded) for i, encoded in enumerate(sk_s2)]
    p.copy(rho, pk_out[0])
    p.copy(rho, sk_seeds[:32])
    p.copy(key, sk_seeds[32:64])
    for i in range(s.k):
        t = p.unmask(p.intt(_row(p, rho, i, s1_hat), plus=s2[i]), _T)  # 3, 5
        p.pack(EncodeFormat.T1, t, pk_out[1 + i], t1.pieces(s.k)[i])  # 6, 8
        p.pack(EncodeFormat.T0, t, sk_t0[i])
    p.hash(H, rho, t1[:-320], t1[-320:], into=sk_seeds[64:])  # 9


def check_sk(s: DsaSet, p: Program) -> None:
    """Recomputes steps 5 to 9 of algorithm 6 from a private key, and gives its public key."""
    sk_seeds, sk_s1, sk_s2, sk_t0 = _split_sk(s, p.argument("sk"))
    pk = p.stash(s.pk_bytes)
    rho, *t1 = _split_pk(s, pk)
    p.copy(sk_seeds[:32], rho)

    checks: list[Check] = []
    s1_hat = [p.ntt(_small(s, p, encoded, checks)) for encoded in sk_s1]
    s2 = [_small(s, p, encoded, checks) for encoded in sk_s2]
    p.require(Error.KEY_RANGE, *checks)

    checks = []
    for i in range(s.k):
        t = p.unmask(p.intt(_row(p, rho, i, s1_hat), plus=s2[i]), _T)
        p.pack(EncodeFormat.T1, t, t1[i])
        checks.append(p.compare(sk_t0[i], EncodeFormat.T0, t))
    checks.append(p.compare_hash(sk_seeds[64:], H, pk))
    reason = "whether a private key is consistent"
    p.require(Error.KEY_MISMATCH, *(p.declassify(check, reason) for check in checks))
    p.copy(pk, p.argument("pk"))


def _hints(s: DsaSet, p: Program, i: int, r: Poly, ct0_hat: Poly) -> Iterator[Check]:
    """MakeHint(-ct₀, r + ct₀) for one polynomial, with the checks of step 28."""
    p.compare_high_bits(_by_gamma2(s, "HINT_BASE"), i, r)
    if s.tau << 12 < (DSA_Q - 1) // s.gamma2_divisor:
        moved = p.intt(ct0_hat, plus=r)  # ‖ct₀‖ ≤ τ·2¹² cannot reach γ₂
    else:
        ct0 = p.intt(ct0_hat)
        yield p.check(_by_gamma2(s, "NORM_GAMMA"), ct0)
        moved = p.add(r, ct0)
    yield p.compare_high_bits(_by_gamma2(s, "HINT_MAKE"), i, moved)


def sign(
    s: DsaSet, p: Program, hash_message: MessageHash = _hash_message, hedged: bool = True
) -> None:
    """ML-DSA.Sign_internal (algorithm 7)."""
    sk_seeds, sk_s1, sk_s2, sk_t0 = _split_sk(s, p.argument("sk"))
    sig_c_tilde, sig_z, sig_hints = _split_signature(s, p.argument("sig"))
    p.limit_hints(s.omega)

    checks: list[Check] = []
    t0_hat = [p.ntt(p.unpack(DecodeFormat.T0, encoded)) for encoded in sk_t0]  # 1, 4
    s1_hat = p.stack(_small(s, p, encoded, checks) for encoded in sk_s1)  # 2
    rho, key, tr = p.copy(sk_seeds).split(32, 32, s.tr_bytes)
    mu, w1, commitment = _commitment(s, p)
    hash_message(p, tr, mu)  # 6
    rnd = [p.used_once(p.argument("rnd"))] if hedged else []
    rho_2 = p.hash(H, key, *rnd, mu, into=64)  # 7
    s2_hat = p.stack(_small(s, p, encoded, checks) for encoded in sk_s2)  # 3
    p.require(Error.KEY_RANGE, *checks)

    def mask(j: int) -> Poly:
        """ExpandMask (algorithm 34). The counter is κ."""
        gamma1 = DecodeFormat[f"GAMMA{s.gamma1_bits}"]
        return p.sample(gamma1, H, rho_2, bytes([j, 0]), add_counter=True)

    p.begin_prefetched_attempts(counter_step=s.ell)  # 10, 31
    y_hat = [p.ntt(mask(j)) for j in range(s.ell)]  # 11
    w = []
    for i in range(s.k):
        w.append(p.intt(_row(p, rho, i, y_hat)))  # 5, 12
        p.pack(_by_gamma2(s, "HIGH"), w[i], p.reveal(w1[i], "w₁, of every attempt"))  # 13
    c_tilde = p.hash(H, *commitment, into=s.lambda_bits // 4)  # 15
    c_hat = _challenge(s, p, c_tilde)  # 16, 17

    r: list[Poly] = []
    z: list[Poly] = []

    def bounds() -> Iterator[Check]:
        """The likeliest rejection comes first."""
        for r_i in p.add_products(w, c_hat, s2_hat, subtract=True):  # 19
            r.append(r_i)
            yield p.check(_by_set(s, "LOW_NORM"), r_i)  # 21
        for z_j in p.add_products(map(mask, range(s.ell)), c_hat, s1_hat):  # 18, 20
            z.append(z_j)
            yield p.check(_by_set(s, "NORM_Z"), z_j)

    p.retry_unless_all(bounds(), _REJECTION)  # 23
    checks = []
    for i in range(s.k):
        ct0_hat = p.mac(None, t0_hat[i], c_hat)  # 25
        checks += _hints(s, p, i, p.unmask(r[i], _ACCEPTED), ct0_hat)  # 26
    p.retry_unless(*(p.declassify(check, _REJECTION) for check in checks))  # 28

    p.copy(c_tilde, sig_c_tilde)  # 33
    for z_j, encoded in zip(z, sig_z, strict=True):
        p.pack(EncodeFormat[f"GAMMA{s.gamma1_bits}"], p.unmask(z_j, _ACCEPTED), encoded)
    p.store_hints(sig_hints)


def verify(s: DsaSet, p: Program, hash_message: MessageHash = _hash_message) -> None:
    """ML-DSA.Verify_internal (algorithm 8)."""
    sig_c_tilde, sig_z, sig_hints = _split_signature(s, p.argument("sig"))
    p.limit_hints(s.omega)

    pk_rho, *pk_t1 = _split_pk(s, p.argument("pk"))  # 1
    rho, t1 = p.stash(32), [p.decoded(DecodeFormat.T1, encoded) for encoded in pk_t1]
    tr = p.hash(H, Keep(pk_rho, rho), *t1, into=s.tr_bytes)  # 6
    t1_hat = [p.ntt(part.poly) for part in t1]
    checks = []
    z_hat = []
    for encoded in sig_z:
        z = p.unpack(DecodeFormat[f"GAMMA{s.gamma1_bits}"], encoded)  # 2
        checks.append(p.check(_by_set(s, "NORM_Z"), z))  # 13
        z_hat.append(p.ntt(z))
    c_tilde = p.copy(sig_c_tilde)
    c_hat = _challenge(s, p, c_tilde)  # 8
    p.load_hints(sig_hints)  # 2, 3

    mu, w1, commitment = _commitment(s, p)
    hash_message(p, tr, mu)  # 7
    for i in range(s.k):
        minus_ct1 = p.mac(None, t1_hat[i], c_hat, subtract=True)
        w_approx = p.intt(_row(p, rho, i, z_hat, minus_ct1))  # 5, 9
        checks.append(p.use_hints(_by_gamma2(s, "USE_HINT"), i, w_approx, w1[i]))  # 10
    checks.append(p.compare_hash(c_tilde, H, *commitment))  # 12, 13
    p.require(Error.SIGNATURE, *checks)
