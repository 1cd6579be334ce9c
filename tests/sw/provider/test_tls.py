"""Stock s_server and s_client, with the provider on one side and plain OpenSSL on the other."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import product

import pytest
import relay
from harness import on_core, ran, sanitized, starts
from support import DSA_NAMES, FULL, flip, full_only, set_bits

from kyanite._lab.tls import GROUPS, PAGE, OpenSSL, fetch, make_chain, serve

SIDES = ("client", "server")
KEM, DSA, GROUP = "ML-KEM-512", "ML-DSA-44", "MLKEM512"

# In short runs each group and each signature algorithm meets each side once at least.
SOME = [
    ("MLKEM512", "ML-DSA-44", True),
    ("MLKEM768", "ML-DSA-65", True),
    ("MLKEM1024", "ML-DSA-87", True),
    ("X25519MLKEM768", "ML-DSA-44", False),
]


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    """Certificates from plain OpenSSL, in a folder for each algorithm."""

    @cache
    def chain(algorithm):
        folder = tmp_path_factory.mktemp("chain")
        make_chain(OpenSSL(folder, "issuer"), algorithm)
        return folder

    return chain


def parties(folder, side, make=on_core):
    """The client and the server, of which `side` has the provider."""
    return [make(folder, name) if name == side else OpenSSL(folder, name) for name in SIDES]


def expected(side, kem=KEM, dsa=DSA, mutual=True):
    """A party's first handshake. `keygen` before `sign` checks the private key against its seed."""
    prove, check = [f"{dsa} keygen", f"{dsa} sign"], [f"{dsa} verify"] * 2
    if side == "client":
        return [f"{kem} keygen", f"{kem} decaps", *check, *prove * mutual]
    return [f"{kem} check_ek", f"{kem} encaps", *prove, *check * mutual]


def assert_served(done):
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith(PAGE) and "Verification: OK" in done.stderr


@pytest.mark.sampled(2)
@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("group", "dsa", "mutual"), list(product(GROUPS, DSA_NAMES, (True, False))) if FULL else SOME
)
def test_a_handshake_runs_exactly_its_commands(tmp_path, chains, group, dsa, mutual, side):
    client, server = parties(tmp_path, side)
    with serve(server, chains(dsa), group, mutual=mutual) as running:
        done = fetch(client, chains(dsa), group, running.port, mutual=mutual)
    assert_served(done)
    assert f"group: {group}\n" in done.stderr
    kem = "ML-KEM-" + group.partition("MLKEM")[2]
    for party in (client, server):
        assert ran(party) == (expected(side, kem, dsa, mutual) if party.name == side else [])


def flip_share(hello):
    return flip(hello, relay.key_share_offset(hello))


def flip_rho(hello):
    return flip(hello, relay.key_share_offset(hello) + 768)


def exceed_modulus(hello):
    return set_bits(hello, 8 * relay.key_share_offset(hello), 12, 3329)


def flip_signature(message):
    """Both a certificate and a CertificateVerify end with a signature, of over 2,000 bytes."""
    return flip(message, -1000)


# The receiver of the altered message, its kind, the change, the group and the last command.
TAMPERING = [
    ("server", relay.CLIENT_HELLO, exceed_modulus, GROUP, f"{KEM} check_ek!"),
    ("server", relay.CLIENT_HELLO, exceed_modulus, "X25519MLKEM768", "ML-KEM-768 check_ek!"),
    ("server", relay.CLIENT_HELLO, flip_rho, GROUP, f"{DSA} sign"),
    ("server", relay.CERTIFICATE, flip_signature, GROUP, f"{DSA} verify!"),
    ("server", relay.CERTIFICATE_VERIFY, flip_signature, GROUP, f"{DSA} verify!"),
    ("client", relay.SERVER_HELLO, flip_share, GROUP, f"{KEM} decaps"),
    ("client", relay.CERTIFICATE, flip_signature, GROUP, f"{DSA} verify!"),
    ("client", relay.CERTIFICATE_VERIFY, flip_signature, GROUP, f"{DSA} verify!"),
]


