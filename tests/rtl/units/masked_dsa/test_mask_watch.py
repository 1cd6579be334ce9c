"""Runs check_mask_watch.py on the watch alone."""

from pathlib import Path

from support import cocotb_models, full_only

from kyanite._build import models
from kyanite._spec.profiles import PROFILES

TOP = "watch_bench"
PORTS = f'`verilator_config\npublic_flat_rw -module "{TOP}" -port "*"\n'


@full_only
def test_the_watch_alone(run_checks):
    bench = {"bench.sv": Path(__file__).with_name(f"{TOP}.sv").read_text()}
    rtl = {"ports.vlt": PORTS} | models.profile_rtl(PROFILES["hardened"]) | bench
    run_checks(cocotb_models.build("watch", TOP, rtl), TOP, "check_mask_watch")
