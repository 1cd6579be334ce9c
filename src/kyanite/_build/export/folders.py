"""Writes a profile's RTL, driver, bench and manual into a folder that needs no Python."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from kyanite._build import manifest
from kyanite._build.export import bench, constraints, ip_xact, manual, packaging
from kyanite._build.export.cases import coprocessor
from kyanite._build.export.design import Design
from kyanite._build.export.options import DEFAULTS, Options
from kyanite._build.paths import SOURCE_ROOT
from kyanite._programs import check_rom
from kyanite._spec.profiles import Profile
from kyanite.errors import InputError

# In the format of sha256sum. It tells an earlier export from somebody's own files.
_MANIFEST = "kyanite.sha256"
_DRAFT = ".kyanite-draft"  # one name, so that the next export clears what a failed one left


def _coprocessors(folder: str, pattern: str) -> list[str]:
    """A packaged folder's files, less those of the other cores."""
    names = sorted(path.name for path in (SOURCE_ROOT / folder).glob(pattern))
    return [f"{folder}/{name}" for name in names if "k163" not in name and "rlwe" not in name]


_COPIED = (
    "LICENSE",
    *(
        f"docs/{page}.md"
        for page in ("use/programs", "use/hybrid", "use/saber", "evidence/assurance", "glossary")
    ),
    *_coprocessors("docs/integrate", "*.md"),
    "rtl/bus/kyanite.rdl",
    *_coprocessors("sw/driver", "*.[ch]"),
    *_coprocessors("sw/platform", "*.[ch]"),
)


def export(profile: Profile, folder: Path, options: Options = DEFAULTS) -> None:
    """Export one profile of the coprocessor."""
    check_rom(profile)
    rtl = manifest.sources(profile, attachment=options.attachment, program_ram=options.program_ram)
    cases = coprocessor.cases(profile, options.attachment)
    write_export(Design(profile.name, options, rtl, _COPIED, cases), folder)


def write_export(design: Design, folder: Path) -> None:
    """Write into a new folder, or over an earlier export."""
    earlier = _unchanged_files(folder)
    files = {path: text.encode() for path, text in _texts(design).items()}

    for path in files:
        if path not in earlier and os.path.lexists(folder / path):
            raise InputError(
                f"{folder / path} has been edited or added since the last export", "exists"
            )
    # Wherever this stops, each file is whole and the manifest knows it, as old or as new.
    digests = {path: _digest(data) for path, data in files.items()}
    _write_whole(folder / _MANIFEST, _manifest([*earlier.items(), *digests.items()]))
    for path in earlier.keys() - files.keys():
        (folder / path).unlink()
    for path, data in files.items():
        _write_whole(folder / path, data)
    _write_whole(folder / _MANIFEST, _manifest(digests.items()))


def _texts(design: Design) -> dict[str, str]:
    renamed = design.options.renamed
    hardware = packaging.sources(design) | bench.files(design)
    return {
        **{renamed(path): renamed(text) for path, text in hardware.items()},
        "files.f": "".join(f"{path}\n" for path in design.paths),
        "README.md": manual.readme(design),
        "kyanite.core": packaging.fusesoc_core(design),
        "kyanite.xml": ip_xact.component(design),
        **constraints.files(design),
        **manual.copies(design),
    }


def _manifest(digests: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{digest}  {path}\n" for path, digest in sorted(set(digests))).encode()


def _write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(_DRAFT)
    draft.unlink(missing_ok=True)
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}", "output") from None
    finally:
        draft.unlink(missing_ok=True)


def _unchanged_files(folder: Path) -> dict[str, str]:
    """What an earlier export wrote, and nobody has edited, with each file's digest."""
    if not folder.exists() or all(path.name == _DRAFT for path in folder.iterdir()):
        return {}
    if not (folder / _MANIFEST).is_file():
        raise InputError(f"{folder} is not empty, and holds no earlier export", "exists")
    listed = (folder / _MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    return {
        path: digest
        for digest, _, path in (line.partition("  ") for line in listed)
        if (folder / path).resolve().is_relative_to(folder.resolve())
        and (folder / path).is_file()
        and _digest((folder / path).read_bytes()) == digest
    }


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
