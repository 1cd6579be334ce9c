"""`kyanite synth`: its reports, and each flow on a design small enough to count by hand."""

import codecs
import gzip
import json
import re

import pytest
from support import FULL, full_only
from support.tiny_design import KEPT, RTL, TINY

from kyanite._build import models, toolchain
from kyanite._lab.synth import ecp5, liberty, xilinx
from kyanite._lab.synth.runner import Design
from kyanite._spec.budgets import BUDGETS, Area, Budget
from kyanite.errors import ToolchainError

TIMING = r"""
Latest arrival time in 'kyanite_top' is 2677:
    2677 $auto$ff.cc:337:slice$1666 (FDRE.D)
           $19y [5]
    2677 $abc$2973$lut$aiger$o120 (LUT3.I2->O)
           \u_rom.word [1]
    2550 u_rom.mem.0.0 (RAMB18E1.CLKARDCLK->DOADO)
           \g[0].u.clk
       0   \clk_i (<primary input>)

Arrival histogram:
(  3679,   3515] |****
"""

LIBRARY = """library (toy) {
  cell (big) { area : 1.2e1; pin (A) { } pin (Y) { function : "A"; } }
  cell ("small") { area : 2.5; pin ("A") { } pin ("Y") { function : "(A)"; } }
  cell (inverter) { area : 1; pin (A) { } pin (Y) { function : "!A"; } }
}
"""


@pytest.fixture
def synth(cli, monkeypatch):
    """The command, with the tiny design in the place of `light` and a budget that it misses."""
    monkeypatch.setattr(models, "profile_rtl", lambda _profile: RTL)
    monkeypatch.setitem(BUDGETS, "light", Budget(Area(lut=1, dsp=0, bram36=0.5, logic_ns=9)))
    return lambda *options: cli("synth", "--profile", "light", *options)


@pytest.fixture
def liberty_file(shared):
    return min(shared.glob("liberty/*.lib*"), default=None) or pytest.skip("no Liberty file")


def test_area_counts_the_luts_inside_memories_and_shift_registers():
    cells = {"LUT1": 1, "LUT6": 2, "SRLC32E": 10, "RAM32M": 100, "RAM64X1D": 500, "CARRY4": 7}
    cells |= {"FDRE": 3, "FDSE": 4, "DSP48E1": 2, "RAMB36E1": 1, "RAMB18E1": 3}
    assert xilinx.count_area(cells) == xilinx.Area(lut=1413, ff=7, dsp=2, bram36=2.5)


def test_a_cell_of_unknown_area_is_not_counted_as_nothing():
    with pytest.raises(ToolchainError, match="unknown area: LDCE"):
        xilinx.count_area({"LUT2": 1, "LDCE": 1})


def test_the_critical_path_runs_forwards_and_keeps_real_names():
    assert xilinx.parse_timing(TIMING) == (
        2.677,
        [
            xilinx.Hop(0, "primary input", "g[0].u.clk"),
            xilinx.Hop(2.55, "RAMB18E1", "u_rom.word[1]"),
            xilinx.Hop(2.677, "LUT3", ""),
            xilinx.Hop(2.677, "FDRE", ""),
        ],
    )
    with pytest.raises(ToolchainError, match="no arrival time"):
        xilinx.parse_timing("No timing paths found.")


def test_the_routed_frequency_is_that_of_the_slowest_clock(tmp_path):
    cells = {"TRELLIS_COMB": 9, "TRELLIS_FF": 5, "MULT18X18D": 2, "DP16KD": 1}
    report = {
        "fmax": {"a": {"achieved": 120.0}, "b": {"achieved": 87.26}},
        "utilization": {cell: {"used": used, "available": 99} for cell, used in cells.items()},
    }
    assert ecp5.parse_report(report, tmp_path) == ecp5.Routed(87.3, 9, 5, 2, 1, str(tmp_path))
    with pytest.raises(ToolchainError, match="no path"):
        ecp5.parse_report(report | {"fmax": {}}, tmp_path)


def as_on_windows(data):
    return codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, as_on_windows])
def test_a_library_is_driven_by_its_smallest_buffer(pack, tmp_path):
    (tmp_path / "cells").write_bytes(pack(LIBRARY.encode()))
    assert liberty.read_library(tmp_path / "cells") == liberty.Library("toy", LIBRARY, "small")


