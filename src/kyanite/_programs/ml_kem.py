"""ML-KEM (FIPS 203). Numbers in comments are the steps of the algorithm that a docstring names.

Lengths are those of the standard. On a masked core, the assembler finds where the shares lie.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kyanite._asm.builder import Decoded, Keep, Part, Program
from kyanite._asm.ir import Bytes, Poly
from kyanite._spec import rows
from kyanite._spec.algorithms import KemSet
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Error, Function

G, H, J = Function.SHA3_512, Function.SHA3_256, Function.SHAKE256
SECRET, PUBLIC = rows.Part(32, rows.Secrecy.XOR), rows.Part(32)


def split_ek(s: KemSet, ek: Bytes) -> list[Bytes]:
    """Each polynomial of t̂, then ρ."""
    return ek.split(*[384] * s.k, 32)


def split_dk(s: KemSet, dk: Bytes) -> list[Bytes]:
    """dk_PKE, ek, h and z."""
    return dk.split(384 * s.k, s.ek_bytes, 32, 32)


def split_c(s: KemSet, c: Bytes) -> list[Bytes]:
    """Each polynomial of u, then v."""
    return c.split(*[32 * s.du] * s.k, 32 * s.dv)


def noise(p: Program, eta: int, seed: Bytes, n: int) -> Poly:
    """SamplePolyCBD(PRF(seed, n))."""
    return p.sample(DecodeFormat[f"CBD{eta}"], Function.SHAKE256, seed, bytes([n]))


def matrix(p: Program, rho: Bytes, i: int, j: int) -> Poly:
    """Â[i, j] = SampleNTT(ρ ‖ j ‖ i)."""
    return p.sample(DecodeFormat.KEM_UNIFORM, Function.SHAKE128, rho, bytes([j, i]))


def row(s: KemSet, p: Program, rho: Bytes, i: int) -> Iterator[Poly]:
    """Row i of Â. Each entry is sampled when it is first asked for."""
    return (matrix(p, rho, i, j) for j in range(s.k))


def column(s: KemSet, p: Program, rho: Bytes, j: int) -> Iterator[Poly]:
    """The same for a column."""
    return (matrix(p, rho, i, j) for i in range(s.k))


def encrypt(
    s: KemSet, p: Program, t_hat: Iterable[Poly], rho: Bytes, m: Bytes, r: Bytes
) -> Iterator[tuple[int, EncodeFormat, Poly]]:
    """K-PKE.Encrypt (algorithm 14). Yields each part of c: its place, format and value."""
    k = s.k
    y_hat = p.multiplicands(p.ntts([noise(p, s.eta1, r, i) for i in range(k)]))  # 9-12, 18
    t_hat = list(t_hat)  # 2: this may check the key, so it comes before the first output
    e2 = noise(p, s.eta2, r, 2 * k)  # 17
    e1 = [noise(p, s.eta2, r, k + i) for i in range(k)]  # 13-16
    # v comes first, since it need not wait for the matrix.
    products = p.dots([t_hat, *(column(s, p, rho, i) for i in range(k))], y_hat)  # 4-8
    mu = p.unpack(DecodeFormat.DECOMPRESS1, m)  # 20
    v = p.intt(next(products), plus=p.add(e2, mu))  # 21
    yield k, EncodeFormat[f"COMPRESS{s.dv}"], v  # 23
    for i, product in enumerate(products):
        yield i, EncodeFormat[f"COMPRESS{s.du}"], p.intt(product, plus=e1[i])  # 19, 22


def decrypt(s: KemSet, p: Program, dk_pke: Bytes, c: list[Decoded]) -> Poly:
    """K-PKE.Decrypt (algorithm 15), up to w."""
    *u, v = (part.poly for part in c)  # 3, 4
    u_hat = list(p.ntts(u))
    s_hat = [p.unpack(DecodeFormat.PLAIN12, part) for part in dk_pke.pieces(s.k)]  # 5
    return p.intt(p.minus_dot(s_hat, u_hat), plus=v)  # 6


def decode_c(s: KemSet, p: Program, c: Bytes, copy: Bytes | None = None) -> list[Decoded]:
    """u′ and v′."""
    formats = [DecodeFormat[f"DECOMPRESS{d}"] for d in [s.du] * s.k + [s.dv]]
    copies = split_c(s, copy) if copy else [None] * len(formats)
    return list(map(p.decoded, formats, split_c(s, c), copies))


def decode_ek(s: KemSet, p: Program, format: DecodeFormat, ek: Bytes) -> Iterator[Decoded]:
    """t̂."""
    return (p.decoded(format, part) for part in split_ek(s, ek)[:-1])


def check_modulus(p: Program, t_hat: Iterable[Decoded]) -> Iterator[Poly]:
    """The modulus check (section 7.2), made when t̂ is first asked for."""
    t_hat = list(t_hat)
    p.require(Error.MODULUS, *(part.reduced for part in t_hat))
    yield from (part.poly for part in t_hat)


def checked_key(s: KemSet, p: Program, ek: Bytes) -> Iterator[Poly]:
    """t̂ with the modulus check."""
    return check_modulus(p, map(p.run, decode_ek(s, p, DecodeFormat.CHECKED12, ek)))


def check_hash(p: Program, h: Bytes, *ek: Part) -> None:
    """The hash check (section 7.3)."""
    p.require(Error.KEY_HASH, p.compare_hash(h, H, *ek))


def keygen(s: KemSet, p: Program, separated: bool = True) -> None:
    """ML-KEM.KeyGen_internal on the host's buffers."""
    stashed = p.room(rows.Part(s.ek_bytes), SECRET)
    generate(s, p, p.argument("seed"), p.argument("ek"), p.argument("dk"), stashed, separated)


