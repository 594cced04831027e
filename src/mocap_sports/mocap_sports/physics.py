"""A spinning ball in the air and against fixed surfaces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import TINY, Floats
from mocap_sports.surfaces import Surface
from mocap_sports.vectors import Vector, add, cross, dot

GRAVITY = 9.81
AIR_DENSITY = 1.2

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
        state = _State(self)
        contacts, left = [], seconds
        gaps = [state.gap(surface) for surface in surfaces]
        while left > 0:
            part = min([left, *(state.time_clear_of(gap, left) for gap in gaps)])
            state.fly(part)
            left -= part
            for index, surface in enumerate(surfaces):
                gaps[index] = gap = state.gap(surface)
                if gap.metres <= 0 and state.collide(gap):
                    contacts.append(Contact(surface.name, seconds - left))
        self.position, self.velocity = np.array(state.position), np.array(state.velocity)
        self.spin = np.array(state.spin)
        return contacts


class _Gap(NamedTuple):
    surface: Surface
    metres: float
    normal: Vector
    """From the surface toward the ball."""


class _State:
    """A ball in plain floats, which on single vectors are several times faster than arrays."""

    def __init__(self, ball: Ball) -> None:
        self.position: Vector = ball.position.tolist()
        self.velocity: Vector = ball.velocity.tolist()
        self.spin: Vector = ball.spin.tolist()
        self._type = kind = ball.type
        self._air = 0.5 * ball.air_density * math.pi * kind.radius**2 / kind.mass

    def fly(self, seconds: float) -> None:
        """The midpoint method, which is exact in a vacuum."""
        halfway = add(self.velocity, self._acceleration(self.velocity), seconds / 2)
        self.position = add(self.position, halfway, seconds)
        self.velocity = add(self.velocity, self._acceleration(halfway), seconds)

    def _acceleration(self, velocity: Vector) -> Vector:
        """Gravity, quadratic drag, and lift with coefficient S / (1 + 2S) at spin ratio S."""
        radius, speed = self._type.radius, math.hypot(*velocity)
        lift = radius * speed / (speed + 2 * radius * math.hypot(*self.spin) + TINY)
        falling = add((0.0, 0.0, -GRAVITY), velocity, -self._air * self._type.drag * speed)
        return add(falling, cross(self.spin, velocity), self._air * lift)

    def gap(self, surface: Surface) -> _Gap:
        x, y, z = add(self.position, surface.nearest(self.position), -1)
        far = math.hypot(x, y, z)
        normal = (x / far, y / far, z / far) if far else (0.0, 0.0, 1.0)
        return _Gap(surface, far - surface.padding - self._type.radius, normal)

    def time_clear_of(self, gap: _Gap, within_s: float) -> float:
        # A convex surface falls away on every side, so only the speed toward it counts.
        convex, velocity = gap.surface.convex, self.velocity
        closing = -dot(velocity, gap.normal) if convex else math.hypot(*velocity)
        return (max(gap.metres, 0) + SKIN) / (max(closing, 0) + GRAVITY * within_s + TINY)

    def collide(self, gap: _Gap) -> bool:
        ball, (surface, metres, normal) = self._type, gap
        self.position = add(self.position, normal, -metres)
        impact = -dot(self.velocity, normal)
        if impact <= 0:
            return False
        push = impact * (1 + (surface.restitution if impact > REST_SPEED else 0))
        slip = add(add(self.velocity, normal, impact), cross(self.spin, normal), -ball.radius)
        # Friction stops the slip, unless that would take more than Coulomb's law allows.
        share = min(
            ball.inertia / (1 + ball.inertia), surface.friction * push / (math.hypot(*slip) + TINY)
        )
        self.velocity = add(add(self.velocity, normal, push), slip, -share)
        self.spin = add(self.spin, cross(normal, slip), share / (ball.inertia * ball.radius))
        return True
