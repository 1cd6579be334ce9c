"""What the guard changes for a caller when there is no fault."""

import hashlib

import pytest
from support import DSA_ORACLES, flip, refused

from kyanite._runtime.masked import MaskedDevice
from kyanite._spec.generated.registers import CommandBit, ErrorBit, Operation, Register, StatusBit
from kyanite.errors import InvalidSignature


@pytest.fixture(scope="module")
def signed():
    pk, sk = DSA_ORACLES[0].key_derive(bytes(32))
    return pk, DSA_ORACLES[0].sign(sk, b"one piece", deterministic=True)


def verdict(device):
    return device._state.last.verdict


@pytest.mark.parametrize("profile", ["hardened", "mid"])
def test_the_verdict_names_a_command_that_ended_well(profile, signed):
    device, (pk, signature) = MaskedDevice(profile), signed
    device.dsa_verify(0, pk, signature, b"one piece")
    assert verdict(device) == 0x3C5AA5C3 ^ Operation.DSA_VERIFY * 0x10001
    assert device.simulator.read(Register.VERDICT) == 0  # once STATUS.done is cleared
    with pytest.raises(InvalidSignature):
        device.dsa_verify(0, pk, flip(signature, 0), b"one piece")
    assert verdict(device) == 0


def test_fragments_get_no_verdict_and_only_ml_dsa_and_hashes_take_them(signed):
    device, (pk, signature) = MaskedDevice("hardened"), signed
    device.dsa_verify(0, pk, signature, [b"one ", b"piece"])
    assert verdict(device) == 0
    assert device.hash(0, [b"a", b"b"], 32).value == hashlib.sha3_256(b"ab").digest()
    with refused("argument", match="in one piece"):
        device.derive(bytes(32), [b"a", b"b"])


@pytest.mark.parametrize("operation", [Operation.HASH_CHECK, Operation.DERIVE, Operation.KMAC])
def test_the_core_itself_denies_other_fragments(operation):
    device = MaskedDevice("hardened")
    device.zeroize()
    device.simulator.write(Register.COMMAND, operation | CommandBit.MORE)
    while not device.simulator.read(Register.STATUS) & StatusBit.DONE:
        assert device.simulator.total_cycles < 50_000
    assert device.simulator.read(Register.ERROR) & ErrorBit.DENIED
