"""From a player's push to the ball's velocity and spin. Everything is in the court's frame."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats, Z, cross, unit
from mocap_sports import vectors
from mocap_sports.basketball import carry, coaching, court, shot_rule
from mocap_sports.basketball.body import Past
from mocap_sports.basketball.shot_rule import Release
from mocap_sports.physics import GRAVITY, Ball
from mocap_sports.vectors import Vector

BACKSPIN = 2 * math.tau
"""The ideal shot's: two turns a second, in radians."""
MOST_SPIN = 3 * math.tau
FASTEST = 16.0
"""Metres a second: enough for a throw from the far end of a court."""
LAYUP_GAIN = 1.35
PASS_GAIN = 2.2
"""The ball's speed over the push's, in BallPlay's three lay-ups and its one pass."""
PASS_CONE = 25.0
"""A pass that points within this many degrees of a player is meant for them."""
ENTRY_DEGREES = 47.0
LEAST_ARC = 0.7
"""Metres by which the ideal shot rises above the ring, so that a close one clears it."""


class Throw(NamedTuple):
    """A shot as the player made it, before any calibration or assistance."""

    position: Vector
    velocity: Vector
    spin: Vector


def throw_of(past: Past, release: Release, gain: float) -> Throw:
    """The gain stands in for the wrist and fingers, so it does not multiply the player's run."""
    side, push, _, ago = release.stroke
    velocity = vectors.add(past.travel(ago), push, LAYUP_GAIN if release.style == "layup" else gain)
    # The ball rolls off the fingers, so it turns against the hand: a flick gives backspin.
    flick = shot_rule.hand_spin(past, side)
    spin = vectors.add(vectors.ZERO, flick, -MOST_SPIN / max(math.hypot(*flick), MOST_SPIN))
    position = carry.carried(past.now, side)
    if release.style == "layup":  # It leaves the fingertips, whichever way the palm has turned
        position = vectors.add(past.now.arms[side].hand, vectors.UP, court.BALL.radius)
    return Throw(position, velocity, spin)


def launch(throw: Throw, assist: float = 0.0) -> Ball:
    position, velocity, spin = map(np.array, throw)
    velocity *= FASTEST / max(math.hypot(*velocity), FASTEST)
    if assist:
        ideal = ideal_velocity(position)
        velocity += (ideal - velocity) * assist
        spin += (backspin(ideal) - spin) * assist
    return Ball(court.BALL, position, velocity, spin)


def speed_to_score(throw: Throw, elevation: float) -> float | None:
    """What would carry the ball to the ring's centre at this angle. None if it is too flat."""
    x, y, z = throw.position
    distance, rise, up = math.hypot(x, y), court.RING_HEIGHT - z, math.radians(elevation)
    # Only a ball that is well past the top of its arc can drop in.
    if not 0 < elevation < 85 or distance * math.tan(up) < max(2.1 * rise, 0.1):
        return None
    way = np.array(vectors.aimed(vectors.heading(throw.velocity), elevation))
    speed = distance / math.cos(up) * math.sqrt(GRAVITY / 2 / (distance * math.tan(up) - rise))
    for _ in range(12):
        if speed > FASTEST:
            return None
        landing = coaching.descent(launch(throw._replace(velocity=(way * speed).tolist())))
        reach = max(math.dist(landing.nearest[:2], (x, y)), 0.5 * distance)
        if abs(reach - distance) < 0.003:
            break
        # The range grows with about the third power of the speed.
        speed *= (distance / reach) ** (1 / 3)
    return speed


def passed(position: Vector, push: Vector, targets: Iterable[Vector]) -> Ball:
    """A pass keeps the player's own speed. If that can reach whoever it is meant for, it does."""
    velocity = vectors.add(vectors.ZERO, push, min(PASS_GAIN, FASTEST / math.hypot(*push)))
    ways = [vectors.between(position, target) for target in targets]
    way = min(ways, key=lambda way: abs(vectors.turn(push, way)), default=None)
    if way and abs(vectors.turn(push, way)) < PASS_CONE:
        speed, distance = math.hypot(*velocity), math.hypot(way[0], way[1])
        # The flatter of the two arcs, or if there is none, the one that goes furthest.
        spare = speed**4 - GRAVITY * (GRAVITY * distance**2 + 2 * way[2] * speed**2)
        up = math.atan2(speed**2 - math.sqrt(spare), GRAVITY * distance) if spare > 0 else 0.7
        velocity = vectors.aimed(vectors.heading(way), math.degrees(up), speed)
    return Ball(court.BALL, np.array(position), np.array(velocity))


def backspin(velocity: Floats) -> Floats:
    return unit(cross(velocity, Z)) * BACKSPIN


def ideal_velocity(position: Floats) -> Floats:
    """The velocity that drops the ball through the middle of the ring, with drag and lift."""
    target = Z * court.RING_HEIGHT
    way = (target - position).clip(-100, 100)
    seconds = _flight_time(math.hypot(way[0], way[1]), float(way[2]))
    velocity: Floats = way / seconds + Z * (GRAVITY * seconds / 2)
    # The air changes a vacuum's answer by a fraction, so each correction leaves a fraction.
    for _ in range(12):
        ball = Ball(court.BALL, position, velocity, backspin(velocity))
        for _ in range(40):
            ball.advance(seconds / 40)
        error = target - ball.position
        velocity = velocity + error / seconds
        # From outside any court there is no answer, and the corrections would grow without end.
        velocity *= 2 * FASTEST / max(math.hypot(*velocity), 2 * FASTEST)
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
