"""Straightens a clip that bows, for a player who stands tall.

The body hangs from the head's tracker, so with straight legs the bow would lift it off the ground.
"""

import numpy as np

from mocap_body.curves import clamp
from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z

LEAST_BOW = 0.02
"""How far below upright the head may stay. The last of a lean is much angle for little height."""

_HEAD, _CHEST = rig.index("head"), rig.index("upper_chest")
_BONES, _SPINE = slice(1, _HEAD + 1), slice(1, _HEAD)
_ARMS = slice(_HEAD + 1, rig.index("left_upper_leg"))


def straighten(
    rotations: Floats, offsets: Floats, height: Floats, wanted: Floats, standing: Floats
) -> Floats:
    """Turns (players, 22, 4) `rotations` in place, and returns how much higher each head is.

    The heads are at `height`, and at `standing` when straight. The knees make up what they can of
    the way to `wanted`.
    """
    before = _tallness(rotations, offsets)
    bow = np.maximum(offsets[:, _BONES, 2].sum(axis=1) - before, LEAST_BOW)
    in_knees = np.maximum(standing - height - bow, 0)
    gain = clamp(wanted - height - in_knees, 0.0, bow - LEAST_BOW)
    if not gain.any():
        return gain
    upright = quat.about(Z, quat.yaw(rotations[:, :1]))
    share = 1 - np.sqrt(1 - gain / bow)  # A head drops by about the square of the angle
    chest = rotations[:, _CHEST].copy()
    rotations[:, _SPINE] = quat.slerp(rotations[:, _SPINE], upright, share[:, None])
    turn = quat.multiply(rotations[:, _CHEST], quat.inverse(chest))
    rotations[:, _ARMS] = quat.multiply(turn[:, None], rotations[:, _ARMS])
    return _tallness(rotations, offsets) - before


def _tallness(rotations: Floats, offsets: Floats) -> Floats:
    """The head's height above the hips."""
    heights: Floats = quat.rotate(rotations[:, :_HEAD], offsets[:, _BONES])[..., 2].sum(axis=1)
    return heights
