"""Programs of your own: write one with a `Builder`, assemble it, and run it on the core."""

from __future__ import annotations

from collections.abc import Callable

from kyanite import _inputs, _loader
from kyanite._device import find_profile, get_device
from kyanite._measure import record
from kyanite._profiles import DEFAULT_PROFILE
from kyanite.isa import loadable
from kyanite.isa.builder import Builder
from kyanite.isa.errors import AssemblyError
from kyanite.isa.formats import DecodeFormat, EncodeFormat
from kyanite.isa.image import Image
from kyanite.isa.ir import Bytes, Check, Message, Poly
from kyanite.isa.table import Buffer, Error, Function
from kyanite.programs import shipped as _shipped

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
    message: _inputs.Message | None = None,
    profile: str | None = None,
    **inputs: _inputs.Buffer,
) -> dict[str, bytes]:
    """Run a program on its inputs, named as in `image.inputs`, and return its outputs.

    It is loaded unless the core holds it already. `profile` defaults to the image's own.
    """
    _loader.require_profile(image, profile or image.profile)
    buffers = {name: _inputs.as_bytes(data) for name, data in inputs.items()}
    stream = None if message is None else _inputs.as_stream(message)
    return record("program", "run", _loader.run(get_device(image.profile), image, buffers, stream))


def lock(image: Image) -> None:
    """Load a program, and make its profile's core refuse every other until it is reset."""
    _loader.lock(get_device(image.profile), image)
