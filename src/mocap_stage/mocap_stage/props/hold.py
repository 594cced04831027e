"""One person's hold on a prop: where they have put it, and how fast it was going."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats

LAPSES_S = 2.0
REJOINING_S = 5.0
"""For so long after a restart, DDS may not yet bring us a holder's moves."""
LONGEST_GLIDE_S = 0.1
SWING_S = 0.1
"""A throw's velocity is the mean over at least this long, which evens out a hand's jitter."""
PAUSE_S = 0.3
"""A hand that sent nothing for this long was not throwing."""
FASTEST_THROW = 15.0
"""Metres a second."""


class Place(NamedTuple):
    position: Floats
    rotation: Floats
    size: float

    def toward(self, goal: "Place", fraction: float) -> "Place":
        return Place(
            self.position + (goal.position - self.position) * fraction,
            quat.slerp(self.rotation, goal.rotation, fraction),
            self.size + (goal.size - self.size) * fraction,
        )


class Hold:
    """`now_s` is the time of arrival, and `stamp_s` that of capture."""

    def __init__(self, person: str, now_s: float) -> None:
        self.person, self.heard_s = person, now_s
        self.goal: tuple[str, Place] | None = None
        """The prop that was last moved, and where to."""
        self._due_s = now_s
        self._path: deque[tuple[float, Floats]] = deque(maxlen=64)

    def move(self, prop: str, place: Place, stamp_s: float, now_s: float) -> None:
        if self.goal and self.goal[0] != prop:
            self._path.clear()
        gap_s = stamp_s - self._path[-1][0] if self._path else 0.0
        self.heard_s = now_s
        if -PAUSE_S < gap_s < 0:  # It was overtaken
            return
        if not 0 < gap_s <= PAUSE_S:
            self._path.clear()
        self._path.append((stamp_s, place.position))
        self.goal, self._due_s = (prop, place), now_s + min(max(gap_s, 0), LONGEST_GLIDE_S)

    def glide(self, from_s: float, to_s: float) -> float:
        """The share of the way to the goal to cover, so as to be there when the next one comes."""
        return 1.0 if to_s >= self._due_s else (to_s - from_s) / (self._due_s - from_s)

    def velocity(self, now_s: float) -> Floats:
        if len(self._path) < 2 or now_s - self.heard_s > PAUSE_S:
            return np.zeros(3)
        last_s, last = self._path[-1]
        earlier = (each for each in reversed(self._path) if each[0] <= last_s - SWING_S)
        first_s, first = next(earlier, self._path[0])
        return throwable((last - first) / (last_s - first_s))


def throwable(velocity: Floats) -> Floats:
    speed = math.hypot(*velocity)
    return velocity * (FASTEST_THROW / max(speed, FASTEST_THROW)) if speed < 1e9 else np.zeros(3)
