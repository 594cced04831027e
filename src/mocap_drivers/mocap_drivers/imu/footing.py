"""Where a body is, from its rotations alone: whatever it stands on does not move."""

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z
from mocap_core.poses import Poses

# Chosen on the walks of the CMU training subjects; docs/performance.md has the held-out errors.
HEIGHT_SCALE = 0.01
"""Metres above the lowest point at which another is e times less likely to bear the weight."""
SPEED_SCALE = 0.15
"""Likewise, m/s between the body's speed and the speed that it would have if that point were still.
Height alone will not do: a swinging foot clears the floor by less than a sensor's error."""
MEMORY_S = 0.05
"""Half-life of the body's remembered velocity."""

FASTEST = 12.0
"""Metres a second. Any faster is a sensor's glitch."""
LONGEST_STEP_S = 0.5
_FEET = rig.pair("foot")
_TOES = rig.pair("toes")
_TOE_HEIGHT = float(Poses.t_pose().positions[_TOES[0], 2])


class Footing:
    """Follows the heels and the balls of the feet, starting above the origin."""

    def __init__(self, offsets: Floats) -> None:
        self._heels = offsets[_TOES] * Z
        self._place, self._velocity = np.zeros(2), np.zeros(2)
        self._soles: Floats | None = None

    def hips(self, pose: Poses, step_s: float) -> Floats:
        """The position of the hips, given the pose about hips at the origin."""
        heels = pose.positions[_FEET] + quat.rotate(pose.rotations[_FEET], self._heels)
        soles = np.concatenate([heels, pose.positions[_TOES]])
        if self._soles is not None and 0 < step_s < LONGEST_STEP_S:
            velocities = (self._soles - soles)[:, :2] / step_s
            surprise = np.hypot(*(velocities - self._velocity).T)
            cost = (soles + self._soles)[:, 2] / 2 / HEIGHT_SCALE + surprise / SPEED_SCALE
            weights = np.exp(cost.min() - cost)
            velocity = weights @ velocities / weights.sum()
            if np.hypot(*velocity) > FASTEST:
                velocity = self._velocity
            self._place = self._place + velocity * step_s
            self._velocity = velocity + (self._velocity - velocity) * 0.5 ** (step_s / MEMORY_S)
        self._soles = soles
        return np.append(self._place, _TOE_HEIGHT - _lowest(pose, soles))

    def lift(self) -> None:
        """The next pose differs from the last for some reason other than movement."""
        self._soles = None


def _lowest(pose: Poses, soles: Floats) -> float:
    """The lowest point, which is no sole when the performer kneels or lies."""
    return float(min(soles[:, 2].min(), pose.positions[:, 2].min()))
