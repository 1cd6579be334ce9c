"""Each profile's export passes Verilator's lint, and the C is clean and freestanding."""

import pytest
from support import in_full
from support.lint import lint

from kyanite._build import models, toolchain
from kyanite._build.cores import PROFILE_NAMES, export
from kyanite._build.paths import SOURCE_ROOT

pytestmark = pytest.mark.lint

WARNINGS = ("-Wall", "-Wextra", "-Werror", "-Wshadow")
DRIVER = SOURCE_ROOT / "sw" / "driver"


@pytest.fixture(scope="module")
def verilator():
    return toolchain.find(toolchain.VERILATOR)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", PROFILE_NAMES)
def test_the_exported_rtl_is_lint_clean(profile):
    assert "%Warning" not in lint(profile, lambda folder: export(profile, folder))


@pytest.mark.sampled(1, among="compilers' warnings")
@pytest.mark.parametrize("optimisation", ["-Os", *in_full("-O0", "-O2")])
def test_the_drivers_link_with_no_library(verilator, optimisation, tmp_path):
    log = toolchain.run(
        toolchain.compiler(verilator),
        *("-std=c11", "-Wpedantic", "-Wconversion", *WARNINGS, optimisation),
        *("-ffreestanding", "-fno-stack-protector", "-fPIC"),
        *("-shared", "-nostdlib", "-Wl,--no-undefined", "-o", tmp_path / "driver.so"),
        *toolchain.as_c(*sorted(DRIVER.rglob("*.c"))),
    )
    assert log == ""


@pytest.mark.sampled(1, among="compilers' warnings")
def test_the_harness_compiles_without_warnings(verilator, tmp_path):
    puppet = SOURCE_ROOT / "tests" / "support" / "bus_puppet.sv"
    flags = ("--cc", "--prefix", "Vtop", "--top-module", models.TOP, "--Mdir", tmp_path)
    toolchain.run(verilator, *flags, puppet)
    include = toolchain.verilator_include(verilator)
    log = toolchain.run(
        toolchain.compiler(verilator),
        *("-std=gnu++17", "-fsyntax-only", "-DVM_TRACE=0", *WARNINGS),
        *(f"-I{DRIVER}", f"-I{DRIVER.with_name('platform')}"),
        *("-isystem", include, "-isystem", include / "vltstd", "-isystem", tmp_path),
        SOURCE_ROOT / "sim" / "harness.cpp",
    )
    assert log == ""
