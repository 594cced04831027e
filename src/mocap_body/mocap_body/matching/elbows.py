"""Elbows that owe nothing to the clip.

A clip is chosen by its legs, so its arm can point anywhere, even straight away from the tracker.
Swinging it round from there flips the elbow. IK starts from the middle of the arm's range instead,
which leaves one such direction, behind the other shoulder.
"""

import numpy as np

from mocap_body.geometry import from_axes
from mocap_core import quat, rig
from mocap_core.arrays import Floats, cross, dot, unit

# A left arm in the chest's frame: toward its wrist, and the way its elbow points.
_WRIST, _ELBOW = np.array([1.0, 0.3, -0.5]), np.array([-0.4, 0.6, -1.0])
_BONES = [*rig.pair("upper_arm"), *rig.pair("lower_arm")]
_CHEST = rig.index("upper_chest")


def _at_ease() -> Floats:
    along = unit(_WRIST)
    pole = unit(_ELBOW - along * dot(_ELBOW, along))
    left = from_axes(unit(np.array([along + pole, along - pole])), cross(along, pole))
    return np.stack([left, left * (-1, 1, -1, 1)], axis=1).reshape(-1, 4)


_AT_EASE = _at_ease()


def ease(rotations: Floats) -> None:
    """Turns the upper arms and forearms of (players, 22, 4) bodies in place."""
    rotations[:, _BONES] = quat.multiply(rotations[:, _CHEST, None], _AT_EASE)
