"""The package works when it is installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import full_only
from support.places import CHECKOUT


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built(source, *options):
    run(sys.executable, "-m", "build", *options, cwd=source)
    (wheel,) = source.glob("dist/*.whl")
    return wheel


def from_wheel(source):
    return built(source, "--wheel")


def from_sdist(source):
    # With no options, `build` makes the wheel from the source distribution.
    return built(source)


def from_git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *identity, "commit", "--no-gpg-sign", "-m", "Test", cwd=source)
    return f"git+{source.as_uri()}"


@full_only
@pytest.mark.parametrize(
    ("package", "alone"), [(from_wheel, True), (from_sdist, False), (from_git_url, False)]
)
def test_the_installed_command_works(package, alone, tmp_path):
    """A package that is installed `alone` borrows its dependencies from this environment."""
    source, programs = tmp_path / "source", tmp_path / "venv" / "bin"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    requirement = package(source)
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    run(*pip, "install", "--no-compile", *["--no-deps"] * alone, requirement, cwd=tmp_path)
    if alone:
        # Python reads no .pth file in a folder that one names, so the checkout stays out of reach.
        [packages] = tmp_path.glob("venv/lib/*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)

    run(programs / "kyanite", "export", "ip", cwd=tmp_path)
    assert (tmp_path / "ip" / "sw" / "driver" / "kyanite.h").exists()
    table = run(programs / "kyanite", "demo", cwd=tmp_path)
    assert "ML-KEM-768" in table and "ML-DSA-65" in table
