"""`kyanite export`'s choices: the prefix and the top's ports, and the files that follow them."""

import os
import re
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import full_only
from support.exports import exported

from kyanite._build import toolchain
from kyanite._build.export import ports
from kyanite.errors import ToolchainError

EVERYTHING = "poly --prefix big --address-bits 64 --axprot 0b011 --axcache 0xF --idle-output"


def sources(folder):
    return [folder / name for name in (folder / "files.f").read_text().split()]


def top_ports(folder, top):
    return ports.read((path.read_text() for path in sources(folder)), top)


@pytest.mark.sampled(2)
@pytest.mark.parametrize("profile", ["masked --bus ahb", "saber-karatsuba", "k163", "rlwe"])
def test_the_prefix_is_on_all_that_could_collide(tmp_path, profile):
    exported(tmp_path, f"{profile} --prefix My_ip2")
    for path in [*sources(tmp_path), *tmp_path.glob("tb/*.v")]:
        text = path.read_text()
        [name] = re.findall(r"(?m)^(?:module|package|interface|`define) (\w+)", text)
        assert name == path.stem and name.startswith("My_ip2_")
    name = profile.split()[0]
    assert f"name: My_ip2:ip:{name}:" in (tmp_path / "kyanite.core").read_text()
    component = ElementTree.parse(tmp_path / "kyanite.xml")
    assert component.findtext("{*}vendor") == "My_ip2"
    assert component.findtext(".//{*}moduleName") == "My_ip2_top"
    listed = [tmp_path / name.text for name in component.iterfind(".//{*}file/{*}name")]
    assert listed == sources(tmp_path)


@pytest.mark.sampled(2, among="exports")
def test_the_manual_takes_the_prefix_and_the_driver_does_not(tmp_path):
    plain, named = exported(tmp_path / "a", "mid"), exported(tmp_path / "b", "mid --prefix pqc")
    pages = "".join(page.read_text() for page in named.rglob("*.md"))
    assert "`pqc_top`" in pages and "rtl/prim/pqc_ram.sv" in pages and "kyanite_top" not in pages
    software = "".join(path.read_text() for path in named.glob("sw/*/*.h"))
    mistaken = set(re.findall(r"\bpqc_(\w+)", pages)) & set(
        re.findall(r"kyanite_(\w+)[(;]", software)
    )
    assert not mistaken
    for path in plain.glob("sw/*/*"):
        assert path.read_text() == (named / path.relative_to(plain)).read_text()


@full_only
def test_fusesoc_lints_a_prefixed_export_of_another_bus(tmp_path, monkeypatch):
    exported(tmp_path / "ip", "poly --bus apb --prefix u")  # instances' names start alike
    verilator = toolchain.find(toolchain.VERILATOR).resolve()
    monkeypatch.setenv("PATH", str(verilator.parent), prepend=os.pathsep)
    (tmp_path / "fusesoc.conf").write_text("[main]\ncache_root = cache\n")
    fusesoc = Path(sys.executable).with_name("fusesoc")
    run = ("--cores-root", "ip", "run", "--target", "lint", "u:ip:poly")
    assert "%Warning" not in toolchain.run(fusesoc, *run, cwd=tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(
            (f"--prefix={name}", "is not a name")
            for name in ("''", "2fast", "a-b", "_a", "a_", "a__b", "../a", "é", "'a\n'", "a" * 41)
        ),
        ("--prefix verilator_ip", "directives"),
        ("--bus pci", "invalid choice"),
        ("--address-bits 48", "invalid choice"),
        ("--axprot 8", "axprot is 8"),
        ("--axcache 0010", "invalid number"),
        ("--axcache 4", "AXI reserves"),
        ("--bus apb --address-bits 64", "the bus apb has none"),
        ("--bus wishbone --axprot 2", "the bus wishbone has none"),
        ("--profile k163 --bus ahb", "k163 has only its AXI4-Lite registers"),
        ("--profile rlwe --idle-output", "rlwe has only its AXI4-Lite registers"),
    ],
)
def test_a_choice_that_makes_no_sense_is_refused(cli, tmp_path, options, cause):
    outcome = cli("export", *shlex.split(options), "ip")
    assert outcome.status == 2 and cause in outcome.err
    assert not (tmp_path / "ip").exists()


