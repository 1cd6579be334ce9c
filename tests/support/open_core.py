"""The ordinary model of a core, with a table of where each of its variables is.

Verilator keeps every register and memory, and the wires that it has not folded away, as members of
one class. A model built with --public-flat-rw would name them too, but takes a minute to compile
and runs several times slower.
"""

import ctypes
import functools
import re
import tempfile
from pathlib import Path
from unittest import mock

from kyanite._build import cache, models
from kyanite._runtime.masked import MaskedDevice
from kyanite._spec.profiles import PROFILES

MEMBER = re.compile(
    r"^ +(?:VL_(?:IN|OUT)\w*\(&?(\w+),|(?:[CSIQ]Data|VlWide|VlUnpacked|Vtop_\w*struct).* (\w+);)",
    re.MULTILINE,
)
# Not hardware: the temporaries of functions, expressions and non-blocking assignments. Nor is the
# padding of the register block's unpacked structs, so tests read the registers over the bus.
ARTEFACT = re.compile(r"\.__V(lem|func|dly|dfg)|\.(regs_in|regs_out|field_combo|field_storage)$")
TABLE = """
#include "Vtop__Syms.h"
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#define PLACE(name) offsetof(Vtop__Syms, TOP.name), sizeof(Vtop___024root::name),
extern "C" __attribute__((visibility("default"))) const size_t places[] = {%s};
"""


@functools.cache
def _model_with_table(profile):
    rtl, entries, entry = models.profile_rtl(PROFILES[profile]), {}, cache.entry

    def note(kind, name, content):
        return entries.setdefault(name, entry(kind, name, content))

    with mock.patch.object(cache, "entry", note):
        models.build(profile, rtl, models.DRIVER_SOURCES)
    headers = entries[f"{profile}-rtl"] / "obj"
    others = re.findall(r"Vtop_\w+ +TOP__(\w+);", (headers / "Vtop__Syms.h").read_text())
    assert all(name.endswith("_pkg") for name in others), "a module keeps its state elsewhere"
    root = (headers / "Vtop___024root.h").read_text()
    members = [
        port or variable for port, variable in MEMBER.findall(root.split("class alignas")[1])
    ]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "places.cpp")
        table.write_text(TABLE % " ".join(f"PLACE({name})" for name in members))
        return models.build(profile, rtl, [*models.DRIVER_SOURCES, table]), members


class OpenCore(MaskedDevice):
    """`signals` has the address and the size of each variable, by name."""

    def __init__(self, profile, seed=1):
        model, members = _model_with_table(profile)
        super().__init__(profile, model=model, seed=seed)
        start, size = self.simulator.state_place()
        places = (ctypes.c_size_t * 2 * len(members)).in_dll(self.simulator.library, "places")
        self.signals = {
            "." + name.replace("__DOT__", "."): (start + offset, length)
            for name, (offset, length) in zip(members, places, strict=True)
        }
        # Padding and Verilator's own pointers are all that the table may miss.
        assert size - sum(length for _, length in self.signals.values()) < 1024
        self.signals = {name: at for name, at in self.signals.items() if not ARTEFACT.search(name)}

    def arrays(self, suffix, element):
        """Live views of the memories whose names end in `suffix`."""
        found = [place for name, place in sorted(self.signals.items()) if name.endswith(suffix)]
        assert found, suffix
        return [(element * (size // ctypes.sizeof(element))).from_address(at) for at, size in found]
