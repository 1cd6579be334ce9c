"""Compiles C a file at a time, so that programs which have a file in common share its object."""

from __future__ import annotations

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from kyanite._build import cache, toolchain

_OBJECT = "object.o"
_INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)
_FOR_THE_LINKER = "-Wl,", "-static-", "-shared"


def compiled(
    compiler: Path, sources: Iterable[Path], flags: Sequence[str], outside: object = None
) -> list[Path]:
    """An object for each source. Those of `flags` that only the linker reads are left out.

    The project's headers lie beside the file that names them, or in a folder of an -I flag.
    `outside` stands in the cache's key for any others that `flags` bring in.
    """
    tool = [str(compiler), toolchain.run(compiler, "--version"), platform.machine(), outside]
    paths = [flag for flag in flags if flag.startswith("-I")]
    included = [Path(flag.removeprefix("-I")) for flag in paths]

    def object_of(source: Path) -> Path:
        texts = _with_headers(source, included)
        options = [flag for flag in flags if flag not in paths and _matters(flag, texts)]

        def fill(folder: Path) -> None:
            files = "-x", "c", source, "-o", folder / _OBJECT
            toolchain.run(compiler, *options, *paths, "-c", *files)

        key = [tool, options, texts]
        return cache.ensure(cache.entry("objects", source.stem, key), fill) / _OBJECT

    return [object_of(source) for source in sources]


def _with_headers(source: Path, included: Sequence[Path]) -> list[str]:
    """The texts of the file and of all that it may include, whatever its conditions decide."""
    files, texts = [source], []
    for file in files:
        texts.append(file.read_text(encoding="utf-8"))
        for name in _INCLUDE.findall(texts[-1]):
            places = (folder / name for folder in (file.parent, *included))
            header = next((path.resolve() for path in places if path.is_file()), source)
            if header not in files:
                files.append(header)
    return texts


def _matters(flag: str, texts: Sequence[str]) -> bool:
    # No outside header reads a macro of ours, so it matters only to the files that name it.
    if flag.startswith("-DKYANITE_"):
        name = flag.removeprefix("-D").partition("=")[0]
        return any(name in text for text in texts)
    return not flag.startswith(_FOR_THE_LINKER)
