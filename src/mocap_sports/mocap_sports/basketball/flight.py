"""One shot, from the release to the referee's call. Everything is in the court's frame."""

import math
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats, Z, cross, unit
from mocap_sports.basketball import court
from mocap_sports.game import STEP_S
from mocap_sports.physics import Ball

LONGEST_S = 6.0
"""A ball that has neither scored nor landed by now is stuck on the ring."""
NET_HALF_LIVES_S = np.array([0.012, 0.012, 0.1])
"""How fast the net slows a ball, along each axis."""
_STYLES = {"rim": "rim", "board": "bank"}


class Call(NamedTuple):
    scored: bool
    after_s: float
    """Seconds from the release."""
    style: str
    """What the ball touched first: "rim" or "bank"; if nothing, "swish" or "air"."""


class Flight:
    def __init__(self, ball: Ball) -> None:
        self.ball = ball
        self.age_s = 0.0
        self.call: Call | None = None
        self.error: tuple[float, float] | None = None
        """Metres long and to the left, as the shooter sees it, at which the ball first hit the
        ring or board or fell past the ring's height. None if it never got there."""
        self._forward = unit(-ball.position * (1, 1, 0))
        self._style: str | None = None
        self._came_up_through = False

    def step(self) -> Call | None:
        """Moves the ball on, and returns the call in the one step in which it is made."""
        before, start_s = self.ball.position, self.age_s
        contacts = self.ball.advance(STEP_S, court.SURFACES)
        self.age_s += STEP_S
        if self.call:
            if self.call.scored and self._in_net():
                self.ball.velocity = self.ball.velocity * 0.5 ** (STEP_S / NET_HALF_LIVES_S)
            return None
        for contact in contacts:
            if contact.surface == court.FLOOR.name:
                return self._decide(False, start_s + contact.after_s)
            self._style = self._style or _STYLES[contact.surface]
            self._note_error(self.ball.position)
        if (fraction := self._crossing(before, self.ball.position)) is not None:
            return self._decide(True, start_s + fraction * STEP_S)
        return self._decide(False, self.age_s) if self.age_s > LONGEST_S else None

    def _crossing(self, before: Floats, after: Floats) -> float | None:
        """How far through this step the ball scored, if it did."""
        was_above = before[2] > court.RIM.height
        if was_above == (after[2] > court.RIM.height):
            return None
        fraction = float((court.RIM.height - before[2]) / (after[2] - before[2]))
        point = before + (after - before) * fraction
        inside = math.hypot(point[0], point[1]) < court.RING_RADIUS
        if not was_above:
            self._came_up_through |= inside
            return None
        self._note_error(point)
        return fraction if inside and not self._came_up_through else None

    def _note_error(self, point: Floats) -> None:
        left = cross(Z, self._forward)
        self.error = self.error or (float(point @ self._forward), float(point @ left))

    def _decide(self, scored: bool, after_s: float) -> Call:
        self.call = Call(scored, after_s, self._style or ("swish" if scored else "air"))
        return self.call

    def _in_net(self) -> bool:
        x, y, z = self.ball.position
        return bool(
            z > court.RING_HEIGHT - court.NET_LENGTH and math.hypot(x, y) < court.RIM.radius
        )
