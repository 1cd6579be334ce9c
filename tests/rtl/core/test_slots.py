"""The key slots: results, policy, half-loaded keys, and what erases them."""

import hashlib
import itertools

import pytest
from support import DSA_ORACLES, KEM_ORACLES, SIZES_AND_LEVELS, flip, refused
from support.slots import EMPTY, EXPORT, LOCKED, OPEN, SEED, SIDELOAD, USE, derived, exchange, sizes

from kyanite._runtime.slots import Port, Slot, SlotDevice
from kyanite._spec.generated.registers import ControlBit, ErrorBit, Operation, Register, StatusBit
from kyanite._spec.rows import SlotKind
from kyanite.errors import AccessDenied, DeviceError, InputError, UnsupportedAlgorithm

SLOTS = range(8)
FROM_SLOT, SEED_FROM_SHIFT, SECRET_TO_SHIFT = 1 << 17, 20, 22


@pytest.fixture
def device():
    return SlotDevice("mid")


def allowed(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except AccessDenied:
        return False
    return True


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("size", "level"), SIZES_AND_LEVELS)
def test_ml_kem_from_a_slot(rng, size, level):
    device, oracle = SlotDevice(size), KEM_ORACLES[level]
    seed, m, (key, secret) = rng.randbytes(64), rng.randbytes(32), rng.sample(SLOTS, 2)
    ek, dk = oracle.key_derive(seed)
    k, c = oracle._encaps_internal(ek, m)
    with device.simulator.bus(seed=level, offset="random", stall_percent=20, entropy=seed + 2 * m):
        device.kem_store(level, Port.ENTROPY, Slot(key, OPEN))
        assert device.slot_query(key) == (SlotKind.KEM_SEED, level, OPEN)
        assert device.kem_public_key(level, key).value == ek
        device.kem_pairwise_with(level, Slot(key), Port.ENTROPY)
        assert device.kem_encaps_to(level, ek, Port.ENTROPY, Port.SIDELOAD).value == (c, b"")
    assert device.simulator.take_secret() == k

    valid, forged = (device.kem_decaps_to(level, Slot(key), text) for text in (c, flip(c, 0)))
    assert (valid.value, forged.value) == (k, oracle.decaps(dk, flip(c, 0)))
    assert valid.cycles == forged.cycles
    device.kem_decaps_to(level, Slot(key), c, Slot(secret, OPEN))
    assert device.derive(Slot(secret), [b"la", b"bel"]).value == derived(k, b"label")


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("size", "level"), SIZES_AND_LEVELS)
def test_ml_dsa_from_a_slot(rng, size, level):
    device, oracle = SlotDevice(size), DSA_ORACLES[level]
    seed, rnd, key = rng.randbytes(32), rng.randbytes(32), rng.choice(SLOTS)
    pk, sk = oracle.key_derive(seed)
    device.simulator.offer_seed(seed + rng.randbytes(32))
    with device.simulator.bus(seed=level, offset="random", stall_percent=20, entropy=rnd):
        device.dsa_store(level, Port.SIDELOAD, Slot(key, USE))
        assert device.dsa_public_key(level, key).value == pk
        result = device.dsa_sign_with(
            level, Slot(key), [b"a", b"b"], rnd=Port.ENTROPY, context=b"c"
        )
    assert result.value == oracle._sign_internal(sk, b"\0\1cab", rnd)


def test_keys_in_memory_take_their_seed_from_the_entropy_port(device):
    with device.simulator.bus(entropy=SEED + SEED):
        assert device.kem_generate(0).value == KEM_ORACLES[0].key_derive(SEED)
        assert device.dsa_generate(0).value == DSA_ORACLES[0].key_derive(SEED[:32])
        assert device.simulator.entropy_words == (64 + 32) // 4


def test_the_default_entropy_differs_between_like_cores():
    assert len({SlotDevice("mid").derive(Port.ENTROPY, b"").value for _ in range(3)}) == 3


