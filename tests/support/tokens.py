"""Tokens for tests, made and used as a user does."""

import os
import subprocess

from support.places import KYANITE

PIN, SO_PIN = "user's pin", "officer's pin"


def environment(folder):
    """The variables of a token in `folder`, with a root key of its own and PINs that are quick."""
    return {
        "KYANITE_TOKEN": str(folder / "token"),
        "KYANITE_ROOT_KEY": str(folder / "root.key"),
        "KYANITE_PIN": PIN,
        "KYANITE_SO_PIN": SO_PIN,
        "KYANITE_PIN_COST": "4",
    }


def made(folder, **settings):
    """Those variables and `settings`, once `kyanite token init` has run."""
    variables = environment(folder) | settings
    command = [KYANITE, "token", "init", "--label", "test"]
    subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.DEVNULL)
    return variables
