"""All that tests share. The names that most of them need are gathered here."""

from support.bad_input import flip, refused, set_bits
from support.oracles import (
    DSA_NAMES,
    DSA_ORACLES,
    KEM_NAMES,
    KEM_ORACLES,
    hash_oracle,
    sign_counting_attempts,
)
from support.places import KYANITE
from support.sampling import (
    FULL,
    LEVELS,
    MUTATING,
    SIZES,
    SIZES_AND_LEVELS,
    TINY_AND_LEVELS,
    full_only,
    in_full,
    sample,
)

__all__ = [
    "DSA_NAMES",
    "DSA_ORACLES",
    "FULL",
    "KEM_NAMES",
    "KEM_ORACLES",
    "KYANITE",
    "LEVELS",
    "MUTATING",
    "SIZES",
    "SIZES_AND_LEVELS",
    "TINY_AND_LEVELS",
    "flip",
    "full_only",
    "hash_oracle",
    "in_full",
    "refused",
    "sample",
    "set_bits",
    "sign_counting_attempts",
]
