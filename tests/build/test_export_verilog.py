"""`kyanite export --verilog`: the same design, with its modules, attributes and area."""

import json
import re
from xml.etree import ElementTree

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, full_only
from support.exports import exported

from kyanite._build import cores, models, toolchain
from kyanite._lab.synth import runner, xilinx
from kyanite._runtime.device import Device


def modules(folder, top="kyanite_top"):
    """Yosys's view of the file. With no -sv, it reads Verilog-2005 only."""
    script = (
        f"read_verilog -noopt {top}.v; hierarchy -check -top {top}; "
        f"delete p:* t:$*; write_json design.json"
    )
    toolchain.run(toolchain.find(toolchain.YOSYS), "-q", "-p", script, cwd=folder)
    return json.loads((folder / "design.json").read_text())["modules"]


@pytest.mark.parametrize(
    "options",
    ["poly --bus wishbone", "mid --address-bits 64 --idle-output", "k163"][: 1 + 2 * FULL],
)
def test_the_file_and_the_ip_xact_have_the_same_ports(tmp_path, options):
    exported(tmp_path, f"{options} --prefix ip --verilog")
    top, component = modules(tmp_path, "ip_top"), ElementTree.parse(tmp_path / "kyanite.xml")
    ports = {
        port.findtext("{*}name"): (
            port.findtext(".//{*}direction") + "put",
            int(port.findtext(".//{*}left", "0")) + 1,
        )
        for port in component.iterfind(".//{*}port")
    }
    assert ports == {n: (p["direction"], len(p["bits"])) for n, p in top["ip_top"]["ports"].items()}
    assert all(name.startswith("ip_") for name in top)

    exported(tmp_path, f"{options} --prefix ip")
    assert not (tmp_path / "ip_top.v").exists()


@full_only
@pytest.mark.parametrize("profile", ["poly", "masked"][: 1 + FULL])
def test_the_modules_and_their_attributes_are_kept(tmp_path, profile):
    found = modules(exported(tmp_path, f"{profile} --verilog"))
    assert {"kyanite_core", "kyanite_sequencer", "kyanite_modmul", "kyanite_ram"} < found.keys()

    for name, module in found.items():
        [path] = tmp_path.rglob(re.sub(r"_\d+$", "", name) + ".sv")
        listed = re.findall(r"\(\* (.*?) \*\)", path.read_text())
        written = {attribute.split()[0] for each in listed for attribute in each.split(",")}
        parts = [module, *module["netnames"].values(), *module.get("memories", {}).values()]
        assert written <= {attribute for part in parts for attribute in part["attributes"]}, name
    assert "no_rw_check" in found["kyanite_ram"]["memories"]["mem"]["attributes"]


@pytest.mark.skipif(not FULL, reason="it synthesizes twice; set KYANITE_FULL=1")
@pytest.mark.parametrize("profile", ["poly", "light"])
def test_the_file_maps_to_the_same_area(tmp_path, profile):
    text = (exported(tmp_path, f"{profile} --verilog") / "kyanite_top.v").read_text()
    script = [
        "read_verilog kyanite_top.v",
        "synth_xilinx -family xc7 -flatten -noiopad -top kyanite_top",
        "tee -q -o stat.json stat -json",
    ]
    folder = runner.yosys(runner.Design(profile, {"kyanite_top.v": text}), "Verilog-2005", script)
    area = xilinx.count_area(runner.read_json(folder / "stat.json")["design"]["num_cells_by_type"])
    original = xilinx.flat(runner.Design(profile, cores.rtl(profile))).area
    assert (area.lut, area.ff) == pytest.approx((original.lut, original.ff), rel=0.03)
    assert (area.dsp, area.bram36) == (original.dsp, original.bram36)


@pytest.mark.skipif(not FULL, reason="its model takes long to build; set KYANITE_FULL=1")
def test_the_file_gives_the_same_answers_in_the_same_cycles(cli, tmp_path, monkeypatch, rng):
    assert cli("export", "--profile", "light", "--verilog", ".").status == 0
    text, original = (tmp_path / "kyanite_top.v").read_text(), Device("light")
    monkeypatch.setenv("KYANITE_VERILATOR_FLAGS", "--language 1364-2005")
    monkeypatch.setattr(models, "profile_rtl", lambda profile: {"kyanite_top.v": text})
    converted = Device("light")

    def same(method, *arguments, **options):
        result = getattr(converted, method)(0, *arguments, **options)
        assert result == getattr(original, method)(0, *arguments, **options)
        return result.value

    seed = rng.randbytes(32)
    ek, dk = same("kem_keygen", seed * 2)
    c, k = same("kem_encaps", ek, seed)
    assert same("kem_decaps", dk, c) == k == KEM_ORACLES[0].decaps(dk, c)
    pk, sk = same("dsa_keygen", seed)
    sig = same("dsa_sign", sk, b"text", rnd=seed)
    assert DSA_ORACLES[0].verify(pk, b"text", sig)
    same("dsa_verify", pk, sig, b"text")
