"""Builds logic from the one gate that the simulator has, folding constants and repeats on the way.

A literal is twice the number of a node, plus one for its complement. A word is a list of literals,
lowest bit first.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

#: The nodes a, b, c and d of `(a ^ b) & c ^ d`.
Gate = tuple[int, int, int, int]
Word = list[int]

FALSE, TRUE = 0, 1
#: The nodes that hold the constants.
ZERO, ONE = 0, 1


class Logic:
    """Nodes in an order in which each follows its inputs. One with no gate is a source."""

    def __init__(self) -> None:
        self.gates: list[Gate | None] = [None, None]
        #: The nodes that steer the design's multiplexers.
        self.selects: set[int] = set()
        self._known: dict[Gate, int] = {}

    def source(self) -> int:
        self.gates.append(None)
        return 2 * len(self.gates) - 2

    def node(self, literal: int) -> int:
        """A node that holds the literal's value."""
        if literal <= TRUE:
            return ONE if literal else ZERO
        return self._gate(literal >> 1, ONE, ONE, ZERO) >> 1 if literal & 1 else literal >> 1

    def _gate(self, a: int, b: int, c: int, d: int) -> int:
        gate = a, b, c, d
        node = self._known.setdefault(gate, len(self.gates))
        if node == len(self.gates):
            self.gates.append(gate)
        return 2 * node

    def and_(self, x: int, y: int) -> int:
        if x > y:
            x, y = y, x
        if x in (TRUE, y):
            return y
        if x in (FALSE, y ^ 1):
            return FALSE
        if x & y & 1:
            return self._gate(x >> 1, ONE, y >> 1, x >> 1) ^ 1
        if y & 1:
            x, y = y, x
        return self._gate(x >> 1, x & 1, y >> 1, ZERO)

    def or_(self, x: int, y: int) -> int:
        return self.and_(x ^ 1, y ^ 1) ^ 1

    def xor(self, x: int, y: int) -> int:
        if x > y:
            x, y = y, x
        if x <= TRUE or x >> 1 == y >> 1:
            return x ^ y
        return self._gate(x >> 1, y >> 1, ONE, ZERO) ^ (x ^ y) & 1

    def mux(self, select: int, low: int, high: int) -> int:
        if select & 1:
            select, low, high = select ^ 1, high, low
        if select == FALSE or low == high:
            return low
        if low <= TRUE:
            return self.and_(select, high ^ low) ^ low
        if high <= TRUE:
            return self.and_(select ^ 1, low ^ high) ^ high
        if low == high ^ 1:
            return self.xor(select, low)
        flip = low & high & 1
        other = self.node(low ^ flip)
        return self._gate(self.node(high ^ flip), other, select >> 1, other) ^ flip

    def reduce(self, operator: Callable[[int, int], int], bits: Sequence[int], empty: int) -> int:
        """As a tree, whose gates do not wait for each other."""
        while len(bits) > 1:
            pairs = [operator(x, y) for x, y in zip(bits[::2], bits[1::2], strict=False)]
            bits = [*pairs, *bits[2 * len(pairs) :]]
        return bits[0] if bits else empty

    def any(self, bits: Sequence[int]) -> int:
        return self.reduce(self.or_, bits, FALSE)

    def choose(self, select: int, low: Word, high: Word) -> Word:
        self.selects.add(select >> 1)
        return [self.mux(select, x, y) for x, y in zip(low, high, strict=True)]

    def select(self, words: list[Word], index: Word) -> Word:
        """words[index], or zero beyond the last."""
        zero = [FALSE] * len(words[0])
        for bit in index:
            pairs = zip(words[::2], [*words[1::2], zero], strict=False)
            words = [self.choose(bit, low, high) for low, high in pairs]
        return words[0]

    def add(self, a: Word, b: Word, carry: int = FALSE) -> Word:
        """One bit longer than the operands."""
        total = []
        for x, y in zip(a, b, strict=True):
            # A constant, if there is one, comes first, and the multiplexer becomes a simple gate.
            first, second, third = sorted((x, y, carry))
            differ = self.xor(first, second)
            total.append(self.xor(differ, third))
            carry = self.mux(differ, first, third)
        return [*total, carry]

    def subtract(self, a: Word, b: Word) -> Word:
        """The difference, and then a bit that is set if a is at least b."""
        return self.add(a, [bit ^ 1 for bit in b], TRUE)

    def negate_if(self, condition: int, a: Word) -> Word:
        return self.add([self.xor(bit, condition) for bit in a], [FALSE] * len(a), condition)[:-1]

    def multiply(self, a: Word, b: Word) -> Word:
        """As wide as the operands."""
        product = [FALSE] * len(a)
        for place, bit in enumerate(b):
            if bit != FALSE:
                row = [self.and_(x, bit) for x in a[: len(a) - place]]
                product[place:] = self.add(product[place:], row)[:-1]
        return product

    def divide(self, a: Word, b: Word) -> tuple[Word, Word]:
        """The unsigned quotient and remainder."""
        width = max((place + 1 for place, bit in enumerate(b) if bit != FALSE), default=1)
        quotient, remainder = [], [FALSE] * width
        for bit in reversed(a):
            remainder = [bit, *remainder]
            *less, fits = self.subtract(remainder, [*b[:width], FALSE])
            remainder = self.choose(fits, remainder[:width], less[:width])
            quotient.append(fits)
        return quotient[::-1], resize(remainder, len(a))

    def shift_right(self, a: Word, amount: Word, fill: int = FALSE) -> Word:
        # The long shifts come first, so that a narrow result needs few gates.
        for place, bit in reversed(list(enumerate(amount))):
            if bit != FALSE:
                a = self.choose(bit, a, resize(a[min(1 << place, len(a)) :], len(a), fill))
        return a

    def shift_left(self, a: Word, amount: Word) -> Word:
        return self.shift_right(a[::-1], amount)[::-1]


def resize(word: Word, width: int, fill: int = FALSE) -> Word:
    """Cut a word to `width` bits, or extend it with `fill`."""
    return word[:width] + [fill] * (width - len(word))