@pytest.mark.sampled(1)
@sizes
def test_slots_do_not_overlap(rng, size):
    device = SlotDevice(size)
    seeds = {slot: rng.randbytes(64) for slot in rng.sample(SLOTS, len(SLOTS))}
    for slot, seed in seeds.items():
        device.kem_store(0, seed, Slot(slot, OPEN))
    device.slot_erase(seeds.popitem()[0])
    # The rejection key depends on z, and the public key on d.
    for slot, seed in seeds.items():
        assert device.kem_public_key(0, slot).value == KEM_ORACLES[0].key_derive(seed)[0]
        rejection = device.kem_decaps_to(0, Slot(slot), bytes(768)).value
        assert rejection == derived(seed[32:], bytes(768))


@pytest.mark.sampled(6)
@pytest.mark.parametrize("rights", range(16))
def test_each_right_allows_what_it_names(device, rights):
    _, c, k = exchange()
    device.kem_store(0, SEED, Slot(0, rights))
    device.dsa_store(0, SEED[:32], Slot(1, rights))
    device.derive(k, b"", Slot(2, rights))
    use = bool(rights & USE)

    assert allowed(device.kem_public_key, 0, 0) and allowed(device.dsa_public_key, 0, 1)
    assert allowed(device.kem_pairwise_with, 0, Slot(0), k) == use
    assert allowed(device.dsa_sign_with, 0, Slot(1), b"", rnd=k) == use
    for call, arguments, secret in (
        (device.kem_decaps_to, (0, Slot(0), c), k),
        (device.derive, (Slot(2), b""), derived(derived(k))),
    ):
        assert allowed(call, *arguments) == (use and bool(rights & EXPORT))
        sent = allowed(call, *arguments, Port.SIDELOAD)
        assert sent == (use and bool(rights & SIDELOAD))
        assert device.simulator.take_secret() == (secret if sent else None)
        assert allowed(call, *arguments, Slot(3)) == use
        assert (device.slot_query(3) != EMPTY) == use
        device.slot_erase(3)
    for slot in range(3):
        assert allowed(device.slot_erase, slot) == (not rights & LOCKED)
        assert device.slot_query(slot).rights == (rights if rights & LOCKED else 0)


def test_a_slot_serves_only_its_own_kind_and_set(device):
    device.kem_store(1, SEED, Slot(1, OPEN))
    device.dsa_store(1, SEED[:32], Slot(2, OPEN))
    device.derive(SEED[:32], b"", Slot(3, OPEN))
    for slot, level in itertools.product(range(4), range(3)):
        kem, dsa = (slot, level) == (1, 1), (slot, level) == (2, 1)
        assert allowed(device.kem_public_key, level, slot) == kem
        assert allowed(device.kem_pairwise_with, level, Slot(slot), bytes(32)) == kem
        assert (
            allowed(device.kem_decaps_to, level, Slot(slot), bytes((768, 1088, 1568)[level])) == kem
        )
        assert allowed(device.dsa_public_key, level, slot) == dsa
        assert allowed(device.dsa_sign_with, level, Slot(slot), b"", rnd=bytes(32)) == dsa
        assert allowed(device.derive, Slot(slot), b"") == (slot == 3)


