"""ML-KEM, ML-DSA and SHA-3, computed by Kyanite's RTL in simulation.

The API is in the modules `mlkem`, `mldsa`, `hashes`, `x25519`, `xwing`, `keystore`, `device`,
`masked`, `microcode`, `poly`, `saber`, `k163`, `rlwe`, `serialization` and `errors`. `litex` adds
the core to a LiteX system.
"""

# Those modules are not imported here: they need generated files, whose generators live in this
# package too.
from kyanite._api.measure import Command, Measurement, measure

__all__ = ["Command", "Measurement", "measure"]
