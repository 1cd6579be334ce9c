"""Runs the whole suite in parts, and remembers what has passed on this content of the checkout.

A part is a folder of tests. The linters and the long fuzz run are two more.
"""

import argparse
import hashlib
import os
import shutil
import signal
import subprocess
import sys

from pytest import ExitCode

from kyanite._build.paths import shared_root
from support.places import CHECKOUT

_MEMORY = ".test-full"
_CONTENT = ("docs", "examples", "formal", "rtl", "sim", "src", "sw", "tests")
# The fuzz part writes its result here, which must not make the other parts run again.
_RESULTS = "docs/evidence"
# A folder may have only tests that the lint part runs.
_PASSES = (ExitCode.OK, ExitCode.NO_TESTS_COLLECTED)
_FUZZ_TESTS = (
    "tests/rtl/core/test_fuzz.py::test_random_commands_on_a_hostile_bus",
    "tests/rtl/core/test_fuzz.py::test_no_false_alarm_on_a_hostile_bus",
    "tests/rtl/core/test_fuzz_batches.py::test_random_batches_on_a_hostile_bus",
)


def digest(root):
    """Of all that a test can depend on."""
    paths = [path for folder in _CONTENT for path in (root / folder).rglob("*")]
    paths += [*root.glob("*.md"), root / "pyproject.toml", root / "Makefile"]
    vectors = sorted(path.name for path in (shared_root() / "vectors").glob("*"))
    state = hashlib.sha256(repr((sys.version, os.environ.get("KYANITE_SEED"), vectors)).encode())
    for path in sorted(paths):
        ignored = "__pycache__" in path.parts or path.is_relative_to(root / _RESULTS)
        if path.is_file() and not ignored:
            state.update(bytes(path.relative_to(root)) + hashlib.sha256(path.read_bytes()).digest())
    return state.hexdigest()[:16]


def commands(root, memory):
    """The command of each part, by name."""
    pytest = [sys.executable, "-m", "pytest", "--numprocesses", "auto", "--dist", "worksteal"]
    pytest += ["--journal", memory / "journal", "-m", "not lint"]
    pytest += [f"--deselect={test}" for test in _FUZZ_TESTS]
    folders = {path.parent for path in (root / "tests").rglob("test_*.py")}
    parts = {"lint": ["make", "lint"]}
    for folder in sorted(folders):
        files = sorted(folder.glob("test_*.py"))
        parts[str(folder.relative_to(root / "tests"))] = [*pytest, *files]
    return parts | {"fuzz": [sys.executable, "-m", "kyanite._lab.evidence", "renew", "fuzz"]}


def choose(parts, names):
    """A folder's name also chooses the folders within it."""
    chosen = {name: [p for p in parts if f"{p}/".startswith(f"{name}/")] for name in names}
    if unknown := [name for name in names if not chosen[name]]:
        raise ValueError(f"no part is called {unknown[0]}; choose from {' '.join(parts)}")
    return [part for part in parts if not names or any(part in found for found in chosen.values())]


def run(root, names, commands=commands):
    """Run each chosen part that has not passed, and return the names of those that fail."""
    memory = root / _MEMORY / digest(root)
    parts = commands(root, memory)
    chosen, failed = choose(parts, names), []
    if not memory.exists():
        shutil.rmtree(memory.parent, ignore_errors=True)
        memory.mkdir(parents=True)
    for name in chosen:
        passed = memory / f"{name.replace('/', '-')}.passed"
        print(f"== {name}{': has passed' * passed.exists()}", flush=True)
        if passed.exists():
            continue
        environment = os.environ | {"KYANITE_FULL": "1"}
        if subprocess.run(parts[name], cwd=root, env=environment).returncode not in _PASSES:
            failed.append(name)
        elif digest(root) == memory.name:
            passed.touch()
        if digest(root) != memory.name:
            shutil.rmtree(memory)
            raise ValueError("the checkout changed during the run, so no result is kept")
    return failed


def main():
    parser = argparse.ArgumentParser(prog="make test-full PARTS=", description=__doc__)
    parser.add_argument("parts", nargs="*")
    try:
        failed = run(CHECKOUT, parser.parse_args().parts)
    except ValueError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
    if failed:
        sys.exit(f"These parts failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
