"""The store unit prepares a PACK while the one before it moves, and still checks it as its own."""

import pytest
from support.linked import with_wait
from support.raw_programs import END, word

from kyanite._asm.ir import Bytes
from kyanite._asm.memory import place, span
from kyanite._runtime import loader
from kyanite._runtime.device import Device
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.generated.registers import ErrorBit
from kyanite._spec.instructions import Buffer, Unit
from kyanite.errors import KyaniteError
from kyanite.microcode import Image

SIZE = 320  # ten bits survive decompression and compression


def swap(device, data, second):
    """Unpacks two polynomials, and packs them back to back, the later one first."""
    words = []
    for tile in (0, 1):
        words += [
            word(isa.LOAD, **span(Bytes(Buffer.DATA, tile * SIZE, SIZE)), to_sampler=1),
            word(isa.UNPACK, dst=tile, format=DecodeFormat.DECOMPRESS10),
        ]
    for tile, target in ((1, Bytes(Buffer.OUTPUT, 0, SIZE)), (0, second)):
        words.append(word(isa.PACK, **place(target), src=tile, format=EncodeFormat.COMPRESS10))
    words = (*with_wait(words, 4, Unit.SAMPLER0, 0), END)
    image = Image(device.profile, {"data": 2 * SIZE}, {"output": 2 * SIZE}, False, words)
    return loader.run(device, image, {"data": data}).value["output"]


@pytest.mark.parametrize("profile", ["mid", "fast"])
@pytest.mark.parametrize(
    ("second", "error"),
    [
        (Bytes(Buffer.OUTPUT, SIZE + 16, SIZE), ErrorBit.LENGTH),
        (Bytes(Buffer.DATA, 0, SIZE), ErrorBit.DENIED),
    ],
    ids=["past the end", "into an input"],
)
def test_a_bad_second_pack_writes_nothing_and_leaves_nothing(rng, profile, second, error):
    device, data = Device(profile), rng.randbytes(2 * SIZE)
    with device.simulator.bus() as writes, pytest.raises(KyaniteError):
        swap(device, data, second)
    assert device._state.last.errors == error

    assert sum(each.length for each in writes) <= SIZE
    assert swap(device, data, Bytes(Buffer.OUTPUT, SIZE, SIZE)) == data[SIZE:] + data[:SIZE]
