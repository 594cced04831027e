"""A pose as gestures see it: where each limb points, whoever it is and wherever they face."""

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, unit

LIMBS = {
    "left arm": ("left_upper_arm", "left_lower_arm", "left_hand"),
    "right arm": ("right_upper_arm", "right_lower_arm", "right_hand"),
    "left leg": ("left_upper_leg", "left_lower_leg", "left_foot"),
    "right leg": ("right_upper_leg", "right_lower_leg", "right_foot"),
    "trunk": ("hips", "upper_chest", "head"),
}
"""Two bones each."""
SIZE = len(LIMBS) * 2 * 3
RATE = 30
"""Shapes a second, whatever the source's own rate."""

_CHAINS = np.array([[rig.index(joint) for joint in chain] for chain in LIMBS.values()])
_STARTS, _ENDS = _CHAINS[:, :-1].ravel(), _CHAINS[:, 1:].ravel()
_LEFT, _RIGHT = _CHAINS[[0, 2], 0], _CHAINS[[1, 3], 0]


def shapes_of(positions: Floats) -> Floats:
    """(..., 22, 3) to (..., `SIZE`): each bone's direction as forward, left and up.

    It takes no rotations, on whose roll devices disagree.
    """
    bones = unit(positions[..., _ENDS, :] - positions[..., _STARTS, :])
    left = unit((positions[..., _LEFT, :2] - positions[..., _RIGHT, :2]).sum(-2, keepdims=True))
    x, y, cos, sin = bones[..., 0], bones[..., 1], left[..., 1], -left[..., 0]
    turned = np.stack([x * cos + y * sin, y * cos - x * sin, bones[..., 2]], axis=-1)
    return turned.reshape(*positions.shape[:-2], SIZE)


def limbs_known(confidences: Floats) -> Floats:
    """(..., 22) to (..., limbs): 1 if none of the limb's joints is lost, and else 0."""
    known: Floats = (confidences[..., _CHAINS] > rig.LOST).all(axis=-1).astype(float)
    return known
