"""The K-163 processor at its registers: the wipe, what can be read, and interruptions."""

import itertools

import pytest
from support import FULL, full_only
from support import k163_oracle as oracle
from support.k163_oracle import GENERATOR, encode, encode_point

from kyanite._build import models
from kyanite._build.k163_hardware import PROFILES, sources
from kyanite._runtime.k163 import Device
from kyanite._runtime.simulator import Simulator
from kyanite._spec.generated.k163_registers import (
    ControlBit,
    IrqBit,
    Operation,
    Register,
    StatusBit,
    Verdict,
)
from kyanite._spec.k163_curve import ORDER
from kyanite.errors import DeviceError

LIMBS, LIMB_BITS = 7, 24
PATIENCE = 100_000
ADDRESSES = range(0, 4096, 4)


@pytest.fixture(params=PROFILES if FULL else ["k163"])
def device(request, rng):
    return Device(request.param, seed=rng.getrandbits(31))


def load(bus, register, value):
    for limb in range(LIMBS):
        bus.write(register + 4 * limb, (value >> LIMB_BITS * limb) % (1 << LIMB_BITS))


def unload(bus, register):
    return sum(bus.read(register + 4 * limb) << LIMB_BITS * limb for limb in range(LIMBS))


def result(bus):
    return unload(bus, Register.OPERAND_X), unload(bus, Register.OPERAND_Y)


def verdict(bus):
    return bus.read(Register.STATUS) >> 4 & 7


def start(bus, operation, scalar, point=GENERATOR):
    load(bus, Register.OPERAND_SCALAR, scalar)
    load(bus, Register.OPERAND_X, point[0])
    load(bus, Register.OPERAND_Y, point[1])
    bus.write(Register.COMMAND, operation)


def test_the_first_command_after_power_up_is_right(device):
    assert device.keygen(encode(7)).value == encode_point(oracle.multiply(7))
    assert device._state.cycles + 2 == device.simulator.command_cycles


@pytest.mark.sampled(1)
@pytest.mark.parametrize("operation", [Operation.LADDER, Operation.TNAF])
def test_a_zeroize_at_any_cycle_leaves_no_trace_of_the_scalar(rng, device, operation):
    bus = device.simulator

    def state_after_zeroize(delay):
        start(bus, operation, rng.randrange(1, ORDER))
        bus.wait(delay)
        working = bus.state()
        bus.write(Register.CONTROL, ControlBit.ZEROIZE)
        assert bus.wait(100), "a command that is cut short still interrupts"
        assert verdict(bus) == Verdict.NONE
        # The bus's buffers are rings, so each run makes a multiple of four accesses.
        bus.write(Register.STATUS, StatusBit.DONE)
        bus.write(Register.STATUS, StatusBit.DONE)
        bus.read(Register.STATUS)
        bus.read(Register.STATUS)
        return working, bus.state()

    for delay in [*range(20), *(rng.randrange(25_000) for _ in range(200 if FULL else 15))]:
        first, second = state_after_zeroize(delay), state_after_zeroize(delay)
        assert first[0] != second[0]
        assert first[1] == second[1], delay


def test_a_command_leaves_only_its_result(rng, device):
    """k·P and 1·(kP) have one result, so they must leave one state."""
    bus, scalar = device.simulator, rng.randrange(1, ORDER)
    product, states = oracle.multiply(scalar), []
    for operands in ((scalar, GENERATOR), (1, product)):
        start(bus, Operation.LADDER, *operands)
        assert bus.wait(PATIENCE)
        assert result(bus) == product
        states.append(bus.state())
    assert states[0] == states[1]


def test_the_driver_leaves_no_secret_behind(rng, device):
    states = []
    for _ in range(5):
        device.ecdh(encode(rng.randrange(1, ORDER)), encode_point(GENERATOR))
        states.append(device.simulator.state())
    # Four calls apart, where the bus's rings are in the same place.
    assert states[0] == states[4]


