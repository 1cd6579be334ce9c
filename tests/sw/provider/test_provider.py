"""The provider under OpenSSL's file commands and C interface, and when the core fails."""

import json
import os
import re
import subprocess
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest
from harness import (
    HERE,
    SANITIZER_STATUS,
    SANITIZERS,
    WARNINGS,
    compiler,
    on_core,
    ran,
    sanitized,
    starts,
)
from support import DSA_NAMES, FULL, KEM_NAMES, flip, sample

from kyanite import measure, mlkem
from kyanite._build import modules, providers, toolchain
from kyanite._lab.tls import OpenSSL, make_chain
from kyanite.errors import ToolchainError

KEM, DSA = KEM_NAMES[0], DSA_NAMES[0]
FORMS = ("seed-only", "priv-only", "seed-priv")
# Each form meets one set of each scheme, unless KYANITE_FULL asks for all.
LEVELS_AND_FORMS = [
    (level, form) for level in range(3) for form in FORMS if FULL or form == FORMS[level]
]


@pytest.fixture
def plain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return OpenSSL(tmp_path, "plain")


@pytest.fixture
def core(tmp_path):
    return on_core(tmp_path)


def run(openssl, command):
    return openssl.run(*command.split())


def refusal(openssl, command):
    done = openssl.attempt(*command.split())
    assert done.returncode not in (0, SANITIZER_STATUS), done.stderr
    return done.stderr


def read(name):
    return Path(name).read_bytes()


def make_keys(plain, core, name, form, seed):
    """Have both make the same key. Plain OpenSSL leaves it in `key`, in this form, and in `pub`."""
    generate = f"genpkey -algorithm {name} -pkeyopt hexseed:{seed.hex()}"
    formats = f"-provparam {name[:6].lower()}.output_formats="
    assert run(core, generate) == run(plain, f"{generate} {formats}seed-only")
    run(plain, f"{generate} {formats}{form} -out key -outpubkey pub")


@pytest.mark.parametrize(("level", "form"), LEVELS_AND_FORMS)
def test_ml_kem_files(plain, core, rng, level, form):
    name = KEM_NAMES[level]
    make_keys(plain, core, name, form, rng.randbytes(64))
    for sender, receiver in ((core, plain), (plain, core)):
        run(sender, "pkeyutl -encap -pubin -inkey pub -out ct -secret sent")
        run(receiver, "pkeyutl -decap -inkey key -in ct -secret received")
        assert read("sent") == read("received")
    check = "pairwise" if form == "priv-only" else "keygen"
    assert ran(core) == [f"{name} {op}" for op in ("keygen", "check_ek", "encaps", check, "decaps")]


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("level", "form"), LEVELS_AND_FORMS)
def test_ml_dsa_files(plain, core, rng, level, form):
    name = DSA_NAMES[level]
    make_keys(plain, core, name, form, rng.randbytes(32))
    Path("msg").write_bytes(rng.randbytes(5000))
    context = "-pkeyopt context-string:firmware"
    for signer in (core, plain):
        options = f"{context} -pkeyopt deterministic:1 -out {signer.name}.sig"
        run(signer, f"pkeyutl -sign -inkey key -in msg {options}")
    assert read("core.sig") == read("plain.sig")
    verify = "pkeyutl -verify -pubin -inkey pub -in msg -sigfile plain.sig"
    assert "Successfully" in run(core, f"{verify} {context}")
    refusal(core, verify)
    check = "check_sk" if form == "priv-only" else "keygen"
    assert ran(core) == [f"{name} {op}" for op in ("keygen", check, "sign", "verify", "verify!")]


