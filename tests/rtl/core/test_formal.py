"""The proofs in formal/ hold, reach their covers, and fail once a bug is planted in the RTL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import FULL

from kyanite._build import toolchain
from kyanite._build.paths import SOURCE_ROOT

BIN = Path(sys.executable).parent
FORMAL = SOURCE_ROOT / "formal"
# The proofs that take a second or two.
QUICK = (
    *("dma_read_64", "fifo", "gearbox_in_tiny", "gearbox_out_tiny"),
    *("lifecycle_1024", "scoreboard", "sequencer", "skid"),
)

# For each proof, a module and its bugs as (right text, wrong text). All but the first need FULL.
BUGS = {
    "axil": (
        "kyanite_regs",
        ("if(s_axil_rready) axil_resp_acked", "if(s_axil_bready) axil_resp_acked"),
        ("axil_awvalid && axil_wvalid", "axil_awvalid"),
        ("axil_n_in_flight < 2'd2", "axil_n_in_flight < 2'd3"),
    ),
    "dma_read_64": (
        "kyanite_dma_read",
        ("discarding_q && (asked || !arvalid_o)", "discarding_q"),
        ("room_i || discarding_q", "room_i"),
        ("final_burst ? last_q[3:0] : 4'hF", "4'hF"),
        (" && !rfault_i", ""),
    ),
    "dma_write_64": (
        "kyanite_dma_write",
        ("abort_i && free && (in_burst", "abort_i && (in_burst"),
        ("take || pads;", "take;"),
        ("take && strobe_i[b]", "valid_i && strobe_i[b]"),
        ("(unanswered_q != '1 || bvalid_i)", "1'b1"),
    ),
    "dma_write_64_ahead": (
        "kyanite_dma_write",
        ("free && (in_burst_q || announced_q);", "free && in_burst_q;"),
        (" && continues_q && may_address", " && may_address"),
    ),
    "fifo": (
        "kyanite_fifo",
        ("(1 << IndexBits) - 1", "(1 << IndexBits)"),
        ("[head_q]", "[tail_q]"),
    ),
    "gearbox_in_tiny": (
        "kyanite_gearbox_in",
        ("(Granule << step)", "(1 << step)"),
        ("chunk_valid_o && chunk_ready_i", "chunk_ready_i"),
    ),
    "gearbox_out_tiny": (
        "kyanite_gearbox_out",
        ("bits << (Granule << step)", "bits << (1 << step)"),
        ("chunk_valid_i && chunk_ready_o", "chunk_valid_i"),
    ),
    "scoreboard": (
        "kyanite_scoreboard",
        ("issue_i[u] && !retire_i[u]", "issue_i[u]"),
        ("above_q[u][wait_count_i]", "above_q[u][wait_count_i | 2'd1]"),
    ),
    "sequencer": (
        "kyanite_sequencer",
        ("valid && wait_over &&", "valid &&"),
        ("target_unit_q & ~full", "target_unit_q"),
    ),
    "skid": (
        "kyanite_skid",
        ("else if (ready_o) held_q", "else held_q"),
        ("ready_i || !valid_o", "ready_i || !valid_i"),
    ),
    "lifecycle_1024": (
        "kyanite_lifecycle",
        ("if (lap_ends) {sweep_addr_o", "if (lap_ends || abort) {sweep_addr_o"),
        ("sweep_o <= sweeping", "sweep_o <= bus_idle_i && sweeping"),
        ("again_q <= 1'b1;", "again_q <= 1'b0;"),
    ),
    "slot_privacy": (
        "kyanite_key_slots",
        ("states_q[source_i];", "states_q[source_i] ^ 10'(read_data_o[3][0]);"),
    ),
}


def sby(*arguments, folder=FORMAL):
    """What SymbiYosys prints. It runs the native Yosys, and finds Z3 beside this Python."""
    command = [BIN / "yowasp-sby", "proofs.sby", *arguments]
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", os.defpath)])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.stdout + done.stderr


def run(task, work, folder=FORMAL):
    yosys = toolchain.find(toolchain.YOSYS).resolve()
    helpers = (
        f"--{name}={yosys.with_name(f'yosys-{name}')}" for name in ("abc", "smtbmc", "witness")
    )
    return sby(task, f"--yosys={yosys}", *helpers, "-d", work / task, folder=folder)


def tasks():
    if FULL:
        return sby("--dumptasks").split()
    return [*(f"{proof}_prove" for proof in QUICK), "fifo_cover"]


@pytest.mark.sampled(3)
@pytest.mark.parametrize("task", tasks())
def test_the_task_passes(tmp_path, task):
    log = run(task, tmp_path)
    if task == "slot_privacy_cover":  # proofs.sby says why its covers are an assertion
        assert "DONE (FAIL, rc=0)" in log and "was asserted in frame" in log, log
    else:
        assert "DONE (PASS" in log, log
        assert task.endswith("prove") or "reached cover statement" in log.lower(), log


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("proof", "module", "right", "wrong"),
    [
        pytest.param(proof, module, *bug, id=f"{proof}-{number}")
        for proof, (module, *bugs) in BUGS.items()
        for number, bug in enumerate(bugs if FULL else bugs[:1])
        if FULL or proof in QUICK
    ],
)
def test_a_planted_bug_is_found(tmp_path, proof, module, right, wrong):
    for name in ("rtl", "formal"):
        shutil.copytree(SOURCE_ROOT / name, tmp_path / name)
    [source] = (tmp_path / "rtl").rglob(f"{module}.sv")
    text = source.read_text()
    assert right in text, f"{module} has changed, so this bug must be planted anew"
    source.write_text(text.replace(right, wrong, 1))
    log = run(f"{proof}_prove", tmp_path, tmp_path / "formal")
    assert "DONE (FAIL" in log, log


@pytest.mark.parametrize(
    ("written", "read", "legal"), [(2, 5, True), (3, 3, False), (6, 0, False), (0, 7, False)]
)
def test_the_ram_wrapper_asserts_its_rules(written, read, legal):
    inputs = {"we_i": 1, "re_i": 1, "waddr_i": written, "raddr_i": read}
    script = (
        "read_slang --no-synthesis-define rtl/prim/kyanite_ram.sv -G Width=1 -G Depth=6; "
        "delete t:$print; prep; memory_map; async2sync; chformal -lower; "
        "sat -seq 6 -set-init-zero -prove-asserts "
    ) + " ".join(f"-set {name} {value}" for name, value in inputs.items())
    log = toolchain.run(toolchain.find(toolchain.YOSYS), "-p", script, cwd=SOURCE_ROOT)
    assert ("SUCCESS!" if legal else "FAIL!") in log
