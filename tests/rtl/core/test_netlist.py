"""The synthesized netlist of `light` works, so its area is that of a working circuit."""

import re

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, flip, sign_counting_attempts

from kyanite._build import models
from kyanite._lab.synth.runner import READ_DESIGN, Design, yosys
from kyanite._runtime.device import Device
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InvalidSignature

pytestmark = pytest.mark.skipif(not FULL, reason="synthesizes the core; set KYANITE_FULL=1")

# Yosys has no model of a block RAM, so these modules stay behavioural.
MEMORIES = "kyanite_ram* kyanite_*_rom*"
SCRIPT = [
    f"{READ_DESIGN} --best-effort-hierarchy",
    "design -save source",
    f"blackbox {MEMORIES}",
    "synth_xilinx -family xc7 -flatten -noiopad",
    # A vector that feeds itself would look like a loop to Verilator.
    "splitnets",
    "opt_clean -purge",
    "write_verilog -noattr netlist.v",
    "design -load source",
    f"select {MEMORIES}",
    "proc",
    "opt_clean",
    "write_verilog -noattr -selected memories.v",
    "write_file cells.v +/xilinx/cells_sim.v",
]


@pytest.fixture(scope="module")
def netlist():
    design = Design("light", models.profile_rtl(PROFILES["light"]))
    folder = yosys(design, "Synthesizing a netlist", SCRIPT)
    return {name: (folder / name).read_text() for name in ("cells.v", "memories.v", "netlist.v")}


@pytest.fixture(scope="module")
def device(netlist):
    quiet = "-Wno-lint", "-Wno-style"  # a netlist would give a warning for most cells
    model = models.build(
        "light-netlist", netlist, models.DRIVER_SOURCES, verilator_flags=quiet, optimisation="-O0"
    )
    return Device("light", model=model)


def test_all_logic_is_in_cells(netlist):
    text = netlist["netlist.v"]
    assert "always" not in text and "DSP48E1" in text
    assert len(re.findall(r"^\s*LUT\d", text, re.MULTILINE)) > 5000


def test_a_key_exchange(device, rng):
    oracle, seed, m = KEM_ORACLES[0], rng.randbytes(64), rng.randbytes(32)
    ek, dk = oracle.key_derive(seed)
    k, c = oracle._encaps_internal(ek, m)
    assert device.kem_keygen(0, seed).value == (ek, dk)
    assert device.kem_encaps(0, ek, m).value == (c, k)
    assert device.kem_decaps(0, dk, c).value == k
    assert device.kem_decaps(0, dk, flip(c, 0)).value == oracle.decaps(dk, flip(c, 0))


def test_a_signature(device, rng):
    oracle, seed = DSA_ORACLES[0], rng.randbytes(32)
    pk, sk = oracle.key_derive(seed)
    attempts = 0
    while attempts != 2:  # both paths of the loop, in few cycles
        message = rng.randbytes(32)
        signature, attempts = sign_counting_attempts(oracle, sk, bytes(2) + message)
    assert device.dsa_keygen(0, seed).value == (pk, sk)
    assert device.dsa_sign(0, sk, message, rnd=bytes(32)).value == signature
    device.dsa_verify(0, pk, signature, message)
    with pytest.raises(InvalidSignature):
        device.dsa_verify(0, pk, signature, flip(message, 0))
