"""Polynomial cases."""

from kyanite._cases.case import Family

FAMILY = Family(profiles=[], handlers={})
