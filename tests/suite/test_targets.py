"""The machinery of the Makefile's targets, each on a small suite of its own."""

import os
import subprocess
import sys

import pytest
from support import parts
from support.places import TESTS
from support.plugins import quick

SUITE = """
import os, pathlib, pytest
@pytest.mark.parametrize("size", ["light", "mid"])
def test_a(size): pass
def test_b(): assert pathlib.Path("mended").exists()
def test_c(): assert not pathlib.Path(os.environ["KYANITE_SHARED"]).exists()
def test_d(shared): assert (shared / "vectors").is_dir()
def test_e(shared): pass
"""


@pytest.fixture
def run(tmp_path):
    """Runs that suite under one plugin, and gives the tests that passed and all that it printed."""
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "test_x.py").write_text(SUITE)
    (tmp_path / "pytest.ini").touch()
    settings = {"PYTHONPATH": str(TESTS), "KYANITE_SHARED": str(tmp_path / "shared")}
    settings["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

    def run(plugin, *options):
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-rA",
            "-p",
            f"support.plugins.{plugin}",
            *options,
        ]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )
        lines = done.stdout.splitlines()
        return {line.split("::test_")[1] for line in lines if line.startswith("PASSED")}, done

    return run


@pytest.mark.sampled(1, among="suite")
def test_missing_vectors_take_one_line_and_only_tests_that_ask_see_them(run, tmp_path):
    passed, done = run("public_vectors")
    [line] = [line for line in done.stdout.splitlines() if "skipped" in line.lower()]
    assert "2 tests" in line and "ACVP" in line and not passed & {"d", "e"}
    (tmp_path / "shared" / "vectors").mkdir(parents=True)
    passed, done = run("public_vectors")
    assert passed >= {"c", "d", "e"} and "ACVP" not in done.stdout


def test_a_sample_follows_the_seed_and_yields_to_a_name_or_a_full_run(run, tmp_path, monkeypatch):
    marks = "@pytest.mark.sampled(2)\n@pytest.mark.parametrize('n', range(99))"
    (tmp_path / "tests" / "test_x.py").write_text(f"import pytest\n{marks}\ndef test_a(n): pass")

    def passed(seed, *options, full=""):
        monkeypatch.setenv("KYANITE_SEED", seed)
        monkeypatch.setenv("KYANITE_FULL", full)
        return run("sampled", *options)[0]

    first = passed("1")
    assert len(first) == 2 and first != passed("2")
    assert passed("1", "-k", "77") == {"a[77]"}
    assert len(passed("1", full="1")) == 99


def test_tests_of_one_topic_share_a_sample_but_the_linters_all_run(run, tmp_path, monkeypatch):
    marks = "[pytest.mark.lint, pytest.mark.sampled(2, among='topic')]"
    tests = "".join(f"def test_{name}(): pass\n" for name in "abcde")
    (tmp_path / "tests" / "test_x.py").write_text(f"import pytest\npytestmark = {marks}\n{tests}")
    monkeypatch.delenv("KYANITE_FULL", raising=False)
    assert len(run("sampled")[0]) == 2
    assert len(run("sampled", "-m", "lint")[0]) == 5


@pytest.mark.sampled(1, among="suite")
def test_a_journal_leaves_out_only_what_has_passed(run, tmp_path):
    options = "resume", "--journal", tmp_path / "journal", "-k", "test_a or test_b"
    assert run(*options, "-p", "xdist", "-n", "1")[0] == {"a[light]", "a[mid]"}
    (tmp_path / "mended").touch()
    assert run(*options)[0] == {"b"}
    passed, done = run(*options, "-p", "xdist", "-n", "1")
    assert (passed, done.returncode) == (set(), 0)


def test_a_quick_run_has_new_tests_and_a_quick_case_of_a_slow_one(run, tmp_path):
    costs = {"a[light]": quick.LIMIT / 2, "a[mid]": quick.LIMIT, "b": 9}
    listed = quick.slow_list({f"tests/test_x.py::test_{name}": costs[name] for name in costs})
    (tmp_path / "tests" / "slow.txt").write_text(listed)
    (tmp_path / "mended").touch()
    assert run("quick", "--quick")[0] == {"a[mid]", "c"}


def test_the_times_of_a_quick_run_take_nothing_off_the_slow_list():
    earlier = ["a[mid]", "b", "c[mid]", "d[mid]", "e"]
    costs = {"a[mid]": 0, "c[mid]": 9, "d[mid]": 0, "d[fast]": 0, "e": 0}
    assert quick.slow_list(costs, earlier).splitlines()[2:] == ["a[mid]", "b", "c"]


def test_parts_remember_what_passed_on_this_content(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "docs" / "evidence").mkdir(parents=True)

    def commands(root, memory):
        scripts = {"rtl/bus": "true", "rtl/core": "test -e mended", "sw": "exit 5"}
        return {name: ["sh", "-c", f"echo {name} >> log; {scripts[name]}"] for name in scripts}

    def ran(*names):
        (tmp_path / "log").write_text("")
        failed = parts.run(tmp_path, names, commands)
        return (tmp_path / "log").read_text().split(), failed

    assert ran("rtl") == (["rtl/bus", "rtl/core"], ["rtl/core"])
    (tmp_path / "mended").touch()
    (tmp_path / "docs" / "evidence" / "result").touch()
    assert ran() == (["rtl/core", "sw"], [])
    assert ran() == ([], [])
    (tmp_path / "src" / "edited").touch()
    assert ran("sw") == (["sw"], [])
    with pytest.raises(ValueError, match="no part is called rt; choose from rtl/bus"):
        ran("rt")


def test_a_part_does_not_pass_on_content_that_changed_under_it(tmp_path):
    with pytest.raises(ValueError, match="changed during the run"):
        parts.run(tmp_path, [], lambda *_: {"a": ["touch", "README.md"]})


def test_every_test_file_is_in_one_part_and_the_fuzz_run_in_its_own(tmp_path):
    commands = parts.commands(TESTS.parent, tmp_path)
    files = [word for command in commands.values() for word in command if ".py" in str(word)[-3:]]
    assert sorted(files) == sorted(TESTS.rglob("test_*.py"))
    for path, function in (test.split("::") for test in parts._FUZZ_TESTS):
        assert f"def {function}(" in (TESTS.parent / path).read_text()
