"""The known-answer and pairwise tests, and the fatal alert that their failure latches."""

import dataclasses
import hashlib
import re

import pytest
from dilithium_py.ml_dsa import ML_DSA_44, ML_DSA_65
from dilithium_py.modules.modules import Matrix
from kyber_py.ml_kem import ML_KEM_768
from support import (
    DSA_ORACLES,
    FULL,
    KEM_ORACLES,
    LEVELS,
    SIZES,
    flip,
    hash_oracle,
    refused,
    sample,
    sign_counting_attempts,
)
from support.hsm_oracle import kmac
from support.saber_oracle import ORACLES as SABER_ORACLES
from support.x25519_oracle import x25519, xwing_encaps, xwing_keygen

from kyanite._build import models
from kyanite._build.paths import SOURCE_ROOT
from kyanite._programs import rom
from kyanite._runtime.slots import Port, Slot, SlotDevice
from kyanite._spec import instructions as isa
from kyanite._spec.formats import EncodeFormat
from kyanite._spec.generated.registers import Operation, Register, StatusBit
from kyanite._spec.profiles import PROFILES
from kyanite._spec.rows import SlotKind
from kyanite.errors import DeviceError, FatalAlert, InvalidSignature

PATTERN = bytes(range(200))
USE, EXPORT, LOCKED = 1, 2, 8


def constant(name):
    source = (SOURCE_ROOT / "sw" / "driver" / "kyanite_self_test.c").read_text()
    [body] = re.findall(rf"{name}\[\w*\] = \{{(.*?)\}}", source, re.DOTALL)
    return bytes(int(byte, 16) for byte in body.split(","))


def digest(*parts):
    return hashlib.sha3_256(b"".join(parts)).digest()


def extreme_key():
    """ML-DSA-44's, with each byte of the last polynomial of t0 made 0 or 255."""
    pk, sk = ML_DSA_44.key_derive(PATTERN[:32])
    return pk, sk[:-416] + bytes(255 * (byte & 1) for byte in sk[-416:])


def test_the_known_answers_are_those_of_other_libraries():
    hashes = (hash_oracle(function, PATTERN, 200) for function in range(4))
    assert constant("HASH_ANSWER") == digest(*hashes)
    tags = (kmac(bits, PATTERN[:32], PATTERN, 48, PATTERN[32:72]) for bits in (128, 256))
    assert constant("KMAC_ANSWER") == digest(*tags)

    ek, dk = ML_KEM_768.key_derive(PATTERN[:64])
    k, c = ML_KEM_768._encaps_internal(ek, PATTERN[64:96])
    forged = flip(c, 0)
    assert ML_KEM_768._k_pke_decrypt(dk[:1152], forged) == PATTERN[64:96]
    assert constant("KEM_ANSWER") == digest(ek, dk, forged, k, k, ML_KEM_768.decaps(dk, forged))

    pk, sk = ML_DSA_65.key_derive(PATTERN[:32])
    sig = ML_DSA_65._sign_internal(sk, b"\0\0" + constant("DSA_MESSAGE"), PATTERN[32:64])
    assert constant("DSA_ANSWER") == digest(pk, sk, sig)

    pk, sk = extreme_key()
    sig = ML_DSA_44._sign_internal(sk, b"\0\0" + constant("DSA_44_MESSAGE"), PATTERN[32:64])
    assert constant("DSA_44_ANSWER") == digest(pk, sk, sig)

    pk, ek = x25519(PATTERN[:32]), xwing_keygen(PATTERN[:32])
    assert constant("X25519_ANSWER") == digest(pk, PATTERN[:32], x25519(PATTERN[32:64], pk))
    c, k = xwing_encaps(ek, PATTERN[32:96])
    assert constant("XWING_ANSWER") == digest(ek, PATTERN[:32], c, k, k)

    saber = SABER_ORACLES[1]
    ek, dk = saber.keygen(PATTERN[:96])
    c, k = saber.encaps(ek, PATTERN[96:128])
    forged = flip(c, 0)
    assert constant("SABER_ANSWER") == digest(ek, dk, forged, k, k, saber.decaps(dk, forged))


def test_a_verifiers_signature_is_valid_by_another_library():
    pk = PATTERN[:32] + b"\x08".ljust(320, b"\0") * 6
    challenge, hints = constant("VERIFIER_CHALLENGE"), constant("VERIFIER_HINTS")
    signature = challenge + (PATTERN * 17)[len(challenge) : 3309 - len(hints)] + hints
    assert ML_DSA_65.verify(pk, constant("DSA_MESSAGE"), signature)
    assert hints[-1] > 30, "a core that ignores the hints or the challenge must fail"


