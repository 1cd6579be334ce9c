"""What a page can ask for. A region is a function of a `Sheet` and of its marker's arguments."""

from __future__ import annotations

from collections.abc import Callable

from kyanite._lab.evidence.regions import area, checks, cycles, faults, speed, summary, sweeps

REGIONS: dict[str, Callable[..., str]] = {
    "ages": summary.ages,
    "area": area.xilinx,
    "cells": area.cells,
    "clock": area.ecp5,
    "cycles": cycles.side_by_side,
    "fault-examples": faults.examples,
    "fault-ports": faults.ports,
    "fault-shadows": faults.shadows,
    "faults": faults.campaigns,
    "figure": summary.figure,
    "fuzz": checks.fuzz,
    "gadgets": checks.gadgets,
    "hardening-cost": cycles.hardening_cost,
    "hashing": cycles.hashing,
    "headline": summary.headline,
    "headline-claim": summary.headline_claim,
    "key-pairs": cycles.key_pairs,
    "leakage": checks.leakage,
    "long-hash": speed.long_hash,
    "masking-cost": cycles.masking_cost,
    "memory": speed.memory,
    "mutation": checks.mutation,
    "mutation-score": checks.mutation_score,
    "per-second": speed.per_second,
    "plot": summary.plot,
    "probing": checks.probing,
    "published": area.published,
    "size": cycles.size,
    "soc": cycles.soc,
    "sweep": sweeps.points,
    "sweep-change": sweeps.change,
    "ulx3s": area.ulx3s,
    "ulx3s-25f": area.ulx3s_25f,
}
