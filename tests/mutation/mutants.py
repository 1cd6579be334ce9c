"""Lists the single mutations of the RTL and the microcode, draws some, and builds them in.

All drawn mutants go into one set of sources. Each is guarded by its number, and a model reads the
number of the active one from the environment when it starts. Zero is the unmutated design.
"""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePath

import pyslang
from constants import Constants, unconverted
from pyslang import ast, syntax

from kyanite._asm.listing import describe
from kyanite._build import manifest
from kyanite._programs import rom
from kyanite._spec.instructions import WORD_BITS, Unit

VARIABLE = "KYANITE_MUTANT"

_ROM = "kyanite_microcode_rom"
_ACTIVE = "kyanite_mutation_pkg::active"
_CHOSEN = f'$c32("std::atoi(std::getenv(\\"{VARIABLE}\\"))")'
_PACKAGE_PATH = "rtl/pkg/kyanite_mutation_pkg.sv"
_PACKAGE = f"package kyanite_mutation_pkg;\n  int active = {_CHOSEN};\nendpackage\n"
# It takes the ROM's place, so that a mutant need not know how the ROM holds its words.
_ROM_WRAPPER = f"""
module {_ROM} (
  input  logic                          clk_i,
  input  logic                          read_i,
  input  kyanite_isa_pkg::pc_t          addr_i,
  output kyanite_isa_pkg::instruction_t word_o
);
  kyanite_isa_pkg::instruction_t sound;
  logic [$bits(sound)-1:0] flips, flips_q;
  {_ROM}_sound u_sound (.word_o(sound), .*);
  always_ff @(posedge clk_i) if (read_i) flips_q <= flips;
  assign word_o = sound ^ flips_q;
  always_comb begin
    flips = '0;
"""
_SWAPS = {
    **{"&&": "||", "||": "&&", "&": "|", "|": "&", "^": "|", "+": "-", "-": "+"},
    **{"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "<<": ">>", ">>": "<<"},
}


@dataclass(frozen=True)
class Mutant:
    """`before` and `after` go around bytes `start` to `end` of a file. @ stands for the number."""

    path: str
    line: int
    context: str
    change: str
    start: int
    end: int
    before: str
    after: str = ""
    name: str = ""

    def __str__(self):
        return f"{PurePath(self.path).name}:{self.line}: {self.change}"


def _squeeze(text):
    return " ".join(text.split())


class _Finder:
    """Walks the elaborated design, and leaves out whatever the profile's parameters switch off."""

    def __init__(self, sources, top_name):
        self.found = {}
        self._manager = pyslang.SourceManager()
        self._texts = {
            path: text.encode()
            for path, text in sources.items()
            if "Do not edit" not in text.partition("\n")[0]
        }
        self._compilation = ast.Compilation()
        for path, text in sources.items():
            tree = syntax.SyntaxTree.fromText(text, self._manager, path)
            self._compilation.addSyntaxTree(tree)
        [top] = (i for i in self._compilation.getRoot().topInstances if i.name == top_name)
        self._constants = Constants(top)
        top.visit(self._visit)

    def _span(self, node):
        place = node.sourceRange
        return self._manager.getFileName(place.start), place.start.offset, place.end.offset

    def _text(self, node):
        path, start, end = self._span(node)
        return self._texts[path][start:end].decode()

    def _add(self, node, change, before, after):
        path, start, end = self._span(node)
        text = self._texts[path]
        line = text.count(b"\n", 0, start)
        context = _squeeze(text.splitlines()[line].decode())
        mutant = Mutant(path, line + 1, context, _squeeze(change), start, end, before, after)
        self.found[path, start, end, change] = mutant

    def _substitute(self, node, wrong):
        change = f"`{self._text(node)}` becomes `{wrong}`"
        self._add(node, change, f"({_ACTIVE} == @ ? ({wrong}) : (", "))")

    def _visit(self, node):
        if isinstance(node, ast.GenerateBlockSymbol) and node.isUninstantiated:
            return ast.VisitAction.Skip
        if not isinstance(node, ast.Expression | ast.Statement) or node.syntax is None:
            return ast.VisitAction.Advance
        if self._span(node.syntax)[0] not in self._texts or self._is_simulation_only(node):
            return ast.VisitAction.Skip
        if isinstance(node, ast.ConditionalStatement | ast.ConditionalExpression):
            condition = node.conditions[0].expr
            if (holds := self._constants.truth(condition)) is not None:
                self._visit_all(_branches(node)[not holds])
                return ast.VisitAction.Skip
            if _varies(condition):
                for value in ("1'b0", "1'b1"):
                    self._substitute(_bare(node.syntax).predicate, value)
        elif isinstance(node, ast.BinaryExpression | ast.UnaryExpression):
            if self._constants.truth(node) is not None:
                return ast.VisitAction.Skip
            if (live := self._live_operand(node)) is not None:
                self._visit_all(live)
                return ast.VisitAction.Skip
            if _varies(node):
                self._mutate_operator(_bare(node.syntax))
        elif isinstance(node, ast.ExpressionStatement) and getattr(node.expr, "isNonBlocking", 0):
            change = f"`{self._text(node.syntax)}` is left out"
            self._add(node.syntax, change, f"begin if ({_ACTIVE} != @) ", " end")
        return ast.VisitAction.Advance

    def _visit_all(self, node):
        if node is not None:
            node.visit(self._visit)

    def _live_operand(self, node):
        """The one side of an && or an || that is left if the profile decides the other."""
        if node.op in (ast.BinaryOperator.LogicalAnd, ast.BinaryOperator.LogicalOr):
            for side, other in (node.left, node.right), (node.right, node.left):
                if self._constants.truth(other) is not None:
                    return unconverted(side)
        return None

    def _is_simulation_only(self, node):
        path, start, _ = self._span(node.syntax)
        earlier = self._texts[path][:start]
        return earlier.count(b"`ifndef SYNTHESIS") > earlier.count(b"`endif")

    def _mutate_operator(self, node):
        if isinstance(node, syntax.PrefixUnaryExpressionSyntax):
            if node.operatorToken.rawText in ("!", "~"):
                self._substitute(node, self._text(node.operand))
        elif isinstance(node, syntax.BinaryExpressionSyntax):
            left, right = self._text(node.left), self._text(node.right)
            operator = node.operatorToken.rawText
            if operator in _SWAPS:
                # The brackets keep the grouping where the new operator binds differently.
                self._substitute(node, f"({left}) {_SWAPS[operator]} ({right})")
            if operator in ("&&", "||"):
                self._substitute(node, left)
                self._substitute(node, right)


def _branches(node):
    if isinstance(node, ast.ConditionalStatement):
        return node.ifTrue, node.ifFalse
    return node.left, node.right


def _bare(node):
    return (
        _bare(node.expression) if isinstance(node, syntax.ParenthesizedExpressionSyntax) else node
    )


def _varies(expression):
    """Whether it reads a signal. Loop counters are `int`, and no signal is."""
    signals = []

    def note(node):
        if isinstance(node, ast.NamedValueExpression):
            kinds = (ast.SymbolKind.Variable, ast.SymbolKind.Net)
            signals.append(node.symbol.kind in kinds and str(node.type) != "int")

    expression.visit(note)
    return any(signals)


@cache
def _operand_flips(instruction, operands):
    """The bits of the word that each single change to one of these operands flips."""
    return {
        f"flips bit {bit} of {field.name}": instruction.payload(**{field.name: 1 << bit})
        for field in instruction.layout.fields
        for bit in range(field.bits * (field.name in operands))
    }


def _of_microcode(profile, path):
    """Each bit of each operand flipped, and each wait left out."""
    for address, line in enumerate(rom(profile).lines):
        wrong = dict(_operand_flips(line.instruction, frozenset(line.operands)))
        if line.wait[0] is not Unit.NONE:
            wrong["does not wait"] = line.encode() ^ replace(line, wait=(Unit.NONE, 0)).encode()
        listing = describe(replace(line, source=""))
        for change, bits in wrong.items():
            flips = f"{WORD_BITS}'h{bits:X}"
            patch = f"    if ({_ACTIVE} == @ && addr_i == {address}) flips = {flips};\n"
            yield Mutant(path, address, str(address), f"`{listing}` {change}", 0, 0, patch)


def _named(mutants):
    """By a hash of what each mutant does, so that an edit elsewhere or a move keeps its name."""
    seen, named = Counter(), []
    for mutant in mutants:
        identity = mutant.path.rpartition("/")[2], mutant.context, mutant.change
        seen[identity] += 1
        named.append(replace(mutant, name=_hash(*identity, seen[identity])))
    return named


def _hash(*parts):
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:10]