def test_no_address_shows_the_scalar_or_an_intermediate(rng, device):
    bus, views = device.simulator, []
    for _ in range(2):
        bus.write(Register.STATUS, StatusBit.DONE)
        load(bus, Register.OPERAND_SCALAR, rng.randrange(1, ORDER))
        load(bus, Register.OPERAND_X, 0)
        load(bus, Register.OPERAND_Y, 0)
        idle = [bus.read(address) for address in ADDRESSES]
        bus.write(Register.COMMAND, Operation.KEYGEN)
        views.append((idle[Register.OPERAND_SCALAR // 4 :], [bus.read(a) for a in ADDRESSES]))
        assert bus.read(Register.STATUS) & StatusBit.BUSY
        assert bus.wait(PATIENCE)
    assert views[0] == views[1]
    assert not any(views[0][0])


def test_writes_change_nothing_while_busy_and_reach_nothing_hidden_while_idle(device):
    bus = device.simulator
    controls = (Register.COMMAND, Register.STATUS, Register.IRQ, Register.CONTROL)
    others = [address for address in ADDRESSES if address not in controls]
    for address in others:
        bus.write(address, 0xFFFFFFFF)
    start(bus, Operation.LADDER, 11)
    assert not bus.read(Register.STATUS) & StatusBit.IGNORED
    for address in [*others, Register.COMMAND]:
        bus.write(address, 0xFFFFFFFF)
    assert bus.wait(PATIENCE)
    assert bus.read(Register.STATUS) & StatusBit.IGNORED
    assert (verdict(bus), result(bus)) == (Verdict.VALID, oracle.multiply(11))


@full_only
def test_a_limb_is_written_whole_or_not_at_all():
    # The harness sets every strobe. In this model the top four data bits, unused, turn them off.
    rtl, top = sources("k163"), "rtl/k163/kyanite_top.sv"
    rtl[top] = rtl[top].replace(".hwif_in ", ".s_axil_wstrb(~s_axil_wdata[31:28]), .hwif_in ")
    model = models.build("k163-strobed", rtl, [], optimisation="-Og")
    bus = Simulator(model, start_register=Register.COMMAND)
    bus.wait(1000)  # for the wipe after the reset
    for register, dropped in itertools.product((Register.OPERAND_X, Register.OPERAND_Y), range(16)):
        bus.write(register, 0x123456)
        bus.write(Register.STATUS, StatusBit.IGNORED)
        bus.write(register, dropped << 28 | 0xABCDEF)
        partial = dropped & 0b111 != 0
        assert bus.read(register) == (0x123456 if partial else 0xABCDEF), dropped
        assert bool(bus.read(Register.STATUS) & StatusBit.IGNORED) == partial, dropped

    # The scalar cannot be read, so its product shows that it was kept.
    load(bus, Register.OPERAND_SCALAR, 5)
    bus.write(Register.OPERAND_SCALAR, 0b1110 << 28 | 7)
    bus.write(Register.IRQ, IrqBit.ENABLE)
    bus.write(Register.COMMAND, Operation.KEYGEN)
    assert bus.wait(PATIENCE)
    assert result(bus) == oracle.multiply(5)


def test_every_command_follows_every_other_with_no_zeroize(device):
    bus, doubled = device.simulator, oracle.multiply(2)
    expected = dict.fromkeys(range(8), (Verdict.UNSUPPORTED, (0, 0)))
    expected[Operation.KEYGEN] = (Verdict.VALID, oracle.multiply(9))
    expected[Operation.LADDER] = expected[Operation.TNAF] = (Verdict.VALID, oracle.multiply(18))
    expected[Operation.VALIDATE] = (Verdict.VALID, doubled)
    pairs = [*itertools.product(Operation, repeat=2), expected.keys() - set(Operation)]
    for operation in itertools.chain(*pairs):
        start(bus, operation, 9, doubled)
        assert bus.wait(PATIENCE)
        assert (verdict(bus), result(bus)) == expected[operation]
    # The scalar was wiped, so it cannot be used again.
    bus.write(Register.COMMAND, Operation.KEYGEN)
    assert bus.wait(PATIENCE)
    assert verdict(bus) == Verdict.SCALAR_RANGE


def test_a_stalling_bus_changes_nothing(device):
    with device.simulator.bus(seed=3, stall_percent=60):
        assert device.keygen(encode(6)).value == encode_point(oracle.multiply(6))


@pytest.mark.parametrize(
    ("register", "value"),
    [(Register.CONTROL, ControlBit.ZEROIZE), (Register.COMMAND, 4), (Register.OPERAND_X, 1)],
)
def test_the_driver_reports_interference_and_recovers(device, register, value):
    with (
        device.simulator.bus(intrusion=(500, register, value)),
        pytest.raises(DeviceError, match="zeroized or in use"),
    ):
        device.keygen(encode(6))
    assert device.keygen(encode(6)).value == encode_point(oracle.multiply(6))


def test_the_driver_gives_up_in_time_and_recovers(device):
    device._state.timeout_cycles = 1000
    with pytest.raises(DeviceError, match="did not answer in time"):
        device.keygen(encode(6))
    assert not device.simulator.read(Register.STATUS)
    device.validate(encode_point(GENERATOR))


def test_the_driver_works_after_a_reset_that_it_did_not_see(device):
    device.simulator.reset()
    assert device.keygen(encode(6)).value == encode_point(oracle.multiply(6))
