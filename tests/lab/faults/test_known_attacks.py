"""The known fault attacks, which `hardened` must notice. `mid` is the control."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pytest
from support import full_only
from support.faults import cycles_at, outcomes, target

from kyanite._lab.faults.commands import Command
from kyanite._lab.faults.inputs import Input
from kyanite._lab.faults.outcomes import DANGEROUS, Outcome
from kyanite._lab.faults.target import Target
from kyanite._runtime.request import Port
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DecodeFormat, EncodeFormat

pytestmark = full_only  # they need models of their own

SPONGES = {"mid": "u_sponge.next_round_q:4", "hardened": "u_masked.u_sponge.round_q:4"}
EQUALITIES = {"mid": "secret_flag_o", "hardened": "u_packer.u_all.all_o"}
NONCE_BIT = isa.SAMPLE.payload(low=1).bit_length() - 1


def an(instruction, **operands):
    def matches(line):
        given = line.operands.items()
        return line.instruction is instruction and all(each in given for each in operands.items())

    return matches


def sampling(name):
    return an(isa.SAMPLE, format=DecodeFormat[name])


def checking(name):
    return an(isa.PACK, format=EncodeFormat[name])


def choosing(line):
    return line.instruction in (isa.LOAD_SELECT, isa.LOAD_CHOICES)


class Attack(NamedTuple):
    """`fault` strikes `delays` cycles after each such instruction issues, one fault in a run."""

    op: str
    input: str
    where: Callable
    fault: str | dict
    delays: Sequence = (0,)
    alg: str | None = None


ATTACKS = {
    "the ciphertext's comparison is overruled": Attack("decaps", "u", choosing, EQUALITIES),
    "a nonce repeats in ML-KEM's key": Attack(
        "keygen", "memory", sampling("CBD3"), f"flip:instruction_o:{NONCE_BIT}"
    ),
    "a nonce repeats in ML-DSA's key": Attack(
        "keygen", "memory", sampling("BOUNDED2"), f"flip:instruction_o:{NONCE_BIT}", alg="ML-DSA-44"
    ),
    "κ is changed": Attack("sign", "z", sampling("GAMMA17"), "flip:u_sequencer.counter_o:5"),
    "twiddles are zeroed": Attack("keygen", "memory", an(isa.TRANSFORM), "zero:twiddles_q", (40,)),
    "the twiddles' address is zeroed": Attack(
        "keygen", "memory", an(isa.TRANSFORM), "zero:u_control.twiddle_o", (60,)
    ),
    "y's loop ends early": Attack("sign", "z", sampling("GAMMA17"), "skip"),
    "rounds of a permutation are skipped": Attack("sign", "z", sampling("GAMMA17"), SPONGES, (12,)),
    "a rejection for z is skipped": Attack("sign", "z", checking("NORM_Z44"), "skip"),
    "a rejection for r₀ is skipped": Attack("sign", "r0", checking("LOW_NORM44"), "skip"),
    "c differs for the same y": Attack(
        "sign", "z", sampling("BALL39"), "flip:u_ball.sign_q", range(10, 200, 7)
    ),
    "a coefficient of the key is changed": Attack(
        "sign", "z", an(isa.UNPACK, format=DecodeFormat.ETA2), "flip:u_aligner.data_o", (12, 20)
    ),
    "an entry of A is changed": Attack(
        "sign", "z", sampling("DSA_UNIFORM"), "flip:gen_modular.u_sampler.items_q", (90,)
    ),
    "c·t₁ is zeroed": Attack("verify", "keyless", an(isa.TRANSFORM, begun=1), "skip"),
    "the verdict is skipped": Attack(
        "verify", "hash", an(isa.CONTROL, action=isa.Action.REQUIRE), "skip"
    ),
}


def mount(attack, profile):
    found = target(attack.op, attack.input, profile, attack.alg)
    fault = attack.fault if isinstance(attack.fault, str) else f"flip:{attack.fault[profile]}"
    cycles = found.issues_of(attack.where)
    cycles = cycles[:: len(cycles) // 20 + 1]
    return outcomes(found, *(f"{fault}@{at + delay}" for at in cycles for delay in attack.delays))


def dangerous(found):
    return [each for each in found if each.verdict(in_port=False) == DANGEROUS]


@pytest.mark.parametrize("name", ATTACKS)
def test_hardened_notices_what_defeats_mid(name):
    assert dangerous(mount(ATTACKS[name], "mid"))
    found = mount(ATTACKS[name], "hardened")
    assert Outcome.DETECTED in found and not dangerous(found)


def test_a_spoilt_attempt_gives_way_to_a_later_good_one_whole():
    found = target("sign", "z", "hardened")
    good_attempt = found.decisions[2]
    assert outcomes(found, f"flip:reject_q@{good_attempt}") == [Outcome.LATER_ATTEMPT]


def test_a_stray_seed_raises_the_alert():
    """Without its END, a program runs on into the next one, which seeds the masks again."""
    found = target("decaps", "u", "hardened")
    ends = found.issues_of(an(isa.CONTROL, action=isa.Action.END))
    assert outcomes(found, *(f"skip@{cycle}" for cycle in ends)) == [Outcome.DETECTED] * 2


def test_masks_from_a_seed_of_zeros_raise_the_alert():
    """Step 5 loads the seed, which is erased by step 7."""
    found = target("decaps", "u", "hardened")
    faults = [f"flip:u_masks.step_q:1@{cycle}" for cycle in cycles_at(found, "u_masks.step_q", 7)]
    assert outcomes(found, *faults) == [Outcome.DETECTED] * 2


def test_masks_that_are_ready_before_their_seed_raise_the_alert():
    found = target("decaps", "u", "hardened")
    assert outcomes(found, f"flip:u_masks.ready_o@{found.issues[0]}") == [Outcome.DETECTED]


def test_a_seed_that_is_cut_short_raises_the_alert():
    command = Command("kem_keygen", 0, {"seed": Port.ENTROPY, "ek": None, "dk": None})
    found = Target(target("keygen", "memory", "hardened").model, Input("port", (command,), 0))
    start = found.issues_of(an(isa.LOAD, buffer=isa.Buffer.SEED))[0]
    faults = [f"flip:u_load.space_q:2@{cycle}" for cycle in range(start, start + 160, 4)]
    seen = outcomes(found, *faults)
    assert Outcome.DETECTED in seen and not dangerous(seen)
