"""`kyanite kat` on .rsp files, made as NIST's generator makes them, from other libraries."""

import copy
import gzip
import hashlib
from functools import cache
from pathlib import Path

import pytest
from dilithium_py.dilithium import Dilithium2
from kyber_py.kyber import Kyber512
from support import DSA_ORACLES, KEM_ORACLES, flip
from support.drbg import SEED, Drbg

from kyanite._lab.cases import known_answer


@cache
def record(algorithm):
    oracle = copy.copy({"Kyber512": Kyber512, "Dilithium2": Dilithium2}[algorithm])
    oracle.random_bytes = Drbg(SEED)
    pk, sk = oracle.keygen()
    if algorithm == "Kyber512":
        ss, ct = oracle.encaps(pk)
        return {"count": 0, "seed": SEED, "pk": pk, "sk": sk, "ct": ct, "ss": ss}
    sm = oracle.sign(sk, b"msg") + b"msg"
    lengths = {"mlen": 3, "smlen": len(sm)}
    return {"count": 0, "seed": SEED, "msg": b"msg", "pk": pk, "sk": sk, "sm": sm, **lengths}


def lines(fields):
    values = {name: v.hex().upper() if isinstance(v, bytes) else v for name, v in fields.items()}
    return "".join(f"{name} = {value}\n" for name, value in values.items() if value is not None)


def rsp(algorithm, **changes):
    return f"# {algorithm}\n\n{lines(record(algorithm) | changes)}\n"


@cache
def fips_203(d=b"d" * 32, z=b"z" * 32, m=b"m" * 32):
    oracle = KEM_ORACLES[0]
    pk, sk = oracle.key_derive(d + z)
    ss, ct = oracle._encaps_internal(pk, m)
    inputs = {"count": 0, "z": z, "d": d, "msg": m, "seed": SEED, "pk": pk, "sk": sk}
    return inputs | {"ct_n": ct[::-1], "ss_n": oracle.decaps(sk, ct[::-1]), "ct": ct, "ss": ss}


PREHASHED = b"\1\2cc" + bytes.fromhex("0609608648016503040201") + hashlib.sha256(b"m").digest()
FORMATTED = {"pure": b"\0\2ccm", "hashed": PREHASHED, "raw": b"m", "no context": b"\0\0m"}


@cache
def fips_204(way="pure", xi=b"x" * 32, rng=None):
    pk, sk = DSA_ORACLES[0].key_derive(xi)
    sm = DSA_ORACLES[0]._sign_internal(sk, FORMATTED[way], rng or bytes(32)) + b"m"
    inputs = {"count": 0, "xi": xi, "rng": rng, "seed": SEED, "pk": pk, "sk": sk, "msg": b"m"}
    ctx = b"cc" if way in ("pure", "hashed") else None
    return inputs | {"mlen": 1, "sm": sm, "smlen": len(sm), "ctx": ctx}


def kat(cli, text):
    Path("file").write_bytes(text if isinstance(text, bytes) else text.encode())
    return cli("kat", "file")


def test_the_first_record_is_nists():
    assert SEED.hex().startswith("061550234d158c5e")
    assert record("Kyber512")["ss"].hex().startswith("0a6925676f24b22c")


def test_files_pass_however_they_are_saved(cli):
    both = rsp("Kyber512") + "# a second file follows\n" + rsp("Dilithium2")
    windows = gzip.compress(both.replace("\n", "\r\n").encode("utf-8-sig"))
    untitled = both.partition("\n\n")[2].replace(" = ", "=")
    for text in (both, windows, untitled):
        assert kat(cli, text)[:2] == (0, "6 passed, 0 failed, 0 skipped on mid\n")


@pytest.mark.parametrize(
    ("algorithm", "field", "failing"),
    [
        ("Kyber512", "seed", ["keygen", "encaps"]),
        ("Kyber512", "sk", ["keygen", "decaps"]),
        ("Kyber512", "ct", ["encaps", "decaps"]),
        ("Kyber512", "ss", ["encaps", "decaps"]),
        ("Dilithium2", "pk", ["keygen", "verify"]),
        ("Dilithium2", "sm", ["sign", "verify"]),
    ],
)
def test_a_changed_byte_is_noticed(cli, algorithm, field, failing):
    data = record(algorithm)[field]
    status, out, _ = kat(cli, rsp(algorithm, **{field: bytes([data[0] ^ 1]) + data[1:]}))
    assert status == 1
    assert [line.split()[4] for line in out.splitlines()[:-1]] == [f"{op}:" for op in failing]


def test_fips_203(cli):
    assert kat(cli, lines(fips_203()))[:2] == (0, "4 passed, 0 failed, 0 skipped on mid\n")
    for name in ("d", "z", "msg", "ss_n"):
        assert kat(cli, lines(fips_203() | {name: flip(fips_203()[name], 0)})).status == 1


@pytest.mark.sampled(1)
@pytest.mark.parametrize("way", FORMATTED)
@pytest.mark.parametrize("rng_field", [None, b"r" * 32], ids=["deterministic", "hedged"])
def test_fips_204(cli, way, rng_field):
    fields = fips_204(way, rng=rng_field)
    assert kat(cli, lines(fields))[:2] == (0, "3 passed, 0 failed, 0 skipped on mid\n")
    assert "1 passed, 2 failed" in kat(cli, lines(fields | {"sm": flip(fields["sm"], 0)})).out


