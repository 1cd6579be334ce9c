"""Programs of your own: write one with a `Builder`, assemble it, and run it on the core."""

from __future__ import annotations

from collections.abc import Callable

from kyanite._api.measure import record
from kyanite._asm import loadable
from kyanite._asm.builder import Builder
from kyanite._asm.errors import AssemblyError
from kyanite._asm.image import Image
from kyanite._asm.ir import Bytes, Check, Message, Poly
from kyanite._programs import shipped as _shipped
from kyanite._programs import stored
from kyanite._runtime import loader, user_input
from kyanite._runtime.device import find_profile, get_device, profile_of
from kyanite._runtime.schemes import choose
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Buffer, Error, Function
from kyanite._spec.profiles import DEFAULT_PROFILE

__all__ = [
    "MESSAGE",
    "AssemblyError",
    "Buffer",
    "Builder",
    "Bytes",
    "Check",
    "DecodeFormat",
    "EncodeFormat",
    "Error",
    "Function",
    "Image",
    "Poly",
    "assemble",
    "lock",
    "run",
    "shipped",
]

#: The host's message, of any length, as a part of a hash's input.
MESSAGE = Message(formatted=False)


def assemble(program: Callable[[Builder], None], *, profile: str = DEFAULT_PROFILE) -> Image:
    """Schedule a program for one profile. Raises `AssemblyError`, which names the source line."""
    return loadable.assemble(find_profile(profile), program)[0]


def shipped(name: str, *, profile: str = DEFAULT_PROFILE) -> Image:
    """Return a program that comes with Kyanite, such as "Kyber768-encaps"."""
    return _shipped.assemble(find_profile(profile), name)[0]


def run(
    image: Image,
    *,
    message: user_input.Message | None = None,
    profile: str | None = None,
    device: str | None = None,
    **inputs: user_input.Buffer,
) -> dict[str, bytes]:
    """Run a program on its inputs, named as in `image.inputs`, and return its outputs.

    It is loaded unless the core holds it already. The default is the simulator of its profile.
    """
    name = choose(profile or None, device, image.profile)
    loader.require_profile(image, profile_of(name))
    image = stored.current(image)
    buffers = {name: user_input.as_bytes(data) for name, data in inputs.items()}
    stream = None if message is None else user_input.as_stream(message)
    return record("program", "run", loader.run(get_device(name), image, buffers, stream))


def lock(image: Image, *, device: str | None = None) -> None:
    """Load a program, and make the core that `run` uses refuse every other until it is reset."""
    loader.lock(get_device(choose(None, device, image.profile)), stored.current(image))
