"""`kyanite export`. Its RTL is linted in test_lint.py."""

import hashlib
import os
import re
import resource
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import FULL, full_only

from kyanite._build import models, toolchain
from kyanite._spec.generated.registers import ErrorBit, Register
from kyanite._spec.profiles import PROFILES
from kyanite.errors import ToolchainError


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def parameters(folder):
    listed = ElementTree.parse(folder / "kyanite.xml").iterfind(".//{*}moduleParameter")
    return {name.text: value.text for name, value in listed}


def test_the_export_is_the_rtl_that_is_simulated(cli, tmp_path):
    assert cli("export", "--profile", "light", "new/ip").status == 0
    folder = tmp_path / "new" / "ip"
    listed = (folder / "files.f").read_text().splitlines()
    # All that the export adds is a guard against other files' timescales.
    exported = [(name, (folder / name).read_text().split("`endif\n", 1)[1]) for name in listed]
    assert exported == list(models.profile_rtl(PROFILES["light"]).items())
    assert "## COMMAND" in (folder / "docs" / "registers.md").read_text()


@full_only
def test_the_exported_driver_compiles_alone(cli, tmp_path):
    assert cli("export", ".").status == 0
    compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
    flags = ("-ffreestanding", "-fPIC", "-shared", "-Wl,--no-undefined", "-Isw/driver")
    sources = toolchain.as_c(*tmp_path.glob("sw/driver/*.c"), Path("sw/platform/kyanite_window.c"))
    toolchain.run(compiler, *flags, *sources, cwd=tmp_path)
    library = (tmp_path / "a.out").read_bytes()
    for function in ("dsa_verify", "kem_store", "self_test", "poly_dot", "window_init"):
        assert f"kyanite_{function}".encode() in library


@pytest.mark.parametrize("synthesize", [False, True][: 1 + FULL])
def test_yosys_takes_the_export(cli, tmp_path, synthesize):
    assert cli("export", "--profile", "light", ".").status == 0
    script = "read_slang -f files.f --top kyanite_top; "
    script += "synth_xilinx -family xc7 -flatten -noiopad" if synthesize else "stat"
    log = toolchain.run(toolchain.find(toolchain.YOSYS), "-p", script, cwd=tmp_path)
    assert "=== kyanite_top ===" in log


@pytest.mark.parametrize("profile", ["poly", "k163"])
def test_the_exported_manual_has_no_dead_links(cli, tmp_path, profile):
    assert cli("export", "--profile", profile, ".").status == 0
    links = [
        (page, *link)
        for page in tmp_path.rglob("*.md")
        for link in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())
    ]
    assert links
    for page, name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), f"{page.name} links to {name}"
        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}
        assert not anchor or anchor in anchors, f"{page.name} links to {name}#{anchor}"


@pytest.mark.sampled(2, among="exports")
def test_the_integration_guide_names_every_port(cli, tmp_path):
    assert cli("export", ".").status == 0
    top = next(tmp_path.rglob("kyanite_top.sv")).read_text()
    ports = re.findall(r"^ +(?:input|output) .*?(\w+),?(?: +//.*)?$", top, re.MULTILINE)
    guide = "".join((tmp_path / "docs" / p).read_text() for p in ("integration.md", "buses.md"))
    assert "clk_i" in ports
    for port in ports:
        name = re.sub("^(s_axil|m_axi)_.*", r"\1_*", port)
        assert f"`{name}`" in guide


@full_only
@pytest.mark.parametrize("profile", ["poly", "mid", "light"])
def test_fusesoc_lints_the_export(cli, tmp_path, monkeypatch, profile):
    assert cli("export", "--profile", profile, "ip").status == 0
    verilator = toolchain.find(toolchain.VERILATOR).resolve()
    monkeypatch.setenv("PATH", str(verilator.parent), prepend=os.pathsep)
    (tmp_path / "fusesoc.conf").write_text("[main]\ncache_root = cache\n")

    def lint(*parameters):
        fusesoc = Path(sys.executable).with_name("fusesoc")
        run = ("--cores-root", "ip", "run", "--clean", "--target", "lint", f"kyanite:ip:{profile}")
        return toolchain.run(fusesoc, *run, *parameters, cwd=tmp_path)

    assert "%Warning" not in lint()

    # A fault that only a build with the program RAM has shows that the parameter arrives.
    fetch = next((tmp_path / "ip").rglob("kyanite_fetch.sv"))
    fetch.write_text(fetch.read_text().replace(": gen_ram", ": gen_ram\nlogic idle;"))
    assert "%Warning" not in lint("--LoadablePrograms", "0", "--RootOnly", "1")
    if FULL and profile != "poly":
        with pytest.raises(ToolchainError, match="UNUSEDSIGNAL"):
            lint()


