"""Runs many requests with one call of sw/driver/kyanite_queue.h."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output
from kyanite._runtime.coprocessor import Coprocessor, Outputs
from kyanite._runtime.core import Result
from kyanite._runtime.refusals import refusal
from kyanite._runtime.request import Request
from kyanite.errors import KyaniteError


class Item(NamedTuple):
    """A `kyanite_item`. Its request has the message in one piece."""

    request: Request
    waits: bool = False
    image: Input | None = None


def work_for(items: int) -> Output:
    """KYANITE_BATCH_WORK_BYTES."""
    entry, completion, most, line = (
        binding.constant(name)
        for name in (
            "QUEUE_ENTRY_BYTES",
            "QUEUE_COMPLETION_BYTES",
            "QUEUE_MAX_ENTRIES",
            "MAX_CACHE_LINE",
        )
    )
    return Output(max(min(items, most), 1) * (entry + completion) + 2 * line)


def run(
    device: Coprocessor, items: Sequence[Item], work: Output | None = None
) -> list[Outputs | KyaniteError]:
    """Each item's outputs or its refusal. Its cycles are those of the CYCLES register."""
    structs = binding.ffi().new("kyanite_item[]", len(items))
    for struct, item in zip(structs, items, strict=True):
        struct.request, struct.waits = item.request.struct[0], item.waits
        struct.image = item.image or Input(b"")

    def outcome(struct: Any, request: Request, stop: Any) -> Outputs | KyaniteError:
        status = device._statuses(struct.status)
        if status.name == "OK":
            device._settle_claims(request)
            return Result(request.take_outputs(), struct.report.cycles, 0)
        text = device._describe(status)
        if status.name == "NOT_RUN":
            text += f": {device._describe(stop)}"
        names = device.profile, request.algorithm
        return refusal(status.name, text, struct.report, *names, device.platform.failure)

    def run_all() -> list[Outputs | KyaniteError]:
        device.require_unclaimed(slot for item in items for slot in item.request.changed_slots)
        try:
            status = device._call("run_batch", structs, len(items), work or work_for(len(items)))
            device._reset_if_stuck(status)
            pairs = zip(structs, items, strict=True)
            return [outcome(struct, item.request, status) for struct, item in pairs]
        except BaseException:
            for item in items:
                item.request.take_outputs()
            raise

    return device._when_free(run_all)
