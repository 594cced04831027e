"""The fastest instant of each forward swing of a foot or a hand."""

import math
from collections import deque
from typing import NamedTuple

from mocap_core import quat, rig
from mocap_core.arrays import Floats
from mocap_sports.game import STEP_NS, STEP_S, Player

SPAN = 4
"""Steps over which a velocity is measured: one frame at 30 Hz, so that all rates agree."""
SLOWED = 0.93
"""The peak is past once the speed falls to this share of it. Noise makes smaller dips."""
FORWARD = 0.3
"""The share of its speed that must be ahead: a stamp or a raised arm is no swing."""
GLITCH = 30.0
"""No limb moves this many metres a second: the tracker has jumped."""


class Peak(NamedTuple):
    stamp_ns: int
    position: Floats
    velocity: Floats
    """In the world frame, metres a second."""
    effort: float
    """The speed relative to the hips, so that running adds nothing to it."""


class Swing:
    """Give it every pose of one player. It reports each peak once, a few steps after it."""

    def __init__(self, joint: str, least_effort: float) -> None:
        self._joints = [rig.index(joint), rig.index("hips")]
        self._least = least_effort
        self._path: deque[Floats] = deque(maxlen=SPAN + 1)
        self._best: Peak | None = None
        self._to_beat = 0.0
        """Within one swing, only a higher peak follows a peak."""

    def update(self, player: Player) -> Peak | None:
        lost = any(player.pose.confidences[joint] == rig.LOST for joint in self._joints)
        if player.fresh or lost:
            self._path.clear()
            self._best, self._to_beat = None, 0.0
        if not lost:
            self._path.append(player.pose.positions[self._joints])
        if len(self._path) <= SPAN:
            return None
        velocity, body = (self._path[-1] - self._path[0]) / (SPAN * STEP_S)
        x, y, z = (velocity - body).tolist()
        effort, heading = math.hypot(x, y, z), float(quat.yaw(player.pose.rotation("hips")))
        ahead = x * math.cos(heading) + y * math.sin(heading)
        swinging = effort >= self._least and ahead > FORWARD * effort
        if effort > GLITCH:
            self._best, self._to_beat = None, math.inf
        elif self._best and (not swinging or effort < SLOWED * self._best.effort):
            peak, self._best = self._best, None
            self._to_beat = peak.effort / SLOWED if swinging else 0.0
            return peak
        elif not swinging:
            self._to_beat = 0.0
        elif effort > (self._best.effort if self._best else self._to_beat):
            middle = self._path[SPAN // 2][0]
            self._best = Peak(player.stamp_ns - SPAN // 2 * STEP_NS, middle, velocity, effort)
        return None
