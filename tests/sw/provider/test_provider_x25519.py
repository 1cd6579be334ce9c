"""The provider on `hybrid`, where X25519 runs on the core too, against plain OpenSSL."""

import re
from pathlib import Path

import pytest
import relay
from harness import on_core, ran
from support import full_only
from support.x25519_oracle import LOW_ORDER

from kyanite._lab.tls import PAGE, OpenSSL, fetch, make_chain, serve

DSA, HYBRID, PLAIN = "ML-DSA-44", "X25519MLKEM768", "X25519"
KEYGEN, SHARED = "X25519 keygen", "X25519 shared"
EXCHANGES = {
    (HYBRID, "client"): ["ML-KEM-768 keygen", KEYGEN, "ML-KEM-768 decaps", SHARED],
    (HYBRID, "server"): ["ML-KEM-768 check_ek", "ML-KEM-768 encaps", KEYGEN, SHARED],
    (PLAIN, "client"): [KEYGEN, SHARED],
    (PLAIN, "server"): [KEYGEN, SHARED],
}
PROOFS = {"client": [f"{DSA} verify"] * 2, "server": [f"{DSA} keygen", f"{DSA} sign"]}
# Where the X25519 part of each side's key share begins.
OFFSETS = {(HYBRID, "client"): 1184, (HYBRID, "server"): 1088}


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chain")
    make_chain(OpenSSL(folder, "issuer"), DSA)
    return folder


def parties(folder, side):
    return [
        on_core(folder, name, "hybrid") if name == side else OpenSSL(folder, name)
        for name in ("client", "server")
    ]


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("group", "side"), EXCHANGES)
def test_a_handshake_runs_both_halves_on_the_core(tmp_path, chain, group, side):
    client, server = parties(tmp_path, side)
    with serve(server, chain, group, mutual=False) as running:
        done = fetch(client, chain, group, running.port, mutual=False)
    assert done.returncode == 0 and done.stdout.endswith(PAGE), done.stderr
    assert re.search(rf"(group|Temp Key): {group}\b", done.stderr)
    assert ran(client) + ran(server) == EXCHANGES[group, side] + PROOFS[side]


@pytest.mark.sampled(2)
@pytest.mark.parametrize(("group", "victim"), EXCHANGES)
def test_a_share_of_low_order_gives_the_usual_alert(tmp_path, chain, rng, group, victim):
    sender, point = "server" if victim == "client" else "client", rng.choice(LOW_ORDER)
    kind = relay.CLIENT_HELLO if sender == "client" else relay.SERVER_HELLO

    def change(hello):
        at = relay.key_share_offset(hello) + OFFSETS.get((group, sender), 0)
        return hello[:at] + point + hello[at + len(point) :]

    def alerts(side):
        folder = tmp_path / str(side)
        folder.mkdir()
        client, server = parties(folder, side)
        with serve(server, chain, group, mutual=False, options=["-state"]) as running:
            with relay.relay(running.port, sender, kind, change, None) as port:
                done = fetch(client, chain, group, port, mutual=False, options=["-state"])
            assert done.returncode != 0 and PAGE not in done.stdout
            expected = [*EXCHANGES[group, victim][:-1], f"{SHARED}!"] if side else []
            assert ran(client) + ran(server) == expected
        log = done.stderr if victim == "client" else running.errors.read_text()
        return re.findall(r"alert write:fatal:(.*)", log)

    usual = alerts(None)
    assert usual and alerts(victim) == usual


def test_key_files_and_derivation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    core, plain = on_core(tmp_path, profile="hybrid"), OpenSSL(tmp_path, "plain")
    for party in core, plain:
        party.run("genpkey", "-algorithm", PLAIN, "-out", f"{party.name}.pem")
        plain.run("pkey", "-in", f"{party.name}.pem", "-pubout", "-out", f"{party.name}.pub")
    for party, peer in (core, plain), (plain, core):
        keys = "-inkey", f"{party.name}.pem", "-peerkey", f"{peer.name}.pub"
        party.run("pkeyutl", "-derive", *keys, "-out", f"{party.name}.secret")
    assert Path("core.secret").read_bytes() == Path("plain.secret").read_bytes()
    assert ran(core) == [KEYGEN, KEYGEN, SHARED]  # the second checks the file's key

    derived = core.attempt("genpkey", "-algorithm", PLAIN, "-pkeyopt", f"dhkem-ikm:{'k' * 32}")
    assert derived.returncode != 0 and "dhkem-ikm needs provider=default" in derived.stderr


@pytest.mark.parametrize(
    ("profile", "setting"),
    [("mid", ""), ("mid", "1"), ("mid", "No"), ("hybrid", "0"), ("hybrid", "off")],
)
def test_the_setting_decides_and_a_core_without_the_unit_fails_closed(tmp_path, profile, setting):
    core = on_core(tmp_path, profile=profile)
    line = f"x25519 = {setting}\n" * bool(setting)
    core.configuration.write_text(
        core.configuration.read_text().replace("module =", f"{line}module =")
    )
    done = core.attempt("genpkey", "-algorithm", PLAIN)
    assert (done.returncode != 0, ran(core)) == (
        (True, [f"{KEYGEN}!"]) if setting == "1" else (False, [])
    )


@full_only
@pytest.mark.parametrize("side", ["client", "server"])
def test_tls_1_2_still_has_the_group(tmp_path, monkeypatch, side):
    def older(_, group):
        return ["-tls1_2", "-groups", group]

    monkeypatch.setattr("kyanite._lab.tls._common_options", older)
    make_chain(OpenSSL(tmp_path, "issuer"), "ED25519")
    client, server = parties(tmp_path, side)
    with serve(server, tmp_path, PLAIN, mutual=False) as running:
        assert fetch(client, tmp_path, PLAIN, running.port, mutual=False).stdout.endswith(PAGE)
    assert ran(client) + ran(server) == [KEYGEN, SHARED]
