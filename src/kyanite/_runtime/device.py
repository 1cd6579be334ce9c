"""The coprocessor's operations on keys in memory, as methods with plain arguments and results."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from kyanite._runtime import binding
from kyanite._runtime.binding import Input
from kyanite._runtime.coprocessor import Coprocessor, Outputs
from kyanite._runtime.core import Result as Result
from kyanite._runtime.request import Format as Format
from kyanite._runtime.request import Origin, length_of, output, set_name, source
from kyanite._runtime.schemes import is_simulator
from kyanite._runtime.simulated_cores import find_profile as find_profile
from kyanite._spec.operations import BY_NAME
from kyanite._spec.profiles import DEFAULT_PROFILE
from kyanite.errors import InputError

Message = bytes | Iterable[bytes]


def nothing(result: Outputs) -> Result[None]:
    """The result of an operation that gives only its verdict."""
    return result.giving(None)


def one(result: Outputs, name: str) -> Result[bytes]:
    """That output. It is empty if it went to a slot or a port."""
    return result.giving(result.value.get(name, b""))


def pair(result: Outputs, first: str, second: str) -> Result[tuple[bytes, bytes]]:
    """Those two outputs."""
    return result.giving((one(result, first).value, one(result, second).value))


class Device(Coprocessor):
    """Shorthands for `run`. A message is bytes, or an iterable of chunks that are streamed."""

    def kem_keygen(self, level: int, seed: bytes) -> Result[tuple[bytes, bytes]]:
        """(ek, dk) from the 64 bytes d || z."""
        return pair(self.run("kem_keygen", level, seed=seed), "ek", "dk")

    def kem_encaps(self, level: int, ek: bytes, m: bytes) -> Result[tuple[bytes, bytes]]:
        """(ciphertext, shared secret)."""
        return pair(self.run("kem_encaps", level, ek=ek, m=m), "c", "k")

    def kem_decaps(self, level: int, dk: bytes, c: bytes) -> Result[bytes]:
        """The shared secret, or the rejection key."""
        return one(self.run("kem_decaps", level, dk=dk, c=c), "k")

    def kem_check_ek(self, level: int, ek: bytes) -> Result[None]:
        """FIPS 203's modulus check."""
        return nothing(self.run("kem_check_ek", level, ek=ek))

    def kem_check_dk(self, level: int, dk: bytes) -> Result[None]:
        """FIPS 203's hash check."""
        return nothing(self.run("kem_check_dk", level, dk=dk))

    def kem_pairwise(self, level: int, dk: bytes, m: bytes) -> Result[None]:
        """Both key checks, then an encapsulation of `m` that must decapsulate."""
        return nothing(self.run("kem_pairwise", level, dk=dk, m=m))

    def dsa_keygen(self, level: int, seed: bytes) -> Result[tuple[bytes, bytes]]:
        """(pk, sk) from a 32-byte seed."""
        return pair(self.run("dsa_keygen", level, seed=seed), "pk", "sk")

    def dsa_sign(
        self,
        level: int,
        sk: Origin,
        message: Message,
        *,
        rnd: Origin,
        context: bytes = b"",
        format: Format = "pure",
    ) -> Result[bytes]:
        """The signature. `rnd` is 32 bytes, all zero for deterministic signing."""
        values = {"sk": sk, "rnd": rnd, "ctx": context, "msg": message}
        return one(self.run("dsa_sign", level, format=format, **values), "sig")

    def dsa_verify(
        self,
        level: int,
        pk: bytes,
        sig: bytes,
        message: Message,
        *,
        context: bytes = b"",
        format: Format = "pure",
    ) -> Result[None]:
        """Raises InvalidSignature unless the core accepts."""
        values = {"pk": pk, "sig": sig, "ctx": context, "msg": message}
        return nothing(self.run("dsa_verify", level, format=format, **values))

    def dsa_check_sk(self, level: int, sk: bytes) -> Result[bytes]:
        """The public key, once the private key's tr and t0 have been found to match it."""
        return one(self.run("dsa_check_sk", level, sk=sk), "pk")

    def hash(self, function: int, message: Message, out_len: int) -> Result[bytes]:
        """SHA3-256, SHA3-512, SHAKE128 or SHAKE256, for `function` 0 to 3."""
        return one(self.run("hash", function, msg=message, out=out_len), "out")

    def kmac(
        self, function: int, key: Origin, custom: bytes, message: Message, out_len: int
    ) -> Result[bytes]:
        """KMAC128 or KMAC256, for `function` 0 or 1."""
        if out_len < 1:
            raise InputError(f"out: {out_len} bytes, but a KMAC has at least 1", "length")
        values: dict[str, Any] = {"key": key, "custom": custom, "msg": message, "out": out_len}
        if not isinstance(key, bytes) or (self.masked and len(key) == length_of("kmac", "key")):
            return one(self.run("kmac", function, **values), "out")
        if not self.masked:
            return one(self.run("kmac_any_key", function, **values), "out")
        # Only the driver's named call splits a key of another length, and it streams nothing here.
        head = Input(message if isinstance(message, bytes) else b"".join(message))
        whole, out = binding.ffi().new("kyanite_message *", (head,)), output("out", out_len)
        name = set_name(BY_NAME["kmac"], function)
        cycles = self.call("kmac", name, function, source(key), Input(custom), whole, out)
        return Result(out.take(), *cycles)


def get_device(name: str = DEFAULT_PROFILE) -> Device:
    """The process's one device of a name that `schemes.choose` gave, such as a profile's."""
    return Device.shared(f"sim:{find_profile(name).name}" if is_simulator(name) else name)


def profile_of(name: str) -> str:
    """The profile of that device. A simulator is not built just to be asked."""
    return name if is_simulator(name) else get_device(name).profile
