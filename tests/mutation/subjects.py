"""What `make mutate` draws from, and the tests that meet it, for each profile that it mutates."""

from typing import NamedTuple


class Pool(NamedTuple):
    """`files` is a pattern for the paths of its mutants."""

    files: str
    count: int


class Subject(NamedTuple):
    """`suite` is in the order in which its files are tried, so those that catch most come first.

    The driver's own time-outs allow for far more than any test needs, which makes a hang costly. So
    they are cut to `command_cycles`, and to `sign_cycles` for signing.
    """

    pools: dict[str, Pool]
    suite: tuple[str, ...]
    command_cycles: int = 100_000
    sign_cycles: int = 1_500_000


_ROM = r"microcode_rom\.sv"
_MASKS_WATCH = r"mask_watch\.sv"

SUBJECTS = {
    "mid": Subject(
        {"RTL": Pool(rf"^(?!.*{_ROM})", 90), "Microcode": Pool(_ROM, 30)},
        (
            "programs/test_differential.py",
            "rtl/core/test_*_alone.py",
            "programs/test_pitfalls_*.py",
            "lab/test_cycles.py",
            "rtl/bus/test_queue.py",
            "rtl/bus/test_s*.py",
            "rtl/core/test_*.py",
            "sw/driver/test_*.py",
            "programs/test_programs.py",
            "programs/test_k*.py",
            "programs/test_round3.py",
            "programs/test_stored.py",
            "rtl/units/test_chained_packs.py",
            "rtl/units/arithmetic/test_*.py",
            "rtl/bus/test_bus.py",
        ),
    ),
    "masked": Subject(
        {"Masking of ML-KEM": Pool(r"/masking/", 20)},
        (
            "rtl/units/masking/test_masked.py",
            "rtl/units/masking/test_*.py",
            "programs/test_k*.py",
            "lab/test_cycles.py",
            "lab/leakage/test_leakage_findings.py",
        ),
    ),
    "hardened": Subject(
        {
            "Masking of ML-DSA": Pool(r"/masking/dsa/|masked_dsa_packing\.sv", 10),
            "Fault checks": Pool(rf"guard|shadow|{_MASKS_WATCH}", 20),
        },
        (
            "rtl/units/masked_dsa/test_guard.py",
            "rtl/core/guard/test_*.py",
            "rtl/units/masked_dsa/test_mask_watch.py",
            "rtl/units/masked_dsa/test_hardened.py",
            "lab/faults/test_guard_parts.py",
            "rtl/units/masked_dsa/test_*.py",
            "rtl/units/masking/test_randomness.py",
            "lab/test_cycles.py",
            "lab/faults/test_known_attacks.py",
            "lab/leakage/test_leakage_dsa.py",
        ),
        command_cycles=150_000,
    ),
}
#: These do not simulate a design that has the mutants.
LEFT_OUT = ("test_formal.py", "*netlist.py", "test_gadget_boundaries.py")
#: These simulate what Yosys has read, which cannot choose a mutant when it starts.
THROUGH_YOSYS = ("test_randomness.py", "test_leakage_")