@pytest.mark.sampled(3)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", [KEM, DSA])
def test_keys_load_without_the_default_provider(plain, core, name, form):
    settings = core.configuration.read_text()
    core.configuration.write_text(settings.replace("default = default_p", "base = default_p"))
    formats = f"-provparam {name[:6].lower()}.output_formats={form}"
    run(plain, f"genpkey -algorithm {name} {formats} -out key -outpubkey pub")
    assert run(core, "pkey -in key -pubout") == read("pub").decode()
    if name == KEM:
        run(plain, "pkeyutl -encap -inkey key -out ct -secret sent")
        run(core, "pkeyutl -decap -inkey key -in ct -secret received")
        assert read("sent") == read("received")
    else:
        run(core, "pkeyutl -sign -inkey key -in pub -pkeyopt deterministic:1 -out sig")
        for openssl in (plain, core):
            run(openssl, "pkeyutl -verify -pubin -inkey pub -in pub -sigfile sig")


@pytest.mark.parametrize("name", [KEM, DSA])
def test_key_generation_takes_properties(core, name):
    run(core, f"genpkey -algorithm {name} -pkeyopt properties:provider=default")
    assert ran(core) == [f"{name} keygen"]


def test_certificates_and_requests(plain, core):
    make_chain(core, DSA)
    run(core, "req -new -key client.key -subj /CN=request -out request")
    assert Counter(ran(core)) == {f"{DSA} keygen": 6, f"{DSA} sign": 4}
    run(plain, "req -verify -in request -noout")
    run(plain, "x509 -in server.crt -outform DER -out good")
    Path("bad").write_bytes(flip(read("good"), -1000))
    checker = on_core(plain.folder, "checker")
    for openssl in (plain, checker):
        assert run(openssl, "verify -check_ss_sig -CAfile ca.crt good") == "good: OK\n"
        assert "certificate signature failure" in refusal(openssl, "verify -CAfile ca.crt bad")
    assert ran(checker) == [f"{DSA} verify"] * 2 + [f"{DSA} verify!"]


def test_the_published_keys(plain, core, shared, rng):
    """The keys of the IETF's LAMPS group give the same results as in plain OpenSSL."""
    Path("msg").write_bytes(b"message")
    for key in sample(rng, sorted(shared.glob("keys/ML-*.priv")), 2):
        Path("key").write_bytes(key.read_bytes())
        command = "pkeyutl -sign -inkey key -in msg -pkeyopt deterministic:1 -out"
        if "KEM" in key.name:
            run(plain, "pkeyutl -encap -inkey key -out ct -secret sent")
            command = "pkeyutl -decap -inkey key -in ct -secret"
        before = len(core.commands)
        run(core, f"{command} ours")
        run(plain, f"{command} theirs")
        assert read("ours") == read("theirs") and len(core.commands) == before + 2


def test_a_bad_key_that_the_decoder_lets_through_is_not_left_to_software(plain, core):
    run(plain, f"genpkey -algorithm {KEM} -provparam ml-kem.output_formats=priv-only -out key")
    run(plain, "pkeyutl -encap -inkey key -out ct -secret sent")
    run(plain, "pkey -in key -provparam ml-kem.output_formats=priv-only -outform DER -out der")
    start = len(read("der")) - 1632
    Path("bad").write_bytes(read("der")[:start] + bytes(384) + read("der")[start + 384 :])
    command = "pkeyutl -decap -inkey bad -in ct -secret k -provparam ml-kem.import_pct_type=none"
    run(plain, command)
    assert "do not belong together" in refusal(core, command)
    assert ran(core) == [f"{KEM} pairwise!"]


def test_the_log_holds_the_cores_cycles_and_nothing_else(plain, core, rng):
    seed, before = rng.randbytes(64), datetime.now(UTC)
    run(core, f"genpkey -algorithm {KEM} -pkeyopt hexseed:{seed.hex()}")
    with measure() as measurement:
        mlkem.MLKEM512PrivateKey.from_seed_bytes(seed)
    (command,) = measurement.commands
    # The harness counts on the ports, and so sees a few cycles more than the CYCLES register.
    cycles = pytest.approx(command.cycles - 2, abs=2)
    entry = {"version": 1, "alg": KEM, "op": "keygen", "cycles": cycles}
    logged = json.loads(read("core.jsonl"))
    assert list(logged) == [*entry, "time", "pid"] and {key: logged[key] for key in entry} == entry
    assert before <= datetime.fromisoformat(logged["time"]) <= datetime.now(UTC)


