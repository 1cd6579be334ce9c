"""The KDF against OpenSSL's KBKDF, and the key wrap against its definition."""

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, SIZES, flip, refused, sample
from support import hsm_oracle as oracle
from support.hsm_oracle import KINDS, MAY_BACKUP, MAY_WRAP, ROOTED
from support.slots import EMPTY, EXPORT, LOCKED, OPEN, USE, derived

from kyanite._runtime.hsm import HsmDevice
from kyanite._runtime.request import Port, Slot
from kyanite._runtime.slots import State
from kyanite._spec.rows import SlotKind
from kyanite.errors import AccessDenied, InputError

WRAPPING_KEY = State(SlotKind.WRAPPING_KEY, 0, USE)


@pytest.fixture(params=[*(SIZES if FULL else SIZES[:2]), "masked"])
def device(request):
    return HsmDevice(request.param)


def load_root(device, root, slot=0):
    device.platform.offer_seed(device.split(root) if device.masked else root)
    device.root_store(slot)


def rooted_wrapping_key(device, root):
    """Leaves it in slot 1, and gives its value."""
    load_root(device, root)
    device.kdf(0, b"token", 1, WRAPPING_KEY)
    return oracle.kdf(root, b"token", SlotKind.WRAPPING_KEY, 0, USE | ROOTED)


@pytest.mark.sampled(2)
def test_the_kdf_gives_each_kind_of_key(device, rng):
    root, context, level = rng.randbytes(32), rng.randbytes(rng.randrange(300)), rng.randrange(3)
    load_root(device, root)
    assert device.slot_query(0) == (SlotKind.ROOT, 0, OPEN | ROOTED)

    device.kdf(0, context, 1, State(SlotKind.KEM_SEED, level, USE | LOCKED))
    assert device.slot_query(1) == (SlotKind.KEM_SEED, level, USE | LOCKED | ROOTED)
    seed = oracle.kdf(root, context, SlotKind.KEM_SEED, level, USE | ROOTED)
    assert device.kem_public_key(level, 1).value == KEM_ORACLES[level].key_derive(seed)[0]

    if not device.masked:
        device.kdf(0, context, 2, State(SlotKind.DSA_SEED, level, USE))
        seed = oracle.kdf(root, context, SlotKind.DSA_SEED, level, USE | ROOTED)[:32]
        assert device.dsa_public_key(level, 2).value == DSA_ORACLES[level].key_derive(seed)[0]

    device.kdf(0, iter([context[:5], context[5:]]), 3, State(SlotKind.SECRET, 0, OPEN))
    device.kdf(3, b"", 4, State(SlotKind.SECRET, 0, USE | EXPORT))
    child = oracle.kdf(root, context, SlotKind.SECRET, 0, OPEN | ROOTED)
    grandchild = oracle.kdf(child, b"", SlotKind.SECRET, 0, USE | EXPORT | ROOTED)
    assert device.derive(Slot(4), b"").value == derived(grandchild[:32])


@pytest.mark.sampled(4)
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_a_wrapped_key_is_as_defined_and_comes_back_whole(device, rng, kind):
    root, secret, bound = rng.randbytes(32), rng.randbytes(32), rng.randbytes(rng.randrange(200))
    wrapping_key = rooted_wrapping_key(device, root)
    level = rng.randrange(3) if kind in KINDS[:2] else 0
    key = State(kind, level, USE | MAY_WRAP)
    device.secret_store(secret, Slot(2, USE))
    device.kdf(2, b"", 3, key._replace(rights=key.rights | LOCKED))

    wrapped = device.wrap(1, 3, bound).value
    assert wrapped == oracle.wrap(wrapping_key, oracle.kdf(secret, b"", *key), *key, bound)
    device.reset()
    rooted_wrapping_key(device, root)
    device.unwrap(1, wrapped, 7, bound)
    assert device.slot_query(7) == key
    assert device.wrap(1, 7, bound).value == wrapped


def test_a_short_key_is_wrapped_with_nothing_of_the_slots_last(device, rng):
    secret = rng.randbytes(32)
    wrapping_key = rooted_wrapping_key(device, rng.randbytes(32))
    device.kem_store(0, Port.ENTROPY, Slot(2, USE))
    device.slot_erase(2)
    device.secret_store(secret, Slot(2, MAY_WRAP))
    expected = oracle.wrap(wrapping_key, secret, SlotKind.SECRET, 0, MAY_WRAP)
    assert device.wrap(1, 2).value == expected


@pytest.mark.sampled(1)
def test_any_changed_bit_or_another_root_is_refused_and_leaves_the_slot_empty(device, rng):
    rooted_wrapping_key(device, rng.randbytes(32))
    device.kem_store(1, Port.ENTROPY, Slot(2, USE | MAY_WRAP))
    wrapped = device.wrap(1, 2, b"label").value
    header, rest = range(32), range(32, 8 * len(wrapped))
    for bit in [*header, *sample(rng, rest, 12)]:
        with refused("wrapped"):
            device.unwrap(1, flip(wrapped, bit // 8, 1 << bit % 8), 3, b"label")
        assert device.slot_query(3) == EMPTY
    for damaged, bound in (wrapped, b"label!"), (wrapped[:-1], b"label"), (b"", b"label"):
        with refused("wrapped"):
            device.unwrap(1, damaged, 3, bound)

    device.zeroize()
    rooted_wrapping_key(device, rng.randbytes(32))
    with refused("wrapped"):
        device.unwrap(1, wrapped, 3, b"label")
    assert device.slot_query(3) == EMPTY


def test_a_key_that_the_host_knows_wraps_only_backups_and_restores_nothing_rooted(device, rng):
    secret, key = rng.randbytes(32), rng.randbytes(64)
    device.secret_store(secret, Slot(0, USE))
    device.kdf(0, b"", 1, WRAPPING_KEY)
    known = oracle.kdf(secret, b"", *WRAPPING_KEY)
    device.kem_store(0, key, Slot(2, USE | MAY_WRAP))
    with pytest.raises(AccessDenied):
        device.wrap(1, 2)
    device.kem_store(0, key, Slot(3, MAY_BACKUP))
    assert device.wrap(1, 3).value == oracle.wrap(known, key, SlotKind.KEM_SEED, 0, MAY_BACKUP)

    with pytest.raises(AccessDenied):
        device.unwrap(1, oracle.wrap(known, key, SlotKind.WRAPPING_KEY, 0, USE | ROOTED), 4)
    with pytest.raises(InputError):
        device.unwrap(1, oracle.wrap(known, key, SlotKind.ROOT, 0, USE), 4)
    device.unwrap(1, oracle.wrap(known, key, SlotKind.WRAPPING_KEY, 0, USE), 4)


def test_a_reserved_port_gives_only_the_root_until_a_reset(device, rng):
    root = rng.randbytes(32)
    device.reserve_sideload()
    device.zeroize()
    device.simulator.write(0x7C, 0)
    device.platform.offer_seed(bytes(128 if device.masked else 64))
    with pytest.raises(AccessDenied):
        device.kem_store(0, Port.SIDELOAD, Slot(1, USE))
    load_root(device, root)
    device.reset()
    device.platform.offer_seed(bytes(128 if device.masked else 64))
    device.kem_store(0, Port.SIDELOAD, Slot(1, USE))
