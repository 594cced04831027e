"""Any number of avatars, each playing real motion."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mocap_bringup.clip_cache import cached_clips
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses

RATE = 60
SPACING_M = 2.0
PER_ROW = 25


def default_clips() -> list[Path]:
    folder = os.environ.get("MOCAP_DATA")
    clips = sorted(Path(folder, "cmu", "bvh").glob("*.bvh*")) if folder else cached_clips()
    if not clips:
        raise MocapError("this needs real motion: run mocap data first, or pass --clips")
    return clips


class Crowd:
    """Avatars take the clips in turn, each from its own start, forward and then backward."""

    def __init__(self, clips: Sequence[Path]) -> None:
        motions = [motion for clip in clips for motion in read_motions(clip)]
        if min(motion.duration for motion in motions) < 0.5:
            raise MocapError("each clip must last at least half a second")
        played = [motion.at(np.arange(0, motion.duration, 1 / RATE)) for motion in motions]
        self._lengths = np.array([len(poses) for poses in played])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._poses = Poses(
            *(
                np.concatenate([getattr(poses, part) for poses in played], dtype=np.float32)
                for part in ("positions", "rotations", "confidences")
            )
        )

    def at(self, time: float, avatars: int) -> Poses:
        avatar = np.arange(avatars)
        clip = avatar % len(self._lengths)
        last = self._lengths[clip] - 1
        frame = last - np.abs((math.floor(time * RATE + 0.5) + 37 * avatar) % (2 * last) - last)
        poses = self._poses[self._starts[clip] + frame]
        poses.positions[..., 0] += (SPACING_M * (avatar // PER_ROW))[:, None]
        poses.positions[..., 1] += (SPACING_M * (avatar % PER_ROW))[:, None]
        return poses
