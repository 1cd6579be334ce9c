"""A plan changes a program's order, and never what it computes."""

from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from dilithium_py.ml_dsa import ML_DSA_65
from kyber_py.ml_kem import ML_KEM_768
from support import flip

from kyanite import _programs
from kyanite._asm import loadable
from kyanite._asm.plan import Plan
from kyanite._lab import tuning
from kyanite._programs.generated import plans
from kyanite._runtime import loader
from kyanite._runtime.device import Device
from kyanite._spec.operations import BY_NAME
from kyanite._spec.profiles import PROFILES

CHOICES = [
    (name, value) for name, values in get_type_hints(Plan).items() for value in get_args(values)
]


@pytest.mark.sampled(3)
@pytest.mark.parametrize("profile", ["mid", "fast"])
@pytest.mark.parametrize(("name", "value"), CHOICES)
def test_every_choice_gives_the_standards_results(rng, profile, name, value):
    def run(operation, **inputs):
        row = BY_NAME[operation]
        source = _programs.source(row, row.sets[1], plan=Plan(**{name: value}))
        image, _ = loadable.assemble(PROFILES[profile], source, operation)
        return loader.run(device, image, inputs).value

    device = Device(profile)
    seed, m = rng.randbytes(64), rng.randbytes(32)
    ek, dk = ML_KEM_768._keygen_internal(seed[:32], seed[32:])
    key, c = ML_KEM_768._encaps_internal(ek, m)

    assert run("kem_keygen", seed=seed) == {"public_key": ek, "private_key": dk}
    assert set(run("kem_encaps", public_key=ek, seed=m).values()) == {c, key}
    for received in (c, flip(c, rng.randrange(len(c)))):
        outputs = run("kem_decaps", private_key=dk, data=received)
        assert list(outputs.values()) == [ML_KEM_768.decaps(dk, received)]
    assert tuple(run("dsa_keygen", seed=m).values()) == ML_DSA_65._keygen_internal(m)


def test_the_search_goes_round_again_when_one_choice_opens_up_another():
    def cycles(plan):
        return -(plan.spared == 2) - (plan.spared == 2 and plan.addends == "late")

    assert tuning.descend(cycles) == Plan(addends="late", spared=2)
    assert tuning.descend(lambda _: 0) == Plan()


def test_the_stored_plans_are_as_the_search_writes_them():
    assert Path(plans.__file__).read_text(encoding="utf-8") == tuning.table(plans.PLANS)
    for (_, _, operation, level), plan in plans.PLANS.items():
        assert level < len(BY_NAME[operation].sets)
        assert set(plan._asdict().items()) <= set(CHOICES)
