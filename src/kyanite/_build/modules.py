"""Links the modules that other programs load: the OpenSSL provider and the PKCS#11 module."""

from __future__ import annotations

import os
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kyanite._build import c_objects, cache, host_library, models, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.profiles import Profile
from kyanite.errors import ToolchainError

_FLAGS = (
    *("-std=c11", "-O2", "-fPIC", "-fvisibility=hidden", "-shared", "-pthread"),
    # The model keeps state for each thread, which may outlive a program's use of the module.
    "-Wl,-z,nodelete",
)
_MODEL_FLAGS = ("-static-libstdc++", "-static-libgcc")


class Module(NamedTuple):
    """The names of a module's files, and the folders whose C it is made of beside the driver."""

    file: str
    model: str
    folders: tuple[Path, ...]


def platform_sources(profile: Profile | None) -> list[Path]:
    """What opens a device by name. With a profile, that includes its simulator."""
    return [*host_library.PLATFORM_SOURCES, *[host_library.SIMULATOR_BACKEND] * bool(profile)]


def build(
    module: Module, profile: Profile | None, platform: Sequence[Path], flags: Sequence[str]
) -> Path:
    """A folder in the cache that holds the module, and the model that it loads from beside itself.

    Without a profile there is no model, and the module reaches only real devices.
    """
    includes, libcrypto = development_files(toolchain.find(toolchain.OPENSSL))
    own = [path for each in module.folders for path in sorted(each.iterdir()) if path.is_file()]
    sources = [*(path for path in own if path.suffix == ".c"), *platform, *models.DRIVER_SOURCES]
    included = (*module.folders, *host_library.INCLUDED, SOURCE_ROOT / "sim")
    model = models.build_profile(profile) if profile else None
    options = [*_FLAGS, *flags, *includes]
    if profile:
        options += [*_MODEL_FLAGS, f'-DKYANITE_SIM_PROFILE="{profile.name}"']
    search_path = f"$ORIGIN:{libcrypto.parent}"
    read = dict.fromkeys((*own, *sources, *host_library.headers()))
    texts = [path.read_text("utf-8") for path in read]
    openssl = str(libcrypto.resolve())
    key = [module.file, model and model.parent.name, texts, options, search_path, openssl]

    def fill(folder: Path) -> None:
        if model:
            shutil.copyfile(model, folder / module.model)
            compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
        else:
            compiler = toolchain.c_compiler()
        flags = [*options, *(f"-I{each}" for each in included)]
        toolchain.run(
            compiler,
            *options,
            *("-Xlinker", f"-rpath={search_path}"),
            *(f"-Wl,--version-script={path}" for path in own if path.suffix == ".map"),
            *c_objects.compiled(compiler, sources, flags, openssl),
            libcrypto,
            *[f"-L{folder}", f"-l:{module.model}"] * bool(model),
            *("-ldl", "-o", folder / module.file),
        )
        _end_search_path(folder / module.file, search_path)

    return cache.ensure(cache.entry("providers", profile.name if profile else "real", key), fill)


def _end_search_path(module: Path, last: str) -> None:
    """Cut the RPATH after `last`. conda's compiler adds its own folder, with another libcrypto."""
    kept = os.fsencode(last)
    module.write_bytes(module.read_bytes().replace(kept + b":", kept + b"\0"))


def development_files(openssl: Path) -> tuple[list[str], Path]:
    """The compiler flags that find the headers of this `openssl`, and its libcrypto."""
    prefix = openssl.resolve().parents[1]
    architecture = sysconfig.get_config_var("MULTIARCH") or ""
    libraries = (prefix / name / "libcrypto.so" for name in (f"lib/{architecture}", "lib64", "lib"))
    libcrypto = next((path for path in libraries if path.exists()), None)
    if libcrypto is None or not (prefix / "include" / "openssl" / "core_dispatch.h").exists():
        raise ToolchainError(
            f"{openssl} has no headers and libcrypto.so under {prefix}; "
            "install its development package, such as libssl-dev or openssl-devel"
        )
    # The system's folder also holds a C library, which must not hide the compiler's own.
    flag = "-idirafter" if prefix == Path("/usr") else "-isystem"
    return [flag, str(prefix / "include"), flag, str(prefix / "include" / architecture)], libcrypto
