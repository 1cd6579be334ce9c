"""The files from which Vivado builds a board's bitstream."""

from __future__ import annotations

from kyanite._build import models
from kyanite._build.board import core, projects
from kyanite._build.board.system import NAME
from kyanite._build.export import verilog
from kyanite._spec.boards import Board, Fpga
from kyanite._spec.profiles import Profile

COMMAND = f"vivado -mode batch -source {NAME}.tcl"


def files(board: Board, fpga: Fpga, profile: Profile) -> dict[str, str]:
    """Each file's text by its name. They hold no path, so the folder may go to another machine."""
    # Verilog-2005, as nothing shows that Vivado reads all of the SystemVerilog.
    sources = {f"{models.TOP}.v": verilog.convert(core.rtl(profile))}
    return sources | projects.files(board, fpga, profile, list(sources))
