"""The tops that an integrator can choose: what is refused, what fits, and what lint says."""

import pytest
from support import FULL, full_only
from support.lint import lint

from kyanite._build import external_rams, manifest, models
from kyanite._build.export import ports
from kyanite._spec.front_ends import BUSES, Attachment
from kyanite._spec.operations import of_families
from kyanite._spec.profiles import PROFILES
from kyanite.errors import ToolchainError

WINDOW_BUSES = [name for name, bus in BUSES.items() if not bus.dma]
BOTH_OPTIONS = {"idle_output": True, "external_rams": True}
LINTED = [
    *(("poly", Attachment(bus)) for bus in WINDOW_BUSES),
    ("poly", Attachment(address_bits=64, **BOTH_OPTIONS)),
    *(
        (profile, Attachment(WINDOW_BUSES[n % len(WINDOW_BUSES)], **BOTH_OPTIONS))
        for n, profile in enumerate(PROFILES)
        if FULL
    ),
]
LONGEST_CONTEXT, LEAST_FRAGMENT = 255, 512


def lint_top(profile, chosen, *flags):
    def write(folder):
        models.write_sources(manifest.sources(PROFILES[profile], attachment=chosen), folder)

    return lint([profile, chosen], write, *flags)


@pytest.mark.sampled(1)
@pytest.mark.lint
@pytest.mark.parametrize(("profile", "chosen"), LINTED, ids=lambda v: getattr(v, "bus", v))
def test_every_top_is_lint_clean(profile, chosen):
    assert "%Warning" not in lint_top(profile, chosen)


@full_only
@pytest.mark.parametrize(
    ("chosen", "setting", "cause"),
    [
        (Attachment(), "AddressBits=48", "32 or 64"),
        (Attachment(external_rams=True), "LoadablePrograms=0", "only the export"),
    ],
)
def test_an_illegal_parameter_stops_elaboration(chosen, setting, cause):
    with pytest.raises(ToolchainError, match=cause):
        lint_top("poly", chosen, f"-G{setting}")


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"bus": "pci"}, "no bus 'pci'; choose from axi, axi-lite"),
        ({"address_bits": 48}, "address-bits is 48; choose from 32, 64"),
        ({"axprot": 8}, "axprot is 8"),
        ({"axcache": 0b0101}, "reserves"),
        ({"bus": "apb", "address_bits": 64}, "the bus apb has none"),
        ({"bus": "ahb", "axprot": 2}, "the bus ahb has none"),
    ],
)
def test_a_wrong_choice_is_refused(choices, cause):
    with pytest.raises(ValueError, match=cause):
        Attachment(**choices)


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_every_operation_fits_the_window(profile):
    """With each buffer at a whole word, and room beside the inputs for a message's fragment."""
    for row in of_families(profile.families):
        for member in row.sets:
            used = {False: LONGEST_CONTEXT + LEAST_FRAGMENT, True: 0}
            for argument in row.arguments:
                length = argument.layout_for(member).length(profile.shares) or 0
                used[argument.output] += -(-length // 4) * 4
            assert max(used.values()) <= profile.window_bytes, row.name


@pytest.mark.parametrize("program_ram", [True, False])
def test_external_rams_are_mirrored_by_their_models(program_ram):
    chosen = Attachment("apb", external_rams=True)
    rtl = manifest.sources(PROFILES["light-kem"], attachment=chosen, program_ram=program_ram)
    inside = {port for port in ports.read(rtl.values(), models.TOP) if port.name.startswith("ram_")}
    _clock, *outside = ports.read(rtl.values(), "kyanite_rams")
    assert inside == {port._replace(output=not port.output) for port in outside}
    names = {port.name[4:-5] for port in inside if port.name.endswith("_we_o")}
    banks = {f"memory_bank{n}_share0" for n in range(4)}
    assert names == {"input", "output", "stash", *banks, *["fetch"] * program_ram}
    del rtl[external_rams.MODELS]
    assert "kyanite_ram #" not in external_rams.lift(rtl)[external_rams.MODELS], (
        "one is left inside"
    )
