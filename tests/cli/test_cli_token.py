"""`kyanite token`, and reference files in the key commands."""

import datetime
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_public_key
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512
from support import full_only, key_folder, tokens
from support.places import TESTS

from kyanite import mlkem
from kyanite._formats import keyfile
from kyanite._runtime.token import Library, Token

# Made by the first release with tokens, from the seeds below. Never make it again.
FORMAT_1 = TESTS / "sw" / "tokens" / "format-1"
PK, SK = ML_DSA_44.key_derive(bytes(range(32)))
EK, _ = ML_KEM_512.key_derive(bytes(range(64)))
SECRET, CIPHERTEXT = ML_KEM_512.encaps(EK)
DECAPS = ("decaps", "kem.ref", "c", "--secret", "k")


@pytest.fixture(autouse=True)
def stored(cli, tmp_path, monkeypatch):
    """A copy of the stored token, with the keys `dsa` and `kem`. Only the second may move."""
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    for root in ("root.key", "other-root.key"):
        Path(root).chmod(0o600)
    for name, value in tokens.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    Path("c").write_bytes(CIPHERTEXT)


@pytest.fixture
def ok(cli):
    def run(*arguments):
        outcome = cli(*arguments)
        assert outcome.status == 0, outcome.err
        return outcome.out

    return run


@pytest.fixture
def refused(cli):
    """The message of a command that gives status 2, and changes no file."""

    def run(*arguments):
        before = snapshot()
        outcome = cli(*arguments)
        assert outcome.status == 2, outcome
        assert snapshot() == before
        return outcome.err

    return run


@pytest.fixture
def decapsulates(ok):
    def check():
        ok(*DECAPS)
        assert Path("k").read_bytes() == SECRET
        Path("k").unlink()

    return check


@pytest.fixture
def move(ok, monkeypatch):
    """Go to a new token on the device with another root."""

    def run(root="other-root.key"):
        monkeypatch.setenv("KYANITE_TOKEN", "second")
        monkeypatch.setenv("KYANITE_ROOT_KEY", root)
        if not Path("second").exists():
            ok("token", "init", "--label", "second")

    return run


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def listed(ok):
    return json.loads(ok("token", "list", "--json"))["objects"]


def file_of(ok, label, kind="private key"):
    (name,) = (
        each["name"] for each in listed(ok) if (each["label"], each["kind"]) == (label, kind)
    )
    return Path("token/objects", name)


def rewrite(path, change):
    """Change a record and mend its checksum."""
    body = change(path.read_bytes()[:-32])
    path.write_bytes(body + hashlib.sha256(body).digest())


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


def test_a_token_and_a_backup_of_format_1_still_work(ok, decapsulates, move):
    ok("sign", "dsa.ref", "c", "--out", "sig", "--deterministic", "--context", "why")
    assert Path("sig").read_bytes() == ML_DSA_44.sign(SK, CIPHERTEXT, b"why", deterministic=True)
    decapsulates()
    ok("token", "reference", "kem", "--out", "again.ref")  # by the index
    move()
    assert "Restored the private key kem" in ok("token", "restore", "backup")
    decapsulates()
    assert ok("token", "restore", "backup") == "Nothing was missing.\n"


def test_a_new_key_signs_in_every_way(ok, cli, monkeypatch):
    ok("token", "keygen", "ML-DSA-65", "--label", "ca", "--out", "ca.pem", "--pub", "ca.pub")
    message = bytes(range(256)) * 300  # more than one chunk
    Path("long").write_bytes(message)
    Path("mu").write_bytes(bytes(64))
    monkeypatch.delenv("KYANITE_TOKEN")  # the reference knows the folder
    ok("sign", "ca.pem", "long", "--out", "sig")
    load_pem_public_key(Path("ca.pub").read_bytes()).verify(Path("sig").read_bytes(), message)
    for file, *options in (["c", "--prehash", "SHA2-512"], ["mu", "--mu"]):
        ok("sign", "ca.pem", file, "--out", "sig", *options)
        ok("verify", "ca.pub", file, "sig", *options)
        assert cli("verify", "ca.pub", file, "sig").status == 1


