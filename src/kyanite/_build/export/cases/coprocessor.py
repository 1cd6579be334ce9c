"""The cases for each family of the coprocessor's operations, all in the smallest parameter set."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial

from kyanite._build.export.cases import SIDELOAD, ZEROIZE_PIN, Script, answers
from kyanite._build.export.cases.commands import SECRET_TO_SHIFT, SEED_FROM_SHIFT, Commands
from kyanite._spec import front_ends
from kyanite._spec.front_ends import Attachment
from kyanite._spec.generated.registers import (
    CommandBit,
    ErrorBit,
    Register,
    SecretSink,
    SeedSource,
    SlotBit,
)
from kyanite._spec.operations import secret
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Family

_MESSAGE = bytes(range(199))  # longer than a block of any hash function, and ends within a word
_RIGHTS = SlotBit.MAY_USE | SlotBit.MAY_EXPORT | SlotBit.MAY_SIDELOAD
_SHA3_256, _SHAKE128 = 0, 2


def cases(profile: Profile, attachment: Attachment) -> list[Script]:
    """Those that the profile has the operations for."""
    scripts: list[Script] = [_identity(profile, attachment)]
    for name, (family, fill) in _CASES.items():
        if family in profile.families or (family is Family.VERIFY and profile.verifies):
            scripts.append(script := Commands(name, attachment, profile.shares))
            fill(script)
    return scripts


def _identity(profile: Profile, attachment: Attachment) -> Script:
    script = Script("identity")
    script.check(Register.ID, int.from_bytes(b"KYAN"))
    script.check(Register.CAPS, profile.bus_bytes << 24, 0xFF << 24)
    if not front_ends.BUSES[attachment.bus].dma:
        script.add("refused", front_ends.INPUT_BASE)
    return script


def _hash(script: Commands) -> None:
    script.run("hash", _SHA3_256, msg=_MESSAGE, out=hashlib.sha3_256(_MESSAGE).digest())
    script.run("hash", _SHAKE128, msg=_MESSAGE, out=hashlib.shake_128(_MESSAGE).digest(201))


def _slots(script: Commands) -> None:
    """A secret goes into a slot and on to the sideload output, until the pin erases the slot."""
    first = _MESSAGE[:32]
    second = hashlib.shake_256(first + b"slot").digest(32)
    third = hashlib.shake_256(second + b"sideload").digest(32)
    to_slot = SecretSink.SLOT << SECRET_TO_SHIFT
    to_sideload = CommandBit.FROM_SLOT | SecretSink.SIDELOAD << SECRET_TO_SHIFT

    script.wait_until_idle()
    script.write(Register.SLOT, _RIGHTS)
    script.run("derive", fields=to_slot, secret=first, msg=b"slot")
    script.run("derive", fields=to_sideload, msg=b"sideload")
    script.check_shares(SIDELOAD, secret(32)(None), third)
    script.write(ZEROIZE_PIN, 1)
    script.check(Register.ID, int.from_bytes(b"KYAN"))  # lets the wipe begin
    script.run("derive", fields=to_sideload, error=ErrorBit.DENIED, msg=b"sideload")

    script.run("derive", fields=to_slot | SeedSource.ENTROPY << SEED_FROM_SHIFT, msg=b"entropy")
    script.run("slot_erase")


def _keygen(scheme: str, script: Commands) -> None:
    known = answers(scheme)
    script.run(f"{scheme}_keygen", seed=known["seed"], ek=known["ek"], dk=known["dk"])


def _encaps(scheme: str, script: Commands) -> None:
    known = answers(scheme)
    script.run(f"{scheme}_encaps", ek=known["ek"], m=known["m"], c=known["c"], k=known["k"])


def _decaps(scheme: str, script: Commands) -> None:
    known = answers(scheme)
    script.run(f"{scheme}_decaps", dk=known["dk"], c=known["c"], k=known["k"])
    script.run(f"{scheme}_decaps", dk=known["dk"], c=_damaged(known["c"]), k=known["bad_k"])


def _sideloaded_key(scheme: str, public_key: str, script: Commands) -> None:
    known = answers(scheme)
    script.wait_until_idle()
    script.write(Register.SLOT, _RIGHTS)
    script.write_bytes(SIDELOAD, script.in_shares(secret(64)(None), known["seed"].ljust(64, b"\0")))
    script.run(f"{scheme}_store", fields=SeedSource.SIDELOAD << SEED_FROM_SHIFT)
    expected = {public_key: known[public_key]}
    script.run(f"{scheme}_keygen", 0, fields=CommandBit.FROM_SLOT, error=0, **expected)
    script.run("slot_erase")


def _dsa_keygen(script: Commands) -> None:
    known = answers("dsa")
    script.run("dsa_keygen", seed=known["seed"], pk=known["pk"], sk=known["sk"])


def _dsa_sign(script: Commands) -> None:
    sk, rnd, ctx, msg, sig = map(answers("dsa").__getitem__, ("sk", "rnd", "ctx", "msg", "sig"))
    script.run("dsa_sign", sk=sk, rnd=rnd, ctx=ctx, msg=msg, sig=sig)


def _dsa_verify(script: Commands) -> None:
    pk, ctx, msg, sig = map(answers("dsa").__getitem__, ("pk", "ctx", "msg", "sig"))
    script.run("dsa_verify", pk=pk, ctx=ctx, msg=msg, sig=sig)
    script.run("dsa_verify", error=ErrorBit.SIGNATURE, pk=pk, ctx=ctx, msg=_damaged(msg), sig=sig)


def _transforms(script: Commands) -> None:
    known = answers("poly")
    script.run("poly_ntt", a=known["a"][:512], r=known["ntt"])
    script.run("poly_intt", a=known["a"][:512], r=known["intt"])


def _dot(script: Commands) -> None:
    known = answers("poly")
    script.run("poly_dot", a=known["a"], b=known["b"], r=known["dot"])


def _damaged(data: bytes) -> bytes:
    return bytes([data[0] ^ 1]) + data[1:]


_CASES: dict[str, tuple[Family, Callable[[Commands], None]]] = {
    "hash": (Family.HASH, _hash),
    "slots": (Family.KEYS, _slots),
    "kem_keygen": (Family.KEM, partial(_keygen, "kem")),
    "kem_encaps": (Family.KEM, partial(_encaps, "kem")),
    "kem_decaps": (Family.KEM, partial(_decaps, "kem")),
    "kem_sideload": (Family.KEM, partial(_sideloaded_key, "kem", "ek")),
    "dsa_keygen": (Family.DSA, _dsa_keygen),
    "dsa_sign": (Family.DSA, _dsa_sign),
    "dsa_verify": (Family.VERIFY, _dsa_verify),
    "dsa_sideload": (Family.DSA, partial(_sideloaded_key, "dsa", "pk")),
    "saber_keygen": (Family.SABER, partial(_keygen, "saber")),
    "saber_encaps": (Family.SABER, partial(_encaps, "saber")),
    "saber_decaps": (Family.SABER, partial(_decaps, "saber")),
    "poly_transforms": (Family.POLY, _transforms),
    "poly_dot": (Family.POLY, _dot),
}
