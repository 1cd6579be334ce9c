"""Processes that inherit the provider's OPENSSL_CONF, with another libcrypto than it links."""

import shutil
import subprocess
import sys

import pytest
from harness import on_core, ran

from kyanite._build import modules, toolchain

# Each draws a key, and prints whether it got one. pyca's libcrypto is linked in and hidden.
PYCA = """
from cryptography.hazmat.primitives.asymmetric import mldsa
first, second = (mldsa.MLDSA44PrivateKey.generate() for _ in range(2))
first.public_key().verify(first.sign(b"message"), b"message")
print(first.private_bytes_raw() != second.private_bytes_raw())
"""
SECOND_LIBCRYPTO = """
import ctypes, sys
linked, host = map(ctypes.CDLL, sys.argv[1:])
host.EVP_PKEY_Q_keygen.restype = ctypes.c_void_p
print(host.EVP_PKEY_Q_keygen(None, None, b"ML-DSA-44") is not None)
"""
# Python's own libcrypto is the system's, which may be too old for the provider.
SSL = """
import hashlib, ssl
ssl.create_default_context()
print(len(ssl.RAND_bytes(4) + hashlib.sha3_256().digest()))
"""


@pytest.fixture
def core(tmp_path):
    return on_core(tmp_path)


def python(core, script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.check_output(command, env=core.environment, text=True, timeout=120).split()


@pytest.mark.sampled(1)
@pytest.mark.parametrize("scripts", [(PYCA,), (SSL, PYCA), (PYCA, SSL)], ids=["only", "2nd", "1st"])
def test_pyca_runs_on_the_core(core, scripts):
    printed = python(core, "".join(scripts))
    assert printed == ["True" if script is PYCA else "36" for script in scripts]
    assert ran(core) == [f"ML-DSA-44 {op}" for op in ("keygen", "keygen", "sign", "verify")]


@pytest.mark.parametrize(("generator", "works"), [("CTR-DRBG", True), ("TEST-RAND", False)])
def test_a_second_libcrypto_lends_its_own_generator(core, generator, works):
    settings = core.configuration.read_text().replace("alg_section", "random = random\nalg_section")
    core.configuration.write_text(f"{settings}[random]\nrandom = {generator}\n")
    _, libcrypto = modules.development_files(toolchain.find(toolchain.OPENSSL))
    copy = shutil.copy(libcrypto, core.folder)
    assert python(core, SECOND_LIBCRYPTO, libcrypto, copy) == [str(works)]
    assert ran(core) == ["ML-DSA-44 keygen"] * works
