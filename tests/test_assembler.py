"""The assembler refuses unsafe programs, and says which line is at fault."""

import inspect
import re
from pathlib import Path

import pytest

from kyanite._profiles import PROFILES
from kyanite.isa.formats import DecodeFormat, EncodeFormat
from kyanite.isa.ir import AssemblyError
from kyanite.isa.rom import assemble
from kyanite.isa.table import Buffer, Error, Function

PROFILE = PROFILES["mid"]
HERE = Path(__file__).name
H = Function.SHAKE256
FAULTY = {}


def refused_with(message):
    """Register a program that must be refused at its line that ends in `# here`."""
    return lambda program: FAULTY.setdefault(program.__name__, (program, message))[0]


def line_of(program, mark):
    lines, first = inspect.getsourcelines(program)
    (number,) = (n for n, line in enumerate(lines, first) if line.endswith(f"# {mark}\n"))
    return f"{HERE}:{number}"


def small(p, buffer):
    return p.unpack(DecodeFormat.ETA2, p.buffer(buffer, 96))


def norm(p, poly):
    return p.check(EncodeFormat.NORM_ETA2, poly)  # check


@refused_with("branches on the secret")
def branch_on_a_private_key(p):
    p.require(Error.KEY_RANGE, norm(p, small(p, Buffer.PRIVATE_KEY)))  # here


@refused_with("branches on the secret")
def retry_on_a_secret(p):
    seed = p.copy(p.buffer(Buffer.SEED, 64))
    p.begin_attempts(counter_step=1)
    p.retry_unless(norm(p, p.sample(DecodeFormat.GAMMA17, H, seed, bytes(2))))  # here


@refused_with("branches on the secret")
def branch_after_arithmetic(p):
    product = p.mac(None, p.ntt(small(p, Buffer.PUBLIC_KEY)), p.ntt(small(p, Buffer.SEED)))
    p.require(Error.KEY_RANGE, norm(p, p.intt(product)))  # here


@refused_with("branches on the secret")
def branch_after_an_addition(p):
    total = p.intt(small(p, Buffer.PUBLIC_KEY), plus=small(p, Buffer.SEED))
    p.require(Error.KEY_RANGE, norm(p, total))  # here


@refused_with("branches on the secret")
def branch_after_a_hash(p):
    digest = p.hash(H, p.buffer(Buffer.PUBLIC_KEY, 32), p.buffer(Buffer.SEED, 32), into=96)
    p.require(Error.KEY_RANGE, norm(p, p.unpack(DecodeFormat.ETA2, digest)))  # here


@refused_with("branches on the secret")
def branch_after_packing(p):
    packed = p.stash(96)
    p.pack(EncodeFormat.ETA2, small(p, Buffer.SEED), packed)
    p.require(Error.KEY_HASH, p.compare_hash(p.buffer(Buffer.DATA, 32), H, packed[64:]))  # here


@refused_with("branches on the secret")
def branch_on_a_secret_that_replaced_public_bytes(p):
    room = p.publish(p.stash(96))
    p.copy(p.buffer(Buffer.SEED, 96), room)
    p.require(Error.KEY_RANGE, norm(p, p.unpack(DecodeFormat.ETA2, room)))  # here


@refused_with("branches on the secret")
def branch_on_bytes_that_are_only_partly_public(p):
    p.publish(p.buffer(Buffer.PRIVATE_KEY, 64))
    p.require(Error.KEY_RANGE, norm(p, small(p, Buffer.PRIVATE_KEY)))  # here


@refused_with("does not set the reject flag")
def branch_on_the_secret_flag(p):
    differs = p.compare_secretly(
        p.buffer(Buffer.DATA, 96), EncodeFormat.ETA2, small(p, Buffer.SEED)
    )
    p.require(Error.KEY_MISMATCH, p.declassify(differs, "no reason will do"))  # here


@refused_with("reads DATA twice")
def read_an_input_twice(p):
    p.hash(H, p.buffer(Buffer.DATA, 96), into=32)
    p.unpack(DecodeFormat.ETA2, p.buffer(Buffer.DATA, 96))  # here


@refused_with("reads DATA twice")
def read_overlapping_parts(p):
    data = p.buffer(Buffer.DATA, 96)
    p.copy(data[:33])
    p.copy(data[32:])  # here


