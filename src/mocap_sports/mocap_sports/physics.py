"""A spinning ball in the air and against fixed surfaces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import TINY, Floats, Z
from mocap_sports.surfaces import Surface

GRAVITY = 9.81
AIR_DENSITY = 1.2
_FALL: Floats = -GRAVITY * Z

SKIN = 0.0005
"""The deepest that a ball gets into a surface before it is noticed, metres."""
REST_SPEED = 0.15
"""A slower impact, in metres a second, does not bounce; so bouncing ends."""


@dataclass(frozen=True, kw_only=True)
class BallType:
    radius: float
    mass: float
    drag: float
    """Drag coefficient."""
    inertia: float = 2 / 3
    """Moment of inertia over mass times radius squared; this is a thin shell's."""


class Contact(NamedTuple):
    surface: str
    after_s: float
    """Seconds into the call to `advance`."""


@dataclass(eq=False)
class Ball:
    """Vectors are (3,), with z up: metres, metres a second and radians a second."""

    type: BallType
    position: Floats
    velocity: Floats
    spin: Floats = field(default_factory=lambda: np.zeros(3))
    air_density: float = AIR_DENSITY

    def advance(self, seconds: float, surfaces: Sequence[Surface] = ()) -> list[Contact]:
        """Moves on by one short step, of up to about 1/30 s, and lists what was hit.

        The step is cut into parts too short to carry the ball more than `SKIN` past the gap to
        any surface, so it cannot tunnel at any speed, and open air costs just one part.
        """
        contacts, left = [], seconds
        while left > 0:
            part = min([left, *(self._time_clear_of(surface, left) for surface in surfaces)])
            self._fly(part)
            left -= part
            contacts += [Contact(s.name, seconds - left) for s in surfaces if self._collide(s)]
        return contacts

    def _acceleration(self, velocity: Floats) -> Floats:
        """Gravity, quadratic drag, and lift with coefficient S / (1 + 2S) at spin ratio S."""
        ball, speed = self.type, _norm(velocity)
        air = 0.5 * self.air_density * math.pi * ball.radius**2 / ball.mass
        lift = ball.radius * speed / (speed + 2 * ball.radius * _norm(self.spin) + TINY)
        push: Floats = _cross(self.spin, velocity) * lift - velocity * (ball.drag * speed)
        return push * air + _FALL

    def _fly(self, seconds: float) -> None:
        """The midpoint method, which is exact in a vacuum."""
        halfway = self.velocity + self._acceleration(self.velocity) * (seconds / 2)
        self.position = self.position + halfway * seconds
        self.velocity = self.velocity + self._acceleration(halfway) * seconds

    def _gap(self, surface: Surface) -> tuple[float, tuple[float, ...]]:
        """The clearance in metres, and the unit normal from the surface toward the ball."""
        x, y, z = self.position.tolist()
        near_x, near_y, near_z = surface.nearest((x, y, z))
        away = (x - near_x, y - near_y, z - near_z)
        distance = math.hypot(*away)
        normal = tuple(part / distance for part in away) if distance else (0.0, 0.0, 1.0)
        return distance - surface.padding - self.type.radius, normal

    def _time_clear_of(self, surface: Surface, within_s: float) -> float:
        gap, normal = self._gap(surface)
        # A convex surface falls away on every side, so only the speed toward it counts.
        closing = -float(self.velocity @ normal) if surface.convex else _norm(self.velocity)
        return (max(gap, 0) + SKIN) / (max(closing, 0) + GRAVITY * within_s + TINY)

    def _collide(self, surface: Surface) -> bool:
        gap, direction = self._gap(surface)
        if gap > 0:
            return False
        ball, normal = self.type, np.array(direction)
        self.position = self.position - normal * gap
        impact = -float(self.velocity @ normal)
        if impact <= 0:
            return False
        push = impact * (1 + (surface.restitution if impact > REST_SPEED else 0))
        slip = self.velocity + normal * impact - _cross(self.spin, normal) * ball.radius
        # Friction stops the slip, unless that would take more than Coulomb's law allows.
        share = min(
            ball.inertia / (1 + ball.inertia), surface.friction * push / (_norm(slip) + TINY)
        )
        rub = -slip * share
        self.velocity = self.velocity + normal * push + rub
        self.spin = self.spin - _cross(normal, rub) / (ball.inertia * ball.radius)
        return True


# On single vectors, plain floats are ten times faster than the core's batched functions.
def _norm(v: Floats) -> float:
    return math.hypot(*v.tolist())


def _cross(a: Floats, b: Floats) -> Floats:
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
