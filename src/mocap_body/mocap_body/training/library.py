"""Recordings made ready to train on: one rate, one size, and each with its mirror image."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_body.evaluation.contacts import planted
from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, length
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses

RATE = 60
SHORTEST_S = 0.5

_OTHER_SIDE = [
    rig.index(joint.replace("left", "#").replace("right", "left").replace("#", "right"))
    for joint in rig.JOINTS
]
_FLIP = np.array([1, -1, 1], np.float32)
_FLIP_ROTATION = np.array([-1, 1, -1, 1], np.float32)
_LIMB_ENDS = ("lower_arm", "hand", "lower_leg", "foot")


class Clip(NamedTuple):
    """A recording at `RATE`, scaled so that its performer is of average height."""

    bones: Floats
    """(frames, 22, 3) from each joint's parent, in the world. Row 0 is the hips' position."""
    rotations: Floats
    """(frames, 22, 4), with no change of sign between frames."""
    planted: Bools
    """(frames, 4), as `evaluation.contacts.planted` gives."""
    offsets: Floats

    def mirrored(self) -> "Clip":
        return Clip(
            self.bones[:, _OTHER_SIDE] * _FLIP,
            self.rotations[:, _OTHER_SIDE] * _FLIP_ROTATION,
            self.planted[:, [1, 0, 3, 2]],
            self.offsets[_OTHER_SIDE] * _FLIP,
        )


class Library:
    def __init__(self, motions: Sequence[Motion]) -> None:
        usable = [motion for motion in motions if _is_usable(motion)]
        if not usable:
            raise MocapError(
                f"nothing to train on: no recording shows a whole body for {SHORTEST_S} s"
            )
        self.left_out = [motion.performer for motion in motions if not _is_usable(motion)]
        originals = [_clip(motion) for motion in usable]
        self.clips = originals + [clip.mirrored() for clip in originals]

        # Clips with the same bones are one performer's.
        performers = defaultdict(list)
        for index, motion in enumerate(usable):
            performers[round(motion.head_height, 4)].append(index)
        minutes = sum(np.ptp(motion.times) for motion in usable) / 60
        self.about = f"{minutes:.1f} minutes; clips: {len(usable)}, performers: {len(performers)}"
        self.offsets = _middling([originals[own[0]].offsets for own in performers.values()])

        # Four times the footage gives a performer only twice the say.
        shares = np.array([len(clip.bones) for clip in originals], float)
        for own in performers.values():
            shares[own] /= np.sqrt(shares[own].sum())
        self.shares = np.tile(shares, 2) / (2 * shares.sum())


def _is_usable(motion: Motion) -> bool:
    ends = [rig.index(f"{side}_{joint}") for side in rig.SIDES for joint in ("hand", "foot")]
    measured = motion.poses.confidences[:, [rig.index("head"), *ends]] > rig.INFERRED
    return bool(measured.all() and np.ptp(motion.times) >= SHORTEST_S)


def _clip(motion: Motion) -> Clip:
    times = motion.steady_times(RATE)
    poses = motion.at(times)
    positions = poses.positions * rig.REST_HEAD_HEIGHT / motion.head_height
    positions[..., :2] -= positions[0, 0, :2].copy()
    poses = Poses(positions, poses.rotations, poses.confidences)
    bones = positions - positions[:, rig.PARENTS]
    bones[:, 0] = positions[:, 0]
    rotations = poses.rotations.astype(np.float32)
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=-1, keepdims=True) < 0, -1, 1)
    rotations[1:] *= np.cumprod(flips, axis=0)
    contacts = planted(Motion("", times, poses))
    return Clip(bones.astype(np.float32), rotations, contacts, poses[0].offsets())


def _middling(builds: list[Floats]) -> Floats:
    """The median of these offsets: symmetric, straight-limbed and of average height."""
    offsets = np.median([*builds, *(each[_OTHER_SIDE] * _FLIP for each in builds)], axis=0)
    for joint in (rig.index(f"{side}_{end}") for side in rig.SIDES for end in _LIMB_ENDS):
        straight = rig.REST_OFFSETS[joint]
        offsets[joint] = straight * length(offsets[joint]) / length(straight)
    standing = Poses.from_rotations(np.zeros(3), quat.identity(rig.COUNT), offsets)
    sized: Floats = offsets * rig.REST_HEAD_HEIGHT / standing.standing_head_height()
    return sized
