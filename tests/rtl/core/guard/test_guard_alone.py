"""Runs the cocotb tests in this folder. Python plays the work, so it can make any difference."""

from functools import cache as once
from pathlib import Path

import pytest
from support import cocotb_models

from kyanite._build import models
from kyanite._spec.profiles import PROFILES

HERE = Path(__file__).parent
TOP = "guard_bench"
_PARTS = (
    "control",
    "grant",
    "lifecycle",
    "keys",
    "key_slots",
    "guard",
    "runs",
    "hold",
    "release",
    "ram",
)
_VISIBLE = [f'-module "{TOP}" -port "*"', '-module "kyanite_ram" -var "mem"']
_VISIBLE += [f'-module "kyanite_{name}" -var "*_{end}"' for name in _PARTS for end in "oq"]


@once
def build():
    rtl = models.profile_rtl(PROFILES["hardened"]) | {"bench.sv": (HERE / f"{TOP}.sv").read_text()}
    visible = "".join(["`verilator_config\n", *(f"public_flat_rw {each}\n" for each in _VISIBLE)])
    return cocotb_models.build("guard", TOP, {"visible.vlt": visible} | rtl)


@pytest.mark.parametrize("module", sorted(path.stem for path in HERE.glob("check_*.py")))
def test_the_guard_alone(run_checks, module):
    run_checks(build(), TOP, module)
