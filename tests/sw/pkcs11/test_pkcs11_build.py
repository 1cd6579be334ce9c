"""The module as `kyanite pkcs11` hands it out, and as the sanitizers see it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from support import FULL, cryptoki, full_only, tokens

from kyanite._build import pkcs11, toolchain
from kyanite._spec.profiles import PROFILES

FLAGS = (
    *("-Wall", "-Wextra", "-Werror", "-Wshadow"),
    *("-g1", "-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
)


def tool_of_compiler(option):
    compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
    return Path(toolchain.run(compiler, option).strip())


def test_the_command_writes_a_module_that_exports_only_entry_points(cli):
    assert cli("pkcs11", "out").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == [pkcs11.MODEL, pkcs11.MODULE]
    assert cli("pkcs11", "out").status == 2
    nm = tool_of_compiler("-print-prog-name=nm")
    names = toolchain.run(nm, "-D", "--defined-only", "-j", f"out/{pkcs11.MODULE}").split()
    assert len(names) == 104 and all(name.startswith("C_") for name in names)


def test_the_command_and_the_module_share_keys(cli, user):
    keygen = ("token", "keygen", "ML-KEM-768", "--label", "a", "--out", "a.pem", "--pub", "a.pub")
    assert cli(*keygen).status == 0
    [key] = user.find(LABEL=b"a", CLASS="CKO_PRIVATE_KEY", ALWAYS_SENSITIVE=True, LOCAL=True)
    shared, ciphertext = load_pem_public_key(Path("a.pub").read_bytes()).encapsulate()
    assert user.get(user.decapsulate(key, ciphertext), "VALUE") == shared

    secret, ciphertext = user.encapsulate(user.generate("ML_KEM", TOKEN=True, LABEL=b"b")[0])
    Path("ciphertext").write_bytes(ciphertext)
    assert cli("token", "reference", "b", "--out", "b.pem").status == 0
    assert cli("decaps", "b.pem", "ciphertext", "--secret", "secret").status == 0
    assert Path("secret").read_bytes() == user.get(secret, "VALUE")


@pytest.mark.skipif(not shutil.which("pkcs11-tool"), reason="needs OpenSC, which conda-forge lacks")
def test_opensc_lists_the_objects(user):
    user.generate("ML_KEM", TOKEN=True, LABEL=b"pair")
    user.create(CLASS="CKO_DATA", TOKEN=True, LABEL=b"note")
    options = ("--module", cryptoki.module_path(), "--list-objects", "--pin", tokens.PIN)
    listing = toolchain.run(Path(shutil.which("pkcs11-tool")), *options, "--login")
    kinds = re.findall(r"^(Private Key|Public Key|Data) object", listing, re.I | re.M)
    assert sorted(kinds) == ["Data", "Private Key", "Public Key"]
    assert sorted(re.findall(r"label: +'?(\w+)", listing)) == ["note", "pair", "pair"]


@full_only
def test_client_tests_under_the_sanitizers():
    runtime = tool_of_compiler("-print-file-name=libasan.so").resolve()
    built = pkcs11.build(PROFILES["mid"], (*FLAGS, f"-Wl,-rpath,{runtime.parent}"))
    variables = {
        cryptoki.MODULE_VARIABLE: str(built),
        "LD_PRELOAD": str(runtime),
        # Python leaks too, so a leak counts only if it is the module's.
        "LSAN_OPTIONS": "exitcode=0",
        "ASAN_OPTIONS": "malloc_context_size=6",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",
    }
    topics = ("sessions", "objects", "keys") if FULL else ("sessions",)
    files = [Path(__file__).with_name(f"test_pkcs11_{topic}.py") for topic in topics]
    command = [sys.executable, "-m", "pytest", "-qs", "--tb=short", "-pno:cacheprovider", *files]
    command += [] if FULL else ["-k", "not child"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr[:4000]
    assert not re.findall(r".*sw/(?:pkcs11|token)/.*", done.stderr)
