"""What `kyanite provider` and `kyanite pkcs11` share: each hands out a module in a folder."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.errors import InputError


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    """Add DIR and `--force`."""
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    parser.add_argument("--force", action="store_true", help="overwrite files that exist")


def install(
    args: argparse.Namespace,
    names: Sequence[str],
    build: Callable[[], Path],
    others: Mapping[str, bytes],
) -> None:
    """Write to DIR the `names` from the folder that `build` gives, and the `others`."""
    folder: Path = args.folder.resolve()
    outputs = {name: Output(str(folder / name), key=True) for name in (*names, *others)}
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{args.folder}: is not a directory", "output")
    folder.mkdir(parents=True, exist_ok=True)
    check_outputs(list(outputs.values()), [], force=args.force)
    built = build()
    contents = {**{name: (built / name).read_bytes() for name in names}, **others}
    write_outputs({outputs[name]: data for name, data in contents.items()}, force=args.force)


def absolute(device: str) -> str:
    """The name of a real device for a program that works in another folder."""
    scheme, path = device.split(":", 1)
    if not path:
        raise InputError(f"{scheme}: must be followed by a path", "device")
    return f"{scheme}:{Path(path).absolute()}"


def shell_word(text: str) -> str:
    """Quote for any POSIX shell. printf spells what a terminal would obey, or lose in a copy."""
    word = ""
    for is_printable, characters in groupby(text, str.isprintable):
        run = "".join(characters)
        escapes = "".join(f"\\{byte:03o}" for byte in os.fsencode(run))
        word += shlex.quote(run) if is_printable else f"\"$(printf '{escapes}')\""
    return word
