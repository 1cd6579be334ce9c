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
    common = _common_objects()

    def fill(folder: Path) -> None:
        inputs = [source, *sorted(common.glob("*.o"))]
        _clang(*flags, "-T", FIRMWARE / "link.ld", *inputs, "-o", "program.bin", cwd=folder)

    entry = cache.entry("soc", source.stem, [_text(source), flags, common.name])
    return (cache.ensure(entry, fill) / "program.bin").read_bytes()


def _common_objects() -> Path:
    inputs = [*sorted(FIRMWARE.rglob("*.*")), *models.DRIVER_SOURCES, *sorted(_DRIVER.glob("*.h"))]
    inputs += [*sorted(_PLATFORM.glob("kyanite_bare_metal.*")), _PLATFORM / "kyanite_barrier.h"]
    inputs = [path for path in inputs if path.suffix in (".c", ".h", ".S", ".ld")]
    sources = [
        path for path in inputs if path.suffix in (".c", ".S") and path.name not in _PROGRAMS
    ]
    key = [[(path.name, _text(path)) for path in inputs], _C_FLAGS, CLANG.specs]
    entry = cache.entry("soc", "firmware", key)
    return cache.ensure(entry, lambda folder: _clang("-c", *sources, cwd=folder))


def _clang(*arguments: str | Path, cwd: Path) -> None:
    includes = f"-I{FIRMWARE}", f"-I{_DRIVER}", f"-I{_PLATFORM}"
    toolchain.run(toolchain.find(CLANG), *_C_FLAGS, *includes, *arguments, cwd=cwd)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
