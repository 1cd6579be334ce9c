"""What `kyanite board --out` writes. With no Vivado, its projects are checked piece by piece."""

import re
import shlex

import pyslang
import pytest
from support import FULL

from kyanite._build import toolchain
from kyanite._build.board import core, projects
from kyanite._lab.synth import bitstream
from kyanite._lab.synth.ecp5 import Routed
from kyanite._spec.boards import BOARDS, Family
from kyanite._spec.profiles import PROFILES
from kyanite.cli.main import main
from kyanite.errors import ToolchainError

PORTS = ("clock", "reset", "serial_rx", "serial_tx", "leds_running", "leds_busy", "leds_alert")
# From ulx3s_v20.lpf, and Digilent's master constraints, whose rx and tx are the computer's.
PINS = {
    "ulx3s": dict(
        zip((*PORTS, "held_high0"), ["G2", "R1", "M1", "L4", "B2", "C2", "C1", "L2"], strict=True)
    ),
    "nexys4ddr": dict(zip(PORTS, ["E3", "N17", "C4", "D4", "H17", "K15", "J13"], strict=True)),
    "arty-a7": dict(zip(PORTS, ["E3", "D9", "A9", "D10", "H5", "J5", "T9"], strict=True)),
}
VIVADO = [name for name, board in BOARDS.items() if board.family is Family.XILINX7]
# The smallest profile stands for all, as the core is the same on every board.
PROFILE = "poly"


def files_of(name):
    board = BOARDS[name]
    return projects.files(board, next(iter(board.fpgas.values())), PROFILES[PROFILE])


def parameters(verilog, cell):
    settings = re.search(rf"^{cell} #\((.*?)^\)", verilog, re.MULTILINE | re.DOTALL)[1]
    found = re.findall(r"\.(\w+)\s*\((?:\d+'d)?\"?([\w.]+)\"?\)", settings)
    return {name: float(value) if value[0].isdigit() else value for name, value in found}


@pytest.mark.sampled(1)
@pytest.mark.parametrize("name", BOARDS)
def test_every_port_has_its_pin_and_voltage(name):
    files = files_of(name)
    header = files["kyanite.v"].partition(");")[0]
    assert set(re.findall(r"put +(?:wire|reg) +(\w+)", header)) == PINS[name].keys()
    if name in VIVADO:
        text, line = (
            files["kyanite.xdc"],
            r"(?m)^set_property {} (?P<value>\w+) .*{{(?P<port>\w+)}}",
        )
        patterns = line.format("LOC"), line.format("IOSTANDARD")
    else:
        text, line = files["kyanite.lpf"], r'"(?P<port>\w+)" {}(?P<value>\w+)'
        patterns = line.format('SITE "'), line.format("IO_TYPE=")
    pins, levels = ({m["port"]: m["value"] for m in re.finditer(p, text)} for p in patterns)
    assert pins == PINS[name]
    assert levels == dict.fromkeys(pins, "LVCMOS33")


def test_the_ecp5s_pll_makes_60_mhz_and_its_files_can_key_a_cache():
    files = files_of("ulx3s")
    pll = parameters(files["kyanite.v"], "EHXPLLL")
    feedback = pll[f"CLK{pll['FEEDBK_PATH'].removeprefix('INT_')}_DIV"]
    vco = 25 / pll["CLKI_DIV"] * pll["CLKFB_DIV"] * feedback
    assert 400 <= vco <= 800 and vco / pll["CLKOP_DIV"] == 60
    assert 'FREQUENCY PORT "clock" 25.0 MHz' in files["kyanite.lpf"]
    assert files == files_of("ulx3s")
    assert not re.search(r"\d\d:\d\d:\d\d", "".join(files.values()))


@pytest.mark.sampled(1)
@pytest.mark.parametrize("name", VIVADO)
def test_a_vivado_project_is_whole_and_elaborates(name, tmp_path, capsys):
    folder = tmp_path / "a project"
    assert main(["board", name, "--profile", PROFILE, "--out", str(folder)]) == 0
    assert shlex.split(capsys.readouterr().out.splitlines()[-1])[-1] == str(folder / "kyanite.bit")
    script, top = (folder / "kyanite.tcl").read_text(), (folder / "kyanite.v").read_text()
    read = re.findall(r"(?m)^read_(?:verilog|xdc) {?([^}\n]+)", script)
    assert sorted([*read, "kyanite.tcl"]) == sorted(path.name for path in folder.iterdir())
    assert "-top kyanite -part xc7a100tcsg324-1" in script

    pll = parameters(top, "PLLE2_ADV")
    vco = 1000 / pll["CLKIN1_PERIOD"] / pll["DIVCLK_DIVIDE"] * pll["CLKFBOUT_MULT"]
    assert 800 <= vco <= 1600 and vco / pll["CLKOUT0_DIVIDE"] == 60
    assert "-period 10.0 [get_ports clock]" in (folder / "kyanite.xdc").read_text()

    if FULL or name == VIVADO[0]:
        cells = "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v"
        sources = " ".join(file for file in read if file.endswith(".v"))
        steps = f"{cells}; read_verilog {sources}; hierarchy -check -top kyanite"
        log = toolchain.run(toolchain.find(toolchain.YOSYS), "-q", "-p", steps, cwd=folder)
        assert "Resizing cell port" not in log


