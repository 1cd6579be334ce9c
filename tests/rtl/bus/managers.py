"""Outside models of the four buses, behind one pair of calls, with random gaps between accesses.

`write(address, data)` gives whether the bus accepted it all. `read(address, length)` takes whole
words, and gives the data, or None after an error.
"""

import itertools
import random

from cocotbext.ahb import AHBBus, AHBLiteMaster, AHBResp
from cocotbext.axi import ApbBus, ApbMaster, AxiLiteBus, AxiLiteMaster, AxiResp
from cocotbext.wishbone.driver import WBOp, WishboneMaster
from monitor import Monitor

_ACK = 1


def _pieces(address, data):
    """Aligned parts of one, two or four bytes, each with its value in its own lanes."""
    while data:
        size = next(size for size in (4, 2, 1) if address % size == 0 and size <= len(data))
        yield address, size, int.from_bytes(data[:size], "little") << 8 * (address % 4)
        address, data = address + size, data[size:]


def _joined(words):
    return b"".join(word.to_bytes(4, "little") for word in words)


class _Amba:
    async def _stalled(self, transfer):
        for channel in self.channels:
            gaps = [random.random() < 0.4 for _ in range(random.randint(5, 12))]
            channel.set_pause_generator(itertools.cycle([*gaps, False]) if self.stalls else None)
        answer = await transfer
        # A generator wakes in every cycle, which is slow.
        for channel in self.channels:
            channel.clear_pause_generator()
            channel.pause = False
        return answer

    async def write(self, address, data):
        return (await self._stalled(self.model.write(address, data))).resp == AxiResp.OKAY

    async def read(self, address, length):
        answer = await self._stalled(self.model.read(address, length))
        assert answer.resp == AxiResp.OKAY or (
            answer.resp == AxiResp.SLVERR and not any(answer.data)
        )
        return answer.data if answer.resp == AxiResp.OKAY else None


class AxiLite(_Amba):
    def __init__(self, dut):
        self.model, self.stalls = (
            AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk_i),
            False,
        )
        writer, reader = self.model.write_if, self.model.read_if
        self.channels = (
            *(writer.aw_channel, writer.w_channel, writer.b_channel),
            *(reader.ar_channel, reader.r_channel),
        )
        Monitor(dut, "s_axil_b", "resp")
        Monitor(dut, "s_axil_r", "data", "resp")


class Apb(_Amba):
    def __init__(self, dut):
        self.model, self.stalls = ApbMaster(ApbBus.from_prefix(dut, "s_apb"), dut.clk_i), False
        self.channels = (self.model,)


class Ahb:
    def __init__(self, dut):
        # The library's hready is the subordinate's output.
        signals = {name: name for name in AHBBus._signals} | {"hready": "hreadyout"}
        optional = {"hsel": "hsel", "hburst": "hburst", "hready_in": "hready"}
        bus = AHBBus.from_prefix(dut, "s_ahb", signals=signals, optional_signals=optional)
        self.model, self.stalls = AHBLiteMaster(bus, dut.clk_i, dut.rst_ni), False

    def _pipelines(self):
        return not self.stalls or random.random() < 0.5

    async def write(self, address, data):
        addresses, sizes, values = map(list, zip(*_pieces(address, data), strict=True))
        answers = await self.model.write(addresses, values, sizes, pip=self._pipelines())
        return all(answer["resp"] == AHBResp.OKAY for answer in answers)

    async def read(self, address, length):
        addresses = list(range(address, address + length, 4))
        answers = await self.model.read(addresses, pip=self._pipelines())
        data = _joined(int(answer["data"], 16) for answer in answers)
        okay = all(answer["resp"] == AHBResp.OKAY for answer in answers)
        assert okay or not any(data)
        return data if okay else None


class Wishbone:
    def __init__(self, dut):
        signals = {name: name for name in ("cyc", "stb", "we", "adr", "ack")}
        signals |= {"datwr": "dat_w", "datrd": "dat_r"}
        self.model = WishboneMaster(dut, "s_wb", dut.clk_i, signals_dict=signals)
        self.stalls = False

    def _idle(self):
        return random.choice((0, 0, 1, 3)) if self.stalls else 0

    async def write(self, address, data):
        steps = [
            WBOp(at // 4, value, self._idle(), sel=(1 << size) - 1 << at % 4)
            for at, size, value in _pieces(address, data)
        ]
        return all(answer.ack == _ACK for answer in await self.model.send_cycle(steps))

    async def read(self, address, length):
        steps = [WBOp(at // 4, idle=self._idle()) for at in range(address, address + length, 4)]
        answers = await self.model.send_cycle(steps)
        data = _joined(int(answer.datrd) for answer in answers)
        okay = all(answer.ack == _ACK for answer in answers)
        assert okay or not any(data)
        return data if okay else None


MANAGERS = {"axi-lite": AxiLite, "apb": Apb, "ahb": Ahb, "wishbone": Wishbone}
