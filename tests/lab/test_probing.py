"""The probing check: on textbook circuits, then on the gadgets with and without a register."""

import json
import random
import re
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from support import FULL, full_only, in_full

from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.probing import gadgets, statistical
from kyanite._lab.probing.check import check
from kyanite._lab.probing.circuit import Circuit, Variable
from kyanite._lab.probing.description import Gadget, Port
from kyanite._lab.probing.gadgets import DSA_Q, GADGETS, KEM_Q
from kyanite._lab.probing.netlist import synthesize
from kyanite.errors import InputError

RUNS = 1 << (18 if FULL else 17)


def textbook(name, body, random_bits=1):
    text = f"""
        module {name} (
          input logic clk_i, input logic [1:0] a, b, input logic [{random_bits - 1}:0] r,
          output logic [1:0] c
        );
          logic [1:0] x, y, z;
          logic t;
          {body}
        endmodule"""
    return Gadget(name, {}, [Port("a"), Port("b")], [Port("r")], Port("c"), [4], {}, text)


CLOCKED = "always_ff @(posedge clk_i)"
CROSS = "{a[1] & b[0], a[0] & b[1]}"
SOUND = [
    textbook("dom", f"{CLOCKED} {{x, y}} <= {{a & b, {CROSS} ^ {{r, r}}}}; assign c = x ^ y;"),
    textbook("refresh", f"{CLOCKED} c <= a ^ {{r, r}};"),
]
FLAWED = [
    # Sound without glitches.
    textbook("isw", "assign c = a & b ^ {r ^ a[0] & b[1] ^ a[1] & b[0], r};"),
    textbook("dom_unblinded", f"{CLOCKED} {{x, y}} <= {{a & b, {CROSS}}}; assign c = x ^ y;"),
    textbook("dom_dependent", f"{CLOCKED} c <= {{a[1] & a[0], a[0] & a[1]}} ^ {{r, r}};"),
    # Sound without transitions: the register x[0] takes one share, and then the other.
    textbook("in_turn", f"{CLOCKED} {{t, y[0], x[0]}} <= {{!t, a[1], t ? a[0] : z[0]}};"
             f" assign z = y; assign c = {{1'b0, x[0]}};"),
    # Sound if an enable were no multiplexer: x[0] keeps one share while the other is offered.
    textbook("held", f"""{CLOCKED} begin
               {{t, y[1]}} <= {{t || !y[1], t}};
               if (!t) y[0] <= a[1];
               z[0] <= !t ? a[0] : y[1] && y[0];
               if (!y[1]) x[0] <= z[0];
             end assign c = {{1'b0, x[0]}};"""),
    # Each register is blinded, but by the same bit.
    textbook("reused", f"{CLOCKED} x <= {{a[1] ^ r, a[0] ^ r}}; assign c = {{1'b0, ^x}};"),
]  # fmt: skip

SMALL = "and-1", "select-32", "chi-1", "a2b-4", "b2a-13", "all-4"
IN_CI = (*SMALL, "sender")
# Without `cross_q` alone, the addend still blinds a lone gate's result.
REMOVALS = [
    ("and-1", "*_q"),
    ("select-32", "*_q"),
    *in_full(("sponge-input", "arriv*_q")),
    ("chi-1", "cross_q"),
    ("a2b-4", "propagate_q"),
    ("b2a-13", "ordered_q"),
    ("b2a-13", "picked_q"),
    ("all-4", "all_o"),
]
if FULL:
    REMOVALS += [
        ("selection", "cross_q"),
        ("slots", "incoming_q"),
        ("chi-80", "*_q"),
        ("compress-3329", "propagate_q"),
        ("compress-8380417", "propagate_q"),
        ("b2a-3329", "picked_q"),
        ("b2a-8380417", "picked_q"),
        ("binomial-3", "picked_q"),
        ("sender", "chosen_q"),
        ("all-32", "all_o"),
        ("bounded-2", "cross_q"),
        ("verdict", "cross_q"),
    ]

