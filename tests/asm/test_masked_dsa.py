"""What the assembler lets ML-DSA unmask, and when."""

import pytest
from support.rows import assemble_for

from kyanite._asm.rom import assemble
from kyanite._programs import sources
from kyanite._spec import instructions as isa
from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.formats import ENCODINGS, EncodeKind
from kyanite._spec.generated.registers import Operation
from kyanite._spec.operations import public, reads, secret, writes
from kyanite._spec.profiles import PROFILES
from kyanite.microcode import AssemblyError, Buffer, DecodeFormat, EncodeFormat, Error

HARDENED = PROFILES["hardened"]
ROW = (reads("seed", Buffer.SEED, secret(96)), writes("out", Buffer.PUBLIC_KEY, public(576)))
NORM = EncodeFormat.NORM_Z44


def small(p):
    return p.unpack(DecodeFormat.ETA2, p.argument("seed"))


def out(p, length):
    return p.argument("out")[:length]


def a_secret_check_in_a_public_verdict(p):
    poly = small(p)
    p.check(NORM, poly)
    p.require(Error.KEY_RANGE, p.declassify(p.check(NORM, poly), "only this one"))


def a_sum_with_another_secret(p):
    other = p.ntt(poly := small(p))
    p.pack(EncodeFormat.GAMMA17, p.add(p.unmask(poly, "only this one"), other), out(p, 576))


REFUSED = [
    (lambda p: p.pack(EncodeFormat.GAMMA17, small(p), out(p, 576)), "see `unmask`"),
    (lambda p: p.pack(EncodeFormat.T1, small(p), p.reveal(out(p, 320), "t")), "see `unmask`"),
    (lambda p: p.compare_high_bits(EncodeFormat.HINT_BASE88, 0, small(p)), "see `unmask`"),
    (a_sum_with_another_secret, "see `unmask`"),
    (lambda p: p.pack(EncodeFormat.HIGH88, small(p), out(p, 192)), "see `reveal`"),
    (lambda p: p.require(Error.KEY_RANGE, p.check(NORM, small(p))), "also show the secret check"),
    (a_secret_check_in_a_public_verdict, "also show the secret check"),
    (lambda p: p.check(NORM, small(p)), "nothing acts on the check"),
    (lambda p: p.mac(None, x := small(p), p.ntt(x)), "multiplies two shared"),
]


@pytest.mark.parametrize(("program", "message"), REFUSED)
def test_a_program_that_would_show_a_secret_is_refused(program, message):
    with pytest.raises(AssemblyError, match=message):
        assemble_for("hardened", ROW, program)


@pytest.mark.parametrize("s", DSA_SETS, ids=lambda s: s.name)
def test_an_attempt_unmasks_only_w1_and_one_verdict_before_it_is_accepted(s):
    lines = assemble(HARDENED, sources(HARDENED)[Operation.DSA_SIGN, s.level])
    top = lines[-1].operands["target"]
    retry = next(
        at
        for at, line in enumerate(lines)
        if line.instruction is isa.BRANCH and line.operands["condition"] == isa.Condition.REJECT
    )
    packs = [
        (ENCODINGS[line.operands["format"]].kind, line.operands["sharing"])
        for line in lines[top:retry]
        if line.instruction is isa.PACK
    ]
    assert not any(line.operands.get("reveal") for line in lines)
    assert lines[retry].wait == (isa.Unit.STORE, 0)
    assert packs == [
        *[(EncodeKind.DSA_HIGH, isa.Sharing.REVEALED)] * s.k,
        *[(EncodeKind.DSA_LOW_NORM, isa.Sharing.COMPARED)] * s.k,
        *[(EncodeKind.DSA_NORM, isa.Sharing.COMPARED)] * (s.ell - 1),
        (EncodeKind.DSA_NORM, isa.Sharing.REVEALED),
    ]
