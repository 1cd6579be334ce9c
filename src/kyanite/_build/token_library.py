"""Builds sw/token for Python. The provider and the PKCS#11 module compile its sources in."""

from __future__ import annotations

from pathlib import Path

from kyanite._build import cache, host_library, models, modules, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import Profile

FOLDER = SOURCE_ROOT / "sw" / "token"
#: They need the driver, the platform, threads and libcrypto.
SOURCES = tuple(sorted(FOLDER.glob("*.c")))

_LIBRARY = "kyanite-token.so"
_FLAGS = ("-std=c11", "-O1", "-fPIC", "-shared", "-pthread", "-Wl,-Bsymbolic", "-Wl,--no-undefined")


def headers() -> list[Path]:
    """Those of the library itself."""
    return sorted(FOLDER.glob("*.h"))


def build(profile: Profile | None) -> Path:
    """The shared library, for the simulator of one profile or else for real devices."""
    includes, libcrypto = modules.development_files(toolchain.find(toolchain.OPENSSL))
    sources, options = list(SOURCES), [*_FLAGS, *includes, f"-Wl,-rpath,{libcrypto.parent}"]
    if profile:
        sources += modules.platform_sources(profile)
        options.append(f'-DKYANITE_SIM_PROFILE="{profile.name}"')
    driver = models.build_profile(profile) if profile else host_library.build()
    texts = [path.read_text("utf-8") for path in (*sources, *headers(), *host_library.headers())]

    def fill(folder: Path) -> None:
        toolchain.run(
            toolchain.c_compiler(),
            *(*options, *(f"-I{each}" for each in (*host_library.INCLUDED, SOURCE_ROOT / "sim"))),
            *(*toolchain.as_c(*sources), driver, libcrypto, "-o", folder / _LIBRARY),
        )

    key = [texts, options, str(driver), str(libcrypto.resolve())]
    entry = cache.entry("models", f"token-{profile.name if profile else 'real'}", key)
    return cache.ensure(entry, fill) / _LIBRARY
