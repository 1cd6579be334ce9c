"""The tops other than the default that the harness can run."""

from kyanite._spec.front_ends import Attachment
from support.sampling import FULL

TOPS = {"window": Attachment(bus="axi-lite")}
if FULL:
    TOPS["wide"] = Attachment(address_bits=64)
# One profile for all their tests, since each model takes long to build.
PROFILE = "light"
