"""Each rule of the checker, on a few words that break it and on the same words mended."""

import inspect
import re

import pytest
from support.linked import with_wait
from support.raw_programs import END, word

from kyanite import _programs, _waits, microcode
from kyanite._asm import emit, loadable
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Absorb, Action, Buffer, Condition, Sink, Source, Unit
from kyanite._spec.operations import BY_NAME
from kyanite._spec.profiles import PROFILES
from kyanite._spec.saber_formats import SaberDecode

S = isa.SHARED_MEMORY


def load(offset=0, buffer=Buffer.STASH, length=32, **operands):
    return word(isa.LOAD, buffer=buffer, offset=offset, length=length, **operands)


def store(offset=0, buffer=Buffer.STASH, source=Source.LOAD, **operands):
    return word(isa.STORE, buffer=buffer, offset=offset, length=32, source=source, **operands)


def after(unit, instruction, count=0):
    return with_wait([instruction], 0, unit, count)[0]


def control(action):
    return word(isa.CONTROL, action=action)


def branch(target, condition):
    return word(isa.BRANCH, target=target, condition=condition)


SEEDING = load(absorb=Absorb.SEED)
SAMPLE = word(isa.SAMPLE, dst=0, format=DecodeFormat.CBD2, add_counter=1)
BALL, BEGINS = word(isa.SAMPLE, format=DecodeFormat.BALL39), isa.SAMPLE.payload(begun=1)
SEEDED = [SEEDING, after(Unit.LOAD, SAMPLE)]
HASH, DIGEST = load(8, absorb=Absorb.LAST), store(16, source=Source.SPONGE)
FEED, SEND = load(4, to_sampler=1), load(4, to_store=1)
UNPACK = word(isa.UNPACK, dst=1, format=DecodeFormat.DECOMPRESS1)
PACK = word(isa.PACK, buffer=Buffer.STASH, src=0, format=EncodeFormat.COMPRESS1)
NORM = word(isa.PACK, src=0, format=EncodeFormat.NORM_Z44)
LADDER = word(isa.LADDER, checks=1)
NTT = word(isa.TRANSFORM, dst=0, v=S)
RESEED = [
    load(0, Buffer.MASK_SEED, 20, to_sampler=1, sampler=1),
    word(isa.UNPACK, sampler=1, reseed=1),
]