def test_a_message_that_cannot_be_read_gives_no_signature(ok):
    def broken():
        yield b"the start"
        raise OSError("the disk has gone")

    with Token(Library("mid")) as token:
        token.login("user", tokens.PIN.encode())
        key = token.load(bytes.fromhex(file_of(ok, "dsa").name))
        with pytest.raises(OSError, match="the disk has gone"):
            token.sign(key, broken())
        signature = token.sign(key, [b"a", b"", b"b"], format="internal", deterministic=True)
    assert signature == ML_DSA_44._sign_internal(SK, b"ab", bytes(32))


@pytest.mark.sampled(2, among="token commands")
def test_only_keys_born_for_it_move_and_certificates_go_along(ok, cli, refused, move, monkeypatch):
    signer, name = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=a")
    day = datetime.datetime(2026, 1, 1)
    draft = x509.CertificateBuilder(name, name, signer.public_key(), 1, day, day)
    Path("cert").write_bytes(draft.sign(signer, None).public_bytes(Encoding.PEM))
    ok("token", "import", "cert", "--label", "issuer")
    with monkeypatch.context() as there:
        there.setenv("KYANITE_ROOT_KEY", "other-root.key")
        fingerprint = ok("token", "identity", "--out", "device.pem").split()[-1].rstrip(".")
    outcome = cli("token", "backup", "--to", "device.pem", "--out", "new")
    assert outcome.status == 0
    assert fingerprint in outcome.out
    assert "left out the private key dsa" in outcome.err
    assert f"was made for the device with fingerprint {fingerprint}" in refused(
        "token", "restore", "new"
    )

    move()
    good = Path("new").read_bytes()
    Path("new").write_bytes(flip(good, 900))
    assert "checksum is wrong" in refused("token", "restore", "new")
    Path("new").write_bytes(good)
    rewrite(Path("new"), lambda body: flip(body, body.index(b"\x20\x06\0\0") + 9))  # a ciphertext
    outcome = cli("token", "restore", "new")
    assert (outcome.status, "does not unwrap" in outcome.err) == (2, True)
    Path("new").write_bytes(good)
    ok("token", "restore", "new")
    assert [(each["label"], each["kind"], each["may_backup"]) for each in listed(ok)] == [
        ("issuer", "certificate", False),
        ("kem", "private key", True),
        ("kem", "public key", False),
    ]
    assert "lacks this key" in refused("sign", "dsa.ref", "c", "--out", "sig")


@pytest.mark.sampled(2, among="token commands")
def test_pins_change_and_the_keys_stay(ok, refused, decapsulates, monkeypatch):
    before = snapshot()
    monkeypatch.setenv("KYANITE_NEW_PIN", "abc")
    assert "4 to 255 bytes" in refused("token", "pin")
    monkeypatch.setenv("KYANITE_NEW_PIN", "0012 ü")
    ok("token", "pin")
    assert [path.name for path, data in snapshot().items() if before[path] != data] == ["user.pin"]
    assert "the user PIN is wrong" in refused(*DECAPS)
    monkeypatch.setenv("KYANITE_PIN", "0012 ü")
    decapsulates()

    ok("token", "pin", "--so")
    assert "the SO PIN is wrong" in refused("token", "pin", "--reset")
    Path("token/user.pin").write_bytes(b"")
    assert "user.pin is damaged" in (message := refused(*DECAPS))
    assert "pin --reset" in message
    monkeypatch.setenv("KYANITE_SO_PIN", "0012 ü")
    ok("token", "pin", "--reset")
    Path("token/so.pin").unlink()
    decapsulates()


