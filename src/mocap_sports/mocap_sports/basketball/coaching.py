"""What a coach would note of a shot. Everything is in the court's frame."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, Z, cross, unit
from mocap_sports import vectors
from mocap_sports.basketball import court
from mocap_sports.basketball.body import Past
from mocap_sports.physics import Ball

_STRIDE_S = 1 / 30
_LEGS = [[rig.index(f"{s}_{j}") for j in ("lower_leg", "upper_leg", "foot")] for s in rig.SIDES]
_ARMS = [[rig.index(f"{s}_{j}") for j in ("lower_arm", "upper_arm", "hand")] for s in rig.SIDES]


class Descent(NamedTuple):
    """Where a ball that touches nothing comes down to a height, or else to the floor."""

    position: Floats
    velocity: Floats
    high_enough: bool
    nearest: Floats
    """`position` if it was high enough, and otherwise the top of its arc."""


def descent(ball: Ball, height: float = court.RING_HEIGHT) -> Descent:
    ball, top = replace(ball), ball.position
    while True:
        position, velocity = ball.position, ball.velocity
        top = position if position[2] > top[2] else top
        ball.advance(_STRIDE_S)
        for level in (height, ball.type.radius):
            above, below = position[2] - level, level - ball.position[2]
            if below > 0 and (above >= 0 or level != height):
                # Nearly a straight line for so short a time, so fly that share of it again.
                ball.position, ball.velocity = position, velocity
                ball.advance(float(_STRIDE_S * above / (above + below)) if above > 0 else 0.0)
                reached = level == height
                nearest = ball.position if reached else top
                return Descent(ball.position, ball.velocity, reached, nearest)


def of_flight(ball: Ball, landing: Descent) -> dict[str, float]:
    """By the names of the fields of `mocap_msgs/Shot`."""
    forward = unit(-ball.position * (1, 1, 0))
    return {
        "release_height": float(ball.position[2]),
        "release_angle": vectors.elevation(ball.velocity.tolist()),
        "speed": float(np.linalg.norm(ball.velocity)),
        "entry_angle": -vectors.elevation(landing.velocity.tolist()) * landing.high_enough,
        "miss_long": float(landing.nearest @ forward),
        "miss_left": float(landing.nearest @ cross(Z, forward)),
    }


def of_body(past: Past, side: int) -> dict[str, float]:
    """Likewise. A leg that was lost throughout has no angle."""
    leg = _LEGS[side]
    dip = [
        vectors.angle_at(*(body.joints[joint] for joint in leg))
        for body in past.bodies
        if min(body.confidences[joint] for joint in leg) > rig.LOST
    ]
    elbow = vectors.angle_at(*(past.now.joints[joint] for joint in _ARMS[side]))
    return ({"knee_angle": min(dip)} if dip else {}) | {"elbow_angle": elbow}
