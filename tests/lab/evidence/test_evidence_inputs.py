"""What makes a result stale, and what does not."""

import pytest

from kyanite._build import cores
from kyanite._lab.evidence import inputs
from kyanite._lab.evidence.results import KINDS

VERILOG = 'module m; // note\n  initial $display("a // b");\n  assign y = a & b;\nendmodule\n'
PYTHON = '"""Doc."""\nimport a\n\ndef f(x):\n    if x:  # why\n        x += 1\n    return "#1"\n'


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "same"),
    [
        ("m.sv", VERILOG, "// note", "/* another\nnote */", True),
        ("m.sv", VERILOG, "y = a", "y   =\n\n a", True),
        ("m.sv", VERILOG, "a & b", "a | b", False),
        ("m.sv", VERILOG, "a // b", "a // c", False),
        ("m.sv", VERILOG, "// note", "// synthesis translate_off", False),
        ("m.py", PYTHON, "Doc.", "Other\nwords.", True),
        ("m.py", PYTHON, "import a", "from b import (\n    a,\n)", True),
        ("m.py", PYTHON, "  # why", "", True),
        ("m.py", PYTHON, "#1", "#2", False),
        ("m.py", PYTHON, "    return", "        return", False),
    ],
)
def test_only_a_change_of_code_changes_a_hash(name, text, old, new, same):
    changed = text.replace(old, new)
    assert changed != text
    assert (inputs.of_texts([(name, text)]) == inputs.of_texts([(name, changed)])) is same


def test_the_rtl_may_move_but_not_change():
    sources = cores.rtl("rlwe")
    moved = [(f"elsewhere/{path}", text) for path, text in reversed(sources.items())]
    assert inputs.of_texts(moved) == inputs.of_texts(sources.items()) != inputs.of_texts(moved[1:])
    assert inputs.rtl("k163") != inputs.rtl("k163-small")


def test_a_file_that_has_moved_away_is_noticed():
    with pytest.raises(FileNotFoundError, match=r"sim/gone\.h"):
        inputs.files("sim/*.*", "sim/gone.h")


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_finds_what_it_depends_on(name):
    subject = next(iter(KINDS[name].subjects))
    hashes = {what: hashed(subject) for what, hashed in KINDS[name].depends_on.items()}
    assert ("RTL" in hashes) == (name != "software")
    assert len(set(hashes.values())) == len(hashes)
