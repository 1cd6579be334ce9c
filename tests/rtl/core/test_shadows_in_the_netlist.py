"""Synthesis keeps the guard's second copies, and would merge one that had no boundary."""

import re

from support import full_only

from kyanite._build import models
from kyanite._lab.synth import xilinx
from kyanite._lab.synth.runner import Design
from kyanite._spec.profiles import PROFILES

pytestmark = full_only

# A second copy of one register, as the shadows are of many.
PAIR = """
%s module kyanite_copy (input logic clk_i, input logic [7:0] a_i, output logic [7:0] a_o);
  always_ff @(posedge clk_i) a_o <= a_i;
endmodule
module kyanite_top (
  input logic clk_i, input logic [7:0] a_i, output logic [7:0] a_o, output logic b_o
);
  logic [7:0] copy;
  kyanite_copy u_copy (.clk_i, .a_i, .a_o(copy));
  always_ff @(posedge clk_i) a_o <= a_i;
  assign b_o = a_o != copy;
endmodule
"""


def test_each_shadow_keeps_its_flip_flops():
    """Yosys drops a module whose outputs nothing uses, so each is also still compared."""
    kept = xilinx.flat(Design("hardened", models.profile_rtl(PROFILES["hardened"]))).kept
    # Of the sideload output, the states of the slots, the routes and the write that is offered.
    assert kept["kyanite_shadow"] > 512 + 104 + 65 + 101
    assert kept["kyanite_shadow_host"] > 150
    assert kept["kyanite_shadow_write"] > 38
    assert kept["kyanite_comparison"] > 256 + 32


def test_it_is_the_boundary_that_keeps_a_copy():
    [shadow] = (t for p, t in models.profile_rtl(PROFILES["hardened"]).items() if "shadow.sv" in p)
    mark = re.search(r"\(\* keep_hierarchy.*\*\)", shadow)[0]
    kept, merged = (xilinx.flat(Design("pair", {"pair.sv": PAIR % each})) for each in (mark, ""))
    assert (kept.area.ff, kept.kept) == (16, {"kyanite_copy": 8})
    assert (merged.area.ff, merged.kept) == (8, {})
