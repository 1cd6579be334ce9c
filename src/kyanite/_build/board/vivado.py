"""The files from which Vivado builds a board's bitstream."""

from __future__ import annotations

from pathlib import PurePosixPath

from kyanite._build.board import core, projects
from kyanite._build.board.system import NAME
from kyanite._spec.boards import Board, Fpga
from kyanite._spec.profiles import Profile

COMMAND = f"vivado -mode batch -source {NAME}.tcl"


def files(board: Board, fpga: Fpga, profile: Profile) -> dict[str, str]:
    """Each file's text by its name. They hold no path, so the folder may go to another machine."""
    sources = {PurePosixPath(path).name: text for path, text in core.rtl(profile).items()}
    return sources | projects.files(board, fpga, profile, list(sources))
