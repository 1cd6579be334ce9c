"""The shipped C driver and window transport, whose accesses a bench's bus model carries out."""

import ctypes
import os
from ctypes import CFUNCTYPE, c_bool, c_size_t, c_uint32, c_void_p

from cocotb.task import resume
from cocotb.triggers import First, RisingEdge, Timer
from monitor import PERIOD_NS

from kyanite._build import host_library
from kyanite._runtime import binding
from kyanite._runtime.platform import Platform


class BusModelPlatform(Platform):
    """It must be made and used in a thread of `cocotb.task.bridge`."""

    def __init__(self, bench):
        self._bench, self._fault = bench, None
        self._callbacks = (
            self._callback(bench.read, c_uint32, c_uint32),
            self._callback(bench.write, None, c_uint32, c_uint32),
            self._callback(self._wait, c_bool, c_uint32),
            self._callback(self._read_block, None, c_uint32, c_void_p, c_size_t),
            self._callback(self._write_block, None, c_uint32, c_void_p, c_size_t),
        )
        attach = ctypes.CDLL(os.environ["ATTACH_LIBRARY"]).attach
        attach.restype = c_void_p
        self.transport = binding.ffi().cast("kyanite_transport *", attach(*self._callbacks))
        self.driver = binding.load(host_library.build())

    def _callback(self, coroutine, result, *arguments):
        def call(_context, *values):
            try:
                return resume(coroutine)(*values)
            except Exception as error:  # which cannot cross the C code
                self._fault = repr(error)
                return result and 0

        return CFUNCTYPE(result, c_void_p, *arguments)(call)

    async def _wait(self, cycles):
        irq = self._bench.dut.irq_o
        if not irq.value:
            await First(RisingEdge(irq), Timer(cycles * PERIOD_NS, "ns"))
        return bool(irq.value)

    async def _read_block(self, offset, data, length):
        ctypes.memmove(data, await self._bench.bus.read(offset, length), length)

    async def _write_block(self, offset, data, length):
        assert await self._bench.bus.write(offset, ctypes.string_at(data, length))

    def fault(self):
        return self._fault

    def reset(self):
        resume(self._bench.reset)()

    def close(self):
        pass
