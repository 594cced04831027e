"""Two-bone IK for all four limbs at once, with elbows and knees as hinges within human limits.

These limbs are straight at rest. That allows plain angles, which cost less than `limbs.reach`.
"""

import numpy as np

from mocap_body.curves import clamp
from mocap_body.limbs import ARMS, LEGS
from mocap_core import quat, rig
from mocap_core.arrays import Floats, cross, dot, length, unit

ROOTS, MIDDLES, ENDS = np.concatenate([ARMS.joints, LEGS.joints]).T
"""Both arms, then both legs."""

NEARLY_STRAIGHT = 0.08  # Radians of bend below which a limb shows no plane

_ALONG = unit(rig.REST_OFFSETS[MIDDLES])
_AXES = np.concatenate([ARMS.axes, LEGS.axes])
_INWARD = cross(_AXES, _ALONG)
_TIGHTEST = np.cos(np.repeat([ARMS.most_bend, LEGS.most_bend], 2))


def bend(rotations: Floats, offsets: Floats, to_ends: Floats) -> None:
    """Turns each limb's two bones in place, to span `to_ends` (players, 4, 3) if it can."""
    upper, lower = length(offsets[:, MIDDLES])[..., 0], length(offsets[:, ENDS])[..., 0]
    joint = quat.multiply(quat.inverse(rotations[:, ROOTS]), rotations[:, MIDDLES])
    bone = quat.rotate(joint, _ALONG)
    ahead, inward, askew = (dot(bone, axis)[..., 0] for axis in (_ALONG, _INWARD, _AXES))

    # The limb stays in the plane in which it is bent, and the upper bone rolls to suit. Captured
    # skeletons differ in this: CMU's elbows turn about an axis 30 degrees from the rig's.
    roll = np.arctan2(askew, np.maximum(inward, 0) + NEARLY_STRAIGHT)
    twist = 2 * np.arctan2(dot(joint[..., :3], _ALONG)[..., 0], joint[..., 3]) - roll
    opening = np.arctan2(
        lower * (inward * np.cos(roll) + askew * np.sin(roll)), upper + lower * ahead
    )
    limb = quat.multiply(rotations[:, ROOTS], _turns(_ALONG, roll, _AXES, opening))
    limb = quat.multiply(quat.between(quat.rotate(limb, _ALONG), to_ends), limb)

    cosine = (dot(to_ends, to_ends)[..., 0] - upper**2 - lower**2) / (2 * upper * lower)
    angle = np.arccos(clamp(cosine, _TIGHTEST, 1.0))
    opening = np.arctan2(lower * np.sin(angle), upper + lower * np.cos(angle))
    rotations[:, ROOTS] = quat.multiply(limb, quat.about(_AXES, -opening))
    rotations[:, MIDDLES] = quat.multiply(limb, _turns(_AXES, angle - opening, _ALONG, twist))


def _turns(first: Floats, by: Floats, second: Floats, then_by: Floats) -> Floats:
    return quat.multiply(quat.about(first, by), quat.about(second, then_by))