INTACT = {name: GADGETS[name] for name in (GADGETS if FULL else IN_CI)}
BROKEN = {
    f"{name}/{register}": replace(GADGETS[name], without=register) for name, register in REMOVALS
}
BROKEN |= in_full(("store/as if not masked", gadgets.store(shares=1)))
TEXTBOOK = {gadget.module: gadget for gadget in SOUND + FLAWED}
EVERY = INTACT | BROKEN | TEXTBOOK


@cache
def netlists():
    return dict(zip(EVERY, synthesize(list(EVERY.values())), strict=True))


@cache
def probe(name, **options):
    return check(EVERY[name], netlists()[name], RUNS, **options)


@pytest.mark.parametrize("only_statistics", [False, True])
@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_check_knows_the_textbook_results(name, only_statistics):
    report = probe(name, only_statistics=only_statistics)
    assert bool(report.leaks) == (TEXTBOOK[name] in FLAWED)
    assert (report.score is not None) == only_statistics


@pytest.mark.parametrize("name", INTACT)
def test_every_gadget_passes(name):
    report = probe(name)
    assert not report.leaks, report.leaks[0]
    assert report.exact > 0
    assert bool(report.partly_tested) == (name in ("b2a-8380417", "expand-s", "expand-mask"))


@pytest.mark.sampled(3)
@pytest.mark.parametrize("name", [name for name in BROKEN if FULL or "select" not in name])
def test_a_gadget_with_a_register_removed_fails(name):
    assert probe(name).leaks


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    "name", ["chi-1", "a2b-4", "b2a-13", "a2b-4/propagate_q", "b2a-13/picked_q"]
)
def test_statistics_alone_find_the_same_leaks(name):
    exact, tested = probe(name), probe(name, only_statistics=True)
    assert [leak.probe for leak in tested.leaks] == [leak.probe for leak in exact.leaks]


def test_too_few_runs_for_a_wide_probe_are_reported():
    assert check(GADGETS["b2a-13"], netlists()["b2a-13"], 128, only_statistics=True).partly_tested


@pytest.mark.parametrize("values", [2, 300, 5000, 100_000])
def test_the_score_is_normal_however_rare_the_values(values):
    rng = np.random.default_rng(values)
    scores = [statistical.g_test(rng.integers(values, size=20_000))[0] for _ in range(200)]
    assert -1.2 < np.mean(scores) < 0.3
    assert np.std(scores) < 1.25


def test_every_masking_module_is_probed_or_named_in_the_manual():
    paths = (SOURCE_ROOT / "rtl/units/masking").rglob("*.sv")
    texts = {path.stem: path.read_text() for path in paths}
    probed, pending = set(), [g.wrapper or g.module for g in GADGETS.values()]
    for text in pending:
        found = set(re.findall(r"\bkyanite_\w+", text)) & texts.keys() - probed
        probed |= found
        pending += map(texts.get, found)
    section = (
        (SOURCE_ROOT / "docs" / "evidence" / "probing.md").read_text().split("## Not probed")[1]
    )
    assert set(re.findall(r"kyanite_\w+", section)) == texts.keys() - probed


def test_an_input_that_the_table_leaves_out_is_refused():
    with pytest.raises(InputError, match="differ in random_i"):
        Circuit(replace(GADGETS["and-1"], random=[]), netlists()["and-1"])


class RandomShares(dict):
    """Draws a share when it is first asked for."""

    def __init__(self, runs):
        self.runs, self.rng = runs, np.random.default_rng(0)

    def __missing__(self, key):
        variable, _ = key
        return self.setdefault(key, self.rng.integers(variable.port.modulus, size=self.runs))


