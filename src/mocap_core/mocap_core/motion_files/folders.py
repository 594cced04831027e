"""Every recording among some files and folders."""

from collections.abc import Callable, Iterable
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files.files import SUFFIXES, read_motions
from mocap_core.motion_files.options import BvhOptions
from mocap_core.takes import is_take


def read_all(
    paths: Iterable[Path], warn: Callable[[str], None], options: BvhOptions | None = None
) -> list[Motion]:
    """A file that is named must be readable. One that is found in a folder is only warned of."""
    motions = []
    for path in paths:
        if not path.is_dir() or is_take(path):
            motions += read_motions(path, options)
            continue
        before = len(motions)
        for file in sorted(path.rglob("*")):
            # macOS leaves a "._" file beside each that it copies.
            if file.is_file() and file.suffix.lower() in SUFFIXES and file.name[:2] != "._":
                try:
                    motions += read_motions(file, options)
                except MocapError as error:
                    warn(f"left out {error}")
        if len(motions) == before:
            raise MocapError(f"{path} holds no BVH, MVNX, CSV or NPZ recording")
    return motions
