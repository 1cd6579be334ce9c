"""Keys, ciphertexts and signatures pass both ways between `kyanite` and OpenSSL."""

from pathlib import Path

import pytest
from support import DSA_NAMES, KEM_NAMES, refused

from kyanite._build import toolchain
from kyanite.serialization import load_private_key

# The three PKCS#8 forms, as OpenSSL names them, meet the three sets of each scheme in turn.
FORMS = ("seed-priv", "priv-only", "seed-only")


@pytest.fixture(scope="module")
def openssl():
    program = toolchain.find(toolchain.OPENSSL)
    return lambda command: toolchain.run(program, *command.split())


@pytest.fixture
def kyanite(cli):
    def run(command):
        status, _, err = cli(*command.split())
        assert status == 0, err

    return run


@pytest.fixture(params=["kyanite", "openssl"])
def make_keys(request, kyanite, openssl):
    """Have one of the programs write the files `key` and `pub`."""

    def make(names, index):
        name = names[index]
        if request.param == "kyanite":
            kyanite(f"keygen {name} --out key --pub pub")
            assert openssl("pkey -in key -pubout") == Path("pub").read_text()
        else:
            form = f"-provparam {name[:6].lower()}.output_formats={FORMS[index]}"
            encoding = ("PEM", "DER")[index % 2]
            openssl(f"genpkey -algorithm {name} {form} -outform {encoding} -out key")
            openssl(f"pkey -in key -pubout -outform {encoding} -out pub")

    return make


@pytest.mark.parametrize("index", range(3), ids=KEM_NAMES)
def test_ml_kem(kyanite, openssl, make_keys, index):
    make_keys(KEM_NAMES, index)
    kyanite("encaps pub --out ct --secret sent")
    openssl("pkeyutl -decap -inkey key -in ct -secret received")
    assert Path("sent").read_bytes() == Path("received").read_bytes()

    openssl("pkeyutl -encap -pubin -inkey pub -out ct -secret sent")
    kyanite("decaps key ct --secret received")
    assert Path("sent").read_bytes() == Path("received").read_bytes()


@pytest.mark.sampled(1)
@pytest.mark.parametrize("index", range(3), ids=DSA_NAMES)
def test_ml_dsa(kyanite, openssl, cli, make_keys, rng, index):
    make_keys(DSA_NAMES, index)
    Path("msg").write_bytes(rng.randbytes(1000))
    options = "-in msg -pkeyopt context-string:firmware"
    kyanite("sign key msg --out sig --context firmware")
    assert "Successfully" in openssl(f"pkeyutl -verify -pubin -inkey pub -sigfile sig {options}")

    openssl(f"pkeyutl -sign -inkey key -out sig {options}")
    Path("empty.cnf").touch()
    openssl("req -config empty.cnf -x509 -key key -subj /CN=test -text -out cert")
    for public in ("pub", "cert"):
        kyanite(f"verify {public} msg sig --context firmware")
    assert cli("verify", "pub", "msg", "sig").status == 1


@pytest.mark.parametrize("form", ["bare-seed", "bare-priv", "oqskeypair"])
@pytest.mark.parametrize("name", [KEM_NAMES[1], DSA_NAMES[1]])
def test_the_older_private_key_forms(openssl, cli, name, form):
    openssl(f"genpkey -algorithm {name} -provparam {name[:6].lower()}.output_formats={form} -out k")
    public = load_private_key(Path("k").read_bytes()).public_key().public_bytes()
    assert public.decode() == openssl("pkey -in k -pubout")


@pytest.mark.parametrize(
    "protect",
    [
        "pkey -aes128",
        "pkey -camellia256",
        "pkcs8 -topk8 -outform DER -v2 des3 -v2prf hmacWithSHA1",
        "pkcs8 -topk8 -v2 aes192 -v2prf hmacWithSHA512-256",
        "pkcs8 -topk8 -scrypt",
        "pkcs8 -topk8 -v1 PBE-SHA1-3DES",
        "pkcs8 -topk8 -v1 PBE-SHA1-2DES",
        "pkcs12 -export -nocerts",
        "pkcs12 -export -nocerts -nomac",
        "pkcs12 -export -nocerts -keypbe PBE-SHA1-3DES -macalg sha1 -nomaciter",
    ],
)
def test_keys_that_openssl_protected(openssl, cli, protect):
    openssl("genpkey -algorithm ML-DSA-44 -out plain")
    openssl(f"{protect} -in plain -out key -passout pass:café")
    data = Path("key").read_bytes()
    public = load_private_key(data, "café".encode()).public_key().public_bytes()
    assert public.decode() == openssl("pkey -in plain -pubout")
    with refused("password"):
        load_private_key(data, b"tea")


@pytest.mark.parametrize("password", ["", "é" + 70 * "x"], ids=["empty", "long"])
@pytest.mark.parametrize("mac", ["-macalg sha256", "-macalg sha512", "-pbmac1_pbkdf2"])
def test_a_bundles_mac_finds_a_changed_seed(openssl, cli, mac, password):
    seed, form = bytes(range(32)), "-provparam ml-dsa.output_formats=seed-only"
    openssl(f"genpkey -algorithm ML-DSA-44 -pkeyopt hexseed:{seed.hex()} -out plain")
    options = f"-keypbe NONE {mac} {form} -passout pass:{password}"
    openssl(f"pkcs12 -export -nocerts {options} -in plain -out key")
    data = Path("key").read_bytes()
    assert load_private_key(data, password.encode() or None).private_bytes_raw() == seed
    with refused("password"):
        load_private_key(data.replace(seed, seed[::-1]), password.encode())


def test_openssl_reads_a_protected_key(kyanite, openssl):
    Path("password").write_text("café\n", encoding="utf-8")
    kyanite("keygen ML-KEM-512 --out key --pub pub --password-file password")
    assert Path("key").read_text().startswith("-----BEGIN ENCRYPTED PRIVATE KEY-----")
    assert openssl("pkey -in key -passin file:password -pubout") == Path("pub").read_text()