# The last word needs a wait for that unit, because of the word at that address.
# fmt: off
NEEDS_A_WAIT = {
    "a tile that is being sampled": ("mid", [*SEEDED, NTT], Unit.SAMPLER0, 1, "tile S0"),
    "a tile being packed": ("mid", [PACK, word(isa.SCALE, dst=S)], Unit.STORE, 0, "tile S0"),
    "a transform's copy": (
        "mid", [word(isa.TRANSFORM, v=2, has_copy=1), PACK], Unit.LANES, 0, "tile S0"),
    "the other ring's tile": ("mid", [NORM, FEED, UNPACK], Unit.STORE, 0, "tile S1"),
    "the other sampler's tile": (
        "fast", [FEED, UNPACK, load(to_sampler=1, sampler=1),
                 UNPACK | isa.UNPACK.payload(sampler=1)],
        Unit.SAMPLER0, 1, "tile S1"),
    "the stash, not yet written": ("mid", [PACK, load(1)], Unit.STORE, 0, "byte 16 of the stash"),
    "a PACK that is not the one trailed": (
        "mid", [NORM, PACK, load(1, trails=1)], Unit.STORE, 0, "only a lone PACK"),
    "a STORE that is trailed": (
        "mid", [SEND, store(), load(0, trails=1)], Unit.STORE, 1, "only a lone PACK"),
    "an addend": (
        "mid", [*SEEDED, word(isa.TRANSFORM, v=1, inverse=1, has_addend=1)],
        Unit.SAMPLER0, 1, "tile S0"),
    "a product's fourth operand": (
        "mid", [*SEEDED, word(isa.MAC_CROSS, v=1, has_y=1, y=S)], Unit.SAMPLER0, 1, "tile S0"),
    "the stash, not yet read": ("mid", [load(1), PACK], Unit.LOAD, 0, "byte 16 of the stash"),
    "the second of two choices": (
        "mid", [SEND, store(2), word(isa.LOAD_SELECT, buffer=Buffer.STASH, length=32)],
        Unit.STORE, 1, "byte 32 of the stash"),
    "the host's memory": (
        "mid", [HASH, load(0, Buffer.DATA), store(0, Buffer.OUTPUT, Source.SPONGE)],
        Unit.LOAD, 1, "the host's buffers"),
    "a seed that has not come": ("mid", [SEEDING, SAMPLE], Unit.LOAD, 0, "input of sponge 0"),
    "a launch that runs ahead of its queue": (
        "mid", [SEEDING, FEED, UNPACK, SAMPLE], Unit.LOAD, 0, "input of sponge 0"),
    "a seed for a replay": ("mid", [*SEEDED, SEEDING], Unit.SAMPLER0, 1, "input of sponge 0"),
    "a digest that is being read": (
        "mid", [HASH, DIGEST, SEEDING, after(Unit.LOAD, SAMPLE)],
        Unit.STORE, 1, "output of sponge 0"),
    "Saber's open digest": (
        "saber", [HASH, word(isa.SAMPLE, format=SaberDecode.MODULO_Q, more=1), DIGEST],
        Unit.SAMPLER0, 1, "output of sponge 0"),
    "Saber's second factor": (
        "saber", [word(isa.MAC, v=2, w=1), FEED,
                  word(isa.UNPACK, dst=1, format=SaberDecode.MESSAGE)],
        Unit.LANES, 0, "tile S1"),
    "a verdict": ("mid", [NORM, control(Action.REQUIRE)], Unit.STORE, 0, "the reject flag"),
    "a branch": ("mid", [NORM, branch(3, Condition.REJECT)], Unit.STORE, 0, "the reject flag"),
    "the counter": ("mid", [*SEEDED, control(Action.RETRY)], Unit.SAMPLER0, 1, "the counter"),
    "the hint limit": (
        "mid", [store(source=Source.HINTS), control(Action.HINT_LIMIT)],
        Unit.STORE, 0, "hint limit"),
    "an implicit rejection": (
        "mid", [SEND, store(sink=Sink.COMPARE_SECRET), word(isa.LOAD_SELECT, length=32)],
        Unit.STORE, 1, "the secret flag"),
    "masks before their seed": ("masked", [*RESEED, NTT], Unit.SAMPLER1, 1, "the mask generator"),
    "an input during a flush": (
        "masked", [load(), NTT, load(0, Buffer.DATA)], Unit.ALL, 1, "stored shares"),
    "a scalar that has not come": (
        "hybrid", [SEND, store(0, Buffer.CURVE), LADDER], Unit.STORE, 1, "X25519 unit's scalar"),
    "a u that is in use": (
        "hybrid", [LADDER, SEND, store(2, Buffer.CURVE)], Unit.CURVE, 0, "X25519 unit's u"),
    "a ladder's result": ("hybrid", [LADDER, load(4, Buffer.CURVE)], Unit.CURVE, 0, "result"),
    "a ladder's verdict": ("hybrid", [LADDER, control(Action.REQUIRE)], Unit.CURVE, 0, "reject"),
    "the end": ("mid", [PACK, control(Action.END)], Unit.STORE, 0, "resets every unit"),
}

