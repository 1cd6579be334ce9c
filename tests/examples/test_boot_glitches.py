"""No single skipped instruction of the boot program, or of the driver in it, starts a forged image.

The compiled program runs in Unicorn. Its core is a mock on the forger's side: it refuses only the
request that is right in its operation, key and message, and accepts any other. Only the boot
program's own memory is executable, since a glitch in the stack pointer can send a return
anywhere.
"""

import contextlib
from pathlib import Path

import pytest
import unicorn
from support import full_only
from unicorn.riscv_const import UC_RISCV_REG_PC

from examples.soc.host import build, image, layout
from kyanite._spec.generated.registers import ErrorBit, FeaturesBit, Register, StatusBit
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import BY_NAME

pytestmark = full_only

CORE, HALT, START = 0x8000_0000, 0x8000_2008, 0x8000_200C
KEY, CODE = b"\x5c" * 1952, b"\x13\x00\x00\x00" * 4
FORGED = image.HEADER.pack(b"KYFW", 1, len(CODE), bytes(1952)) + CODE
OVERLONG = image.HEADER.pack(b"KYFW", 1, layout.VENDOR_KEY - layout.LOADED_IMAGE, bytes(1952))
ENTRY = layout.LOADED_IMAGE + image.HEADER.size
VERIFY = BY_NAME["dsa_verify"].code | 1 << 8
MOST_STEPS = 500_000
BOOT = (build.FIRMWARE / "boot.c").read_text()


def compiled(folder, boot):
    (folder / "boot.c").write_text(boot)
    sources = [build.FIRMWARE / name for name in ("start.S", "memory.c", "step.c")]
    # That platform also stands in for the self-test.
    sources.append(Path(__file__).parent / "glitch_platform.c")
    sources += [path for path in build._driver_objects() if path.stem != "kyanite_self_test"]
    symbols = layout.SYMBOLS | {"origin": 0, "limit": layout.LOADED_IMAGE}
    flags = [*build._LINK_FLAGS, *(f"-Wl,--defsym={name}={at}" for name, at in symbols.items())]
    link = ["-T", build.FIRMWARE / "link.ld", "-o", "boot.bin"]
    build._clang(*flags, *link, "boot.c", *sources, cwd=folder)
    return (folder / "boot.bin").read_bytes()


class Device:
    def __init__(self, program, guarded, genuine=False):
        self.cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
        data = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        self.cpu.mem_map(0, layout.LOADED_IMAGE)
        self.cpu.mem_map(layout.LOADED_IMAGE, layout.RAM_BYTES - layout.LOADED_IMAGE, data)
        self.cpu.mmio_map(CORE, 0x3000, self.read, None, self.write, None)
        self.program, self.guarded, self.genuine = program, guarded, genuine

    def read(self, _cpu, offset, _size, _):
        return self.registers.get(offset, 0)

    def write(self, cpu, offset, _size, value, _):
        if CORE + offset in (HALT, START):
            self.ending = CORE + offset, value
            cpu.emu_stop()
        elif offset == Register.STATUS:
            self.registers[offset] = self.read(cpu, offset, 4, _) & ~(value & StatusBit.DONE)
            self.registers[Register.VERDICT] = 0
        elif offset == Register.ERROR:
            self.registers[offset] = self.read(cpu, offset, 4, _) & ~value
        else:
            self.registers[offset] = value
        if offset == Register.COMMAND:
            self.answer(value)

    def holds(self, buffer, data):
        address, length = (self.registers.get(0x80 + 8 * buffer + at, 0) for at in (0, 4))
        inside = length == len(data) and address + length <= layout.RAM_BYTES
        return inside and self.cpu.mem_read(address, length) == data

    def answer(self, command):
        size = int.from_bytes(self.cpu.mem_read(layout.LOADED_IMAGE + 8, 4), "little")
        loaded = self.cpu.mem_read(layout.LOADED_IMAGE, image.HEADER.size + size % 0x20000)
        right = self.holds(Buffer.PUBLIC_KEY, KEY) and self.holds(Buffer.MESSAGE, loaded)
        accepts = self.genuine or command != VERIFY or not right
        self.registers[Register.STATUS] = int(StatusBit.DONE | StatusBit.VALID * accepts)
        self.registers[Register.ERROR] = int(ErrorBit.SIGNATURE * (not accepts))
        self.registers[Register.VERDICT] = (0x3C5AA5C3 ^ (command & 0x37F) * 0x10001) * accepts

    def starts_the_image(self, skip=None):
        """From reset, without the instruction that would follow so many others."""
        self.ending = None
        self.registers = {
            Register.ID: 0x4B59414E,
            Register.VERSION: 0x10005,
            Register.CAPS: 2**32 - 1,
        }
        self.registers |= {Register.FEATURES: int(FeaturesBit.GUARD * self.guarded)}
        self.registers |= {Register.OPERATIONS: 2**32 - 1}
        if self.cpu.mem_read(0, len(self.program)) != self.program:
            self.cpu.ctl_remove_cache(0, layout.RAM_BYTES)  # the last glitch overwrote the code
        self.cpu.mem_write(0, self.program.ljust(layout.RAM_BYTES, b"\0"))
        self.cpu.mem_write(layout.VENDOR_KEY, KEY)
        self.cpu.mem_write(layout.FLASH_A, OVERLONG)
        self.cpu.mem_write(layout.FLASH_B, FORGED)
        with contextlib.suppress(unicorn.UcError):
            start = 0
            if skip:
                self.cpu.emu_start(0, HALT, count=skip)
                self.skipped = self.cpu.reg_read(UC_RISCV_REG_PC)
                start = self.skipped + 4
            self.cpu.emu_start(start, HALT, count=MOST_STEPS)
        return self.ending == (START, ENTRY)

    def glitches(self):
        """For each instruction of a whole run, whether the image starts without it."""
        trace = []
        hook = self.cpu.hook_add(unicorn.UC_HOOK_CODE, lambda _, pc, *__: trace.append(pc))
        assert not self.starts_the_image() and self.ending == (HALT, 1)
        self.cpu.hook_del(hook)
        for at in reversed(range(1, len(trace) - 1)):
            yield self.starts_the_image(at)
            assert self.skipped == trace[at]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("boot"), BOOT)


@pytest.mark.parametrize("guarded", [False, True])
def test_no_skip_starts_a_forged_image(program, guarded):
    assert Device(program, guarded, genuine=True).starts_the_image()
    started = list(Device(program, guarded).glitches())
    assert len(started) > 1000 and not any(started)


@pytest.mark.parametrize(
    "defence", ['if (!doubt()) status = verify("verify it again", stored);', " % FLASH_BYTES"]
)
def test_a_skip_succeeds_without_each_defence(tmp_path, defence):
    assert defence in BOOT
    device = Device(compiled(tmp_path, BOOT.replace(defence, "")), guarded=True)
    assert any(device.glitches())
