"""Short campaigns: the core shows no leakage, and each planted flaw does. The long are evidence."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest
from support import FULL, KEM_NAMES, full_only
from support.campaigns import Here, findings, registers

from kyanite import _programs
from kyanite._lab.leakage import batch, core, experiments, flaws
from kyanite._lab.leakage.evidence import ASSESSMENTS
from kyanite._lab.leakage.moments import threshold
from kyanite._lab.leakage.settings import CLASSES, DEFAULT_TRACES, REUSE, SLOT_OPERATIONS, Settings
from kyanite._lab.leakage.sliced import LANES
from kyanite.errors import DeviceError

SMALLEST = KEM_NAMES[0]
# One model has them all, since each shows only under some of the classes.
PLANTED = tuple(sorted(set(flaws.FLAWS) - set(flaws.DSA_FLAWS)))

EVERY_DESIGN = [
    (op, classes, from_slot)
    for op in CLASSES
    for classes in CLASSES[op]
    for from_slot in (False, True)[: 1 + (op in SLOT_OPERATIONS)]
    # A test of its own shows what is left there.
    if (op, classes, from_slot) != ("derive", REUSE, False)
]
QUICK_DESIGNS = [
    design
    for design in EVERY_DESIGN
    if design[0] not in ("decaps", "pairwise", "kmac", "kdf", "unwrap")
    or design == ("decaps", REUSE, False)
]


def code(line):
    """The statement on a line that the report names as `file:number INSTRUCTION`."""
    file, number = line.split()[0].split(":")
    text = Path(_programs.__file__).with_name(file).read_text()
    statements = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt))
    around = (node for node in statements if node.lineno <= int(number) <= node.end_lineno)
    return ast.unparse(min(around, key=lambda node: node.end_lineno - node.lineno))


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("op", "classes", "from_slot"), EVERY_DESIGN if FULL else QUICK_DESIGNS)
def test_the_masked_core_shows_no_first_order_leakage(op, classes, from_slot):
    settings = Settings(SMALLEST, op, classes, LANES, from_slot=from_slot)
    found = findings(settings)
    assert found.leaks == found.unconfirmed == []
    assert found.points > 10 * found.cycles
    assert found.recorded_cycles > found.cycles
    # Pinning would hide a secret that took the way of a public value.
    assert all(register.points for register in found.declassified)
    lines = {line for register in found.declassified for line in register.lines}
    assert len(lines) == len(settings.declassified)
    assert all(re.search("reveal|public|into=iv|expected", code(line)) for line in lines)


@full_only
def test_a_reused_secret_in_memory_meets_the_label_only_on_the_hosts_bus():
    """The last word of one read is on the bus when the first of the next arrives."""
    leaks = findings(Settings(SMALLEST, "derive", REUSE, DEFAULT_TRACES)).leaks
    # The second is the same wires, where they reach the load unit's queue.
    assert registers(leaks) == {"m_axi_rdata", "entries (write data 0)"}
    assert len({peak.cycle for peak in leaks}) == max(peak.points for peak in leaks) == 1


@full_only
@pytest.mark.parametrize("alg", KEM_NAMES)
def test_stale_shares_are_found_where_they_follow_the_ciphertext(alg):
    leaks = findings(Settings(alg, "decaps", REUSE, LANES, flaws=PLANTED)).leaks
    assert {"polynomial memory", "load", "masked sponge"} <= {peak.unit for peak in leaks}
    assert any("(write data" in peak.signal for peak in leaks)


@full_only
def test_fresh_shares_show_the_planted_registers_but_not_the_stale_shares():
    leaks = findings(Settings(SMALLEST, "decaps", "key", LANES, flaws=PLANTED)).leaks
    assert registers(leaks) == {"both_shares_q", "verdict_q"}
    assert {peak.unit for peak in leaks} == {"packer"}


@full_only
def test_one_bit_in_a_wide_register_is_found_by_the_shortest_campaign_of_the_evidence():
    words = (row.arguments.split() for row in ASSESSMENTS)
    traces = min(
        int(w[w.index("--traces") + 1]) if "--traces" in w else DEFAULT_TRACES for w in words
    )
    [leak] = findings(Settings(SMALLEST, "derive", "secret", traces, flaws=PLANTED)).leaks
    assert leak.signal.endswith("wide_q[47:32]")
    # So it would pass the threshold of the longest command too.
    assert abs(leak.t) > threshold(10**7)


@pytest.mark.parametrize("op", ["derive", "decaps"] if FULL else ["derive"])
def test_without_masks_it_leaks_at_once(op):
    found = findings(Settings(SMALLEST, op, next(iter(CLASSES[op])), LANES, masks=False))
    leaks = found.leaks
    units = {peak.unit for peak in leaks}
    assert units >= {"load", "masked sponge", "masked sampler", "packer", "polynomial memory"}
    assert {"total", "m_axi_rdata"} <= registers(leaks)
    assert all(peak.lines for peak in leaks if peak.unit == "packer" and peak.cycle < found.cycles)


@pytest.mark.skipif(not FULL, reason="it takes two more runs of a decapsulation")
def test_the_second_order_test_finds_the_shares():
    assert findings(Settings(SMALLEST, "decaps", "key", LANES, order=2)).leaks


def test_each_class_of_the_reuse_test_has_half_of_the_reused_shares_and_of_the_fixed_inputs(
    monkeypatch,
):
    settings, given, real = Settings(SMALLEST, "derive", REUSE, LANES), [], core.Core.derive
    monkeypatch.setattr(core.Core, "derive", lambda *all: given.append(all[1:]) or real(*all))
    fixed = experiments.make_fixed(settings)
    for index in 0, 1:
        batch.run(batch.Batches(settings, core.model(settings).fingerprint, fixed, index, (0,)))
    # What is reused, or fixed, is in both batches.
    reused, fixed_input = ((a == b).all(axis=1) for a, b in zip(*given, strict=True))
    assert len(np.unique(given[0][0][reused], axis=0)) == 1
    assert reused.reshape(2, -1).sum(axis=1).tolist() == [LANES // 4] * 2
    assert (reused == fixed_input).tolist() == [True] * (LANES // 2) + [False] * (LANES // 2)


def test_a_peak_is_a_leak_only_if_an_independent_set_has_it_too():
    seen = []

    def add_peaks(job, result):
        _, moments = result
        seen.append(moments.sums.copy())
        t = moments.t(100)
        seen.append(seen[1] if job.set else np.flatnonzero(np.isfinite(t))[[5000, 6000, 7000]])
        # Every trace of one class has 200 toggles: in both sets, in one, and on either side.
        for place, side in zip(seen[1], (0, None, 1) if job.set else (0, 0, 0), strict=True):
            if side is not None:
                moments.sums[place, side] = 100 * 200, 100 * 200**2
        return result

    found = findings(Settings(SMALLEST, "derive", "secret", 200), Here(add_peaks))
    assert [peak.points for peak in found.leaks] == [1]
    assert sum(peak.points for peak in found.unconfirmed) == 2
    assert (seen[0][:9999] != seen[2][:9999]).mean() > 0.3


def test_a_pinned_register_may_hold_only_the_public_output(monkeypatch):
    real = core.Core.keygen

    def with_another_rho(self, seed):
        ek, dk = real(self, seed)
        ek[:, -1] ^= 1
        return ek, dk

    monkeypatch.setattr(core.Core, "keygen", with_another_rho)
    with pytest.raises(DeviceError, match=r"u_masked.u_sender.revealed_q holds .* not public"):
        findings(Settings(SMALLEST, "keygen", "seed", 200))


def test_a_wrong_result_in_one_trace_stops_the_campaign(monkeypatch):
    real = core.Core.derive

    def with_a_flipped_bit(*arguments):
        derived = real(*arguments)
        derived[-1, 0] ^= 1
        return derived

    monkeypatch.setattr(core.Core, "derive", with_a_flipped_bit)
    with pytest.raises(DeviceError, match="wrong result"):
        findings(Settings(SMALLEST, "derive", REUSE, 200))


@pytest.mark.skipif(not FULL, reason="it builds a model of its own")
def test_unmasking_the_ciphertext_before_its_rounding_is_found(monkeypatch):
    def plant(profile, _):
        rtl = flaws.planted_rtl(profile, ())
        sound, flawed = "<= adds_q ?", "<= active_q && sharing_i == SHARING_REVEALED ?"
        assert rtl[flaws._PACKER].count(sound) == 1
        return rtl | {flaws._PACKER: rtl[flaws._PACKER].replace(sound, flawed)}

    monkeypatch.setattr(core, "planted_rtl", plant)
    found = findings(Settings(SMALLEST, "encaps", "message", 1000, flaws=("unrounded",)))
    assert "u_packer.revealed_q" in found.leaks[0].signal
