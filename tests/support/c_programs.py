"""Builds a test in C with the driver and a simulated core, and runs it under sanitizers."""

from kyanite._build import cache, host_library, models, toolchain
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


def _compiler():
    return toolchain.compiler(toolchain.find(toolchain.VERILATOR))


def _driver_objects(driver):
    sources = [driver / path.name for path in models.DRIVER_SOURCES]
    texts = [path.read_text() for path in (*sources, *sorted(driver.glob("*.h")))]

    def fill(folder):
        toolchain.run(_compiler(), *_FLAGS, "-c", *toolchain.as_c(*sources)[:-2], cwd=folder)

    entry = cache.entry("tests", "driver", [texts, _FLAGS, str(_compiler())])
    return sorted(cache.ensure(entry, fill).glob("*.o"))


def _build(folder, sources, flags=(), driver=DRIVER, libraries=()):
    included = (driver, PLATFORM, SOURCE_ROOT / "sim", TESTS / "sw")
    toolchain.run(
        _compiler(),
        *(*_FLAGS, *_STATIC, *flags, *(f"-I{path}" for path in included)),
        *(*toolchain.as_c(*sources), *_driver_objects(driver)),
        *(*libraries, "-o", folder / "test"),
    )
    return folder / "test"


def build_on_platform(folder, source):
    """A program that can open any real device by name, and has no model."""
    return _build(folder, [source, *host_library.PLATFORM_SOURCES], ["-pthread"])


def assert_passes(folder, profile, *sources, flags=(), driver=DRIVER, attachment=_DEFAULT):
    """`sources` may include tests/sw/check.h. `driver` is a changed copy of sw/driver."""
    model = models.build_profile(PROFILES[profile], attachment)
    assert toolchain.run(_build(folder, sources, flags, driver, [model])) == "passed\n"
