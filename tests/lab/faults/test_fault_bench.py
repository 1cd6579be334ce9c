"""The bench against the oracles, the ordinary simulator, and itself without its shortcuts."""

import random

import pytest
from support import DSA_ORACLES, KEM_ORACLES, full_only, in_full, sign_counting_attempts
from support.faults import run, target

from kyanite._build.models import profile_rtl
from kyanite._lab.faults import design, inputs, judge, plans
from kyanite._lab.faults import model as models
from kyanite._lab.faults.forger import FORGERIES, Signer
from kyanite._lab.faults.outcomes import Outcome
from kyanite._lab.faults.target import Target
from kyanite._runtime.device import get_device
from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.profiles import PROFILES

pytestmark = full_only  # they need a model of their own

LEVELS = (0, *in_full(1, 2))
MESSAGE = b"firmware"


def values(found):
    return found.input.commands[found.input.tested].values


def output(found):
    [buffer] = judge.outputs(found.golden.buffers)
    return judge.plain(buffer, found.golden.release).tobytes()


def draw(found, count):
    return [fault for _, fault in plans.at_random(found.model, [found], count, seed=1)]


def failed_checks(s, pk, sig):
    """By the oracle's own steps: the bits in which c̃ is wrong, and how far each large z is out."""
    oracle = DSA_ORACLES[s.level]
    rho, t1 = oracle._unpack_pk(pk)
    c_tilde, z, h = oracle._unpack_sig(sig)
    c = oracle.R.sample_in_ball(c_tilde, s.tau).to_ntt()
    w = oracle._expand_matrix_from_seed(rho) @ z.to_ntt() - t1.scale(1 << 13).to_ntt().scale(c)
    w1 = h.use_hint(w.from_ntt(), 2 * oracle.gamma_2).bit_pack_w(oracle.gamma_2)
    digest = oracle._h(oracle._h(oracle._h(pk, 64) + bytes(2) + MESSAGE, 64) + w1, len(c_tilde))
    limit = oracle.gamma_1 - oracle.beta
    sizes = (abs(value) for j in range(s.ell) for value in z[j, 0].coeffs)
    wrong_bits = (int.from_bytes(digest) ^ int.from_bytes(c_tilde)).bit_count()
    return wrong_bits, [size - limit for size in sizes if size >= limit]


def with_hints_mended(s, sig):
    hints, ends = sig[-s.sig_parts[2] : -s.k], sig[-s.k :]
    lists = [sorted(set(hints[a:b])) for a, b in zip([0, *ends], ends, strict=False)]
    counts = [sum(map(len, lists[: i + 1])) for i in range(s.k)]
    mended = b"".join(map(bytes, lists)).ljust(s.omega, b"\0") + bytes(counts)
    return sig[: -len(mended)] + mended


@pytest.mark.parametrize("level", LEVELS)
def test_each_forgery_fails_exactly_one_check(level, rng):
    s, oracle, seed = DSA_SETS[level], DSA_ORACLES[level], rng.randbytes(32)
    signer = Signer(s, seed)
    assert signer.pk == oracle.key_derive(seed)[0]
    forged = {kind: signer.forge(kind, MESSAGE, rng) for kind in FORGERIES}
    assert failed_checks(s, signer.pk, forged["hash"]) == (1, [])
    assert failed_checks(s, signer.pk, forged["norm"]) == (0, [0])
    for kind in ("hint-padding", "hint-order"):
        mended = with_hints_mended(s, forged[kind])
        assert mended != forged[kind]
        assert oracle.verify(signer.pk, MESSAGE, mended)
    wrong_bits, large = failed_checks(s, signer.pk, forged["keyless"])
    assert wrong_bits > 64
    assert not large


@pytest.mark.parametrize("check", ["r0", *in_full("z")])
def test_signing_takes_two_attempts_and_gives_the_oracles_signature(check):
    found = target("sign", check)
    given = values(found)
    message = bytes(2) + given["msg"]
    expected = sign_counting_attempts(DSA_ORACLES[0], given["sk"], message, given["rnd"])
    assert (output(found), 2) == expected


@pytest.mark.parametrize("profile", ["mid", *in_full("masked")])
@pytest.mark.parametrize("part", ["u", "v"])
def test_a_bad_ciphertext_is_one_bit_from_its_encryption_again(part, profile):
    found, oracle = target("decaps", part, profile), KEM_ORACLES[0]
    dk, c = values(found)["dk"], values(found)["c"]
    secret, again = oracle._encaps_internal(dk[768:-64], oracle._k_pke_decrypt(dk[:768], c))
    assert (int.from_bytes(c) ^ int.from_bytes(again)).bit_count() == 1
    assert (c[:640] == again[:640]) == (part == "v")
    assert [sign.value for sign in found.input.signs] == [secret]
    assert output(found) == oracle.decaps(dk, c)


def test_a_command_takes_the_cycles_of_the_ordinary_simulator():
    found = target("decaps", "valid")
    usual = get_device("mid").kem_decaps(0, values(found)["dk"], values(found)["c"])
    assert (output(found), found.end - 1 - found.golden.start) == (usual.value, usual.cycles)


