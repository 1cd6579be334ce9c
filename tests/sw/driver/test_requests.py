"""The driver's generic calls: any row of the table, run to its end or polled."""

import shutil
from pathlib import Path

import pytest
from support import full_only
from support.c_programs import DRIVER, assert_passes

from kyanite._build.generate import driver_tables
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import ONE_SET, OPERATIONS, reads
from kyanite._spec.rows import Family, Layout, Part, Row, Secrecy

HERE = Path(__file__).parent


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", ["mid", "masked"])
def test_jobs(tmp_path, profile):
    assert_passes(tmp_path, profile, HERE / "job_test.c")


@full_only
def test_a_new_row_needs_no_c(tmp_path):
    layout = Layout((Part(3 * 32, Secrecy.XOR), Part(7), Part(5 * 384, Secrecy.MOD_Q)))
    key = reads("key", Buffer.DATA, lambda _: layout)
    novel = Row("novel", 100, Family.KEM, ONE_SET, "novel.run", "", (key,))
    driver = shutil.copytree(DRIVER, tmp_path / "driver")
    for path, text in driver_tables.outputs([*OPERATIONS, novel]).items():
        (driver / path.name).write_text(text)
    assert_passes(tmp_path, "masked", HERE / "new_row_test.c", driver=driver)