@pytest.mark.sampled(2, among="exports")
def test_an_edited_project_is_not_overwritten(tmp_path, capsys):
    command = ["board", "arty-a7", "--fpga", "35t", "--profile", PROFILE, "--out", str(tmp_path)]
    assert main(command) == main(command) == 0
    assert "xc7a35t" in (tmp_path / "kyanite.tcl").read_text()
    (tmp_path / "kyanite.xdc").write_text("mine")
    assert main(command) == 2
    assert "kyanite.xdc is edited" in capsys.readouterr().err
    assert (tmp_path / "kyanite.xdc").read_text() == "mine"


@pytest.mark.parametrize("name", PROFILES if FULL else [PROFILE, "masked"])
def test_the_module_connects_every_port_of_the_top_at_its_width(name):
    compilation = pyslang.ast.Compilation()
    for text in core.rtl(PROFILES[name]).values():
        compilation.addSyntaxTree(pyslang.syntax.SyntaxTree.fromText(text))
    [top] = (each for each in compilation.getRoot().topInstances if each.name == "kyanite_top")
    wanted = {p.name: (p.direction.name, p.type.bitWidth) for p in top.body.portList}
    [instance] = core.Core(PROFILES[name]).get_fragment().specials
    ways = {"Input": "In", "Output": "Out"}
    assert {p.name: (ways[type(p).__name__], len(p.expr)) for p in instance.items} == wanted


def test_an_unknown_size_or_an_unusable_folder_is_refused_at_once(tmp_path, capsys):
    assert main(["board", "ulx3s", "--fpga", "100T", "--out", str(tmp_path)]) == 2
    assert "85F, 45F, 25F" in capsys.readouterr().err
    (tmp_path / "file").touch()
    assert main(["board", "ulx3s", "--out", str(tmp_path / "file")]) == 2


def test_the_routers_report_decides():
    def clock(achieved, constraint=60.02):
        return {"fmax": {"clk": {"achieved": achieved, "constraint": constraint}}}

    assert bitstream.meets_timing(clock(60.01))
    assert not bitstream.meets_timing(clock(59.99))
    with pytest.raises(ToolchainError, match="12 MHz"):
        bitstream.meets_timing(clock(90, 12))
    cells = {"DP16KD": {"used": 57, "available": 56}, "EHXPLLL": {"used": 2, "available": 2}}
    assert bitstream.shortages({"utilization": cells}) == "it needs 57 DP16KD of 56"


@pytest.mark.parametrize("met", [True, False])
def test_a_bitstream_is_written_only_if_timing_is_met(met, tmp_path, monkeypatch, capsys):
    (tmp_path / "cached").write_bytes(b"bits")
    built = bitstream.Bitstream(tmp_path / "cached", Routed(60.0, 1, 1, 1, 1, "log"), met)
    parts = []
    monkeypatch.setattr(bitstream, "build", lambda _, fpga, *__: parts.append(fpga.part) or built)
    status = main(["board", "ulx3s", "--fpga", "25F", "--out", str(tmp_path / "out")])
    written = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert (status, written) == ((0, {"kyanite.bit": b"bits"}) if met else (1, {}))
    assert ("openFPGALoader --board ulx3s" in capsys.readouterr().out) == met
    assert parts == ["LFE5U-25F-6BG381C"]


@pytest.mark.skipif(not FULL, reason="routing takes minutes; set KYANITE_FULL=1")
def test_the_whole_flow_makes_a_bitstream_for_the_chosen_fpga(tmp_path):
    command = ["board", "ulx3s", "--fpga", "25F", "--profile", PROFILE, "--out", str(tmp_path)]
    assert main(command) == 0
    start = (tmp_path / "kyanite.bit").read_bytes()[:100]
    # The preamble, and the JTAG ID that the FPGA compares with its own.
    assert bytes.fromhex("ffffbdb3") in start and bytes.fromhex("41111043") in start
