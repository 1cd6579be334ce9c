"""`kyanite explore`: sweep files, known answers, toggles, fronts, the cache and failures."""

import csv
import ctypes
import dataclasses
import gzip
import io
import json
import sys
from pathlib import Path

import pytest
from support import (
    DSA_NAMES,
    DSA_ORACLES,
    FULL,
    KEM_NAMES,
    KEM_ORACLES,
    full_only,
    refused,
    sign_counting_attempts,
)

from kyanite._build import models
from kyanite._build.paths import SOURCE_ROOT
from kyanite._formats.drbg import randombytes
from kyanite._lab.explore import measure, plot, simulate, sweep, table, workload
from kyanite._lab.explore.measure import Figures
from kyanite._lab.synth import memories
from kyanite._lab.synth.runner import Design
from kyanite._runtime.device import Device
from kyanite._spec.algorithms import SABER_SETS
from kyanite._spec.profiles import PROFILES
from kyanite.errors import DeviceError, KyaniteError

PROFILE = PROFILES["light"]
ALGORITHM = "ML-KEM-512"
HEAD = f'version = 1\nalgorithms = ["{ALGORITHM}"]\n'
ONE_POINT = f'{HEAD}[[point]]\nprofile = "light"\n'
SABER_POINT = 'version = 1\nalgorithms = ["Saber"]\n[[point]]\nprofile = "saber"\n'
NO_SYNTHESIS = ("--skip", "fpga", "--skip", "cells")


def read(text):
    return sweep.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()))


def read_csv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def model():
    return simulate.build(PROFILE, models.profile_rtl(PROFILE))


@pytest.fixture
def explore(cli, monkeypatch, tmp_path):
    """Run a sweep with no point in the cache, but with the models that other tests have built."""
    folder = measure._Job.folder.fget
    moved = property(lambda job: tmp_path / "points" / folder(job).name)
    monkeypatch.setattr(measure._Job, "folder", moved)

    def run(text, *options):
        Path("sweep.toml").write_text(text, encoding="utf-8")
        return cli("explore", "sweep.toml", *options)

    return run


def test_lists_multiply_and_a_point_overrides_the_defaults():
    points = read(f"""{HEAD}
        [defaults]
        profile = "mid"
        sponges = 2
        [[point]]
        lanes = [1, 2]
        bus_bytes = [4, 8]
        [[point]]
        name = "1 sponge"
        sponges = 1
    """).points
    assert [(p.name, p.profile.lanes, p.profile.bus_bytes, p.profile.sponges) for p in points] == [
        ("mid lanes=1 bus_bytes=4", 1, 4, 2),
        ("mid lanes=1 bus_bytes=8", 1, 8, 2),
        ("mid lanes=2 bus_bytes=4", 2, 4, 2),
        ("mid lanes=2 bus_bytes=8", 2, 8, 2),
        ("1 sponge", 4, 8, 1),
    ]


def test_a_point_that_equals_a_profile_is_that_profile():
    fields = 'profile = "mid"\nlanes = 1\nsponges = 1\nbus_bytes = 4\ndsa = [false, true]\n'
    points = read(f"{HEAD}[defaults]\n{fields}").points
    assert [point.profile for point in points] == [PROFILES["light-kem"], PROFILE]


def test_sabers_datapath_is_set_in_bits():
    narrow, wide = read(f"{SABER_POINT}datapath_bits = [64, 256]").points
    assert (narrow.name, narrow.profile.lanes) == ("saber datapath_bits=64", 4)
    assert wide.profile == PROFILES["saber"]


def test_an_accent_may_be_a_character_of_its_own():
    [point] = read(f'{ONE_POINT}name = "e\N{COMBINING ACUTE ACCENT}troit"').points
    assert point.name == "étroit"


