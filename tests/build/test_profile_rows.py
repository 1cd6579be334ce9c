"""A profile's row decides its sources, and the RTL refuses a row that cannot work."""

from pathlib import PurePath

import pytest
from support.portability import findings

from kyanite._build import manifest, models
from kyanite._lab.explore.axes import derive
from kyanite._spec.profiles import PROFILES

PACKAGE = "rtl/pkg/kyanite_profile_pkg.sv"
FOLDERS = {
    "mid": "transfer keccak sample codec poly",
    "tiny": "transfer folded sample codec poly",
    "poly": "transfer words poly",
    "masked": "transfer keccak sample poly masking",
    "hardened": "transfer keccak sample codec poly masking dsa",
    "saber": "transfer keccak saber",
    "saber-karatsuba": "transfer keccak saber karatsuba",
}


@pytest.mark.parametrize("name", FOLDERS)
@pytest.mark.sampled(3)
def test_a_profile_has_the_sources_of_its_units_alone(name):
    paths = map(PurePath, manifest.sources(PROFILES[name]))
    folders = {path.parent.name for path in paths if path.is_relative_to("rtl/units")}
    assert folders == set(FOLDERS[name].split())


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"),
    [
        ("saber", "keccak_rounds: 1", "keccak_rounds: 3", "out of range"),
        ("saber", "memory_banks: 1", "memory_banks: 3", "the arithmetic does not take"),
        ("light", "keccak_fold: 1", "keccak_fold: 4", "only the folded sponge has a fold"),
        ("poly", "bus_bytes: 4", "bus_bytes: 8", "the word sampler and packer need"),
        ("masked", "ARITHMETIC_SHUFFLED_LANES", "ARITHMETIC_LANES", "need every masked unit"),
        ("masked", "chained_packs: 0", "chained_packs: 1", "cannot chain them"),
    ],
)
def test_the_rtl_refuses_an_illegal_row(name, right, wrong, cause):
    rtl = dict(models.profile_rtl(PROFILES[name]))
    assert findings(rtl, "kyanite_profile_check") == []
    rtl[PACKAGE] = rtl[PACKAGE].replace(right, wrong)
    [refusal] = findings(rtl, "kyanite_profile_check")
    assert cause in refusal


def test_a_point_of_a_sweep_gets_the_resources_of_its_size():
    wider = derive(PROFILES["light"], {"lanes": 2})
    assert (wider.codec_words, wider.bank_rows) == (2, (2048, 2048))
    narrower = derive(PROFILES["fast"], {"lanes": 1, "dsa": False})
    assert (narrower.codec_words, narrower.bank_rows, narrower.hints) == (1, (1024, 1024), False)
    assert narrower.sponges == 2
