"""A training corpus: one subject's clips in one NPZ file, on the skeleton they were captured on.

The axes are BVH's: metres, y up, and a T-pose facing +z when no joint is turned.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mocap_core import kinematics, limits
from mocap_core.arrays import Floats, Z, length, unit
from mocap_core.errors import BrokenFile
from mocap_core.motion import Motion
from mocap_core.motion_files import space
from mocap_core.motion_files.clip import Clip
from mocap_core.motion_files.numbers import LARGEST
from mocap_core.motion_files.options import BvhOptions
from mocap_core.motion_files.retarget import retarget
from mocap_core.poses import Poses

_QUATERNION_STEPS = 32767
# A head's zero rotation is up to 33 degrees from a level gaze, and differs between subjects.
_OPTIONS = BvhOptions(
    unit="m",
    up="y",
    forward="z",
    handedness="right",
    floor="0",
    skip_frames=0,
    rest_pose="zero",
    level_gaze=True,
)


class Segment(NamedTuple):
    """An unbroken stretch of a clip. A clip has several where glitches were cut out."""

    clip_id: str
    source_frame: int
    """The frame of the original recording at which it starts."""
    source_fps: float
    motion: Motion
    """Named by `clip_id`. Time t is the original's frame `source_frame + t * source_fps`."""


def is_corpus(archive: Mapping[str, Any]) -> bool:
    return "clip_bounds" in archive


def segments_of(archive: Mapping[str, Any]) -> list[Segment]:
    """Bones and gaze are judged from the whole subject, so every segment has the same."""
    ids, bounds = archive["clip_ids"].tolist(), archive["clip_bounds"].tolist()
    starts = archive["source_frame"].tolist()
    fps, source_fps = float(archive["fps"]), float(archive["source_fps"])
    if not (0 < fps < LARGEST and 0 < source_fps < LARGEST):
        raise BrokenFile("fps and source_fps must be frames a second")
    if not 0 < len(ids) == len(starts) == len(bounds) - 1 or bounds[0] or min(np.diff(bounds)) < 1:
        raise BrokenFile("clip_bounds does not give each clip some frames")
    poses = retarget(_clip(archive, bounds[-1], fps), "", _OPTIONS)[0].poses
    segments = []
    for id, start, (a, b) in zip(map(str, ids), starts, pairwise(bounds), strict=True):
        motion = Motion(id, np.arange(b - a) / fps, _on_the_floor(poses[a:b]))
        segments.append(Segment(id, int(start), source_fps, motion))
    return segments


def _on_the_floor(poses: Poses) -> Poses:
    """A subject's floor moves by several centimetres from one capture session to the next."""
    return replace(poses, positions=poses.positions - space.sole_height(poses) * Z)


def _clip(archive: Mapping[str, Any], frames: int, fps: float) -> Clip:
    names = tuple(map(str, archive["joint_names"]))
    parents = tuple(map(int, archive["parents"]))
    if len(names) > limits.JOINTS:
        raise BrokenFile(f"more than {limits.JOINTS} joints")
    ordered = all(0 <= parent < joint for joint, parent in enumerate(parents[1:], start=1))
    if len(parents) != len(names) or parents[:1] != (-1,) or not ordered:
        raise BrokenFile("parents must give each joint an earlier one, and the first -1")
    offsets = _array(archive, "offsets_full", len(names), 3)
    local = _array(archive, "quat", frames, len(names), 4) / _QUATERNION_STEPS
    if np.abs(length(local) - 1).max() > 0.01:
        raise BrokenFile(f"quat must hold unit quaternions times {_QUATERNION_STEPS}")
    rotations = kinematics.to_world(unit(local), parents)
    root = _array(archive, "root_pos", frames, 3)
    positions = kinematics.forward(root, rotations, offsets, parents)
    return Clip(names, parents, offsets, np.arange(frames) / fps, positions, rotations)


def _array(archive: Mapping[str, Any], name: str, *shape: int) -> Floats:
    array: Floats = archive[name].astype(float)
    if array.shape != shape:
        raise BrokenFile(f"{name} has shape {array.shape}, not {shape}")
    if not np.abs(array).max() < LARGEST:
        raise BrokenFile(f"{name} holds a value that is not a finite number")
    return array
