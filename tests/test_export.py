"""`kyanite export`. Its RTL is linted in test_lint.py."""

import hashlib

import pytest
from support import FULL

from kyanite import _model, _toolchain
from kyanite._profiles import PROFILES


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_export_is_the_rtl_that_is_simulated(cli, tmp_path):
    assert cli("export", "--profile", "light", "new/ip").status == 0
    folder = tmp_path / "new" / "ip"
    listed = (folder / "files.f").read_text().splitlines()
    exported = [(name, (folder / name).read_text()) for name in listed]
    assert exported == list(_model.profile_rtl(PROFILES["light"]).items())
    assert "## COMMAND" in (folder / "docs" / "registers.md").read_text()


def test_the_exported_driver_compiles_alone(cli, tmp_path):
    assert cli("export", ".").status == 0
    compiler = _toolchain.compiler(_toolchain.find(_toolchain.VERILATOR))
    flags = ("-ffreestanding", "-fPIC", "-shared", "-Wl,--no-undefined")
    sources = _toolchain.as_c(*tmp_path.glob("sw/driver/*.c"))
    _toolchain.run(compiler, *flags, *sources, cwd=tmp_path)
    assert b"kyanite_dsa_verify" in (tmp_path / "a.out").read_bytes()


@pytest.mark.parametrize("synthesize", [False, True][: 1 + FULL])
def test_yosys_takes_the_export(cli, tmp_path, synthesize):
    assert cli("export", "--profile", "light", ".").status == 0
    script = "read_slang -f files.f --top kyanite_top; "
    script += "synth_xilinx -family xc7 -flatten -noiopad" if synthesize else "stat"
    log = _toolchain.run(_toolchain.find(_toolchain.YOSYS), "-p", script, cwd=tmp_path)
    assert "=== kyanite_top ===" in log


def test_an_earlier_export_is_replaced_and_added_files_stay(cli, tmp_path):
    assert cli("export", "--profile", "light", "fresh").status == 0
    assert cli("export", "--profile", "light-kem", "ip").status == 0
    (tmp_path / "ip" / "notes").write_text("mine")
    assert cli("export", "--profile", "light", "ip").status == 0
    assert (tmp_path / "ip" / "notes").read_text() == "mine"
    (tmp_path / "ip" / "notes").unlink()
    assert contents(tmp_path / "ip") == contents(tmp_path / "fresh")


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


def test_a_manifest_cannot_remove_files_outside_its_folder(cli, tmp_path):
    (tmp_path / "mine").write_bytes(b"mine")
    (tmp_path / "ip").mkdir()
    digest = hashlib.sha256(b"mine").hexdigest()
    (tmp_path / "ip" / "kyanite.sha256").write_text(f"{digest}  ../mine\n")
    assert cli("export", "ip").status == 0
    assert (tmp_path / "mine").exists()
