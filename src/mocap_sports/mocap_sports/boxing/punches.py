"""A boxer as a few spheres, and what a fist meets first on its way through them."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import TINY, Bools, Floats, unit
from mocap_core.poses import Poses
from mocap_sports.game import STEP_NS, STEP_S
from mocap_sports.swing import GLITCH, SPAN

GLOVE, HEAD, FOREARM = 0.07, 0.12, 0.05
RADII = np.array([HEAD, GLOVE, GLOVE, *[FOREARM] * 4])
"""The head, the left and right gloves, and two spheres along each forearm."""
SKULL = np.array([0.02, 0.0, 0.08])
"""The head's centre from its joint."""
KNUCKLES = 0.07
"""A glove's centre beyond the wrist."""
GUARD = 0.45
"""An arm further than this from its own head guards nothing."""
AIMED = math.cos(math.radians(45))
RECOIL = 0.1
"""How far a fist must come back before it can land again."""
HISTORY, FROZEN, OTHER_CLOCK = 240, 60, 600
"""In steps: how far back a late punch can be judged, how long after their last frame a boxer can
still be hit, and how far apart two stamps must be to have nothing to do with each other."""

_HEAD = rig.index("head")
_WRISTS = rig.pair("hand")
_ELBOWS = rig.pair("lower_arm")


class Figure(NamedTuple):
    centres: Floats
    """(7, 3) as in `RADII`."""
    known: Bools

    @classmethod
    def of(cls, pose: Poses) -> "Figure":
        known, wrists = pose.confidences > rig.LOST, pose.positions[_WRISTS]
        hands = known[_WRISTS]
        arms = hands & known[_ELBOWS]
        forearms = (wrists - pose.positions[_ELBOWS]) * arms[:, None]
        head = pose.positions[_HEAD] + quat.rotate(pose.rotations[_HEAD], SKULL)
        gloves = wrists + unit(forearms) * KNUCKLES
        return cls(
            np.concatenate([[head], gloves, wrists - forearms * 0.25, wrists - forearms * 0.7]),
            np.concatenate([[known[_HEAD]], hands, arms, arms]),
        )


class Past:
    """A boxer's last figures, one for each step."""

    def __init__(self) -> None:
        self.figures: deque[Figure] = deque(maxlen=HISTORY)
        self.stamp_ns = 0

    def as_seen(self, stamp_ns: int, latency_s: float) -> tuple[Figure, Figure] | None:
        """Before and after the step that someone saw at that stamp."""
        behind = round((self.stamp_ns - stamp_ns) / STEP_NS)
        behind = behind if abs(behind) < OTHER_CLOCK else 0
        if behind < -FROZEN:
            return None
        back = max(round(latency_s / STEP_S) + behind, 0)
        last = len(self.figures) - 1
        return self.figures[max(last - back - 1, 0)], self.figures[max(last - back, 0)]


class Landing(NamedTuple):
    blocked: bool
    position: Floats
    speed: float


class Fist:
    def __init__(self, side: rig.Side, least_speed: float) -> None:
        self._index, self._least = 1 + rig.SIDES.index(side), least_speed
        self._deepest: float | None = None
        """Since it last touched: the least that it has been in front of the other's head."""

    def land(self, own: Past, before: Figure, after: Figure) -> Landing | None:
        """What the fist's last step met, while the opponent moved from `before` to `after`."""
        if len(own.figures) <= SPAN or not after.known[0]:
            return None
        earlier, last, now = (own.figures[back] for back in (-1 - SPAN, -2, -1))
        if not all(figure.known[self._index] for figure in (earlier, last, now)):
            return None
        start, end = last.centres[self._index], now.centres[self._index]
        forward = unit((after.centres[0] - now.centres[0]) * (1, 1, 0))
        if self._deepest is not None:
            self._recoil(float((after.centres[0] - end) @ forward))
            return None
        velocity = (end - earlier.centres[self._index]) / (SPAN * STEP_S)
        speed = math.hypot(*velocity)
        # A hook goes across, but a fist on its way home is no punch.
        punching = self._least <= speed < GLITCH and velocity @ forward > -0.3 * speed
        times = sweep(start - before.centres, end - after.centres, RADII + GLOVE)
        raised = np.linalg.norm(after.centres - after.centres[0], axis=1) < GUARD
        times[1:][~(raised & before.known & after.known & punching)[1:]] = np.inf
        if times[first := int(times.argmin())] > 1:
            return None
        self._deepest = math.inf
        # Two guards that knock together have stopped no punch.
        if not punching or (first and velocity @ unit(after.centres[0] - end) < AIMED * speed):
            return None
        return Landing(first > 0, start + (end - start) * times[first], speed)

    def _recoil(self, depth: float) -> None:
        self._deepest = deepest = min(depth, math.inf if self._deepest is None else self._deepest)
        if depth > max(deepest + RECOIL, HEAD + GLOVE):
            self._deepest = None


def sweep(start: Floats, end: Floats, radii: Floats) -> Floats:
    """How far along each line (n, 3) it first closes in to its radius from 0. Over 1 is never."""
    way = end - start
    closing, square = -(start * way).sum(axis=1), (way * way).sum(axis=1) + TINY
    room = closing**2 - square * ((start * start).sum(axis=1) - radii**2)
    entry = np.maximum(closing - np.sqrt(np.maximum(room, 0)), 0) / square
    return np.where((room >= 0) & (closing > 0), entry, np.inf)
