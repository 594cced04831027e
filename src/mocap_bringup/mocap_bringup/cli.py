"""The `mocap` command."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from mocap_core.errors import BAD_INPUT, MocapError, unknown

COMMANDS = {
    "demo": "run the built-in show and open it in a browser",
    "run": "run a show file",
    "check": "validate a show file",
    "watch": "follow a show from the terminal",
    "token": "make an invite link",
    "edge": "serve an audience from NATS, without ROS",
    "convert": "convert a motion file",
    "play": "run a game offline on recordings",
    "sim": "play a recording as a device would send it",
    "data": "download real recordings for the demo",
    "bench": "measure performance against its targets",
    "shell": "run your own program, or a shell, with ROS and these packages at hand",
    "test": "run the linters, the type checkers and all tests",
}
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MocapError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A performer's name may hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except MocapError as error:
        print(f"mocap: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python would complain as it flushed at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print("usage: mocap COMMAND [--help]\n")
        print(*(f"  {name:9}{summary}" for name, summary in COMMANDS.items()), sep="\n")
        return 0
    name = argv[0]
    if name not in COMMANDS:
        raise MocapError(unknown("command", name, COMMANDS))
    # Imported late, so that each command starts fast and those that need no ROS work without.
    command = importlib.import_module(f"mocap_bringup.commands.{name}")
    parser = _Parser(prog=f"mocap {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(argv[1:])))