COMMANDS = {
    "genpkey": f"genpkey -algorithm {KEM} -out result",
    "encap": "pkeyutl -encap -inkey kem.pub -pubin -out ct2 -secret result",
    "decap": "pkeyutl -decap -inkey kem -in ct -secret result",
    "sign": "pkeyutl -sign -inkey dsa -in ct -out result",
    "verify": "pkeyutl -verify -inkey dsa.pub -pubin -in ct -sigfile sig",
}
READ, WRITE, LACKING = "DMA read was answered", "DMA write was answered", "no such operation"


@pytest.fixture
def inputs(plain):
    run(plain, f"genpkey -algorithm {KEM} -out kem -outpubkey kem.pub")
    run(plain, f"genpkey -algorithm {DSA} -out dsa -outpubkey dsa.pub")
    run(plain, "pkeyutl -encap -inkey kem -out ct -secret sent")
    run(plain, "pkeyutl -sign -inkey dsa -in ct -out sig")


def assert_fails(openssl, command, reason):
    assert any(
        ":kyanite:" in line and reason in line
        for line in refusal(openssl, COMMANDS[command]).splitlines()
    )
    assert not Path("result").exists() or read("result") == b""


@pytest.mark.sampled(6)
@pytest.mark.parametrize(
    ("command", "fault", "at", "reason"),
    [
        ("genpkey", "write", 1, WRITE),
        # The first of two commands checks the key. OpenSSL would hide an import that fails.
        *((command, "read", at, READ) for command in ("encap", "decap", "sign") for at in (1, 2)),
        ("verify", "read", 1, READ),
        ("decap", "stop", 2, "reset on request"),
        ("decap", "absent", 0, "no Kyanite core"),
        ("verify", "foreign", 0, "no Kyanite core"),
        ("encap", "no-kem", 0, LACKING),
        ("sign", "no-dsa", 0, LACKING),
    ],
)
def test_a_device_error_is_an_openssl_error(inputs, tmp_path, command, fault, at, reason):
    assert_fails(sanitized(tmp_path, fault=fault, at=at), command, reason)


@pytest.mark.skipif(not FULL, reason="builds another model; short runs mask CAPS instead")
@pytest.mark.parametrize("profile", ["light-kem", "masked"])
def test_a_profile_that_lacks_a_scheme(inputs, tmp_path, profile):
    core = on_core(tmp_path, profile=profile)
    for command in ("sign", "verify"):
        assert_fails(core, command, LACKING)
    run(core, COMMANDS["decap"])
    assert read("result") == read("sent")


@pytest.mark.skipif(not FULL, reason="builds another model")
def test_the_hardened_core_serves_both_schemes(inputs, plain, tmp_path):
    core = on_core(tmp_path, profile="hardened")
    run(core, COMMANDS["decap"])
    assert read("result") == read("sent")
    run(core, COMMANDS["verify"])
    run(core, "genpkey -algorithm ML-DSA-87 -out large -outpubkey large.pub")
    run(core, "pkeyutl -sign -inkey large -in ct -out result")
    run(plain, "pkeyutl -verify -inkey large.pub -pubin -in ct -sigfile result")


def test_the_sanitizer_finds_a_planted_leak(plain):
    done = sanitized(plain.folder, fault="leak", at=1).attempt(*COMMANDS["genpkey"].split())
    assert done.returncode == SANITIZER_STATUS and "LeakSanitizer" in done.stderr


@pytest.fixture(scope="module")
def evp_test(tmp_path_factory):
    program = tmp_path_factory.mktemp("evp") / "evp_test"
    includes, libcrypto = modules.development_files(toolchain.find(toolchain.OPENSSL))
    toolchain.run(
        compiler(),
        *("-std=c11", "-pthread", *WARNINGS, *SANITIZERS, "-O0", *includes),
        *toolchain.as_c(*sorted(HERE.glob("evp/*.c"))),
        *(libcrypto, "-o", program),
    )

    def run_test(openssl, name):
        environment = openssl.environment
        # A search would start in the compiler's own folder, which may hold another OpenSSL.
        environment["LD_PRELOAD"] += f" {libcrypto}"
        done = subprocess.run([program, name], env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, "passed\n"), done.stderr

    return run_test


