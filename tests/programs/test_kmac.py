"""KMAC against OpenSSL's, wherever its key is."""

import pytest
from support import FULL, SIZES, full_only, refused
from support.hsm_oracle import kmac
from support.raw_programs import settle
from support.slots import EXPORT, USE

from kyanite._runtime.hsm import HsmDevice
from kyanite._runtime.request import Shares, Slot
from kyanite._spec.generated.registers import ErrorBit, Operation, Register
from kyanite._spec.instructions import Buffer
from kyanite.errors import AccessDenied, UnsupportedAlgorithm

FUNCTIONS = pytest.mark.parametrize(("function", "bits"), [(0, 128), (1, 256)])


@pytest.fixture(params=[*(SIZES if FULL else SIZES[:2]), "masked"])
def device(request):
    return HsmDevice(request.param)


@pytest.mark.sampled(3)
@FUNCTIONS
def test_lengths_round_the_edges_of_blocks_and_encodings(device, rng, function, bits):
    rate = 200 - bits // 4
    # Eleven bytes precede a customisation, and five a key. At 32 a length takes one more.
    customs = [0, 1, 31, 32, rate - 12, rate - 11, rate - 10, 255]
    keys = [4, 31, 32, 33, 130, 131] + ([] if device.masked else [rate - 5, rate - 4, 512])
    messages = [0, 1, rate - 4, rate - 3, rate - 2, rate, 3 * rate + 1]
    lengths = [1, 31, 32, 33, 135, 136] + ([] if device.masked else [rate + 1, 8191])
    columns = [rng.sample(each, len(each)) * 10 for each in (keys, messages, customs, lengths)]
    for *sizes, length in list(zip(*columns, strict=False))[: 60 if FULL else 9]:
        key, message, custom = map(rng.randbytes, sizes)
        answer = device.kmac(function, key, custom, message, length).value
        assert answer == kmac(bits, key, message, length, custom), (sizes, length)


@FUNCTIONS
def test_a_key_in_a_slot_and_a_streamed_message(device, rng, function, bits):
    key, chunks = rng.randbytes(32), [rng.randbytes(n) for n in (3, 0, 200, 77)]
    device.secret_store(key, Slot(5, USE | EXPORT))
    expected = kmac(bits, key, b"".join(chunks), 48, b"use")
    for _ in range(2):
        assert device.kmac(function, Slot(5), b"use", iter(chunks), 48).value == expected
    device.slot_restrict(Slot(5, USE))
    with pytest.raises(AccessDenied):
        device.kmac(function, Slot(5), b"", b"", 32)


def test_a_masked_core_takes_the_key_in_shares(rng):
    device, key = HsmDevice("masked"), rng.randbytes(32)
    assert device.kmac(1, Shares(device.split(key)), b"", b"m", 32).value == kmac(
        256, key, b"m", 32
    )


def test_what_is_too_long_or_empty_is_refused(device):
    longest_key, longest_out = (131, 136) if device.masked else (8191, 8191)
    for key, custom, out in (
        (32, 256, 32),
        (longest_key + 1, 0, 32),
        (8, 0, longest_out + 1),
        (8, 0, 0),
    ):
        with refused("length"):
            device.kmac(1, bytes(key), bytes(custom), b"", out)


def test_the_core_itself_refuses_a_customisation_as_long_as_the_kdfs_label(device):
    device.secret_store(bytes(32), Slot(0, USE | EXPORT))
    sim, tag = device.simulator, bytearray(64)
    for length, errors in (256, ErrorBit.LENGTH), (8192 + 5, ErrorBit.LENGTH), (255, 0):
        with sim.mapped(bytearray(length)) as custom, sim.mapped(tag, output=True) as out:
            given = {
                Buffer.DATA: (custom, length),
                Buffer.OUTPUT: (out, 64),
                Buffer.MESSAGE: (0, 0),
            }
            for buffer, (address, size) in given.items():
                sim.write(Register.BUFFERS_ADDRESS + 8 * buffer, address)
                sim.write(Register.BUFFERS_LENGTH + 8 * buffer, size)
            sim.write(Register.SLOT, 0)
            sim.write(Register.COMMAND, Operation.KMAC | 1 << 8 | 1 << 17)
            assert settle(device) == errors
        assert any(tag) == (errors == 0)


@full_only
def test_light_kem_has_none():
    with pytest.raises(UnsupportedAlgorithm):
        HsmDevice("light-kem").kmac(1, bytes(32), b"", b"", 32)