def generate(
    s: KemSet, p: Program, seed: Bytes, public: Bytes | None, private: Bytes, stashed: Bytes,
    separated: bool = True,
) -> None:  # fmt: skip
    """ML-KEM.KeyGen_internal (algorithm 16), with K-PKE.KeyGen (algorithm 13).

    `stashed` mirrors the public key and then has room for σ, so that G's output lands in place.
    Without `public`, that is the key's only place. Round 3 had no domain separation.
    """
    k = s.k
    d, z = seed.pieces(2)
    dk_pke, dk_ek, dk_h, dk_z = split_dk(s, private)
    ek_out = split_ek(s, public or stashed[:-32])
    ek, sigma = split_ek(s, stashed[:-32]), stashed[-32:]
    rho, domain = ek[-1], bytes([k]) if separated else b""

    p.hash(G, d, domain, into=p.reveal(stashed[-64:], "ρ, a part of the public key"))  # 13: 1
    z = p.refresh(z)
    s_hat = p.multiplicands(p.ntts([noise(p, s.eta1, sigma, i) for i in range(k)]))  # 8-11, 16
    e_hat = (p.ntt(noise(p, s.eta1, sigma, k + i)) for i in range(k))  # 12-15, 17
    for (s_i, _), encoded in zip(s_hat, dk_pke.pieces(k), strict=True):
        p.pack(EncodeFormat.PLAIN12, s_i, encoded)  # 20
    if public:
        p.copy(rho, ek_out[-1])
    *dk_t_hat, dk_rho = split_ek(s, dk_ek)
    p.copy(rho, dk_rho)
    p.copy(z, dk_z)
    a_hat = [row(s, p, rho, i) for i in range(k)]  # 3-7
    for i, t_hat in enumerate(p.dots(a_hat, s_hat, e_hat)):  # 18
        why = "t̂, a part of the public key"
        p.pack(EncodeFormat.PLAIN12, t_hat, p.reveal(ek_out[i], why), mirror=public and ek[i])  # 19
    p.hash(H, *map(Keep, ek, dk_t_hat), rho, into=dk_h)  # 16: 3


def encaps(s: KemSet, p: Program) -> None:
    """ML-KEM.Encaps_internal on the host's buffers."""
    key = encapsulate(s, p, p.argument("ek"), p.argument("m"), p.argument("c"))
    p.copy(key, p.argument("k"))


