"""The RTL keeps to what other tools take, and its folders to their layers."""

import re
from pathlib import PurePath

import pytest
from support.portability import findings

from kyanite._build import cores, manifest, models
from kyanite._build.paths import SOURCE_ROOT

pytestmark = pytest.mark.lint

# Between them, these have every unit and every core.
BUILDS = ("mid", "hardened", "poly", "saber", "saber-karatsuba", "k163", "k163-small", "rlwe")
LAYERS = ("pkg", "prim", "units", "core", "bus")

PLANTED = """
module top (input logic clk, input logic [1:0] raw);
  typedef enum logic [1:0] {IDLE, BUSY} state_e;
  state_e state;
  state_e [1:0] states;
  logic flag;
  %s
endmodule
"""


@pytest.mark.parametrize("profile", BUILDS)
def test_the_rtl_is_portable(profile):
    assert findings(cores.rtl(profile), models.TOP) == []


@pytest.mark.parametrize(
    ("line", "flaw"),
    [
        ("always_ff @(posedge clk) {flag, state} <= '0;", "an enum inside a concatenated target"),
        ("assign {flag, {states}} = '0;", "an enum inside a concatenated target"),
        ("always_ff @(posedge clk) state <= raw;", "an implicit conversion to an enum"),
        ("always_ff @(posedge clk) state <= '0;", "an implicit conversion to an enum"),
        ("logic [7:0] rom[2] = '{1, 2};", "an initial value"),
        ("function logic f(); static logic x = 1; return x; endfunction", "an initial value"),
        ("initial flag = 0;", "an initial block"),
        ("assign flag = missing;", "use of undeclared identifier 'missing'"),
        ("always_ff @(posedge clk) state <= flag ? state_e'(raw) : IDLE;", None),
        ("`ifndef SYNTHESIS\n initial flag = 0;\n`endif", None),
    ],
)
def test_a_planted_construct_is_found(line, flaw):
    assert findings({"top.sv": PLANTED % line}, "top") == ([f"top.sv:7: {flaw}"] if flaw else [])


def crossings(sources):
    """Each instance of a module from a higher layer, or from another unit's folder."""
    folders = {PurePath(path).stem: PurePath(path).parent.parts[1:3] for path in sources}
    for path, text in sources.items():
        own = folders[PurePath(path).stem]
        for module in re.findall(r"^ +(kyanite_\w+) +(?:#\(|u_)", text, re.MULTILINE):
            other = folders[module]
            written = own[0] in LAYERS and other[0] in LAYERS
            inside = other[: len(own)] == own
            if written and not inside and LAYERS.index(other[0]) >= LAYERS.index(own[0]):
                yield PurePath(path).stem, module


def test_only_the_core_joins_units():
    paths = (SOURCE_ROOT / manifest.MANIFEST).read_text().split()
    sources = {path: (SOURCE_ROOT / path).read_text() for path in paths}
    assert list(crossings(sources)) == []
    sources["rtl/units/poly/kyanite_lane.sv"] += "  kyanite_ball u_ball ();\n"
    sources["rtl/prim/kyanite_skid.sv"] += "  kyanite_stash #(8) u_stash ();\n"
    planted = [("kyanite_skid", "kyanite_stash"), ("kyanite_lane", "kyanite_ball")]
    assert list(crossings(sources)) == planted
