"""Programs that a release assembled run unchanged: from Python, from C, and on the registers."""

import copy
import functools
import hashlib
import subprocess
from pathlib import Path

import pytest
from dilithium_py import dilithium
from kyber_py import kyber
from support import FULL, SIZES, flip
from support.releases import RELEASES, stored

from kyanite import microcode
from kyanite._build import models, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InvalidSignature

BUFFERS = ("public_key", "private_key", "seed", "data", "output", "message")
# Only the long run has models of the builds with one scheme.
IMAGES = [path for path in stored("programs/*/*.kyp") if FULL or path.parent.name in SIZES]


def fed(oracle, *randomness):
    oracle, supply = copy.copy(oracle), iter(randomness)
    oracle.random_bytes = lambda _: next(supply)
    return oracle


@functools.cache
def cases(scheme):
    """For each operation, pairs of inputs and outputs. None stands for a refusal."""
    d, z, m = (hashlib.sha3_256(f"{scheme} {name}".encode()).digest() for name in "dzm")
    if scheme.startswith("Kyber"):
        oracle = getattr(kyber, scheme)
        ek, dk = fed(oracle, d, z).keygen()
        k, c = fed(oracle, m).encaps(ek)
        return {
            "keygen": [({"seed": d + z}, {"public_key": ek, "private_key": dk})],
            "encaps": [({"public_key": ek, "seed": m}, {"data": c, "output": k})],
            "decaps": [
                ({"private_key": dk, "data": data}, {"output": oracle.decaps(dk, data)})
                for data in (c, flip(c, -1))
            ],
        }
    oracle = getattr(dilithium, scheme)
    pk, sk = fed(oracle, d).keygen()
    sig = oracle.sign(sk, m)
    return {
        "keygen": [({"seed": d}, {"public_key": pk, "private_key": sk})],
        "sign": [({"private_key": sk, "message": m}, {"data": sig})],
        "verify": [
            ({"public_key": pk, "data": sig, "message": m}, {}),
            ({"public_key": pk, "data": sig, "message": flip(m, 0)}, None),
        ],
    }


def cases_of(path):
    scheme, operation = path.stem.split("-")
    return cases(scheme)[operation]


def in_order(buffers):
    return b"".join(buffers.get(name, b"") for name in BUFFERS)


def name(path):
    return f"{path.parents[2].name}-{path.parent.name}-{path.stem}"


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))

    @functools.cache
    def build(profile):
        program = tmp_path_factory.mktemp(profile) / "run_stored"
        toolchain.run(
            compiler,
            *("-std=c11", "-Wall", "-Wextra", "-Werror", "-static-libstdc++", "-o", program),
            *(f"-I{SOURCE_ROOT / 'sw' / 'driver'}", f"-I{SOURCE_ROOT / 'sim'}"),
            *toolchain.as_c(Path(__file__).with_name("run_stored.c")),
            models.build_profile(PROFILES[profile]),
        )
        return program

    return build


@pytest.mark.parametrize("path", IMAGES, ids=name)
def test_from_python(path):
    image = microcode.Image.from_bytes(path.read_bytes())
    assert (image.profile, image.to_bytes()) == (path.parent.name, path.read_bytes())
    for inputs, outputs in cases_of(path):
        if outputs is None:
            with pytest.raises(InvalidSignature):
                microcode.run(image, **inputs)
        else:
            assert microcode.run(image, **inputs) == outputs


@pytest.mark.parametrize("route", ["driver", "registers"])
@pytest.mark.parametrize("path", [p for p in IMAGES if p.is_relative_to(RELEASES[0])], ids=name)
def test_format_1_from_c(firmware, path, route):
    for inputs, outputs in cases_of(path):
        command = [firmware(path.parent.name), route, path]
        done = subprocess.run(command, input=in_order(inputs), capture_output=True)
        expected = (1, b"") if outputs is None else (0, in_order(outputs))
        assert (done.returncode, done.stdout) == expected, done.stderr
