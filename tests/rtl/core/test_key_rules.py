"""No sequence of commands gives the host a key that its birth did not. The RTL is that model."""

import random
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import pytest
from support import FULL
from support.hsm_oracle import KINDS, MAY_BACKUP, MAY_WRAP, ROOTED
from support.key_rules import (
    ALL_KINDS,
    DSA,
    KEM,
    NO_KEY,
    ROOT,
    RULES,
    SECRET,
    TAKES,
    WRAPPING,
    X25519,
    XWING,
    Command,
    Denied,
    Key,
    Rules,
)
from support.slots import EXPORT, LOCKED, SIDELOAD, USE, exchange

from kyanite._runtime.hsm import HsmDevice
from kyanite._runtime.request import Port, Slot
from kyanite.errors import AccessDenied, InputError

# A lock only keeps a slot from being erased, and the sideload output is one more way out, as memory
# is. Neither adds an attack, so the search leaves them out.
SEARCHED = [bits for bits in range(128) if not bits & LOCKED + SIDELOAD]

#: The operations that make a secret from a slot, and can give it to memory or another slot.
AGREEING = ("decaps", "xwing_decaps", "x25519_shared", "derive")
STORES = {KEM: "kem_store", SECRET: "secret_store", X25519: "x25519_store", XWING: "xwing_store"}


class Handle(NamedTuple):
    """A slot's state, and all that matters of the value in it."""

    key: Key
    born_as: object  # a kind
    public: bool  # the host may know it: it chose it, or a right at birth allows that
    exports: bool  # it was born with the right to give secrets to memory


class Attack(Exception):
    pass


def outcome(rules, command, source=NO_KEY, target=NO_KEY):
    with suppress(Denied):
        return rules.apply(command, source, target, reserved=True)
    return None


def first_handles(rules):
    for rights in SEARCHED:
        for kind, via in product((DSA, *STORES), ("memory", "entropy", "sideload")):
            if key := outcome(rules, Command("store", Key(kind, rights), via)):
                if via == "sideload":
                    raise Attack("the root is loaded as another kind of key")
                public = via == "memory" or bool(rights & MAY_BACKUP)
                yield Handle(key, kind, public, bool(rights & EXPORT))
        # A port that is not reserved holds seeds, which nothing may reveal.
        for kind in KEM, X25519, XWING:
            with suppress(Denied):
                key = rules.apply(
                    Command("store", Key(kind, rights), "sideload"), NO_KEY, NO_KEY, False
                )
                yield Handle(key, kind, False, bool(rights & EXPORT))
        yield Handle(outcome(rules, Command("root", Key(ROOT, rights))), ROOT, False, True)


def successors(rules, parent):
    key, born_as, public, exports = parent
    for op in (*AGREEING, "kmac"):
        if outcome(rules, Command(op, via="memory"), key) is not None and not public:
            if born_as in (WRAPPING, ROOT):
                raise Attack(f"{op} gives out a function of a {born_as.name}")
            if not exports:
                raise Attack(f"{op} exports a secret of a key that was born without the right")
    for rights in SEARCHED:
        if less := outcome(rules, Command("restrict", Key(key.kind, rights)), target=key):
            yield parent._replace(key=less)
        for op in AGREEING:
            # The host can make this same value again with any rights, or export it.
            if child := outcome(rules, Command(op, Key(SECRET, rights)), key):
                yield Handle(child, SECRET, public or exports, exports)
        for kind in ALL_KINDS:
            # The rights are bound in, so other rights would make another value.
            if child := outcome(rules, Command("kdf", Key(kind, rights)), key):
                yield Handle(child, kind, public, exports and bool(rights & EXPORT))
            # Under a key that it knows, the host can forge. A genuine unwrap gives nothing new.
            if public and (forged := outcome(rules, Command("unwrap", Key(kind, rights)), key)):
                yield Handle(forged, kind, True, True)


def search(rules):
    """Every handle that any number of commands on any number of slots can reach."""
    reached = set(first_handles(rules))
    waiting = list(reached)
    while waiting:
        new = set(successors(rules, waiting.pop())) - reached
        reached |= new
        waiting += new
    known = {each.key for each in reached if each.public and each.key.kind == WRAPPING}
    for wrapping_key, secret in product(known, {each.key for each in reached if not each.public}):
        if outcome(rules, Command("wrap"), wrapping_key, secret):
            raise Attack(f"{secret} is wrapped under a key that the host knows")
    return reached


def test_no_sequence_of_commands_reveals_a_key():
    reached = search(Rules())
    # The rules do not get there by forbidding everything.
    rooted = Handle(Key(WRAPPING, USE | ROOTED), WRAPPING, False, False)
    assert {rooted, Handle(Key(DSA, USE | MAY_WRAP), DSA, False, False)} <= reached
    assert outcome(Rules(), Command("wrap"), rooted.key, Key(DSA, USE | MAY_WRAP))


@pytest.mark.sampled(2)
@pytest.mark.parametrize("rule", RULES)
def test_without_any_one_rule_there_is_an_attack(rule):
    with pytest.raises(Attack):
        search(Rules(without=rule))


# The model against the RTL.


# After each reset: a wrapping key that is rooted, and one that is not. Few walks would find both.
OPENING = (
    (Command("root"), 0, 0),
    (Command("kdf", Key(WRAPPING, USE)), 0, 1),
    (Command("store", Key(SECRET, USE), "memory"), 0, 2),
    (Command("kdf", Key(WRAPPING, USE)), 2, 3),
)


