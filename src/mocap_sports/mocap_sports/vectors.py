"""Single vectors as plain floats, which are ten times faster than arrays of three."""

import math
from collections.abc import Sequence
from typing import TypeAlias

Vector: TypeAlias = Sequence[float]

ZERO: Vector = (0.0, 0.0, 0.0)
UP: Vector = (0.0, 0.0, 1.0)


def add(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


def between(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    """From `a` to `b`."""
    return (b[0] - a[0]) * times, (b[1] - a[1]) * times, (b[2] - a[2]) * times


def mix(a: Vector, b: Vector, share: float = 0.5) -> Vector:
    return add(a, between(a, b), share)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(v: Vector) -> Vector:
    return add(ZERO, v, 1 / (math.hypot(*v) or 1))


def heading(v: Vector) -> float:
    """Degrees about z, from +x."""
    return math.degrees(math.atan2(v[1], v[0]))


def elevation(v: Vector) -> float:
    """Degrees above the level."""
    return math.degrees(math.atan2(v[2], math.hypot(v[0], v[1])))


def turn(a: Vector, b: Vector) -> float:
    """Degrees to the left, seen from above, from the direction of `a` to that of `b`."""
    return math.remainder(heading(b) - heading(a), 360)


def aimed(heading_degrees: float, elevation_degrees: float, speed: float = 1.0) -> Vector:
    around, up = math.radians(heading_degrees), math.radians(elevation_degrees)
    level = speed * math.cos(up)
    return level * math.cos(around), level * math.sin(around), speed * math.sin(up)


def angle_at(joint: Vector, a: Vector, b: Vector) -> float:
    """Degrees inside a joint whose bones end at `a` and `b`. 180 is straight."""
    cosine = dot(unit(between(joint, a)), unit(between(joint, b)))
    return math.degrees(math.acos(min(max(cosine, -1.0), 1.0)))


def ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
