"""`uio:` on the RTL. The programs are the shipped ones, and only the kernel is a stand-in."""

import contextlib
import hashlib
import json
import os
import platform
import subprocess
import sys
import tty
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import DSA_ORACLES, KEM_ORACLES, KYANITE, in_full
from support.c_programs import DRIVER
from support.places import CHECKOUT, TESTS
from support.tops import PROFILE, TOPS

from kyanite._build import host_library, models, toolchain
from kyanite._runtime import binding
from kyanite._runtime.device import Device
from kyanite._spec.front_ends import Attachment
from kyanite._spec.profiles import PROFILES
from kyanite.errors import DeviceUnavailable

HERE = Path(__file__).parent
POOL_BYTES = 0x4000
LOW, HIGH, NOBODY = 0x3FF0_0000, 0x8_7FF0_0000, 65534
ATTACHMENTS = {**TOPS, "dma": Attachment()}
ADDRESSES = {"window": 0, "dma": LOW, "wide": HIGH}

steps_over_accesses = pytest.mark.skipif(
    platform.machine() != "x86_64", reason="the stand-in steps over x86-64 instructions"
)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-in")

    def compiled(source, name, *flags):
        if not (folder / name).exists():
            toolchain.run(
                toolchain.compiler(toolchain.find(toolchain.VERILATOR)),
                *("-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror"),
                *(f"-I{path}" for path in (DRIVER, CHECKOUT / "sim", TESTS / "sw")),
                *(*toolchain.as_c(HERE / source), *flags, "-static-libstdc++", "-o", folder / name),
            )
        return folder / name

    return compiled


@dataclass
class Machine:
    node: str
    environment: dict
    ram: Path
    interrupts: int = 0

    def start(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=self.environment, text=True, **pipes)

    def run(self, cases):
        process = self.start(KYANITE, "run", "--device", f"uio:{self.node}")
        out, errors = process.communicate("".join(f"{json.dumps(case)}\n" for case in cases), 300)
        return [json.loads(line) for line in out.splitlines()], errors

    def python(self, code):
        opening = f"from kyanite._runtime.device import Device; core = Device('uio:{self.node}')\n"
        return self.start(sys.executable, "-c", opening + code)


@pytest.fixture
def machine(build, tmp_path):
    @contextlib.contextmanager
    def powered(top, defect="none", *, address=None, pool=POOL_BYTES, span=0x10000):
        address = ADDRESSES[top] if address is None else address
        model = models.build_profile(PROFILES[PROFILE], ATTACHMENTS[top])
        master, node = os.openpty()
        tty.setraw(node)
        (tmp_path / "node").symlink_to(os.ttyname(node))
        (tmp_path / "ram").write_bytes(bytes(pool if address else 0))
        number = os.fstat(node).st_rdev
        maps = [(0x43C0_0000, span), *[(address, pool)] * bool(address)]
        for index, (start, size) in enumerate(maps):
            folder = tmp_path / f"{os.major(number)}:{os.minor(number)}" / "maps" / f"map{index}"
            folder.mkdir(parents=True)
            for name, value in {"addr": start, "size": size, "offset": 0}.items():
                (folder / name).write_text(f"0x{value:016x}\n")
        environment = os.environ | {
            "LD_PRELOAD": str(build("kernel.c", "kernel.so", "-shared", "-fPIC", "-ldl")),
            "UIO_STAND_IN": str(tmp_path),
            "KYANITE_UIO_TIMEOUT": "60" if defect == "none" else "0.2",
        }
        command = build("machine.c", top, model), str(master), hex(address), defect
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        with subprocess.Popen(command, cwd=tmp_path, pass_fds=[master], **pipes) as process:
            os.close(master)
            assert process.stdout.readline() == b"ready\n"
            running = Machine(os.ttyname(node), environment, tmp_path / "ram")
            yield running
            report, _ = process.communicate()
        os.close(node)
        assert process.returncode == 0, report
        running.interrupts = int(report)

    return powered


def shake(message, length):
    return {"id": "1", "alg": "SHAKE128", "op": "hash", "msg": message.hex(), "out_len": length}