def draw(rng, slots, kinds):
    """A command, and its slots. Most are nearly right, or the walk would see only denials."""
    ops = (
        "store",
        "root",
        "decaps",
        "derive",
        "kmac",
        "kdf",
        "kdf",
        "kdf",
        "wrap",
        "wrap",
        "unwrap",
        "unwrap",
    )
    op = rng.choice([*ops, "restrict", "erase", "erase", "erase"])
    if op == "decaps" and XWING in kinds:
        op = rng.choice(AGREEING[:3])
    rooted = 0.5 if op == "unwrap" else 0.1
    odds = {USE: 0.9, EXPORT: 0.4, SIDELOAD: 0.2, LOCKED: 0.01, MAY_WRAP: 0.4, MAY_BACKUP: 0.25}
    rights = sum(bit for bit, odd in (odds | {ROOTED: rooted}).items() if rng.random() < odd)
    via = {
        "store": rng.choice(["memory", "entropy", "sideload"]),
        **dict.fromkeys(AGREEING, rng.choice(["memory", "slot"])),
    }.get(op, "slot")
    kind = SECRET
    if op == "store":
        kind = rng.choice([k for k in STORES if k in kinds and (k, via) != (SECRET, "sideload")])
    elif op in ("kdf", "unwrap"):
        kind = rng.choice([*ALL_KINDS, *[WRAPPING] * 3, ROOT])

    def pick(fits):
        fitting = [at for at, key in enumerate(slots) if fits(key)]
        return rng.choice(fitting if fitting and rng.random() < 0.85 else range(len(slots)))

    source = pick(lambda key: key.kind in TAKES.get(op, [SECRET]))
    target = pick(lambda key: (key != NO_KEY) == (op in ("wrap", "restrict", "erase")))
    return Command(op, Key(kind, rights), via), source, target


def run(device, command, source, target):
    """Through the table's rows, since the named calls refuse some of these themselves."""
    op, (kind, rights), via = command
    sink = None if via == "memory" else Slot(target, rights)
    chosen = Slot(target, rights | kind << 8)
    if via == "sideload" or op == "root":
        device.platform.offer_seed(bytes(range(64)) * (1 + device.masked))
    if op == "store":
        seed = {"memory": bytes(64 if kind == KEM else 32), "entropy": Port.ENTROPY}
        return device.run(
            STORES[kind], seed=seed.get(via, Port.SIDELOAD), slot=Slot(target, rights)
        )
    name, values = {
        "root": ("root_store", {"seed": Port.SIDELOAD, "slot": sink}),
        "decaps": ("kem_decaps", {"dk": Slot(source), "c": exchange()[1], "k": sink}),
        "xwing_decaps": (op, {"dk": Slot(source), "c": bytes(1120), "k": sink}),
        "x25519_shared": (op, {"sk": Slot(source), "pk": bytes(range(32)), "k": sink}),
        "derive": ("derive", {"secret": Slot(source), "out": sink}),
        "kmac": ("kmac", {"key": Slot(source), "out": 8}),
        "kdf": ("kdf", {"secret": Slot(source), "key": chosen}),
        "wrap": ("wrap", {"wrapping_key": Slot(source), "key": Slot(target)}),
        "unwrap": ("unwrap", {"wrapping_key": Slot(source), "wrapped": bytes(96), "key": chosen}),
        "restrict": ("slot_restrict", {"slot": sink}),
        "erase": ("slot_erase", {"slot": Slot(target)}),
    }[op]
    return device.run(name, **values)


@cache
def walk(profile, kinds, steps):
    """What the RTL did with each of many random commands."""
    rng, device, log = random.Random(profile), HsmDevice(profile), []
    for step in range(steps):
        if step % 50 == 0:
            device.reset()
            slots, reserved = [NO_KEY] * len(device.slots), step % 150 == 0
            if reserved:
                device.reserve_sideload()
        command, source, target = OPENING[step % 50] if step % 50 < 4 else draw(rng, slots, kinds)
        before = slots[source], slots[target], reserved
        try:
            run(device, command, source, target)
            result = "done"
        except AccessDenied:
            result = "denied"
        except InputError as error:
            assert (command.op, error.reason) == ("unwrap", "digest")
            result = "forged"
        kind, _, rights = device.slot_query(target)
        slots[target] = Key(kind, rights)
        log.append((command, before, (result, slots[target])))
    return log


def disagreements(rules, log):
    for command, (source, target, reserved), seen in log:
        try:
            expected = "done", rules.apply(command, source, target, reserved)
        except Denied:
            expected = "denied", target
        if command.op == "unwrap" and expected[0] == "done":
            expected = "forged", NO_KEY
        if seen != expected:
            yield command, source, target, seen


@pytest.mark.parametrize("profile", ["mid", "light", "masked", "hybrid"] if FULL else ["mid"])
def test_the_rtl_does_what_the_model_says_and_the_walk_meets_every_rule(profile):
    # A ladder takes as long as a hundred of the other commands.
    kinds, steps = (ALL_KINDS, 5000) if profile == "hybrid" else (KINDS, 20_000 if FULL else 1000)
    log = walk(profile, kinds, steps)
    assert next(disagreements(Rules(kinds=kinds), log), None) is None
    assert [rule for rule in RULES if not any(disagreements(Rules(rule, kinds), log))] == []
