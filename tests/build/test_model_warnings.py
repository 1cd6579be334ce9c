"""The models that other tests build anyway have passed Verilator's lint on the way."""

import pytest
from support import SIZES

from kyanite._build import models
from kyanite._spec.profiles import PROFILES

SIMULATED = (*SIZES, "tiny", "masked", "hardened", "hybrid", "saber", "poly")


@pytest.mark.parametrize("profile", SIMULATED)
def test_the_simulated_rtl_is_lint_clean(profile):
    assert models.warnings(models.build_profile(PROFILES[profile])) == []
