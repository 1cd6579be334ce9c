"""Two runs that agree: what is released, and what the second run is told."""

import random

from outputs import Output, key, public, secrets
from work import WIPE_ROWS, Space, power_up, test

from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.generated.registers import MessageFormat, Operation, SecretSink, SeedSource
from kyanite._spec.instructions import Buffer

HOLD_ROWS = 4096


@test
async def every_length_is_released_at_every_alignment(dut):
    work = await power_up(dut)
    for work.stalls in 0, 0.3, 0.8:
        for lane in range(4):
            outputs = [public(1 + n, Buffer(n), lane) for n in range(7)]
            outputs += [outputs[3]._replace(offset=4, data=random.randbytes(9))]
            await work.both_runs(outputs)
            await work.expect_release(*outputs)


@test
async def shares_agree_under_other_masks(dut):
    work = await power_up(dut)
    for work.stalls in 0, 0.4:
        outputs = [secrets(2), key(2), public(5), secrets(1, Buffer.SEED)]
        await work.both_runs(outputs)
        await work.expect_release(*outputs)
        await work.both_runs(outputs := [key(1)])
        await work.expect_release(*outputs)


@test
async def a_command_may_have_no_output(dut):
    work = await power_up(dut)
    await work.both_runs([])
    await work.expect_release()


@test
async def the_work_is_wiped_between_the_runs_and_the_hold_after_them(dut):
    work = await power_up(dut)
    for masked, words in (True, 1), (False, 45), (True, 46), (True, 200):
        await work.start(masked=masked)
        await work.store(output := public(4 * words))
        await work.again()
        assert work.swept == list(range(16 * WIPE_ROWS if masked else 16))
        work.swept.clear()
        await work.store(output)
        await work.end()
        await work.expect_release(output)
        entries = 2 + words
        assert work.swept == list(range(16 * max(WIPE_ROWS, entries // 16 + 1)))


@test
async def a_hash_runs_once_and_may_outgrow_the_hold(dut):
    work = await power_up(dut)
    await work.start(Operation.HASH, masked=False)
    await work.store(output := public(37, Buffer.OUTPUT))
    await work.end()
    await work.expect_release(output)
    assert (work.starts, len(work.swept)) == (1, 16 * WIPE_ROWS)

    await work.start(Operation.HASH, masked=False)
    work.blocked_cycles, output = HOLD_ROWS + 200, public(8 * HOLD_ROWS + 1, Buffer.OUTPUT)
    await work.store(output)
    await work.end()
    await work.expect_release(output)
    assert work.swept == list(range(HOLD_ROWS))


@test
async def the_second_run_starts_from_the_accepted_attempt(dut):
    work = await power_up(dut)
    for level, parameters in enumerate(DSA_SETS):
        await work.start(Operation.DSA_SIGN, set=level)
        assert work.counter == 0
        for _ in range(1 + level):
            await work.pulse("retried")
            await work.tick()
        await work.again()
        assert work.counter == (1 + level) * parameters.ell
        await work.end()
        await work.expect_release()


@test
async def the_second_run_gets_the_seed_that_the_first_drew(dut):
    work = await power_up(dut)
    await work.start(Operation.KEM_KEYGEN, seed_from=SeedSource.ENTROPY)
    assert work.seed_space == Space.ENTROPY
    seed = [await work.read(Space.ENTROPY, beat) for beat in range(32)]
    await work.read(Space.NOWHERE, 5)
    await work.again()
    assert work.seed_space == Space.KEPT_SEED and len(set(seed)) == 32
    await work.read(Space.ENTROPY, 0)  # for its masks
    assert [await work.read(Space.KEPT_SEED, beat) for beat in range(32)] == seed
    assert await work.read(Space.HOST, 3) == 0
    await work.end()
    await work.expect_release()
    assert [await work.read(Space.KEPT_MU, beat) for beat in range(2)] == [0, 0]


@test
async def the_second_run_gets_the_mu_of_fragments(dut):
    work = await power_up(dut)
    for more in False, True:
        await work.start(Operation.DSA_VERIFY, more=more, masked=False)
        assert (work.more, work.format, work.message_space) == (more, 0, Space.HOST)
        mu = [random.getrandbits(32) for _ in range(16)]
        for beat, word in enumerate(mu):
            await work.write(Space.KEPT_MU, beat, word)
        await work.write(Space.STASH, 1, 1)
        work.drive(write_space=Space.KEPT_MU)  # but no write
        await work.again()
        told = (MessageFormat.MU, Space.KEPT_MU) if more else (0, Space.HOST)
        assert (work.more, work.format, work.message_space) == (0, *told)
        assert work.seed_space == Space.HOST
        await work.write(Space.KEPT_MU, 0, 1)
        assert [await work.read(Space.KEPT_MU, beat) for beat in range(16)] == mu
        await work.end()
        await work.expect_release()
        assert {await work.read(Space.KEPT_MU, beat) for beat in range(16)} == {0}


@test
async def a_secret_for_the_sideload_port_stays_off_the_bus(dut):
    work = await power_up(dut)
    outputs = [public(9, Buffer.DATA), secrets(1), public(6, Buffer.CONTEXT)]
    work.stalls = 0.5
    await work.both_runs(outputs, secret_to=SecretSink.SIDELOAD)
    assert (work.secret_space, work.output_is_writable) == (Space.HOST, 1)
    assert not work.sideload_valid and not work.sideload
    await work.expect_release(*outputs[::2])
    assert work.sideload_valid and work.sideload.to_bytes(64, "little") == outputs[1].data


@test
async def a_transfer_may_end_at_4_gib_and_not_cross_it(dut):
    work = await power_up(dut)
    last = Output(Buffer.DATA, 2**32 - 7, bytes(range(1, 8)))
    await work.both_runs([last])
    await work.expect_release(last)
    await work.both_runs([last._replace(data=bytes(range(1, 9)))])
    await work.finish()
    assert work.was_too_long and not work.valid and not work.alarms
    assert work.memory.keys() <= last.cells().keys()


@test
async def a_forbidden_write_still_ends_the_command(dut):
    work = await power_up(dut)
    await work.start()
    await work.write(Space.DENIED, 0, 0)
    await work.finish()
    assert work.verdicts == [(0, 0)] and not work.alarms