@pytest.mark.sampled(3)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"module m; endmodule", "not a Liberty file"),
        (b"\n" * 1_000_000, "not a Liberty file"),
        (b"library (empty) { }", "the library has no buffer cell"),
        (re.sub(r"area : [^;]+", "area : .", LIBRARY).encode(), "the library has no buffer cell"),
        (gzip.compress(LIBRARY.encode())[:-20], "the gzip data is damaged"),
        (gzip.compress(bytes(1 << 20)) * 4096, "larger than the limit of 256 MiB"),
    ],
    ids=["Verilog", "blank", "no cell", "no area", "cut", "bomb"],
)
def test_a_bad_library_is_refused_by_cause(synth, content, cause, tmp_path):
    (tmp_path / "cells").write_bytes(content)
    outcome = synth("--liberty", "cells")
    assert outcome.status == 2
    assert f"cells: {cause}" in outcome.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--liberty", "absent.lib"], "absent.lib: No such file"),
        (["--depth", "-1"], "not a whole number"),
        (["--profile", "fast-kem", "--check"], "fast-kem has no area budget"),
    ],
)
def test_bad_options_are_refused_before_any_tool_runs(synth, options, cause, monkeypatch):
    monkeypatch.setattr(xilinx, "flat", lambda _design: pytest.fail("synthesis began"))
    outcome = synth(*options)
    assert outcome.status == 2
    assert cause in outcome.err


def test_the_tiny_design_is_counted_checked_and_cached(synth, monkeypatch):
    outcome = synth("--json", "--check")
    report = json.loads(outcome.out)
    figures = report["xilinx"]
    assert [figures[name] for name in ("lut", "ff", "dsp", "bram36")] == [2, 3, 0, 0.5]
    assert [hop["cell"] for hop in figures["critical_path"][-3:]] == ["RAMB18E1", "LUT6", "FDRE"]
    assert figures["critical_path"][-1]["arrival_ns"] == figures["logic_ns"]
    assert {path: area["lut"] for path, area in report["units"].items()} == {
        "u_pair": 2,
        "u_pair/g_half[0].u_parity": 1,
        "u_pair/g_half[1].u_parity": 1,
        "u_ram": 0,
    }
    assert (outcome.status, report["over_budget"]) == (1, ["lut"])

    def no_tool(_tool):
        raise ToolchainError("not in the cache")

    monkeypatch.setattr(toolchain, "find", no_tool)
    table = synth("--depth", "1")
    assert table.status == 0
    assert "u_pair" in table.out
    assert "u_parity" not in table.out
    assert "MHz" not in table.out
    monkeypatch.setitem(RTL, "tiny.sv", TINY.replace("^bits_i", "&bits_i"))
    assert "not in the cache" in synth().err


def test_a_syntax_error_is_reported_with_its_place():
    with pytest.raises(ToolchainError, match=r"broken\.sv:1"):
        xilinx.flat(Design("broken", {"broken.sv": "module kyanite_top; wire; endmodule"}))


@full_only
def test_standard_cells_leave_out_the_ram_wrapper_and_no_other_array(
    liberty_file, synth, monkeypatch
):
    array = """logic [1:0] small_array[2];
        always_ff @(posedge clk_i) small_array[we_i] <= odd_o;
        assign late_o = ^small_array[re_i];"""
    last_line = "always_ff @(posedge clk_i) late_o <= odd_o[0];"
    monkeypatch.setitem(RTL, "tiny.sv", TINY.replace(last_line, array))
    mapped = json.loads(synth("--json", "--liberty", liberty_file).out)["liberty"]
    assert mapped["memory_bits"] == 18 * 1024
    assert 0 < mapped["sequential_area"] < mapped["area"]
    assert mapped["cells"] < 100
    assert 0.05 < mapped["logic_ns"] < 2


@full_only
def test_the_count_and_the_path_go_through_kept_modules():
    kept = xilinx.flat(Design("kept", KEPT))
    # Merged, the six stages would fit two LUTs.
    assert (kept.area.lut, kept.area.ff) == (6, 8)
    assert [hop.cell for hop in kept.critical_path].count("LUT2") == 6


@full_only
def test_standard_cells_are_timed_through_kept_modules(liberty_file):
    library = liberty.read_library(liberty_file)
    one_stage = {"kept.sv": KEPT["kept.sv"].replace("chain[6]}", "chain[1]}")}
    one, six = (liberty.map_cells(Design("kept", rtl), library) for rtl in (one_stage, KEPT))
    assert six.cells == 6 + 8 and six.logic_ns > 2 * one.logic_ns


@pytest.mark.skipif(not FULL, reason="nextpnr is slow to start; set KYANITE_FULL=1")
def test_the_tiny_design_routes(synth):
    routed = json.loads(synth("--json", "--ecp5").out)["ecp5"]
    assert (routed["ff"], routed["block_rams"]) == (3, 1)
    assert 50 < routed["mhz"] < 500
    assert json.loads(synth("--json", "--ecp5", "--seed", "2").out)["ecp5"]["log"] != routed["log"]
    assert ecp5.route(Design("kept", KEPT)).lut4 >= 6
