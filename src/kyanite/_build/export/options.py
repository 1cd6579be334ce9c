"""What an integrator chooses about an export, beyond its profile."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kyanite._spec.front_ends import Attachment
from kyanite.errors import InputError

DEFAULT_PREFIX = "kyanite"
# A name in every tool and file system. C++ and VHDL, which may wrap the top, reserve "__".
_PREFIX = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")
_LONGEST_PREFIX = 40
# Tools read a comment that starts with one of these as a directive, and comments name modules.
_DIRECTIVES = ("verilator", "synopsys")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The defaults give the released export."""

    prefix: str = DEFAULT_PREFIX
    attachment: Attachment = Attachment()  # noqa: RUF009, as it is frozen
    verilog: bool = False
    program_ram: bool = True

    def __post_init__(self) -> None:
        if not _PREFIX.fullmatch(self.prefix) or len(self.prefix) > _LONGEST_PREFIX:
            raise InputError(
                f"the prefix {self.prefix!r} is not a name: use up to {_LONGEST_PREFIX} letters "
                "and digits, a letter first, with single underscores between them",
                "prefix",
            )
        if self.prefix.lower().startswith(_DIRECTIVES):
            raise InputError(
                f"the prefix {self.prefix!r} would turn comments into a tool's directives", "prefix"
            )

    def renamed(self, text: str) -> str:
        """Hardware's text or a file's path, with the prefix on each module and package."""
        return re.sub(rf"\b{DEFAULT_PREFIX}_(?=\w)", f"{self.prefix}_", text)


DEFAULTS = Options()
