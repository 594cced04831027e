"""A prop, or a group of them, that moves as one rigid thing."""

import math
from dataclasses import dataclass, field

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats, Z, unit
from mocap_stage.props import flight
from mocap_stage.props.hold import Hold, Place
from mocap_stage.props.settings import LARGEST_M, SMALLEST_M, Prop

DRIVEN_S = 0.5
"""A prop neither spins nor falls for this long after another node has placed it."""
TOPPLE_RATE = 4.0
"""Radians a second at which a prop that landed on an edge comes to lie flat."""


def start_of(prop: Prop) -> Place:
    return Place(np.array(prop.position, float), quat.about(Z, math.radians(prop.yaw)), prop.size)


@dataclass(eq=False)
class Piece:
    places: dict[Prop, Place]
    group: str = ""
    hold: Hold | None = None
    velocity: Floats = field(default_factory=lambda: np.zeros(3))
    driven_s: float = -math.inf
    touched_s: float | None = None
    """When it was last held or driven, if it has been."""
    resting: bool = False

    def allowed(self, prop: Prop, place: Place) -> Place:
        """The nearest place that keeps `prop` within reach, and every member's size in range."""
        least, most = 0.0, math.inf
        for member, (*_, size) in self.places.items():
            least = max(least, max(member.size * member.scale[0], SMALLEST_M) / size)
            most = min(most, min(member.size * member.scale[1], LARGEST_M) / size)
        size = self.places[prop].size
        wanted = min(max(place.size, size * least), size * most) if place.size else size
        return Place(_in_reach(prop, place.position), place.rotation, wanted)

    def carry(self, prop: Prop, to: Place) -> None:
        """Puts one member somewhere, and the others where that takes them."""
        was = self.places[prop]
        if len(self.places) > 1:
            turn, ratio = quat.multiply(to.rotation, quat.inverse(was.rotation)), to.size / was.size
            for member, (position, rotation, size) in self.places.items():
                self.places[member] = Place(
                    to.position + ratio * quat.rotate(turn, position - was.position),
                    unit(quat.multiply(turn, rotation)),
                    min(max(size * ratio, SMALLEST_M), LARGEST_M),
                )
        self.places[prop] = to

    def behave(self, seconds: float) -> None:
        """What it does while it is free. A group follows its first member that spins, or falls."""
        if spinner := next((prop for prop in self.places if prop.spin), None):
            self._spin(spinner, math.radians(spinner.spin) * seconds)
        faller = next((prop for prop in self.places if prop.fall), None)
        if not faller:
            self.velocity = np.zeros(3)
        elif not self.resting:
            self._fall(faller, seconds)

    def _spin(self, prop: Prop, angle: float) -> None:
        """In plain floats: it runs for ever, and NumPy costs ten times as much for one turn."""
        position, rotation, size = self.places[prop]
        (x, y, z, w), c, s = rotation.tolist(), math.cos(angle / 2), math.sin(angle / 2)
        turned = np.array([c * x - s * y, c * y + s * x, c * z + s * w, c * w - s * z])
        self.carry(prop, Place(position, turned, size))

    def _fall(self, prop: Prop, seconds: float) -> None:
        shift, self.velocity = flight.fly(self._height(prop), self.velocity, prop.bounce, seconds)
        place = self.places[prop]
        position = place.position + shift
        if math.dist(position[:2], prop.position[:2]) > prop.reach:  # As if it had met a wall
            position[:2], self.velocity[:2] = place.position[:2], 0.0
        self.carry(prop, place._replace(position=position))
        if not self.velocity.any() and self._height(prop) < 1e-6:
            self._topple(prop, seconds)

    def _topple(self, prop: Prop, seconds: float) -> None:
        tilt = flight.tilt(prop.shape, self.places[prop].rotation) * (len(self.places) == 1)
        angle, most = math.hypot(*tilt), TOPPLE_RATE * seconds
        self.resting = angle <= most
        turn = quat.from_rotvec(tilt if self.resting else tilt * most / angle)
        place = self.places[prop]
        self.carry(prop, place._replace(rotation=quat.multiply(turn, place.rotation)))
        place = self.places[prop]
        self.carry(prop, place._replace(position=place.position - Z * self._height(prop)))

    def _height(self, faller: Prop) -> float:
        lowest = min(
            float(position[2]) - flight.depth(prop.shape, rotation, size)
            for prop, (position, rotation, size) in self.places.items()
        )
        return lowest - faller.floor


def _in_reach(prop: Prop, position: Floats) -> Floats:
    away = math.dist(position, prop.position)
    start = np.array(prop.position)
    return position if away <= prop.reach else start + (position - start) * (prop.reach / away)
