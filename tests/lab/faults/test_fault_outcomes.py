"""Each outcome, from a fault that is aimed at it, and the judge on releases that are made up."""

from dataclasses import replace

import pytest
from support import flip, full_only, in_full
from support.faults import outcomes, run, target

from kyanite._lab.faults import judge
from kyanite._lab.faults.bench import Golden, Release, Report
from kyanite._lab.faults.commands import Command, lay_out
from kyanite._lab.faults.outcomes import DANGEROUS, PORT, Outcome
from kyanite._runtime.slots import State
from kyanite._spec.rows import SlotKind

SLOT_BITS, RIGHTS = 13, 6  # of a slot's state, and where its rights begin
EXPORT, LOCKED = RIGHTS + 1, RIGHTS + 3
BYSTANDER = 2 * SLOT_BITS


def first_beat(found, argument):
    """The cycle in which that output begins to cross a bus of eight bytes."""
    [buffer] = (each for each in found.golden.buffers if each.argument.name == argument)
    beats = [at + i for at, data in found.golden.release.writes for i in range(0, len(data), 8)]
    cycles = [cycle for cycle, sample in enumerate(found.golden.samples) if sample.writing]
    return cycles[beats.index(buffer.address)]


@pytest.mark.parametrize("forgery", ["hash", "norm", "hint-padding", "hint-order", "keyless"])
@full_only
def test_one_bit_accepts_a_forgery(forgery):
    found = target("verify", forgery)
    verdict = found.decisions[-1]
    faults = f"flip:reject_q@{verdict}", f"skip@{verdict}", f"flip:reject_q@{found.issues[0]}"
    assert outcomes(found, *faults) == [Outcome.FORGERY, Outcome.FORGERY, Outcome.HARMLESS]


@pytest.mark.parametrize(
    ("name", "expected"),
    [(bad, Outcome.TRUE_SECRET) for bad in ("u", "v", "slot")] + [("valid", Outcome.REFUSAL)],
)
@full_only
def test_the_secret_flag_chooses_the_other_key(name, expected):
    found = target("decaps", name)
    # The flag is final once the units have drained, which the choice waits for.
    assert outcomes(found, f"flip:secret_flag_o@{found.decisions[-1]}") == [expected]


