"""The names, object identifiers and parameters of what the core computes."""

from __future__ import annotations

from dataclasses import dataclass

NIST_ALGORITHMS_ARC = "2.16.840.1.101.3.4"


@dataclass(frozen=True)
class ParameterSet:
    """One parameter set of ML-KEM, ML-DSA or Saber."""

    name: str
    level: int  # the value of COMMAND.set
    k: int
    oid: str  # Saber has none


@dataclass(frozen=True)
class KemSet(ParameterSet):
    """A row of FIPS 203's tables 2 and 3."""

    eta1: int
    eta2: int
    du: int
    dv: int

    @property
    def ek_bytes(self) -> int:
        return 384 * self.k + 32

    @property
    def dk_bytes(self) -> int:
        return 768 * self.k + 96

    @property
    def c_bytes(self) -> int:
        return 32 * (self.du * self.k + self.dv)


@dataclass(frozen=True)
class DsaSet(ParameterSet):
    """A row of FIPS 204's tables 1 and 2. γ₁ is 2^gamma1_bits, and γ₂ (q - 1) / gamma2_divisor."""

    ell: int
    eta: int
    tau: int
    lambda_bits: int
    gamma1_bits: int
    gamma2_divisor: int
    omega: int
    tr_bytes: int = 64

    @property
    def pk_bytes(self) -> int:
        return 32 + 320 * self.k

    @property
    def sk_parts(self) -> tuple[int, int, int, int]:
        """The bytes of ρ ‖ K ‖ tr, s₁, s₂ and t₀."""
        small = 32 * (2 * self.eta).bit_length()
        return 64 + self.tr_bytes, small * self.ell, small * self.k, 416 * self.k

    @property
    def sk_bytes(self) -> int:
        return sum(self.sk_parts)

    @property
    def sig_parts(self) -> tuple[int, int, int]:
        """The bytes of c̃, z and the hints."""
        return self.lambda_bits // 4, 32 * (1 + self.gamma1_bits) * self.ell, self.omega + self.k

    @property
    def sig_bytes(self) -> int:
        return sum(self.sig_parts)


@dataclass(frozen=True)
class SaberSet(ParameterSet):
    """`k` is the module's rank, `mu` the binomial distribution's μ, and `t_bits` the bits of T."""

    mu: int
    t_bits: int

    @property
    def ek_bytes(self) -> int:
        return 320 * self.k + 32

    @property
    def dk_bytes(self) -> int:
        return 416 * self.k + self.ek_bytes + 64

    @property
    def c_bytes(self) -> int:
        return 320 * self.k + 32 * self.t_bits


@dataclass(frozen=True)
class CurveScheme(ParameterSet):
    """X25519, or X-Wing, which joins it to ML-KEM. `k` is ML-KEM's, and a private key is a seed."""

    ek_bytes: int  # of a public key
    c_bytes: int  # of what the peer sends


@dataclass(frozen=True)
class HashFunction:
    """One function of FIPS 202."""

    name: str
    index: int  # the value of COMMAND.set
    digest_bytes: int | None = None  # None where the caller chooses


@dataclass(frozen=True)
class KmacFunction:
    """One function of SP 800-185, section 4."""

    name: str
    index: int  # the value of COMMAND.set
    sponge: HashFunction
    rate: int


ML_KEM_512 = KemSet("ML-KEM-512", 0, 2, f"{NIST_ALGORITHMS_ARC}.4.1", 3, 2, 10, 4)
ML_KEM_768 = KemSet("ML-KEM-768", 1, 3, f"{NIST_ALGORITHMS_ARC}.4.2", 2, 2, 10, 4)
ML_KEM_1024 = KemSet("ML-KEM-1024", 2, 4, f"{NIST_ALGORITHMS_ARC}.4.3", 2, 2, 11, 5)
KEM_SETS = (ML_KEM_512, ML_KEM_768, ML_KEM_1024)

ML_DSA_44 = DsaSet("ML-DSA-44", 0, 4, f"{NIST_ALGORITHMS_ARC}.3.17", 4, 2, 39, 128, 17, 88, 80)
ML_DSA_65 = DsaSet("ML-DSA-65", 1, 6, f"{NIST_ALGORITHMS_ARC}.3.18", 5, 4, 49, 192, 19, 32, 55)
ML_DSA_87 = DsaSet("ML-DSA-87", 2, 8, f"{NIST_ALGORITHMS_ARC}.3.19", 7, 2, 60, 256, 19, 32, 75)
DSA_SETS = (ML_DSA_44, ML_DSA_65, ML_DSA_87)

LIGHT_SABER = SaberSet("LightSaber", 0, 2, "", mu=10, t_bits=3)
SABER = SaberSet("Saber", 1, 3, "", mu=8, t_bits=4)
FIRE_SABER = SaberSet("FireSaber", 2, 4, "", mu=6, t_bits=6)
SABER_SETS = (LIGHT_SABER, SABER, FIRE_SABER)

X25519 = CurveScheme("X25519", 0, 0, "1.3.101.110", ek_bytes=32, c_bytes=32)
X_WING = CurveScheme(
    "X-Wing", 0, ML_KEM_768.k, "1.3.6.1.4.1.62253.25722",
    ek_bytes=ML_KEM_768.ek_bytes + X25519.ek_bytes, c_bytes=ML_KEM_768.c_bytes + X25519.c_bytes,
)  # fmt: skip

SHA3_256 = HashFunction("SHA3-256", index=0, digest_bytes=32)
SHA3_512 = HashFunction("SHA3-512", index=1, digest_bytes=64)
SHAKE128 = HashFunction("SHAKE128", index=2)
SHAKE256 = HashFunction("SHAKE256", index=3)
HASH_FUNCTIONS = (SHA3_256, SHA3_512, SHAKE128, SHAKE256)

KMAC128 = KmacFunction("KMAC128", 0, SHAKE128, rate=168)
KMAC256 = KmacFunction("KMAC256", 1, SHAKE256, rate=136)
KMAC_FUNCTIONS = (KMAC128, KMAC256)
