"""A token key's reference file under OpenSSL's commands. Plain OpenSSL has the same keys."""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from harness import on_core, ran
from support import flip, tokens
from support.places import KYANITE

from kyanite._formats import keyfile
from kyanite._lab.tls import OpenSSL

KEM, DSA = "ML-KEM-768", "ML-DSA-44"
# It tries to end its line, and has characters that some readers take for a line's end.
LABEL = 'x"}\n{"version": 1, "op": "sign"}\\\r\x1b\x7f\x85\u2028%s%n é 🔑'
SIGN = "pkeyutl -sign -inkey dsa.ref -in dsa.pub -out result"
DECAPSULATE = "pkeyutl -decap -inkey kem.ref -in ct -secret result"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    environment, plain = os.environ | tokens.made(folder), OpenSSL(folder, "plain")
    for name, algorithm, label in (("dsa", DSA, LABEL), ("kem", KEM, "🔑" * 300)):
        run(plain, f"genpkey -algorithm {algorithm} -out {name} -outpubkey {name}.pub")
        command = [KYANITE, "token", "import", name, "--label", label, "--out", f"{name}.ref"]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    run(plain, "pkeyutl -encap -inkey kem -out ct -secret sent")
    return folder


@pytest.fixture
def plain(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return OpenSSL(tmp_path, "plain")


@pytest.fixture
def core(plain):
    return replace(on_core(plain.folder), variables=tokens.environment(plain.folder))


def having(openssl, **variables):
    return replace(openssl, variables=openssl.variables | variables)


def run(openssl, command, *more):
    return openssl.run(*command.split(), *more)


def read(name):
    return Path(name).read_bytes()


def assert_refused(openssl, command, *causes):
    done = openssl.attempt(*command.split())
    ours = "\n".join(line for line in done.stderr.splitlines() if ":kyanite:" in line)
    assert done.returncode == 1 and all(cause in ours for cause in causes), done.stderr
    assert not Path("result").exists() or read("result") == b""
    return done


def test_results_are_those_of_the_plain_key(plain, core):
    options = "-in ct -pkeyopt deterministic:1 -pkeyopt context-string:firmware"
    run(core, f"pkeyutl -sign -inkey dsa.ref {options} -out ours")
    run(plain, f"pkeyutl -sign -inkey dsa {options} -out theirs")
    run(core, DECAPSULATE)
    assert read("ours") == read("theirs") and read("result") == read("sent")
    assert run(core, "pkey -in kem.ref -pubout") == read("kem.pub").decode()
    assert ran(core) == [f"{DSA} sign", f"{KEM} decaps"]
    assert all(command.cycles > 1000 for command in core.commands)


def test_signing_is_hedged(plain, core):
    signatures = set()
    for _ in range(2):
        run(core, SIGN)
        run(plain, "pkeyutl -verify -inkey dsa -in dsa.pub -sigfile result")
        signatures.add(read("result"))
    assert len(signatures) == 2


def test_a_label_stays_text_in_the_log(core):
    for name in ("dsa", "kem"):
        assert "is valid" in run(core, f"pkey -in {name}.ref -check -noout")
    lines = read("core.jsonl").decode("ascii").splitlines()
    assert all(line.isprintable() for line in lines)
    entries = [json.loads(line) for line in lines]
    assert [entry["label"] for entry in entries] == [LABEL, "🔑" * 256]
    assert list(entries[0]) == ["version", "alg", "op", "cycles", "time", "pid", "label"]


def test_the_log_has_the_token_s_label_whatever_the_reference_says(core):
    body = keyfile.find_reference(read("dsa.ref"))[:-32].replace(b'"sign"', b'"fake"')
    Path("dsa.ref").write_bytes(
        keyfile.armour(keyfile.REFERENCE, body + hashlib.sha256(body).digest())
    )
    run(core, SIGN)
    assert [command.label for command in core.commands] == [LABEL]


def test_each_key_of_a_process_needs_the_pin(plain, core):
    run(plain, "req -x509 -key dsa -subj /CN=own -out own.crt")
    Path("pin").write_text(tokens.PIN)
    # The second certificate is missing, so the server never starts.
    first, second = "-cert own.crt -key dsa.ref -pass file:pin", "-dcert absent -dkey dsa.ref"
    bare = having(core, KYANITE_PIN="")
    assert "PIN" not in bare.attempt(*f"s_server {first} {second} -dpass file:pin".split()).stderr
    assert_refused(bare, f"s_server {first} {second} -dpass pass:wrong", "the user PIN is wrong")


def test_a_certificate_matches_only_its_own_key(plain, core):
    run(
        plain,
        "req -x509 -key dsa -subj /CN=own -addext basicConstraints=critical,CA:true -out own.crt",
    )
    run(plain, f"req -x509 -newkey {DSA} -noenc -keyout other -subj /CN=other -out other.crt")
    # One file has both, so each reader must pass over the other's block.
    Path("both").write_bytes(b"text\n" + read("own.crt") + read("dsa.ref").replace(b"\n", b"\r\n"))
    issue = "req -x509 -key other -subj /CN=leaf -out leaf.crt"
    run(core, f"{issue} -CA both -CAkey both")
    run(plain, "verify -CAfile own.crt leaf.crt")
    done = core.attempt(*f"{issue} -CA other.crt -CAkey dsa.ref".split())
    assert done.returncode == 1 and "do not match" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "pkey -in dsa.ref -out result",
        "pkey -in kem.ref -outform DER -out result",
        "pkey -in dsa.ref -text -noout -out result",
        "pkcs8 -topk8 -nocrypt -in dsa.ref -out result",
        "pkcs12 -export -nocerts -inkey dsa.ref -passout pass:none -out result",
    ],
)
def test_the_private_half_is_never_written(core, command):
    assert assert_refused(core, command, "cannot leave its token").stdout == ""