@steps_over_accesses
@pytest.mark.parametrize("top", ["dma", *in_full(*TOPS)])
def test_results_come_by_interrupt_and_leave_no_trace(machine, rng, top):
    d, z, m, seed, message = (rng.randbytes(size) for size in (32, 32, 32, 32, 9001))
    ek, dk = KEM_ORACLES[0]._keygen_internal(d, z)
    k, c = KEM_ORACLES[0]._encaps_internal(ek, m)
    pk, sk = DSA_ORACLES[0]._keygen_internal(seed)
    sig = DSA_ORACLES[0]._sign_internal(sk, b"\0\0" + message, bytes(32))
    kem, length = {"id": "1", "alg": "ML-KEM-512"}, 8200 if top == "window" else 8192
    verify = {"id": "1", "alg": "ML-DSA-44", "op": "verify", "pk": pk.hex(), "sig": sig.hex()}
    cases = [
        kem | {"op": "keygen", "d": d.hex(), "z": z.hex()},
        kem | {"op": "decaps", "dk": dk.hex(), "c": c.hex()},
        shake(message[:7], length),
        verify | {"msg": message.hex()},
        verify | {"msg": ""},
    ]
    with machine(top) as board:
        answers, errors = board.run(cases)
    assert [answer["valid"] for answer in answers] == [True] * 4 + [False], errors
    assert (answers[0]["ek"], answers[0]["dk"], answers[1]["k"]) == (ek.hex(), dk.hex(), k.hex())
    assert answers[2]["out"] == hashlib.shake_128(message[:7]).hexdigest(length)
    assert board.interrupts > len(cases) and not any(board.ram.read_bytes())


@steps_over_accesses
@pytest.mark.parametrize("top", ["dma", *in_full("window")])
def test_a_process_that_is_killed_in_a_command_leaves_nothing_behind(machine, top):
    stuck = "def pieces(): yield b'secret'; yield b'secret'; print(flush=True); input()\n"
    with machine(top) as board:
        with board.python(stuck + "core.hash(2, pieces(), 32)") as victim:
            assert victim.stdout.readline(), victim.stderr.read()
            victim.kill()
        assert (b"secret" in board.ram.read_bytes()) == (top == "dma")
        [answer], _ = board.run([shake(b"", 1)])
    assert answer["out"] == hashlib.shake_128().hexdigest(1) and not any(board.ram.read_bytes())


@pytest.mark.sampled(1)
@steps_over_accesses
@pytest.mark.parametrize(
    ("top", "setup", "cause"),
    [
        *in_full(
            ("window", {"defect": "foreign"}, "has no Kyanite core"),
            ("window", {"defect": "stopped-clock"}, "the core is silent"),
            ("window", {"span": 0x1000}, "has 4096 bytes, too few"),
        ),
        ("dma", {"defect": "cut-interrupt"}, "interrupt does not arrive"),
        ("dma", {"defect": "removed"}, "is gone"),
        ("dma", {"address": 0}, "needs a second map"),
        ("dma", {"address": 2**32 - 0x1000}, "crosses a multiple of 4 GiB"),
        ("dma", {"address": HIGH}, "the core has 32-bit addresses"),
        ("dma", {}, "too long for the window"),
    ],
)
def test_a_fault_is_named(machine, top, setup, cause):
    with machine(top, **setup) as board:
        answers, errors = board.run([shake(b"secret", 99 if setup else POOL_BYTES // 2 + 1)])
    assert not any(answer["valid"] for answer in answers) and cause in f"{answers} {errors}"
    assert not any(board.ram.read_bytes())


def test_what_is_no_uio_device_is_refused(tmp_path):
    (tmp_path / "file").touch()
    for name, cause in (("absent", "No such file.*uio_pdrv_genirq"), ("file", "not a UIO device")):
        with pytest.raises(DeviceUnavailable, match=cause):
            Device(f"uio:{tmp_path / name}")


def test_a_missing_permission_is_named():
    library, opened = binding.load(host_library.build()), binding.ffi().new("kyanite_platform *")
    ends, user = os.openpty(), os.geteuid()
    os.fchmod(ends[1], 0)
    name = f"uio:{os.ttyname(ends[1])}".encode()
    os.seteuid(user or NOBODY)  # root may open anything
    try:
        assert not library.kyanite_platform_open(opened, name)
    finally:
        os.seteuid(user)
        for end in ends:
            os.close(end)
    assert "Permission denied; a udev rule" in binding.text(opened.error)