# No wait is missing from these.
WRONG = {
    "two operands in a bank": ("mid", [word(isa.MAC, v=0, w=2)], "W0 and tile W2 from one bank"),
    "a copy in the other bank": ("mid", [word(isa.TRANSFORM, copy=1, has_copy=1)], "cannot write"),
    "a tile beyond the memory": ("light", [word(isa.MAC, v=16, w=1)], "W16, which light does not"),
    "a transform of a transform": ("mid", [NTT, word(isa.TRANSFORM)], "tile W0 while TRANSFORM"),
    "noise that is begun": (
        "mid", [SEEDING, after(Unit.LOAD, SAMPLE | BEGINS)], "begins a transform where mid cannot"),
    "a challenge that is begun on plain lanes": (
        "tiny", [SEEDING, after(Unit.LOAD, BALL | BEGINS)], "begins a transform where tiny cannot"),
    "a transform that is begun on plain lanes": (
        "tiny", [word(isa.TRANSFORM, v=S, dsa=1, begun=1)], "tiny"),
    "a group of four": (
        "mid", [word(isa.TRANSFORM, dst=n, v=S, paired=1) for n in range(4)], "group of over 3"),
    "a prompt reader": ("fast", [NTT, word(isa.SCALE, dst=1, prompt=1)], "tile W0 while TRANSFORM"),
    "an addend beside the result": (
        "mid", [word(isa.TRANSFORM, dst=S, inverse=1, has_addend=1, addend=1)], "from one memory"),
    "an addend on plain lanes": (
        "poly", [word(isa.TRANSFORM, inverse=1, has_addend=1)], "has has_addend, which poly"),
    "a pair of rows on plain lanes": ("poly", [word(isa.MAC_PAIR)], "not one that poly has"),
    "two LOADs that trail, round a digest": (
        "mid", [load(0, absorb=Absorb.LAST, trails=1), DIGEST, load(16, trails=1)], "lone PACK"),
    "a trail without its unit": ("masked", [load(trails=1)], "trails where masked cannot"),
    "half a pair": ("mid", [word(isa.TRANSFORM, paired=1), word(isa.SCALE)], "second of a pair"),
    "a reader with no LOAD": ("mid", [UNPACK], "which no instruction before it gives"),
    "a LOAD with no reader": ("mid", [FEED], r"nothing has read LOAD \(word 0"),
    "LOADs without end": ("mid", [FEED, branch(0, Condition.MU)], "comes long after LOAD"),
    "too many bytes": ("mid", [load(length=64, to_sampler=1), UNPACK], "takes 32 .* gives 64"),
    "an unknown length": ("mid", [load(0, Buffer.DATA, 0, to_store=1)], "only the host knows"),
    "a copy onto itself": ("mid", [SEND, store(5)], "overtake LOAD .* byte 80 of the stash"),
    "a seed that is gone": ("mid", [SEEDING, HASH, after(Unit.LOAD, SAMPLE)], "finds no seed"),
    "another's digest": ("mid", [HASH, *SEEDED], r"the digest of LOAD \(word 0"),
    "past the stash": ("saber", [load(255)], "past the stash's 4096 bytes"),
    "a second channel": ("mid", [load(sampler=1)], "channel 1, which mid does not have"),
    "a transform on Saber": ("saber", [NTT], "not one that saber has"),
    "a ladder without its unit": ("mid", [LADDER], "X25519 unit, which mid does not have"),
    "a read of the scalar": ("hybrid", [load(0, Buffer.CURVE)], "reads more than the result"),
    "a write to the result": ("hybrid", [SEND, store(4, Buffer.CURVE)], "more than the operands"),
    "a jump out": ("mid", [branch(9, Condition.ALWAYS)], "leads past the last word"),
    "a call of a call": ("mid", [word(isa.CALL, target=0, words=1)], "lies inside a call"),
    "an unknown opcode": ("mid", [0], "opcode 0, which the checker does not know"),
    "an unknown action": ("mid", [control(15)], "action 15, which the checker does not know"),
    "an unknown format": ("mid", [word(isa.UNPACK, format=15)], "format 15, which the checker"),
    "a bit that is kept free": ("mid", [control(Action.WAIT) | 1 << 14], "value 16384, which"),
}
# fmt: on


def check(profile, words):
    words = [*words, END, END]
    _waits.check_program(PROFILES[profile], words, [f"a.py:{n}" for n in range(len(words))])


