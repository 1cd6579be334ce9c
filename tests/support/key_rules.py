"""The rules of docs/integrate/hsm.md as a model: what a command may do to the slots.

It is written from the manual, and shares nothing with the table of operations. Each rule has a
name, so that a test can leave it out and see that it mattered.
"""

from typing import NamedTuple

from kyanite._spec.rows import SlotKind
from support.hsm_oracle import KINDS, MAY_BACKUP, MAY_WRAP, ROOTED
from support.slots import EXPORT, LOCKED, SIDELOAD, USE

KEM, DSA, SECRET, WRAPPING = KINDS
EMPTY, ROOT = SlotKind.EMPTY, SlotKind.ROOT
X25519, XWING = SlotKind.X25519_KEY, SlotKind.XWING_SEED
#: What `hybrid` can derive and unwrap. Every other core has only KINDS.
ALL_KINDS = (*KINDS, X25519, XWING)

RULES = (
    "a source has the operation's kind",
    "a secret reaches memory only with export",
    "a child's ways out are its parent's",
    "a child has backup only if its parent has",
    "a sideloaded seed is never wrapped",
    "a reserved port gives only the root",
    "the root's rights are fixed",
    "the host cannot ask for rooted",
    "the KDF roots only a rooted key's child",
    "only a rooted key unwraps a rooted one",
    "a key is wrapped only with a right",
    "an unrooted key wraps only backups",
    "restricting adds nothing",
)

#: The kinds that each operation takes from the source slot.
TAKES = {
    "decaps": {KEM},
    "xwing_decaps": {XWING},
    "x25519_shared": {X25519},
    "derive": {SECRET},
    "kmac": {SECRET},
    "kdf": {SECRET, ROOT},
    "wrap": {WRAPPING},
    "unwrap": {WRAPPING},
}


class Key(NamedTuple):
    kind: SlotKind = EMPTY
    rights: int = 0


NO_KEY = Key()


class Command(NamedTuple):
    op: str
    asked: Key = NO_KEY  # what is to go into the target slot
    via: str = "slot"  # where a store's bytes come from, or where another operation's secret goes


class Denied(Exception):
    pass


class Rules:
    def __init__(self, without=None, kinds=ALL_KINDS):
        self._without, self._kinds = without, kinds

    def _holds(self, rule):
        assert rule in RULES
        return rule != self._without

    def _require(self, rule, condition):
        if self._holds(rule) and not condition:
            raise Denied

    def apply(self, command, source, target, reserved):
        """The target slot afterwards. Raises `Denied`."""
        op, asked, via = command
        if op == "erase":
            return _unless(target.rights & LOCKED, NO_KEY)
        if op == "restrict":
            return _unless(target.kind == EMPTY, self._restricted(target, asked.rights))
        if op in TAKES:
            _unless(not source.rights & USE, None)
            self._require("a source has the operation's kind", source.kind in TAKES[op])
        if op == "wrap":
            self._require(
                "a key is wrapped only with a right", target.rights & MAY_WRAP + MAY_BACKUP
            )
            safe = (
                source.rights & ROOTED or target.rights & MAY_BACKUP or not target.rights & MAY_WRAP
            )
            self._require("an unrooted key wraps only backups", safe)
            return target
        if op == "kmac" or (op in TAKES and via == "memory"):
            self._require("a secret reaches memory only with export", source.rights & EXPORT)
            return target
        return _unless(target.kind != EMPTY, self._born(command, source, reserved))

    def _restricted(self, key, asked):
        kept = key.rights & (asked | LOCKED | ROOTED) | asked & LOCKED
        return Key(key.kind, kept if self._holds("restricting adds nothing") else kept | asked)

    def _born(self, command, source, reserved):
        op, (kind, rights), via = command
        if op == "root":
            fixed = self._holds("the root's rights are fixed")
            return Key(ROOT, USE | EXPORT | SIDELOAD | ROOTED | (0 if fixed else rights))
        if op in ("kdf", "unwrap"):
            _unless(kind not in self._kinds, None)
        if op == "unwrap":
            self._require(
                "only a rooted key unwraps a rooted one", not rights & ROOTED & ~source.rights
            )
            return Key(kind, rights)

        earned = source.rights & ROOTED if op == "kdf" else 0
        self._require("the host cannot ask for rooted", not rights & ROOTED & ~earned)
        if via == "sideload":
            self._require("a reserved port gives only the root", not reserved)
            self._require("a sideloaded seed is never wrapped", not rights & MAY_WRAP + MAY_BACKUP)
        if op not in TAKES:
            return Key(kind, rights)

        lacking = rights & ~source.rights
        self._require("a child has backup only if its parent has", not lacking & MAY_BACKUP)
        if op == "kdf":
            self._require("a child's ways out are its parent's", not lacking & EXPORT + SIDELOAD)
            earned |= 0 if self._holds("the KDF roots only a rooted key's child") else ROOTED
        elif self._holds("a child's ways out are its parent's"):
            rights &= ~(lacking & EXPORT + SIDELOAD)
        return Key(kind, rights | earned)


def _unless(denied, result):
    if denied:
        raise Denied
    return result
