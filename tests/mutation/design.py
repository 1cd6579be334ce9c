"""Gives the tests of this process a design with mutants in it, in place of the real one."""

import os
from functools import cache as once

import mutants
import pytest
from subjects import THROUGH_YOSYS

from kyanite._build import manifest, models
from kyanite._lab.leakage import core as leakage_core
from kyanite._runtime.device import Device
from kyanite._runtime.simulator import Simulator
from kyanite._spec.front_ends import Attachment
from kyanite._spec.generated.registers import Register, StatusBit

_WIPE_CYCLES = 5000
_ON_AXI = Attachment()


def use_mutants(profile, drawn):
    """From now on, every model has the mutants built in. Tests of other designs are skipped."""
    build, sound_rtl, planted_rtl = models.build, models.profile_rtl, leakage_core.planted_rtl
    mutated = manifest.sources(profile)

    def shared(sources):
        # A bench of one unit may take it from another profile, if the file is the same there.
        return {n: m for n, m in drawn.items() if sources.get(m.path) == mutated[m.path]}

    @once
    def with_all(*design):
        sources = sound_rtl(*design)
        return mutants.instrument(sources, shared(sources))

    def with_the_active(sources):
        number = int(os.environ[mutants.VARIABLE])
        return mutants.plant(sources, shared(sources).get(number))

    def profile_rtl(row, attachment=_ON_AXI):
        if any(name in os.environ.get("PYTEST_CURRENT_TEST", "") for name in THROUGH_YOSYS):
            return with_the_active(sound_rtl(row, attachment))
        return with_all(row, attachment)

    def build_mutable(name, rtl, *arguments, **options):
        if rtl != profile_rtl(profile):
            pytest.skip("another design")
        return build(name, rtl, *arguments, **options)

    def leakage_rtl(row, flaws):
        if flaws:
            pytest.skip("another design")
        return with_the_active(planted_rtl(row, flaws))

    models.profile_rtl, models.build = profile_rtl, build_mutable
    leakage_core.planted_rtl = leakage_rtl


def shorten_time_outs(subject):
    power_up, connect = Simulator.__init__, Device.__init__

    def power_up_in_time(simulator, *arguments, **options):
        power_up(simulator, *arguments, **options)
        while simulator.read(Register.STATUS) & StatusBit.BUSY:
            assert simulator.total_cycles < _WIPE_CYCLES, "the wipe after reset does not end"

    def connect_impatiently(device, *arguments, **options):
        connect(device, *arguments, **options)
        device._state.timeout_cycles = subject.command_cycles
        device._state.sign_timeout_cycles = subject.sign_cycles

    Simulator.__init__, Device.__init__ = power_up_in_time, connect_impatiently