def test_the_core_refuses_every_route_that_the_driver_would_not_ask_for(device):
    """Raw commands, with every right. No buffer is lent, so the harness reports any DMA."""
    sim, op = device.simulator, Operation
    device.kem_store(0, SEED, Slot(0, OPEN))
    device.dsa_store(0, SEED[:32], Slot(1, OPEN))
    device.derive(SEED[:32], b"", Slot(2, OPEN))
    reads = {
        0: {op.KEM_KEYGEN, op.KEM_DECAPS, op.KEM_PAIRWISE},
        1: {op.DSA_KEYGEN, op.DSA_SIGN},
        2: {op.DERIVE, op.KMAC},
    }
    sideloads = {op.KEM_STORE, op.DSA_STORE, op.ROOT_STORE}
    stores, sinks = sideloads | {op.SECRET_STORE}, {op.KEM_ENCAPS, op.KEM_DECAPS, op.DERIVE}
    forbidden = [
        *((code, FROM_SLOT, slot) for slot in reads for code in {*range(32)} - reads[slot]),
        *((code, 2 << SEED_FROM_SHIFT, 0) for code in {*range(32)} - sideloads),
        *((code, 3 << SEED_FROM_SHIFT, 0) for code in stores | sinks),
        *((code, 3 << SECRET_TO_SHIFT, 0) for code in sinks),
        *((c, to << SECRET_TO_SHIFT, 0) for to in (1, 2) for c in {*range(32)} - stores - sinks),
        (op.KEM_KEYGEN, FROM_SLOT | 1 << SEED_FROM_SHIFT, 0),
        (op.DERIVE, FROM_SLOT | 1 << SEED_FROM_SHIFT, 2),
    ]
    device.slot_erase(7)
    for code, options, source in forbidden:
        sim.write(Register.ERROR, 0xFFFF_FFFF)
        sim.write(Register.SLOT, source | 7 << 8 | OPEN << 16)
        sim.write(Register.COMMAND, code | options)
        assert device.slot_query(7) == EMPTY
        assert sim.read(Register.ERROR) & ErrorBit.DENIED, (code, hex(options), source)
        assert not sim.read(Register.STATUS) & StatusBit.VALID
    assert sim.take_secret() is None
    assert device.kem_public_key(0, 0).value == exchange()[0]


@pytest.mark.parametrize("held", [0, EXPORT, SIDELOAD, EXPORT | SIDELOAD])
def test_outputs_inherit_the_keys_policy(device, held):
    _, c, k = exchange()
    device.kem_store(0, SEED, Slot(0, USE | LOCKED | held))
    for asked in range(8):
        device.kem_decaps_to(0, Slot(0), c, Slot(1, asked))
        assert device.slot_query(1) == (SlotKind.SECRET, 0, asked & (USE | held))
        device.slot_erase(1)

    # Neither a second generation nor a restriction brings a right back.
    device.kem_decaps_to(0, Slot(0), c, Slot(1, OPEN))
    device.derive(Slot(1), b"next", Slot(2, OPEN))
    device.slot_restrict(Slot(2, OPEN))
    assert allowed(device.derive, Slot(2), b"") == bool(held & EXPORT)
    assert allowed(device.derive, Slot(2), b"", Port.SIDELOAD) == bool(held & SIDELOAD)
    expected = derived(derived(k, b"next")) if held & SIDELOAD else None
    assert device.simulator.take_secret() == expected


@pytest.mark.sampled(1, among="slots")
def test_a_restriction_only_takes_away(device):
    assert not allowed(device.slot_restrict, Slot(5, OPEN))
    for before, asked in itertools.product(range(16), repeat=2):
        device.dsa_store(2, SEED[:32], Slot(5, before))
        device.slot_restrict(Slot(5, asked))
        after = before & asked | (before | asked) & LOCKED
        assert device.slot_query(5) == (SlotKind.DSA_SEED, 2, after)
        device.zeroize()


def test_a_key_is_never_overwritten(device):
    ek, c, k = exchange()
    device.kem_store(0, SEED, Slot(4, OPEN))
    device.simulator.offer_seed(bytes(64))
    for seed in bytes(64), Port.ENTROPY, Port.SIDELOAD:
        assert not allowed(device.kem_store, 0, seed, Slot(4))
    assert not allowed(device.dsa_store, 0, bytes(32), Slot(4))
    assert not allowed(device.kem_encaps_to, 0, ek, k, Slot(4))
    assert not allowed(device.kem_decaps_to, 0, Slot(4), c, Slot(4))
    assert not allowed(device.derive, k, b"", Slot(4))
    assert device.simulator.seed_waits and device.simulator.entropy_words == 0
    assert device.kem_decaps_to(0, Slot(4), c).value == k
    assert device.kem_decaps_to(0, Slot(4), bytes(768)).value == derived(SEED[32:], bytes(768))


