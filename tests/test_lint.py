"""Every profile's export passes Verilator's lint, and the C is clean and freestanding."""

import pytest

from kyanite import _model, _toolchain
from kyanite._cores import PROFILE_NAMES, export
from kyanite._paths import SOURCE_ROOT

pytestmark = pytest.mark.lint

WARNINGS = ("-Wall", "-Wextra", "-Werror", "-Wshadow")
DRIVER = SOURCE_ROOT / "sw" / "driver"


@pytest.fixture(scope="module")
def verilator():
    return _toolchain.find(_toolchain.VERILATOR)


@pytest.mark.parametrize("profile", PROFILE_NAMES)
def test_the_exported_rtl_is_lint_clean(verilator, profile, tmp_path):
    export(profile, tmp_path)
    flags = ("--lint-only", "-Wall", "-f", "files.f", "--top-module", "kyanite_top")
    assert "%Warning" not in _toolchain.run(verilator, *flags, cwd=tmp_path)


@pytest.mark.parametrize("optimisation", ["-O0", "-O2", "-Os"])
def test_the_drivers_link_with_no_library(verilator, optimisation, tmp_path):
    log = _toolchain.run(
        _toolchain.compiler(verilator),
        *("-std=c11", "-Wpedantic", "-Wconversion", *WARNINGS, optimisation),
        *("-ffreestanding", "-fno-stack-protector", "-fPIC"),
        *("-shared", "-nostdlib", "-Wl,--no-undefined", "-o", tmp_path / "driver.so"),
        *_toolchain.as_c(*sorted(DRIVER.rglob("*.c"))),
    )
    assert log == ""


def test_the_harness_compiles_without_warnings(verilator, tmp_path):
    puppet = SOURCE_ROOT / "tests" / "platform" / "bus_puppet.sv"
    flags = ("--cc", "--prefix", "Vtop", "--top-module", _model.TOP, "--Mdir", tmp_path)
    _toolchain.run(verilator, *flags, puppet)
    include = _toolchain.verilator_include(verilator)
    log = _toolchain.run(
        _toolchain.compiler(verilator),
        *("-std=gnu++17", "-fsyntax-only", "-DVM_TRACE=0", *WARNINGS, f"-I{DRIVER}"),
        *("-isystem", include, "-isystem", include / "vltstd", "-isystem", tmp_path),
        SOURCE_ROOT / "sim" / "harness.cpp",
    )
    assert log == ""
