"""Round-3 Kyber and Dilithium cases."""

from kyanite._cases.case import Family

FAMILY = Family(profiles=[], handlers={})
