"""The platforms in C: bare metal, with its caches and barriers, and devices by name."""

import re
from pathlib import Path

import pytest
from support.c_programs import DRIVER, PLATFORM, assert_passes
from support.places import CHECKOUT

from examples.soc.host.build import CLANG
from kyanite._build import host_library, toolchain
from kyanite.errors import ToolchainError

HERE = Path(__file__).parent
BARE_METAL = PLATFORM / "kyanite_bare_metal.c"

_FULL_FENCE = r"(?m)fence(\s+iorw, iorw)?$"  # The operands are the default, and may be left out.
BARRIERS = {
    "riscv32-unknown-elf": _FULL_FENCE,
    "riscv64-unknown-elf": _FULL_FENCE,
    "thumbv6m-none-eabi": r"dsb\s+sy",
    "armv7a-none-eabi": r"dsb\s+sy",
    "aarch64-none-elf": r"dsb\s+sy",
    "i686-none-elf": "mfence",
    "x86_64-none-elf": "mfence",
}


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", ["mid", "masked"])
def test_under_a_write_back_cache(tmp_path, profile):
    assert_passes(tmp_path, profile, HERE / "cache_test.c", BARE_METAL)


def test_reach_order_and_names(tmp_path):
    sources = *host_library.PLATFORM_SOURCES, host_library.SIMULATOR_BACKEND
    flags = ['-DKYANITE_SIM_PROFILE="mid"']
    assert_passes(tmp_path, "mid", HERE / "platform_test.c", *sources, flags=flags)


def assembly(target):
    return toolchain.run(
        toolchain.find(CLANG),
        *(f"--target={target}", "-std=c11", "-Os", "-ffreestanding", f"-I{DRIVER}"),
        *("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-S", "-o-", BARE_METAL),
    )


@pytest.mark.sampled(3)
@pytest.mark.parametrize("target", BARRIERS)
def test_each_processor_gets_a_barrier_that_orders_devices(target):
    text = assembly(target)
    for function in ("read_register", "write_register", "map", "map_wide", "unmap_wide"):
        [body] = re.findall(rf"^{function}:.*?^\.Lfunc_end", text, re.DOTALL | re.MULTILINE)
        assert re.search(BARRIERS[target], body), function


def test_a_processor_with_no_known_barrier_is_refused():
    with pytest.raises(ToolchainError, match="Define KYANITE_BARRIER"):
        assembly("mips-none-elf")


def test_the_manuals_examples_compile(tmp_path):
    page = (CHECKOUT / "docs" / "integrate" / "driver.md").read_text()
    (tmp_path / "manual.c").write_text("".join(re.findall(r"```c\n(.*?)```", page, re.DOTALL)))
    toolchain.run(
        toolchain.compiler(toolchain.find(toolchain.VERILATOR)),
        *("-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{DRIVER}", f"-I{PLATFORM}"),
        *("-S", "-o", tmp_path / "manual.s", *toolchain.as_c(tmp_path / "manual.c")[:-2]),
    )
    assert "kyanite_submit" in (tmp_path / "manual.s").read_text()
