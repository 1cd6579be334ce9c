"""The example system: its firmware on its RTL, against peers and images both good and bad.

A simulation is slow to boot, so each test gets all that it can from one.
"""

import re
import struct
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey, MLDSA65PublicKey
from support import flip, full_only

from examples.soc.host import build, image, layout, root_of_trust
from examples.soc.host.__main__ import main
from examples.soc.host.board import ExampleError, power_on
from examples.soc.host.peer import NONCE_BYTES, Session
from kyanite._build import models, toolchain
from kyanite._runtime import binding

BAD_SIGNATURE = "the signature does not verify"


def figures(text, name):
    [line] = (line for line in text.splitlines() if line.strip().startswith(name))
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", line)]


def verdicts(lines):
    return [line for line in lines if line.startswith(("image", "peer", "no image"))]


@pytest.fixture
def keys(rng):
    """The vendor's, the trusted peer's and a stranger's."""
    return [MLDSA65PrivateKey.from_seed_bytes(rng.randbytes(32)) for _ in range(3)]


@full_only
def test_the_secure_boot_example(capsys):
    assert main(["secure-boot"]) == 0
    out = capsys.readouterr().out
    assert "tiny-verify" in out and "self-test passed" in out and "runs the signed image" in out
    refused, accepted = verdicts(out.splitlines())
    assert refused == f"image A refused: {BAD_SIGNATURE}" and "image B accepted" in accepted


@full_only
def test_the_root_of_trust_example(capsys):
    assert main(["root-of-trust"]) == 0
    out = capsys.readouterr().out
    assert "self-test passed" in out and "check out in pyca/cryptography" in out
    assert verdicts(out.splitlines()) == [
        f"image A refused: {BAD_SIGNATURE}",
        f"image B accepted: {len(root_of_trust.application()):,} bytes of code",
        "peer accepted",
    ]
    [signing], [whole] = figures(out, "sign the"), figures(out, "key exchange, driver")
    assert 20_000 < signing < whole < figures(out, "key exchange, with")[0]
    assert int(re.search(r"(\d+) interrupts", out)[1]) >= 12


@full_only
def test_the_offload_example(capsys):
    assert main(["offload"]) == 0
    out = capsys.readouterr().out
    assert "both exchanges match kyber-py" in out
    software, offloaded = figures(out, "whole exchange")
    assert 1_000_000 < offloaded < software < 4_000_000
    for op in ("ntt", "intt", "dot"):
        software, offloaded = figures(out, f"of which {op}")
        assert offloaded < 0.7 * software
    # Only the offloaded run interrupts: 15 transforms, 9 inverses and 12 dot products.
    assert "\n36 interrupts\n" in out


@full_only
def test_only_the_trusted_peer_with_the_right_secret_is_accepted(keys, rng):
    vendor, peer, stranger = keys
    genuine = image.sign(root_of_trust.application(), peer.public_key(), vendor)
    # Image A is genuine but for the key of the peer that it trusts.
    memory = root_of_trust.memory(vendor.public_key(), image.tamper(genuine, 100), genuine)
    lines, offers, replies = [], [], []

    class Impostor:
        public_key, sign = peer.public_key, stranger.sign

    with power_on(root_of_trust.PROFILE, memory, lines.append, seed=2) as board:
        device = MLDSA65PublicKey.from_public_bytes(board.receive())
        nonce = rng.randbytes(NONCE_BYTES)  # always the same, as a replay needs

        def exchange(key, change=lambda reply: reply):
            session = Session(key, device, nonce)
            board.send(nonce)
            offers.append((board.receive(), board.receive()))
            replies.append(session.reply(*offers[-1]))
            board.send(*change(replies[-1]))
            return session, board.receive()

        for key, change in [
            (Impostor, lambda reply: reply),
            (peer, lambda reply: reply._replace(tag=flip(reply.tag, 31))),
            (peer, lambda _: replies[1]),
            (peer, lambda reply: reply._replace(ciphertext=reply.ciphertext + b"\x02")),
        ]:
            session, tag = exchange(key, change)
            with pytest.raises(ExampleError, match="refused the peer"):
                session.confirm(tag)
        session, tag = exchange(peer)
        session.confirm(tag)
        board.send(b"")
        board.finish()

    assert verdicts(lines)[0] == f"image A refused: {BAD_SIGNATURE}"
    assert verdicts(lines)[2:] == [
        f"peer refused: {BAD_SIGNATURE}",
        "peer refused: its tag is for another secret",
        f"peer refused: {BAD_SIGNATURE}",
        "peer refused: a frame has the wrong length",
        "peer accepted",
    ]
    assert len({ek for ek, _ in offers}) == len(offers)

    # The peer's checks of the device are real too.
    with pytest.raises(ExampleError, match="another secret"):
        session.confirm(replies[-1].tag)
    with pytest.raises(ExampleError, match="signature does not verify"):
        Session(peer, device, flip(nonce, 0)).reply(*offers[-1])


