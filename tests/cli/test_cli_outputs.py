"""No command loses a key, an input or a redirected file, and no accident gives status 1."""

import base64
import gzip
import os
import resource
import signal
import stat
import subprocess
import threading
from functools import cache
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as theirs
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from support import KYANITE
from support.key_folder import fill_folder, folder

from kyanite.cli import keys
from kyanite.cli._outputs import Output, write_outputs
from kyanite.errors import InputError
from kyanite.serialization import load_private_key, load_public_key

PEM, DER, PLAIN = theirs.Encoding.PEM, theirs.Encoding.DER, theirs.NoEncryption()
PKCS8, TRADITIONAL = theirs.PrivateFormat.PKCS8, theirs.PrivateFormat.TraditionalOpenSSL
LOCKED = theirs.BestAvailableEncryption(b"pw")
EC = ec.derive_private_key(1 << 200, ec.SECP256R1())
EC_PEM, EC_DER = (EC.private_bytes(encoding, TRADITIONAL, PLAIN) for encoding in (PEM, DER))
SIGN = "sign dsa.pem msg --deterministic --out"
REPLACE_PAIR = ("keygen", "ML-KEM-512", "--out", "kem.pem", "--pub", "kem.pub", "--force")


@pytest.fixture
def files(cli):
    return fill_folder()


@cache
def rsa_key():
    return rsa.generate_private_key(65537, 1024)


def shell(command):
    line = f'"$0" {command}'
    return subprocess.run(["sh", "-c", line, KYANITE], capture_output=True, timeout=120)


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


KEYS = {
    "PKCS#12": lambda: pkcs12.serialize_key_and_certificates(b"ca", EC, None, None, LOCKED),
    "PKCS#12 in BER": lambda: b"\x30\x80" + KEYS["PKCS#12"]()[4:] + bytes(2),
    "PKCS#1": lambda: rsa_key().private_bytes(DER, TRADITIONAL, PLAIN),
    "PKCS#1 public": lambda: rsa_key().public_key().public_bytes(DER, theirs.PublicFormat.PKCS1),
    "encrypted PKCS#8": lambda: EC.private_bytes(DER, PKCS8, LOCKED),
    "SEC 1 and a newline": lambda: EC_DER + b"\n",
    "base64": lambda: base64.encodebytes(EC_DER),
    "PEM in base64": lambda: base64.b64encode(EC_PEM),
    "hex": lambda: EC_DER.hex().encode(),
    "UTF-16": lambda: EC_PEM.decode().encode("utf-16"),
    "UTF-32": lambda: EC_PEM.decode().encode("utf-32-be"),
    "gzip": lambda: gzip.compress(EC_PEM),
    "after long text": lambda: b"note\n" * 300_000 + EC_PEM,
    "OpenSSH": lambda: EC.public_key().public_bytes(
        theirs.Encoding.OpenSSH, theirs.PublicFormat.OpenSSH
    ),
    "PuTTY": lambda: b"PuTTY-User-Key-File-3: ssh-ed25519\n",
    "JWK": lambda: b'{"kty": "AKP", "priv": "AAAA"}',
    "Java": lambda: bytes.fromhex("feedfeed00000002"),
    "OpenPGP": lambda: bytes.fromhex("9458 04 65000000 16 092b06010401da470f01"),
}


@pytest.mark.sampled(6)
@pytest.mark.parametrize("form", KEYS)
def test_a_key_in_any_form_is_replaced_only_by_force(cli, files, form):
    Path("out").write_bytes(key := KEYS[form]())
    status, _, err = cli(*SIGN.split(), "out")
    assert (status, folder()["out"]) == (2, key)
    assert "holds a key" in err
    assert cli(*SIGN.split(), "out", "--force").status == 0
    assert folder()["out"] == files["sig"]


def test_other_files_are_replaced(files, rng):
    others = [b"", b"0 errors\n", EC.sign(b"", ec.ECDSA(hashes.SHA256())), gzip.compress(b"log")]
    others += [b"\x30" + rng.randbytes(length) for length in (31, 2419) for _ in range(100)]
    for data in others:
        Path("out").write_bytes(data)
        write_outputs({Output("out"): b"new"}, force=False)
        assert Path("out").read_bytes() == b"new"


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    "command",
    [
        "sign dsa.pem - --out msg --force < msg",
        "sign dsa.pem /dev/stdin --out msg < msg",
        "sign dsa.pem msg --out - >> dsa.pem",
        "run msg >> msg",
        "run < msg >> msg",
    ],
)
def test_a_redirected_input_is_no_output(files, command):
    result = shell(command)
    assert result.returncode == 2 and b"an input and" in result.stderr
    assert folder() == files


