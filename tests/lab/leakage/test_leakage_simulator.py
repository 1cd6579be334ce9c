"""The bit-sliced simulator, against Verilator, an independent ML-KEM and toggles counted here."""

import re

import numpy as np
import pytest
from support import FULL, KEM_NAMES, KEM_ORACLES, full_only

from kyanite._build import models, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.leakage.core import model, start
from kyanite._lab.leakage.settings import Settings
from kyanite._lab.leakage.shares import Noise, split, split_key
from kyanite._lab.leakage.sliced import LANES
from kyanite._runtime.masked import MaskedDevice
from kyanite.errors import DeviceError

HALF = LANES // 2
KEYGEN = Settings("ML-KEM-512", "keygen", "seed", LANES)


def room(length):
    return np.zeros((LANES, length), np.uint8)


def same_d(noise):
    """Shares of seeds that differ only in z, so that every lane samples the same matrix."""
    seeds = noise.rows(128)
    seeds[:, :32] = seeds[0, :32] ^ seeds[0, 32:64] ^ seeds[:, 32:64]
    return seeds


def keygen(seeds, entropy, pinned=(), **counting):
    ek, dk = room(800), room(2432)
    with model(KEYGEN).start() as lanes:
        for register in pinned:
            lanes.pin(register)
        return ek, dk, lanes.run("keygen", 0, [seeds, ek, dk], entropy, **counting)


def signals():
    return model(KEYGEN).signals


@full_only
def test_a_lane_has_the_shares_and_cycles_of_verilator(rng):
    """Masks and shuffling are on, so that the lanes' addresses differ too."""
    noise, device = Noise(rng.random()), MaskedDevice("masked")
    seeds, m, entropy = same_d(noise), noise.rows(64), noise.rows(64)
    c, sent, received = room(768), room(64), room(64)
    ek, dk, made = keygen(seeds, entropy)
    with model(KEYGEN).start() as lanes:
        encapsulated = lanes.run("encaps", 0, [ek, m, c, sent], entropy)
        decapsulated = lanes.run("decaps", 0, [dk, c, received], entropy)

    for lane in (0, 77, 511):
        for call, inputs, outputs, recording in (
            (device.kem_keygen_shares, [seeds], [ek, dk], made),
            (device.kem_encaps_shares, [ek, m], [c, sent], encapsulated),
            (device.kem_decaps_shares, [dk, c], [received], decapsulated),
        ):
            with device.simulator.bus(entropy=entropy[lane].tobytes()):
                result = call(0, *(rows[lane].tobytes() for rows in inputs))
            values = list(result.value) if len(outputs) > 1 else [result.value]
            assert values == [rows[lane].tobytes() for rows in outputs]
            assert result.cycles == recording.cycles


@pytest.mark.skipif(not FULL, reason="the comparison with Verilator has three of the lanes")
@pytest.mark.parametrize("level", [0, 1, 2])
def test_each_lane_computes_ml_kem_on_its_own_inputs(rng, level):
    noise, oracle = Noise(rng.random()), KEM_ORACLES[level]
    seeds, m = noise.rows(64), noise.rows(32)
    seeds[:, :32] = seeds[0, :32]
    with start(Settings(KEM_NAMES[level], "decaps", "key", LANES), noise) as core:
        ek, dk = core.keygen(split(seeds, noise))
        c, sent = core.encaps(ek, split(m, noise))
        changed = c.copy()
        changed[1::2, 5] ^= 1
        received = core.decaps(split_key(dk, noise), changed)

    assert (received[::2] == sent[::2]).all()
    for lane in range(LANES):
        keys = oracle._keygen_internal(seeds[lane, :32].tobytes(), seeds[lane, 32:].tobytes())
        assert (ek[lane].tobytes(), dk[lane].tobytes()) == keys
        expected = oracle._encaps_internal(keys[0], m[lane].tobytes())
        assert (sent[lane].tobytes(), c[lane].tobytes()) == expected
        assert received[lane].tobytes() == oracle._decaps_internal(keys[1], changed[lane].tobytes())


