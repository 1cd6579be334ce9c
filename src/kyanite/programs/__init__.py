"""The microcode in ROM: one program for each command. Private: any release may change it."""

from __future__ import annotations

from functools import cache, partial

from kyanite._profiles import Profile
from kyanite._regs.layout import Operation
from kyanite.isa.rom import Command, Rom, Source, link
from kyanite.isa.table import Function
from kyanite.programs import ml_dsa, ml_kem, sha3

_KEM = {
    Operation.KEM_KEYGEN: ml_kem.keygen,
    Operation.KEM_ENCAPS: ml_kem.encaps,
    Operation.KEM_DECAPS: ml_kem.decaps,
    Operation.KEM_CHECK_EK: ml_kem.check_ek,
    Operation.KEM_CHECK_DK: ml_kem.check_dk,
    Operation.KEM_PAIRWISE: ml_kem.pairwise,
}
_DSA = {
    Operation.DSA_KEYGEN: ml_dsa.keygen,
    Operation.DSA_SIGN: ml_dsa.sign,
    Operation.DSA_VERIFY: ml_dsa.verify,
    Operation.DSA_CHECK_SK: ml_dsa.check_sk,
}


def sources(profile: Profile) -> dict[Command, Source]:
    """The program for each command that the profile has."""
    found: dict[Command, Source] = {
        (Operation.HASH, function): partial(sha3.digest, function) for function in Function
    }
    for operation, kem_program in _KEM.items() if profile.kem else ():
        found |= {(operation, i): partial(kem_program, s) for i, s in enumerate(ml_kem.SETS)}
    for operation, dsa_program in _DSA.items() if profile.dsa else ():
        found |= {(operation, i): partial(dsa_program, s) for i, s in enumerate(ml_dsa.SETS)}
    return found


@cache
def rom(profile: Profile) -> Rom:
    """The profile's microcode."""
    return link(profile, sources(profile))