@refused_with("a seed must be in the stash")
def sample_from_the_hosts_memory(p):
    p.sample(DecodeFormat.CBD2, H, p.buffer(Buffer.SEED, 32))  # here


@refused_with("nothing acts on this check")
def drop_a_check(p):
    p.check(EncodeFormat.NORM_ETA2, small(p, Buffer.DATA))  # here


@refused_with("ignores the check from")
def act_on_one_check_of_two(p):
    first, _ = norm(p, small(p, Buffer.DATA)), norm(p, small(p, Buffer.PUBLIC_KEY))
    p.require(Error.SIGNATURE, first)  # here


@refused_with("takes 96 bytes")
def unpack_too_few_bytes(p):
    p.unpack(DecodeFormat.ETA2, p.buffer(Buffer.DATA, 64))  # here


@refused_with("gives 96 bytes")
def pack_into_too_few_bytes(p):
    p.pack(EncodeFormat.ETA2, small(p, Buffer.DATA), p.buffer(Buffer.OUTPUT, 64))  # here


@refused_with("copies 32 bytes into 64")
def copy_into_another_length(p):
    p.copy(p.buffer(Buffer.DATA, 32), p.stash(64))  # here


@refused_with("offset 1 is not a multiple")
def read_at_an_offset_that_has_no_encoding(p):
    p.copy(p.buffer(Buffer.DATA, 33)[1:])  # here


@refused_with("length 1001 is not a multiple")
def read_a_length_that_has_no_encoding(p):
    p.copy(p.buffer(Buffer.DATA, 1001))  # here


@refused_with("the stash holds only")
def overfill_the_stash(p):
    p.stash(1 << 20)  # here


@refused_with("aligned to 64")
def select_from_the_hosts_memory(p):
    p.select([], p.buffer(Buffer.DATA, 64), p.buffer(Buffer.OUTPUT, 32))  # here


@refused_with("no free slot")
def keep_more_polynomials_than_fit(p):
    seed = p.copy(p.buffer(Buffer.SEED, 32))
    polys = [p.sample(DecodeFormat.DSA_UNIFORM, H, seed, bytes([i])) for i in range(64)]  # here
    for poly in polys:
        p.pack(EncodeFormat.T1, poly, p.buffer(Buffer.OUTPUT, 320))


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_program_is_refused_at_its_line(name):
    program, message = FAULTY[name]
    with pytest.raises(AssemblyError, match=message) as caught:
        assemble(PROFILE, program)
    assert str(caught.value).startswith(f"{line_of(program, 'here')}: ")


@pytest.mark.parametrize("program", [branch_on_a_private_key, act_on_one_check_of_two])
def test_the_refusal_of_a_branch_also_names_the_check(program):
    with pytest.raises(AssemblyError, match=f"from {re.escape(line_of(norm, 'check'))}$"):
        assemble(PROFILE, program)


def branch_on_public_input(p):
    p.require(Error.SIGNATURE, norm(p, small(p, Buffer.DATA)))  # here


def branch_on_a_declassified_check(p):
    check = p.declassify(norm(p, small(p, Buffer.PRIVATE_KEY)), "whether the key is well formed")
    p.require(Error.KEY_RANGE, check)  # here


def branch_on_the_public_part_of_a_key(p):
    p.publish(p.buffer(Buffer.PRIVATE_KEY, 96))
    p.require(Error.KEY_RANGE, norm(p, small(p, Buffer.PRIVATE_KEY)))  # here


def read_a_copy_twice(p):
    copy = p.copy(p.buffer(Buffer.DATA, 96))
    p.hash(H, copy, into=p.buffer(Buffer.OUTPUT, 32))
    poly = p.unpack(DecodeFormat.ETA2, copy)
    p.require(Error.SIGNATURE, norm(p, poly))  # here


@pytest.mark.parametrize(
    "program",
    [
        branch_on_public_input,
        branch_on_a_declassified_check,
        branch_on_the_public_part_of_a_key,
        read_a_copy_twice,
    ],
)
def test_a_safe_program_branches_after_its_check(program):
    sources = [line.source for line in assemble(PROFILE, program)]
    assert sources.index(line_of(norm, "check")) < sources.index(line_of(program, "here"))
