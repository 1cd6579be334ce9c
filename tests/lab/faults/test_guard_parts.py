"""Each check of the guard, tripped by a fault that no other check would notice."""

import pytest
from support import full_only
from support.faults import cycles_at, outcomes, run, target

from kyanite._lab.faults.outcomes import Outcome
from kyanite._runtime.slots import State
from kyanite._spec import instructions as isa
from kyanite._spec.rows import SlotKind

pytestmark = full_only  # they need a model of their own

CONTROL, SHADOW = "u_core.u_control", "u_shadow.u_control"
KEYS = "gen_keys.u_keys"


def ends(found):
    return found.issues_of(lambda line: line.operands.get("action") == isa.Action.END)


def between_the_runs(found):
    return ends(found)[0] + 100


def in_the_release(found):
    return ends(found)[-1] + 100


@pytest.mark.parametrize(
    ("signal", "moment"),
    [
        ("u_guard.u_ram.mem[5]:3", between_the_runs),
        ("u_guard.u_ram.mem[600]:3", in_the_release),
        ("u_guard.u_ram.mem[600]:34", in_the_release),
        ("u_guard.u_repeater.u_runs.counter_q", between_the_runs),
        ("u_guard.u_repeater.u_runs.phase_o:1", between_the_runs),
        ("u_guard.u_repeater.u_hold.written_q:1", between_the_runs),
        ("u_guard.u_repeater.u_release.write_o:9", in_the_release),
        ("u_shadow.u_repeater.u_release.beat_q:3", in_the_release),
        (f"{CONTROL}.u_grant.routes_o:20", between_the_runs),
        (f"{SHADOW}.u_lifecycle.cycles_o:20", between_the_runs),
        (f"{CONTROL}.{KEYS}.sideload_out_data_o:7", between_the_runs),
        (f"{SHADOW}.{KEYS}.sideload_out_data_o:300", between_the_runs),
        ("u_engine.u_host.u_descriptors.gen_word[0].gen_byte[1].bytes[0]", between_the_runs),
        ("u_engine.u_host.u_descriptors.gen_word[1].gen_byte[3].bytes[0]", between_the_runs),
        ("u_shadow_host.u_host.start_o", between_the_runs),
        ("u_shadow_host.u_regs.field_storage.slot.may_export.value", between_the_runs),
        ("u_shadow_host.u_regs.field_storage.port_timeout.cycles.value", between_the_runs),
        ("gen_shadow.u_shadow_write.u_dma_write.awaddr_o:9", in_the_release),
        ("gen_shadow.u_shadow_write.u_dma_write.unanswered_q", between_the_runs),
        ("u_guard.tripped_q", between_the_runs),
    ],
)
def test_it_raises_the_alert_and_erases_the_slots(signal, moment):
    found = target("keygen", "memory", "hardened")
    [outcome], [report] = run(found, [f"flip:{signal}@{moment(found)}"])
    assert outcome == Outcome.DETECTED
    assert report.release.statuses[found.input.tested] == "ALERT"
    assert all(State(*slot).kind == SlotKind.EMPTY for slot in report.release.slots)
    assert moment is in_the_release or not report.release.writes


@pytest.mark.parametrize("layout", [0, 1, 2], ids=["public", "XOR", "modulo q"])
def test_the_runs_are_compared_in_each_layout(layout):
    """In either run, a bit changes on its way from the store unit."""
    found = target("keygen", "memory", "hardened")
    starts = cycles_at(found, "u_entries.layout_o", layout)
    valid = cycles_at(found, "u_entries.valid_o", 1)
    for first, last in (0, ends(found)[0]), ends(found):
        start = next(cycle for cycle in starts if first + 300 < cycle < last)
        cycles = sorted({start, *[cycle for cycle in valid if cycle >= start][:3]})
        seen = outcomes(found, *(f"flip:u_entries.entry_o:9@{cycle}" for cycle in cycles))
        assert Outcome.DETECTED in seen and set(seen) <= {Outcome.DETECTED, Outcome.HARMLESS}
