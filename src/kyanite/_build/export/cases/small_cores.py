"""The cases for the K-163 processor and the R-LWE multiplier, whose operands lie in registers."""

from __future__ import annotations

from collections.abc import Iterator

from kyanite._build.export.cases import Script, answers
from kyanite._spec.generated import k163_registers as k163
from kyanite._spec.generated import rlwe_registers as rlwe

# The two cores have STATUS and IRQ alike.
_STATUS, _IRQ, _Bit = k163.Register.STATUS, k163.Register.IRQ, k163.StatusBit
_VERDICT_SHIFT = 4
_LIMBS, _LIMB_BITS = 7, 24


def k163_cases() -> list[Script]:
    known = answers("k163")
    scalar, x, y = k163.Register.OPERAND_SCALAR, k163.Register.OPERAND_X, k163.Register.OPERAND_Y
    point, product = {x: "px", y: "py"}, {x: "qx", y: "qy"}

    def limbs(names: dict[k163.Register, str]) -> Iterator[tuple[int, int]]:
        for base, name in names.items():
            number = int.from_bytes(known[name])
            for i in range(_LIMBS):
                yield base + 4 * i, (number >> _LIMB_BITS * i) % (1 << _LIMB_BITS)

    scripts = [_identity(b"K163")]
    for operation, inputs, verdict, outputs in (
        (k163.Operation.KEYGEN, {scalar: "scalar"}, k163.Verdict.VALID, point),
        (k163.Operation.LADDER, {scalar: "scalar", **point}, k163.Verdict.VALID, product),
        (k163.Operation.TNAF, {scalar: "scalar", **point}, k163.Verdict.VALID, product),
        (k163.Operation.VALIDATE, {x: "px", y: "qy"}, k163.Verdict.NOT_ON_CURVE, {}),
    ):
        scripts.append(script := _begin(operation.name.lower()))
        for limb in limbs(inputs):
            script.write(*limb)
        _run(script, k163.Register.COMMAND, operation, verdict)
        for limb in limbs(outputs):
            script.check(*limb)
    return scripts


def rlwe_cases() -> list[Script]:
    known, script = answers("rlwe"), _begin("multiply")
    script.write_bytes(rlwe.Register.POLY_A, known["a"])
    script.write_bytes(rlwe.Register.POLY_B, known["b"])
    _run(script, rlwe.Register.COMMAND, rlwe.CommandBit.MULTIPLY, rlwe.Verdict.VALID)
    script.check_bytes(rlwe.Register.POLY_PRODUCT, known["r"])
    script.write(rlwe.Register.POLY_A, 7681)
    _run(script, rlwe.Register.COMMAND, rlwe.CommandBit.MULTIPLY, rlwe.Verdict.A_RANGE)
    return [_identity(b"RLWE"), script]


def _identity(letters: bytes) -> Script:
    script = Script("identity")
    script.check(k163.Register.ID, int.from_bytes(letters))
    return script


def _begin(name: str) -> Script:
    script = Script(name)
    script.add("poll", _STATUS, 0, _Bit.BUSY)
    script.write(_IRQ, k163.IrqBit.ENABLE)
    return script


def _run(script: Script, register: int, command: int, verdict: int) -> None:
    script.write(register, command)
    script.add("irq", 1)
    script.add("poll", _STATUS, 0, _Bit.BUSY)
    script.check(_STATUS, _Bit.DONE | verdict << _VERDICT_SHIFT)
    script.write(_STATUS, _Bit.DONE)
    script.add("irq", 0)
