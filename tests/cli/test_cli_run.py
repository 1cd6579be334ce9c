"""`kyanite run`: its format, and the lines that it must refuse."""

import codecs
import gzip
import hashlib
import json
import subprocess
from pathlib import Path

import pytest
from kyber_py.ml_kem import ML_KEM_512
from support import KYANITE, set_bits

from kyanite._formats.reader import MAX_LINE_CHARACTERS

EK, _ = ML_KEM_512.key_derive(bytes(64))
HASH = {"id": "h", "alg": "SHA3-256", "op": "hash", "msg": "abcdef"}
DIGEST = hashlib.sha3_256(bytes.fromhex("abcdef")).hexdigest()
ENCAPS = {"id": "e", "alg": "ML-KEM-512", "op": "encaps", "ek": EK.hex(), "m": "5e" * 32}
SIGN = {"id": "s", "alg": "ML-DSA-44", "op": "sign", "sk": "5e" * 9, "rnd": "00" * 32, "msg": ""}


def line(case, **changes):
    return json.dumps(case | changes).encode() + b"\n"


@pytest.fixture
def run(cli):
    def answers(data, *options):
        Path("cases").write_bytes(data)
        status, out, _ = cli("run", "cases", *options)
        assert status == 0
        return [json.loads(answer) for answer in out.splitlines()]

    return answers


def test_the_format_of_answers(run):
    k, c = ML_KEM_512._encaps_internal(EK, b"\x5e" * 32)
    bad_ek = set_bits(EK, 17 * 12, 12, 3329).hex()
    good, bad = run(line(ENCAPS, k="00", valid=False) + line(ENCAPS, id=2, ek=bad_ek))
    assert good.pop("cycles") > 0
    assert good == {"id": "e", "valid": True, "c": c.hex(), "k": k.hex()}
    assert bad == {"id": 2, "valid": False, "error": "ek: coefficient 17 is not below 3329"}


SAVED_AS = {
    "gzip": gzip.compress,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "joined files": lambda data: data.replace(b"{", codecs.BOM_UTF8 + b"{"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \t\n\n"),
    "upper case": lambda data: data.replace(b"abcdef", b"ABCDEF"),
    "names in any case": lambda data: data.replace(b"SHA3-", b"sha3_").replace(b"hash", b"HASH"),
    "no last newline": bytes.rstrip,
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_untidy_files_read_the_same(run, save):
    assert [answer["out"] for answer in run(save(2 * line(HASH)))] == [DIGEST, DIGEST]


BAD_LINES = {
    "line 1: not valid JSON": b'{"id": "1", "sk": "5e5e5e5e\n',
    "UTF-8": b"\xff\xfe\n",
    "not a JSON object": b"[1]\n",
    "nests too deeply": b"[" * 100_000 + b"\n",
    "too long a number": b'{"id": ' + b"9" * 5000 + b"}\n",
    "id: not a string": b'{"id": NaN}\n',
    "alg: the field is missing": b"{}\n",
    "alg: not a string": line(HASH, alg=["SHA3-256"]),
    "unknown algorithm 'ML-KEM-769'": line(ENCAPS, alg="ML-KEM-769"),
    "op: 'sign' is not one of": line(ENCAPS, op="sign"),
    "m: the field is missing": line(ENCAPS, m=None),
    "m: not an even number of hex digits": line(ENCAPS, m="5e" * 31 + "zz"),
    "m: 31 bytes": line(ENCAPS, m="5e" * 31),
    "d: length is 31 bytes": line(ENCAPS, op="keygen", d="5e" * 31, z="5e" * 33),
    "sk: 9 bytes": line(SIGN),
    "sk: length is 9 bytes, not 2528": line(SIGN, alg="Dilithium2"),
    "z: length is 31 bytes": line(ENCAPS, alg="Kyber512", op="keygen", d="5e" * 32, z="5e" * 31),
    "interface: 'raw'": line(SIGN, interface="raw"),
    "unknown pre-hash 'MD5'": line(SIGN, interface="prehash", hash_alg="MD5"),
    "msg: hex is written without the 0x prefix": line(HASH, msg="0x00"),
    "character 3 is a separator": line(HASH, msg="ab:cd"),
    "is it base64?": line(HASH, msg="q83vEg=="),
    "msg: the field is given twice": line(HASH).replace(b"{", b'{"msg": "", '),
    "hash_alg: interface pure": line(SIGN, hash_alg="SHA2-512"),
    "ctx: interface internal": line(
        SIGN, op="verify", pk="", sig="", interface="internal", ctx="00"
    ),
    "ctx: interface mu": line(SIGN, interface="mu", mu="00" * 64, ctx="00"),
    "msg: interface mu": line(SIGN, interface="mu", mu="00" * 64, msg="00"),
    "ctx: Dilithium2 takes no": line(SIGN, alg="Dilithium2", ctx="00"),
    "SHA3-256 gives 32 bytes": line(HASH, out_len=31),
    "out_len: not an integer": line(HASH, alg="SHAKE128", out_len=True),
    "out_len: not between": line(HASH, alg="SHAKE128", out_len=1 << 40),
}


@pytest.mark.parametrize("cause", BAD_LINES)
def test_a_bad_line_is_named_and_the_run_goes_on(run, cause):
    bad, good = run(BAD_LINES[cause] + line(HASH))
    assert bad["valid"] is False
    assert cause in bad["error"]
    assert "5e5e" not in bad["error"]
    assert good["out"] == DIGEST


@pytest.mark.parametrize("algorithm", ["ML-DSA-44", "Dilithium2"])
def test_a_scheme_that_the_profile_lacks(run, algorithm):
    (answer,) = run(line(SIGN, alg=algorithm), "--profile", "mid-kem")
    assert answer["error"] == f"profile mid-kem does not include {algorithm} sign"


def test_the_line_limit(run):
    def padded(length):
        return line(HASH).rstrip().rjust(length) + b"\n"

    lengths = (MAX_LINE_CHARACTERS, MAX_LINE_CHARACTERS + 1, MAX_LINE_CHARACTERS + 99, 0)
    answers = run(b"".join(map(padded, lengths)))
    assert [answer["valid"] for answer in answers] == [True, False, False, True]
    assert answers[2]["error"] == "line 3: longer than the limit of 16 MiB"


@pytest.mark.sampled(2, among="terminals")
def test_a_line_without_end_stops_the_run(cli):
    Path("bomb.gz").write_bytes(gzip.compress(bytes(1 << 22)) * 4096)  # 16 GiB
    status, _, err = cli("run", "bomb.gz")
    assert status == 2
    assert "line 1 has not ended" in err


@pytest.mark.parametrize("command", ["run", "kat", "explore", "assemble"])
def test_utf_16_is_named(cli, command):
    Path("file").write_text(line(HASH).decode(), encoding="utf-16")
    assert cli(command, "file") == (
        2,
        "",
        "kyanite: file: the text is in UTF-16; save it as UTF-8\n",
    )


def test_damaged_gzip(cli):
    Path("cut.gz").write_bytes(gzip.compress(line(HASH))[:-12])
    assert cli("run", "cut.gz") == (
        2,
        "",
        "kyanite: cut.gz: the gzip data is damaged or cut short\n",
    )


def test_standard_input_is_answered_a_line_at_a_time():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([KYANITE, "run"], bufsize=0, **pipes) as process:
        for _ in range(2):
            process.stdin.write(line(HASH))
            assert json.loads(process.stdout.readline())["out"] == DIGEST
        process.stdout.close()  # as `head` does
        process.stdin.write(line(HASH))
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 141
