"""All that two instructions can meet in. A set of places is an integer with a bit for each."""

from __future__ import annotations

from kyanite._spec import instructions as isa

Places = int

_names: list[str] = []


def _place(name: str) -> Places:
    _names.append(name)
    return 1 << len(_names) - 1


def _range(names: list[str]) -> Places:
    """The first of several places in a row."""
    first, *_ = map(_place, names)
    return first


# An ML-KEM tile is half of any other, so a place is half of a tile of whole words.
HALVES = 2 << isa.TILE_BITS
_TILES = [_range([f"{memory}{half}" for half in range(HALVES)]) for memory in "WS"]
_ALL_TILES = (1 << 2 * HALVES) - 1

# Every transfer starts at a multiple of OFFSET_UNIT, so two that touch one such stretch collide.
_STASH_LINES = range(0, isa.LARGEST_STASH_BYTES, isa.OFFSET_UNIT)
_STASH = _range([f"byte {at} of the stash" for at in _STASH_LINES])

# One place for all buffers, wherever they are routed: a memory may serve one burst at a time.
HOST = _place("the host's buffers")
REJECT_FLAG = _place("the reject flag")
SECRET_FLAG = _place("the secret flag")
COUNTER = _place("the counter")
HINT_LIMIT = _place("the hint limit")
MASKS = _place("the mask generator")
SPONGE_INPUT = [_place(f"the input of sponge {number}") for number in range(2)]
SPONGE_OUTPUT = [_place(f"the output of sponge {number}") for number in range(2)]
CURVE = [_place(f"the X25519 unit's {part}") for part in ("scalar", "u", "result")]
# Every unit's instruction runs in this, and END takes it away.
COMMAND = _place("the command, whose end resets every unit")


def halves(shared: bool, first: int, count: int) -> Places:
    return _TILES[shared] * ((1 << count) - 1) << first


def stash(start: int, stop: int) -> Places:
    first, end = start // isa.OFFSET_UNIT, -(-stop // isa.OFFSET_UNIT)
    return _STASH * ((1 << end - first) - 1) << first


def name(places: Places, whole_words: bool) -> str:
    """The first of them. A tile is numbered as in a ring of whole words, or else as in ML-KEM's."""
    position = (places & -places).bit_length() - 1
    if places & _ALL_TILES:
        return f"tile {_names[position][0]}{position % HALVES >> whole_words}"
    return _names[position]
