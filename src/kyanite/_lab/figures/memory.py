"""The figures of a profile with a queue, on slow memory."""

from __future__ import annotations

from typing import Any

from kyanite._lab.bench import memory
from kyanite._runtime.device import get_device
from kyanite._spec.budgets import SLOW_LATENCY


def slow_and_queued(profile: str) -> dict[str, Any]:
    """By operation, for the same commands: on ideal memory, on slow memory, and queued there."""
    device, operations = get_device(profile), {}
    sets = memory.queued_sets(device)
    for workload, ideal in memory.everything(device, sets, memory.QUEUED_COMMANDS):
        queued = memory.queued(device, workload, ideal, SLOW_LATENCY)
        # The first command is in no queued mean, so it is left out here too.
        rest = workload._replace(inputs=workload.inputs[1:])
        slow = memory.slow(device, rest, ideal[1:], SLOW_LATENCY)
        operations[f"{workload.alg} {workload.op}"] = {
            "ideal": round(queued.ideal_cycles or 0, 1),
            "wipe": queued.wipe_cycles,
            "slow": round(slow.cycles, 1),
            "queued": round(queued.cycles, 1),
        }
    return {"operations": operations}