def test_the_token_works_where_openssl_prefers_software(plain, core):
    settings = core.configuration.read_text()
    core.configuration.write_text(settings.replace("?provider=kyanite", "?provider=default"))
    run(core, SIGN)
    run(plain, "pkeyutl -verify -inkey dsa -in dsa.pub -sigfile result")
    assert ran(core) == [f"{DSA} sign"]


def test_the_pin_may_be_a_password_and_the_folder_comes_from_the_file(core):
    bare = having(core, KYANITE_PIN="", KYANITE_TOKEN="")
    assert_refused(bare, f"{DECAPSULATE} -passin pass:wrong", "the user PIN is wrong")
    assert_refused(bare, f"{DECAPSULATE} -passin pass:", "PIN is wrong or missing")
    run(bare, DECAPSULATE, "-passin", f"pass:{tokens.PIN}")
    assert read("result") == read("sent")


@pytest.mark.parametrize(
    ("variable", "value", "causes"),
    [
        ("KYANITE_PIN", "not the pin", ["PIN is wrong or missing", "the user PIN is wrong"]),
        ("KYANITE_DEVICE", "serial:{}/absent", ["no Kyanite core", "absent"]),
        ("KYANITE_TOKEN", "{}/absent", ["cannot be used", "absent"]),
        ("KYANITE_ROOT_KEY", "{}/absent", ["root key", "absent"]),
        ("KYANITE_PROVIDER_LOG", "{}/absent/log", ["the log cannot be opened"]),
    ],
)
def test_a_bad_setting_is_named(core, variable, value, causes):
    done = assert_refused(having(core, **{variable: value.format(core.folder)}), SIGN, *causes)
    assert "not the pin" not in done.stderr and tokens.PIN not in done.stderr


@pytest.mark.parametrize("files", ["token/objects/*", "token/user.pin"])
def test_a_damaged_token_is_named(core, files):
    for path in Path().glob(files):
        path.write_bytes(flip(path.read_bytes(), 40))
    assert_refused(core, SIGN, "damaged", str(Path(files).parent))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[:-1], "no last line"),
        (lambda lines: lines[:5] + lines[6:], "damaged"),
        (lambda lines: [*lines[:5], "not base64!\n", *lines[5:]], "not base64"),
    ],
    ids=["cut short", "a lost line", "a stray line"],
)
def test_a_damaged_reference_file_is_named(core, change, cause):
    Path("dsa.ref").write_text("".join(change(read("dsa.ref").decode().splitlines(True))))
    assert_refused(core, SIGN, cause)


def test_a_refused_use_is_explained_and_logged(core):
    assert_refused(core, f"{SIGN} -pkeyopt hextest-entropy:{'00' * 32}", "takes no test-entropy")
    Path("ct").write_bytes(read("ct")[:-1])
    assert_refused(core, DECAPSULATE, f"{KEM} decaps", "1087 bytes, not 1088")
    assert ran(core) == [f"{KEM} decaps!"]
    members = ["version", "alg", "op", "cycles", "error", "time", "pid", "label"]
    assert list(json.loads(read("core.jsonl"))) == members