@pytest.mark.sampled(1)
@pytest.mark.parametrize("out", ["- >>", "/dev/stdout >>", "/dev/fd/3 3>>", "link >>", "log >>"])
def test_a_redirected_output_is_added_to(files, out):
    Path("log").write_bytes(b"earlier")
    Path("link").symlink_to("/dev/stdout")
    assert shell(f"{SIGN} {out} log").returncode == 0
    assert Path("log").read_bytes() == b"earlier" + files["sig"]


def test_text_keeps_out_of_data_on_standard_output(cli):
    assert cli("assemble", "--shipped", "kyber512-KEYGEN", "--out", "image").status == 0
    result = shell("assemble --shipped Kyber512-keygen --listing --out -")
    assert result.stdout == Path("image").read_bytes()
    assert result.stderr.count(b"\n") > 10


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("verify dsa.pub msg sig >&-", 0),
        ("verify dsa.pub msg sig > /dev/full", 0),
        ("verify dsa.pub ct sig >&- 2> /dev/full", 1),
        ("verify dsa.pub - sig <&- 2>&-", 2),
        (f"{SIGN} - >&-", 2),
        ("run msg >&-", 2),
    ],
)
def test_closed_and_failing_streams(files, command, status):
    result = shell(command)
    assert result.returncode == status
    assert b"Traceback" not in result.stderr and b"Exception" not in result.stderr


@pytest.mark.sampled(2, among="terminals")
def test_ctrl_c_during_a_message(files):
    command = [KYANITE, "sign", "dsa.pem", "-", "--out", "new"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(bytes(1 << 18))  # more than a pipe holds, so the core has begun
        process.send_signal(signal.SIGINT)
        err = process.communicate()[1]
    assert (process.returncode, err) == (130, b"kyanite: interrupted\n")
    assert folder() == files


def wrapped(cause, error):
    error.__context__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (KeyboardInterrupt(), 130),
        (wrapped(KeyboardInterrupt(), ImportError()), 130),
        (wrapped(BrokenPipeError(), SystemExit(1)), 141),
        (MemoryError(), 3),
        (ZeroDivisionError(), 3),
    ],
)
def test_an_accident_is_no_verdict(cli, files, monkeypatch, error, status):
    def fail(_):
        raise error

    monkeypatch.setattr(keys, "_verify", fail)
    outcome = cli("verify", "dsa.pub", "msg", "sig")
    assert outcome.status == status
    assert ("Traceback" in outcome.err) == isinstance(error, ZeroDivisionError)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("step", ["fsync", "rename", "replace"])
def test_a_signal_finds_a_whole_pair_and_no_draft(cli, files, monkeypatch, number, step):
    def signalled(*arguments):
        original(*arguments)
        signal.raise_signal(number)

    def end(*_):
        seen.append(folder())  # all that a process would leave if it died here
        raise KeyboardInterrupt

    seen, original = [], getattr(os, step)
    monkeypatch.setattr(os, step, signalled)
    before = signal.signal(number, end)
    try:
        assert cli(*REPLACE_PAIR).status == 130
    finally:
        signal.signal(number, before)
    (left,) = seen
    assert left.keys() == files.keys()
    assert load_private_key(left["kem.pem"]).public_key() == load_public_key(left["kem.pub"])


def test_a_key_that_cannot_be_replaced_keeps_its_public_key(cli, files, monkeypatch):
    def replace(source, target):
        if Path(target).name == "kem.pem":
            raise PermissionError(1, "Operation not permitted")
        os.rename(source, target)  # noqa: PTH104

    monkeypatch.setattr(os, "replace", replace)
    assert cli(*REPLACE_PAIR).status == 2
    assert folder() == files


def test_force_replaces_a_key_and_its_mode(cli, files):
    Path("kem.pem").chmod(0o644)
    Path("link").symlink_to("kem.pem")
    assert cli("keygen", "ML-KEM-512", "--out", "link", "--force").status == 0
    assert folder()["kem.pem"] != files["kem.pem"]
    assert mode("kem.pem") == 0o600
    assert Path("link").is_symlink()


def test_a_key_that_appears_after_the_check_is_kept(cli, files):
    with pytest.raises(InputError, match="exists"):
        write_outputs({Output("new", key=True): b"", Output("kem.pem", key=True): b""}, force=False)
    assert folder() == files


def test_a_pipe_is_written_to_and_not_replaced(cli, files):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(
        target=lambda: received.append(Path("pipe").read_bytes()), daemon=True
    )
    reader.start()
    assert cli("decaps", "kem.pem", "ct", "--secret", "pipe").status == 0
    reader.join(10)
    assert [len(secret) for secret in received] == [32]
    assert Path("pipe").is_fifo()


def test_a_failed_write_leaves_nothing(cli, files):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))  # fits the key, not its public key

    command = [KYANITE, "keygen", "ML-KEM-512", "--out", "kem.pem", "--pub", "new", "--force"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert (result.returncode, result.stderr) == (2, "kyanite: new: File too large\n")
    assert folder() == files
