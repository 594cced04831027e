"""Going from one movement to another without a snap.

The new movement plays at once, plus its difference from the last pose shown, which fades. A
cross-fade would flip whenever a moving joint passed half a turn from where it was.
"""

import numpy as np

from mocap_core import kinematics, quat
from mocap_core.poses import Poses

SHORTEST_S = 0.6
LONGEST_S = 3.0
GLIDE_M_S = 1.4
"""A walking pace: a body that has further to go takes longer."""


class Blend:
    def __init__(self, shown: Poses, wanted: Poses, now_s: float, least_s: float) -> None:
        self._root = shown.position("hips") - wanted.position("hips")
        self._bones = shown.offsets() - wanted.offsets()
        before, after = (kinematics.to_local(each.rotations) for each in (shown, wanted))
        self._turns = quat.to_rotvec(quat.multiply(before, quat.inverse(after)))
        self._start_s = now_s
        self._seconds = min(max(float(np.linalg.norm(self._root)) / GLIDE_M_S, least_s), LONGEST_S)

    def apply(self, wanted: Poses, now_s: float) -> Poses:
        done = (now_s - self._start_s) / self._seconds
        if done >= 1:
            return wanted
        left = 1 - done * done * (3 - 2 * done)
        local = kinematics.to_local(wanted.rotations)
        return Poses.from_rotations(
            wanted.position("hips") + self._root * left,
            kinematics.to_world(quat.multiply(quat.from_rotvec(self._turns * left), local)),
            wanted.offsets() + self._bones * left,
            wanted.confidences,
        )