def test_traces_that_would_not_be_aligned_are_refused(rng):
    noise = Noise(rng.random())
    with pytest.raises(DeviceError, match="the traces differ at"):
        keygen(noise.rows(128), noise.rows(64))


def test_a_failed_command_is_reported(rng):
    with pytest.raises(DeviceError, match=r"keygen: .*entropy"):
        keygen(same_d(Noise(rng.random())), room(64))


def by_group(moments):
    return np.divmod(moments.points, len(signals().groups) + 1)


@pytest.mark.parametrize("order", [1, 2])
def test_the_sums_are_those_of_the_toggles_on_the_bus_and_in_a_memory(rng, order):
    noise, traces = Noise(rng.random()), 99
    seeds = noise.rows(128)
    seeds[0, :4] = 0xFF  # all of a group toggles
    with model(KEYGEN).start() as lanes, model(KEYGEN).tally(order) as tally:
        lanes.run("store", 0, [seeds], noise.rows(64), tally, traces)
        moments = tally.moments()
    _, groups = by_group(moments)

    def sums_of(ending):
        [group] = (at for at, name in enumerate(signals().groups) if name.endswith(ending))
        return moments.sums[groups == group].tolist()

    def expected(toggled):
        counts = np.bitwise_count(toggled).astype(np.uint64).reshape(2, HALF, -1)[:, :traces]
        sums = [(counts**power).sum(axis=1).T for power in range(1, 2 * order + 1)]
        return np.stack(sums, axis=2).tolist()

    for bits, halves in (
        ("[15:0]", seeds.view("<u2")[:, ::2]),
        ("[31:16]", seeds.view("<u2")[:, 1::2]),
    ):
        before = np.insert(halves, 0, 0, axis=1)[:, :-1]
        assert sums_of(f"m_axi_rdata{bits}") == expected(halves ^ before)
        # The shares are stashed in empty words, and the wipe clears those again.
        stash = sums_of(f"u_stash.u_ram.mem (cells 0){bits}")
        assert [stash.count(word) for word in expected(halves)] == [2] * 32


@full_only
def test_the_total_is_the_sum_of_the_groups_but_for_what_is_pinned(rng):
    noise = Noise(rng.random())
    with model(KEYGEN).tally(2) as tally:
        keygen(noise.rows(128), noise.rows(64), KEYGEN.declassified, tally=tally, traces=1)
        moments = tally.moments()
    cycles, groups = by_group(moments)
    is_total = groups == len(signals().groups)
    pinned = [at for name in KEYGEN.declassified for at in signals().of_register(name)]
    counted = ~is_total & ~np.isin(groups, pinned)
    for side in (0, 1):
        toggles = np.bincount(cycles[counted], moments.sums[counted, side, 0]).astype(np.uint64)
        powers = toggles[cycles[is_total], None] ** np.arange(1, 5, dtype=np.uint64)
        assert toggles.max() > 1000
        assert (moments.sums[is_total, side] == powers).all()


def test_every_register_of_the_masking_units_is_in_a_group():
    groups = {name for group in signals().groups for name in re.findall(r"\w+_q\b", group)}
    sources = [
        text for path, text in models.profile_rtl(KEYGEN.build).items() if "masking/" in path
    ]
    assigned = {name for text in sources for name in re.findall(r"(\w+_q)\S*\s+<=", text)}
    assert len(assigned) > 30
    assert assigned <= groups


@pytest.mark.lint
def test_the_simulator_compiles_without_warnings():
    log = toolchain.run(
        toolchain.compiler(toolchain.find(toolchain.VERILATOR)),
        *("-std=gnu++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-Wshadow"),
        *(f"-I{SOURCE_ROOT}/sw/driver", SOURCE_ROOT / "sim" / "sliced" / "host.cpp"),
    )
    assert log == ""
