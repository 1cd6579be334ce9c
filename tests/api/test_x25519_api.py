"""X25519 and X-Wing in the API, in key files, in the key store and on the command line."""

import json
import re
import runpy
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization as pyca
from cryptography.hazmat.primitives.asymmetric import x25519 as theirs
from support import full_only, hsm_oracle, refused, set_bits
from support.slots import EXPORT, USE
from support.x25519_oracle import BASE, x25519, xwing_decaps, xwing_keygen

from kyanite import serialization
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.rows import SlotKind
from kyanite.errors import AccessDenied, UnsupportedAlgorithm
from kyanite.hsm import HSM
from kyanite.keystore import Rights, Wrapping
from kyanite.x25519 import X25519PrivateKey, X25519PublicKey
from kyanite.xwing import XWingPrivateKey, XWingPublicKey

SEED = bytes(range(32))
PKCS8 = pyca.PrivateFormat.PKCS8, pyca.NoEncryption()
SPKI = pyca.PublicFormat.SubjectPublicKeyInfo
# SEQUENCE { 0, SEQUENCE { 1.3.6.1.4.1.62253.25722 }, OCTET STRING }, and the seed bare inside.
X_WING_PKCS8 = bytes.fromhex("3034 020100 300d 060b2b0601040183e62d81c87a 0420") + SEED


def test_a_program_for_pyca_gives_the_same_bytes():
    def program(private_class, public_class):
        key = private_class.from_private_bytes(SEED)
        public, raw = key.public_key(), (pyca.Encoding.Raw, pyca.PublicFormat.Raw)
        assert public == public_class.from_public_bytes(public.public_bytes(*raw))
        for short in private_class.from_private_bytes, public_class.from_public_bytes:
            with pytest.raises(ValueError):
                short(SEED[1:])
        with pytest.raises(ValueError):
            key.exchange(public_class.from_public_bytes(bytes(32)))
        with pytest.raises(TypeError):
            key.exchange(SEED)
        files = [key.private_bytes(pyca.Encoding.PEM, *PKCS8)]
        files.append(public.public_bytes(pyca.Encoding.DER, SPKI))
        return key.private_bytes_raw(), key.exchange(public), *files

    results = program(theirs.X25519PrivateKey, theirs.X25519PublicKey)
    assert program(X25519PrivateKey, X25519PublicKey) == results
    loaded = serialization.load_private_key(results[2])
    assert loaded.public_key() == serialization.load_public_key(results[3])
    assert (loaded.profile, loaded.private_bytes_raw()) == ("hybrid", SEED)


def test_an_x_wing_key_has_the_drafts_file_format_and_checks():
    key = serialization.load_private_key(X_WING_PKCS8)
    assert isinstance(key, XWingPrivateKey) and key.private_bytes(pyca.Encoding.DER) == X_WING_PKCS8
    ek = key.public_key().public_bytes_raw()
    assert (
        ek == xwing_keygen(SEED) and key.public_key().public_bytes(pyca.Encoding.DER)[-1216:] == ek
    )
    with refused("modulus", "coefficient 5 "):
        XWingPublicKey.from_public_bytes(set_bits(ek, 5 * 12, 12, 3329))
    with refused("length", "1216"):
        XWingPublicKey.from_public_bytes(ek[:-32])
    with refused("length", "c: 1088 bytes, but X-Wing needs 1120"):
        key.decapsulate(bytes(1088))


def test_a_named_device_comes_before_the_hybrid_simulator(monkeypatch):
    monkeypatch.setenv("KYANITE_DEVICE", "sim:mid")
    with pytest.raises(UnsupportedAlgorithm, match="profile mid has no X25519"):
        X25519PrivateKey.generate()


