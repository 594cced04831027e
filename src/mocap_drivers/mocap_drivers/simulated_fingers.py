"""Made-up fingers for the simulators, since recordings on the rig have none."""

import numpy as np

from mocap_core import fingers, kinematics, quat
from mocap_core.arrays import Floats, X, Y
from mocap_core.poses import Poses
from mocap_drivers.decoding.gloves import ALONG_ARMS, PARENTS, WRISTS, thumb_turns

# A left hand in metres, roughly an adult's: each knuckle from the wrist, and two bones beyond it.
_LEFT = (
    ((0.03, 0.02, 0.0), 0.040, 0.030),
    ((0.03, 0.08, 0.0), 0.045, 0.028),
    ((0.01, 0.08, 0.0), 0.047, 0.031),
    ((-0.01, 0.08, 0.0), 0.044, 0.028),
    ((-0.03, 0.07, 0.0), 0.036, 0.022),
)
_BONES = [
    bone
    for (knuckle, a, b), along in zip(_LEFT, (fingers.THUMBS[0], Y, Y, Y, Y), strict=True)
    for bone in (knuckle, a * along, b * along)
]
_OFFSETS = np.array([(0, 0, 0), *_BONES]) * np.array([[(1, 1, 1)], [(1, -1, 1)]])
_PHASES = np.arange(2 * len(fingers.FINGERS)).reshape(2, -1) * 0.7
_THUMBS_ALONG_ARMS = quat.inverse(thumb_turns(ALONG_ARMS))


def curls(at_s: float) -> Floats:
    """(2, 15, 4) as in `HandFrame`: a wave that closes one finger after another."""
    return quat.about(X, _angles(at_s).repeat(3, axis=1))


def hands(poses: Poses, at_s: float) -> tuple[Floats, Floats]:
    """World positions (..., 2, 16, 3) and rotations of each wrist and its curling fingers."""
    # Every joint turns about x, so along a finger the angles simply add up.
    bent = quat.about(X, (_angles(at_s)[..., None] * (1, 2, 3)).reshape(2, -1))
    from_wrist = np.concatenate([quat.identity(2, 1), bent], axis=1)
    places = kinematics.forward(np.zeros(3), from_wrist, _OFFSETS, PARENTS)
    wrists = poses.rotations[..., WRISTS, None, :]
    positions = poses.positions[..., WRISTS, None, :] + quat.rotate(wrists, places)
    return positions, quat.multiply(wrists, from_wrist)


def hands_resting_along_arms(poses: Poses, at_s: float) -> tuple[Floats, Floats]:
    """The same, from a device whose thumbs are identity alongside the fingers."""
    positions, rotations = hands(poses, at_s)
    return positions, quat.multiply(rotations, _THUMBS_ALONG_ARMS)


def _angles(at_s: float) -> Floats:
    """(2, 5) radians at each joint of each finger."""
    angles: Floats = (0.5 - 0.5 * np.cos(np.pi * at_s - _PHASES)) * [[-1], [1]]
    return angles