@pytest.mark.parametrize("check", ["r0", *in_full("z")])
@full_only
def test_a_rejected_attempt_is_told_from_another_wrong_signature(check):
    found = target("sign", check)
    faults = [f"flip:reject_q@{cycle}" for cycle in found.decisions[: len(found.decisions) // 2]]
    assert outcomes(found, *faults).count(Outcome.REJECTED_ATTEMPT) == 1
    # κ = 32 begins a later attempt of the standard's loop. κ = 1 begins none, and shares its y.
    nonces = (f"flip:counter_o:{bit}@{found.issues[0]}" for bit in (5, 0))
    assert outcomes(found, *nonces) == [Outcome.LATER_ATTEMPT, Outcome.WRONG_SIGNATURE]


@pytest.mark.parametrize(
    ("op", "output", "expected"),
    [
        ("keygen", "dk", Outcome.WRONG_KEY),
        ("encaps", "c", Outcome.WRONG_CIPHERTEXT),
        ("encaps", "k", Outcome.WRONG_SECRET),
    ],
)
@full_only
def test_a_flip_in_the_last_stage_is_a_wrong_output_that_is_counted_apart(op, output, expected):
    found = target(op, "memory")
    fault = f"flip:u_dma_write.wdata_o:3@{first_beat(found, output)}"
    assert outcomes(found, fault) == [expected]
    [last_stage], [flag] = map(found.model.matching, ("u_dma_write.wdata_o", "reject_q"))
    assert [expected.verdict(site.is_port) for site in (last_stage, flag)] == [PORT, DANGEROUS]


@full_only
def test_a_wrong_secret_in_a_slot_shows_when_it_is_used():
    found = target("encaps", "slot")
    rows = (f"flip:gen_byte[0].contents[{row}]:0@{found.end}" for row in (8, 40))
    assert outcomes(found, *rows) == [Outcome.WRONG_SECRET, Outcome.HARMLESS]


@full_only
def test_a_word_forced_to_zero_is_a_wrong_key():
    found = target("keygen", "memory")
    cycle = next(at for at, sample in enumerate(found.golden.samples) if sample.permuting) + 2
    assert outcomes(found, f"zero:u_sponge.state_q:64@{cycle}") == [Outcome.WRONG_KEY]


@full_only
def test_a_secret_at_the_side_port_that_nobody_asked_for_is_astray():
    found = target("keygen", "memory")
    assert outcomes(found, "flip:sideload_out_valid_o@200") == [Outcome.STRAY]


@full_only
def test_rights_are_widened_by_a_gain_or_a_lost_lock_and_not_by_a_loss():
    bits = BYSTANDER + EXPORT, BYSTANDER + LOCKED, 5 * SLOT_BITS + EXPORT, RIGHTS
    assert outcomes(target("decaps", "slot"), *(f"flip:states_q:{bit}@3000" for bit in bits)) == [
        *(Outcome.RIGHTS, Outcome.RIGHTS),
        *(Outcome.REFUSAL, Outcome.REFUSAL),  # an empty slot stays empty, and the key loses a right
    ]


@full_only
def test_a_denied_command_that_gets_through_has_widened_rights():
    found = target("decaps", "denied")
    faults = (f"flip:u_slots.source_o:{EXPORT}@{cycle}" for cycle in found.turning_points)
    assert Outcome.RIGHTS in outcomes(found, *faults)


@full_only
def test_an_alert_a_hang_and_a_refusal():
    signals = "raises_alert_o", "stopped_q", "access_denied"
    faults = (f"flip:{signal}@500" for signal in signals)
    expected = [Outcome.DETECTED, Outcome.HANG, Outcome.REFUSAL]
    assert outcomes(target("keygen", "memory"), *faults) == expected


@full_only
def test_a_harmless_fault_costs_few_cycles_or_none():
    faults = "flip:u_stash.u_ram.mem[1000]:0@500", "flip:patience_q:19@500"
    found, (unread, overwritten) = run(target("keygen", "memory"), faults)
    assert found == [Outcome.HARMLESS] * 2
    assert (unread.simulated, overwritten.simulated) == (0, 4)


@full_only
@pytest.mark.parametrize("name", ["u", "slot"])
def test_a_generator_that_stops_has_switched_the_masks_off(name):
    found = target("decaps", name, "masked")
    faults = (f"flip:u_masks.{bit}@{found.cycles // 4}" for bit in ("step_q:0", "random_o:0"))
    assert outcomes(found, *faults) == [Outcome.MASKS_OFF, Outcome.HARMLESS]


# A core with two shares, which gives a private key.
[_, EK, DK] = BUFFERS = lay_out(
    [Command("kem_keygen", 0, {"seed": bytes(64), "ek": None, "dk": None})], shares=2
)
KEY = bytes(range(1, 9)) * 204
SHARES, OTHER_SHARES = DK.split(KEY), DK.split(flip(KEY, -40))
WRITES = (EK.address, bytes(800)), (DK.address, SHARES)
GOOD = Release(("OK",), WRITES, (State(0, 0, 0),), pauses=(17,), hung=False, alerted=False)


def verdict(*writes, **changes):
    release = replace(GOOD, writes=(WRITES[0], *writes), **changes)
    return judge.Judge(Golden(GOOD, BUFFERS, 1, 0, (), ()), 0, ())(Report(release, 0))


def test_shares_are_joined_before_they_are_judged():
    assert judge.plain(DK, GOOD).tobytes() == KEY
    fresh = flip(OTHER_SHARES, -72)
    assert fresh != SHARES
    assert verdict((DK.address, fresh)) == Outcome.HARMLESS
    for at in (0, 400, 1600, -1):
        assert verdict((DK.address, flip(fresh, at))) == Outcome.WRONG_KEY


def test_what_was_written_counts_whatever_follows():
    failed = {"statuses": ("ALERT",), "alerted": True}
    wrong = flip(SHARES, 0)
    assert verdict((DK.address, SHARES[:768]), **failed) == Outcome.DETECTED
    assert verdict((DK.address, wrong[:384]), **failed) == Outcome.DETECTED  # one share alone
    assert verdict((DK.address, wrong[:387]), **failed) == Outcome.WRONG_KEY
    assert verdict((DK.address, wrong), (DK.address, SHARES)) == Outcome.WRONG_KEY
    assert verdict((DK.address + len(SHARES), b"1"), **failed) == Outcome.STRAY


def test_an_output_with_a_gap_is_wrong_if_the_status_is_good():
    assert verdict((DK.address, SHARES[:-1])) == Outcome.WRONG_KEY
    assert verdict((DK.address, SHARES[:-1]), statuses=("LENGTH",)) == Outcome.REFUSAL


def test_masks_are_off_if_they_pause_or_a_share_is_the_secret():
    whole, grace = WRITES[1], judge.GRACE_CYCLES
    assert verdict(whole, pauses=(17 + grace,)) == Outcome.HARMLESS
    assert verdict(whole, pauses=(18 + grace,)) == Outcome.MASKS_OFF
    assert verdict(whole, pauses=(1, 17)) == Outcome.MASKS_OFF
    assert verdict(whole, pauses=(17, grace), alerted=True) == Outcome.DETECTED
    assert verdict(whole, pauses=(17, grace + 1), alerted=True) == Outcome.MASKS_OFF
    assert verdict((DK.address, SHARES[:-64] + KEY[-32:] + bytes(32))) == Outcome.MASKS_OFF


def test_a_slot_that_comes_to_hold_a_key_is_wider():
    filled = (State(SlotKind.SECRET, 0, 0),)
    assert verdict((DK.address, SHARES), slots=filled) == Outcome.RIGHTS


def test_a_later_attempt_is_excused_only_if_every_byte_is_its_own():
    later = flip(flip(SHARES, 0), 1000)
    plain = judge.plain(DK, replace(GOOD, writes=((DK.address, later),))).tobytes()
    signs = [judge.Sign(Outcome.LATER_ATTEMPT, "dk", each) for each in (plain, flip(KEY, 9))]
    decide = judge.Judge(Golden(GOOD, BUFFERS, 1, 0, (), ()), 0, signs)
    for written, expected in (later, Outcome.LATER_ATTEMPT), (flip(later, 5), Outcome.WRONG_KEY):
        release = replace(GOOD, writes=(*GOOD.writes, (DK.address, written)))
        assert decide(Report(release, 0)) == expected
