"""sw/token under sanitizers: the bus, the cache, threads, forks and kills. The checks are in C."""

import random
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512
from support import c_programs, tokens

from kyanite._build import host_library, modules, token_library, toolchain

ENTROPY = random.Random(1).randbytes(1024)
WINDOW = 6  # no run of this many bytes is in both by chance
_WRAPPED = ("write", "fsync", "rename", "mkdir", "unlink", "remove", "read", "readdir64")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the program has run, and passed."""
    folder = tmp_path_factory.mktemp("library")
    (folder / "entropy").write_bytes(ENTROPY)
    includes, libcrypto = modules.development_files(toolchain.find(toolchain.OPENSSL))
    platform = [path for path in host_library.PLATFORM_SOURCES if path.parent.name != "backends"]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (tokens.environment(folder) | {"TEST_FOLDER": str(folder)}).items():
            patch.setenv(name, value)
        c_programs.assert_passes(
            folder,
            "mid",
            *(*Path(__file__).parent.glob("*.c"), *token_library.SOURCES),
            *(*platform, host_library.SIMULATOR_BACKEND),
            flags=[
                *(*includes, f"-I{token_library.FOLDER}", '-DKYANITE_SIM_PROFILE="mid"'),
                *("-pthread", "-Wl,--no-as-needed", f"-Wl,-rpath,{libcrypto.parent}"),
                *(f"-Wl,--wrap={name}" for name in _WRAPPED),
            ],
            libraries=[libcrypto],
        )
    return folder


def shows(seen, secret):
    return any(secret[at : at + WINDOW] in seen for at in range(len(secret) - WINDOW + 1))


def kem_parts():
    ek, dk = ML_KEM_512.key_derive(ENTROPY[:64])
    return ek, [ENTROPY[:64], dk[:768]]


def dsa_parts():
    pk, sk = ML_DSA_44.key_derive(ENTROPY[:32])
    return pk, [ENTROPY[:32], sk[32:64], sk[128:]]


@pytest.mark.parametrize(("name", "parts"), [("kem", kem_parts), ("dsa", dsa_parts)])
def test_no_secret_is_on_the_bus_or_the_disk_in_a_keys_life(folder, name, parts):
    public, secrets = parts()
    root = (folder / "root.key").read_bytes()[16:48]
    traffic = (folder / f"{name}.traffic").read_bytes()
    files = (folder / "backups", *(folder / "token0").glob("*.pin"))
    stored = b"".join(path.read_bytes() for path in (*files, *folder.glob("token0/objects/*")))
    for seen in (traffic, stored):
        assert public[40:200] in seen, "the key is not the one that the test knows"
        assert not any(shows(seen, secret) for secret in (*secrets, root, tokens.PIN.encode()))


def test_the_monitor_sees_a_seed_that_is_imported(folder):
    assert shows((folder / "import.traffic").read_bytes(), b"a seed that crosses the bus once")
