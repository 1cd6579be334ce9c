"""The assembler makes polynomials again only where a program does not fit without that."""

from dataclasses import replace

import pytest

from kyanite import _programs, _waits
from kyanite._asm import recompute, rom
from kyanite._asm.errors import AssemblyError
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DecodeFormat
from kyanite._spec.generated.registers import Operation
from kyanite._spec.profiles import PROFILES
from kyanite._spec.units import Ring, Tiles

SIGN_87, VERIFY_87 = (Operation.DSA_SIGN, 2), (Operation.DSA_VERIFY, 2)


def with_tiles(work, shared, name="tiny-dsa", **changes):
    return replace(PROFILES[name], tiles=(Tiles(Ring.DSA, work, shared),), **changes)


def assemble(profile, command):
    return rom.assemble(profile, _programs.sources(profile)[command])


def unpacked_in_each_attempt(lines):
    attempt = lines[lines[-1].operands["target"] :]
    return {line.operands["format"] for line in attempt if line.instruction is isa.UNPACK}


@pytest.mark.sampled(1, among="tight programs")
def test_less_memory_means_more_recomputation():
    more, fewer, fewest = (
        unpacked_in_each_attempt(assemble(with_tiles(*tiles), SIGN_87))
        for tiles in ((32, 32), (32, 20), (16, 16))
    )
    assert more == set()
    assert fewer == {DecodeFormat.T0}, "the one that only the last attempt needs goes first"
    assert fewest == {DecodeFormat.T0, DecodeFormat.ETA2}


def test_verification_still_reads_and_transforms_everything_once():
    def work(profile):
        lines = assemble(profile, VERIFY_87)
        loads = (line.operands for line in lines if line.instruction is isa.LOAD)
        from_host = [
            (o["buffer"], o.get("offset")) for o in loads if o["buffer"] != isa.Buffer.STASH
        ]
        return sorted(map(str, from_host)), sum(line.instruction is isa.TRANSFORM for line in lines)

    assert work(PROFILES["tiny-verify"]) == work(with_tiles(32, 32, "tiny-verify"))


@pytest.mark.parametrize(
    ("profile", "command", "cause"),
    [
        (with_tiles(16, 8), SIGN_87, "no free tile"),
        (with_tiles(8, 4, "tiny-verify", stash_bytes=2048), VERIFY_87, "nor the stash has room"),
    ],
)
def test_what_cannot_fit_is_refused_with_its_line(profile, command, cause):
    with pytest.raises(AssemblyError, match=rf"ml_dsa\.py:\d+: .*{cause}"):
        assemble(profile, command)


@pytest.mark.sampled(1, among="tight programs")
def test_the_wait_checker_sees_bytes_kept_on_a_key_that_is_still_unread(monkeypatch):
    def check():
        profile = PROFILES["tiny-dsa"]
        linked = rom.link(profile, [{SIGN_87: _programs.sources(profile)[SIGN_87]}])
        words = [line.encode() for line in linked.lines]
        _waits.check_rom(profile, words, [""] * len(words), linked.entries)

    check()
    take = recompute._Room.take

    def take_anywhere(room, length, source):
        room._listing.key_bytes = 0
        room._free |= set(range(room._listing.stash_bytes // 16, isa.STASH_BYTES // 16))
        return take(room, length, source)

    monkeypatch.setattr(recompute._Room, "take", take_anywhere)
    with pytest.raises(_waits.Hazard):
        check()
