"""Reads a motion file by its content."""

from dataclasses import dataclass, field
from pathlib import Path

from mocap_core import text_files
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import bvh_reader
from mocap_core.motion_files.options import BvhOptions
from mocap_core.motion_files.problems import BrokenFile
from mocap_core.motion_files.retarget import Findings, retarget

_SUFFIXES = (".bvh", ".mvnx", ".csv", ".npz", ".xz")


@dataclass(frozen=True, eq=False)
class Recording:
    format: str
    motions: list[Motion]
    findings: list[Findings] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def performer_name(path: Path) -> str:
    while path.suffix.lower() in _SUFFIXES:
        path = path.with_suffix("")
    return path.name


def read_motions(path: Path, options: BvhOptions | None = None) -> list[Motion]:
    return read_recording(path, options).motions


def read_recording(path: Path, options: BvhOptions | None = None) -> Recording:
    text = text_files.read_text(path)
    try:
        clips, warnings = bvh_reader.read_bvh(text)
        done = [retarget(clip, performer_name(path), options or BvhOptions()) for clip in clips]
    except BrokenFile as error:
        raise MocapError(f"{path}:{error.line}: {error}") from None
    return Recording("BVH", [m for m, _ in done], [f for _, f in done], warnings)
