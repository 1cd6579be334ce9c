"""The assembler refuses a masked program in which stored shares could meet another input."""

import pytest
from support.rows import assemble_for

from kyanite._asm import stale
from kyanite._asm.masked_keyed import MaskedProgram
from kyanite._asm.refreshing import RefreshingProgram
from kyanite._asm.rom import assemble, record
from kyanite._asm.shares import lay_out
from kyanite._lab.leakage.stale_shares import StaleProgram
from kyanite._programs import sources
from kyanite._spec import instructions as isa
from kyanite._spec.operations import BY_NAME, public, reads, secret
from kyanite._spec.profiles import PROFILES
from kyanite.microcode import AssemblyError, Buffer, DecodeFormat, Function

MASKED = PROFILES["masked"]
DECAPS = BY_NAME["kem_decaps"]
EXPOSED = [("derive", 0), *((op, i) for op in ("kem_decaps", "kem_pairwise") for i in range(3))]


def program_of(name, level=0):
    return sources(MASKED)[BY_NAME[name].code, level]


def stored_argument(name, level):
    row = BY_NAME[name]
    return lay_out(row.source.buffer, 0, row.layout(row.source, level).parts)


@pytest.mark.parametrize(("name", "level"), EXPOSED)
def test_the_units_drain_between_the_stored_shares_and_any_other_input(name, level):
    lines, stored = assemble(MASKED, program_of(name, level)), BY_NAME[name].source.buffer
    loads = {at: line.operands for at, line in enumerate(lines) if line.instruction is isa.LOAD}
    inside = (stored, Buffer.STASH, Buffer.MASK_SEED)
    first_input = min(at for at, load in loads.items() if load["buffer"] not in inside)
    # Every use of the masked sponge or sampler by a load of that buffer.
    last_share = max(at for at, x in loads.items() if x["buffer"] == stored and x["sampler"])
    assert any(line.wait == (isa.Unit.ALL, 0) for line in lines[last_share:first_input])


@pytest.mark.parametrize(("name", "level"), EXPOSED)
def test_the_planted_order_is_refused(name, level):
    listing = record(MASKED, program_of(name, level), StaleProgram)
    with pytest.raises(AssemblyError, match="they are not read before it"):
        stale.require_none(listing, stored_argument(name, level))


def is_a(instruction, **operands):
    def test(task):
        words = (word for word in task.ops[0].words[:1] if word.instruction is instruction)
        return any(operands.items() <= word.operands.items() for word in words)

    return test


def drop(test, which):
    def change(tasks):
        tasks.remove([*filter(test, tasks)][which])

    return change


def keep_the_old_tile(tasks):
    next(filter(is_a(isa.SCALE, has_u=1), tasks)).ops[0].words[0].writes[0].overwrites = None


def share_one_mask(tasks):
    first, second = (task.ops[0].words[0] for task in filter(is_a(isa.SCALE, has_u=1), tasks))
    second.operands["u"] = first.operands["u"]


def make_the_masks_first(tasks):
    tasks.sort(key=lambda task: not is_a(isa.UNPACK, zero=1)(task))


def let_the_scheduler_reorder(tasks):
    for task in tasks:
        task.ops[0].in_order = False


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tasks: tasks.pop(), "not read before it"),
        (let_the_scheduler_reorder, "not read before it"),
        (drop(is_a(isa.LOAD, to_store=1), 0), "no constant bytes enclose them"),
        (drop(is_a(isa.LOAD, to_store=1), -1), "no constant bytes enclose them"),
        (drop(is_a(isa.LOAD, buffer=Buffer.STASH), 0), "nothing flushes the load unit"),
        (drop(is_a(isa.SCALE), -1), "nothing flushes the lanes"),
        (make_the_masks_first, "nothing flushes the sampler"),
        (keep_the_old_tile, "new shares do not overwrite them"),
        (share_one_mask, "new shares do not overwrite them"),
    ],
)
def test_a_prologue_that_lacks_a_step_is_refused(change, message):
    class Flawed(RefreshingProgram):
        def _prologue(self):
            tasks = super()._prologue()
            change(tasks)
            return tasks

    with pytest.raises(AssemblyError, match=message):
        record(MASKED, program_of("kem_decaps"), Flawed)


def test_a_program_that_stashes_a_keys_polynomial_is_refused():
    def program(p):
        s_hat = p.copy(p.argument("dk")[:384])
        p.copy(p.argument("c"))
        p.unpack(DecodeFormat.PLAIN12, s_hat)

    row = [reads("dk", Buffer.PRIVATE_KEY, lambda _: DECAPS.layout(DECAPS.source, 0))]
    row.append(reads("c", Buffer.DATA, public(32)))
    assert assemble_for("masked", row, program, MaskedProgram)
    with pytest.raises(AssemblyError, match="stored shares could meet the input"):
        assemble_for("masked", row, program)


def test_a_secret_counts_as_stored_unless_the_program_says_otherwise():
    def unpacks(mark):
        def program(p):
            p.hash(Function.SHAKE256, mark(p, p.argument("key")), p.argument("salt"), into=32)

        row = reads("key", Buffer.SEED, secret(32)), reads("salt", Buffer.DATA, public(32))
        lines = assemble_for("masked", row, program)
        return sum(line.operands.get("format") is DecodeFormat.DECOMPRESS1 for line in lines)

    assert (unpacks(lambda p, key: key), unpacks(lambda p, key: p.used_once(key))) == (1, 0)
