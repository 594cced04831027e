"""What training the body's network and its matching database have in common."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from mocap_body.training.library import Library
from mocap_bringup.arguments import read_settings
from mocap_bringup.progress import warn
from mocap_core.errors import MocapError
from mocap_core.motion_files import BvhOptions, read_all


def check_destination(out: Path, kind: str, replaceable: Callable[[Path], bool]) -> None:
    """Before the work, not after it."""
    if out.is_dir() or not out.parent.is_dir():
        raise MocapError(f"cannot write {out}: it must be a file in a folder that exists")
    if out.exists() and not replaceable(out):
        raise MocapError(f"{out} is not a {kind}; choose another name, so that it is not lost")


def read_library(recordings: Sequence[Path], arguments: argparse.Namespace) -> Library:
    library = Library(read_all(recordings, warn, read_settings(arguments, BvhOptions)))
    if library.left_out:
        warn(f"left out, as too short or not a whole body: {', '.join(library.left_out)}")
    return library
