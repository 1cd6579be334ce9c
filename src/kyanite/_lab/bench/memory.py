"""Measures cycles on slow memory, one command at a time or queued, beside those on ideal memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from kyanite._lab.bench import coprocessor
from kyanite._lab.bench.coprocessor import Figure, Report, seeded
from kyanite._runtime import batch, binding
from kyanite._runtime.coprocessor import Outputs
from kyanite._runtime.device import Device
from kyanite._runtime.request import Request, length_of
from kyanite._runtime.simulator import Write
from kyanite._spec.algorithms import DSA_SETS, HASH_FUNCTIONS, KEM_SETS, ParameterSet
from kyanite._spec.budgets import SLOW_LATENCY, budget_of
from kyanite._spec.operations import BY_NAME, OPERATIONS
from kyanite.errors import DeviceError, UnsupportedAlgorithm

IDEAL_LATENCY = 2
#: What each register access takes more, whenever the memory is not ideal.
REGISTER_DELAY = 30
QUEUED_COMMANDS = 64
HASH = HASH_FUNCTIONS[0]
LONG_HASH, LONG_MESSAGE = "hash 64 KiB", 1 << 16
_MESSAGES = {"hash 32 B": 32, LONG_HASH: LONG_MESSAGE}

Progress = Callable[[str], None]


class Workload(NamedTuple):
    """Commands of one kind, with different inputs."""

    alg: str
    op: str
    operation: str
    level: int
    inputs: list[dict[str, Any]]

    def requests(self) -> list[Request]:
        return [Request(BY_NAME[self.operation], self.level, each) for each in self.inputs]


def slow_bus(device: Device, latency: int) -> AbstractContextManager[list[Write]]:
    """A block that runs on memory of that latency."""
    delay = REGISTER_DELAY * (latency > IDEAL_LATENCY)
    return device.simulator.bus(memory_latency=latency, register_delay=delay)


def one_by_one(device: Device, workload: Workload) -> list[Outputs]:
    """Its results, with the cycles of each."""
    return [device.complete(request) for request in workload.requests()]


def workloads(
    device: Device, entry: ParameterSet, count: int
) -> Iterator[tuple[Workload, list[Outputs]]]:
    """The operations of a parameter set, each with its results on ideal memory."""
    scheme = next(row for row in OPERATIONS if entry in row.sets).name.removesuffix("_keygen")

    def run(op: str, inputs: list[dict[str, Any]]) -> tuple[Workload, list[Outputs]]:
        workload = Workload(entry.name, op, f"{scheme}_{op}", entry.level, inputs)
        return workload, one_by_one(device, workload)

    def random(label: str, length: int = 32) -> list[bytes]:
        return [seeded(length, entry.name, label, index) for index in range(count)]

    seeds = random("seed", length_of(f"{scheme}_keygen", "seed"))
    yield (made := run("keygen", [{"seed": seed} for seed in seeds]))
    messages = random("message", length_of("xwing_encaps", "m") if scheme == "xwing" else 32)
    keys = list(zip((result.value for result in made[1]), messages, strict=True))
    if scheme == "x25519":
        yield run("shared", [{"sk": key["sk"], "pk": peer} for key, peer in keys])
    elif scheme != "dsa":
        yield (made := run("encaps", [{"ek": key["ek"], "m": m} for key, m in keys]))
        sent = zip(keys, made[1], strict=True)
        yield run("decaps", [{"dk": key["dk"], "c": c.value["c"]} for (key, _), c in sent])
    else:
        yield (made := run("sign", [{"sk": k["sk"], "rnd": bytes(32), "msg": m} for k, m in keys]))
        sent = zip(keys, made[1], strict=True)
        yield run("verify", [{"pk": k["pk"], "msg": m, **sig.value} for (k, m), sig in sent])


def hashes(device: Device, count: int) -> Iterator[tuple[Workload, list[Outputs]]]:
    """A short and a long SHA3-256, likewise."""
    for op, length in _MESSAGES.items() if "hash" in device.operations else ():
        inputs = [{"msg": seeded(length, op, index)} for index in range(count)]
        workload = Workload(HASH.name, op, "hash", HASH.index, inputs)
        yield workload, one_by_one(device, workload)


def queued_sets(device: Device) -> list[ParameterSet]:
    """The sets that it has, of those with `workloads`."""
    kem, dsa = (f"{scheme}_keygen" in device.operations for scheme in ("kem", "dsa"))
    return [*KEM_SETS * kem, *DSA_SETS * dsa]


def everything(
    device: Device, sets: Sequence[ParameterSet], count: int
) -> Iterator[tuple[Workload, list[Outputs]]]:
    """The workloads of those sets, and the hashes."""
    for entry in sets:
        yield from workloads(device, entry, count)
    yield from hashes(device, count)


def _same(workload: Workload, results: Sequence[Any], ideal: list[Outputs]) -> None:
    for result, expected in zip(results, ideal, strict=True):
        if isinstance(result, Exception):
            raise result
        if result.value != expected.value:
            raise DeviceError(f"{workload.alg} {workload.op}: a result depends on the memory")


def slow(device: Device, workload: Workload, ideal: list[Outputs], latency: int) -> Figure:
    """From each command to its interrupt."""
    with slow_bus(device, latency):
        results = one_by_one(device, workload)
    _same(workload, results, ideal)
    figure = coprocessor.summarise(device.profile, workload.alg, workload.op, list(results))
    return _beside(figure, fmean(each.cycles for each in ideal), device.profile, latency)


def _beside(figure: Figure, ideal: float, profile: str, latency: int) -> Figure:
    ceiling = budget_of(profile).on_slow_memory(ideal) if latency <= SLOW_LATENCY else None
    return replace(figure, ideal_cycles=ideal, budget=ceiling)


def queued(device: Device, workload: Workload, ideal: list[Outputs], latency: int) -> Figure:
    """From one completion to the next, as the memory sees them written."""
    with slow_bus(device, latency) as writes:
        results = batch.run(device, [batch.Item(request) for request in workload.requests()])
    _same(workload, results, ideal)
    # The last write of all is a completion, and no output is as long as their ring.
    ring = writes[-1].buffer_length
    times = [write.cycle for write in writes if write.buffer_length == ring]
    if ring != len(times) * binding.constant("QUEUE_COMPLETION_BYTES") or len(times) != len(ideal):
        raise DeviceError(f"{workload.alg} {workload.op}: the completions cannot be told apart")
    # No gap ends with the first command, so it is in neither mean.
    gaps = [later - earlier for earlier, later in pairwise(times)]
    mean, wipe = fmean(each.cycles for each in ideal[1:]), max(each.wipe_cycles for each in ideal)
    ceiling = budget_of(device.profile).queued(mean, wipe) if latency <= SLOW_LATENCY else None
    names = workload.alg, workload.op
    return Figure(*names, len(ideal), fmean(gaps), min(gaps), max(gaps), wipe, ceiling, mean)


def bench_slow(
    device: Device, sets: Sequence[ParameterSet], latency: int, progress: Progress
) -> Report:
    """The usual benchmark with its usual inputs, and two hashes."""
    ideal = coprocessor.bench(device, sets, progress)
    with slow_bus(device, latency):
        report = coprocessor.bench(device, sets, progress)
    pairs = zip(report.figures, ideal.figures, strict=True)
    figures = [_beside(figure, other.cycles, device.profile, latency) for figure, other in pairs]
    figures += [slow(device, *each, latency) for each in hashes(device, 1)]
    return replace(report, figures=figures, memory_latency=latency)


def bench_queued(
    device: Device, sets: Sequence[ParameterSet], latency: int, progress: Progress
) -> Report:
    """A batch of each operation, and of two hashes."""
    if not device.has_queue:
        raise UnsupportedAlgorithm(f"profile {device.profile} has no command queue")
    speed, figures = coprocessor.stopwatch(device), []
    for workload, ideal in everything(device, sets, QUEUED_COMMANDS):
        progress(f"{workload.alg} {workload.op}")
        figures.append(queued(device, workload, ideal, latency))
    return Report(device.profile, "seeded", speed(), figures, latency, queued=True)