def test_the_sideload_output_holds_one_secret_until_it_is_taken(device):
    sim = device.simulator
    device.derive(SEED[:32], b"first", Port.SIDELOAD)
    assert not allowed(device.derive, SEED[:32], b"second", Port.SIDELOAD)
    sim.write(Register.CONTROL, ControlBit.ABORT)
    device.hash(0, b"", 32)
    assert [sim.take_secret(), sim.take_secret()] == [derived(SEED[:32], b"first"), None]


def test_a_refused_key_gives_no_secret(device):
    for to in Slot(0, OPEN), Port.SIDELOAD:
        with pytest.raises(InputError):
            device.kem_encaps_to(0, b"\xff" * 800, Port.ENTROPY, to)
    assert device.slot_query(0) == EMPTY and device.simulator.take_secret() is None


@pytest.mark.sampled(1)
@sizes
@pytest.mark.parametrize("origin", ["memory", Port.ENTROPY, Port.SIDELOAD])
def test_a_key_is_whole_or_absent_whenever_its_load_is_cut(size, origin):
    device, outcomes = SlotDevice(size), set()
    sim, (_, c, k) = device.simulator, exchange()

    def store(**upset):
        sim.offer_seed(SEED)
        with sim.bus(entropy=SEED, **upset):
            device.kem_store(0, SEED if origin == "memory" else origin, Slot(0, OPEN))

    store()
    upsets = [
        {"intrusion": (cycle, Register.CONTROL, ControlBit.ABORT)}
        for cycle in range(1, sim.command_cycles + 4)
    ]
    upsets += [{"failing_read": beat} for beat in range(1, 9) if origin == "memory"]
    device.slot_erase(0)
    for upset in upsets:
        try:
            store(**upset)
        except DeviceError:
            assert device.slot_query(0) == EMPTY and sim.seed_waits, upset
            assert not allowed(device.kem_decaps_to, 0, Slot(0), c)
            outcomes.add("absent")
        else:
            assert sim.seed_waits == (origin != Port.SIDELOAD)
            assert device.kem_decaps_to(0, Slot(0), c).value == k, upset
            device.slot_erase(0)
            outcomes.add("whole")
    assert outcomes == {"whole", "absent"}


def test_a_key_cannot_be_used_or_redirected_while_it_loads(device):
    device.kem_store(0, SEED, Slot(1, OPEN))
    for register, value in (
        (Register.COMMAND, Operation.KEM_KEYGEN | FROM_SLOT),
        (Register.SLOT, 256),
    ):
        with (
            device.simulator.bus(entropy=bytes(range(64)), intrusion=(10, register, value)),
            pytest.raises(DeviceError, match="written while the core was busy"),
        ):
            device.kem_store(0, Port.ENTROPY, Slot(0, OPEN))
        assert device.kem_public_key(0, 1).value == exchange()[0]
        device.slot_erase(0)


@pytest.mark.parametrize("to", [Slot(0, OPEN), Port.SIDELOAD], ids=["slot", "sideload"])
def test_a_late_write_error_takes_the_secret_back(device, to):
    sim, (ek, _, _), delivered = device.simulator, exchange(), []
    for burst in range(1, 12):
        with sim.bus(failing_write=burst, longest_pause=400, seed=burst):
            try:
                device.kem_encaps_to(0, ek, bytes(32), to)
            except DeviceError:
                assert sim.bus_errors
            delivered.append(sim.take_secret() is not None or device.slot_query(0) != EMPTY)
            assert delivered[-1] == (not sim.bus_errors)
        device.slot_erase(0)
    assert delivered[-1] and not delivered[0]


