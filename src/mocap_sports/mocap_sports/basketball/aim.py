"""From a player's push to the ball's velocity and spin. Everything is in the court's frame."""

import math

import numpy as np

from mocap_core.arrays import Floats, Z, cross, length, unit
from mocap_sports.basketball import court
from mocap_sports.physics import GRAVITY, Ball

BACKSPIN = 2 * math.tau
"""Two turns a second, in radians."""
FASTEST = 16.0
"""Metres a second: enough for a throw from the far end of a court."""
ENTRY_DEGREES = 47.0
LEAST_ARC = 0.7
"""Metres by which the ideal shot rises above the ring, so that a close one clears it."""


def launch(position: Floats, push: Floats, gain: float, assist: float) -> Ball:
    """The ball as it leaves `position`, for a wrist whose velocity was `push`."""
    velocity = push * min(gain, FASTEST / length(push).item())
    if assist:
        velocity = velocity + (ideal_velocity(position) - velocity) * assist
    return Ball(court.BALL, position, velocity, backspin(velocity))


def backspin(velocity: Floats) -> Floats:
    return unit(cross(velocity, Z)) * BACKSPIN


def ideal_velocity(position: Floats) -> Floats:
    """The velocity that drops the ball through the middle of the ring, with drag and lift."""
    target = Z * court.RING_HEIGHT
    way = target - position
    seconds = _flight_time(math.hypot(way[0], way[1]), float(way[2]))
    velocity: Floats = way / seconds + Z * (GRAVITY * seconds / 2)
    # The air changes a vacuum's answer by a fraction, so each correction leaves a fraction.
    for _ in range(12):
        ball = Ball(court.BALL, position, velocity, backspin(velocity))
        for _ in range(40):
            ball.advance(seconds / 40)
        error = target - ball.position
        velocity = velocity + error / seconds
        if np.abs(error).max() < 0.002:
            break
    return velocity


def _flight_time(distance: float, rise: float) -> float:
    # Nobody scores from further, and the arc would be too high to compute in 40 steps.
    distance = min(distance, 30.0)
    for_entry = math.sqrt(2 * max(rise + distance * math.tan(math.radians(ENTRY_DEGREES)), 0))
    apex = max(rise, 0) + LEAST_ARC
    for_arc = math.sqrt(2 * apex) + math.sqrt(2 * (apex - rise))
    return max(for_entry, for_arc) / math.sqrt(GRAVITY)
