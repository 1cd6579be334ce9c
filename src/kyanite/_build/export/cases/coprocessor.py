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
from kyanite._spec.rows import Family, SlotKind

_MESSAGE = bytes(range(199))  # longer than a block of any hash function, and ends within a word
_RIGHTS = SlotBit.MAY_USE | SlotBit.MAY_EXPORT | SlotBit.MAY_SIDELOAD
_SHA3_256, _SHAKE128, _KMAC256 = 0, 2, 1
_KIND_SHIFT = 24
_FROM_SIDELOAD = SeedSource.SIDELOAD << SEED_FROM_SHIFT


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

    script.choose_slots(_RIGHTS)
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
    script.choose_slots(_RIGHTS)
    script.offer(known["seed"])
    if script.root_only:
        script.write(Register.SIDELOAD, 0)  # which must not free the input
        script.run(f"{scheme}_store", fields=_FROM_SIDELOAD, error=ErrorBit.DENIED)
        return
    script.run(f"{scheme}_store", fields=_FROM_SIDELOAD)
    expected = {public_key: known[public_key]}
    script.run(f"{scheme}_keygen", 0, fields=CommandBit.FROM_SLOT, error=0, **expected)
    script.run("slot_erase")


def _kmac(script: Commands) -> None:
    key, custom, msg, tag = map(answers("hsm").__getitem__, ("key", "custom", "msg", "tag"))
    script.run("kmac", _KMAC256, key=key, custom=custom, msg=msg, out=tag)


def _hsm(script: Commands) -> None:
    """A key is wrapped under one that follows from the root, and works again once unwrapped."""
    known, from_slot = answers("hsm"), CommandBit.FROM_SLOT
    root, wrapping, first, second = slots = range(4)
    attributes = SlotBit.MAY_USE | SlotBit.MAY_EXPORT | SlotBit.MAY_WRAP
    attributes |= SlotKind.SECRET << _KIND_SHIFT
    wrapped, bound = known["wrapped"], known["bound"]

    script.choose_slots(target=root)
    script.offer(known["root"])
    script.run("root_store", fields=_FROM_SIDELOAD)
    wrapping_key = SlotBit.MAY_USE | SlotKind.WRAPPING_KEY << _KIND_SHIFT
    script.choose_slots(wrapping_key, source=root, target=wrapping)
    script.run("kdf", fields=from_slot, msg=known["context"])

    script.choose_slots(attributes, source=wrapping, target=first)
    script.run("secret_store", seed=known["key"])
    script.run("wrap", fields=from_slot, msg=bound, wrapped=wrapped)
    script.choose_slots(attributes, source=wrapping, target=second)
    forged = _damaged(wrapped)
    script.run("unwrap", fields=from_slot, error=ErrorBit.DIGEST, wrapped=forged, msg=bound)
    script.run("unwrap", fields=from_slot, wrapped=wrapped, msg=bound)
    script.choose_slots(source=second)
    custom, msg = known["custom"], known["msg"]
    script.run("kmac", _KMAC256, fields=from_slot, custom=custom, msg=msg, out=known["tag"])

    for slot in slots:
        script.choose_slots(target=slot)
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


def _x25519(script: Commands) -> None:
    sk, pk, k = map(answers("x25519").__getitem__, ("sk", "pk", "k"))
    script.run("x25519_shared", sk=sk, pk=pk, k=k)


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
    "kmac": (Family.HSM, _kmac),
    "hsm": (Family.HSM, _hsm),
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
    "x25519": (Family.X25519, _x25519),
    "poly_transforms": (Family.POLY, _transforms),
    "poly_dot": (Family.POLY, _dot),
}
