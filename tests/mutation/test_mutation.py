"""`make mutate`: where it puts mutants, and a few real ones from the draw to the score."""

import json
import subprocess
import sys
from pathlib import Path

import mutants
import pytest
from support import full_only

from kyanite._build.paths import SOURCE_ROOT

DESIGN = """
module unused (input logic a, b, output logic y); assign y = a & b; endmodule
module inner (input logic on, a, b, output logic y, off);
  assign y = on ? a ^ b : a | b;
  assign off = 1'b0;
endmodule
module top #(parameter bit Has = 0) (input logic clk, a, b, output logic [6:0] y);
  logic wanted, off;
  assign wanted = Has && a != b;
  if (Has) begin : gen_dead unused u (.a, .b, .y(y[0])); end
  inner u_inner (.on(wanted), .a, .b, .y(y[1]), .off);
  assign y[2] = Has || a == b;
  always_ff @(posedge clk) begin
    if (Has && b) y[3] <= a; else y[4] <= b;
    if (!wanted) y[5] <= a;
    if (off) y[6] <= a;
  end
endmodule
"""


def changes(design):
    return {mutant.change for mutant in mutants.of_rtl({"design.sv": design}, "top")}


def test_no_mutant_lands_where_the_parameters_switch_logic_off():
    assert changes(DESIGN) == {
        "`a | b` becomes `(a) & (b)`",
        "`a == b` becomes `(a) != (b)`",
        "`y[4] <= b;` is left out",
        "`y[5] <= a;` is left out",
    }
    assert changes(DESIGN.replace("Has = 0", "Has = 1")) > {
        "`a & b` becomes `(a) | (b)`",
        "`a ^ b` becomes `(a) | (b)`",
        "`a != b` becomes `(a) == (b)`",
        "`y[3] <= a;` is left out",
    }


@pytest.fixture
def mutate(tmp_path):
    """Gives how many of each kind were caught and survived, and the journal."""
    # A hash must notice the first two kinds, and cannot notice the third.
    pools = "kyanite_keccak_round", r"rom.sv:\d: `STORE.* of buffer", "kyanite_modmul"

    def run(*options):
        command = [sys.executable, Path(__file__).with_name("run.py"), "--json", "--count", "2"]
        command += [f"--where={pool}" for pool in pools]
        command += ["--tests", "tests/programs/test_differential.py", "-k", "sha3 and mid"]
        command += ["--journals", tmp_path, *options]
        done = subprocess.run(command, cwd=SOURCE_ROOT, capture_output=True, text=True)
        assert done.returncode == 1, done.stderr
        parts = json.loads(done.stdout)["parts"].values()
        [journal] = tmp_path.iterdir()
        return [(part["caught"], part["survived"]) for part in parts], journal.read_text()

    return run


def test_real_mutants_are_caught_or_survive(mutate):
    assert mutate()[0] == [(2, 0), (2, 0), (0, 2)]


@full_only
def test_a_run_of_real_mutants_resumes(mutate):
    score, half = mutate("--part", "1/2")
    assert score == [(1, 0), (1, 0), (0, 1)]
    score, whole = mutate()
    assert score == [(2, 0), (2, 0), (0, 2)]
    runs = [tuple(json.loads(line)[:2]) for line in whole.splitlines() if line]
    assert whole.startswith(half) and len(runs) == len(set(runs))
