"""One export's hardware, as the writers of its files see it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kyanite._build import models
from kyanite._build.export import ports
from kyanite._build.export.cases import Script
from kyanite._build.export.options import Options
from kyanite._spec.front_ends import BUSES, Bus


@dataclass(frozen=True)
class Design:
    """A profile, with what was chosen about it."""

    name: str
    options: Options
    rtl: Mapping[str, str]  # by path in compile order, and still without the prefix
    copied: tuple[str, ...]  # the packaged files that go with it, of which one is the register map
    cases: Sequence[Script]  # of its bench

    @property
    def top(self) -> str:
        return self.options.renamed(models.TOP)

    @property
    def paths(self) -> list[str]:
        """Those of the sources in the export."""
        return [self.options.renamed(path) for path in self.rtl]

    @property
    def bus(self) -> Bus:
        return BUSES[self.options.attachment.bus]

    @cached_property
    def ports(self) -> list[ports.Port]:
        return ports.read(self.rtl.values(), models.TOP)
