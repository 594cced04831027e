"""Motions as NumPy arrays, exactly. Any NumPy can load the file, with no pickle."""

import zipfile
from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np

from mocap_core import npz_files, rig
from mocap_core.errors import BrokenFile
from mocap_core.motion import Motion
from mocap_core.motion_files import corpus
from mocap_core.motion_files.numbers import LARGEST
from mocap_core.motion_files.reels import Reel
from mocap_core.poses import Poses

FORMAT = "mocap-motion"
VERSION = 1

_FRAME_SHAPES = {
    "times": (),
    "positions": (rig.COUNT, 3),
    "rotations": (rig.COUNT, 4),
    "confidences": (rig.COUNT,),
}
PASSES = len(_FRAME_SHAPES)
"""How often `write_npz` goes through the frames."""


def write_npz(file: IO[bytes], reels: Sequence[Reel]) -> None:
    """Performer i has the frames from `bounds[i]` to `bounds[i + 1]`."""
    bounds = np.cumsum([0, *(reel.frames for reel in reels)])
    labels = {
        "format": FORMAT,
        "version": VERSION,
        "rig": rig.NAME,
        "joints": rig.JOINTS,
        "parents": rig.PARENTS,
        "performers": [reel.performer for reel in reels],
        "bounds": bounds,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, value in labels.items():
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, np.asarray(value))
        for name, shape in _FRAME_SHAPES.items():
            header = {"descr": "<f8", "fortran_order": False, "shape": (int(bounds[-1]), *shape)}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array_header_1_0(entry, header)
                for reel in reels:
                    for frames in reel.frame_arrays():
                        entry.write(frames[name].astype("<f8").tobytes())


def read_npz(content: bytes) -> tuple[list[Motion], list[corpus.Segment]]:
    """The motions, and where each came from if the file is a corpus."""
    with npz_files.opened(content) as archive:
        if corpus.is_corpus(archive):
            segments = corpus.segments_of(archive)
            return [segment.motion for segment in segments], segments
        return _motions(archive), []


def _motions(archive: Mapping[str, Any]) -> list[Motion]:
    if "format" not in archive or str(archive["format"]) != FORMAT:
        raise BrokenFile("this archive was not written by mocap convert")
    if (version := int(archive["version"])) != VERSION:
        raise BrokenFile(f"the file is version {version}; this mocap reads version {VERSION}")
    if str(archive["rig"]) != rig.NAME:
        raise BrokenFile(f"the rig is {str(archive['rig'])!r}, not {rig.NAME!r}")
    performers, bounds = archive["performers"], archive["bounds"].tolist()
    if (
        len(bounds) != len(performers) + 1
        or len(bounds) < 2
        or np.diff(bounds).min() < 1
        or bounds[0]
    ):
        raise BrokenFile("bounds does not give each performer some frames")
    arrays = {name: archive[name].astype(float, copy=False) for name in _FRAME_SHAPES}
    for name, shape in _FRAME_SHAPES.items():
        if arrays[name].shape != (bounds[-1], *shape):
            raise BrokenFile(f"{name} has shape {arrays[name].shape}, not {(bounds[-1], *shape)}")
        if not np.abs(arrays[name]).max() < LARGEST:
            raise BrokenFile(f"{name} holds a value that is not a finite number")
    times = arrays.pop("times")
    poses = Poses(**arrays)
    if not poses.is_valid():
        raise BrokenFile("a rotation is not a unit quaternion")
    motions = []
    for performer, start, stop in zip(performers, bounds, bounds[1:], strict=False):
        if np.any(np.diff(times[start:stop]) <= 0):
            raise BrokenFile(f"the times of {str(performer)!r} do not increase")
        motions.append(Motion(str(performer), times[start:stop], poses[start:stop]))
    return motions
