"""Runs the cocotb tests in this folder on the exported top, which they drive only by its ports."""

import re
from functools import cache as once
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from cocotb_tools.runner import get_results, get_runner
from find_libpython import find_libpython
from support import FULL, cocotb_models, full_only

from kyanite._build import models
from kyanite._build.export.folders import export
from kyanite._spec.profiles import PROFILES

HERE = Path(__file__).parent
MODULES = sorted(path.stem for path in HERE.glob("check_*.py"))

# Signals that cocotb cannot see are optimised, which makes the model several times faster.
PORTS_ONLY = """`verilator_config
public_flat_rw -module "kyanite_top" -var "*"
public_flat_rd -module "kyanite_control" -var "sweep*"
public_flat_rd -module "kyanite_control" -var "clear"
"""


@once
def build(profile):
    """The folder of the simulator's executable."""
    with TemporaryDirectory() as scratch:
        exported = Path(scratch) / "export"
        export(profile, exported)
        names = (exported / "files.f").read_text().split()
        rtl = {name: (exported / name).read_text() for name in names}
    return cocotb_models.build(profile.name, models.TOP, {"ports.vlt": PORTS_ONLY} | rtl)


def all_rows(profile):
    package = models.profile_rtl(profile)["rtl/pkg/kyanite_profile_pkg.sv"]
    return re.search(r"AllRows = (\d+)", package)[1]


@full_only
@pytest.mark.parametrize("module", MODULES)
@pytest.mark.parametrize("profile", ["mid", "light"][: 1 + FULL])
def test_bus(rng, monkeypatch, tmp_path, profile, module):
    if find_libpython() is None:
        pytest.skip("cocotb needs Python's shared library, which this Python lacks")
    monkeypatch.syspath_prepend(HERE)
    seed = rng.randrange(1, 1 << 31)
    results = get_runner("verilator").test(
        test_module=module,
        hdl_toplevel=models.TOP,
        hdl_toplevel_lang="verilog",
        build_dir=build(PROFILES[profile]),
        test_dir=tmp_path,
        seed=seed,
        plusargs=["+verilator+rand+reset+2", f"+verilator+seed+{seed}"],
        extra_env={
            "ALL_ROWS": all_rows(PROFILES[profile]),
            "PYTHONWARNINGS": "ignore::DeprecationWarning",
            "COCOTB_REWRITE_ASSERTION_FILES": "check_*.py bench.py monitor.py",
        },
    )
    ran, failed = get_results(results)
    assert ran > 0 and failed == 0