@pytest.mark.sampled(3)
@pytest.mark.parametrize(("victim", "kind", "change", "group", "last"), TAMPERING)
def test_tampering_gives_the_usual_alert(tmp_path, chains, victim, kind, change, group, last):
    chain, sender = chains(DSA), SIDES[victim == "client"]
    mutual = victim == "server" and kind != relay.CLIENT_HELLO

    def alerts(side):
        folder = tmp_path / str(side)
        folder.mkdir()
        client, server = parties(folder, side)
        options = {
            name: ("-state", "-ciphersuites", relay.SUITE, "-keylogfile", folder / f"{name}.keys")
            for name in SIDES
        }
        with serve(server, chain, group, mutual=mutual, options=options["server"]) as running:
            with relay.relay(running.port, sender, kind, change, folder / f"{sender}.keys") as port:
                done = fetch(client, chain, group, port, mutual=mutual, options=options["client"])
            assert done.returncode != 0 and PAGE not in done.stdout
            assert (ran(client) + ran(server))[-1:] == ([last] if side else [])
            again = fetch(OpenSSL(folder, "next"), chain, group, running.port, mutual=mutual)
            assert_served(again)
        logs = (done.stderr, running.errors.read_text())
        return [re.findall(r"alert write:fatal:(.*)", log) for log in logs]

    usual = alerts(None)
    assert any(usual)
    assert alerts(victim) == usual


# The first and the third command check a key, which is where OpenSSL could hide an error.
@pytest.mark.sampled(1)
@pytest.mark.parametrize("at", range(1, 7) if FULL else (1, 3))
def test_a_server_outlives_a_bus_error_in_any_command(tmp_path, chains, at):
    client, server = OpenSSL(tmp_path, "client"), sanitized(tmp_path, "server", "read", at)
    with serve(server, chains(DSA), GROUP, mutual=True, options=("-naccept", "2")) as running:
        failed, next_one = (
            fetch(client, chains(DSA), GROUP, running.port, mutual=True) for _ in range(2)
        )
        assert running.process.wait(120) == 0, running.errors.read_text()
    assert failed.returncode != 0 and PAGE not in failed.stdout
    assert "a DMA read was answered with a bus error" in running.errors.read_text()
    assert_served(next_one)
    whole = expected("server")
    second = [command for command in whole if at <= 3 or command != f"{DSA} keygen"]
    assert ran(server) == [*whole[: at - 1], f"{whole[at - 1]}!", *second]


@full_only
def test_concurrent_clients_under_sanitizers(tmp_path, chains):
    count, chain = 200 if FULL else 16, chains(DSA)
    client, server = (sanitized(tmp_path, name) for name in SIDES)

    def visit(_):
        return fetch(client, chain, GROUP, running.port, mutual=False)

    with serve(server, chain, GROUP, mutual=False, options=("-naccept", str(count))) as running:
        with ThreadPoolExecutor(8) as pool:
            for done in pool.map(visit, range(count)):
                assert_served(done)
        assert running.process.wait(120) == 0, running.errors.read_text()
    each = {side: Counter(expected(side, mutual=False) * count) for side in SIDES}
    each["server"][f"{DSA} keygen"] = 1
    for party in (client, server):
        assert Counter(ran(party)) == each[party.name]
        assert starts(party) == each[party.name].total()


def test_the_tls_command(cli):
    status, out, err = cli("tls", "--signature", DSA)
    assert status == 0, err
    assert "group: X25519MLKEM768" in out and "Verification: OK" in out and PAGE in out
    for side in SIDES:
        rows = re.findall(rf"{side} +(\S+) +(\w+) +([\d,]+)", out)
        assert [f"{row[0]} {row[1]}" for row in rows] == expected(side, "ML-KEM-768", mutual=False)
        total = sum(int(row[2].replace(",", "")) for row in rows)
        assert re.search(rf"{side} +total +{total:,}\b", out)
