"""The command, the API and the provider over `serial:`, against the simulated board."""

import hashlib
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import DSA_ORACLES, FULL, KEM_ORACLES, KYANITE, full_only, serial_line
from support.board import simulated_board, some_on_the_board
from support.line_proxy import Line
from support.vectors import read_cases

from kyanite import hashes, measure
from kyanite._build import host_library, providers
from kyanite._lab import tls
from kyanite._lab.tls import OpenSSL
from kyanite.device import Device
from kyanite.keystore import KeyStore, Rights
from kyanite.mlkem import MLKEM512PrivateKey

ENTROPY_STEP = serial_line.entropy(*[0] * 64)[0]


def test_two_commands_at_once_with_no_model_and_no_verilator(board, tmp_path):
    seeds = [bytes([index]) * 64 for index in range(4)]
    cases = "".join(
        json.dumps({"alg": "ML-KEM-512", "op": "keygen", "d": s[:32].hex(), "z": s[32:].hex()})
        + "\n"
        for s in seeds
    )
    # Only to save compiling it again.
    library = host_library.build().parent
    shutil.copytree(library, tmp_path / "models" / library.name)
    bare = {"KYANITE_CACHE": str(tmp_path), "KYANITE_NO_DOWNLOAD": "1", "KYANITE_DEVICE": board}

    def command(name):
        environment = os.environ | bare
        return subprocess.check_output([KYANITE, name], input=cases, env=environment, text=True)

    with ThreadPoolExecutor() as pool:
        demo, answers = pool.map(command, ["demo", "run"])
    assert demo.lstrip().startswith("Kyanite's RTL on")
    assert demo.count(" ok") == 6 and "light" in demo and board in demo
    keys = [bytes.fromhex(json.loads(line)["dk"]) for line in answers.splitlines()]
    assert keys == [KEM_ORACLES[0].key_derive(seed)[1] for seed in seeds]
    built = {path.name.split("-")[0] for path in tmp_path.glob("*/*")}
    assert built <= {"binding", "host"}


