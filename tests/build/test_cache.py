"""Finding tools, and building models once: concurrently, after an interruption, or not at all."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest
from support import KYANITE, full_only

from kyanite._build import cache, models, toolchain
from kyanite._runtime.simulator import Simulator
from kyanite.errors import ToolchainError

PUPPET = Path(__file__).parents[1] / "support" / "bus_puppet.sv"


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    """An empty cache, at an awkward path."""
    folder = tmp_path / "the cache"
    monkeypatch.setenv("KYANITE_CACHE", str(folder))
    monkeypatch.setenv("KYANITE_NO_DOWNLOAD", "1")
    return folder


@pytest.fixture
def verilator_on_path(monkeypatch):
    folder = toolchain.find(toolchain.VERILATOR).parent
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture(scope="module")
def runtimes():
    """Verilator's compiled library, from the usual cache: it is most of a small model's build."""
    library = models.build("puppet", {PUPPET.name: PUPPET.read_text()}, [], optimisation="-O0")
    return list(library.parents[1].glob("runtime-*/"))


@pytest.fixture
def offer(monkeypatch, tmp_path):
    """Make PATH hold nothing but a program that prints a version."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, version):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{version}'\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return write


def python(code):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@full_only
def test_a_model_is_built_once_by_many_runs_and_again_if_damaged(
    runtimes, verilator_on_path, empty_cache
):
    for runtime in runtimes:
        shutil.copytree(runtime, empty_cache / "models" / runtime.name, dirs_exist_ok=True)
    code = f"""
        from pathlib import Path
        from kyanite._build import models
        rtl = {{"top.sv": Path({str(PUPPET)!r}).read_text()}}
        print(models.build("puppet", rtl, [], optimisation="-O0"))
    """
    runs = [python(code) for _ in range(3)]
    outputs = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0], outputs
    assert sum("building the puppet model" in err for _, err in outputs) == 1
    (library,) = {Path(out.strip()) for out, _ in outputs}
    assert library.is_relative_to(empty_cache)

    # Loading a library that is cut short would kill the process with a bus error.
    DAMAGE["cut short"](library)
    DAMAGE["empty"](next(empty_cache.glob("models/puppet-rtl-*/obj/*.o")))
    assert python(code).communicate()[0].strip() == str(library)
    assert not Simulator(library, start_register=0).wait(10)


def test_a_killed_run_leaves_nothing_that_is_used(empty_cache):
    victim = python("""
        import time
        from kyanite._build import cache

        def fill(folder):
            (folder / "half").touch()
            print("filling", flush=True)
            time.sleep(60)

        cache.ensure(cache.entry("test", "entry", 1), fill)
    """)
    assert victim.stdout.readline() == "filling\n"
    victim.kill()
    victim.communicate()
    folder = cache.ensure(cache.entry("test", "entry", 1), lambda f: (f / "whole").touch())
    assert (folder / "whole").exists() and not (folder / "half").exists()


