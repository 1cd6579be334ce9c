"""The gadgets stay modules of their own through synthesis, and are counted all the same."""

import re
from collections import Counter

import pytest
from support import full_only

from kyanite._build import models
from kyanite._lab.synth import xilinx
from kyanite._lab.synth.runner import Design, read_json, yosys
from kyanite._spec.profiles import PROFILES

GADGETS = {
    *("dom_and", "masked_chi", "masked_a2b", "masked_b2a", "masked_compress", "masked_all"),
    *("share_sender", "share_pairer", "masked_slot_memory"),
}

# With its operands tied together and no random bit, a flat flow reduces the gate to two flip-flops.
TOP = """
module kyanite_top (input logic clk_i, input logic [1:0] a_i, output logic [1:0] result_o);
  kyanite_dom_and u_and (
    .clear_i(1'b0), .enable_i(1'b1), .b_i('0), .addend_i(a_i), .random_i(1'b0), .*
  );
endmodule
"""


@pytest.fixture(scope="module")
def rtl():
    return models.profile_rtl(PROFILES["masked"])


def kept_modules(profile):
    design = Design(profile, models.profile_rtl(PROFILES[profile]))
    script = [design.read, "flatten", "hierarchy -auto-top", "tee -q -o stat.json stat -json"]
    modules = read_json(yosys(design, "Flattening", script) / "stat.json")["modules"]
    return Counter(re.match(r"\\kyanite_(\w+)", name)[1] for name in modules)


@full_only
def test_the_gadgets_of_ml_dsa_are_kept_too():
    more = {"masked_bounded", "masked_round", "masked_high_bits", "masked_verdict", "share_joiner"}
    guard = {"shadow", "shadow_host", "shadow_write", "comparison"}
    assert kept_modules("hardened").keys() == GADGETS | more | guard | {"top"}


def test_the_flattening_of_the_whole_core_keeps_every_gadget_and_nothing_else():
    kept = kept_modules("masked")
    assert kept.keys() == GADGETS | {"top"}
    # In chi, the two compressions, the comparison and the key selection.
    assert kept["dom_and"] == 5


@full_only
def test_synthesis_optimises_nothing_across_a_boundary_and_counts_what_is_inside(rtl):
    [gate] = (text for path, text in rtl.items() if path.endswith("dom_and.sv"))
    unmarked = re.sub(r"\(\* keep_hierarchy.*\*\)", "", gate)
    kept, merged = (
        xilinx.flat(Design("gate", {"gate.sv": text, "top.sv": TOP})) for text in (gate, unmarked)
    )
    assert (kept.area.ff, kept.area.lut) == (4, 6)
    assert (merged.area.ff, merged.area.lut) == (2, 0)
    assert any(hop.cell.startswith("LUT") for hop in kept.critical_path)
