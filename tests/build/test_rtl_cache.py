"""A profile's RTL comes from the cache only while all that it was made from is unchanged."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from kyanite._build import manifest, models, rtl_cache
from kyanite._spec.profiles import PROFILES

MID = PROFILES["mid"]


@pytest.fixture
def makes(monkeypatch, tmp_path):
    """Says whether a build had to be made, in a checkout of two files with an empty cache."""
    for name in ("_asm/schedule.py", "rtl/core/top.sv"):
        (tmp_path / name).parent.mkdir(parents=True)
        write_before_import(tmp_path / name, "first")
    monkeypatch.setattr(rtl_cache, "_PACKAGE", tmp_path)
    monkeypatch.setattr(rtl_cache, "SOURCE_ROOT", tmp_path)
    monkeypatch.setenv("KYANITE_CACHE", str(tmp_path / "cache"))

    def run(build=MID):
        made = []
        assert rtl_cache.kept(build, lambda: made.append(1) or {"a": "b"}) == {"a": "b"}
        return bool(made)

    return run


def write_before_import(path, text):
    path.write_text(text)
    os.utime(path, (0, 0))


def test_the_kept_rtl_is_the_manifests_in_its_order():
    assert list(models.profile_rtl(MID).items()) == list(manifest.sources(MID).items())


@pytest.mark.parametrize("name", ["_asm/schedule.py", "rtl/core/top.sv"])
def test_an_edit_or_another_profile_is_made_anew(makes, tmp_path, name):
    assert makes() and not makes()
    assert makes(replace(MID, lanes=2))
    write_before_import(tmp_path / name, "second")
    assert makes() and not makes()


def test_nothing_is_kept_by_a_process_that_is_older_than_its_code(makes, tmp_path):
    (tmp_path / "_asm/schedule.py").write_text("second")
    assert makes() and makes()


def test_it_needs_no_cache(makes, tmp_path):
    (tmp_path / "cache").write_text("no folder")
    assert makes() and makes()


def test_every_process_finds_the_same_entry(tmp_path):
    code = (
        "from kyanite._build.rtl_cache import kept; from kyanite._spec.profiles import PROFILES;"
        "kept(PROFILES['mid'], dict)"
    )
    for seed in "12":
        environment = os.environ | {"KYANITE_CACHE": str(tmp_path), "PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert len(list(tmp_path.glob("rtl/*/"))) == 1
