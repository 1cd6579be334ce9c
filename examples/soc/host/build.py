"""Builds the board's simulator and the firmware, each cached by its content."""

from __future__ import annotations

from pathlib import Path

import pythondata_cpu_vexriscv

from kyanite._build import cache, cores, models, toolchain, verilated

from . import image, layout

ROOT = Path(__file__).resolve().parents[1]
FIRMWARE = ROOT / "firmware"
BOARD = ROOT / "sim" / "board.cpp"

# The package with the version in its name is the bare compiler, with no sysroot for the host.
# The firmware is freestanding, so it needs none of the host's run-time libraries.
CLANG = toolchain.Tool("clang-22", "22.1", companions=("lld=22.1",), without=("compiler-rt22",))

_PROCESSOR = Path(pythondata_cpu_vexriscv.data_location) / "VexRiscv_Full.v"
_DRIVER = models.DRIVER_SOURCES[0].parent
_PLATFORM = _DRIVER.parent / "platform"

_VERILATOR_FLAGS = (
    *("--top-module", "soc_top", "--prefix", "Vsoc", "-O3", "--assert"),
    *("--x-initial", "unique", "--public-ignore"),
)
_C_FLAGS = (
    *("--target=riscv32-unknown-elf", "-march=rv32im_zicsr_zifencei", "-mtune=rocket"),
    *("-std=c11", "-O2", "-ffreestanding", "-ffunction-sections", "-fdata-sections"),
    *("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"),
    f"-DFLASH_BYTES={layout.FLASH_BYTES}",
)
# A command's path crosses the driver's files, and on this processor each crossing misses the cache.
_DRIVER_FLAGS = ("-flto",)
_LINK_FLAGS = ("-nostdlib", "-fuse-ld=lld", "-Wl,--gc-sections", "-Wl,--oformat=binary")

# Every other C file is linked into each of these.
_PROGRAMS = ("boot.c", "exchange.c", "measure.c", "offload.c")


def rtl(profile: str) -> dict[str, str]:
    """The system's sources around a profile of the coprocessor, in compile order."""
    folder = ROOT / "rtl"
    first = [folder / "processor.vlt", folder / "soc_pkg.sv"]
    paths = dict.fromkeys([*first, _PROCESSOR, *sorted(folder.glob("*.sv"))])
    return cores.rtl(profile) | {f"soc/{path.name}": _text(path) for path in paths}


def board(profile: str) -> Path:
    """The program that simulates the system."""
    bench = {BOARD.name: _text(BOARD)}
    return verilated.program(f"soc-{profile}", rtl(profile), [_VERILATOR_FLAGS], bench)


def program(source: Path, *, in_image: bool = False) -> bytes:
    """The program whose `main` is in `source`, to run from reset or as the code of an image."""
    origin, limit = 0, layout.LOADED_IMAGE
    if in_image:
        origin, limit = layout.LOADED_IMAGE + image.HEADER.size, layout.VENDOR_KEY
    symbols = layout.SYMBOLS | {"origin": origin, "limit": limit}
    flags = [*_LINK_FLAGS, *(f"-Wl,--defsym={name}={value}" for name, value in symbols.items())]
    script, objects = FIRMWARE / "link.ld", [*_firmware_objects(), *_driver_objects()]

    def fill(folder: Path) -> None:
        _clang(*flags, "-T", script, source, *objects, "-o", "program.bin", cwd=folder)

    key = [_text(source), _text(script), flags, [path.parent.name for path in objects]]
    return (cache.ensure(cache.entry("soc", source.stem, key), fill) / "program.bin").read_bytes()


def _firmware_objects() -> list[Path]:
    sources = sorted(FIRMWARE.rglob("*.[cS]"))
    return _objects("firmware", [path for path in sources if path.name not in _PROGRAMS], ())


def _driver_objects() -> list[Path]:
    sources = [*models.DRIVER_SOURCES, _PLATFORM / "kyanite_bare_metal.c"]
    return _objects("driver", sources, _DRIVER_FLAGS)


def _objects(name: str, sources: list[Path], flags: tuple[str, ...]) -> list[Path]:
    headers = [path for top in (FIRMWARE, _DRIVER, _PLATFORM) for path in sorted(top.rglob("*.h"))]
    texts = [(path.name, _text(path)) for path in (*sources, *headers)]
    entry = cache.entry("soc", name, [texts, _C_FLAGS, flags, CLANG.specs])
    folder = cache.ensure(entry, lambda folder: _clang("-c", *flags, *sources, cwd=folder))
    return sorted(folder.glob("*.o"))


def _clang(*arguments: str | Path, cwd: Path) -> None:
    includes = f"-I{FIRMWARE}", f"-I{_DRIVER}", f"-I{_PLATFORM}"
    toolchain.run(toolchain.find(CLANG), *_C_FLAGS, *includes, *arguments, cwd=cwd)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