def _shorter(cases):
    """The line is what takes the time."""
    return sorted(cases, key=lambda case: len(json.dumps(case)))[: len(cases) // 4 + 1]


@some_on_the_board
def test_a_sample_of_nists_vectors(board, cli, shared, rng):
    kinds = {}
    for name in ("ml-kem.acvp", "ml-dsa.acvp", "sha3.cavp"):
        for case in read_cases(shared / "vectors" / f"{name}.jsonl.gz"):
            if FULL or case["alg"] in ("ML-KEM-512", "ML-DSA-44", "SHAKE256"):
                kinds.setdefault((case["alg"], case["op"], case.get("valid")), []).append(case)
    sample = [rng.choice(_shorter(cases)) for cases in kinds.values()]
    Path("cases").write_text("".join(json.dumps(case) + "\n" for case in sample))
    totals = f"{len(sample)} passed, 0 failed, 0 skipped on {board} (light)\n"
    assert cli("kat", "cases", "--device", board)[:2] == (0, totals)


@some_on_the_board
def test_kat_tells_a_wrong_answer(board, cli):
    right = {"alg": "SHA3-256", "op": "hash", "msg": "", "out": hashlib.sha3_256().hexdigest()}
    Path("cases").write_text(f"{json.dumps(right)}\n{json.dumps(right | {'msg': '00'})}\n")
    status, out, _ = cli("kat", "cases", "--device", board)
    assert status == 1 and "1 passed, 1 failed" in out


@full_only
def test_a_handshake_with_both_ends_on_the_board(board, tmp_path):
    configuration, group = tmp_path / "openssl.cnf", "X25519MLKEM768"
    configuration.write_bytes(providers.configuration(providers.build(None)))
    client, server = (
        OpenSSL(tmp_path, name, configuration, {"KYANITE_DEVICE": board}) for name in "cs"
    )
    tls.make_chain(OpenSSL(tmp_path, "issuer"), "ML-DSA-44")
    with tls.serve(server, tmp_path, group, mutual=False) as running:
        done = tls.fetch(client, tmp_path, group, running.port, mutual=False)
    assert done.stdout.endswith(tls.PAGE), done.stderr
    assert [
        [each.error or each.operation for each in end.commands] for end in (client, server)
    ] == [
        ["keygen", "decaps", "verify", "verify"],
        ["check_ek", "encaps", "keygen", "sign"],
    ]


@pytest.mark.skipif(not FULL, reason="also makes the certificates on the board")
def test_the_tls_command(board, cli):
    status, out, err = cli("tls", "--device", board, "--signature", "ML-DSA-44")
    assert status == 0, err
    assert "Verification: OK" in out and "profile light" in out
    assert all(operation in out for operation in ("encaps", "decaps", "sign", "verify"))


@full_only
def test_a_provider_for_a_board_has_no_model_and_obeys_the_variable(board, cli, tmp_path):
    assert cli("provider", "p", "--device", board).status == 0
    assert {path.name for path in Path("p").iterdir()} == {
        providers.MODULE,
        providers.CONFIGURATION,
    }
    generate = "genpkey", "-algorithm", "ML-KEM-512"
    openssl = OpenSSL(tmp_path, "user", tmp_path / "p" / providers.CONFIGURATION)
    assert "PRIVATE KEY" in openssl.run(*generate) and openssl.commands[0].cycles > 1000
    moved = {"KYANITE_DEVICE": f"serial:{tmp_path}/gone"}
    done = OpenSSL(tmp_path, "user", openssl.configuration, moved).attempt(*generate)
    assert done.returncode and not done.stdout and "gone: No such file" in done.stderr


@pytest.mark.skipif(not FULL, reason="short runs verify on a line that fails")
def test_the_key_commands(board, cli, monkeypatch, rng):
    monkeypatch.setenv("KYANITE_DEVICE", board)
    oracle = DSA_ORACLES[0]
    Path("message").write_bytes(message := rng.randbytes(300))
    assert cli("keygen", "ML-DSA-44", "--out", "key", "--pub", "pub", "--der").status == 0
    assert cli("sign", "key", "message", "--out", "sig").status == 0
    assert oracle.verify(Path("pub").read_bytes()[-1312:], message, Path("sig").read_bytes())
    assert cli("verify", "pub", "message", "sig", "--context", "other").status == 1


@pytest.mark.skipif(not FULL, reason="the driver's own tests stream through a window")
def test_messages_and_outputs_longer_than_the_boards_memory(board, rng):
    message = rng.randbytes(8300)
    expected = hashlib.shake_128(message).digest(8300)
    assert hashes.shake128([message[:5], message[5:]], 8300, device=board) == expected


@some_on_the_board
def test_the_host_feeds_fresh_entropy_only_when_needed_and_few_frames_serve(board):
    with Line(board) as line, KeyStore(device=line.name) as store, Device(line.name) as device:
        line.requests.clear()
        with measure() as measured:
            device.run("hash", "SHA3-256", msg=b"")
        assert measured.cycles > 24 and len(line.requests) <= 20
        for slot in (0, 1):
            store.load(slot, "ML-KEM-512", bytes(64)), store.erase(slot)
            store.generate(slot, "ML-KEM-512", Rights.USE | Rights.EXPORT)
        frames = [serial_line.unframe(serial_line.REQUEST, each) for each in set(line.requests)]
        pools = [f[f.index(ENTROPY_STEP) + 1 :][:64] for f in frames if ENTROPY_STEP in f]
        assert len(pools) == 2 and len({*pools[0], *pools[1]}) > 120
        ek = store.public_key(0).public_bytes_raw()
        assert ek != store.public_key(1).public_bytes_raw()
        secret, ciphertext = KEM_ORACLES[0].encaps(ek)
        assert store.decapsulate(0, ciphertext) == secret
        store.zeroize()


@pytest.mark.skipif(not FULL, reason="60 commands; short runs count cycles in `measure` only")
def test_bench_gives_the_cores_own_cycles(board, cli):
    status, out, _ = cli("bench", "--device", board, "--alg", "ML-KEM-512", "--json")
    report = json.loads(out)
    assert (status, report["profile"], report["cycles_per_second"]) == (0, "light", None)
    assert all(figure["cycles"] > 1000 for figure in report["figures"])


@pytest.mark.skipif(not FULL, reason="builds another board")
def test_a_masked_board_gets_entropy_for_every_command(rng):
    with simulated_board("masked") as name:
        key = MLKEM512PrivateKey.from_seed_bytes(seed := rng.randbytes(64), device=name)
        secret, ciphertext = KEM_ORACLES[0].encaps(KEM_ORACLES[0].key_derive(seed)[0])
        assert (key.profile, key.decapsulate(ciphertext)) == ("masked", secret)
