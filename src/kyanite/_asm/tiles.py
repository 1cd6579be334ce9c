"""Gives each polynomial a tile.

Tiles fall into four classes, by memory and parity. The operands of one pointwise instruction must
lie in different classes, and the samplers and the packer reach only the shared memory. Roles settle
most of this: a multiplicand goes to the even work tiles and an accumulator to the odd ones.

The two schemes share each memory: ML-KEM's tiles 2n and 2n + 1 are the halves of ML-DSA's tile n.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from kyanite._asm.errors import AssemblyError, OutOfTiles
from kyanite._asm.ir import Listing, Op, Poly, Role, Word
from kyanite._spec import instructions as isa
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Arithmetic

WORK_EVEN, WORK_ODD, SHARED_EVEN, SHARED_ODD = range(4)
_WORK = frozenset({WORK_EVEN, WORK_ODD})
_SHARED = frozenset({SHARED_EVEN, SHARED_ODD})
_MACS = (isa.MAC, isa.MAC_EVEN, isa.MAC_ODD)
_PAIRED_MACS = (isa.MAC_PAIR, isa.MAC_CROSS)
# The other arithmetic units read one operand at a time, from any tile.
_READS_OPERANDS_TOGETHER = (Arithmetic.LANES, Arithmetic.SHUFFLED_LANES, Arithmetic.HALVED_LANES)
_TILE_NUMBERS = 1 << isa.TILE_BITS

Access = tuple[Op, Word]


@dataclass(eq=False)
class Tile:
    """A place for one polynomial."""

    dsa: bool
    shared: bool
    index: int
    holds: Poly | None = None
    users: list[Access] = field(default_factory=list)  # of the latest value, its writer first
    aliases: list[Tile] = field(default_factory=list)  # the other scheme's, in the same rows

    @property
    def free(self) -> bool:
        return self.holds is None and all(alias.holds is None for alias in self.aliases)

    @property
    def earlier(self) -> list[Access]:
        """What a new value must not overtake."""
        return self.users + [access for alias in self.aliases for access in alias.users]

    @property
    def trails_a_pass(self) -> bool:
        """Whether this is the upper half of a tile that a pointwise pass used last.

        Such a pass retires with its first row, so a sampler that waited for it could start here
        before the pass has come this far.
        """
        words = (word for alias in self.aliases for _, word in alias.users)
        upper_half = not self.dsa and self.index % 2 == 1
        return upper_half and any(map(_retires_early, words))

    @property
    def kind(self) -> int:
        return 2 * self.shared + self.index % 2

    @property
    def operand(self) -> int:
        return self.index + (isa.SHARED_MEMORY if self.shared else 0)


def _retires_early(word: Word) -> bool:
    forward = word.instruction is isa.TRANSFORM and not word.number("inverse")
    return word.instruction.unit == "lanes" and not forward


def _lay_out(profile: Profile, schemes: set[bool]) -> list[Tile]:
    """The tiles of the schemes that a program uses."""
    counts = {dsa: profile.tiles_for(dsa)[1:] for dsa in schemes}
    if len(schemes) == 2:
        work, shared = (min(2 * count, _TILE_NUMBERS) for count in counts[True])
        counts[False] = work, shared
    tiles = {
        (dsa, shared, index): Tile(dsa, shared, index)
        for dsa in counts
        for shared in (False, True)
        for index in range(counts[dsa][shared])
    }
    for half in tiles.values():
        if not half.dsa and (whole := tiles.get((True, half.shared, half.index // 2))):
            half.aliases.append(whole)
            whole.aliases.append(half)
    return list(tiles.values())


class Tiles:
    """The tiles of one program, handed out in program order."""

    def __init__(self, profile: Profile, listing: Listing) -> None:
        words = [word for op in listing.ops for word in op.words]
        schemes = {poly.dsa for word in words for poly in word.writes}
        self._profile = profile
        self._tiles = _lay_out(profile, schemes)
        self._carried = listing.carried
        self._of: dict[Poly, Tile] = {}
        if schemes:
            _add_copies(words, _lasting(listing), profile.tiles_for(True in schemes).work)
        self._kept = _lasting(listing)
        self._reads_left = Counter(poly for word in words for poly in word.reads)
        self._classes = _allowed_classes(words)
        self._beside: dict[Poly, list[Poly]] = defaultdict(list)
        for word in words:
            for poly in word.reads if word.instruction is not isa.TRANSFORM else []:
                self._beside[poly] += [other for other in word.reads if other is not poly]
        self._read_next = _read_beside_the_packer(words)

    def of(self, poly: Poly) -> Tile:
        return self._of[poly]

    def read(self, poly: Poly, access: Access) -> None:
        """Notes a read, and frees the tile after the last."""
        self._of[poly].users.append(access)
        self._reads_left[poly] -= 1
        self.free_if_dead(poly)

    def free_if_dead(self, poly: Poly) -> None:
        if not self._reads_left[poly] and poly not in self._kept:
            self._of[poly].holds = None

    def candidates(self, poly: Poly, op: Op, word: Word) -> list[Tile]:
        """The free tiles that a result may take, lowest first: a wipe then has less to do."""
        if poly in self._carried:
            return [self._of[self._carried[poly]]]
        free = [tile for tile in self._tiles if tile.dsa == poly.dsa and tile.free]
        if poly.overwrites:
            free = [tile for tile in free if tile is self._of[poly.overwrites]]
        if self._profile.arithmetic not in _READS_OPERANDS_TOGETHER:
            return free
        if word.instruction.unit == "sampler":
            free = [tile for tile in free if not tile.trails_a_pass]
        taken = self._taken(poly)
        # One set of write multiplexers serves both memories, so a copy has its original's parity.
        for copy in word.polys("copy"):
            if poly is copy:
                taken.add(SHARED_ODD - self._of[word.writes[0]].index % 2)
            else:
                taken |= {kind % 2 for kind in self._taken(copy) & _SHARED}
        choices = [classes - taken for classes in self._choices(poly, word, free)]
        for classes in choices:
            if tiles := [tile for tile in free if tile.kind in classes]:
                # ML-DSA keeps to the tiles that ML-KEM cannot reach for as long as there are any.
                return [tile for tile in tiles if not tile.aliases] or tiles
        if any(choices):
            raise OutOfTiles(f"{op.source}: no free tile that this result may take")
        cause = "no tile lets this result be read together with all that it is combined with"
        raise AssemblyError(f"{op.source}: {cause}; make a second one for some of its uses")

    def _taken(self, poly: Poly) -> set[int]:
        """The classes that would put it or a later polynomial in a bank with another operand."""
        taken = {self._of[other].kind for other in self._beside[poly] if other in self._of}
        # The shared memory has two classes, so along a chain of operands they must alternate.
        flips, chain = {poly: 0}, [poly] if self._classes[poly] == _SHARED else []
        for link in chain:
            for other in self._beside[link]:
                if self._classes[other] == _SHARED and other not in flips:
                    flips[other] = 1 - flips[link]
                    if other in self._of:
                        taken.add(self._of[other].kind ^ flips[link])
                    else:
                        chain.append(other)
        return taken

    def _choices(self, poly: Poly, word: Word, free: list[Tile]) -> list[frozenset[int]]:
        """The sets of classes that a result may take, the best first."""
        best = self._classes[poly]
        if best == _SHARED:
            busy = {self._of[other].kind for other in self._read_next[poly] if other in self._of}
            return [best - busy, best]
        if "copy" not in word.operands:
            return [best, _WORK, _SHARED]
        if len(best) > 1:
            room = Counter(tile.kind for tile in free)
            best = frozenset({WORK_ODD if room[SHARED_ODD] > room[SHARED_EVEN] else WORK_EVEN})
        return [best, _WORK]

    def write(self, poly: Poly, tile: Tile, access: Access) -> None:
        tile.holds, tile.users = poly, [access]
        self._of[poly] = tile

    @property
    def rows_used(self) -> int:
        """How many rows of each bank a wipe must cover."""
        ends = ((tile.index + 1) * (256 if tile.dsa else 128) for tile in self._of.values())
        return max(ends, default=0) // (self._profile.memory_banks * self._profile.lanes)


def _lasting(listing: Listing) -> set[Poly]:
    """The polynomials that every attempt needs, or hands to the next."""
    ops = listing.ops
    top = next((i for i, op in enumerate(ops) if op.role is Role.ATTEMPT), len(ops))
    before = {poly for op in ops[:top] for word in op.words for poly in word.writes}
    read = {poly for op in ops[top:] for word in op.words for poly in word.reads}
    return before & read | set(listing.carried)


def _read_beside_the_packer(words: list[Word]) -> dict[Poly, list[Poly]]:
    """For each product that is packed, the operands of the next pass.

    The packer goes down the rows in step with that pass, and is never held up in the other bank.
    """
    packed = {poly for word in words for poly in word.polys("src")}
    beside: dict[Poly, list[Poly]] = defaultdict(list)
    for word, following in pairwise(word for word in words if word.instruction.unit == "lanes"):
        if word.instruction is isa.MAC_CROSS and word.writes[0] in packed:
            beside[word.writes[0]] = following.reads
    return beside


def _add_copies(words: list[Word], lasting: set[Poly], work_tiles: int) -> None:
    """Lets a transform also write to the shared memory where its readers need that."""
    room = work_tiles // 2 - 2  # odd work tiles that long-lived multipliers may take
    for word in words:
        if word.instruction is not isa.TRANSFORM:
            continue
        result = word.writes[0]
        roles = ["src", "addend"]
        if word.number("inverse") and any(result in other.polys(*roles) for other in words):
            roles += ["u", "v", "w"]  # one tile then serves all its readers
        if any("y" in other.operands and result in other.polys("u") for other in words):
            roles += ["u"]  # `y` takes the bank that it would have had
        if result in lasting and any(other.operands.get("w") is result for other in words):
            room -= 1
            roles += ["w"] if room < 0 else []
        copy = Poly(result.dsa, result.secret)
        for other in words:
            for role in roles:
                if other.operands.get(role) is result:
                    other.operands[role] = copy
                    word.operands |= {"copy": copy, "has_copy": 1}


def _allowed_classes(words: list[Word]) -> dict[Poly, frozenset[int]]:
    shared: set[Poly] = set()
    role: dict[Poly, int] = {}
    for word in words:
        shared.update(word.polys("copy", "addend", "src"))
        if word.instruction.unit == "sampler":
            shared.update(word.writes)
        elif word.instruction in _MACS:
            role |= dict.fromkeys(word.polys("u", "w"), WORK_ODD)
            role |= dict.fromkeys(word.polys("v"), WORK_EVEN)
        elif word.instruction in _PAIRED_MACS:
            role |= dict.fromkeys(word.polys("u", "y"), WORK_ODD)
            role |= dict.fromkeys(word.polys("w"), WORK_EVEN)
    return {
        poly: _SHARED if poly in shared else frozenset({role[poly]}) if poly in role else _WORK
        for word in words
        for poly in word.writes
    }
