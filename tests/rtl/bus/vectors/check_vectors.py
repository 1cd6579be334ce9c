"""Public vectors on each bus, through the shipped driver, with gaps and back-pressure."""

import json
import os
import random
from pathlib import Path

import cocotb
from bench import test
from cocotb.task import bridge
from cocotb_platform import BusModelPlatform
from support import hash_oracle
from window_bench import BUSES, RAM_BYTES, WindowBench

from kyanite._formats.case import Case
from kyanite._lab.cases.known_answer import find_difference
from kyanite._runtime.device import Device
from kyanite._runtime.schemes import SCHEMES


def attached(bench, name):
    """A device's name that is new, since a process keeps each device that it has opened."""
    SCHEMES["model"] = lambda *_: BusModelPlatform(bench)
    return f"model:{name}"


@test
@cocotb.parametrize(bus=BUSES)
async def the_vectors_pass(dut, bus):
    bench = await WindowBench.power_up(dut, bus)
    bench.bus.stalls = True
    cases = json.loads(Path(os.environ["CASES"]).read_text())[bus]
    assert cases
    for case in cases:
        assert await bridge(find_difference)(Case(case), attached(bench, bus)) is None, case["id"]


@test
async def a_message_and_an_output_stream_through_the_rams(dut):
    bench, length = await WindowBench.power_up(dut), RAM_BYTES + 77
    message = random.randbytes(RAM_BYTES + 99)

    def shake():
        return Device(attached(bench, "streams")).run("hash", 2, msg=message, out=length).value

    assert await bridge(shake)() == {"out": hash_oracle(2, message, length)}
