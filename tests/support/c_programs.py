"""Builds a test in C with the driver and a simulated core, and runs it under sanitizers."""

from kyanite._build import c_objects, host_library, models, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.front_ends import Attachment
from kyanite._spec.profiles import PROFILES
from support.places import TESTS

DRIVER, PLATFORM = SOURCE_ROOT / "sw" / "driver", SOURCE_ROOT / "sw" / "platform"

_DEFAULT = Attachment()
_FLAGS = (
    *("-std=c11", "-g", "-Wall", "-Wextra", "-Werror"),
    *("-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
)
_STATIC = ("-static-libasan", "-static-libubsan", "-static-libstdc++")


def _build(folder, sources, flags=(), driver=DRIVER, libraries=()):
    compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
    common = [*_FLAGS, *(f"-I{p}" for p in (driver, PLATFORM, SOURCE_ROOT / "sim", TESTS / "sw"))]
    own = [driver / path.name for path in models.DRIVER_SOURCES]
    objects = c_objects.compiled(compiler, sources, [*common, *flags])
    objects += c_objects.compiled(compiler, own, common)
    toolchain.run(compiler, *_FLAGS, *_STATIC, *flags, *objects, *libraries, "-o", folder / "test")
    return folder / "test"


def build_on_platform(folder, source):
    """A program that can open any real device by name, and has no model."""
    return _build(folder, [source, *host_library.PLATFORM_SOURCES], ["-pthread"])


def assert_passes(
    folder, profile, *sources, flags=(), libraries=(), driver=DRIVER, attachment=_DEFAULT
):
    """`sources` may include tests/sw/check.h. `driver` is a changed copy of sw/driver."""
    model = models.build_profile(PROFILES[profile], attachment)
    program = _build(folder, sources, flags, driver, [*libraries, model])
    assert toolchain.run(program) == "passed\n"
