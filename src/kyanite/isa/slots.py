"""Gives each polynomial a slot.

Slots fall into four classes, by memory and parity. The operands of one pointwise instruction must
lie in different classes, and the samplers and the packer reach only the shared memory. Roles settle
most of this: a multiplicand goes to the even work slots and an accumulator to the odd ones.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from kyanite._profiles import Profile
from kyanite.isa import table as isa
from kyanite.isa.ir import AssemblyError, Listing, Op, Poly, Role, Word

WORK_EVEN, WORK_ODD, SHARED_EVEN, SHARED_ODD = range(4)
_WORK = frozenset({WORK_EVEN, WORK_ODD})
_SHARED = frozenset({SHARED_EVEN, SHARED_ODD})
_MACS = (isa.MAC, isa.MAC_EVEN, isa.MAC_ODD)

Access = tuple[Op, Word]


@dataclass(eq=False)
class Slot:
    """A place for one polynomial."""

    shared: bool
    index: int
    holds: Poly | None = None
    users: list[Access] = field(default_factory=list)  # of the latest value, its writer first

    @property
    def kind(self) -> int:
        return 2 * self.shared + self.index % 2

    @property
    def operand(self) -> int:
        return self.index + (isa.SHARED_MEMORY if self.shared else 0)


class Slots:
    """The slots of one program, handed out in program order."""

    def __init__(self, profile: Profile, listing: Listing) -> None:
        accesses = [(op, word) for task in listing.tasks for op in task.ops for word in op.words]
        dsa = any(poly.dsa for _, word in accesses for poly in word.writes)
        self._words = 256 if dsa else 128
        self._lanes = profile.lanes
        work, shared = profile.slots(dsa)
        self._slots = [Slot(False, i) for i in range(work)] + [Slot(True, i) for i in range(shared)]
        self._carried = listing.carried
        self._of: dict[Poly, Slot] = {}
        self._kept = _loop_invariants(listing) | set(listing.carried)
        words = [word for _, word in accesses]
        self._add_copies(words, work)
        self._reads_left = Counter(poly for word in words for poly in word.reads)
        self._classes = _allowed_classes(words)
        self._beside: dict[Poly, list[Poly]] = defaultdict(list)
        for word in words:
            for poly in word.reads:
                self._beside[poly] += [other for other in word.reads if other is not poly]

    def _add_copies(self, words: list[Word], work_slots: int) -> None:
        """Lets a transform also write to the shared memory where its readers need that."""
        room = work_slots // 2 - 2  # odd work slots that long-lived multipliers may take
        for word in words:
            if word.instruction is not isa.TRANSFORM:
                continue
            result = word.writes[0]
            roles = ["src"]
            if result in self._kept and any(other.operands.get("w") is result for other in words):
                room -= 1
                roles += ["w"] if room < 0 else []
            copy = Poly(result.dsa, result.secret)
            for other in words:
                for role in roles:
                    if other.operands.get(role) is result:
                        other.operands[role] = copy
                        word.operands |= {"copy": copy, "has_copy": 1}
            if "w" in roles:
                self._kept = self._kept - {result} | {copy}

    def of(self, poly: Poly) -> Slot:
        return self._of[poly]

    def read(self, poly: Poly, access: Access) -> None:
        """Notes a read, and frees the slot after the last."""
        self._of[poly].users.append(access)
        self._reads_left[poly] -= 1
        self.free_if_dead(poly)

    def free_if_dead(self, poly: Poly) -> None:
        if not self._reads_left[poly] and poly not in self._kept:
            self._of[poly].holds = None

    def candidates(self, poly: Poly, op: Op, word: Word) -> list[Slot]:
        """The free slots that a result may take, lowest first: a wipe then has less to do."""
        if poly in self._carried:
            return [self._of[self._carried[poly]]]
        classes = self._classes[poly] - {
            self._of[p].kind for p in self._beside[poly] if p in self._of
        }
        if poly is word.operands.get("copy"):
            # One set of write multiplexers serves both memories.
            classes &= {SHARED_EVEN + self._of[word.writes[0]].index % 2}
        elif "copy" in word.operands and len(classes) > 1:
            free = Counter(slot.kind for slot in self._slots if slot.holds is None)
            classes = {WORK_ODD if free[SHARED_ODD] > free[SHARED_EVEN] else WORK_EVEN}
        slots = [slot for slot in self._slots if slot.holds is None and slot.kind in classes]
        if not slots:
            raise AssemblyError(f"{op.source}: no free slot that this result may take")
        return slots

    def write(self, poly: Poly, slot: Slot, access: Access) -> None:
        slot.holds, slot.users = poly, [access]
        self._of[poly] = slot

    @property
    def rows_used(self) -> int:
        """How many rows of each bank a wipe must cover."""
        slots = max((slot.index + 1 for slot in self._of.values()), default=0)
        return slots * self._words // (2 * self._lanes)


def _loop_invariants(listing: Listing) -> set[Poly]:
    """The polynomials that every attempt needs."""
    ops = [op for task in listing.tasks for op in task.ops]
    top = next((i for i, op in enumerate(ops) if op.role is Role.ATTEMPT), len(ops))
    before = {poly for op in ops[:top] for word in op.words for poly in word.writes}
    return before & {poly for op in ops[top:] for word in op.words for poly in word.reads}


def _allowed_classes(words: list[Word]) -> dict[Poly, set[int]]:
    shared: set[Poly] = set()
    role: dict[Poly, int] = {}
    for word in words:
        shared.update(word.polys("copy", "src"))
        if word.instruction.unit == "sampler":
            shared.update(word.writes)
        elif word.instruction in _MACS:
            role |= dict.fromkeys(word.polys("u", "w"), WORK_ODD)
            role |= dict.fromkeys(word.polys("v"), WORK_EVEN)
    return {
        poly: set(_SHARED) if poly in shared else {role[poly]} if poly in role else set(_WORK)
        for word in words
        for poly in word.writes
    }