DAMAGE = {
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "empty": lambda path: os.truncate(path, 0),
    "missing": Path.unlink,
    "zeros": lambda path: path.write_bytes(bytes(path.stat().st_size)),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("victim", ["deep/file", ".complete"])
def test_a_damaged_entry_is_filled_again(empty_cache, victim, damage):
    fills = []

    def fill(folder):
        fills.append(folder)
        (folder / "deep").mkdir()
        (folder / "deep/file").write_text("whole")

    folder = cache.ensure(cache.entry("test", "entry", 1), fill)
    (folder / "added later").touch()
    cache.ensure(folder, fill)
    assert len(fills) == 1
    DAMAGE[damage](folder / victim)
    assert (cache.ensure(folder, fill) / "deep/file").read_text() == "whole"
    assert len(fills) == 2


@pytest.mark.parametrize("damage", ["cut short", "empty", "missing"])
def test_a_damaged_tool_is_installed_again(empty_cache, monkeypatch, damage):
    def install(tool, prefix):
        (prefix / "bin").mkdir()
        (prefix / "bin" / tool.name).write_text("whole")

    monkeypatch.setattr(toolchain, "_install", install)
    tool = toolchain.Tool("no-such-tool", "1.0")
    DAMAGE[damage](toolchain.find(tool))
    assert toolchain.find(tool).read_text() == "whole"


def test_an_interrupt_does_not_wait_for_a_download(empty_cache, monkeypatch):
    async def download(*_):
        await asyncio.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(60)
        finished.append(True)

    finished, handler = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.delenv("KYANITE_NO_DOWNLOAD")
    monkeypatch.setattr(toolchain, "_solve_and_install", download)
    with pytest.raises(KeyboardInterrupt):
        toolchain.find(toolchain.Tool("no-such-tool", "1.0"))
    signal.signal(signal.SIGINT, handler)
    assert not finished


def test_any_change_to_the_inputs_names_another_model(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "ensure", lambda folder, fill: folder)
    driver, header = tmp_path / "driver.c", tmp_path / "driver.h"
    driver.touch()
    header.touch()
    rtl = {"a.sv": "a", "b.sv": "b"}
    seen = [models.build("x", rtl, [driver])]
    assert models.build("x", dict(rtl), [driver]) == seen[0]
    seen.append(models.build("x", rtl | {"b.sv": "c"}, [driver]))
    seen.append(models.build("x", dict(reversed(rtl.items())), [driver]))
    for source in driver, header:
        source.write_text("int x;")
        seen.append(models.build("x", rtl, [driver]))
    for name in "KYANITE_VERILATOR_FLAGS", "KYANITE_WAVEFORM":
        monkeypatch.setenv(name, "-DX")
        seen.append(models.build("x", rtl, [driver]))
    assert len(set(seen)) == len(seen)


def test_a_failed_build_shows_the_tools_message_and_is_not_cached(verilator_on_path, empty_cache):
    for _ in range(2):
        with pytest.raises(ToolchainError, match=r"top\.sv:1.*syntax error"):
            models.build("broken", {"top.sv": "module kyanite_top(; endmodule"}, [])


def test_an_unusable_cache_names_the_setting(empty_cache):
    empty_cache.touch()
    with pytest.raises(ToolchainError, match="KYANITE_CACHE"):
        cache.ensure(cache.entry("test", "entry", 1), print)


def test_no_download_turns_a_missing_verilator_into_an_error(empty_cache, offer):
    run = subprocess.run([KYANITE, "demo"], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (3, "")
    assert "verilator 5.052" in run.stderr and "KYANITE_NO_DOWNLOAD" in run.stderr
    assert "Traceback" not in run.stderr


def test_verilator_is_not_installed_where_it_could_not_run(empty_cache, offer, monkeypatch):
    monkeypatch.delenv("KYANITE_NO_DOWNLOAD")
    with pytest.raises(ToolchainError, match=r"path with a space.*KYANITE_CACHE"):
        toolchain.find(toolchain.VERILATOR)


@pytest.mark.parametrize(
    ("tool", "version", "suitable"),
    [
        (toolchain.VERILATOR, "Verilator 5.006 2023-01-22", False),
        (toolchain.YOSYS, "Yosys 0.69 (git sha1 0)", True),
        (toolchain.YOSYS, "Yosys 0.70", False),
        (toolchain.OPENSSL, "OpenSSL 3.0.11 19 Sep 2023", False),
        (toolchain.OPENSSL, "OpenSSL 3.10.0", True),
        (toolchain.OPENSSL, "no such command", False),
    ],
)
def test_a_tool_on_path_is_used_only_at_a_suitable_version(
    empty_cache, offer, tool, version, suitable
):
    program = offer(tool.name, version)
    if suitable:
        assert toolchain.find(tool) == program
    else:
        with pytest.raises(ToolchainError, match="KYANITE_NO_DOWNLOAD"):
            toolchain.find(tool)


def test_a_tool_comes_without_what_only_an_unwanted_package_needs():
    tool = toolchain.Tool("a-1", "1.0", companions=("b=2",), without=("viewer",))
    asks = {"a-1": ["viewer", "c >=1,<2", "__glibc"], "b": [], "c": ["a-1 1.*"], "gui": []}
    assert toolchain._needed(tool, asks | {"viewer": ["gui", "c"]}) == {"a-1", "b", "c"}