@pytest.mark.sampled(4)
@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("KYANITE_PIN", tokens.SO_PIN, "the user PIN is wrong"),
        ("KYANITE_PIN", "", "set KYANITE_PIN"),
        ("KYANITE_ROOT_KEY", "other-root.key", "is another device's"),
        ("KYANITE_ROOT_KEY", "missing.key", "there is no root key at"),
        ("KYANITE_ROOT_KEY", "backup", "is not a root key's file"),
        ("KYANITE_ROOT_KEY", "token/../token/root.key", "must lie outside"),
        ("KYANITE_TOKEN", "missing", "holds no token"),
        ("KYANITE_TOKEN", "c", "Not a directory"),
        ("KYANITE_DEVICE", "serial:missing", "cannot open missing"),
    ],
)
def test_a_wrong_setting_is_named(refused, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    assert cause in refused(*DECAPS)
    assert cause in refused("token", "keygen", "ML-KEM-512", "--label", "new", "--out", "new")


def test_init_makes_a_private_root_and_replaces_nothing(ok, refused, monkeypatch, tmp_path):
    assert "holds a token already" in refused("token", "init", "--label", "again")
    for file in Path("token").glob("*.pin"):
        file.unlink()
    assert "has lost so.pin and user.pin" in refused("token", "init", "--label", "again")

    monkeypatch.delenv("KYANITE_ROOT_KEY")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("KYANITE_TOKEN", "deep/new")
    assert "at most 32 bytes" in refused("token", "init", "--label", "é" * 17)
    root = tmp_path / "data/kyanite/root.key"
    assert str(root) in ok("token", "init", "--label", "é" * 16)
    assert [path.stat().st_mode & 0o777 for path in (root, Path("deep/new"))] == [0o600, 0o700]
    root.chmod(0o644)
    assert "chmod 600" in refused("token", "identity", "--out", "device.pem")


@pytest.mark.sampled(2, among="token commands")
def test_damage_to_one_file_costs_one_key(ok, cli, refused, decapsulates):
    path, sign = file_of(ok, "dsa"), ("sign", "dsa.ref", "c", "--out", "sig")
    good, other = path.read_bytes(), file_of(ok, "kem").read_bytes()
    for bad in (b"", good[:-1], flip(good, 8), flip(good, 700), good + b"\n", other):
        path.write_bytes(bad)
        assert f"{path.name} is damaged" in refused(*sign)
    for change, cause in (
        (lambda body: flip(body, len(body) - 1), "does not unwrap"),
        (lambda body: body.replace(b"\3\0\0\0dsa", b"\3\0\0\0rsa"), "does not unwrap"),
        (lambda body: flip(body, 700), "is not the key that the reference names"),
        (lambda body: flip(body, 44), "its fields are not valid"),  # the right to be backed up
        (lambda body: body[:8] + b"\2" + body[9:], "has format 2"),
        (lambda body: body[:-1], "its fields are not valid"),
    ):
        path.write_bytes(good)
        rewrite(path, change)
        assert cause in refused(*sign)
    decapsulates()
    outcome = cli("token", "list")
    assert (outcome.status, outcome.out.count("kem\n"), path.name in outcome.err) == (2, 2, True)
    assert "by that name" in refused("token", "delete", "dsa")
    ok("token", "delete", path.name)
    assert len(listed(ok)) == 3


def test_a_lost_index_hides_no_key_from_the_commands(ok, decapsulates):
    shutil.rmtree("token/index")
    ok("token", "reference", "kem", "--out", "kem.ref", "--force")
    decapsulates()
    assert ok("token", "delete", "dsa").count("Deleted") == 2


@pytest.mark.sampled(2, among="token commands")
def test_a_label_is_only_text(ok, refused):
    labels = ["../../x", "007", "a\nb\x1b[2J", "[bold]é", "0" * 32]
    for index, label in enumerate(labels):
        ok("token", "keygen", "ML-KEM-512", "--label", label, "--out", f"{index}.pem")
    assert {each["label"] for each in listed(ok)} == {*labels, "dsa", "kem"}
    assert "a\\nb\\x1b[2J\n" in ok("token", "list")
    for label in labels:
        assert ok("token", "delete", label).count("Deleted") == 2
    assert len(listed(ok)) == 4
    assert len(list(Path("token/index").iterdir())) == 4
    assert "nothing with the label 007" in refused("token", "delete", "007")
    assert "UTF-8" in refused("token", "delete", "\udcff")


def test_no_key_is_overwritten_or_half_made(refused):
    keygen = ("token", "keygen", "ML-KEM-512", "--label")
    assert "already exists" in refused(*keygen, "new", "--out", "kem.ref")
    assert "has a private key kem already" in refused(*keygen, "kem", "--out", "new")
    assert "No space left" in refused(*keygen, "new", "--out", "/dev/full")
    for spared in ("dsa.ref", "root.key", "backup", "token/so.pin"):
        assert "holds a key" in refused(*DECAPS[:-1], spared)


@pytest.mark.sampled(2, among="token commands")
def test_import_takes_a_seed_and_says_why_it_takes_nothing_else(ok, refused):
    files = key_folder.fill_folder()
    ok("token", "import", "kem.pem", "--label", "mine", "--out", "mine.ref", "--pub", "mine.pub")
    assert Path("mine.pub").read_bytes() == files["kem.pub"]
    ok("token", "import", "dsa.pub", "--label", "theirs")
    assert "has a public key theirs" in refused("token", "import", "kem.pem", "--label", "theirs")
    assert len({each["id"] for each in listed(ok)}) == 2  # the stored keys have the same seeds
    key = mlkem.MLKEM512PrivateKey.generate()
    Path("long.pem").write_bytes(
        type(key).from_expanded_bytes(key.private_bytes_expanded()).private_bytes()
    )
    for file, cause in (
        ("long.pem", "only seeds"),
        ("kem.ref", "holds no key"),
        ("c", "not a key"),
    ):
        assert cause in refused("token", "import", file, "--label", "new")


def test_a_reference_is_refused_where_it_does_not_fit(refused):
    assert "needs an ML-DSA key" in refused("sign", "kem.ref", "c", "--out", "sig")
    assert "not 768" in refused("decaps", "kem.ref", "backup", "--secret", "k")
    body = keyfile.find_reference(Path("kem.ref").read_bytes())
    Path("kem.ref").write_bytes(keyfile.armour(keyfile.REFERENCE, flip(body, 100)))
    assert "kem.ref: the key's file is damaged" in refused(*DECAPS)


@full_only
def test_the_hardened_core_signs_with_a_wrapped_key(ok, decapsulates, monkeypatch):
    monkeypatch.setenv("KYANITE_DEVICE", "sim:hardened")
    decapsulates()
    ok("sign", "dsa.ref", "c", "--out", "sig")
    assert ML_DSA_44.verify(PK, CIPHERTEXT, Path("sig").read_bytes())


@full_only
def test_a_masked_core_opens_the_same_token(ok, refused, decapsulates, move, monkeypatch):
    monkeypatch.setenv("KYANITE_DEVICE", "sim:masked")
    decapsulates()
    assert "sim:masked has no ML-DSA" in refused("sign", "dsa.ref", "c", "--out", "sig")
    move("third-root.key")
    ok(
        "token",
        "keygen",
        "ML-KEM-512",
        "--label",
        "a",
        "--out",
        "a",
        "--pub",
        "p",
        "--allow-backup",
    )
    ok("token", "identity", "--out", "device.pem")
    ok("token", "backup", "--to", "device.pem", "--out", "new")
    ok("token", "delete", "a")
    ok("token", "restore", "new")
    secret, ciphertext = ML_KEM_512.encaps(keyfile.decode_public_key(Path("p").read_bytes())[1])
    Path("c").write_bytes(ciphertext)
    ok("decaps", "a", "c", "--secret", "k")
    assert Path("k").read_bytes() == secret