def of_rtl(sources, top="kyanite_top"):
    """All mutants of the hand-written modules below `top`."""
    found = _Finder(sources, top).found
    return _named(found[key] for key in sorted(found))


def candidates(profile):
    """All mutants of the hand-written modules, and all of the microcode."""
    sources = manifest.sources(profile)
    [path] = (path for path in sources if PurePath(path).stem == _ROM)
    return of_rtl(sources) + _named(_of_microcode(profile, path))


def draw(pool, seed, count):
    """So many of the pool, by a ranking that a change to other mutants leaves alone."""
    return sorted(pool, key=lambda mutant: _hash(seed, mutant.name))[:count]


def instrument(sources, mutants):
    """The sources with the mutants built in, which are given by their numbers."""
    result = {_PACKAGE_PATH: _PACKAGE}
    for path, text in sources.items():
        own = {number: mutant for number, mutant in mutants.items() if mutant.path == path}
        result[path] = (_patch_rom if PurePath(path).stem == _ROM else _guard)(text, own)
    return result


def plant(sources, mutant):
    """The sources with one mutant that is always active, or as they are if it is None."""
    if mutant is None:
        return sources
    fixed = _PACKAGE.replace(f"int active = {_CHOSEN}", "localparam int active = 1")
    return instrument(sources, {1: mutant}) | {_PACKAGE_PATH: fixed}


def _numbered(mutant, number):
    return mutant.before.replace("@", str(number), 1)


def _patch_rom(text, mutants):
    patches = "".join(_numbered(mutant, number) for number, mutant in mutants.items())
    sound = re.sub(rf"\bmodule {_ROM}\b", f"module {_ROM}_sound", text)
    return f"{sound}{_ROM_WRAPPER}{patches}  end\nendmodule\n" if mutants else text


def _guard(text, mutants):
    insertions = []
    for number, mutant in mutants.items():
        size = mutant.end - mutant.start
        # At one place, closings come first, and the outer guard opens first and closes last.
        insertions += [
            (mutant.start, 1, -size, number, _numbered(mutant, number)),
            (mutant.end, 0, size, -number, mutant.after),
        ]
    data = bytearray(text.encode())
    for offset, *_, inserted in sorted(insertions, reverse=True):
        data[offset:offset] = inserted.encode()
    return data.decode()
