"""ML-KEM (FIPS 203). Numbers in comments are the steps of the algorithm that a docstring names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kyanite.isa.builder import Keep, Program
from kyanite.isa.formats import DecodeFormat, EncodeFormat
from kyanite.isa.ir import Bytes, Poly
from kyanite.isa.table import Buffer, Error, Function

G, H, J = Function.SHA3_512, Function.SHA3_256, Function.SHAKE256


@dataclass(frozen=True)
class Parameters:
    """A row of table 2."""

    k: int
    eta1: int
    eta2: int
    du: int
    dv: int

    @property
    def ek_bytes(self) -> int:
        return 384 * self.k + 32

    @property
    def c_bytes(self) -> int:
        return 32 * (self.du * self.k + self.dv)

    def split_ek(self, ek: Bytes) -> list[Bytes]:
        """Each polynomial of t̂, then ρ."""
        return ek.split(*[384] * self.k, 32)

    def split_dk(self, p: Program) -> list[Bytes]:
        """dk_PKE, ek, h and z."""
        dk = p.buffer(Buffer.PRIVATE_KEY, 768 * self.k + 96)
        return dk.split(384 * self.k, self.ek_bytes, 32, 32)

    def split_c(self, c: Bytes) -> list[Bytes]:
        """Each polynomial of u, then v."""
        return c.split(*[32 * self.du] * self.k, 32 * self.dv)


SETS = (Parameters(2, 3, 2, 10, 4), Parameters(3, 2, 2, 10, 4), Parameters(4, 2, 2, 11, 5))

# A transformed polynomial b with X·b beside it. The product of a₀ + a₁X with b is a₀·b + a₁·(X·b),
# which takes four multiplications for each residue, and X·b is shared by a whole column.
Multiplicand = tuple[Poly, Poly]


def _multiplicands(p: Program, vector: list[Poly]) -> list[Multiplicand]:
    return [(b, p.times_x(b)) for b in p.ntts(vector)]


def _dot(p: Program, total: Poly | None, a: Iterator[Poly], b: list[Multiplicand]) -> Poly:
    """total + Σ aⱼ ∘ bⱼ (algorithms 11 and 12)."""
    for a_j, (b_j, x_b_j) in zip(a, b, strict=True):
        total = p.mac_half(total, a_j, False, b_j, subtract=False)
        total = p.mac_half(total, a_j, True, x_b_j, subtract=False)
    assert total
    return total


def _noise(p: Program, eta: int, seed: Bytes, n: int) -> Poly:
    """SamplePolyCBD(PRF(seed, n))."""
    return p.sample(DecodeFormat[f"CBD{eta}"], Function.SHAKE256, seed, bytes([n]))


def _matrix(p: Program, rho: Bytes, i: int, j: int) -> Poly:
    """Â[i, j] = SampleNTT(ρ ‖ j ‖ i)."""
    return p.sample(DecodeFormat.KEM_UNIFORM, Function.SHAKE128, rho, bytes([j, i]))


def _encrypt(
    s: Parameters, p: Program, t_hat: Callable[[int], Poly], rho: Bytes, mu: Poly, r: Bytes
) -> Iterator[tuple[EncodeFormat, Poly]]:
    """K-PKE.Encrypt (algorithm 14). Yields each polynomial of the ciphertext with its format."""
    k = s.k
    y_hat = _multiplicands(p, [_noise(p, s.eta1, r, i) for i in range(k)])  # 9-12, 18
    e = [_noise(p, s.eta2, r, k + i) for i in range(k + 1)]  # 13-17
    for i in range(k):
        column = (_matrix(p, rho, j, i) for j in range(k))  # 4-8
        u = p.intt(_dot(p, None, column, y_hat), plus=e[i])  # 19
        yield EncodeFormat[f"COMPRESS{s.du}"], u  # 22
    v = p.intt(_dot(p, None, map(t_hat, range(k)), y_hat), plus=p.add(e[k], mu))  # 21
    yield EncodeFormat[f"COMPRESS{s.dv}"], v  # 23


def _decrypt(s: Parameters, p: Program, dk_pke: Bytes, c: Callable[[int], Poly]) -> Poly:
    """K-PKE.Decrypt (algorithm 15), up to w. `c` gives each decompressed polynomial."""
    u_hat = p.ntts([c(i) for i in range(s.k)])  # 3
    s_hat = [p.unpack(DecodeFormat.PLAIN12, part) for part in dk_pke.pieces(s.k)]  # 5
    # A single row: taking X out of the sum costs one pass, where X·û would cost k.
    total: Poly | None = None
    for odd in (True, False):
        for s_j, u_j in zip(s_hat, u_hat, strict=True):
            total = p.mac_half(total, s_j, odd, u_j, subtract=True)
        assert total
        total = p.times_x(total) if odd else p.intt(total, plus=c(s.k))  # 4, 6
    assert total
    return total


def _ciphertext_format(s: Parameters, i: int) -> DecodeFormat:
    return DecodeFormat[f"DECOMPRESS{s.du if i < s.k else s.dv}"]


def _checked_key(s: Parameters, p: Program, ek: Bytes) -> list[Poly]:
    """t̂, with the modulus check (section 7.2)."""
    decoded = [p.unpack_checked(part) for part in s.split_ek(ek)[:-1]]
    p.require(Error.MODULUS, *(check for _, check in decoded))
    return [poly for poly, _ in decoded]


def _check_hash(p: Program, ek: Bytes | Keep, h: Bytes) -> None:
    """The hash check (section 7.3)."""
    p.require(Error.KEY_HASH, p.compare_hash(h, H, ek))


def keygen(s: Parameters, p: Program) -> None:
    """ML-KEM.KeyGen_internal (algorithm 16), with K-PKE.KeyGen (algorithm 13)."""
    k = s.k
    d, z = p.buffer(Buffer.SEED, 64).pieces(2)
    dk_pke, dk_ek, dk_h, dk_z = s.split_dk(p)
    encoded = p.stash(s.ek_bytes + 32)  # ek, then σ, so that G's output lands in place
    ek, sigma = encoded.split(s.ek_bytes, 32)
    *t_bytes, rho = s.split_ek(ek)

    p.hash(G, d, bytes([k]), into=encoded[-64:])  # 13: 1
    s_hat = _multiplicands(p, [_noise(p, s.eta1, sigma, i) for i in range(k)])  # 8-11, 16
    e_hat = p.ntts([_noise(p, s.eta1, sigma, k + i) for i in range(k)])  # 12-15, 17
    for (s_i, _), part in zip(s_hat, dk_pke.pieces(k), strict=True):
        p.pack(EncodeFormat.PLAIN12, s_i, part)  # 20
    p.copy(z, dk_z)
    for i in range(k):
        row = (_matrix(p, rho, i, j) for j in range(k))  # 3-7
        p.pack(EncodeFormat.PLAIN12, _dot(p, e_hat[i], row, s_hat), t_bytes[i])  # 18, 19

    parts = list(zip(s.split_ek(ek), s.split_ek(dk_ek), strict=True))
    p.hash(H, *(Keep(part, copy) for part, copy in parts), into=dk_h)  # 16: 3
    for part, copy in zip(
        s.split_ek(ek), s.split_ek(p.buffer(Buffer.PUBLIC_KEY, len(ek))), strict=True
    ):
        p.copy(part, copy)


def encaps(s: Parameters, p: Program) -> None:
    """ML-KEM.Encaps_internal (algorithm 17)."""
    ek = p.stash(s.ek_bytes)
    m_h = p.stash(64)
    m, h = m_h.pieces(2)
    p.hash(H, Keep(p.buffer(Buffer.PUBLIC_KEY, s.ek_bytes), ek), into=h)
    key, r = p.hash(G, Keep(p.buffer(Buffer.SEED, 32), m), h, into=64).pieces(2)  # 1
    t_hat: list[Poly] = []
    mu = p.unpack(DecodeFormat.DECOMPRESS1, m)

    ciphertext = _encrypt(s, p, t_hat.__getitem__, ek[-32:], mu, r)  # 2
    for (format, poly), part in zip(
        ciphertext, s.split_c(p.buffer(Buffer.DATA, s.c_bytes)), strict=True
    ):
        t_hat += [] if t_hat else _checked_key(s, p, ek)
        p.pack(format, poly, part)
    p.copy(key, p.buffer(Buffer.OUTPUT, 32))


def decaps(s: Parameters, p: Program) -> None:
    """ML-KEM.Decaps_internal (algorithm 18)."""
    dk_pke, dk_ek, dk_h, z = s.split_dk(p)
    p.publish(dk_ek)
    p.publish(dk_h)
    # G's output ends where the rejection key will lie, so r makes way for it.
    keys = p.stash(64, align=64)
    m_h, c, ek = p.stash(64), p.stash(s.c_bytes), p.stash(s.ek_bytes)
    m, h = m_h.pieces(2)
    c_in, c_parts = s.split_c(p.buffer(Buffer.DATA, s.c_bytes)), s.split_c(c)

    w = _decrypt(s, p, dk_pke, lambda i: p.unpack(_ciphertext_format(s, i), c_in[i], c_parts[i]))
    p.pack(EncodeFormat.COMPRESS1, w, m)  # 5
    p.copy(dk_h, h)
    r = p.hash(G, m_h, into=keys)[32:]  # 6
    _check_hash(p, Keep(dk_ek, ek), h)

    *t_bytes, rho = s.split_ek(ek)
    mu = p.unpack(DecodeFormat.DECOMPRESS1, m)
    again = _encrypt(s, p, lambda i: p.unpack(DecodeFormat.PLAIN12, t_bytes[i]), rho, mu, r)  # 8
    differs = [
        p.compare_secretly(part, *result) for result, part in zip(again, c_parts, strict=True)
    ]
    p.hash(J, z, c, into=keys[32:])  # 7
    p.select(differs, keys, p.buffer(Buffer.OUTPUT, 32))  # 9-12


def check_ek(s: Parameters, p: Program) -> None:
    """The encapsulation key check (section 7.2)."""
    _checked_key(s, p, p.buffer(Buffer.PUBLIC_KEY, s.ek_bytes))


def check_dk(s: Parameters, p: Program) -> None:
    """The decapsulation key check (section 7.3)."""
    _, ek, h, _ = s.split_dk(p)
    _check_hash(p, p.publish(ek), p.publish(h))


def pairwise(s: Parameters, p: Program) -> None:
    """Both key checks, then the pair-wise test of section 7.1.

    Decapsulation gives the encapsulated key exactly when decryption gives back m, so the test
    encrypts as Encaps does and compares the decryption with m.
    """
    dk_pke, dk_ek, dk_h, _ = s.split_dk(p)
    ek, c, m_h = p.stash(s.ek_bytes), p.stash(s.c_bytes), p.stash(64)
    m, h = m_h.pieces(2)
    _check_hash(p, Keep(p.publish(dk_ek), ek), p.copy(p.publish(dk_h), h))
    t_hat = _checked_key(s, p, ek)
    r = p.hash(G, Keep(p.buffer(Buffer.SEED, 32), m), h, into=64)[32:]
    mu = p.unpack(DecodeFormat.DECOMPRESS1, m)
    c_parts = s.split_c(c)
    for result, part in zip(
        _encrypt(s, p, t_hat.__getitem__, ek[-32:], mu, r), c_parts, strict=True
    ):
        p.pack(*result, part)
    w = _decrypt(s, p, dk_pke, lambda i: p.unpack(_ciphertext_format(s, i), c_parts[i]))
    matches = p.compare(m, EncodeFormat.COMPRESS1, w)
    p.require(Error.KEY_MISMATCH, p.declassify(matches, "whether a key pair is consistent"))
