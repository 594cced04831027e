"""The poses in which a performer calibrates."""

import math

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X


def _arms_down() -> Floats:
    rotations = quat.identity(rig.COUNT)
    for side, turn in zip(rig.SIDES, (-math.pi / 2, math.pi / 2), strict=True):
        for bone in ("upper_arm", "lower_arm", "hand"):
            rotations[rig.index(f"{side}_{bone}")] = quat.about(X, turn)
    return rotations


STANCES = {"t": quat.identity(rig.COUNT), "n": _arms_down()}
"""(22, 4) world rotations facing +x: arms out with palms down, or hanging with palms inward."""
