"""Runs the commands of docs/use/ca.md, in one shell, and checks what each section leaves."""

import os
import re
import signal
import socket
import subprocess
from contextlib import suppress

import pytest
from support import full_only, tokens
from support.places import CHECKOUT, KYANITE

from kyanite._build import providers, toolchain
from kyanite._lab.tls import LOOPBACK, OpenSSL

PAGE_PORT = "8443"
DONE = "the block is done"
# The kernel picks a worker at random, so this many miss one of two in under one run of 10^12.
MOST_HANDSHAKES = 42


class Reader:
    """Types the page's blocks into bash, in order."""

    def __init__(self, shell, folder, port):
        page = (CHECKOUT / "docs/use/ca.md").read_text("utf-8").replace(PAGE_PORT, str(port))
        self.blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
        self.shell, self.folder, self.port = shell, folder, port
        self.plain = OpenSSL(folder, "plain")

    def follow(self, last_command):
        """Run the blocks up to the next one that has this text."""
        while last_command not in (block := self.blocks.pop(0)):
            self._type(block)
        self._type(block)

    def _type(self, block):
        answers = f"{tokens.PIN}\n{tokens.SO_PIN}\n" * ("read -" in block)
        self.shell.stdin.write(f"{{\n{block}}} <<'ANSWERS'\n{answers}ANSWERS\necho {DONE}\n")
        self.shell.stdin.flush()
        finished = any(DONE in line for line in self.shell.stdout)
        assert finished, block + (self.folder / "errors").read_text()

    def signatures(self):
        log = providers.read_log(self.folder / "commands.jsonl")
        assert not any(command.error for command in log)
        return [command for command in log if command.operation == "sign" and command.cycles > 1000]

    def handshake(self):
        """The worker that served plain OpenSSL, which must be the one that signed on the core."""
        before = len(self.signatures())
        done = self.plain.attempt(
            *("s_client", "-connect", f"{LOOPBACK}:{self.port}", "-ign_eof", "-CAfile", "ca.crt"),
            *("-verify_return_error", "-verify_ip", LOOPBACK),
            text="GET / HTTP/1.0\r\n\r\n",
        )
        assert "Verification: OK" in done.stdout and "type: mldsa44" in done.stdout, done.stderr
        assert (self.folder / "server.crt").read_text() in done.stdout
        worker = int(re.search(r"Served by worker (\d+)", done.stdout)[1])
        assert [(c.label, c.process) for c in self.signatures()[before:]] == [("server", worker)]
        return worker

    def two_workers(self):
        seen = set()
        for _ in range(MOST_HANDSHAKES):
            seen |= {self.handshake()}
            if len(seen) == 2:
                return seen
        pytest.fail(f"only these workers signed: {seen}")


@pytest.fixture
def reader(tmp_path):
    # An nginx on PATH may run with an OpenSSL that is too old.
    programs = (KYANITE, toolchain.find(toolchain.OPENSSL), toolchain.fetch(toolchain.NGINX))
    with socket.create_server((LOOPBACK, 0)) as unused:
        port = unused.getsockname()[1]
    path = os.pathsep.join([*(str(program.parent) for program in programs), os.environ["PATH"]])
    with (
        (tmp_path / "errors").open("w") as errors,
        subprocess.Popen(
            ["bash", "-e", "-o", "pipefail"],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "KYANITE_PIN_COST": "4"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as shell,
    ):
        yield Reader(shell, tmp_path, port)
        shell.kill()
    with suppress(FileNotFoundError, ProcessLookupError):
        os.kill(int((tmp_path / "nginx.pid").read_text()), signal.SIGTERM)


@full_only
def test_a_ca_and_nginx_run_from_a_token_and_from_its_backup(reader):
    reader.follow("openssl ca")
    assert [command.label for command in reader.signatures()] == ["ca", "server", "ca"]
    reader.plain.run("verify", "-check_ss_sig", "-x509_strict", "-CAfile", "ca.crt", "server.crt")

    reader.follow("nginx.conf")
    first = reader.two_workers()

    reader.follow("stop\nstart")
    restarted = reader.two_workers()
    assert not first & restarted

    reader.follow("token restore")
    assert len({path.read_bytes() for path in reader.folder.glob("*.root")}) == 2
    before, old = len(reader.signatures()), (reader.folder / "server.crt").read_text()
    reader.follow("second start")
    assert not (reader.folder / "first").exists() and not (reader.folder / "first.root").exists()
    assert [command.label for command in reader.signatures()[before:]] == ["ca", "server"]
    assert (reader.folder / "server.crt").read_text() != old
    assert not reader.two_workers() & (first | restarted)

    reader.follow("stop")
    assert not reader.blocks and not (reader.folder / "nginx.pid").exists()
    assert not re.search(r"\[(error|crit|alert|emerg)]", (reader.folder / "error.log").read_text())