def test_a_file_from_windows_reads_the_same():
    assert read("\N{BYTE ORDER MARK}" + ONE_POINT.replace("\n", "\r\n")) == read(ONE_POINT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "version = 1"),
        (ONE_POINT.replace("= 1", "= 2"), "version = 1"),
        (ONE_POINT.replace("= 1", "= true"), "version = 1"),
        ("version = 1", "algorithms"),
        (ONE_POINT.encode("utf-16"), "in UTF-16; save it as UTF-8"),
        (ONE_POINT.encode() + b"# \xe9", "not UTF-8"),
        (f"{ONE_POINT}lanes =", "not valid TOML"),
        (f"{ONE_POINT}lanes = {'[' * 5000}", "nests too deeply"),
        (f"lanes = 2\n{ONE_POINT}", "the file: unknown key 'lanes'"),
        (f"{ONE_POINT}lane = 2", "point 1: unknown key 'lane'; choose from .*lanes"),
        (f"{ONE_POINT}lanes = [2, 3]", "point 1: lanes: 3 is not one of 1, 2, 4, 8"),
        (f"{ONE_POINT}lanes = true", "lanes: true is not"),
        (f'{ONE_POINT}lanes = "2"', "lanes: '2' is not"),
        (f"{ONE_POINT}lanes = [[2]]", "lanes: .* is not"),
        (f"{ONE_POINT}lanes = []", "empty"),
        (f"{ONE_POINT}memory_banks = 2", "light has no memory_banks; choose from .*lanes"),
        (f"{SABER_POINT}lanes = 4", "saber has no lanes; choose from .*datapath_bits"),
        (SABER_POINT.replace('"saber"', '"mid"'), "has no Saber"),
        (f"{ONE_POINT}kem = false", f"has no {ALGORITHM}"),
        (f'{ONE_POINT}name = "=1+1"', "name: needs a letter"),
        (f'{ONE_POINT}name = "a"\n[[point]]\nprofile = "mid"\nname = "a"', "point 2: another"),
        (ONE_POINT.replace("[[point]]", "[point]"), r"write \[\[point\]\]"),
        (ONE_POINT.replace("light", "k163"), "'k163' is not one of"),
        (ONE_POINT.replace(ALGORITHM, "RSA"), "'RSA' is not one of ML-KEM-512"),
        (HEAD, "needs a profile"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with refused("malformed", message):
        read(text)


def test_the_size_and_the_points_are_limited():
    with refused("size", "64 KiB"):
        read(ONE_POINT + "#" * sweep.MAX_BYTES)
    points = (f'[[point]]\nname = "p{i}"\nprofile = "mid"\n' for i in range(sweep.MAX_POINTS + 1))
    with refused("size", "256 points"):
        read(HEAD + "".join(points))


@pytest.mark.parametrize(("name", "oracle"), [*zip(KEM_NAMES, KEM_ORACLES, strict=True)])
def test_the_ml_kem_answers_are_an_independent_implementations(name, oracle):
    known = workload.WORKLOADS[name]
    coins = randombytes(known.seed)
    ek, dk = oracle._keygen_internal(next(coins), next(coins))
    k, c = oracle._encaps_internal(ek, next(coins))
    assert workload.digest([ek, dk, c, k, k]) == known.answer


@pytest.mark.parametrize(
    ("name", "oracle", "attempts"), [*zip(DSA_NAMES, DSA_ORACLES, (4, 5, 4), strict=True)]
)
def test_the_ml_dsa_answers_are_too_and_take_typical_attempts(name, oracle, attempts):
    known = workload.WORKLOADS[name]
    pk, sk = oracle._keygen_internal(next(randombytes(known.seed)))
    signature, taken = sign_counting_attempts(oracle, sk, bytes(2) + known.message.to_bytes(32))
    assert (workload.digest([pk, sk, signature]), taken) == (known.answer, attempts)


@pytest.mark.parametrize("name", [entry.name for entry in SABER_SETS])
def test_the_saber_answers_are_the_submissions(shared, name):
    with gzip.open(shared / "vectors" / "saber.kat.jsonl.gz") as file:
        cases = [case for case in map(json.loads, file) if case["id"].startswith(f"kat/{name}/1/")]
    record = {field: value for case in cases for field, value in case.items()}
    known = workload.WORKLOADS[name]
    assert next(randombytes(known.seed)).hex() == record["seed_a"]
    outputs = [bytes.fromhex(record[field]) for field in ("ek", "dk", "c", "k", "k")]
    assert workload.digest(outputs) == known.answer


@pytest.mark.sampled(1, among="sweeps")
def test_a_wrong_answer_fails(model, monkeypatch):
    reseeded = dataclasses.replace(workload.WORKLOADS[ALGORITHM], seed=bytes(48))
    monkeypatch.setitem(workload.WORKLOADS, ALGORITHM, reseeded)
    with pytest.raises(DeviceError, match="not the known answer"):
        simulate.run(PROFILE, model, ALGORITHM)


def test_toggles_are_the_bits_that_change_in_each_cycle(model):
    device = Device(PROFILE.name, model=model)
    bus, counter = device.simulator, simulate.ToggleCounter(device.simulator)
    device.kem_keygen(0, bytes(64))
    assert counter.count > 100_000
    bus.reset()
    counter, expected = simulate.ToggleCounter(bus), 0
    for _ in range(20):
        before = int.from_bytes(bus.state())
        bus.wait(1)
        expected += (before ^ int.from_bytes(bus.state())).bit_count()
    assert counter.count == expected > 0


@pytest.mark.parametrize("size", [1, 255, 256, 1001])
def test_every_byte_of_the_state_is_compared(model, rng, size):
    between = ctypes.CDLL(str(model)).kyanite_toggles_between
    old, new = rng.randbytes(size), rng.randbytes(size)
    kept = ctypes.create_string_buffer(old, size)
    count = between(kept, new, ctypes.c_size_t(size))
    assert (count, kept.raw) == ((int.from_bytes(old) ^ int.from_bytes(new)).bit_count(), new)


def test_memories_are_counted_by_bits_and_ports():
    top = """
        module kyanite_top (input logic clk_i, we, input logic [3:0] a, b, output logic [7:0] x, y);
          kyanite_ram #(8, 16) u_dual (clk_i, we, a, y, !we, b, x);
          kyanite_ram #(8, 12) u_single (clk_i, we, a, x, !we, a, y);
        endmodule
    """
    ram = "rtl/prim/kyanite_ram.sv"
    design = Design("two-rams", {ram: (SOURCE_ROOT / ram).read_text(), "top.sv": top})
    assert memories.count(design) == memories.Memories(8 * 16 + 8 * 12, 1, 1)


def invented_rows(*places):
    """Rows for points that have these LUTs and cycles, and perhaps an error."""
    points, measured = [], {}
    for number, (lut, cycles, *error) in enumerate(places):
        profile = dataclasses.replace(PROFILE, name=f"p{number}")
        run = {"cycles": {"keygen": cycles - 1, "encaps": 1}, "toggles": 7}
        measured[profile] = Figures({ALGORITHM: run}, {"lut": lut, "fpga_ns": 4.0}, *error)
        points.append(sweep.Point(profile.name, PROFILE.name, profile))
    return table.rows(sweep.Sweep((ALGORITHM,), tuple(points)), measured)


def test_the_front_holds_what_nothing_beats():
    rows = invented_rows(
        (10, 900), (20, 500), (20, 500), (20, 600), (30, 500), (40, 100), (5, 5, "late\nfailure")
    )
    assert [row.get("fpga_front") for row in rows] == [True, True, True, False, False, True, None]
    assert (rows[1]["fpga_us"], rows[1]["fpga_area_time"]) == (2.0, 40)
    assert table.as_csv(rows).decode().endswith(",late failure\n")


@pytest.mark.sampled(1, among="sweeps")
def test_the_plot_marks_the_front_and_names_each_point():
    rows = invented_rows((10, 900), (20, 950), (5, 5, "failure"))
    picture = plot.draw(rows, "svg")
    assert all(text in picture for text in (b"Pareto front", b"2: p1", b"3: p2 (failed)"))
    assert picture == plot.draw(rows, "svg")
    assert picture != plot.draw([rows[0], rows[1] | {"fpga_front": True}, rows[2]], "svg")
    assert plot.draw(rows[2:], "png").startswith(b"\x89PNG")


def test_crowded_points_share_a_label():
    picture = plot.draw(invented_rows((100, 900), (900, 100), (101, 899)), "svg")
    assert b">1,3<" in picture and b">2<" in picture


@pytest.mark.parametrize("name", ["saber", "lanes"])
def test_the_page_shows_the_results_of_its_sweeps(name):
    docs = SOURCE_ROOT / "docs" / "develop"
    plan = read((docs / "sweeps" / f"{name}.toml").read_bytes())
    rows = read_csv(docs / "sweeps" / f"{name}.csv")
    assert [row["point"] for row in rows] == [p.name for _ in plan.algorithms for p in plan.points]
    page = (docs / "explore.md").read_text(encoding="utf-8")
    for row in rows:
        numbers = " | ".join(f"{int(row[column]):,}" for column in ("cycles", "lut"))
        assert f"| {numbers} | {float(row['fpga_ns']):.2f} |" in page


@full_only
def test_a_sweep_outlives_a_failed_point_and_resumes(explore, model):
    text = f'{HEAD}[[point]]\nprofile = "masked"\nsponges = 1\n{ONE_POINT.removeprefix(HEAD)}'
    status, out, err = explore(text, *NO_SYNTHESIS, "--workers", 1)
    assert status == 1
    assert "1 of 2 points failed: masked sponges=1" in err
    assert "light: measured" in err and "FAILED" in out
    failed, good = first = read_csv("sweep.csv")
    assert (failed["status"], failed["cycles"], failed["error"][:6]) == ("failed", "", "build:")

    direct = simulate.run(PROFILE, model, ALGORITHM)
    assert {op: int(good[f"{op}_cycles"]) for op in direct["cycles"]} == direct["cycles"]
    assert int(good["relative_toggles"]) == direct["toggles"]
    assert int(good["memory_bits"]) > 8 * PROFILE.stash_bytes
    assert (good["status"], good["toggle_front"], good["lut"]) == ("ok", "true", "")
    assert "Pareto front" in Path("sweep.svg").read_text(encoding="utf-8")

    status, _, err = explore(ONE_POINT, *NO_SYNTHESIS)
    assert (status, read_csv("sweep.csv")) == (0, first[1:])
    assert "light: cached" in err

    [kept] = Path("points").glob("*/figures.json")
    kept.write_bytes(kept.read_bytes()[:20])
    assert "light: measured" in explore(ONE_POINT, *NO_SYNTHESIS).err


@full_only
def test_a_saber_point_reaches_the_hardware(explore):
    settings = {"multiplier_width": 64, "memory_ports": 1, "memory_banks": 2, "datapath_bits": 64}
    text = SABER_POINT + "".join(f"{axis} = {value}\n" for axis, value in settings.items())
    assert explore(text, *NO_SYNTHESIS, "--workers", 1).status == 0
    [row] = read_csv("sweep.csv")
    assert {axis: int(row[axis]) for axis in settings} == settings
    assert (row["single_port_rams"], row["lanes"]) == ("2", "")
    assert int(row["keygen_cycles"]) > 9 * 256 * 256 // 64


@full_only
def test_a_name_is_printed_in_any_locale(explore, model, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", terminal)
    assert explore(f'{ONE_POINT}name = "Zoë"', *NO_SYNTHESIS, "--workers", 1).status == 0
    assert rb"Zo\xeb" in terminal.buffer.getvalue()
    assert read_csv("sweep.csv")[0]["point"] == "Zoë"


@full_only
def test_a_cluster_gives_the_same_figures(explore, model, cluster):
    assert explore(ONE_POINT, *NO_SYNTHESIS, "--scheduler", cluster.scheduler_address).status == 0
    [row], direct = read_csv("sweep.csv"), simulate.run(PROFILE, model, ALGORITHM)
    assert int(row["cycles"]) == sum(direct["cycles"].values())
    assert int(row["relative_toggles"]) == direct["toggles"]


def test_a_worker_with_other_sources_refuses():
    with pytest.raises(KyaniteError, match="same version"):
        measure._measure(measure._Job(PROFILE, (ALGORITHM,), False, None, "other"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--csv", "sweep.toml"), "named twice"),
        (("--csv", "missing/out.csv"), "directory does not exist"),
        (("--plot", "out.gif"), "must end in .png or .svg"),
        (("--liberty", "sweep.toml"), "not a Liberty file"),
        (("--skip", "cells", "--scheduler", "8786"), "not a scheduler's address"),
    ],
)
def test_bad_options_are_refused_before_any_work(explore, options, message):
    status, _, err = explore(ONE_POINT, *options)
    assert (status, [path.name for path in Path().iterdir()]) == (2, ["sweep.toml"])
    assert message in err


@pytest.mark.skipif(not FULL, reason="full synthesis; set KYANITE_FULL=1")
def test_the_areas_are_those_of_synth(explore, cli, shared):
    library = min(shared.glob("liberty/*.lib*"))
    assert explore(ONE_POINT, "--liberty", library).status == 0
    options = ("--profile", "light", "--depth", 0, "--liberty", library, "--json")
    [row], report = read_csv("sweep.csv"), json.loads(cli("synth", *options).out)
    assert int(row["lut"]) == report["xilinx"]["lut"]
    assert float(row["cell_area"]) == report["liberty"]["area"]
    assert int(row["memory_bits"]) == report["liberty"]["memory_bits"]