def encapsulate(s: KemSet, p: Program, public: Bytes, seed: Bytes, ciphertext: Bytes) -> Bytes:
    """ML-KEM.Encaps_internal (algorithm 17). Gives the key, in the stash."""
    m, h = p.room(SECRET, PUBLIC).pieces(2)
    ek = p.fetch(public, DecodeFormat.CHECKED12, s.k)

    p.hash(H, *ek.parts, into=h)
    key, r = p.hash(G, Keep(p.used_once(seed), m), h, into=64).pieces(2)  # 1
    c = encrypt(s, p, check_modulus(p, ek.polys), ek.rest, m, r)  # 2
    for i, format, poly in c:
        p.pack(
            format,
            poly,
            p.reveal(split_c(s, ciphertext)[i], "the ciphertext, once it is compressed"),
        )
    return key  # 3


def decaps(s: KemSet, p: Program) -> None:
    """ML-KEM.Decaps_internal on the host's buffers."""
    decapsulate(s, p, p.argument("dk"), p.argument("c"), p.argument("k"))


def decapsulate(s: KemSet, p: Program, private: Bytes, received: Bytes, key: Bytes) -> None:
    """ML-KEM.Decaps_internal (algorithm 18)."""
    dk_pke, dk_ek, dk_h, z = split_dk(s, private)  # 1-4
    keys = p.room(SECRET, SECRET, SECRET, align=64)  # K̄, then K′ and r′
    m_h, c, rho = p.room(SECRET, PUBLIC), p.stash(s.c_bytes), p.stash(32)
    m, h = m_h.pieces(2)

    ciphertext = decode_c(s, p, received, copy=c)
    p.hash(J, z, *ciphertext, into=keys[:32])  # 7
    p.pack(EncodeFormat.COMPRESS1, decrypt(s, p, dk_pke, ciphertext), m)  # 5
    p.copy(dk_h, h)
    r = p.hash(G, m_h, into=keys[32:])[32:]  # 6
    p.copy(dk_ek[-32:], rho)

    def t_hat() -> Iterator[Poly]:
        parts = list(decode_ek(s, p, DecodeFormat.PLAIN12, dk_ek))
        check_hash(p, h, *parts, rho)
        yield from (part.poly for part in parts)

    again = encrypt(s, p, t_hat(), rho, m, r)  # 8
    differs = [p.compare_secretly(split_c(s, c)[i], format, poly) for i, format, poly in again]
    p.select(differs, keys[:64], key)  # 9-12


def check_ek(s: KemSet, p: Program) -> None:
    """The encapsulation key check (section 7.2)."""
    list(checked_key(s, p, p.argument("ek")))


def check_dk(s: KemSet, p: Program) -> None:
    """The decapsulation key check (section 7.3)."""
    _, ek, h, _ = split_dk(s, p.argument("dk"))
    check_hash(p, h, ek)


def pairwise(s: KemSet, p: Program) -> None:
    """Both key checks, then a quick form of the pair-wise test of section 7.1.

    Decapsulation gives the encapsulated key exactly when decryption gives back m, so this encrypts
    as Encaps does and compares the decryption with m. It does not encrypt again or read z.
    """
    dk_pke, dk_ek, dk_h, _ = split_dk(s, p.argument("dk"))
    m, h = p.room(SECRET, PUBLIC).pieces(2)
    ek, c = p.stash(s.ek_bytes), p.stash(s.c_bytes)

    check_hash(p, p.copy(dk_h, h), Keep(dk_ek, ek))
    r = p.hash(G, Keep(p.used_once(p.argument("m")), m), h, into=64)[32:]
    encrypted = encrypt(s, p, checked_key(s, p, ek), ek[-32:], m, r)
    for i, format, poly in encrypted:
        p.pack(format, poly, p.reveal(split_c(s, c)[i], "the pair-wise test's ciphertext"))
    w = decrypt(s, p, dk_pke, list(map(p.run, decode_c(s, p, c))))
    matches = p.compare(m, EncodeFormat.COMPRESS1, w)
    p.require(Error.KEY_MISMATCH, p.declassify(matches, "whether a key pair is consistent"))