@pytest.mark.sampled(3, among="X25519")
def test_the_hsm_derives_wraps_and_uses_both_kinds():
    hsm, usable = HSM(profile="hybrid"), Rights.USE | Rights.EXPORT
    hsm.load_root(0, SEED)
    hsm.kdf(0, b"storage", 1, "wrapping key")
    hsm.kdf(0, b"identity", 2, "X25519", usable)
    sk = hsm_oracle.kdf(SEED, b"identity", SlotKind.X25519_KEY, 0, USE | EXPORT | hsm_oracle.ROOTED)
    peer = X25519PublicKey.from_public_bytes(x25519(SEED))
    assert hsm.exchange(2, peer) == x25519(SEED, x25519(sk[:32]))

    hsm.load(3, "X-Wing", SEED, wrapping=Wrapping.ON_DEVICE)
    hsm.unwrap(1, hsm.wrap(1, 3), 4)
    assert hsm.state(4).holds == "X-Wing" and hsm.state(2).holds == "X25519"
    public = hsm.public_key(4)
    assert public.public_bytes_raw() == xwing_keygen(SEED)
    ciphertext = hsm.encapsulate_into(public, 5, usable)
    assert hsm.kmac(5, b"", 8) == hsm_oracle.kmac(256, xwing_decaps(SEED, ciphertext), b"", 8)
    with pytest.raises(AccessDenied, match="slot 4 lacks the right EXPORT"):
        hsm.decapsulate(4, ciphertext)
    with pytest.raises(AccessDenied, match="slot 4 holds no X25519 key"):
        hsm.exchange_into(4, peer, 6)
    with pytest.raises(UnsupportedAlgorithm, match="no pairwise test"):
        hsm.generate(6, "X25519", pairwise_test=True)
    with pytest.raises(UnsupportedAlgorithm, match="profile mid has no X-Wing"):
        HSM().kdf(0, b"", 1, "X-Wing")


@pytest.mark.sampled(3, among="X25519")
def test_the_key_commands(cli):
    def succeeds(command):
        status, _, err = cli(*command.split())
        assert status == 0, err

    def refusal(command):
        status, _, err = cli(*command.split())
        assert status == 2 and not Path("new").exists()
        return err

    peer = theirs.X25519PrivateKey.from_private_bytes(SEED)
    zero = theirs.X25519PublicKey.from_public_bytes(bytes(32))
    Path("peer.pub").write_bytes(peer.public_key().public_bytes(pyca.Encoding.PEM, SPKI))
    Path("zero.pub").write_bytes(zero.public_bytes(pyca.Encoding.PEM, SPKI))
    succeeds("keygen x25519 --out x.pem --pub x.pub")
    succeeds("derive x.pem peer.pub --secret k")
    assert Path("k").read_bytes() == peer.exchange(
        pyca.load_pem_public_key(Path("x.pub").read_bytes())
    )
    assert "zero.pub: pk: the point has a low order" in refusal(
        "derive x.pem zero.pub --secret new"
    )
    assert "profile mid has no X25519" in refusal("derive x.pem x.pub --secret new --profile mid")
    assert "or an X-Wing key, not X25519" in refusal("encaps x.pub --out new --secret new2")
    assert "x.pub" in refusal("derive x.pem x.pub --secret x.pub --force")

    Path("w.der").write_bytes(X_WING_PKCS8)
    Path("w.pub").write_bytes(XWingPublicKey.from_public_bytes(xwing_keygen(SEED)).public_bytes())
    succeeds("encaps w.pub --out c --secret sent")
    succeeds("decaps w.der c --secret received --profile hybrid")
    expected = xwing_decaps(SEED, Path("c").read_bytes())
    assert Path("sent").read_bytes() == Path("received").read_bytes() == expected
    assert "needs an X25519 key, not X-Wing" in refusal("derive x.pem w.pub --secret new")


def test_kat_runs_wycheproofs_own_format_and_notices_a_wrong_secret(cli):
    def test(number, public, shared):
        fields = {"private": SEED, "public": public, "shared": shared}
        return {"tcId": number, "result": "acceptable"} | {k: v.hex() for k, v in fields.items()}

    tests = [test(1, BASE, x25519(SEED)), test(2, bytes(32), bytes(32)), test(3, BASE, SEED)]
    group = {"type": "XdhComp", "curve": "curve25519", "tests": tests}
    Path("x.json").write_text(json.dumps({"numberOfTests": 3, "testGroups": [group]}))
    status, out, err = cli("kat", "--profile", "hybrid", "x.json")
    assert status == 1 and "tcId 3: wrong k" in out + err and "tcId 2" not in out + err


def test_the_examples_in_the_manual():
    page = (SOURCE_ROOT / "docs" / "use" / "hybrid.md").read_text()
    first, second = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(first + second, {})


@pytest.mark.sampled(3, among="X25519")
def test_the_example_agrees(capsys):
    runpy.run_path(str(SOURCE_ROOT / "examples" / "hybrid_exchange.py"))["main"]()
    assert {"X-Wing", "public_key", "encaps", "decaps", "Both"} <= {
        *capsys.readouterr().out.split()
    }


@full_only
def test_a_trace_shows_the_lanes_at_work_while_the_ladder_runs(cli):
    status, out, err = cli("trace", "X-Wing", "decaps", "--profile", "hybrid", "--json")
    assert status == 0, err
    units = json.loads(out)["units"]
    first, second = units["curve"]["jobs"]
    assert all(first["start"] < job["end"] < second["end"] for job in units["lanes"]["jobs"])