@full_only
def test_nothing_starts_without_a_genuine_image(keys):
    vendor, peer, stranger = keys
    foreign = image.sign(root_of_trust.application(), peer.public_key(), stranger)
    endless = foreign[:8] + struct.pack("<I", 2**32 - 1) + foreign[12:]
    memory, lines = root_of_trust.memory(vendor.public_key(), foreign, endless), []
    with (
        power_on(root_of_trust.PROFILE, memory, lines.append) as board,
        pytest.raises(ExampleError, match="halted with status 1"),
    ):
        board.receive()
    assert verdicts(lines) == [
        f"image A refused: {BAD_SIGNATURE}",
        "image B refused: it is too long",
        "no image to start",
    ]
    with pytest.raises(ExampleError, match="longer than"):
        root_of_trust.memory(vendor.public_key(), bytes(layout.FLASH_BYTES + 1), foreign)


def run_faults(lines, *frames):
    memory = {0: build.program(Path(__file__).with_name("faults.c"))}
    with power_on("poly", memory, lines.append, cycle_limit=100_000) as board:
        board.send(*frames)
        board.finish()


@full_only
def test_the_platform_times_out_passes_on_errors_and_sees_the_dma():
    lines = []
    run_faults(lines, b"-")
    raised, waited = figures(lines[0], "raised")
    assert not raised and 500 <= waited < 900
    statuses = map(
        binding.constant, ("ERR_MAP", "ERR_BUS_READ", "ERR_BUS_WRITE", "ERR_MODULUS", "OK")
    )
    assert lines[1:] == [*(f"status {status:d}" for status in statuses), "1 became 128"]


@full_only
@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([], "serial line is closed"),
        ([b"s"], "address that nothing answers"),
        ([b"h"], "limit of cycles"),
        ([b"e"], "halted with status 1"),
        ([b"too long"], "halted with status 2"),
    ],
)
def test_firmware_that_goes_wrong_stops_the_board(frames, cause):
    with pytest.raises(ExampleError, match=cause):
        run_faults([], *frames)


@pytest.mark.sampled(1, among="compilers' warnings")
@pytest.mark.lint
def test_the_system_is_lint_clean(tmp_path):
    """The firmware needs no such test, as it is always built with warnings as errors."""
    verilator = toolchain.find(toolchain.VERILATOR)
    models.write_sources(build.rtl("poly"), tmp_path)
    flags = ("--cc", "-Wall", "--top-module", "soc_top", "--prefix", "Vsoc", "--Mdir", ".")
    assert "%Warning" not in toolchain.run(verilator, *flags, "-f", "files.f", cwd=tmp_path)
    include = toolchain.verilator_include(verilator)
    log = toolchain.run(
        toolchain.compiler(verilator),
        *("-std=gnu++17", "-fsyntax-only", "-Wall", "-Wextra", "-Wshadow", "-Werror"),
        *("-isystem", include, "-isystem", include / "vltstd", "-isystem", tmp_path, build.BOARD),
    )
    assert log == ""
