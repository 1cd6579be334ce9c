"""Runs the cocotb tests in this folder on the exported top, which they drive only by its ports."""

import re
from functools import cache as once
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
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
def test_bus(run_checks, profile, module):
    row = PROFILES[profile]
    run_checks(build(row), models.TOP, module, ALL_ROWS=all_rows(row))
