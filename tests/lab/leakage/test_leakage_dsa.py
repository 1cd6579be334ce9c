"""Short campaigns of ML-DSA on `hardened`, and the audits of what its campaigns set apart."""

from dataclasses import replace

import pytest
from support import DSA_NAMES, full_only, in_full
from support.campaigns import findings, registers

from kyanite._lab.leakage import core, dsa_experiments
from kyanite._lab.leakage.dsa_oracle import Attempt, Key
from kyanite._lab.leakage.flaws import DSA_FLAWS
from kyanite._lab.leakage.settings import DSA_POLYNOMIAL, HIGH_BITS, REUSE, VERDICT, Settings
from kyanite._lab.leakage.sliced import LANES
from kyanite._spec.algorithms import DSA_SETS
from kyanite.errors import DeviceError

SIGNING = [("sign", classes) for classes in ("accepted", "rejected", REUSE)]


def short(op, classes, alg=DSA_NAMES[0], **options):
    return Settings(alg, op, classes, LANES, profile="hardened", **options)


@full_only
@pytest.mark.parametrize(
    ("op", "classes", "from_slot"),
    [
        ("keygen", "seed", False),
        ("check", "key", False),
        *((*design, from_slot) for design in SIGNING for from_slot in (False, True)),
    ],
)
def test_it_shows_no_first_order_leakage(op, classes, from_slot):
    found = findings(short(op, classes, from_slot=from_slot))
    assert found.leaks == found.unconfirmed == []
    assert found.points > 100 * found.cycles
    assert all(register.points for register in found.declassified)


@full_only
def test_the_planted_flaws_are_found_and_nothing_else():
    leaks = findings(short("sign", "rejected", flaws=tuple(sorted(DSA_FLAWS)))).leaks
    assert registers(leaks) == {"y_bit_q", "outcome_q"}


@pytest.mark.parametrize("level", [0, *in_full(1, 2)])
def test_the_fixed_attempts_end_as_their_classes_say(level):
    def attempts(classes):
        fixed = dsa_experiments.make_fixed(short("sign", classes, DSA_NAMES[level]))
        key = Key(DSA_SETS[level], fixed.seed)
        return [Attempt(key, message, fixed.rnd) for message in fixed.messages]

    [accepted], [rejected] = attempts("accepted"), attempts("rejected")
    assert accepted.accepted and not rejected.z_passes and not rejected.r0_passes


@full_only
@pytest.mark.parametrize("register", [DSA_POLYNOMIAL, HIGH_BITS[0], VERDICT])
def test_a_rejected_attempt_may_unmask_nothing_more(monkeypatch, register):
    real = core.Core.held_by

    def with_a_stray_value(self, name):
        held = real(self, name).copy()
        held[-2000] += name == register
        return held

    monkeypatch.setattr(core.Core, "held_by", with_a_stray_value)
    with pytest.raises(DeviceError, match="holds a value that is not public"):
        findings(replace(short("sign", "rejected"), traces=200))
