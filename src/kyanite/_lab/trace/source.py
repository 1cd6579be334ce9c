"""Finds the line of microcode behind each instruction that the probe saw.

An address does not tell: a CALL runs equal words that were assembled from some other line. So the
samples are followed through the command's own program, as it was before linking.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kyanite import _programs
from kyanite._asm.emit import Line
from kyanite._asm.rom import assemble
from kyanite._lab.trace.probe import Sample
from kyanite._spec.instructions import BRANCH, CALL, CONTROL, Action
from kyanite._spec.profiles import Profile
from kyanite.errors import DeviceError


def follow(profile: Profile, samples: Sequence[Sample]) -> Iterator[Line | None]:
    """For each cycle up to the last issue, the instruction that is next, if it has been fetched.

    A command can run several programs: a slot's key is first expanded, and a guard runs all twice.
    """
    lines, start, ended = _programs.rom(profile).lines, 0, False
    last_issue = max(cycle for cycle, sample in enumerate(samples) if sample.issue)
    for cycle, sample in enumerate(samples[: last_issue + 1]):
        if ended:
            # The word behind the END is still there, until the fetch stage is cleared.
            start, ended = cycle + 1, sample.fetched
            yield None
        elif cycle == last_issue or (sample.issue and _is_end(lines[sample.address])):
            yield from _follow_one(profile, samples[start : cycle + 1])
            ended = True


def _is_end(line: Line) -> bool:
    return line.instruction is CONTROL and line.operands["action"] == Action.END


def _follow_one(profile: Profile, samples: Sequence[Sample]) -> Iterator[Line | None]:
    rom = _programs.rom(profile)
    entry = next(sample.address for sample in samples if sample.fetched)
    (command,) = (command for command, address in rom.entries.items() if address == entry)
    program, at = assemble(profile, _programs.sources(profile)[command]), 0
    branch: tuple[int, int] | None = None  # the address of one that has just issued, and its target

    for sample in samples:
        if not sample.fetched:
            yield None
            continue
        if branch and sample.address != branch[0] + 1:
            at = branch[1]
        branch = None
        stored = rom.lines[sample.address]
        line = stored if stored.instruction is CALL else program[at]
        # Linking moves the target of a branch.
        if (stored if line.instruction is BRANCH else line).encode() != sample.instruction:
            raise DeviceError(f"the word at address {sample.address} is not that of {line.source}")
        yield line
        if sample.issue and line.instruction is not CALL:
            at += 1
            if line.instruction is BRANCH:
                branch = sample.address, line.operands["target"]
