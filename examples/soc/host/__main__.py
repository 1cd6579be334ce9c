"""Runs the examples: `python -m examples.soc.host`, from the root of a checkout."""

from __future__ import annotations

import argparse
import sys
from functools import partial

from kyanite.errors import KyaniteError

from . import offload, root_of_trust, secure_boot
from .board import ExampleError

_EXAMPLES = {"secure-boot": secure_boot, "root-of-trust": root_of_trust, "offload": offload}


def main(arguments: list[str] | None = None) -> int:
    """Return the exit status."""
    parser = argparse.ArgumentParser(
        prog="python -m examples.soc.host", description="run firmware on the RISC-V system"
    )
    parser.add_argument("example", nargs="?", choices=list(_EXAMPLES), help="(default: all)")
    parser.add_argument("--seed", type=int, default=1, help="of all keys and noise (default: 1)")
    args = parser.parse_args(arguments)
    log = partial(print, flush=True)
    try:
        for name in [args.example] if args.example else _EXAMPLES:
            log(f"== {name}: VexRiscv with the {_EXAMPLES[name].PROFILE} profile ==")
            _EXAMPLES[name].run(args.seed, log)
    except (ExampleError, KyaniteError) as error:
        print(f"soc: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
