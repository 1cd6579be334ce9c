"""Makes exports, and runs their benches as an integrator would."""

import os
import shlex
import subprocess

from kyanite._build import toolchain
from kyanite.cli.main import main


def exported(folder, options):
    """`options` are a profile's name and any flags."""
    assert main(["export", "--profile", *shlex.split(options), str(folder)]) == 0
    return folder


def run_bench(folder, simulator, *settings):
    """The finished `make`, whose `stdout` has both of its streams."""
    tool = toolchain.find({"verilator": toolchain.VERILATOR, "icarus": toolchain.ICARUS}[simulator])
    # The flags of a `make` that runs the tests would reach this one.
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    return subprocess.run(
        ["make", "-C", folder / "tb", f"SIM={simulator}", *settings],
        env=environment | {"PATH": os.pathsep.join([str(tool.parent), os.environ["PATH"]])},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def plant(path, right, wrong):
    text = path.read_text()
    assert right in text
    path.write_text(text.replace(right, wrong, 1))