@pytest.mark.sampled(2)
@pytest.mark.parametrize("check", ["z", "low bits", "hints", "c t0"])
def test_each_signing_rejection_alone_decides_an_attempt(monkeypatch, check):
    """So a signer that lacks one check stops sooner, with another signature."""
    oracle, sk, message = ML_DSA_65, ML_DSA_65.key_derive(PATTERN[:32])[1], "DSA_MESSAGE"
    if check == "c t0":
        oracle, sk, message = ML_DSA_44, extreme_key()[1], "DSA_44_MESSAGE"
    arguments = oracle, sk, b"\0\0" + constant(message), PATTERN[32:64]
    _, attempts = sign_counting_attempts(*arguments)

    exceeds = Matrix.check_norm_bound
    if check == "hints":
        monkeypatch.setattr(Matrix, "sum_hint", lambda _: 0)
        monkeypatch.setattr(oracle, "_pack_sig", lambda *_: b"")
    else:
        bounds = {"z": oracle.gamma_1 - oracle.beta, "low bits": oracle.gamma_2 - oracle.beta}
        lifted = bounds.get(check, oracle.gamma_2)
        monkeypatch.setattr(
            Matrix, "check_norm_bound", lambda v, bound: bound != lifted and exceeds(v, bound)
        )
    assert sign_counting_attempts(*arguments)[1] < attempts


@pytest.mark.sampled(2)
@pytest.mark.parametrize(
    "profile",
    [name for name, p in PROFILES.items() if p.key_slots] if FULL else [*SIZES, "hybrid", "saber"],
)
def test_a_sound_core_passes_and_keeps_its_slots(profile):
    device = SlotDevice(profile)
    device.derive(PATTERN[:32], b"", Slot(0, USE))
    with device.simulator.bus(offset="random", stall_percent=10):
        device.self_test()
    assert device.slot_query(0).kind == SlotKind.SECRET and not device.simulator.alert


def unless_checked(format):
    # Packing into a part of the stash that is not in use takes a check's place, and never rejects.
    harmless = {"format": EncodeFormat.HIGH32, "buffer": isa.Buffer.STASH, "offset": 480}
    return isa.PACK, {"format": format}, isa.PACK, lambda _: harmless


def unless_required(error):
    found = {"action": isa.Action.REQUIRE, "value": error}
    return isa.CONTROL, found, isa.CONTROL, lambda _: {"action": isa.Action.WAIT}


# The instruction and the operands to look for in the ROM, and what to put in their place.
FAULTS = {
    "no check of z": unless_checked(EncodeFormat.NORM_Z65),
    "no check of the low bits": unless_checked(EncodeFormat.LOW_NORM65),
    "no check of c t0": unless_checked(EncodeFormat.NORM_GAMMA88),
    "no limit on hints": (
        isa.CONTROL,
        {"action": isa.Action.HINT_LIMIT, "value": 55},
        isa.CONTROL,
        lambda _: {"value": 80},
    ),
    "no implicit rejection": (isa.LOAD_SELECT, {}, isa.LOAD, lambda o: {"offset": o["offset"] + 4}),
    "every signature verifies": unless_required(isa.Error.SIGNATURE),
    "a secret of zero passes": (*unless_required(isa.Error.LOW_ORDER), "hybrid"),
    "X-Wing's label is another": (
        isa.LITERAL,
        {"low": 0x5E},
        isa.LITERAL,
        lambda _: {"low": 0},
        "hybrid",
    ),
    "SHAKE128 is SHAKE256": (
        isa.LOAD,
        {"buffer": isa.Buffer.MESSAGE, "hash": isa.Function.SHAKE128},
        isa.LOAD,
        lambda _: {"hash": isa.Function.SHAKE256},
    ),
}


def faulty_core(folder, instruction, found, replacement, change, profile="mid"):
    """A copy of the model, with other words in its ROM."""

    def damage(line):
        if line.instruction is not instruction or not found.items() <= line.operands.items():
            return line
        operands = line.operands | change(line.operands)
        return dataclasses.replace(line, instruction=replacement, operands=operands)

    def word(line):
        return line.encode().to_bytes(8, "little")

    faulty = models.build_profile(PROFILES[profile]).read_bytes()
    lines = rom(PROFILES[profile]).lines
    changes = {word(line): word(damage(line)) for line in lines if damage(line) is not line}
    assert changes
    for old, new in changes.items():
        assert old in faulty
        faulty = faulty.replace(old, new)
    (folder / "faulty.so").write_bytes(faulty)
    device = SlotDevice(profile, model=folder / "faulty.so")
    device.set_timeout(200_000)
    return device


@pytest.mark.sampled(1)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_on_a_rare_path_raises_the_alert(tmp_path, fault):
    device = faulty_core(tmp_path, *FAULTS[fault])
    with pytest.raises(FatalAlert):
        device.self_test()
    assert device.simulator.alert


