"""The assembler keeps a masked core's secrets in shares, and lists what it unmasks."""

import pytest
from support.rows import assemble_for

from kyanite._asm.builder import Keep
from kyanite._asm.randomness import random_bits
from kyanite._asm.rom import assemble, record
from kyanite._programs import sources
from kyanite._spec import instructions as isa
from kyanite._spec.generated.registers import Operation
from kyanite._spec.operations import public, reads, secret, writes
from kyanite._spec.profiles import PROFILES
from kyanite.microcode import AssemblyError, Buffer, DecodeFormat, EncodeFormat, Error, Function

MASKED = PROFILES["masked"]
H = Function.SHAKE256
ROW = (
    reads("seed", Buffer.SEED, secret(256)),
    reads("data", Buffer.DATA, public(384)),
    writes("public", Buffer.PUBLIC_KEY, public(384)),
    writes("shares", Buffer.OUTPUT, secret(32)),
)


def seed(p, length=32):
    return p.copy(p.used_once(p.argument("seed"))[:length])


def data(p, length):
    return p.argument("data")[:length]


def out(p, length):
    return p.argument("public")[:length]


def shared(p):
    return p.unpack(DecodeFormat.DECOMPRESS1, seed(p))


def known(p):
    return p.unpack(DecodeFormat.PLAIN12, data(p, 384))


def square(p):
    poly = shared(p)
    p.mac_half(None, poly, False, p.ntt(poly))


def branch_on_a_comparison(p):
    p.require(Error.DIGEST, p.compare_secretly(data(p, 128), EncodeFormat.COMPRESS4, shared(p)))


def two_writes_for_one_reason(p):
    poly, target = shared(p), p.reveal(out(p, 128), "one reason")
    p.pack(EncodeFormat.COMPRESS4, poly, target)
    p.pack(EncodeFormat.COMPRESS4, poly, target)


REFUSED = [
    (square, "multiplies two shared"),
    (lambda p: p.mac_half(x := known(p), x, False, shared(p)), "joins a shared one only"),
    (lambda p: p.add(shared(p), known(p)), "joins a shared one only"),
    (lambda p: p.pack(EncodeFormat.COMPRESS4, shared(p), out(p, 128)), "see `reveal`"),
    (two_writes_for_one_reason, "see `reveal`"),
    (lambda p: p.hash(H, seed(p), into=out(p, 32)), "see `reveal`"),
    (lambda p: p.copy(seed(p), out(p, 64)), "a copy must have its shares"),
    (lambda p: p.copy(data(p, 64), p.argument("shares")), "a copy must have its shares"),
    (lambda p: p.hash(H, b"x", into=p.argument("shares")), "public hash where shares belong"),
    (lambda p: p.pack(EncodeFormat.COMPRESS1, known(p), p.argument("shares")), "shares belong"),
    (lambda p: p.pack(EncodeFormat.PLAIN12, shared(p), p.argument("shares")), "not two shares"),
    (lambda p: p.compare(data(p, 128), EncodeFormat.COMPRESS4, shared(p)), "secretly"),
    (branch_on_a_comparison, "branches on the secret"),
    (lambda p: p.hash(H, data(p, 32), seed(p), into=32), "must be the first part"),
    (lambda p: p.hash(H, b"x", Keep(x := seed(p), p.copy(x)), into=32), "must be the first part"),
    (lambda p: p.compare_hash(data(p, 32), H, seed(p)), "must be the first part"),
    (lambda p: p.hash(H, x := seed(p), b"x", x, into=32), "only public bytes"),
    (lambda p: p.hash(H, seed(p, 160), into=32), "one to four secrets"),
    (lambda p: seed(p, 16), "shared 32 bytes at a time"),
    (lambda p: p.hash(H, seed(p), into=160), "up to four 32-byte values"),
    (lambda p: p.hash(Function.SHAKE128, seed(p), into=32), "no SHAKE128"),
    (lambda p: p.sample(DecodeFormat.KEM_UNIFORM, H, seed(p)), "only binomial noise"),
    (lambda p: p.unpack(DecodeFormat.DECOMPRESS4, seed(p, 128)), "not two shares"),
    (lambda p: p.publish(seed(p)), "the row says what is public"),
    (lambda p: p.buffer(Buffer.SEED, 32), "only `argument`"),
]


@pytest.mark.parametrize(("program", "message"), REFUSED)
def test_a_program_that_would_mix_shares_is_refused(program, message):
    with pytest.raises(AssemblyError, match=message):
        assemble_for("masked", ROW, program)


def unmasks(line):
    packs = line.instruction is isa.PACK and line.operands["sharing"] == isa.Sharing.REVEALED
    return packs or bool(line.operands.get("reveal"))


@pytest.mark.parametrize("level", range(3))
def test_every_unmasking_is_listed_and_decapsulation_has_none(level):
    k = level + 2
    expected = {Operation.KEM_KEYGEN: k + 1, Operation.KEM_ENCAPS: k + 1}
    expected[Operation.KEM_PAIRWISE] = k + 3
    # A tag; an IV and the two halves of a ciphertext; the IV that is compared.
    expected |= {
        Operation.KMAC: 1,
        Operation.KMAC_SHARES: 1,
        Operation.WRAP: 3,
        Operation.UNWRAP: 1,
    }
    for (operation, index), source in sources(MASKED).items():
        if index == level:
            reasons = record(MASKED, source).declassified
            listed = sorted(line for line, why in reasons if not why.startswith("whether"))
            found = sorted(line.source for line in assemble(MASKED, source) if unmasks(line))
            assert listed == found and len(found) == expected.get(operation, 0), operation


def test_a_program_reseeds_before_any_masked_unit_works():
    for command, source in sources(MASKED).items():
        lines = assemble(MASKED, source)
        if any(line.operands.get("sampler") for line in lines):
            assert lines[1].operands.get("reseed") and lines[2].wait == (isa.Unit.ALL, 0), command


def test_the_random_bits_of_a_key_generation():
    # G, and four polynomials of two blocks each. Then four transforms and eight pointwise passes.
    # z's new shares take one more polynomial's masks, and a compression.
    hashing, sampling = 1600 * (25 + 4 * 49), 5 * 256 * 28 + 256 * 47
    listing = record(MASKED, sources(MASKED)[Operation.KEM_KEYGEN, 0])
    assert random_bits(listing) == hashing + sampling + 64 * (4 * 7 + 8)
