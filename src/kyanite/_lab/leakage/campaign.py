"""Runs the batches of a campaign, and keeps what they add up to in a file, to resume from."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from kyanite._build import cache
from kyanite._lab.jobs import Pool
from kyanite._lab.leakage import batch, campaign_file
from kyanite._lab.leakage.core import model
from kyanite._lab.leakage.moments import Moments
from kyanite._lab.leakage.results import Campaign
from kyanite._lab.leakage.settings import Settings

_SAVE_SECONDS = 60
# Handing over the sums takes about as long as a batch does, so a long set has large jobs.
_JOBS_PER_WORKER, _MOST_BATCHES = 3, 36

#: Told the set that is running, and how many of its traces are done.
Progress = Callable[[int, int], None]


def is_current(campaign: Campaign) -> bool:
    """Whether it ran on this RTL, with this lab. If not, it can be reported but not extended."""
    return campaign.fingerprint == model(campaign.settings).fingerprint


def scratch_file(settings: Settings) -> Path:
    """Where the same command finds its unfinished campaign again."""
    content = [campaign_file.VERSION, asdict(settings), model(settings).fingerprint]
    path = cache.entry("campaigns", f"{settings.alg}-{settings.op}", content)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def run(settings: Settings, path: Path, pool: Pool, progress: Progress) -> Campaign:
    """Go on from the file, if there is one. A campaign that is not current is left as it is."""
    sliced, nothing = model(settings), (Moments.empty(settings.order),) * 2
    if path.exists():
        campaign = campaign_file.load(settings, path)
    else:
        campaign = Campaign(settings, sliced.fingerprint, sliced.signals, nothing)
    if not is_current(campaign):
        return campaign
    saved, saved_at, fixed = campaign, time.monotonic(), None
    try:
        for which in (0, 1):
            if which and not campaign.done[1]:
                first, second = campaign.moments
                campaign = replace(campaign, moments=(first, second.at(campaign.peaks())))
            left = campaign.left(which)
            if not left or (which and not len(campaign.moments[1].points)):
                continue
            campaign_file.check_writable(path)  # only here: a finished campaign may be read-only
            progress(which, campaign.traces(which))
            fixed = fixed or batch.make_fixed(settings)
            shares = _shared_out(left, pool.width)
            jobs = (batch.Batches(settings, sliced.fingerprint, fixed, which, at) for at in shares)
            for done in pool.run(batch.run, jobs):
                campaign = campaign.adding(done.job, *done.result())
                progress(which, campaign.traces(which))
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    campaign_file.save(campaign, path)
                    saved, saved_at = campaign, time.monotonic()
    finally:
        if campaign.done != saved.done:
            campaign_file.save(campaign, path)
    return campaign


def _shared_out(batches: list[int], workers: int) -> list[tuple[int, ...]]:
    """Into jobs of nearly one size, and equally many for each worker."""
    rounds = max(_JOBS_PER_WORKER, -(-len(batches) // (workers * _MOST_BATCHES)))
    jobs = min(len(batches), rounds * workers)
    return [tuple(batches[first::jobs]) for first in range(jobs)]