def test_a_comparison_that_cannot_fail_is_no_pass(tmp_path):
    device = faulty_core(tmp_path, *unless_required(isa.Error.DIGEST))
    with pytest.raises(DeviceError, match="breaks its programming model"):
        device.self_test()


@pytest.mark.parametrize(
    "upset", [{"failing_read": 500}, {"failing_write": 30}, {"zeroize_at": 30}]
)
def test_a_disturbed_test_is_neither_a_pass_nor_an_alert(upset):
    device = SlotDevice("mid")
    with device.simulator.bus(**upset), pytest.raises(DeviceError, match=r"bus error|cut short"):
        device.self_test()
    # Nor does the test's mode outlast it.
    with pytest.raises(InvalidSignature):
        device.dsa_verify(0, bytes(1312), bytes(2420), b"")
    assert not device.simulator.alert


@pytest.mark.sampled(2)
@pytest.mark.parametrize("in_slot", [False, True], ids=["memory", "slot"])
@pytest.mark.parametrize("scheme", ["kem", "dsa"])
def test_the_pairwise_test_of_a_new_key(rng, scheme, in_slot):
    for level in sample(rng, LEVELS, 1):
        kem = scheme == "kem"
        oracle = (KEM_ORACLES if kem else DSA_ORACLES)[level]
        seed, other = (rng.randbytes(64 if kem else 32) for _ in range(2))
        (public, private), (other_public, other_private) = map(oracle.key_derive, (seed, other))
        device = SlotDevice("mid")

        def check(public, private, device=device, kem=kem, level=level, seed=seed):
            device.simulator.reset()
            (device.kem_store if kem else device.dsa_store)(level, seed, Slot(3, USE))
            key = Slot(3) if in_slot else private
            if kem:
                device.kem_test_new_key(level, public, key, Port.ENTROPY)
            else:
                device.dsa_test_new_key(level, public, key)

        check(public, private)
        with refused("length"):
            check(public[1:], private)
        assert not device.simulator.alert

        bad_pairs = [(other_public, private)]
        if not in_slot:
            # Another key's secret vector, or the start of it, under this key's public parts.
            bad_pairs.append((public, private[:128] + other_private[128:384] + private[384:]))
        for pair in bad_pairs:
            with pytest.raises(FatalAlert):
                check(*pair)
            assert device.simulator.alert


@pytest.mark.parametrize("in_slot", [False, True], ids=["memory", "slot"])
def test_a_new_key_fails_on_a_core_that_decrypts_but_gives_another_key(tmp_path, in_slot):
    ek, dk = KEM_ORACLES[0].key_derive(PATTERN[:64])

    def check(device):
        device.kem_store(0, PATTERN[:64], Slot(3, USE | EXPORT))
        device.kem_pairwise(0, dk, PATTERN[:32])
        device.kem_test_new_key(0, ek, Slot(3) if in_slot else dk, Port.ENTROPY)

    check(SlotDevice("mid"))
    always_rejects = isa.LOAD_SELECT, {}, isa.LOAD, lambda _: {}
    with pytest.raises(FatalAlert):
        check(faulty_core(tmp_path, *always_rejects))


def test_the_alert_erases_and_refuses_everything_until_a_reset():
    device = SlotDevice("mid")
    sim, (ek, dk) = device.simulator, KEM_ORACLES[0].key_derive(PATTERN[:64])
    for slot in range(8):
        device.kem_store(0, PATTERN[:64], Slot(slot, USE | LOCKED))
    device.derive(PATTERN[:32], b"", Port.SIDELOAD)
    with pytest.raises(FatalAlert):
        device.kem_test_new_key(0, flip(ek, -1), dk, PATTERN[:32])
    assert {device.slot_query(slot).kind for slot in range(8)} == {SlotKind.EMPTY}
    assert sim.take_secret() is None

    device.zeroize()
    sim.pulse_zeroize()
    sim.write(Register.STATUS, 0xFFFF_FFFF)
    with sim.bus() as writes:
        for call in (
            device.self_test,
            lambda: device.hash(0, b"", 32),
            lambda: device.kem_keygen(0, PATTERN[:64]),
            lambda: device.kem_store(0, Port.ENTROPY, Slot(0)),
            lambda: device.derive(PATTERN[:32], b"", Port.SIDELOAD),
        ):
            with pytest.raises(FatalAlert):
                call()
        for operation in Operation:
            sim.write(Register.COMMAND, operation)
            assert device.slot_query(0).kind == SlotKind.EMPTY
            assert sim.read(Register.STATUS) == StatusBit.ALERT | StatusBit.DONE, operation
    assert sim.alert and writes == [] and sim.take_secret() is None

    sim.reset()
    assert not sim.alert and device.kem_keygen(0, PATTERN[:64]).value == (ek, dk)