def test_state_is_found_from_the_design_alone():
    top = """
    module kyanite_top (input logic clk_i, input logic [3:0] a_i, output logic [3:0] b_o);
      logic [3:0] sum, left, right, unused_here;
      assign sum = a_i + left;
      always_ff @(posedge clk_i) {left[1:0], right} <= {a_i[1:0], sum};
      if (0) begin : gen_off always_ff @(posedge clk_i) unused_here <= a_i; end
      for (genvar i = 0; i < 2; i++) begin : gen_on leaf u_leaf (.clk_i, .q_o(b_o[i])); end
    endmodule
    module leaf (input logic clk_i, output logic q_o);
      logic age;
      always_ff @(posedge clk_i) q_o <= !q_o;
    `ifndef SYNTHESIS
      always @(posedge clk_i) age <= 1;
    `endif
    endmodule"""
    assert [(each.path, each.unit, each.is_output) for each in design.read([top])[0]] == [
        *((f"gen_on[{i}].u_leaf.q_o", f"leaf[{i}]", True) for i in range(2)),
        *((name, "top", False) for name in ("left", "right")),
    ]


def test_every_stage_of_a_port_that_is_named_exists():
    variables, _ = design.read(profile_rtl(PROFILES["mid"]).values())
    named = {(module, name) for module, names in design.PORT_STAGES.items() for name in names}
    assert named <= {(each.module, each.name) for each in variables}


def test_half_of_the_faults_go_to_flip_flops_and_evenly_to_the_units():
    found = target("keygen", "memory")
    faults = draw(found, 8000)
    assert faults[:50] == draw(found, 50)
    units = [f.site.unit for f in faults if not f.site.is_ram and f.kind != "skip"]
    assert len(units) == pytest.approx(4000, rel=0.05)
    every = {site.unit for site in found.model.sites.values() if not site.is_ram}
    assert [*map(units.count, every)] == pytest.approx([4000 / len(every)] * len(every), rel=0.3)
    assert {fault.kind for fault in faults} == {"flip", "zero", "skip"}


def test_a_bit_is_hit_on_both_sides_of_its_changes():
    plain = target("decaps", "u")
    sites = plain.model.matching("u_fetch.valid_o")
    found = Target(plain.model, plain.input, sites)
    worst, every = (
        {fault.cycle for _, fault in plans.each_bit(found, sites, every_change=flag)}
        for flag in (False, True)
    )
    assert {found.issues[0] - 1, found.issues[0], *found.decisions} <= worst < every
    samples = found.golden.samples
    rises = (at for at in range(1, found.cycles) if samples[at].fetched > samples[at - 1].fetched)
    assert all({at - 1, at} <= every for at in rises)


@pytest.mark.parametrize(
    ("op", "name", "profile", "count"),
    [
        ("keygen", "memory", "mid", 100),
        *in_full(("sign", "slot", "mid", 300), ("decaps", "slot", "masked", 500)),
        *in_full(("decaps", "slot", "hardened", 200)),
    ],
)
def test_the_shortcuts_change_no_outcome(op, name, profile, count):
    found = target(op, name, profile)
    # Most words of a RAM are never used, and its first ones are.
    faults = [fault._replace(word=fault.word % 8) for fault in draw(found, count)]
    (short, reports), (long, whole) = (run(found, faults, shortcuts=way) for way in (True, False))
    assert short == long
    assert [r.release or found.golden.release for r in reports] == [r.release for r in whole]
    assert sum(r.simulated for r in reports) < 0.6 * sum(r.simulated for r in whole)
    assert any(f.site.is_ram and o != Outcome.HARMLESS for f, o in zip(faults, short, strict=True))


def test_a_model_that_verilator_knows_to_be_written_agrees(monkeypatch):
    found = target("decaps", "slot")
    chance = random.Random(0)
    sites = [site for site in found.model.sites.values() if not site.is_ram]
    faults = [plans.in_site("flip", site, chance.randrange(found.cycles), chance) for site in sites]
    monkeypatch.setattr(models, "_KEEP", "public_flat_rw")
    slow = Target(models.model.__wrapped__(PROFILES["mid"]), found.input)
    assert slow.model.program != found.model.program
    assert run(slow, faults) == run(found, faults)


@pytest.mark.parametrize(
    ("profile", "alg", "ops"),
    [
        ("hardened", "ML-DSA-44", "keygen sign verify"),
        ("hardened", "ML-KEM-1024", "keygen encaps decaps"),
        ("fast", "ML-DSA-87", "keygen sign verify"),
        ("tiny-verify", "ML-DSA-65", "verify"),
        ("tiny-verify", "SHAKE128", "hash"),
        ("hybrid", "X-Wing", "keygen encaps decaps"),
        ("hybrid", "X25519", "keygen shared"),
        ("saber", "Saber", "keygen encaps decaps"),
    ],
)
def test_every_input_of_other_profiles_can_be_faulted(profile, alg, ops):
    # No result depends on this counter, but a guard compares it with its shadow's.
    flip = "flip:u_core.u_control.u_lifecycle.wipe_cycles_o:9"
    expected = "detected" if profile == "hardened" else "harmless"
    for op in ops.split():
        for name in inputs.choose(PROFILES[profile], alg, op):
            found = target(op, name, profile, alg)
            cycle = found.turning_points[0]
            assert found.line_at(cycle)
            assert run(found, [f"{flip}@{cycle}"])[0] == [expected]
