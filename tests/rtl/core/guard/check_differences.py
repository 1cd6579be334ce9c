"""Each way in which two runs, or two copies, can differ raises the alarm before anything leaves."""

import random

import cocotb
from outputs import flipped, key, public, remasked, secrets
from work import Space, power_up, test

from kyanite._spec.generated.registers import Operation, SecretSink, SeedSource
from kyanite._spec.instructions import Buffer

REPEATERS = "u_guard.u_repeater", "u_guard.u_shadow.u_repeater"
CONTROLS = "u_control", "u_guard.u_shadow.u_control"


@test
@cocotb.parametrize(make=[lambda: public(7), lambda: secrets(2), lambda: key(1)], stalls=[0, 0.5])
async def one_bit_of_an_output(dut, make, stalls):
    work, output = await power_up(dut), make()
    work.stalls, bits = stalls, 8 * len(output.data)
    for bit in 0, bits // 2 - 1, bits // 2, bits - 1, random.randrange(bits):
        await work.both_runs([output], [flipped(remasked(output), bit)])
        await work.expect_alarm(bit)
        assert not work.was_unguarded


@test
async def the_place_or_the_amount_of_the_outputs(dut):
    work, first, last = await power_up(dut), public(6), public(7, Buffer.DATA)
    last = last._replace(data=last.data[:5] + bytes(2))
    seconds = {
        "another lane": [first, last._replace(address=last.address ^ 1)],
        "another beat": [first, last._replace(address=last.address ^ 1 << 31)],
        "another buffer": [first, last._replace(buffer=last.buffer ^ 4)],
        "another layout": [first, last._replace(layout=1)],
        "a zero less": [first, last._replace(data=last.data[:-1])],
        "a beat less": [first, last._replace(data=last.data[:4])],
        "a transfer less": [first],
        "a transfer more": [first, last, public(1)],
        "nothing": [],
    }
    for why, second in seconds.items():
        await work.both_runs([first, last], second)
        await work.expect_alarm(why)


@test
@cocotb.parametrize(event=["fails", "retried", "fault"])
async def an_event_that_the_first_run_lacked(dut, event):
    work = await power_up(dut)
    await work.start(Operation.DSA_SIGN)
    await work.store(output := public(8))
    await work.again()
    await work.store(output)
    await work.pulse(event)
    await work.end()
    await work.ticks(3)
    await work.expect_alarm()


@test
async def a_failure_of_the_first_run_is_no_fault(dut):
    work = await power_up(dut)
    await work.start(Operation.DSA_VERIFY)
    await work.store(public(8))
    await work.pulse("fails")
    await work.finish()
    await work.ticks(20)
    assert work.verdicts == [(0, 0)] and not work.alarms and not work.memory


@test
@cocotb.parametrize(run=[1, 2])
async def masks_that_stop_in_a_run(dut, run):
    work = await power_up(dut)
    await work.start()
    if run == 2:
        await work.again()
    await work.ticks(5)
    work.drive(seeded=0)
    await work.tick()
    work.drive(seeded=1)
    await work.expect_alarm()


@test
async def a_word_of_the_seed_that_was_never_drawn(dut):
    work = await power_up(dut)
    for drawn in 16, 15:
        await work.start(seed_from=SeedSource.ENTROPY)
        for beat in range(drawn):
            await work.read(Space.ENTROPY, beat)
        work.drive(read_space=Space.ENTROPY, read_beat=15)  # but no read
        await work.again()
        await work.read(Space.KEPT_SEED, 15)
        await work.end()
        await (work.expect_release if drawn == 16 else work.expect_alarm)()


@test
async def a_word_of_the_hold_after_the_comparison(dut):
    work, output = await power_up(dut), public(40)
    for spoil in (lambda word: word ^ 1 << random.randrange(35)), lambda word: 0:
        await work.both_runs([output])
        work.drive(fault_is_planted=1)
        word = work.register("u_guard.u_ram.mem")[2]
        word.value = spoil(int(word.value))
        await work.expect_alarm()


@test
async def a_word_of_the_hold_that_is_not_in_use_does_no_harm(dut):
    work = await power_up(dut)
    await work.start()
    await work.flip("u_guard.u_ram.rdata_o")
    await work.again()
    await work.end()
    await work.expect_release()


@test
@cocotb.parametrize(copy=[0, 1])
async def a_register_of_either_copy(dut, copy):
    work, control, repeater = await power_up(dut), CONTROLS[copy], REPEATERS[copy]
    for path in (
        *(f"{control}.u_lifecycle.cycles_o", f"{control}.u_grant.routes_o"),
        *(f"{repeater}.u_runs.{name}" for name in ("counter_q", "phase_o")),
        f"{repeater}.u_hold.written_q",
        "u_guard.tripped_q",
    ):
        await work.start()
        await work.flip(path)
        await work.expect_alarm(path)


@test
@cocotb.parametrize(copy=[0, 1])
async def a_beat_that_differs_is_not_offered_for_one_cycle(dut, copy):
    work = await power_up(dut)
    await work.both_runs([public(40)])
    work.blocked_cycles = 100
    await work.until(lambda: work.write_valid)
    await work.flip(f"{REPEATERS[copy]}.u_release.write_o", 9)
    work.blocked_cycles = 0
    await work.expect_alarm()
    assert not work.memory


@test
@cocotb.parametrize(copy=[0, 1], flipped=[("data", 7), ("data", 300), ("valid", 0)])
async def the_sideload_port_closes_in_the_same_cycle(dut, copy, flipped):
    work, (name, bit) = await power_up(dut), flipped
    await work.both_runs([secrets(1)], secret_to=SecretSink.SIDELOAD)
    await work.expect_release()
    await work.flip(f"{CONTROLS[copy]}.gen_keys.u_keys.sideload_out_{name}_o", bit)
    await work.tick()
    assert not work.sideload_valid
    await work.expect_alarm()


@test
async def a_fault_elsewhere_withdraws_all_that_the_guard_vouches_for(dut):
    work = await power_up(dut)
    await work.both_runs([secrets(1)], op=Operation.DERIVE, secret_to=SecretSink.SLOT)
    await work.expect_release()
    await work.both_runs([secrets(1)], secret_to=SecretSink.SIDELOAD)
    await work.expect_release()
    assert work.confirmed and work.sideload_valid and work.source_state
    await work.pulse("fault")
    await work.tick()
    assert not (work.confirmed or work.sideload_valid or work.source_state)
    await work.expect_alarm()


@test
@cocotb.parametrize(copy=[0, 1])
async def a_slot_whose_copies_differ_shows_as_empty_at_once(dut, copy):
    work = await power_up(dut)
    await work.both_runs([secrets(1)], op=Operation.DERIVE, secret_to=SecretSink.SLOT)
    await work.expect_release()
    await work.flip(f"{CONTROLS[copy]}.gen_keys.u_keys.u_slots.source_o", 6)
    await work.tick()
    assert not work.source_state
    await work.expect_alarm()
