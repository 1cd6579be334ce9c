"""A campaign's file: NumPy's archive of the sums, with a header in JSON."""

from __future__ import annotations

import hashlib
import json
import secrets
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from kyanite._lab.leakage.moments import Moments
from kyanite._lab.leakage.results import Campaign
from kyanite._lab.leakage.settings import Settings
from kyanite._lab.leakage.sliced import Signals
from kyanite.errors import InputError

VERSION = 3
_FORMAT = "kyanite leak"

# A file of version 2 names no signal. They are those of the one release that wrote it, which are
# listed with "if" and a flaw behind those that the flaw adds.
_VERSION_2_GROUPS = Path(__file__).with_name("version2_groups.txt")
_VERSION_2_BITS = 38_206
_VERSION_2_FLAW_BITS = {"shared-register": 49, "unmasked-verdict": 1}
_VERSION_2_SETTINGS = {"from_slot": False, "profile": "masked"}


def check_writable(path: Path) -> None:
    """Refuse a file that could not be put in place once the work is done."""
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        cause = f"cannot write in its directory: {error.strerror}"
        raise InputError(f"{path}: {cause}", "output") from None


def save(campaign: Campaign, path: Path) -> None:
    header = {
        "format": _FORMAT,
        "version": VERSION,
        "settings": asdict(campaign.settings),
        "fingerprint": campaign.fingerprint,
        "signals": asdict(campaign.signals),
        "cycles": campaign.cycles,
        "done": list(map(sorted, campaign.done)),
    }
    arrays: dict[str, Any] = {"header": json.dumps(header), "watched": campaign.watched}
    for which, moments in enumerate(campaign.moments):
        arrays |= {f"points{which}": moments.points, f"sums{which}": moments.sums}
    draft = path.with_name(f".kyanite-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            np.savez(file, digest=_digest(arrays), **arrays)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}", "output") from None
    finally:
        draft.unlink(missing_ok=True)


def load(settings: Settings, path: Path) -> Campaign:
    """The campaign in a file, which must have been started with these settings."""
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as archive:
                header = json.loads(str(archive["header"]))
                _check_header(header, settings, path)
                arrays = dict(archive)
            if str(arrays.pop("digest")) != _digest(arrays):
                raise ValueError
        except InputError:
            raise
        except Exception:  # those of the archive, its compressions and NumPy share no base class
            raise InputError(f"{path}: not a campaign file, or a damaged one", "campaign") from None
    moments = tuple(Moments(arrays[f"points{at}"], arrays[f"sums{at}"]) for at in (0, 1))
    done, timing = tuple(map(frozenset, header["done"])), (header["cycles"], arrays["watched"])
    if header["version"] == VERSION:
        signals = Signals(tuple(header["signals"]["groups"]), header["signals"]["bits"])
    else:
        signals = _version_2_signals(settings)
    campaign = Campaign(settings, header["fingerprint"], signals, moments, done, *timing)
    # The last point is the total, in one of the last cycles. A trace that is cut short has no wipe.
    wipe = range(min(campaign.cycles, len(campaign.watched) - 1), len(campaign.watched))
    for cycle, group in zip(*campaign.locate(moments[0].points[-1:]), strict=True):
        if group != len(signals.groups) or int(cycle) not in wipe:
            cause = "that campaign ran on RTL that was never released, and names no signals"
            raise InputError(f"{path}: {cause}", "campaign")
    return campaign


def _version_2_signals(settings: Settings) -> Signals:
    lines = _VERSION_2_GROUPS.read_text(encoding="utf-8").splitlines()
    rows = (line.partition(" if ") for line in lines)
    groups = tuple(name for name, _, flaw in rows if flaw in ("", *settings.flaws))
    return Signals(
        groups, _VERSION_2_BITS + sum(map(_VERSION_2_FLAW_BITS.__getitem__, settings.flaws))
    )


def _digest(arrays: Mapping[str, Any]) -> str:
    """The archive's own checksums miss an array that was lost, or rewritten as a whole."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        array = np.ascontiguousarray(arrays[name])
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()


def _check_header(header: dict[str, Any], settings: Settings, path: Path) -> None:
    if header["format"] != _FORMAT:
        raise ValueError
    if header["version"] not in (2, VERSION):
        found = f"version {header['version']}"
        raise InputError(f"{path}: a campaign file of {found}, not 2 or {VERSION}", "campaign")
    stored = _VERSION_2_SETTINGS | header["settings"]
    for name, wanted in json.loads(json.dumps(asdict(settings))).items():
        if (found := stored[name]) != wanted:
            difference = f"{name} {json.dumps(found)}, not {json.dumps(wanted)}"
            raise InputError(
                f"{path}: that campaign has {difference}; name another file", "campaign"
            )
