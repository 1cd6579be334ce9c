"""The key-file commands and `demo`, with the bad input that they must refuse."""

import base64
import hashlib
import os
import pty
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from support import DSA_ORACLES, FULL, KYANITE, flip, full_only
from support.key_folder import fill_folder, folder

from kyanite import mlkem


@pytest.fixture
def files(cli):
    return fill_folder()


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def test_demo(cli):
    status, out, _ = cli("demo")
    assert status == 0
    assert [line.split()[-1] for line in out.splitlines() if " ML-" in line] == ["ok"] * 6


def test_demo_notices_a_wrong_secret(cli, monkeypatch):
    decapsulate = mlkem.MLKEMPrivateKey.decapsulate
    monkeypatch.setattr(mlkem.MLKEMPrivateKey, "decapsulate", lambda *a: flip(decapsulate(*a), 0))
    status, out, _ = cli("demo")
    assert (status, out.count("FAILED")) == (1, 1)


def test_key_exchange(cli):
    assert cli("keygen", "ml-kem-768", "--out", "key", "--pub", "pub").status == 0
    assert cli("encaps", "pub", "--out", "ct", "--secret", "sent").status == 0
    assert cli("decaps", "key", "ct", "--secret", "received").status == 0
    written = folder()
    assert set(written) == {"key", "pub", "ct", "sent", "received"}
    assert written["sent"] == written["received"]
    assert len(written["sent"]) == 32
    assert mode("key") == mode("sent") == mode("received") == 0o600


def test_signature(cli, files):
    assert cli("sign", "dsa.pem", "msg", "--out", "sig", "--context", "café").status == 0
    public = serialization.load_pem_public_key(files["dsa.pub"])
    public.verify(folder()["sig"], b"message", "café".encode())
    assert cli("verify", "dsa.pub", "msg", "sig", "--context", "café").status == 0
    assert cli("verify", "dsa.pub", "msg", "sig").status == 1


def test_deterministic_signatures_repeat(cli, files):
    for name in ("first", "second"):
        assert cli("sign", "dsa.pem", "msg", "--out", name, "--deterministic").status == 0
    assert folder()["first"] == folder()["second"]


@pytest.mark.parametrize("damage", [lambda sig: flip(sig, 40), lambda sig: sig[:-1], lambda _: b""])
def test_a_damaged_signature_gives_status_1(cli, files, damage):
    Path("sig").write_bytes(damage(files["sig"]))
    status, out, err = cli("verify", "dsa.pub", "msg", "sig")
    assert (status, out) == (1, "")
    assert "sig" in err


PRINTED = {
    "base64": [base64.encodebytes, lambda data: base64.b64encode(data).decode().encode("utf-16")],
    "hex": [lambda data: data.hex().encode() + b"\n", lambda data: b"0x" + base64.b16encode(data)],
}


@pytest.mark.parametrize("encoding", PRINTED)
def test_bytes_written_as_text_are_named(cli, files, encoding):
    for write in PRINTED[encoding]:
        for name in ("sig", "ct"):
            Path(name).write_bytes(write(files[name]))
        for command in ("verify dsa.pub msg sig", "decaps kem.pem ct --secret new"):
            status, _, err = cli(*command.split())
            assert status == 2 and f"written in {encoding}" in err


@pytest.mark.parametrize(("name", "arc", "weak"), [("sha256", 1, False), ("sha3_224", 7, True)])
def test_prehash(cli, files, name, arc, weak):
    options = ("--prehash", name, "--context", "c")
    status, _, err = cli("sign", "dsa.pem", "msg", "--out", "sig", *options)
    assert (status, "security level of ML-DSA-44 to 112 bits" in err) == (0, weak)
    pk = serialization.load_pem_public_key(files["dsa.pub"]).public_bytes_raw()
    prefix = b"\1\1c" + bytes.fromhex(f"06096086480165030402{arc:02x}")
    formatted = prefix + hashlib.new(name, b"message").digest()
    assert DSA_ORACLES[0]._verify_internal(pk, formatted, folder()["sig"])
    assert cli("verify", "dsa.pub", "msg", "sig", *options).status == 0
    assert cli("verify", "dsa.pub", "msg", "sig", "--context", "c").status == 1


def test_external_mu(cli, files):
    pk = serialization.load_pem_public_key(files["dsa.pub"]).public_bytes_raw()
    mu = hashlib.shake_256(hashlib.shake_256(pk).digest(64) + b"\0\0message").digest(64)
    Path("mu").write_bytes(mu)
    assert cli("sign", "dsa.pem", "mu", "--mu", "--deterministic", "--out", "new").status == 0
    assert folder()["new"] == files["sig"]
    assert cli("verify", "dsa.pub", "mu", "sig", "--mu").status == 0
    Path("mu").write_bytes(flip(mu, 63))
    assert cli("verify", "dsa.pub", "mu", "sig", "--mu").status == 1


