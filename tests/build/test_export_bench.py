"""An export's own bench: it passes, it fails on planted bugs, and several share a simulation."""

import re
import shutil

import pytest
from support import FULL, bench_answers, full_only
from support.exports import exported, plant, run_bench

from kyanite._build import toolchain
from kyanite._build.cores import PROFILE_NAMES
from kyanite._build.export.cases import ANSWERS

THREE = {"one": "poly --bus apb", "two": "k163", "three": "rlwe"}
TOGETHER = """\
`timescale 1ns / 1ps
module together;
  wire [2:0] passed;
  one_bench #(.Script("one.txt"), .Finish(0)) u_one (.passed(passed[0]));
  two_bench #(.Script("two.txt"), .Finish(0)) u_two (.passed(passed[1]));
  three_bench #(.Script("three.txt"), .Finish(0)) u_three (.passed(passed[2]));
  always @(passed) if (&passed) $finish;
endmodule
"""


def passes(folder, simulator, *settings):
    """The cases that ran."""
    run = run_bench(folder, simulator, *settings)
    assert run.returncode == 0 and "\nPASS" in run.stdout, run.stdout
    assert "warning" not in run.stdout.lower(), run.stdout
    return re.findall(r"(?m)^cycle \d+: (\w+)", run.stdout)


def fails(folder, simulator, cause, *settings):
    run = run_bench(folder, simulator, *settings)
    assert run.returncode != 0 and cause in run.stdout, run.stdout


def test_the_known_answers_are_the_oracles():
    assert ANSWERS.read_text() == bench_answers.text()


@full_only
def test_verilator_passes_the_bench_and_fails_a_wrong_answer(tmp_path):
    exported(tmp_path, "light-dsa --address-bits 64 --axprot 0b010 --axcache 0b1111 --root-only")
    ran = set(passes(tmp_path, "verilator"))
    assert {"hash", "slots", "kmac", "hsm", "dsa_sign", "dsa_verify", "dsa_sideload"} < ran

    case = tmp_path / "tb" / "cases" / "dsa_sign.txt"
    last = re.findall(r"check 1\w{4} \w+ ", case.read_text())[-1]
    plant(case, last, last[:12] + "1234 ")
    fails(tmp_path, "verilator", "a wrong value", "CASES=dsa_sign")
    fails(tmp_path, "verilator", "nothing was checked", "CASES=")
    case.write_text("case cut\ncheck 0\n")
    fails(tmp_path, "verilator", "malformed", "CASES=dsa_sign")
    fails(tmp_path, "icarus", "export again with --verilog")


@pytest.fixture(scope="module")
def poly(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("poly"), "poly --verilog --address-bits 64 --axprot 2")


@full_only
@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("assign m_axi_arprot = 3'h2", "assign m_axi_arprot = 3'h0", "the wrong AxPROT"),
        ("assign m_axi_arlock = 1'h0", "assign m_axi_arlock = 1'hx", "m_axi_arlock has unknown"),
        ("mem[waddr_i] <= wdata_i", "mem[waddr_i] <= wdata_i & ~1", "a wrong value"),
    ],
)
def test_icarus_fails_a_planted_bug(poly, tmp_path, right, wrong, cause):
    folder = shutil.copytree(poly, tmp_path / "ip")
    plant(folder / "kyanite_top.v", right, wrong)
    fails(folder, "icarus", cause, "CASES=poly_dot")


@pytest.mark.parametrize(
    ("options", "case"),
    [
        ("poly --address-bits 64 --axprot 2", "poly_dot"),
        ("poly --bus wishbone --external-rams --idle-output --prefix asic", "poly_dot"),
        ("poly --bus apb", "poly_dot" if FULL else "identity"),
        ("poly --bus ahb", "poly_dot" if FULL else "identity"),
        ("poly --bus axi-lite", "poly_dot" if FULL else "identity"),
    ],
)
@pytest.mark.sampled(2)
def test_icarus_passes_the_bench(tmp_path, options, case):
    exported(tmp_path, f"{options} --verilog")
    assert passes(tmp_path, "icarus", f"CASES=identity {case}") == ["identity", case]


@full_only
@pytest.mark.parametrize("options", ["light", "masked --bus apb", "saber", "k163", "rlwe"])
def test_icarus_passes_every_case(tmp_path, options):
    cases = passes(exported(tmp_path, f"{options} --verilog"), "icarus")
    assert ("dsa_sign" in cases) == (options == "light")


@full_only
@pytest.mark.parametrize(
    "options",
    [
        *PROFILE_NAMES,
        *("light --bus wishbone", "mid --bus ahb --external-rams", "masked --bus apb"),
        *("hardened --bus ahb --external-rams", "hardened --address-bits 64"),
        *(f"light-kem --root-only --bus {bus}" for bus in ("axi-lite", "apb", "ahb", "wishbone")),
    ],
)
def test_verilator_passes_the_bench_of_every_profile(tmp_path, options):
    assert len(passes(exported(tmp_path, options), "verilator")) > 1


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """A folder of three exports with their scripts, and the sources of their benches."""
    folder = tmp_path_factory.mktemp("three")
    for prefix, options in THREE.items():
        exported(folder / prefix, f"{options} --prefix {prefix} --verilog")
        cases = folder.glob(f"{prefix}/tb/cases/*.txt")
        (folder / f"{prefix}.txt").write_text("".join(path.read_text() for path in cases) + "end\n")
    (folder / "together.v").write_text(TOGETHER)
    return folder, [folder / "together.v", *sorted(folder.glob("*/tb/*.v"))]


@full_only
def test_three_prefixed_exports_run_in_one_icarus_simulation(three):
    (folder, benches), icarus = three, toolchain.find(toolchain.ICARUS)
    sources = [*benches, *folder.glob("*/*_top.v")]
    assert toolchain.run(icarus, "-g2005", "-DKYANITE_TIMESCALE", *sources, cwd=folder) == ""
    log = toolchain.run(icarus.with_name("vvp"), "-n", "a.out", cwd=folder)
    assert log.count("PASS") == 3 and "FAIL" not in log, log


@full_only
@pytest.mark.parametrize("run", [False, True])
def test_three_prefixed_exports_share_a_design_in_verilator(three, run):
    folder, benches = three
    flags = ["--binary", "--assert", "--output-split", "0"] if run else ["--lint-only", "--timing"]
    flags += [word for prefix in THREE for word in ("-F", f"{prefix}/files.f")]
    verilator = toolchain.find(toolchain.VERILATOR)
    log = toolchain.run(verilator, *flags, "--top-module", "together", *benches, cwd=folder)
    assert "%Warning" not in log
    if run:
        log = toolchain.run(folder / "obj_dir" / "Vtogether", cwd=folder)
        assert log.count("PASS") == 3 and "FAIL" not in log, log
