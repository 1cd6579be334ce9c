"""The LiteX module, in systems that are not Kyanite's own."""

import re
from pathlib import Path

import pytest
from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.soc.integration import export
from litex.soc.integration.soc_core import SoCCore, SoCMini
from litex.soc.interconnect import wishbone
from migen import ClockDomain
from support import full_only
from support.places import CHECKOUT

from kyanite._build import toolchain, verilated
from kyanite._build.board.system import generating
from kyanite._spec.generated.registers import CapsBit, Register
from kyanite.errors import InputError
from kyanite.litex import add_kyanite

PAGE = (CHECKOUT / "docs" / "integrate" / "litex.md").read_text(encoding="utf-8")
ORIGIN, SRAM = 0x3000_0000, 0x0100_0000

# Runs the accesses on its command line, ADDRESS or ADDRESS=VALUE, and prints each answer.
MANAGER = """
#include <cstdio>
#include "Vtop.h"
int main(int count, char **accesses) {
  Vtop top;
  auto tick = [&] { for (bool level : {true, false}) { top.clock = level; top.eval(); } };
  for (int i = 0; i < 8; i++) { top.reset = i < 4; tick(); }
  for (int i = 1; i < count; i++) {
    unsigned address, value = 0;
    top.host_we = std::sscanf(accesses[i], "%x=%x", &address, &value) == 2;
    top.host_adr = address / 4, top.host_dat_w = value, top.host_sel = 15;
    top.host_cyc = top.host_stb = 1;
    top.eval();
    for (int waited = 0; waited < 99 && !top.host_ack && !top.host_err; waited++) tick();
    if (top.host_ack) std::printf("%u\\n", top.host_dat_r);
    else std::puts(top.host_err ? "err" : "silent");
    tick();
    top.host_cyc = top.host_stb = 0;
    tick();
  }
}
"""


def system(kind, **options):
    platform = SimPlatform("simulation", [(name, 0, Pins(1)) for name in ("clock", "reset")])
    soc = kind(platform, 50e6, **options)
    soc.cd_sys = domain = ClockDomain("sys")
    soc.comb += [domain.clk.eq(platform.request("clock")), domain.rst.eq(platform.request("reset"))]
    return soc


def sources(soc):
    with generating() as written:
        soc.platform.get_verilog(soc, name="system").write("system.v")
    for path, *_ in soc.platform.sources:
        written[Path(path).name] = Path(path).read_text(encoding="utf-8")
    return written


@full_only
def test_a_manager_reaches_the_core_beside_other_subordinates(tmp_path):
    soc = system(SoCMini, integrated_sram_size=0x100)
    host = wishbone.Interface(data_width=32, address_width=32, addressing="word")
    soc.platform.add_extension(host.get_ios("host"))
    soc.comb += host.connect_to_pads(soc.platform.request("host"), mode="slave")
    soc.bus.add_master("host", host)
    add_kyanite(soc, tmp_path, profile="poly", name="pqc", origin=ORIGIN)
    rtl = {name: text for name, text in sources(soc).items() if name.endswith(".v")}
    flags = "--top-module", "system", "--prefix", "Vtop", "--timescale", "1ns/1ps"
    program = verilated.program("litex", rtl, [flags], {"main.cpp": MANAGER}, optimisation="-O0")

    irq = f"{ORIGIN + Register.IRQ:x}"
    accesses = [f"{irq}=1", f"{SRAM + Register.IRQ:x}=0", irq, f"{ORIGIN + Register.CAPS:x}"]
    accesses += [f"{ORIGIN + 0xC000:x}", f"{ORIGIN + 0x10000:x}"]
    *_, enabled, caps, illegal, beyond = toolchain.run(program, *accesses).split()
    assert (enabled, illegal, beyond) == ("1", "err", "silent")
    assert int(caps) & (CapsBit.POLY | CapsBit.KEM) == CapsBit.POLY


@full_only
def test_two_cores_join_a_processor_and_the_manuals_firmware_compiles(tmp_path):
    soc = system(SoCCore, cpu_type="vexriscv", integrated_rom_size=0x100, with_uart=False)
    cores = [add_kyanite(soc, tmp_path / n, profile="poly", name=n) for n in ("kyanite", "second")]
    soc.comb += cores[1].zeroize.eq(cores[0].alert)
    rtl = sources(soc)
    for name in "kyanite", "second":
        assert not soc.bus.regions[name].cached
        assert soc.constants[f"{name.upper()}_INTERRUPT"] == soc.irq.locs[name]
        assert len(re.findall(rf"(?m)^{name}_top ", rtl["system.v"])) == 1
    verilated.write_sources({n: text for n, text in rtl.items() if n.endswith(".v")}, tmp_path)
    verilator = toolchain.find(toolchain.VERILATOR)
    flags = "--lint-only", "-Wno-fatal", "--timescale", "1ns/1ps", "--top-module", "system"
    log = toolchain.run(verilator, *flags, "-f", "files.f", cwd=tmp_path)
    assert "MODDUP" not in log and not re.search("PINMISSING: system.v.*_[io]'", log)

    (tmp_path / "generated").mkdir()
    (tmp_path / "generated" / "mem.h").write_text(export.get_mem_header(soc.mem_regions))
    (tmp_path / "main.c").write_text(re.search(r"```c\n(.*?)```", PAGE, re.DOTALL)[1])
    includes = "-I.", "-Ikyanite/sw/driver", "-Ikyanite/sw/platform"
    flags = "-fsyntax-only", "-std=c11", "-Wall", "-Werror", "-x", "c"
    toolchain.run(toolchain.compiler(verilator), *flags, *includes, "main.c", cwd=tmp_path)


def test_a_bad_profile_or_name_or_a_clash_is_refused(tmp_path):
    soc = system(SoCMini)
    soc.platform.add_source(str(tmp_path / "first" / "kyanite_top.v"))
    for folder, options, cause in (
        ("other", {"profile": "k163"}, "not one of"),
        ("other", {"name": "two words"}, "not a name"),
        ("other", {}, "own name and folder"),
        ("first", {"name": "second"}, "own name and folder"),
    ):
        with pytest.raises(InputError, match=cause):
            add_kyanite(soc, tmp_path / folder, **options)
    assert not any(tmp_path.iterdir())
