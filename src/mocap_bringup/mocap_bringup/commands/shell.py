"""`mocap shell`: your own programs, in the environment that `./mocap` has set up."""

import argparse
import os
from typing import NoReturn

from mocap_core.errors import MocapError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "command", nargs=argparse.REMAINDER, help="such as: python script.py; by default, a shell"
    )


def run(arguments: argparse.Namespace) -> NoReturn:
    command = arguments.command or [os.environ.get("SHELL", "sh")]
    # As a show's nodes have it, or they and this program would not find each other.
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    try:
        os.execvp(command[0], command)
    except OSError as error:
        raise MocapError(f"cannot run {command[0]}: {error.strerror}") from None
