"""The whole suite of pkcs11-check, an independent client.

Some of its tests use AES, RSA or SHA-256 without asking whether the module lists them. A failure
is excused only if its own report shows that it stopped at such a thing.
"""

import os
import re
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest
from support import FULL, cryptoki, tokens

from kyanite._build import cache, toolchain

REQUIREMENT = "pkcs11-check==0.2.3"
PYTHON = toolchain.Tool("python", "3.12")

UNSUPPORTED = r".*(CKR_FUNCTION_NOT_SUPPORTED|Got 0x00000054)"
# What the module does not offer, how a report shows that, and how many tests stop there.
NOT_OFFERED = {
    "C_GenerateKey": (r"in (gen_aes_key|_generate_key)" + UNSUPPORTED, 15),
    "digests": (r"in (digest_single|_digest_init|_double_digest_init\w*)" + UNSUPPORTED, 7),
    "encryption": (r"in (encrypt_single|decrypt_single|_encrypt_without_init)" + UNSUPPORTED, 5),
    "wrapping and derivation": (r"in _(wrap|derive)_key" + UNSUPPORTED, 2),
    # These two stop at a ctypes error of their own, before they call the module.
    "asynchronous calls": (r"C_AsyncGetID\w*: invalid child result", 2),
    "RSA": (r"in (gen_rsa_keypair|import_rsa_public_key\w*)\n|No RSA mechanisms", 4),
    "HMAC keys": (r"in test_hmac_\w*as_kdf.*in import_secret_key", 2),
    "classical mechanisms": (r"No AES mechanisms|assert len\(a?symmetric\) > 0", 4),
}
LEAST_PASSED = 775


def installed():
    """It needs a later Python than the project does, so it has an environment of its own."""

    def fill(folder):
        toolchain.run(toolchain.fetch(PYTHON), "-m", "venv", folder)
        toolchain.run(folder / "bin" / "pip", "install", "--quiet", REQUIREMENT)

    folder = cache.entry("tools", "pkcs11-check", [REQUIREMENT, PYTHON.specs])
    return cache.ensure(folder, fill, installed=True) / "bin" / "pkcs11-check"


def lacked(report):
    found = (what for what, (sign, _) in NOT_OFFERED.items() if re.search(sign, report, re.DOTALL))
    return next(found, None)


@pytest.mark.skipif(not FULL, reason="it takes minutes; set KYANITE_FULL=1")
def test_nothing_that_the_module_offers_fails(tmp_path):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYT")}
    variables |= tokens.made(tmp_path) | {
        "KYANITE_DEVICE": "",
        "P11TEST_PIN": tokens.PIN,
        "P11TEST_SO_PIN": tokens.SO_PIN,
        "PKCS11_CHECK_DATA_DIR": str(tmp_path),  # Vectors that a user has fetched would add tests.
        "PYTEST_ADDOPTS": "--junit-xml=report.xml",
    }
    command = [installed(), "test", "--module", cryptoki.module_path(), "--destructive"]
    command += ["--isolation", "none"]  # It is the quickest, and a crash still fails the run.
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout[-4000:] + done.stderr[-4000:]

    cases = list(ElementTree.parse(tmp_path / "report.xml").iter("testcase"))
    reports = {
        f"{case.get('classname')}.{case.get('name')}": part.text
        for case in cases
        for part in case
        if part.tag in ("failure", "error")
    }
    assert not [name for name, report in reports.items() if not lacked(report)]
    expected = {what: count for what, (_, count) in NOT_OFFERED.items()}
    assert Counter(map(lacked, reports.values())) == expected
    assert sum(case.find("skipped") is None for case in cases) - len(reports) >= LEAST_PASSED