@pytest.mark.sampled(2, among="exports")
def test_the_readme_has_the_command_that_makes_the_same_export(tmp_path):
    first = exported(tmp_path / "a", f"{EVERYTHING} --no-program-ram")
    [options] = re.findall(r"kyanite export --profile (.*) DIR", (first / "README.md").read_text())
    again = exported(tmp_path / "b", options)
    assert (again / "kyanite.sha256").read_text() == (first / "kyanite.sha256").read_text()
    widths = {port.name: port.width for port in top_ports(first, "big_top")}
    assert (widths["m_axi_araddr"], widths["idle_o"]) == (64, 1)


@pytest.mark.sampled(2)
@pytest.mark.parametrize(
    ("bus", "interfaces", "signal"),
    [
        ("axi", ["s_axil", "m_axi"], ("RDATA", "m_axi_rdata")),
        ("axi-lite", ["s_axil"], ("RDATA", "s_axil_rdata")),
        ("apb", ["s_apb"], ("PSELx", "s_apb_psel")),
        ("ahb", ["s_ahb"], ("HREADYOUT", "s_ahb_hreadyout")),
        ("wishbone", ["s_wb"], ("dat_sm", "s_wb_dat_r")),
    ],
)
def test_the_ip_xact_follows_the_bus(tmp_path, bus, interfaces, signal):
    component = ElementTree.parse(exported(tmp_path, f"poly --bus {bus}") / "kyanite.xml")
    assert [name.text for name in component.iterfind(".//{*}busInterface/{*}name")] == interfaces
    maps = [tuple(part[0].text for part in each) for each in component.iterfind(".//{*}portMap")]
    assert signal in maps
    names = [name.text for name in component.iterfind(".//{*}port/{*}name")]
    unmapped = set(names) - {physical for _, physical in maps}
    assert unmapped - {"rst_ni"} == {n for n in names if n.endswith(("_i", "_o"))} - {"clk_i"}
    bases = [base.text for base in component.iterfind(".//{*}baseAddress")]
    assert bases[1:] == ([] if bus == "axi" else ["'h4000", "'h8000"])


def test_each_port_has_one_constraint(tmp_path):
    listed = top_ports(exported(tmp_path, EVERYTHING), "big_top")
    wanted = [
        ("output" if port.output else "input", port.name, "[*]" if port.width > 1 else "")
        for port in listed[1:]
    ]
    for suffix in ("sdc", "xdc"):
        text = (tmp_path / "constraints" / f"big_top.{suffix}").read_text()
        assert f"create_clock -name big_clk -period $period [get_ports {listed[0].name}]" in text
        delay = r"(?m)^set_(\w+)_delay -clock big_clk \$\1_delay \[get_ports \{(\w+)(.*)\}\]$"
        assert re.findall(delay, text) == wanted


@pytest.fixture(scope="module")
def beside(tmp_path_factory):
    """An export, and a neighbour with a timescale and one without."""
    folder = exported(tmp_path_factory.mktemp("beside"), "rlwe --verilog")
    (folder / "timed.v").write_text("`timescale 1ps / 1ps\nmodule timed;\nendmodule\n")
    (folder / "untimed.v").write_text("module untimed;\nendmodule\n")
    return folder


@pytest.mark.sampled(1)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("neighbour", ["timed.v", "untimed.v"])
def test_the_sources_are_clean_beside_any_timescale(beside, neighbour, order):
    def run(tool, *flags, own):
        files = [name for group in [[neighbour], own][::order] for name in group]
        return toolchain.run(toolchain.find(tool), *flags, *files, cwd=beside)

    own, top = [str(path.relative_to(beside)) for path in sources(beside)], "kyanite_top"
    assert "%Warning" not in run(toolchain.VERILATOR, "--lint-only", "-Wall", "--top", top, own=own)
    files = " ".join(name for group in [[neighbour], own][::order] for name in group)
    script = f"read_slang {files} --top {top}"
    assert toolchain.run(toolchain.find(toolchain.YOSYS), "-q", "-p", script, cwd=beside) == ""
    macro = ["-DKYANITE_TIMESCALE"] * (neighbour == "timed.v")
    assert run(toolchain.ICARUS, "-g2005", "-Wall", "-tnull", *macro, own=[f"{top}.v"]) == ""


def test_the_waiver_does_not_hide_the_neighbours_faults(beside):
    flags = ("--lint-only", "-Wall", "-Wno-MULTITOP", "-f", "files.f", "untimed.v", "timed.v")
    with pytest.raises(ToolchainError, match=r"TIMESCALEMOD: untimed\.v"):
        toolchain.run(toolchain.find(toolchain.VERILATOR), *flags, cwd=beside)