@pytest.mark.sampled(2, among="terminals")
def test_passwords_from_the_environment_and_a_file(cli, files, monkeypatch):
    monkeypatch.setenv("KYANITE_PASSWORD", "café")
    assert cli("keygen", "mldsa44", "--der", "--out", "key", "--pub", "pub").status == 0
    key = serialization.load_der_private_key(folder()["key"], "café".encode())
    assert key.public_key() == serialization.load_der_public_key(folder()["pub"])
    monkeypatch.setenv("KYANITE_PASSWORD", "tea")
    sign = ("sign", "key", "msg", "--out", "sig")
    assert cli(*sign) == (2, "", "kyanite: key: the password is wrong, or the key is damaged\n")
    Path("password").write_bytes("café\r\n".encode("utf-8-sig"))
    assert cli(*sign, "--password-file", "password").status == 0
    key.public_key().verify(folder()["sig"], b"message")


@pytest.mark.sampled(2, among="terminals")
def test_a_password_from_a_prompt(files):
    ours, terminal = pty.openpty()
    command = [KYANITE, "keygen", "ML-DSA-44", "--out", "key", "--encrypt"]
    with subprocess.Popen(command, stdin=terminal, stderr=terminal, start_new_session=True):
        os.close(terminal)
        shown = b""
        for prompt in (b"Password: ", b"Again: "):
            while prompt not in shown:
                shown += os.read(ours, 100)
            os.write(ours, b"typed\n")
    os.close(ours)
    assert b"typed" not in shown
    assert serialization.load_pem_private_key(folder()["key"], b"typed")


BAD_INPUT = {
    "keygen RSA --out new": "RSA",
    "keygen ML-KEM-512 --out new --profile huge": "huge",
    "keygen ML-KEM-512 --out kem.pem": "--force",
    "keygen ML-KEM-512 --out new --pub kem.pub": "--force",
    "keygen ML-KEM-512 --out new --pub ./new": "named twice",
    "keygen ML-KEM-512 --out new --pub nowhere/pub": "does not exist",
    "keygen ML-KEM-512 --out new --pub /dev/full": "No space",
    "keygen ML-KEM-512 --out=": "needs a file name",
    "keygen ML-KEM-512 --out . --force": "directory",
    "encaps dsa.pub --out new --secret new2": "needs an ML-KEM key",
    "encaps kem.pem --out new --secret new2": "found: private key",
    "encaps kem.pub --out new --secret kem.pem": "holds a key",
    "encaps /dev/zero --out new --secret new2": "1 MiB",
    "decaps kem.pem msg --secret new": "7 bytes",
    "decaps kem.pem ct --secret kem.pem --force": "named twice",
    "decaps msg ct --secret new": "msg: not a key",
    "sign kem.pem msg --out new": "needs an ML-DSA key",
    "sign dsa.pem absent --out new": "absent: No such file",
    "sign dsa.pem . --out new": "directory",
    "sign dsa.pem msg --out new --context " + "x" * 256: "255",
    "sign dsa.pem msg --out new --prehash md5": "unknown pre-hash",
    "sign dsa.pem msg --out new --mu": "7 bytes, not 64",
    "sign dsa.pem msg --out new --mu --context c": "already covers",
    "sign dsa.pem msg --out ct --password-file ct": "an input and",
    "keygen ML-KEM-512 --out new --encrypt": "KYANITE_PASSWORD",
    "keygen ML-KEM-512 --out new --password-file /dev/null": "empty",
    "verify dsa.pub - -": "only one input",
    "verify dsa.pub msg absent": "absent: No such file",
    "verify dsa.pub msg sig --context " + "x" * 256: "255",
}


@pytest.mark.parametrize("command", BAD_INPUT, ids=lambda command: command[:60])
def test_bad_input_is_named_and_changes_nothing(cli, files, command):
    status, out, err = cli(*command.split())
    assert (status, out) == (2, "")
    assert BAD_INPUT[command] in err
    assert folder() == files


@pytest.mark.parametrize("command", ["verify", "nonsense"])
def test_input_cannot_drive_the_terminal(cli, command):
    name = "\x1b[31m[bold]"
    _, _, err = cli(command, name, name, name)
    assert "\x1b" not in err
    assert command == "nonsense" or r"\x1b[31m[bold]" in err


@full_only
def test_a_large_file_signs_in_flat_memory(cli, files):
    def peak_kib_signing(size):
        with Path("msg").open("wb") as message:
            message.truncate(size)
        # The peak from getrusage would include the parent process's.
        script = (
            "import sys; from kyanite.cli.main import main; assert main(sys.argv[1:]) == 0;"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        arguments = ["sign", "dsa.pem", "msg", "--out", "sig"]
        return int(subprocess.check_output([sys.executable, "-c", script, *arguments]))

    size = (64 if FULL else 6) << 20
    baseline = peak_kib_signing(1 << 17)
    assert peak_kib_signing(size) - baseline < 3 << 10
    serialization.load_pem_public_key(files["dsa.pub"]).verify(folder()["sig"], bytes(size))