def test_the_standards_in_the_competitions_layout(cli):
    draw = Drbg(SEED)
    d_z = draw(64)
    kem = fips_203(d_z[:32], d_z[32:], draw(32)) | dict.fromkeys(("d", "z", "msg", "ct_n", "ss_n"))
    draw = Drbg(SEED)
    dsa = fips_204("no context", draw(32), draw(32)) | {"xi": None, "rng": None}
    text = f"# Kyber512\n{lines(kem)}# Dilithium2\n{lines(dsa)}"
    assert kat(cli, text)[:2] == (0, "6 passed, 0 failed, 0 skipped on mid\n")


def cavp(title, header, *records):
    heading = f'#  CAVS 19.0\n#  "{title}" information for "x"\n\n{header}\n\n'
    return (heading + "\n".join(map(lines, records))).replace("\n", "\r\n")


def short_messages():
    digests = [hashlib.sha3_512(message).digest() for message in (b"", b"\0")]
    records = ({"Len": 8 * n, "Msg": b"\0", "MD": digests[n]} for n in (0, 1))
    return cavp("SHA3-512 ShortMsg", "[L = 512]", *records)


def long_messages():
    output = hashlib.shake_256(bytes(500)).digest(32)
    fields = {"Len": 4000, "Msg": bytes(500), "Output": output}
    return cavp("SHAKE256 LongMsg", "[Outputlen = 256]", fields, fields)


def variable_output():
    records = (
        {"COUNT": n, "Outputlen": 8 * n, "Msg": b"ab", "Output": hashlib.shake_128(b"ab").digest(n)}
        for n in (2, 200)
    )
    header = "[Tested for Output of byte-oriented messages]\n[Input Length = 16]"
    return cavp("SHAKE128 VariableOut", header, *records)


def sha3_monte_carlo():
    chain = [bytes(32)]
    for _ in range(6):
        chain.append(hashlib.sha3_256(chain[-1]).digest())
    records = ({"COUNT": n, "MD": chain[3 + 3 * n]} for n in (0, 1))
    return cavp("SHA3-256 Monte", "[L = 256]", {"Seed": chain[0]}, *records)


def shake_monte_carlo():
    chain, length = [bytes(16)], 40
    for _ in range(6):
        chain.append(hashlib.shake_256((chain[-1] + bytes(16))[:16]).digest(length))
        length = 2 + int.from_bytes(chain[-1][-2:]) % 39
    records = (
        {"COUNT": n, "Outputlen": 8 * len(out), "Output": out} for n, out in enumerate(chain[3::3])
    )
    header = "[Minimum Output Length (bits) = 16]\n[Maximum Output Length (bits) = 320]"
    return cavp("SHAKE256 Monte", header, {"Msg": chain[0]}, *records)


HASH_FILES = [short_messages, long_messages, variable_output, sha3_monte_carlo, shake_monte_carlo]


@pytest.mark.parametrize("make", HASH_FILES)
def test_cavp_hashes(cli, monkeypatch, make):
    monkeypatch.setattr(known_answer, "_HASHES_PER_CHECKPOINT", 3)
    text = make()
    assert kat(cli, text)[:2] == (0, "2 passed, 0 failed, 0 skipped on mid\n")
    wrong = text[:-3] + "01"[text[-3] == "0"]
    assert kat(cli, wrong).out.endswith("1 passed, 1 failed, 0 skipped on mid\n")


@pytest.mark.parametrize(
    "make",
    [
        lambda: 2 * lines(fips_203()),
        lambda: 2 * lines(fips_204()),
        lambda: 2 * rsp("Kyber512"),
        short_messages,
        variable_output,
    ],
)
def test_a_record_that_is_cut_short_is_never_blamed_on_the_core(cli, make):
    text = make().replace("\r", "").rstrip()
    last = max(text.rfind(name) for name in ("count =", "COUNT =", "Len ="))
    ends = [index for index in range(last, len(text)) if text[index] == "\n"]
    for cut in [*(end + step for end in ends for step in (-2, 1)), len(text) - 2, len(text) - 1]:
        assert kat(cli, text[:cut]).status == 2, text[cut - 20 : cut]


BROKEN = {
    "for 'SHA3-384'": lambda: short_messages().replace("SHA3-512", "SHA3-384"),
    "names the hash": lambda: long_messages().partition("\r\n\r\n")[2],
    "checkpoint before it is missing": lambda: sha3_monte_carlo().replace("= 1\r", "= 2\r"),
    "line 3: ss: the field is missing": lambda: rsp("Kyber512", ss=None),
    "seed: length is 32": lambda: rsp("Kyber512", seed=bytes(32)),
    "give the .rsp": lambda: rsp("Kyber512", pk=b"", sk=b"", ct=b"", ss=b""),
    "673 bytes fit none of Kyber512": lambda: rsp("Kyber512", pk=bytes(673)),
    "for 'Kyber512-90s'": lambda: rsp("Kyber512").replace("Kyber512", "Kyber512-90s"),
    "neither ct nor sm": lambda: "count = 0\n",
    "mlen or smlen": lambda: rsp("Dilithium2", mlen=4),
    "does not end with msg": lambda: rsp("Dilithium2", msg=b"abc"),
    "line 10: a second ss": lambda: rsp("Kyber512") + "ss = 00\n",
    "line 10: not of the form": lambda: rsp("Kyber512") + "0011\n",
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused(cli, cause):
    status, out, err = kat(cli, BROKEN[cause]())
    assert (status, out) == (2, "")
    assert cause in err
