"""Fixed things that a ball can hit. Each knows only its nearest point to another point."""

import math
from dataclasses import dataclass
from typing import ClassVar

from mocap_sports.vectors import Vector


@dataclass(frozen=True, kw_only=True)
class Surface:
    name: str
    restitution: float
    """Speed after a bounce over speed before it, along the normal."""
    friction: float
    """Coulomb's coefficient."""
    padding: float = 0.0
    """How far the surface stands out from the points that `nearest` gives, metres."""
    convex: ClassVar[bool] = True

    def nearest(self, point: Vector) -> Vector:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Floor(Surface):
    """The plane z = 0. Its points lie deep under their padding, so a sunken ball comes up."""

    padding: float = 100.0

    def nearest(self, point: Vector) -> Vector:
        return point[0], point[1], -self.padding


@dataclass(frozen=True, kw_only=True)
class Box(Surface):
    """Between two corners, along the axes."""

    low: Vector
    high: Vector

    def nearest(self, point: Vector) -> Vector:
        x, y, z = map(min, map(max, point, self.low), self.high)
        return x, y, z


@dataclass(frozen=True, kw_only=True)
class Ring(Surface):
    """A level circle about the z axis. Its `padding` is the radius of the rod."""

    radius: float
    height: float
    convex: ClassVar[bool] = False

    def nearest(self, point: Vector) -> Vector:
        bearing = math.atan2(point[1], point[0])
        return self.radius * math.cos(bearing), self.radius * math.sin(bearing), self.height