@pytest.mark.parametrize("case", NEEDS_A_WAIT)
def test_a_missing_wait_is_named(case):
    profile, words, unit, earlier, place = NEEDS_A_WAIT[case]
    last = len(words) - 1
    names = (
        rf"a.py:{last}: \w+ \(word {last}, a.py:{last}\) .* \w+ \(word {earlier}, a.py:{earlier}\)"
    )
    with pytest.raises(_waits.Hazard, match=rf"^{names} .*{place}"):
        check(profile, words)
    check(profile, [*words[:-1], after(unit, control(Action.WAIT)), words[-1]])


@pytest.mark.parametrize("case", WRONG)
def test_words_that_no_wait_would_mend(case):
    profile, words, message = WRONG[case]
    with pytest.raises(_waits.Hazard, match=message):
        check(profile, words)


def test_a_full_queue_is_a_wait():
    others = [word(isa.SCALE, dst=2, v=2)] * isa.QUEUE_DEPTH
    check("mid", [word(isa.SCALE, dst=S), *others, PACK])
    with pytest.raises(_waits.Hazard, match="tile S0"):
        check("mid", [word(isa.SCALE, dst=S), *others[1:], PACK])


def test_a_hazard_that_takes_a_second_turn_of_a_loop():
    check("mid", [PACK, after(Unit.STORE, load()), branch(0, Condition.FRAGMENT)])
    with pytest.raises(_waits.Hazard, match=r"PACK \(word 0.* overtake LOAD \(word 1"):
        check("mid", [PACK, after(Unit.STORE, load()), branch(0, Condition.MU)])


def test_a_count_that_is_right_only_if_a_branch_is_not_taken():
    words = [PACK, branch(2, Condition.MU), NORM, after(Unit.STORE, load(), 1)]
    check("mid", words)
    words[1] = branch(3, Condition.MU)
    with pytest.raises(_waits.Hazard, match="the stash"):
        check("mid", words)


def test_a_called_word_is_named_with_its_call():
    words = [load(), after(Unit.LOAD, PACK), word(isa.CALL, target=0, words=1)]
    with pytest.raises(_waits.Hazard, match=r"^a.py:2: LOAD \(word 0, a.py:0, from CALL \(word 2"):
        check("mid", words)


def test_a_slots_key_lies_in_the_top_of_the_stash():
    words = [SEND, store(510), after(Unit.LOAD, load(0, Buffer.PRIVATE_KEY)), END]
    _waits.check_rom(PROFILES["mid"], words, [""] * 4, {(BY_NAME["kem_check_dk"].code, 0): 0})
    with pytest.raises(_waits.Hazard, match="byte 8160 of the stash"):
        _waits.check_rom(PROFILES["mid"], words, [""] * 4, {(BY_NAME["kem_decaps"].code, 0): 0})


def test_a_fault_of_the_assembler_reaches_no_users_program(monkeypatch):
    def program(p):
        poly = p.unpack(DecodeFormat.PLAIN12, p.buffer(Buffer.DATA, 384))
        p.pack(EncodeFormat.PLAIN12, p.ntt(poly), p.buffer(Buffer.OUTPUT, 384))

    def forgetful(schedule):
        lines = emit.emit(schedule)
        next(line for line in lines if line.instruction is isa.TRANSFORM).wait = emit.NO_WAIT
        return lines

    monkeypatch.setattr(loadable, "emit", forgetful)
    first, second = (f"test_refusals.py:{inspect.getsourcelines(program)[1] + n}" for n in (1, 2))
    message = (
        f"{second}: TRANSFORM (word 2, {second}) can overtake UNPACK (word 1, {first}) in tile S0"
    )
    with pytest.raises(microcode.AssemblyError, match=f"^{re.escape(message)}$"):
        microcode.assemble(program)


def test_a_fault_in_the_rom_is_found(monkeypatch):
    rom = _programs.rom.__wrapped__(PROFILES["poly"])
    next(line for line in rom.lines if line.instruction is isa.TRANSFORM).wait = emit.NO_WAIT
    monkeypatch.setattr(_programs, "rom", lambda _: rom)
    with pytest.raises(_waits.Hazard, match=r"^poly.py:\d+: TRANSFORM"):
        _programs.check_rom.__wrapped__(PROFILES["poly"])
