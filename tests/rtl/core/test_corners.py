"""Behaviour that mutation testing showed to need a test of its own."""

import hashlib
import itertools

import pytest
from support import DSA_ORACLES, KEM_ORACLES, LEVELS, flip, set_bits

from kyanite._programs import rom
from kyanite._runtime.device import Device, get_device
from kyanite._runtime.slots import Port, SlotDevice
from kyanite._spec.generated.registers import Operation, Register, StatusBit
from kyanite._spec.instructions import CONTROL, Action
from kyanite._spec.profiles import PROFILES
from kyanite.errors import DeviceError, FatalAlert

SEED = bytes(range(64))
EK, DK = KEM_ORACLES[0].key_derive(SEED)
PK, SK = DSA_ORACLES[0].key_derive(SEED[:32])
FOREIGN_DK = KEM_ORACLES[0].key_derive(SEED[::-1])[1][:768] + DK[768:]

FAILED_CHECKS = {
    "modulus": lambda d: d.kem_check_ek(0, set_bits(EK, 0, 12, 4095)),
    "key_hash": lambda d: d.kem_check_dk(0, flip(DK, 800)),
    "key_range": lambda d: d.dsa_check_sk(0, set_bits(SK, 1024, 3, 7)),
    "key_mismatch": lambda d: d.kem_pairwise(0, FOREIGN_DK, SEED[:32]),
    "signature": lambda d: d.dsa_verify(0, PK, bytes(2420), b""),
}


@pytest.mark.parametrize("check", FAILED_CHECKS)
def test_every_kind_of_failed_check_raises_the_alert_in_a_self_test(check):
    device = Device("mid")
    device._state.testing = True
    with pytest.raises(FatalAlert):
        FAILED_CHECKS[check](device)
    assert device.simulator.alert


def test_the_shortest_reset_leaves_no_error_of_the_command_that_it_cuts():
    sim = Device("mid").simulator
    for cycle in range(1, 12):
        while sim.read(Register.STATUS) & StatusBit.BUSY:
            pass
        with sim.bus(reset_at=cycle), pytest.raises(DeviceError, match="reset on request"):
            sim.write(Register.COMMAND, 0)  # There is no such operation.
            sim.wait(20)
        assert sim.read(Register.ERROR) == 0, cycle


def test_other_commands_leave_a_waiting_sideload_secret_alone():
    device = SlotDevice("mid")
    device.derive(SEED[:32], b"", Port.SIDELOAD)
    assert device.kem_keygen(0, SEED).value == (EK, DK)
    assert device.simulator.take_secret() == hashlib.shake_256(SEED[:32]).digest(32)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("level", LEVELS)
def test_every_parameter_set_takes_its_message_in_fragments(level):
    device, oracle = get_device("mid"), DSA_ORACLES[level]
    pk, sk = oracle.key_derive(SEED[:32])
    fragments = [SEED[:5], SEED[5:40], SEED[40:]]
    signature = device.dsa_sign(level, sk, fragments, rnd=bytes(32)).value
    assert signature == oracle.sign(sk, SEED, deterministic=True)
    device.dsa_verify(level, pk, signature, fragments)


def first_entry_needs_four_blocks(d):
    rho = hashlib.sha3_512(d + b"\4").digest()[:32]
    bits = int.from_bytes(hashlib.shake_128(rho + bytes(2)).digest(3 * 168), "little")
    return sum((bits >> shift) % 4096 < 3329 for shift in range(0, 3 * 168 * 8, 12)) < 256


def test_an_unlucky_matrix_entry_does_not_slow_the_entries_after_it():
    seeds = (number.to_bytes(32, "little") for number in itertools.count())
    unlucky = next(filter(first_entry_needs_four_blocks, seeds))
    usual, slow = (get_device("mid").kem_keygen(2, 2 * d).cycles for d in (SEED[:32], unlucky))
    # It is hashed again from its start, in four permutations and a restart of the pipeline.
    # One more permutation for each of the 15 entries after it would be far beyond that.
    assert slow <= usual + 4 * 24 + 48


@pytest.mark.parametrize("level", LEVELS)
def test_the_key_checks_wipe_as_many_rows_as_their_programs_use(level):
    device, microcode = get_device("mid"), rom(PROFILES["mid"])
    ek, dk = KEM_ORACLES[level].key_derive(SEED)
    for operation, result in (
        (Operation.KEM_CHECK_EK, device.kem_check_ek(level, ek)),
        (Operation.KEM_CHECK_DK, device.kem_check_dk(level, dk)),
        (Operation.KEM_PAIRWISE, device.kem_pairwise(level, dk, SEED[:32])),
    ):
        rows = next(
            16 * line.operands["value"]
            for line in microcode.lines[microcode.entries[operation, level] :]
            if line.instruction is CONTROL and line.operands["action"] == Action.END
        )
        assert rows <= result.wipe_cycles <= rows + 4
