"""The standard names and object identifiers of what the core computes."""

from __future__ import annotations

from dataclasses import dataclass

NIST_ALGORITHMS_ARC = "2.16.840.1.101.3.4"


@dataclass(frozen=True)
class ParameterSet:
    """One parameter set of ML-KEM, ML-DSA or Saber."""

    name: str
    level: int  # the value of COMMAND.set
    k: int
    oid: str = ""  # Saber has none


@dataclass(frozen=True)
class HashFunction:
    """One function of FIPS 202."""

    name: str
    index: int  # the value of COMMAND.set
    digest_bytes: int | None = None  # None where the caller chooses


ML_KEM_512 = ParameterSet("ML-KEM-512", level=0, k=2, oid=f"{NIST_ALGORITHMS_ARC}.4.1")
ML_KEM_768 = ParameterSet("ML-KEM-768", level=1, k=3, oid=f"{NIST_ALGORITHMS_ARC}.4.2")
ML_KEM_1024 = ParameterSet("ML-KEM-1024", level=2, k=4, oid=f"{NIST_ALGORITHMS_ARC}.4.3")
KEM_SETS = (ML_KEM_512, ML_KEM_768, ML_KEM_1024)

ML_DSA_44 = ParameterSet("ML-DSA-44", level=0, k=4, oid=f"{NIST_ALGORITHMS_ARC}.3.17")
ML_DSA_65 = ParameterSet("ML-DSA-65", level=1, k=6, oid=f"{NIST_ALGORITHMS_ARC}.3.18")
ML_DSA_87 = ParameterSet("ML-DSA-87", level=2, k=8, oid=f"{NIST_ALGORITHMS_ARC}.3.19")
DSA_SETS = (ML_DSA_44, ML_DSA_65, ML_DSA_87)

LIGHT_SABER = ParameterSet("LightSaber", level=0, k=2)
SABER = ParameterSet("Saber", level=1, k=3)
FIRE_SABER = ParameterSet("FireSaber", level=2, k=4)
SABER_SETS = (LIGHT_SABER, SABER, FIRE_SABER)

SHA3_256 = HashFunction("SHA3-256", index=0, digest_bytes=32)
SHA3_512 = HashFunction("SHA3-512", index=1, digest_bytes=64)
SHAKE128 = HashFunction("SHAKE128", index=2)
SHAKE256 = HashFunction("SHAKE256", index=3)
HASH_FUNCTIONS = (SHA3_256, SHA3_512, SHAKE128, SHAKE256)
