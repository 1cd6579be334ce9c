"""Runs a campaign's faults in batches, and keeps their outcomes in a file, to resume from."""

from __future__ import annotations

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kyanite._build import cache
from kyanite._lab.faults import bench
from kyanite._lab.faults.faults import Fault
from kyanite._lab.faults.inputs import Input
from kyanite._lab.faults.judge import Judge
from kyanite._lab.faults.model import model
from kyanite._lab.faults.outcomes import Outcome
from kyanite._lab.faults.plans import Injection
from kyanite._lab.jobs import Pool
from kyanite._lab.leakage.campaign_file import check_writable
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InputError, KyaniteError

VERSION = 1
_FORMAT = "kyanite fault"
_SAVE_SECONDS = 20
# A batch pays for up to two golden runs, and is lost whole if it is interrupted.
_SMALLEST_BATCH, _LARGEST_BATCH = 50, 400


@dataclass(frozen=True)
class Settings:
    """All that an outcome depends on, besides its input's name, its fault and the fingerprint."""

    alg: str
    op: str
    profile: str
    seed: int

    def __str__(self) -> str:
        return f"{self.alg} {self.op} on {self.profile}, seed {self.seed}"

    def fingerprint(self) -> str:
        """Of the RTL, the driver and this lab."""
        texts = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
        return _digest([model(PROFILES[self.profile]).fingerprint, *map(bytes.hex, texts)])


@dataclass(frozen=True)
class Batch:
    """One job. A worker builds its own bench, which must be the same."""

    settings: Settings
    fingerprint: str
    input: Input
    faults: Sequence[Fault]


def run_batch(batch: Batch) -> list[Outcome]:
    if batch.settings.fingerprint() != batch.fingerprint:
        raise KyaniteError("a worker has other RTL, or another version of Kyanite")
    built, input = model(PROFILES[batch.settings.profile]), batch.input
    golden, reports = bench.run(built, input.commands, input.tested, batch.faults)
    return list(map(Judge(golden, input.tested, input.signs), reports))


def scratch_file(settings: Settings) -> Path:
    """Where the same command finds its unfinished campaign again."""
    content = [_FORMAT, VERSION, asdict(settings), settings.fingerprint()]
    path = cache.entry("campaigns", f"{settings.alg}-{settings.op}", content)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def run(
    settings: Settings,
    plan: Sequence[Injection],
    path: Path,
    pool: Pool,
    progress: Callable[[int], None],
) -> list[Outcome]:
    """The outcome of each injection. Those that the file has are not run again, whichever plan
    they came from. `progress` is told how many are done.
    """
    fingerprint = settings.fingerprint()
    known = _load(path, settings, fingerprint) if path.exists() else {}
    keys = [_key(target.input, fault) for target, fault in plan]
    left = {key: each for key, each in zip(keys, plan, strict=True) if key not in known}
    if left:
        check_writable(path)  # only here: a finished campaign may be read-only
    saved, saved_at = len(known), time.monotonic()
    done = len(plan) - len(left)
    batches = (Batch(settings, fingerprint, *each) for each in _divide(list(left.values()), pool))
    try:
        progress(done)
        for ended in pool.run(run_batch, batches):
            for fault, outcome in zip(ended.job.faults, ended.result(), strict=True):
                known[_key(ended.job.input, fault)] = outcome
            progress(done := done + len(ended.job.faults))
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                _save(path, settings, fingerprint, known)
                saved, saved_at = len(known), time.monotonic()
    finally:
        if len(known) != saved:
            _save(path, settings, fingerprint, known)
    return [known[key] for key in keys]


def _key(input: Input, fault: Fault) -> str:
    return f"{input.name} {fault}"


def _divide(left: Sequence[Injection], pool: Pool) -> Iterator[tuple[Input, list[Fault]]]:
    """Early faults come first: they have the furthest to run, and their batches end soonest."""
    size = min(max(len(left) // (4 * pool.width), _SMALLEST_BATCH), _LARGEST_BATCH)
    by_target = defaultdict(list)
    for target, fault in sorted(left, key=lambda injection: injection[1].cycle):
        by_target[target].append(fault)
    for start in range(0, len(left), size):
        for target, faults in by_target.items():
            if faults[start : start + size]:
                yield target.input, faults[start : start + size]


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _save(path: Path, settings: Settings, fingerprint: str, known: dict[str, Outcome]) -> None:
    content = {"format": _FORMAT, "version": VERSION, "settings": asdict(settings)}
    content |= {"fingerprint": fingerprint, "outcomes": known}
    try:
        with TemporaryDirectory(prefix=".kyanite-", dir=path.parent) as folder:
            draft = Path(folder) / "draft"
            draft.write_text(json.dumps(content | {"digest": _digest(content)}, indent=0), "ascii")
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}", "output") from None


def _load(path: Path, settings: Settings, fingerprint: str) -> dict[str, Outcome]:
    def refusal(cause: str) -> InputError:
        return InputError(f"{path}: {cause}", "campaign")

    try:
        content = json.loads(path.read_bytes())
        is_ours, version = content["format"] == _FORMAT, content["version"]
    except (ValueError, TypeError, KeyError, RecursionError):
        is_ours = False
    if is_ours and version != VERSION:
        raise refusal(f"a campaign file of version {version}, not {VERSION}")
    if not is_ours or content.pop("digest", None) != _digest(content):
        raise refusal("not a campaign file of `kyanite fault`, or a damaged one")
    for name, wanted in asdict(settings).items():
        if (found := content["settings"][name]) != wanted:
            raise refusal(f"that campaign has {name} {found}, not {wanted}; name another file")
    if content["fingerprint"] != fingerprint:
        raise refusal("that campaign ran on other RTL, or another version of Kyanite")
    return {key: Outcome(outcome) for key, outcome in content["outcomes"].items()}