class Run:
    """Many runs of a netlist. A value is secret and shared at random, unless `given` has shares."""

    def __init__(self, gadget, name, runs=2048, given=None):
        self.gadget, self.netlist, self.runs = gadget, netlists()[name], runs
        self.circuit, self.shares = Circuit(gadget, self.netlist), RandomShares(runs)
        self.shares.update(given or {})

    def secret(self, index, cycle=0):
        """The values of a secret port, by position."""
        port = self.gadget.secret[index]
        count = len(self.netlist.inputs[port.name]) // 2 // port.value_bits
        variables = [Variable(port, position, port.epoch(cycle)) for position in range(count)]
        return np.array([self.shares[v, 0] + self.shares[v, 1] for v in variables]) % port.modulus

    def wires(self, output, cycle):
        roots = [self.circuit.frames[cycle][net] for net in self.netlist.outputs[output]]
        known = self.circuit.leaf_bits(self.circuit.cone(roots), self.shares)
        known[0] = np.zeros(-(-self.runs // 8), np.uint8)
        return np.unpackbits(self.circuit.evaluate(roots, known), axis=1, count=self.runs)

    def result(self, cycle=None):
        """The values of the result. A pipeline is probed two cycles after its first one."""
        port = self.gadget.result
        bits = self.wires(port.name, cycle or self.gadget.cycles[0] - 2)
        shares = number(bits.reshape(2, -1, port.value_bits, self.runs).transpose(2, 0, 1, 3))
        assert (shares < port.modulus).all()
        return shares.sum(axis=0) % port.modulus


def number(bits):
    return sum(bit.astype(np.int64) << position for position, bit in enumerate(bits))


def named(prefix):
    return [name for name in INTACT if name.startswith(prefix)]


def compressed(x, modulus, d):
    return ((x << d + 1) + modulus) // (2 * modulus) % (1 << d)


@pytest.mark.parametrize("name", named("and"))
def test_the_and_gate(name):
    run = Run(GADGETS[name], name)
    assert (run.result() == run.secret(0) & run.secret(1) ^ run.secret(2)).all()


def test_the_selection():
    run = Run(GADGETS["select-32"], "select-32")
    assert (run.result() == np.where(run.secret(0), run.secret(2), run.secret(1))).all()


@full_only
def test_the_selection_unit_sends_a_sharing_of_the_chosen_secret():
    run = Run(GADGETS["selection"], "selection")
    frames, ports = run.circuit.frames, run.netlist.inputs | run.netlist.outputs
    handshake = ports["valid_o"] + ports["ready_i"]
    sent = [
        run.wires("data_o", at)
        for at in run.gadget.cycles
        if all(frames[at][net] == 1 for net in handshake)
    ]
    data = run.gadget.secret[1]
    words = [[Variable(data, bit, word) for bit in range(32)] for word in range(16)]
    given = np.array([[run.shares[v, 0] ^ run.shares[v, 1] for v in word] for word in words])
    chosen = np.where(run.secret(0), given[8:], given[:8])
    assert np.array_equal(np.bitwise_xor(sent[:8], sent[8:]), chosen)


def shown(name, output):
    """The beats of the first secret that pass an output, in order, as (share, word)."""
    circuit = Circuit(EVERY[name], netlists()[name])
    leaves = (
        circuit.leaves.get(frame[netlists()[name].outputs[output][0]]) for frame in circuit.frames
    )
    return [
        beat for beat, _ in groupby((leaf.share, leaf.variable.epoch) for leaf in leaves if leaf)
    ]


@full_only
def test_the_probed_store_unit_stores_the_secret_twice():
    assert shown("store", "inner_data_o") == [*np.ndindex(2, 8)] * 2


@full_only
def test_the_probed_slot_gives_the_secret_in_new_shares_each_time():
    run = Run(GADGETS["slots"], "slots", runs=64)
    reads = [cycle for cycle, read in enumerate(run.gadget.public["read_i"]) if read]
    beats = np.array([run.wires("read_data_o", cycle) for cycle in reads]).reshape(
        2, 2, 8, 2, 32, -1
    )
    first, second = beats[:, 0, :, 0], beats[:, 1, :, 1]
    words = [[Variable(run.gadget.secret[0], bit, word) for bit in range(32)] for word in range(8)]
    given = np.array([[run.shares[v, 0] ^ run.shares[v, 1] for v in word] for word in words])
    assert (first ^ second == given).all()
    assert 0.45 < (first[0] != first[1]).mean() < 0.55


@full_only
@pytest.mark.parametrize(
    ("name", "register"),
    [("store/as if not masked", "earlier_q"), ("sponge-input/arriv*_q", "first_share_o")],
)
def test_a_register_that_holds_one_share_beside_the_other_is_named(name, register):
    assert any(re.search(rf"input of .*{register}", leak.probe) for leak in probe(name).leaks)


@pytest.mark.skipif(not FULL, reason="the wide gadgets take long to synthesize")
def test_the_first_round_of_keccak():
    """FIPS 202, section 3.2, on an array by y, x, z and run."""
    run = Run(GADGETS["keccak"], "keccak", runs=64)
    state = np.zeros((5, 5, 64, 64), np.int64)
    state[0, :4] = np.hstack([run.secret(0, cycle).reshape(4, 16, 64) for cycle in range(1, 5)])
    parity = state.sum(axis=0) % 2
    state ^= np.roll(parity, 1, 0) ^ np.roll(parity, (-1, 1), (0, 1))
    moved, x, y = state.copy(), 1, 0
    for t in range(24):
        moved[(2 * x + 3 * y) % 5, y] = np.roll(state[y, x], (t + 1) * (t + 2) // 2, 0)
        x, y = y, (2 * x + 3 * y) % 5
    state = moved ^ ~np.roll(moved, -1, 1) & np.roll(moved, -2, 1)
    state[0, 0, 0] ^= 1
    parts = [run.result(cycle).reshape(5, 5, 16, 64) for cycle in range(6, 10)]
    assert (np.concatenate(parts, axis=2) == state).all()


@pytest.mark.parametrize("name", named("chi"))
def test_chi(name):
    run = Run(GADGETS[name], name)
    x = run.secret(0).reshape(5, -1)
    assert (run.result().reshape(5, -1) == x ^ ~np.roll(x, -1, 0) & np.roll(x, -2, 0)).all()


@pytest.mark.parametrize("name", named("a2b"))
def test_the_adder(name):
    run = Run(GADGETS[name], name)
    assert (number(run.result()) == run.secret(0)).all()


@full_only
@pytest.mark.parametrize("d", [1, 4, 5, 10, 11])
def test_compression_of_every_value(d):
    """In every sharing too."""
    gadget, masks = gadgets.compress(KEM_Q, 11, d), random.Random(d).sample(range(KEM_Q), KEM_Q)
    variable, step = Variable(gadget.secret[0], 0, 0), 64
    for start in range(0, KEM_Q, step):
        x, mask = (grid.ravel() for grid in np.meshgrid(range(KEM_Q), masks[start : start + step]))
        run = Run(
            gadget,
            "compress-3329",
            len(x),
            {(variable, 0): mask, (variable, 1): (x - mask) % KEM_Q},
        )
        assert (number(run.result()[-d:]) == compressed(x, KEM_Q, d)).all()


@pytest.mark.skipif(not FULL, reason="the wide gadgets take long to synthesize")
def test_compression_around_each_boundary_of_the_wide_modulus():
    gadget, rng = GADGETS["compress-8380417"], np.random.default_rng(0)
    near = [(2 * i + 1) * DSA_Q // 32 + step for i in range(16) for step in range(-2, 3)]
    x, variable = np.repeat(near, 1024), Variable(gadget.secret[0], 0, 0)
    mask = rng.integers(DSA_Q, size=len(x))
    run = Run(
        gadget, "compress-8380417", len(x), {(variable, 0): mask, (variable, 1): (x - mask) % DSA_Q}
    )
    assert (number(run.result()) == compressed(x, DSA_Q, 4)).all()


@pytest.mark.parametrize("name", named("b2a"))
def test_weighted_sums(name, rng):
    modulus, bits = GADGETS[name].parameters.values()
    for weights in [0] * bits, [modulus - 1] * bits, rng.choices(range(modulus), k=bits):
        offset = rng.randrange(modulus)
        run = Run(gadgets.b2a(modulus, weights, offset), name)
        assert (run.result() == (offset + weights @ run.secret(0)) % modulus).all()


@pytest.mark.skipif(not FULL, reason="the wide gadgets take long to synthesize")
def test_the_binomial_sampler_and_the_message():
    run = Run(GADGETS["binomial-3"], "binomial-3")
    x, y = run.secret(0, cycle=2).reshape(2, 2, 3, -1).sum(axis=2).transpose(1, 0, 2)
    assert (run.result() == (x - y) % KEM_Q).all()
    run = Run(GADGETS["binomial-2"], "binomial-2")
    x, y = run.secret(0, cycle=2)[:8].reshape(2, 2, 2, -1).sum(axis=2).transpose(1, 0, 2)
    assert (run.result() == (x - y) % KEM_Q).all()
    run = Run(GADGETS["message"], "message")
    assert (run.result() == run.secret(0, cycle=2)[:2] * 1665).all()


@pytest.mark.parametrize("name", [name for name in named("all") if "held" not in name])
def test_all_covers_each_valid_word_and_no_other(name):
    """Run n has one bit clear: the nth that ever stands at the input."""
    gadget, rng = GADGETS[name], np.random.default_rng(0)
    valid, width = gadget.public["valid_i"], gadget.parameters["Width"]
    runs, given = len(valid) * width, {}
    for cycle, position in np.ndindex(len(valid), width):
        variable, mask = Variable(gadget.secret[0], position, cycle), rng.integers(2, size=runs)
        bit = np.arange(runs) != cycle * width + position
        given |= {(variable, 0): mask, (variable, 1): mask ^ bit}
    assert (Run(gadget, name, runs, given).result(len(valid)) != np.repeat(valid, width)).all()


def test_a_comparison_of_no_word_at_all_has_failed():
    skipped = replace(GADGETS["all-4"], public={"clear_i": [1, 0], "valid_i": [0]})
    run = Run(skipped, "all-4", runs=8)
    assert not any(run.result(cycle).any() for cycle in skipped.cycles)


def test_the_command(cli, monkeypatch):
    def synthesized(asked):
        assert asked == [BROKEN["a2b-4/propagate_q"]]
        return [netlists()["a2b-4/propagate_q"]]

    monkeypatch.setattr("kyanite._lab.probing.netlist.synthesize", synthesized)
    status, out, _ = cli("probe", "a2b-4", "--without", "propagate_q", "--runs", 1 << 14)
    assert status == 1
    assert "LEAKS" in out
    assert "sees first_q[" in out


@pytest.mark.skipif(not FULL, reason="each is a run of Yosys")
def test_the_command_passes_a_gadget_and_refuses_an_unknown_register(cli):
    status, out, _ = cli("probe", "and-1", "--json")
    assert (status, json.loads(out)["gadgets"]["and-1"]["leaks"]) == (0, [])
    status, _, err = cli("probe", "and-1", "--without", "absent_q")
    assert (status, err) == (2, "kyanite: kyanite_dom_and has no register absent_q\n")


@pytest.mark.parametrize(
    "arguments", [["nand"], ["--without", "a; shell"], ["--runs", "7"], ["--seed", "-1"]]
)
def test_bad_arguments_are_refused(cli, arguments):
    status, out, err = cli("probe", *arguments)
    assert (status, out) == (2, "")
    assert arguments[0] in err
