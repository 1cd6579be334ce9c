"""Every address of the register port, read and written while all the key slots are full."""

import random

from bench import ALL_ONES, DESCRIPTORS, PAGE, Bench, test
from jobs import slot_jobs

from kyanite._spec.generated.registers import IrqBit, Register
from kyanite._spec.rows import SlotKind

ADDRESSES = range(0, PAGE, 4)
OPERATIONS = range(Register.OPERATIONS, Register.PROGRAM_BUFFERS, 4)
MAPPED = {*Register, *OPERATIONS, *DESCRIPTORS}
# A build with a 32-bit DMA has nothing behind these.
ABSENT = {Register.WINDOW, Register.WINDOW_BASES, Register.ADDRESS_HIGH}
READ_ONLY = {
    *(Register.ID, Register.VERSION, Register.CAPS, Register.FEATURES, *OPERATIONS),
    *(Register.CYCLES, Register.WIPE_CYCLES, Register.SLOT_STATE, Register.QUEUE_STATUS),
}
KINDS = (SlotKind.KEM_SEED, SlotKind.DSA_SEED, *[SlotKind.SECRET] * 5, SlotKind.KEM_SEED)


async def fill_slots(bench):
    """Gives every slot a new secret, and returns the jobs that check them."""
    fills, uses = zip(*(slot_jobs(index, kind) for index, kind in enumerate(KINDS)), strict=True)
    for job in fills:
        # A buffer's alignment decides its number of beats, which CYCLES shows.
        await bench.run(job, addresses={buffer: PAGE * (1 + buffer) for buffer in job.buffers})
    await bench.idle()
    await bench.posted(*((offset, offset) for offset in DESCRIPTORS))
    return uses


@test
async def no_read_depends_on_what_the_slots_hold(dut):
    bench = await Bench.power_up(dut)
    runs = []
    for _ in range(2):
        await fill_slots(bench)
        views = [await bench.snapshot(ADDRESSES)]
        for index, kind in enumerate(KINDS):
            assert await bench.slot_kind(index) == kind
            views.append(await bench.snapshot(sorted(MAPPED)))
        runs.append(views)
        await bench.reset()
        await bench.write(Register.IRQ, IrqBit.ENABLE)
    assert runs[0] == runs[1]
    everything = runs[0][0]
    assert {offset for offset, value in everything.items() if value} <= MAPPED - ABSENT
    assert everything[Register.ID].to_bytes(4, "big") == b"KYAN"
    assert everything[Register.CAPS] >> 24 == bench.beat_bytes


@test
async def no_write_reaches_a_slot_or_another_register(dut):
    bench = await Bench.power_up(dut)
    uses = await fill_slots(bench)
    before = await bench.snapshot(MAPPED)
    inert = sorted(set(ADDRESSES) - MAPPED | READ_ONLY | ABSENT)
    for value in (ALL_ONES, 0):
        await bench.posted(*((offset, value) for offset in inert))
        assert await bench.snapshot(MAPPED) == before

    # These three are the only ways to change a slot.
    for offset in MAPPED - {Register.COMMAND, Register.QUEUE_TAIL, Register.CONTROL}:
        await bench.posted(*((offset, value) for value in (0, random.getrandbits(32), ALL_ONES)))
    for job in uses:
        await bench.run(job)