def test_the_ip_xact_agrees_with_the_register_map(cli, tmp_path):
    assert cli("export", "--profile", "light", ".").status == 0
    component = ElementTree.parse(tmp_path / "kyanite.xml").getroot()

    def numbers(parent, kind, key):
        return {
            child.findtext("{*}name").upper(): int(
                child.findtext(f"{{*}}{key}").replace("'h", "0x"), 0
            )
            for child in parent.findall(f"{{*}}{kind}")
        }

    assert component.findtext("{*}name") == "light"
    block = component.find(".//{*}addressBlock")
    offsets = numbers(block, "register", "addressOffset")
    descriptors = block.find("{*}registerFile")
    buffers = descriptors.find("{*}registerFile")
    base = numbers(block, "registerFile", "addressOffset")["DESCRIPTORS"]
    base += numbers(descriptors, "registerFile", "addressOffset")["BUFFERS"]
    for name, offset in numbers(buffers, "register", "addressOffset").items():
        offsets[f"BUFFERS_{name}"] = base + offset
    assert offsets == {register.name: register for register in Register}
    bits = numbers(block.find("{*}register[{*}name='error']"), "field", "bitOffset")
    assert {name: 1 << bit for name, bit in bits.items()} == ErrorBit.__members__


@pytest.mark.parametrize("verilog", [False, True][: 1 + FULL])
@pytest.mark.parametrize("wanted", [True, False])
def test_the_program_ram_can_be_left_out(cli, tmp_path, wanted, verilog):
    options = ["--no-program-ram"] * (not wanted) + ["--verilog"] * verilog
    assert cli("export", "--profile", "light", *options, ".").status == 0
    top = next(tmp_path.rglob("kyanite_top.sv")).read_text()
    assert f"LoadablePrograms = 1'b{wanted:d}" in top
    assert parameters(tmp_path) == {"LoadablePrograms": f"{wanted:d}", "RootOnly": "0"}
    if verilog:
        assert ("gen_ram.u_" in (tmp_path / "kyanite_top.v").read_text()) == wanted


def test_the_sideload_input_can_be_kept_for_the_root(cli, tmp_path):
    assert cli("export", "--profile", "light", "--bus", "apb", "--root-only", ".").status == 0
    assert "RootOnly = 1'b1" in next(tmp_path.rglob("kyanite_top.sv")).read_text()
    assert parameters(tmp_path)["RootOnly"] == "1"
    assert "--root-only" in (tmp_path / "README.md").read_text()


@full_only
def test_an_earlier_export_is_replaced_and_added_files_stay(cli, tmp_path):
    assert cli("export", "--profile", "light", "fresh").status == 0
    assert cli("export", "--profile", "light-kem", "ip").status == 0
    (tmp_path / "ip" / "notes").write_text("mine")
    assert cli("export", "--profile", "light", "ip").status == 0
    assert (tmp_path / "ip" / "notes").read_text() == "mine"
    (tmp_path / "ip" / "notes").unlink()
    assert contents(tmp_path / "ip") == contents(tmp_path / "fresh")


@pytest.mark.sampled(2, among="exports")
def test_an_edited_export_is_left_alone(cli, tmp_path):
    assert cli("export", "ip").status == 0
    next((tmp_path / "ip").rglob("kyanite_ram.sv")).write_text("// SRAM macros")
    before = contents(tmp_path)
    outcome = cli("export", "ip")
    assert outcome.status == 2 and "kyanite_ram.sv has been edited" in outcome.err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("target", "cause"), [(".", "not empty"), ("mine", "Not a directory")])
def test_a_foreign_folder_or_a_file_is_left_alone(cli, tmp_path, target, cause):
    (tmp_path / "mine").write_text("mine")
    before = contents(tmp_path)
    outcome = cli("export", target)
    assert outcome.status == 2 and cause in outcome.err
    assert contents(tmp_path) == before


@pytest.mark.sampled(2, among="exports")
def test_a_manifest_cannot_remove_files_outside_its_folder(cli, tmp_path):
    (tmp_path / "mine").write_bytes(b"mine")
    (tmp_path / "ip").mkdir()
    digest = hashlib.sha256(b"mine").hexdigest()
    (tmp_path / "ip" / "kyanite.sha256").write_text(f"{digest}  ../mine\n")
    assert cli("export", "ip").status == 0
    assert (tmp_path / "mine").exists()


@full_only
@pytest.mark.parametrize("earlier", [None, "light-kem"])
def test_an_export_that_ran_out_of_room_can_be_run_again(cli, tmp_path, earlier):
    assert cli("export", "fresh").status == 0
    assert earlier is None or cli("export", "--profile", earlier, "ip").status == 0
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for limit in (100, 30_000):  # within the manifest, and within a later file
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
        try:
            status, _, err = cli("export", "ip")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert status == 2 and "File too large" in err
    assert cli("export", "ip").status == 0
    assert contents(tmp_path / "ip") == contents(tmp_path / "fresh")