def test_a_time_out_or_a_failed_source_keeps_the_slots(device):
    def failing():
        yield b"text"
        raise OSError

    device.dsa_store(0, SEED[:32], Slot(0, USE))
    with pytest.raises(OSError):
        device.dsa_sign_with(0, Slot(0), failing(), rnd=bytes(32))
    device.set_timeout(2500)
    with pytest.raises(DeviceError, match="did not answer in time"):
        device.dsa_sign_with(0, Slot(0), b"", rnd=bytes(32))
    device.set_timeout(1_000_000)
    assert device.dsa_public_key(0, 0).value == DSA_ORACLES[0].key_derive(SEED[:32])[0]


@pytest.mark.parametrize("way", ["command", "pin", "reset"])
def test_a_zeroize_empties_locked_slots_and_the_sideload_output(device, way):
    for slot in SLOTS:
        device.kem_store(0, SEED, Slot(slot, OPEN | LOCKED))
    device.derive(SEED[:32], b"", Port.SIDELOAD)
    sim = device.simulator
    {"command": device.zeroize, "pin": sim.pulse_zeroize, "reset": sim.reset}[way]()
    sim.read(Register.ID)
    assert {device.slot_query(slot) for slot in SLOTS} == {EMPTY}
    assert sim.take_secret() is None


def test_the_core_takes_no_command_while_the_pin_is_high(device):
    sim = device.simulator
    sim.pulse_zeroize(cycles=5000)
    start = sim.total_cycles
    device.kem_store(0, SEED, Slot(0, OPEN))
    assert sim.total_cycles - start > 5000 and device.slot_query(0) != EMPTY


@pytest.mark.sampled(1, among="slots")
def test_the_pin_may_rise_while_the_driver_sets_a_command_up(device):
    """An ignored write would leave a stale address, which the harness reports, or a long wait."""
    sim, outcomes = device.simulator, set()
    expected = hashlib.sha3_256(b"abc").digest()
    device.hash(0, b"abc", 32)
    for delay in range(250):
        start = sim.total_cycles
        sim.pulse_zeroize(delay=delay)
        try:
            outcomes.add(device.hash(0, b"abc", 32).value)
        except DeviceError as error:
            outcomes.add(str(error).split(": ")[1])
        assert sim.total_cycles - start < 5000
    assert outcomes == {
        expected,
        "a register was written while the core was busy",
        "the command was cut short by a zeroize or an abort",
    }


def test_arguments_out_of_range_are_refused_by_name(device):
    ek, c, _ = exchange()
    for name, call in [
        ("slot", lambda: device.kem_store(0, SEED, Slot(8))),
        ("slot", lambda: device.slot_erase(1 << 32)),
        ("slot", lambda: device.slot_query(-1)),
        ("slot", lambda: device.slot_query(8)),
        ("slot", lambda: device.kem_decaps_to(0, Slot(8), c)),
        ("rights", lambda: device.slot_restrict(Slot(0, 128))),
        ("seed", lambda: device.kem_store(0, Slot(0), Slot(1))),
        ("m", lambda: device.kem_encaps_to(0, ek, Port.SIDELOAD)),
        ("dk", lambda: device.kem_decaps_to(0, Port.ENTROPY, c)),
        ("k", lambda: device.kem_encaps_to(0, ek, bytes(32), Port.ENTROPY)),
        ("rnd", lambda: device.dsa_sign_with(0, Slot(0), b"", rnd=Slot(0))),
        ("cycles", lambda: device.set_port_timeout(1)),
        ("cycles", lambda: device.set_port_timeout(1 << 20)),
    ]:
        with refused("argument", f"^{name}: "):
            call()
    with refused("length", "^seed: 32 bytes, but ML-KEM-512 needs 64"):
        device.kem_store(0, SEED[:32], Slot(0))
    with pytest.raises(UnsupportedAlgorithm):
        device.dsa_store(3, SEED[:32], Slot(0))