@pytest.mark.parametrize(
    "name",
    [
        *("keys", "bad_keys", "empty_parameters", "encapsulation", "signature_options"),
        *("streaming", "random", "digests", "cleansing"),
    ],
)
def test_the_c_interface(evp_test, tmp_path, name):
    evp_test(sanitized(tmp_path), name)


def test_the_self_test_runs_on_the_core(evp_test, tmp_path):
    core = sanitized(tmp_path)
    evp_test(core, "self_test")
    assert ran(core) == ["all self_test"] and starts(core) > 10


def test_a_core_that_fails_its_self_test_stays_out_of_use(evp_test, tmp_path):
    core = sanitized(tmp_path, fault="flip")
    evp_test(core, "failed_self_test")
    assert ran(core) == ["all self_test!", f"{KEM} keygen!"]


@pytest.mark.parametrize(("at", "checks"), [(2, 2), (3, 1)], ids=["key check", "signature"])
def test_a_child_forked_during_a_command_works(evp_test, tmp_path, at, checks):
    core = sanitized(tmp_path, fault="signal", at=at)
    evp_test(core, "fork")
    assert Counter(ran(core)) == {f"{KEM} keygen": 1, f"{DSA} keygen": checks, f"{DSA} sign": 2}


def test_eight_threads_share_the_core(evp_test, tmp_path):
    core = sanitized(tmp_path)
    evp_test(core, "threads")
    counts = Counter(ran(core))
    assert starts(core) == counts.total()
    # OpenSSL lets racing threads each import a shared key, but keeps and uses only one import.
    each = {f"{KEM} {op}": 8 for op in ("keygen", "encaps", "decaps")} | {f"{DSA} sign": 8}
    assert counts == Counter(each) + Counter({f"{KEM} keygen": 2, f"{DSA} keygen": 1})


@pytest.mark.parametrize("log", ["missing/log", "pipe"])
def test_a_log_that_cannot_be_opened_fails_operations_only(inputs, core, log):
    os.mkfifo("pipe.jsonl")
    unloggable = OpenSSL(core.folder, log, core.configuration)
    assert "Kyanite" in run(unloggable, "list -providers")
    for command in COMMANDS:
        assert_fails(unloggable, command, "KYANITE_PROVIDER_LOG: No such")


def test_the_provider_command(cli, plain):
    folder = plain.folder / "a $b #c \"d\" \\e é 'f'\tg\xa0\x1b%s"
    status, out, err = cli("provider", folder)
    command = out.splitlines()[-1]
    assert status == 0 and command.isprintable(), err
    assert "Kyanite" in subprocess.check_output(command, shell=True, text=True)
    (search_path,) = re.findall(rb"\$ORIGIN:([^\0]*)", read(folder / providers.MODULE))
    _, libcrypto = modules.development_files(toolchain.find(toolchain.OPENSSL))
    assert search_path == bytes(libcrypto.parent)
    core = OpenSSL(plain.folder, "core", folder / "openssl.cnf")
    run(core, f"genpkey -algorithm {KEM}")
    assert ran(core) == [f"{KEM} keygen"]

    (folder / providers.MODEL).unlink()
    assert providers.MODEL in refusal(core, COMMANDS["genpkey"])

    status, _, err = cli("provider", folder)
    assert status == 2 and "--force" in err
    assert cli("provider", folder, "--force").status == 0
    run(core, f"genpkey -algorithm {KEM}")


@pytest.mark.parametrize(("folder", "cause"), [("file", "not a directory"), ("a\nb", "line break")])
def test_an_unusable_folder_is_refused(cli, folder, cause):
    Path("file").touch()
    status, _, err = cli("provider", folder)
    assert status == 2 and cause in err
    assert [path.name for path in Path().iterdir()] == ["file"]


def test_an_openssl_without_headers_is_named(tmp_path):
    with pytest.raises(ToolchainError, match="libssl-dev"):
        modules.development_files(tmp_path / "bin" / "openssl")
