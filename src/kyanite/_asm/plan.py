"""The choices about a program's order that only a run can settle. None affects a result."""

from __future__ import annotations

from typing import Literal, NamedTuple

# When the noise that is only added to a sum is sampled. A change of seed leaves a sponge idle.
Addends = Literal[
    "as written",
    "early",  # with the seed's other samples
    "by rows",  # the same, and transformed just before the pair of rows that adds it
    "last late",  # the last one just before it is added
    "late",  # each of them
]

# How a run of transforms is cut into groups. A group waits for its last input, and holds back its
# first result. An odd one joins the last pair, except with "twos", which ends with lone ones.
Groups = Literal["alone", "pairs", "first alone", "last alone", "twos"]


class Plan(NamedTuple):
    """`_lab/tuning.py` tries each value of each field."""

    addends: Addends = "as written"
    forward: Groups = "first alone"
    inverse: Groups = "last alone"
    trails_digests: Literal[0, 1] = 1  # a LOAD may trail the STORE of a digest, as it may a PACK
    hashes_copies: Literal[0, 1] = 0  # late, in place of an input that is unpacked and copied
    spared: Literal[0, 1, 2, 3] = 0  # so many last samples leave the second sponge to a hash
