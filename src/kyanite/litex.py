"""Kyanite as a module of a LiteX system. docs/integrate/litex.md has an example."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourceLevel

from kyanite._build.board import core
from kyanite._build.export import folders
from kyanite._build.export.options import Options
from kyanite._spec.boards import ATTACHMENT
from kyanite._spec.names import spelled
from kyanite._spec.profiles import DEFAULT_PROFILE, PROFILES
from kyanite.errors import InputError

__all__ = ["Kyanite", "add_kyanite"]


class Kyanite(core.Core):
    """The coprocessor as a Wishbone subordinate of 64 KiB, in the `sys` clock domain.

    Its Verilog, C driver and manual are exported into `folder`, and the Verilog is added to the
    platform's sources. The names of its modules start with `name`, so each core needs its own.

    `bus` is the Wishbone interface. `irq` is the interrupt line, and `ev` the same as a LiteX
    event. `entropy`, `sideload_in` and `sideload_out` are streams, and `zeroize` and `alert` are
    signals. An input that is left alone is zero.
    """

    def __init__(
        self,
        platform: Any,
        folder: str | os.PathLike[str],
        *,
        profile: str = DEFAULT_PROFILE,
        name: str = "kyanite",
    ) -> None:
        chosen = PROFILES.get(spelled(profile, PROFILES))
        if chosen is None:
            raise InputError(
                f"the profile {profile!r} is not one of {', '.join(PROFILES)}", "choice"
            )
        options = Options(prefix=name, attachment=ATTACHMENT, verilog=True)
        top = f"{name}_top"
        # Both are checked first, or a second core would overwrite or stand in for the first.
        for source in (Path(each[0]) for each in platform.sources):
            if source.stem == top or source.parent.resolve() == Path(folder).resolve():
                raise InputError(
                    f"{source} is a source already: give each core its own name and folder",
                    "exists",
                )
        folders.export(chosen, Path(folder), options)
        platform.add_source(str(Path(folder) / f"{top}.v"))

        super().__init__(chosen, top)
        self.ev = EventManager()
        self.ev.irq_line = EventSourceLevel(name="irq_line")
        self.ev.finalize()
        self.comb += self.ev.irq_line.trigger.eq(self.irq)


def add_kyanite(
    soc: Any,
    folder: str | os.PathLike[str],
    *,
    profile: str = DEFAULT_PROFILE,
    name: str = "kyanite",
    origin: int | None = None,
) -> Kyanite:
    """Add a core to a LiteX `SoC`, as its module, uncached region and interrupt called `name`.

    With no `origin`, LiteX chooses the address.
    """
    module = Kyanite(soc.platform, folder, profile=profile, name=name)
    core.attach(soc, name, module, origin)
    if soc.irq.enabled:
        soc.irq.add(name)
    return module
