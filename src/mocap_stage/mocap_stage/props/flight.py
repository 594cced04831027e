"""How a free prop falls and lands. Each arc is exact, so the rate of steps changes nothing."""

import math

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats, Z
from mocap_stage.props.settings import CYLINDER, SPHERE

GRAVITY = 9.81
GRIP = 0.6
"""The share of its speed along the floor that a landing leaves."""
RESTS_BELOW = 0.3
"""Metres a second. A slower rebound would rise less than 5 mm."""


def fly(height: float, velocity: Floats, bounce: float, seconds: float) -> tuple[Floats, Floats]:
    """How far a thing `height` above the floor moves, and its velocity then, which is 0 at rest."""
    shift, velocity = Z * max(-height, 0.0), velocity.copy()
    while True:
        above = max(height + shift[2], 0.0)
        impact = math.sqrt(velocity[2] ** 2 + 2 * GRAVITY * above)
        landing_s = (velocity[2] + impact) / GRAVITY
        step_s = min(seconds, landing_s)
        shift += velocity * step_s - Z * GRAVITY * step_s**2 / 2
        if seconds < landing_s:
            return shift, velocity - Z * GRAVITY * seconds
        if bounce * impact < RESTS_BELOW:
            return shift, np.zeros(3)
        velocity = np.array([*velocity[:2] * GRIP, bounce * impact])
        seconds -= landing_s


def depth(shape: str, rotation: Floats, size: float) -> float:
    """Metres from a shape's centre down to its lowest point."""
    if shape == SPHERE:
        return size / 2
    x, y, z = map(float, np.abs(_up(rotation)))
    return size / 2 * (z + (math.hypot(x, y) if shape == CYLINDER else x + y))


def tilt(shape: str, rotation: Floats) -> Floats:
    """The least turn, as a rotation vector, that lays a shape on a face or on its side."""
    if shape == SPHERE:
        return np.zeros(3)
    up = _up(rotation)
    if shape == CYLINDER:
        upright = up * (Z if abs(up[2]) > math.sqrt(0.5) else 1 - Z)
    else:
        upright = up * (np.arange(3) == np.argmax(np.abs(up)))
    return quat.to_rotvec(quat.between(quat.rotate(rotation, upright), Z))


def _up(rotation: Floats) -> Floats:
    """In the shape's own frame."""
    return quat.rotate(quat.inverse(rotation), Z)
