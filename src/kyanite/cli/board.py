"""`kyanite board`: the core on an FPGA board, as a bitstream, a Vivado project or a simulation."""

from __future__ import annotations

import argparse
import shlex
import signal
from collections.abc import Callable
from pathlib import Path

from kyanite._spec.boards import BOARDS, CLOCK_HZ, Board, Family, Fpga
from kyanite._spec.names import spelled
from kyanite._spec.profiles import PROFILES, Profile
from kyanite.cli._common import ExitStatus, Subparsers, add_profile_option, printable, say
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.cli._progress import showing_progress
from kyanite.errors import DeviceError, InputError

# LiteX takes a second to import, so the functions below do that when they need it.


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "build the core for an FPGA board, or simulate that board"
    parser = subparsers.add_parser("board", help=summary, description=summary)
    parser.add_argument("board", choices=list(BOARDS), metavar="BOARD", help="%(choices)s")
    add_profile_option(parser, PROFILES)
    sizes = "; ".join(f"{name}: {', '.join(board.fpgas)}" for name, board in BOARDS.items())
    parser.add_argument("--fpga", metavar="SIZE", help=f"{sizes} (default: the first)")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument(
        "--out", type=Path, metavar="DIR", help="write the bitstream, or the Vivado project, here"
    )
    action.add_argument(
        "--simulate", action="store_true", help="print a device's name, and serve it until Ctrl-C"
    )
    parser.set_defaults(func=_run)


def _run(args: argparse.Namespace) -> int:
    board, profile = BOARDS[args.board], PROFILES[args.profile]
    size = spelled(args.fpga, board.fpgas) if args.fpga is not None else next(iter(board.fpgas))
    if size not in board.fpgas:
        sizes = ", ".join(board.fpgas)
        raise InputError(f"--fpga: the {board.title} comes as {sizes}, not as {size!r}", "choice")
    if args.simulate:
        return _simulate(profile)
    return _BUILDERS[board.family](board, board.fpgas[size], profile, args.out)


def _simulate(profile: Profile) -> int:
    from kyanite._build.board import simulator

    # A shell starts a background job with SIGINT ignored.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.default_int_handler)
    with simulator.running(simulator.build(profile)) as (terminal, process):
        try:
            print(f"serial:{terminal}", flush=True)
            status = process.wait()
        except KeyboardInterrupt:
            return ExitStatus.SUCCESS
    raise DeviceError(f"the simulated board has stopped, with status {status}")


def _bitstream(board: Board, fpga: Fpga, profile: Profile, folder: Path) -> int:
    from kyanite._lab.synth import bitstream

    folder.mkdir(parents=True, exist_ok=True)
    output = Output(str(folder / bitstream.FILE))
    check_outputs([output], [], force=False)
    with showing_progress() as progress:
        built = bitstream.build(board, fpga, profile, progress)
    routed = built.routed
    print(
        f"Profile {profile.name} on the {fpga.part}: {routed.lut4:,} LUT4, {routed.ff:,} "
        f"flip-flops, {routed.multipliers} multipliers, {routed.block_rams} block RAMs.\n"
        f"The clock is {CLOCK_HZ / 1e6:g} MHz, and the design allows {routed.mhz} MHz."
    )
    if not built.meets_timing:
        say(f"timing is not met, so no bitstream was written; see {routed.log}")
        return ExitStatus.CHECK_FAILED
    write_outputs({output: built.path.read_bytes()}, force=False)
    print(f"Timing is met. Load it with:\n{_load_command(fpga, folder)}")
    return ExitStatus.SUCCESS


def _vivado_project(board: Board, fpga: Fpga, profile: Profile, folder: Path) -> int:
    from kyanite._build.board import vivado

    folder.mkdir(parents=True, exist_ok=True)
    files = {
        folder / name: text.encode() for name, text in vivado.files(board, fpga, profile).items()
    }
    for path, data in files.items():
        if path.exists() and path.read_bytes() != data:
            raise InputError(f"{path} is edited, or of another project; remove it first", "exists")
    write_outputs({Output(str(path)): data for path, data in files.items()}, force=False)
    build = f"(cd {shlex.quote(str(folder))} && {vivado.COMMAND})"
    print(f"Wrote a Vivado project for {profile.name} on the {fpga.part}. Build and load it with:")
    print(printable(build), _load_command(fpga, folder), sep="\n")
    return ExitStatus.SUCCESS


def _load_command(fpga: Fpga, folder: Path) -> str:
    bitstream = str(folder.absolute() / "kyanite.bit")
    return printable(shlex.join(["openFPGALoader", "--board", fpga.loader, bitstream]))


_BUILDERS: dict[Family, Callable[[Board, Fpga, Profile, Path], int]] = {
    Family.ECP5: _bitstream,
    Family.XILINX7: _vivado_project,
}
