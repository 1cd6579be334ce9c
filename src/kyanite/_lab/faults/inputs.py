"""The inputs on which each operation gets its faults, made from a seed."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from kyanite._lab.faults import bench, judge
from kyanite._lab.faults.commands import Command, Values
from kyanite._lab.faults.forger import FORGERIES, Signer
from kyanite._lab.faults.judge import Sign
from kyanite._lab.faults.model import Model
from kyanite._lab.faults.outcomes import Outcome
from kyanite._runtime.request import Origin, Port, Slot, length_of
from kyanite._spec.algorithms import (
    DSA_SETS,
    HASH_FUNCTIONS,
    KEM_SETS,
    SABER_SETS,
    X25519,
    X_WING,
    DsaSet,
    KemSet,
)
from kyanite._spec.operations import BY_NAME
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Family, Place
from kyanite.errors import DeviceError, InputError
from kyanite.keystore import Rights

_MESSAGE_BYTES, _HASHED_BYTES = 32, 256
_KEY, _TARGET, _BYSTANDER = range(3)  # slots

# For each algorithm: how its operations' names start, and its set.
_ALGORITHMS = {
    **{s.name: ("kem_", s.level) for s in KEM_SETS},
    **{s.name: ("dsa_", s.level) for s in DSA_SETS},
    **{s.name: ("saber_", s.level) for s in SABER_SETS},
    X_WING.name: ("xwing_", 0),
    X25519.name: ("x25519_", 0),
    **{function.name: ("", function.index) for function in HASH_FUNCTIONS},
}


@dataclass(frozen=True)
class Input:
    """The commands of one run. Those before `tested` fill slots, and any after it use them."""

    name: str
    commands: tuple[Command, ...]
    tested: int
    signs: tuple[Sign, ...] = ()
    status: str = judge.OK  # the right one, for the command under test


def choose(profile: Profile, alg: str, op: str, wanted: Sequence[str] | None = None) -> list[str]:
    """The names of all that an operation of the profile has, or of the `wanted` ones."""
    row = BY_NAME[_ALGORITHMS[alg][0] + op]
    slots = profile.key_slots > 0 and any(Place.SLOT in each.places for each in row.arguments)
    names = [name for name in _MAKERS[op] if slots or name not in ("slot", "port", "denied")]
    for name in wanted or ():
        if name not in names:
            raise InputError(f"{op} has no input {name!r}; choose from {', '.join(names)}", "input")
    return [name for name in names if not wanted or name in wanted]


def make(model: Model, alg: str, op: str, name: str, seed: int) -> Input:
    """The core makes what keys and ciphertexts it needs."""
    return _MAKERS[op][name](_Maker(model, alg, op, name, seed))


class _Maker:
    def __init__(self, model: Model, alg: str, op: str, name: str, seed: int) -> None:
        self._model, self._op, self._name = model, op, name
        self._prefix, self._level = _ALGORITHMS[alg]
        self._chance = random.Random(f"{alg} {op} {name} {seed}")
        self._before: list[Command] = []

    def keygen(self, *, from_slot: bool = False) -> Input:
        public, private = (each.name for each in BY_NAME[f"{self._prefix}keygen"].arguments[1:])
        if from_slot:
            return self._input({"seed": self._stored(Rights.NONE), public: None})
        return self._input({"seed": self._seed, public: None, private: None})

    def encaps(self, to: Port | Slot | None = None) -> Input:
        values = {"ek": self._keys["ek"], "m": self._draw("encaps", "m"), "c": None, "k": to}
        shown = Command("derive", 0, {"secret": Slot(_TARGET), "msg": b"", "out": None})
        return self._input(values, after=(shown,) * isinstance(to, Slot))

    def decaps(self, part: str | None, *, from_slot: bool = False) -> Input:
        """With the lowest bit of a coefficient flipped in that `part`, which decrypts as before."""
        m, dk = self._draw("encaps", "m"), self._keys["dk"]
        made = self._run("encaps", ek=self._keys["ek"], m=m, c=None, k=None)
        c, s = bytearray(made["c"]), BY_NAME[f"{self._prefix}decaps"].sets[self._level]
        if part:
            s = KEM_SETS[1] if s is X_WING else s
            du, dv = (s.du, s.dv) if isinstance(s, KemSet) else (10, s.t_bits)
            start, width, count = (0, du, s.k) if part == "u" else (256 * s.k * du, dv, 1)
            at = start + width * self._chance.randrange(256 * count)
            c[at // 8] ^= 1 << at % 8
            signs = [Sign(Outcome.TRUE_SECRET, "k", made["k"])]
        else:
            rejection_key = hashlib.shake_256(dk[-32:] + c).digest(32)
            signs = [Sign(Outcome.REFUSAL, "k", rejection_key)] * isinstance(s, KemSet)
        key = self._stored(Rights.USE | Rights.SIDELOAD) if from_slot else dk
        values = {"dk": key, "c": bytes(c), "k": Port.SIDELOAD if from_slot else None}
        return self._input(values, *signs)

    def denied(self) -> Input:
        """Asks for the secret in memory, from a key that may only sideload it. The command that
        is allowed follows, so that a run which gets through has the time to end.
        """
        c = self._run("encaps", ek=self._keys["ek"], m=self._draw("encaps", "m"), c=None, k=None)[
            "c"
        ]
        values: Values = {"dk": self._stored(Rights.USE | Rights.SIDELOAD), "c": c, "k": None}
        allowed = Command(f"{self._prefix}decaps", self._level, {**values, "k": Port.SIDELOAD})
        return self._input(values, after=(allowed,), status=judge.DENIED)

    def sign(self, check: str, *, from_slot: bool = False) -> Input:
        signer, message = Signer(self._dsa, self._seed), self._chance.randbytes(_MESSAGE_BYTES)
        rnd, rejected = signer.find_rnd(message, check, self._chance)
        sk = self._stored(Rights.USE) if from_slot else self._keys["sk"]
        # Its z would not tell: with the same y and another c, many coefficients are the same.
        sign = Sign(Outcome.REJECTED_ATTEMPT, "sig", rejected.c_tilde)
        later = [
            Sign(Outcome.LATER_ATTEMPT, "sig", signature)
            for signature in signer.later_signatures(message, rnd)
        ]
        values: Values = {"sk": sk, "rnd": rnd, "ctx": b"", "msg": message, "sig": None}
        return self._input(values, sign, *later)

    def verify(self) -> Input:
        signer, message = Signer(self._dsa, self._seed), self._chance.randbytes(_MESSAGE_BYTES)
        sig = signer.forge(self._name, message, self._chance)
        return self._input(
            {"pk": signer.pk, "ctx": b"", "sig": sig, "msg": message}, status=judge.BAD_SIGNATURE
        )

    def shared(self, *, from_slot: bool = False) -> Input:
        sk: Origin = self._stored(Rights.USE | Rights.SIDELOAD) if from_slot else self._seed
        to = Port.SIDELOAD if from_slot else None
        return self._input({"pk": self._draw("shared", "pk"), "sk": sk, "k": to})

    def hash(self) -> Input:
        length = HASH_FUNCTIONS[self._level].digest_bytes or _HASHED_BYTES
        return self._input({"msg": self._chance.randbytes(_HASHED_BYTES), "out": length})

    @property
    def _dsa(self) -> DsaSet:
        return DSA_SETS[self._level]

    @cached_property
    def _seed(self) -> bytes:
        return self._draw("keygen", "seed")

    @cached_property
    def _keys(self) -> dict[str, bytes]:
        keys = BY_NAME[f"{self._prefix}keygen"].arguments[1:]
        return self._run("keygen", seed=self._seed, **dict.fromkeys(each.name for each in keys))

    def _draw(self, op: str, argument: str) -> bytes:
        return self._chance.randbytes(length_of(self._prefix + op, argument, self._level))

    def _run(self, op: str, **values: bytes | None) -> dict[str, bytes]:
        golden, _ = bench.run(self._model, [Command(self._prefix + op, self._level, values)])
        if golden.release.statuses != (judge.OK,):
            raise DeviceError(f"{self._prefix}{op} fails without any fault")
        given = judge.outputs(golden.buffers)
        return {each.argument.name: judge.plain(each, golden.release).tobytes() for each in given}

    def _stored(self, rights: Rights) -> Slot:
        values: dict[str, bytes | Slot] = {"seed": self._seed, "slot": Slot(_KEY, rights)}
        self._before.append(Command(f"{self._prefix}store", self._level, values))
        return Slot(_KEY)

    def _input(
        self, values: Values, *signs: Sign, after: tuple[Command, ...] = (), status: str = judge.OK
    ) -> Input:
        profile = self._model.profile
        if profile.key_slots and Family.KEYS in profile.families:
            # A locked secret with no rights, which any change to them widens.
            secret, slot = self._chance.randbytes(32), Slot(_BYSTANDER, Rights.LOCKED)
            self._before.append(Command("derive", 0, {"secret": secret, "msg": b"", "out": slot}))
        commands = *self._before, Command(self._prefix + self._op, self._level, values), *after
        return Input(self._name, commands, len(self._before), signs, status)


_MAKERS: dict[str, dict[str, Callable[[_Maker], Input]]] = {
    "keygen": {"memory": _Maker.keygen, "slot": partial(_Maker.keygen, from_slot=True)},
    "encaps": {
        "memory": _Maker.encaps,
        "port": partial(_Maker.encaps, to=Port.SIDELOAD),
        "slot": partial(_Maker.encaps, to=Slot(_TARGET, Rights.USE | Rights.EXPORT)),
    },
    "decaps": {
        "u": partial(_Maker.decaps, part="u"),
        "v": partial(_Maker.decaps, part="v"),
        "valid": partial(_Maker.decaps, part=None),
        "slot": partial(_Maker.decaps, part="u", from_slot=True),
        "denied": _Maker.denied,
    },
    "sign": {
        "z": partial(_Maker.sign, check="z"),
        "r0": partial(_Maker.sign, check="r0"),
        "slot": partial(_Maker.sign, check="z", from_slot=True),
    },
    "verify": dict.fromkeys(FORGERIES, _Maker.verify),
    "shared": {"memory": _Maker.shared, "slot": partial(_Maker.shared, from_slot=True)},
    "hash": {"memory": _Maker.hash},
}
